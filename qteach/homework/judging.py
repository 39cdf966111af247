"""The judge of a typed number, for a lesson's questions and for homework alike."""

import math
from collections.abc import Iterable
from numbers import Real
from typing import NamedTuple, TypeGuard

from ..model.inputs.quantities import SHARE, is_bare, is_near, read, show


class Mistake(NamedTuple):
    """A likely wrong number, and what to tell a student who gives it."""

    value: float
    feedback: str


class TypedNumber(NamedTuple):
    """What a student's text means. `given` is that in words.

    A bare 0.8 is read as a share, but 0.8 % is as likely. `as_percentage` is then that other reading.
    """

    value: float
    given: str
    as_percentage: "TypedNumber | None" = None

    def matches(self, target: float, tolerance: float) -> bool:
        """Whether it is within the fraction `tolerance` of `target`."""
        return is_near(self.value, target, tolerance)

    def mistakes_among(self, mistakes: Iterable[Mistake], tolerance: float) -> list[Mistake]:
        """Those that it matches, in their own order."""
        return [mistake for mistake in mistakes if self.matches(mistake.value, tolerance)]


def is_number(value: object) -> TypeGuard[float]:
    """Whether a teacher's value can be an answer. Infinity can."""
    return isinstance(value, Real) and not isinstance(value, bool) and not math.isnan(value)


def check_share(value: float, unit: str, subject: str) -> None:
    """Refuse a teacher's percentage where a share is meant. `subject` begins the message."""
    if unit == SHARE and not 0 <= value <= 1:
        raise ValueError(f"{subject} {value}. With unit='%', give a share from 0 to 1: 0.05 for 5 %.")


def read_typed(text: str, unit: str) -> TypedNumber:
    """Unreadable text raises a ValueError, with a hint for the student."""
    value = read(text, unit)
    as_percentage = None
    if unit == SHARE and is_bare(text) and 0 < read(text, "") < 1:
        as_percentage = TypedNumber(value / 100, show(value / 100, unit, digits=6))
    return TypedNumber(value, show(value, unit, digits=6), as_percentage)
