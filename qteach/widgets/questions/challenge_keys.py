"""The names under which a browser stores challenges. docs/developer/formats.md describes both versions."""

import dis
import re
from collections import defaultdict
from collections.abc import Callable
from typing import Any

from ..shared.cells import CellRun, running_cell
from .card import fingerprint

ANY_KEY = re.compile("(2-)?[0-9a-f]{16}")

# For each wording, the cells of this notebook that have set a challenge in those words, in order.
_twins: defaultdict[str, list[CellRun]] = defaultdict(list)


def new_key(text: str) -> str:
    """From the words, and the place among challenges of the same words. A cell run again keeps its place."""
    now = running_cell()
    twins = _twins[text]
    place = next((place for place, earlier in enumerate(twins) if now.repeats(earlier)), len(twins))
    twins[place : place + 1] = [now]
    return f"2-{fingerprint(text, place)}"


def begin_notebook() -> None:
    """For a process that runs more than one."""
    _twins.clear()


def version_1_key(text: str, goal: Callable[[Any], Any]) -> str:
    """It finds a stored answer only while the goal and the version of Python are as they were."""
    return fingerprint(text, terms_of(goal))


def terms_of(goal: Callable[[Any], Any]) -> list[str]:
    """The figures, comparisons and limits in a goal's bytecode."""
    kinds = ("LOAD_ATTR", "LOAD_METHOD", "LOAD_CONST", "LOAD_SMALL_INT", "COMPARE_OP")
    steps = dis.get_instructions(goal) if hasattr(goal, "__code__") else []
    return [str(s.argval) for s in steps if s.opname in kinds and isinstance(s.argval, str | int | float)]
