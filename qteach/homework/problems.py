"""What every kind of problem has: its wording, each student's numbers, a key, and a way to mark."""

import hashlib
import inspect
import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..model.inputs.values import number, refusal, warn, words
from .variation import Numbers, Variation, in_words, student_id
from .wording import filled

MOST_POINTS = 1000


class Marked(NamedTuple):
    """`points` is None where the teacher has to give them. `given` is the answer as it was understood."""

    points: float | None
    given: str = ""
    right_answer: str = ""
    feedback: str = ""
    explanation: str = ""
    is_wrong: bool = False  # An answer was given, and it is not right.
    mistake: str = ""  # What to call a wrong answer in words that hold for any student's numbers, if any do.


class Judgement(NamedTuple):
    """What a kind of problem makes of an answer. `is_right` is None if only the teacher can tell."""

    is_right: bool | None
    given: str
    feedback: str = ""
    mistake: str = ""


class Unreadable(ValueError):
    """The fault is in the student's answer. Any other error is in the teacher's key."""


@dataclass(frozen=True)
class Statement:
    """The arguments of `Homework.problem` that all kinds share, and the sheet's title."""

    sheet: str
    text: str
    vary: Any
    points: float


class HomeworkTask:
    """A problem without its widget. A kind defines `read`, `_take_key`, `_judge` and `_right_answer`."""

    kind = ""
    needs_key = True
    unit = ""
    choices: tuple[str, ...] = ()

    def __init__(self, statement: Statement) -> None:
        self.sheet = statement.sheet
        self.text = words(statement.text, "The problem")
        self.points = number(statement.points, "points", most=MOST_POINTS)
        self.variation = Variation(statement.vary)
        self.has_key = False
        self._explain: Any = ""
        for text in (self.text, *self.choices):
            self._check_wording(text)
        # The key and the points are left out, so that a teacher can mend them after the sheet is out.
        asked = [self.kind, self.text, self.unit, self.choices, self.variation.draws]
        self.id = hashlib.sha256(json.dumps(asked, sort_keys=True).encode()).hexdigest()[:16]

    def numbers(self, student: str) -> Numbers:
        """Those of the student with this id."""
        return self.variation.numbers(self.sheet, student_id(student))

    def read(self, answer: object, numbers: Numbers) -> str:
        """A raw answer in words, as it is understood. It raises `Unreadable`, and needs no key."""
        raise NotImplementedError

    def set_key(self, answer: object, explain: object, **options: Any) -> None:
        """`options` are those of `Problem.key` that the teacher gave."""
        if options and self.kind != "number":
            raise ValueError(f"{next(iter(options))} is only for a problem whose answer is a number.")
        self.has_key = False
        self._explain = explain
        self._explanation(self.variation.first)
        self._take_key(answer, **options)
        self.has_key = True
        for numbers in self.variation.corners():
            try:
                self._right_answer(numbers)
            except Exception as error:  # Only a warning, since the other students can still be marked.
                warn(f"The key fails for {in_words(numbers)}, with {type(error).__name__}: {error}")

    def mark(self, student: str, answer: object) -> Marked:
        """Work out the student's numbers, and mark a raw answer. None and blank text are no answer."""
        if self.needs_key and not self.has_key:
            raise ValueError(f"The problem {self.text!r:.60} has no key. Give it one with .key().")
        numbers = self.numbers(student)
        verdict = Judgement(False, "")
        if not _is_blank(answer):
            try:
                verdict = self._judge(answer, numbers)
            except Unreadable as fault:
                typed = answer if isinstance(answer, str) else json.dumps(answer, default=str)
                verdict = Judgement(False, typed[:200], f"This cannot be read. {fault}", "(cannot be read)")
        points = None
        if verdict.is_right is not None:
            points = self.points * verdict.is_right
        is_wrong = verdict.is_right is False and not _is_blank(answer)
        return Marked(
            points=points,
            given=verdict.given,
            right_answer=self._right_answer(numbers),
            feedback=verdict.feedback,
            explanation=self._explanation(numbers),
            is_wrong=is_wrong,
            mistake=verdict.mistake if is_wrong else "",
        )

    def _take_key(self, answer: object, **options: Any) -> None:
        raise NotImplementedError

    def _judge(self, answer: object, numbers: Numbers) -> Judgement:
        raise NotImplementedError

    def _right_answer(self, numbers: Numbers) -> str:
        return ""

    def _explanation(self, numbers: Numbers) -> str:
        text = words(worked_out(self._explain, numbers), "explain", needed=False)
        return text if callable(self._explain) else filled(text, numbers)

    def _check_wording(self, text: str) -> None:
        """With each value that a student may get."""
        filled(text, self.variation.first)
        for rows in self.variation.draws:
            for row in rows:
                filled(text, self.variation.first | row)


def _is_blank(answer: object) -> bool:
    return answer is None or answer == [] or (isinstance(answer, str) and not answer.strip())


def worked_out(thing: object, numbers: Numbers) -> Any:
    """A value as it is, or what a function gives for these numbers."""
    return call(thing, numbers) if callable(thing) else thing


def call(function: Callable[..., Any], numbers: Numbers, *first: Any) -> Any:
    """Call it with `first`, and then with those of the numbers that it names."""
    parameters = list(inspect.signature(function).parameters.values())[len(first) :]
    if any(one.kind is one.VAR_KEYWORD for one in parameters):
        return function(*first, **numbers)
    for one in parameters:
        if one.name not in numbers and one.default is one.empty and one.kind is not one.VAR_POSITIONAL:
            raise ValueError(refusal(one.name, "An argument of the function", numbers) + " Add it to vary.")
    return function(*first, **{one.name: numbers[one.name] for one in parameters if one.name in numbers})
