"""A problem whose answer is a model, which the student draws."""

from collections.abc import Callable
from contextlib import closing
from functools import wraps
from typing import Any, Protocol, runtime_checkable

from ...homework.problems import HomeworkTask, Judgement, Statement, Unreadable, call
from ...homework.variation import Numbers
from ...model.model import Model
from .lab_task import Standing

_EXAMPLE = "build=qt.Builder, or build=lambda lam: qt.Builder(start(lam))"


@runtime_checkable
class AnswerBuilder(Protocol):
    """A `Builder`, as homework sees it."""

    comm: Any

    def close(self) -> None: ...

    def _keep_nothing(self) -> None:
        """The sheet keeps the drawing instead, under the student's id."""

    def _standing(self) -> Standing:
        """The drawing, as data and in words."""

    def _open_data(self, data: object) -> None:
        """Show such data, or raise ValueError."""

    def _running_model(self) -> Model | None:
        """The part of the drawing that its figures are about."""


class BuildTask(HomeworkTask):
    """`make` gives a builder for a student's numbers, and the key is a goal that the model must meet."""

    kind = "build"

    def __init__(self, statement: Statement, make: Callable[..., object]) -> None:
        super().__init__(statement)
        if not callable(make):
            raise ValueError(f"build is {make!r:.60}. Give a function that makes a builder: {_EXAMPLE}.")
        self._make = make
        self.new_lab(self.variation.first).close()  # so that a fault meets the teacher, and not a student

    def new_lab(self, numbers: Numbers) -> AnswerBuilder:
        """The builder as a student with these numbers first sees it."""
        builder = call(self._make, numbers)
        if not isinstance(builder, AnswerBuilder) or builder.comm is None:
            raise ValueError(f"build gave {builder!r:.60}. It must make a new builder, as in {_EXAMPLE}.")
        builder._keep_nothing()
        return builder

    def standing(self, builder: AnswerBuilder) -> Standing:
        """What a student hands in of it."""
        return builder._standing()

    def restore(self, builder: AnswerBuilder, answer: object) -> None:
        """Draw an answer again."""
        try:
            builder._open_data(answer.to_dict() if isinstance(answer, Model) else answer)
        except ValueError as fault:
            raise Unreadable(str(fault)[:200]) from None

    def _take_key(self, answer: object, **_: Any) -> None:
        if not callable(answer):
            raise ValueError(
                f"The key is {answer!r:.60}. Give a goal, such as lambda model: qt.predict(model).W < 1."
            )
        # There is no model to try it on yet, but its arguments can be checked.
        call(wraps(answer)(lambda *_, **__: None), self.variation.first, None)
        self._goal = answer

    def _judge(self, answer: object, numbers: Numbers) -> Judgement:
        with closing(self.new_lab(numbers)) as builder:
            self.restore(builder, answer)
            standing = builder._standing()
            model = builder._running_model()
        if model is None:
            return Judgement(False, standing.words, standing.fault, "(cannot run)")
        outcome = call(self._goal, numbers, model)
        return Judgement(bool(outcome) and bool(outcome == outcome), standing.words)  # nan meets no goal
