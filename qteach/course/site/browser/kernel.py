"""Runs a lesson's cells, and carries its widgets' messages. static/worker.js joins it to the page.

Messages are dicts with a "kind". The page sends "run", "update" and "custom". It gets "output" and "done"
for a cell, "open", "update", "custom" and "close" for a widget, and "fault" if a widget's handler raises.
"""

import ast
import io
import json
import linecache
import logging
import math
import os
import sys
import time
import traceback
import warnings
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from types import ModuleType
from typing import Any

import comm

from . import outputs, surroundings
from .allowance import Allowance

Message = dict[str, Any]

COURSE = "/course"  # The notebooks' folder, with its data and modules.
CELLS = "/lessons/cells.json"  # The source of each notebook's code cells, by their numbers.
# Code that changes a widget in a loop is slowed to a pace that the page can draw, and so can be stopped.
UNPACED_MESSAGES = 200
PACE = 0.03  # seconds a message


class _Printed(io.TextIOBase):
    """Passes text on as it comes, so that it shows while the code still runs."""

    def __init__(self, show: Callable[[outputs.Output], None]) -> None:
        self._show = show

    def write(self, text: str) -> int:
        if text:
            self._show({"kind": "printed", "text": text})
        return len(text)


class _Faults(logging.Handler):
    """ipywidgets only logs what a handler raises."""

    def __init__(self, report: Callable[[BaseException], None]) -> None:
        super().__init__()
        self._report = report

    def emit(self, record: logging.LogRecord) -> None:
        if record.exc_info and record.exc_info[1]:
            self._report(record.exc_info[1])


class Kernel:
    """For the notebook at `lesson`, a path within the course. Each message goes to `post`."""

    def __init__(self, lesson: str, post: Callable[[Message], object]) -> None:
        self._post = post
        self._cell: int | None = None
        self._allowance = Allowance()
        self._unpaced = math.inf
        self._main = sys.modules["__main__"] = ModuleType("__main__")
        self._own_names: dict[str, Any] | None = None
        self.sources: dict[str, str] = json.loads(Path(CELLS).read_text(encoding="utf-8"))[lesson]
        folder = Path(COURSE, lesson).parent
        folder.mkdir(parents=True, exist_ok=True)
        os.chdir(folder)
        os.environ["JPY_SESSION_NAME"] = Path(lesson).name
        surroundings.prepare(self._display)
        comm.create_comm = _comm_class(self._post_at_pace)
        logging.getLogger("traitlets").handlers = [_Faults(self._report_fault)]

    def handle(self, message: Message, buffers: list[memoryview]) -> None:
        """Act on a message from the page."""
        if message["kind"] == "run":
            self.run(message["cell"], message.get("source"))
        elif line := comm.get_comm_manager().comms.get(message["id"]):
            line.handle_msg({"content": {"data": {"method": message["kind"], **message}}, "buffers": buffers})

    def run(self, cell: int, edited: str | None = None) -> BaseException | None:
        """Run one of the lesson's cells, or what the student has `edited` it to. Gives what it raised."""
        self._cell = cell
        self._allowance = Allowance()
        self._unpaced = math.inf if edited is None else UNPACED_MESSAGES
        printed = _Printed(self._show)
        failure = None
        try:
            # A lesson's warnings are for its author, as on a served page.
            with redirect_stdout(printed), redirect_stderr(io.StringIO() if edited is None else printed):
                if edited is None:
                    self._execute(self.sources[str(cell)], f"<cell {cell + 1}>", vars(self._main))
                else:
                    self._execute_own(edited)
        except BaseException as error:  # Stop and sys.exit() too
            failure = error
        self._cell = None
        self._unpaced = math.inf
        self._post({"kind": "done", "cell": cell, "error": outputs.described(failure) if failure else ""})
        return failure

    def _execute_own(self, source: str) -> None:
        """With a copy of the lesson's names, so that a student's `lab = 3` does not break its challenges."""
        if self._own_names is None:
            self._own_names = dict(vars(self._main))
        linecache.cache[outputs.OWN_CODE] = (len(source), None, source.splitlines(True), outputs.OWN_CODE)
        with warnings.catch_warnings():  # On entering it, Python forgets which it has already shown.
            warnings.showwarning = lambda message, *_: print(f"Warning: {message}")
            self._execute(source, outputs.OWN_CODE, self._own_names)

    def _execute(self, source: str, name: str, names: dict[str, Any]) -> None:
        """As in Jupyter, the value of a last expression is shown, unless a semicolon ends it."""
        tree = ast.parse(source, name)
        last = tree.body[-1] if tree.body else None
        if not isinstance(last, ast.Expr) or _has_semicolon(last, source):
            exec(compile(tree, name, "exec"), names)
            return
        tree.body.pop()
        exec(compile(tree, name, "exec"), names)
        value = eval(compile(ast.Expression(last.value), name, "eval"), names)
        if value is not None:
            self._display(value)

    def _display(self, *values: Any) -> None:
        for value in values:
            self._show(outputs.shown(value))

    def _show(self, output: outputs.Output) -> None:
        if self._cell is not None:
            for allowed in self._allowance.take(output):
                self._post({"kind": "output", "cell": self._cell, "output": allowed})

    def _post_at_pace(self, message: Message) -> None:
        self._post(message)
        self._unpaced -= 1
        if self._unpaced < 0:
            time.sleep(PACE)

    def _report_fault(self, error: BaseException) -> None:
        details = "".join(traceback.format_exception(error))
        self._post_at_pace({"kind": "fault", "error": outputs.message_of(error), "details": details})


def _has_semicolon(last: ast.Expr, source: str) -> bool:
    line = source.encode().splitlines()[(last.end_lineno or 1) - 1]
    return line[last.end_col_offset :].lstrip().startswith(b";")


def _comm_class(post: Callable[[Message], object]) -> type:
    class PageComm(comm.BaseComm):
        kernel = True  # A lab then works between frames, on the event loop.

        def publish_msg(self, msg_type: str, data: Any = None, *_: Any, **__: Any) -> None:
            kind = data["method"] if msg_type == "comm_msg" else msg_type.removeprefix("comm_")
            post({**data, "kind": kind, "id": self.comm_id})

    return PageComm


def as_json(value: object) -> str:
    """With numpy's numbers as plain ones, and null for those that JSON lacks."""
    text = json.dumps(value, default=lambda other: other.tolist())
    if "NaN" in text or "Infinity" in text:
        return json.dumps(json.loads(text, parse_constant=lambda _: None))
    return text


def connect(lesson: str, post: Callable[[str], object]) -> Callable[..., None]:
    """Start a kernel for the worker, which speaks JSON. Gives the function that takes the page's messages."""
    kernel = Kernel(lesson, lambda message: post(as_json(message)))

    def receive(message: str, *buffers: Any) -> None:
        kernel.handle(json.loads(message), [buffer.to_memoryview() for buffer in buffers])

    return receive
