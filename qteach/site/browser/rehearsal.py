"""At build time: run a lesson under Pyodide, to find what would fail and what a page can show at once."""

import math
import sys
from collections.abc import Callable
from contextlib import closing
from dataclasses import asdict, dataclass, field
from itertools import zip_longest
from typing import Any

from . import lacking, needs, outputs
from .kernel import COURSE, Kernel, Message, as_json

PATIENCE = 60  # Seconds for a cell.
GLANCE = 0.4  # For a cell to change and run, which may be meant to take long.
_DATA = "A page can read .csv, .tsv, .txt and .json files under a folder called data, which is public."


@dataclass
class Played:
    """What became of one cell. Of a widget, only a question card's `state` is kept."""

    outputs: list[dict[str, Any]] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


class _Stage:
    """Stands in for the page. `allow(seconds)` sets how long Python may run before it is interrupted."""

    def __init__(self, lesson: str, allow: Callable[[float], object]) -> None:
        self._allow = allow
        self._messages: list[Message] = []
        self._states: dict[str, dict[str, Any]] = {}
        self._made_by: dict[int, list[str]] = {}
        self.kernel = Kernel(lesson, self._receive)

    def _receive(self, message: Message) -> None:
        self._messages.append(message)
        if message["kind"] in ("open", "update"):
            self._states.setdefault(message["id"], {}).update(message["state"])

    def play(self, cell: int) -> Played:
        self._messages = []
        self._allow(PATIENCE)
        failure = self.kernel.run(cell)
        self._allow(math.inf)
        shown = [message["output"] for message in self._messages if message["kind"] == "output"]
        self._made_by[cell] = [message["id"] for message in self._messages if message["kind"] == "open"]
        played = Played([self._with_state(output) for output in shown])
        if failure is not None:
            played.problems.append(_why(failure))
        return played

    def try_out(self, cell: int) -> list[str]:
        """Begin a cell to change and run, and give what it lacks. It may be meant to fail until changed."""
        self._allow(GLANCE)
        try:
            failure = self.kernel.run(cell, self.kernel.sources[str(cell)])
        except KeyboardInterrupt:  # It came just as the cell ended.
            failure = None
        self._allow(math.inf)
        if failure and (lacking.explanation(failure) or isinstance(failure, FileNotFoundError)):
            return [_why(failure)]
        return []

    def _with_state(self, output: dict[str, Any]) -> dict[str, Any]:
        if output["kind"] != "widget":
            return output
        state = self._states[output["id"]] | {"layout": None}  # That is another widget's random name.
        return {"kind": "card", "state": state} if "_prompt" in state else {"kind": "widget"}

    def open_labs(self, cell: int) -> list[str]:
        """Draw the labs that this cell left covered, and give the errors."""
        self._messages = []
        for name in self._made_by.get(cell, []):
            if self._states[name].get("_first", {}).get("state", {}).get("covered"):
                request = {"id": "rehearsal", "do": [["uncover"]]}
                self.kernel.handle({"kind": "custom", "id": name, "content": request}, [])
        return [message["error"] for message in self._messages if message["kind"] == "fault"]

    def close(self) -> None:
        """Leave nothing for the next lesson to find."""
        if widgets := sys.modules.get("ipywidgets"):
            widgets.Widget.close_all()
        for name, module in list(sys.modules.items()):
            if str(getattr(module, "__dict__", {}).get("__file__")).startswith(f"{COURSE}/"):
                del sys.modules[name]
        sys.path_importer_cache.pop("", None)


def _why(error: BaseException) -> str:
    if isinstance(error, KeyboardInterrupt):
        return f"It ran for over {PATIENCE} s, and every student would wait as long. Make it shorter."
    if isinstance(error, SyntaxError) and (error.text or "").lstrip().startswith(("%", "!")):
        return f"{(error.text or '').strip()[:40]} is IPython's, and a page runs plain Python. Remove it."
    message = outputs.message_of(error)
    return f"{message} {_DATA}" if isinstance(error, FileNotFoundError) else message


def _unmet(source: str, runs: bool) -> list[str]:
    try:
        return list(needs.unmet(source, runs=runs))
    except SyntaxError:  # Running it says so, and a cell to change may have blanks to fill in.
        return []


def _play_through(stage: _Stage, editable: list[int]) -> dict[int, Played]:
    played: dict[int, Played] = {}
    has_failed = False
    for cell in map(int, stage.kernel.sources):
        one = played[cell] = Played() if cell in editable else stage.play(cell)
        if has_failed and one.problems and one.problems[0].startswith("NameError"):
            one.problems.clear()  # It follows from the earlier one.
        has_failed = has_failed or bool(one.problems)
    return played


def rehearse(lesson: Any, allow: Callable[[float], object]) -> str:
    """A `Played` for each code cell, as JSON. `lesson` has a `path`, and lists its `editable` cells.

    It is played twice. An output that differs is left for the student's own Python to give.
    """
    editable = list(lesson.editable)
    with closing(_Stage(lesson.path, allow)) as stage:
        played = _play_through(stage, editable)
        for cell, one in played.items():
            unmet = _unmet(stage.kernel.sources[str(cell)], runs=cell not in editable)
            one.problems += stage.open_labs(cell) + unmet
            if cell in editable and not unmet:
                one.problems += stage.try_out(cell)
    if not any(one.problems for one in played.values()):
        with closing(_Stage(lesson.path, allow)) as stage:
            for cell, again in _play_through(stage, editable).items():
                played[cell].problems = again.problems
                pairs = zip_longest(played[cell].outputs, again.outputs)
                played[cell].outputs = [one if one == other else {"kind": "later"} for one, other in pairs]
    return as_json({cell: asdict(one) for cell, one in played.items()})
