"""Problems that take a number, choices or free text."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from ..model.inputs.quantities import show
from ..model.inputs.values import number, one_of, words
from .judging import Mistake, TypedNumber, check_share, is_number, read_typed
from .problems import HomeworkTask, Judgement, Statement, Unreadable, worked_out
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


class NumberTask(HomeworkTask):
    """A typed number in `unit`, right within a fraction of the key's."""

    kind = "number"

    def __init__(self, statement: Statement, unit: str) -> None:
        self.unit = words(unit, "unit", needed=False)
        super().__init__(statement)

    def read(self, answer: object, numbers: Numbers) -> str:
        """One that can be read in two ways is queried. Left so, it is marked as a share."""
        typed = self._typed(answer)
        if typed.as_percentage:
            raise Unreadable(
                f"This can be read in two ways. Type {typed.as_percentage.given} or {typed.given}."
            )
        return typed.given

    def _typed(self, answer: object) -> TypedNumber:
        if not isinstance(answer, str):
            raise Unreadable(_NOT_OURS)
        try:
            return read_typed(answer, self.unit)
        except ValueError as hint:
            raise Unreadable(str(hint)) from None

    def _take_key(
        self, answer: object, tolerance: float = TOLERANCE, mistakes: object = None, **_: Any
    ) -> None:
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
        check_share(target, self.unit, "The key gives")
        return target

    def _judge(self, answer: object, numbers: Numbers) -> Judgement:
        typed = self._typed(answer)
        target = self._target(numbers)
        if typed.matches(target, self._tolerance) or (typed.value == 0 and abs(target) < ROUNDING):
            return Judgement(True, typed.given)
        near = typed.mistakes_among(self._likely_mistakes(target, numbers), self._tolerance)
        why = near[0].feedback if near else ""
        return Judgement(False, typed.given, filled(why, numbers), mistake=why)

    def _likely_mistakes(self, target: float, numbers: Numbers) -> Iterator[Mistake]:
        for wrong, why in self._mistakes.items():
            # A wrong formula need not work for all numbers, and the mark does not rest on it.
            with suppress(Exception):
                yield Mistake(_checked_number(worked_out(wrong, numbers), "A mistake"), why)
        for factor, slip in _SLIPS.items():
            yield Mistake(factor * target, slip)

    def _right_answer(self, numbers: Numbers) -> str:
        return show(self._target(numbers), self.unit, 4 if self._tolerance >= 0.001 else 10)


def _checked_number(value: object, what: str) -> float:
    if not is_number(value):
        raise ValueError(f"{what} gives {value!r:.60}. It must give a number.")
    return float(value)


class ChoiceTask(HomeworkTask):
    """One of `choices`, or any number of them. A raw answer lists their places, from 0."""

    def __init__(self, statement: Statement, choices: object, several: bool) -> None:
        self.kind = "choices" if several else "choice"
        # A set has no order, and a dict would be a Question's choices, whose feedback belongs in the key.
        if not isinstance(choices, list | tuple) or not 2 <= len(choices) <= MOST_CHOICES:
            raise ValueError(f"choices is {choices!r:.60}. Give a list of 2 to {MOST_CHOICES} texts.")
        self.choices = tuple(words(choice, "A choice") for choice in choices)
        if len(set(self.choices)) < len(self.choices):
            raise ValueError(f"choices is {choices!r:.60}. Two of them are the same.")
        super().__init__(statement)

    def read(self, answer: object, numbers: Numbers) -> str:
        return "; ".join(filled(self.choices[place], numbers) for place in self._places(answer))

    def _places(self, answer: object) -> list[int]:
        places = range(len(self.choices))
        if not isinstance(answer, list) or not all(type(one) is int and one in places for one in answer):
            raise Unreadable(_NOT_OURS)
        if self.kind == "choice" and len(answer) > 1:
            raise Unreadable("It has more than one choice.")
        return sorted(set(answer))

    def _take_key(self, answer: object, **_: Any) -> None:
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

    def _judge(self, answer: object, numbers: Numbers) -> Judgement:
        places = self._places(answer)
        as_written = "; ".join(self.choices[place] for place in places)
        # By their words, since a student's numbers may make two choices the same.
        shown = [filled(choice, numbers) for choice in self.choices]
        is_right = {shown[place] for place in places} == {
            shown[place] for place in self._right_places(numbers)
        }
        return Judgement(is_right, self.read(answer, numbers), mistake=as_written)

    def _right_answer(self, numbers: Numbers) -> str:
        return self.read(self._right_places(numbers), numbers)


class TextTask(HomeworkTask):
    """Free text, which the teacher reads. Its key can only explain."""

    kind = "text"
    needs_key = False

    def read(self, answer: object, numbers: Numbers) -> str:
        if not isinstance(answer, str):
            raise Unreadable(_NOT_OURS)
        return answer.strip()[:LONGEST_TEXT]

    def _take_key(self, answer: object, **_: Any) -> None:
        if answer is not None:
            raise ValueError("Free text is for you to mark. To show a model answer, give .key(explain=...).")

    def _judge(self, answer: Any, numbers: Numbers) -> Judgement:
        given = self.read(answer, numbers)
        is_cut = len(answer.strip()) > len(given)
        return Judgement(None, given, f"It is cut short at {LONGEST_TEXT:,} characters." if is_cut else "")
