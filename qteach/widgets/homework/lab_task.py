"""A problem whose answer is the settings of a lab."""

import json
from collections.abc import Callable
from contextlib import closing, suppress
from typing import Any, NamedTuple

from ...homework.problems import HomeworkTask, Judgement, Statement, Unreadable, call
from ...homework.variation import Numbers
from ..lab.widget import LabWidget

_EXAMPLE = 'lab=lambda lam: qt.BufferLab(lam=lam, controls=["K"])'
# A network's lab keeps each cable's values outside its settings, so they could not be handed in.
_UNRECORDED = ("cable", "scene")


class Standing(NamedTuple):
    """What a student would hand in of a lab: as data, and in words. A `fault` says why it will not do."""

    answer: dict[str, Any]
    words: str
    fault: str = ""


def standing(lab: LabWidget) -> Standing:
    """What a student hands in of a lab."""
    names = lab._live.main_controls()
    settings = json.loads(json.dumps({name: lab.settings[name] for name in names}))
    fault = "Repair the cables. A cut cannot be handed in." if getattr(lab, "cuts", None) else ""
    return Standing(settings, ", ".join(lab._live.describe(lab.settings, names)), fault)


def apply(lab: LabWidget, answer: object) -> None:
    """Move the controls that the student was given. The rest are the teacher's, whatever a file says."""
    if not isinstance(answer, dict):
        raise Unreadable("It is not the settings of a lab.")
    try:
        lab.set(**{name: value for name, value in answer.items() if name in lab._live.exposed})
    except (ValueError, TypeError) as fault:
        raise Unreadable(str(fault)[:200]) from None


class LabTask(HomeworkTask):
    """`make` gives a lab for a student's numbers, and the key is a goal that the lab must meet."""

    kind = "lab"

    def __init__(self, statement: Statement, make: Callable[..., object]) -> None:
        super().__init__(statement)
        if not callable(make):
            raise ValueError(f"lab is {make!r:.60}. Give a function that makes a lab, such as {_EXAMPLE}.")
        self._make = make
        self._verdicts: dict[str, Judgement] = {}
        self.new_lab(self.variation.first).close()  # so that a fault meets the teacher, and not a student

    def new_lab(self, numbers: Numbers) -> LabWidget:
        """The lab as a student with these numbers first sees it."""
        lab = call(self._make, numbers)
        if not isinstance(lab, LabWidget):
            raise ValueError(f"lab gave {lab!r:.60}. It must make a lab, as in {_EXAMPLE}.")
        if lab.comm is None:
            raise ValueError(f"lab gave the same lab again. It must make a new one, as in {_EXAMPLE}.")
        if not lab._live.exposed or set(lab._live.exposed) & set(_UNRECORDED):
            raise ValueError(
                "Give the lab controls=[...], with those that the student may change. "
                f"There must be one at least, and {' and '.join(_UNRECORDED)} cannot be handed in."
            )
        return lab

    def standing(self, lab: LabWidget) -> Standing:
        """What a student hands in of it."""
        return standing(lab)

    def restore(self, lab: LabWidget, answer: object) -> None:
        """Set an answer again. If a value is refused, such as one that was half typed, the others are set."""
        try:
            apply(lab, answer)
        except Unreadable:
            for name, value in answer.items() if isinstance(answer, dict) else ():
                with suppress(Unreadable):
                    apply(lab, {name: value})
            raise

    def _take_key(self, answer: object, **_: Any) -> None:
        if not callable(answer):
            raise ValueError(f"The key is {answer!r:.60}. Give a goal, such as lambda lab: lab.theory.W < 1.")
        self._goal = answer
        self._verdicts.clear()
        self._judge({}, self.variation.first)

    def _judge(self, answer: object, numbers: Numbers) -> Judgement:
        case = json.dumps([numbers, answer], default=str)
        if case not in self._verdicts:
            with closing(self.new_lab(numbers)) as lab:
                apply(lab, answer)
                self._verdicts[case] = Judgement(self._is_met(lab, numbers), standing(lab).words)
        return self._verdicts[case]

    def _is_met(self, lab: LabWidget, numbers: Numbers) -> bool:
        outcome = call(self._goal, numbers, _Settling(lab))
        return bool(outcome) and bool(outcome == outcome)  # nan is true, but meets no goal


class _Settling:
    """The lab, for a goal. Its long runs take seconds, so they are finished only if the goal reads them."""

    def __init__(self, lab: LabWidget) -> None:
        self._lab = lab

    def __getattr__(self, name: str) -> Any:
        if name == "long_run":
            self._lab.watch(lambda: self._lab.long_run)  # A lab carries on only what it is asked for.
            self._lab.settle()
        return getattr(self._lab, name)
