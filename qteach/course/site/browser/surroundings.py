"""Gives qteach and ipywidgets the little that they expect of IPython and of an operating system."""

import builtins
import os
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from types import ModuleType
from typing import Any, NoReturn

from .lacking import Lacking


@dataclass
class HTML:
    """As IPython's, for markup that is given as text."""

    data: str

    def _repr_html_(self) -> str:
        return self.data


def prepare(display: Callable[..., None]) -> None:
    """Call it before any widget is imported. `display(*values)` shows things under the running cell."""
    os.environ.update(QTEACH_SITE="1", QTEACH_CHARTS="svg", QTEACH_PICTURES="off", JUPYTER_WIDGETS_ECHO="0")
    # There are no threads, and no class to share a processor with.
    vars(time).setdefault("thread_time", time.perf_counter)
    vars(time).update(sleep=_sleep)
    vars(builtins).update(display=display, input=_no_input)
    shown = _module("IPython.display", display=display, HTML=HTML, clear_output=_no_clearing)
    _module("IPython", get_ipython=lambda: None, display=shown)
    _module("IPython.core")
    _module("IPython.core.interactiveshell", InteractiveShell=None)


def _module(name: str, **members: Any) -> ModuleType:
    module = sys.modules[name] = ModuleType(name)
    vars(module).update(members)
    return module


def _sleep(seconds: float, nap: Callable[[float], None] = time.sleep) -> None:
    """In short naps, since Pyodide's own cannot be interrupted."""
    end = time.monotonic() + seconds
    while (left := end - time.monotonic()) > 0:
        nap(min(left, 0.002))


def _no_input(prompt: str = "") -> NoReturn:
    raise Lacking("input() cannot ask for anything here. Write the value into the code.")


def _no_clearing(wait: bool = False) -> NoReturn:
    raise Lacking("clear_output() cannot be used here. Show each thing once.")
