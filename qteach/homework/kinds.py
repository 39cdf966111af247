"""Problems that take a number, choices or free text."""

import math
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any

from ..model.inputs import quantities
from ..model.inputs.values import number, one_of, words
from .problems import Statement, Task, Unreadable, Verdict, worked_out
from .variation import Numbers
from .wording import filled

TOLERANCE = 0.02
LONGEST_TEXT = 10_000
ROUNDING = 1e-12  # A key nearer to 0 may be what rounding has left of a difference.
MOST_CHOICES = 26
# Of a unit, or of a percentage. They are told apart so that they add up over students with other numbers.
_SLIPS = {
    factor**power: f"That is about {factor} times too {size}. Check the unit."
    for factor in (60, 100, 1000)
    for power, size in ((1, "large"), (-1, "small"))
}
_NOT_OURS = "It is not what this problem's box saves."


class NumberTask(Task):
    """A typed number in `unit`, right within a fraction of the key's."""

    kind = "number"

    def __init__(self, statement: Statement, unit: str) -> None:
        self.unit = words(unit, "unit", needed=False)
        super().__init__(statement)

    def read(self, answer: Any, numbers: Numbers) -> str:
        value = self._value(answer)
        # A loss of 0.8 % is as likely as a share of 0.8. Left so, it is marked as a question would read it.
        if (
            self.unit == quantities.SHARE
            and quantities.is_bare(answer)
            and 0 < quantities.read(answer, "") < 1
        ):
            small, large = (quantities.show(share, self.unit, digits=6) for share in (value / 100, value))
            raise Unreadable(f"This can be read in two ways. Type {small} or {large}.")
        return quantities.show(value, self.unit, digits=6)

    def _value(self, answer: Any) -> float:
        if not isinstance(answer, str):
            raise Unreadable(_NOT_OURS)
        try:
            return quantities.read(answer, self.unit)
        except ValueError as hint:
            raise Unreadable(str(hint)) from None

    def _take_key(self, answer: Any, tolerance: float = TOLERANCE, mistakes: Any = None, **_: Any) -> None:
        if not (mistakes is None or isinstance(mistakes, Mapping)):
            raise ValueError(f"mistakes is {mistakes!r:.60}. Give a dict from wrong answers to feedback.")
        self._key = answer
        self._tolerance = number(tolerance, "tolerance", most=1)
        self._mistakes = {
            wrong: words(why, "A mistake's feedback") for wrong, why in (mistakes or {}).items()
        }
        self._target(self.variation.first)
        for wrong, why in self._mistakes.items():
            self._check_wording(why)
            _checked_number(worked_out(wrong, self.variation.first), "A mistake")

    def _target(self, numbers: Numbers) -> float:
        target = _checked_number(worked_out(self._key, numbers), "The key")
        if self.unit == quantities.SHARE and not 0 <= target <= 1:
            raise ValueError(
                f"The key gives {target}. With unit='%', give a share from 0 to 1: 0.05 for 5 %."
            )
        return target

    def _judge(self, answer: Any, numbers: Numbers) -> Verdict:
        value = self._value(answer)
        given = quantities.show(value, self.unit, digits=6)
        target = self._target(numbers)
        if quantities.is_near(value, target, self._tolerance) or (value == 0 and abs(target) < ROUNDING):
            return Verdict(True, given)
        for wrong, why in self._mistakes.items():
            if self._is_mistake(value, wrong, numbers):
                return Verdict(False, given, filled(why, numbers), mistake=why)
        for factor, slip in _SLIPS.items():
            if quantities.is_near(value, factor * target, self._tolerance):
                return Verdict(False, given, slip, mistake=slip)
        return Verdict(False, given)

    def _is_mistake(self, value: float, wrong: Any, numbers: Numbers) -> bool:
        try:
            return quantities.is_near(value, worked_out(wrong, numbers), self._tolerance)
        except Exception:  # A wrong formula need not work for all numbers, and the mark does not rest on it.
            return False

    def _right_answer(self, numbers: Numbers) -> str:
        return quantities.show(self._target(numbers), self.unit, 4 if self._tolerance >= 0.001 else 10)


def _checked_number(value: Any, what: str) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or math.isnan(value):
        raise ValueError(f"{what} gives {value!r:.60}. It must give a number.")
    return float(value)


class ChoiceTask(Task):
    """One of `choices`, or any number of them. A raw answer lists their places, from 0."""

    def __init__(self, statement: Statement, choices: Any, several: bool) -> None:
        self.kind = "choices" if several else "choice"
        # A set has no order, and a dict would be a Question's choices, whose feedback belongs in the key.
        if not isinstance(choices, list | tuple) or not 2 <= len(choices) <= MOST_CHOICES:
            raise ValueError(f"choices is {choices!r:.60}. Give a list of 2 to {MOST_CHOICES} texts.")
        self.choices = tuple(words(choice, "A choice") for choice in choices)
        if len(set(self.choices)) < len(self.choices):
            raise ValueError(f"choices is {choices!r:.60}. Two of them are the same.")
        super().__init__(statement)

    def read(self, answer: Any, numbers: Numbers) -> str:
        return "; ".join(filled(self.choices[place], numbers) for place in self._places(answer))

    def _places(self, answer: Any) -> list[int]:
        places = range(len(self.choices))
        if not isinstance(answer, list) or not all(type(one) is int and one in places for one in answer):
            raise Unreadable(_NOT_OURS)
        if self.kind == "choice" and len(answer) > 1:
            raise Unreadable("It has more than one choice.")
        return sorted(set(answer))

    def _take_key(self, answer: Any, **_: Any) -> None:
        self._key = answer
        self._right_places(self.variation.first)

    def _right_places(self, numbers: Numbers) -> list[int]:
        key = worked_out(self._key, numbers)
        right = list(key) if isinstance(key, Iterable) and not isinstance(key, str) else [key]
        if not right:
            raise ValueError(
                "The key gives no choice. To ask for none, add a choice such as “None of these”."
            )
        if self.kind == "choice" and len(right) > 1:
            raise ValueError(f"The key gives {key!r:.60}. For more than one, give the problem several=True.")
        return sorted({self.choices.index(one_of(one, "The key", self.choices)) for one in right})

    def _judge(self, answer: Any, numbers: Numbers) -> Verdict:
        places = self._places(answer)
        as_written = "; ".join(self.choices[place] for place in places)
        # By their words, since a student's numbers may make two choices the same.
        shown = [filled(choice, numbers) for choice in self.choices]
        is_right = {shown[place] for place in places} == {
            shown[place] for place in self._right_places(numbers)
        }
        return Verdict(is_right, self.read(answer, numbers), mistake=as_written)

    def _right_answer(self, numbers: Numbers) -> str:
        return self.read(self._right_places(numbers), numbers)


class TextTask(Task):
    """Free text, which the teacher reads. Its key can only explain."""

    kind = "text"
    needs_key = False

    def read(self, answer: Any, numbers: Numbers) -> str:
        if not isinstance(answer, str):
            raise Unreadable(_NOT_OURS)
        return answer.strip()[:LONGEST_TEXT]

    def _take_key(self, answer: Any, **_: Any) -> None:
        if answer is not None:
            raise ValueError("Free text is for you to mark. To show a model answer, give .key(explain=...).")

    def _judge(self, answer: Any, numbers: Numbers) -> Verdict:
        given = self.read(answer, numbers)
        is_cut = len(answer.strip()) > len(given)
        return Verdict(None, given, f"It is cut short at {LONGEST_TEXT:,} characters." if is_cut else "")
