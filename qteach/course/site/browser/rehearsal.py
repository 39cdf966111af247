"""At build time: run a lesson under Pyodide, to find what would fail and what a page can show at once."""

import importlib
import math
import os
import shutil
import sys
from collections.abc import Callable
from contextlib import closing
from dataclasses import asdict, dataclass, field
from itertools import zip_longest
from pathlib import Path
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


class _Machine:
    """What a lesson can change of its surroundings. On the site each page has its own."""

    FOLDERS = (COURSE, "/tmp", "/home")

    def __init__(self) -> None:
        found = [path for folder in self.FOLDERS for path in Path(folder).rglob("*")]
        self._files = {path: path.read_bytes() if path.is_file() else None for path in found}
        self._environment = dict(os.environ)
        self._search_path = list(sys.path)

    def restore(self) -> None:
        os.chdir("/")
        for folder in self.FOLDERS:
            shutil.rmtree(folder, ignore_errors=True)
            Path(folder).mkdir(exist_ok=True)
        for path, content in sorted(self._files.items()):
            if content is None:
                path.mkdir(exist_ok=True)
            else:
                path.write_bytes(content)
        os.environ.clear()
        os.environ.update(self._environment)
        sys.path[:] = self._search_path
        for name, module in list(sys.modules.items()):
            if str(getattr(module, "__dict__", {}).get("__file__")).startswith(self.FOLDERS):
                del sys.modules[name]
        importlib.invalidate_caches()
        if keys := sys.modules.get("qteach.widgets.questions.challenge_keys"):
            keys.begin_notebook()  # Or a challenge would be taken for the twin of its last rehearsal.


class _Stage:
    """Stands in for the page. `allow(seconds)` sets how long Python may run before it is interrupted."""

    def __init__(self, lesson: str, allow: Callable[[float], object]) -> None:
        self._allow = allow
        self._messages: list[Message] = []
        self._states: dict[str, dict[str, Any]] = {}
        self._made_by: dict[int, list[str]] = {}
        self._machine = _Machine()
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
        return {"kind": "card", "state": state} if "_prompt" in state else _awaited(self._asks(output["id"]))

    def _asks(self, widget: str) -> bool:
        """Whether it is, or holds, a prediction."""
        state = self._states[widget.removeprefix("IPY_MODEL_")]
        return "done" in state or any(map(self._asks, state.get("children", ())))

    def open_labs(self, cell: int) -> list[str]:
        """Draw the labs that this cell left covered, and give the errors."""
        self._messages = []
        for name in self._made_by.get(cell, []):
            if self._states[name].get("_first", {}).get("state", {}).get("covered"):
                request = {"id": "rehearsal", "do": [["uncover"]]}
                self.kernel.handle({"kind": "custom", "id": name, "content": request}, [])
        return [message["error"] for message in self._messages if message["kind"] == "fault"]

    def goal_faults(self, cell: int) -> list[str]:
        """Of the challenges that this cell made."""
        faults = (self._states[name].get("_problem") for name in self._made_by.get(cell, []))
        return [f"Its goal fails. {fault}" for fault in faults if fault]

    def close(self) -> None:
        """Leave nothing for the next lesson to find."""
        if widgets := sys.modules.get("ipywidgets"):
            widgets.Widget.close_all()
        self._machine.restore()


def _awaited(asks: bool) -> dict[str, Any]:
    """A widget's place. If it `asks` for a prediction, the page holds back what follows."""
    return {"kind": "widget", "asks": asks}


def _common(one: dict[str, Any] | None, other: dict[str, Any] | None) -> dict[str, Any]:
    """What a page can show at once of an output that came out in these two ways."""
    if one is not None and one == other:
        return one
    if one is not None and one["kind"] in ("card", "widget"):
        return _awaited(one.get("asks") or "done" in one.get("state", ()))
    return {"kind": "later"}


def _why(error: BaseException) -> str:
    if isinstance(error, KeyboardInterrupt):
        return f"It ran for over {PATIENCE} s, and every student would wait as long. Make it shorter."
    message = outputs.message_of(error)
    return f"{message} {_DATA}" if isinstance(error, FileNotFoundError) else message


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
        reader = needs.Reader(stage.kernel.sources.values())
        played = _play_through(stage, editable)
        for cell, one in played.items():
            unmet = list(reader.unmet(stage.kernel.sources[str(cell)], runs=cell not in editable))
            one.problems += stage.open_labs(cell) + (unmet or stage.goal_faults(cell))
            if cell in editable and not unmet:
                one.problems += stage.try_out(cell)
    if not any(one.problems for one in played.values()):
        with closing(_Stage(lesson.path, allow)) as stage:
            for cell, again in _play_through(stage, editable).items():
                played[cell].problems = again.problems
                pairs = zip_longest(played[cell].outputs, again.outputs)
                played[cell].outputs = [_common(one, other) for one, other in pairs]
    return as_json({cell: asdict(one) for cell, one in played.items()})
