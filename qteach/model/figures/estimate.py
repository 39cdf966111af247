"""`Estimate`: a simulated figure, with its interval."""

import math
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from numbers import Real
from typing import NoReturn

COMPARING = "An Estimate is a mean with an interval around it. Compare its .mean, .low or .high."


@dataclass(frozen=True)
class Estimate:
    """A mean over runs and its 95 % interval. Believe the interval only if it is `reliable`.

    Arithmetic with a number moves the interval too.

    >>> 60 * Estimate(0.5, 0.4, 0.6, reliable=True)
    30 (95 %: 24 to 36)
    """

    mean: float
    low: float
    high: float
    reliable: bool
    note: str = ""  # Why it is not reliable.

    def __float__(self) -> float:
        return self.mean

    def __format__(self, spec: str) -> str:
        return format(self.mean, spec) if spec else repr(self)

    def __repr__(self) -> str:
        text = f"{self.mean:.4g}"
        if not math.isnan(self.high):
            text += f" (95 %: {self.low:.4g} to {self.high:.4g})"
        return text if self.reliable else f"{text}, unreliable: {self.note}"

    @property
    def is_bound(self) -> bool:
        """Whether nothing was seen, so that all we know is an upper limit."""
        return self.mean == self.low == 0 and self.high > 0

    def _through(self, other: object, move: Callable[[float, float], float]) -> "Estimate":
        """A function that only rises or only falls carries a 95 % interval to a 95 % interval."""
        if isinstance(other, Estimate):
            raise TypeError(
                "Two Estimates cannot be combined, because their errors may be related. "
                "Use their .mean, or in a lab qt.Curve, which works from each run."
            )
        if not isinstance(other, Real):
            return NotImplemented
        number = float(other)
        low, high = sorted([move(self.low, number), move(self.high, number)])
        return replace(self, mean=move(self.mean, number), low=low, high=high)

    def __add__(self, other: float) -> "Estimate":
        return self._through(other, lambda x, number: x + number)

    def __sub__(self, other: float) -> "Estimate":
        return self._through(other, lambda x, number: x - number)

    def __rsub__(self, other: float) -> "Estimate":
        return self._through(other, lambda x, number: number - x)

    def __mul__(self, other: float) -> "Estimate":
        return self._through(other, lambda x, number: x * number)

    def __truediv__(self, other: float) -> "Estimate":
        return self._through(other, lambda x, number: x / number)

    def __rtruediv__(self, other: float) -> "Estimate":
        if self.low <= 0 <= self.high:
            raise ZeroDivisionError(f"The interval of {self!r} holds 0, so nothing can be divided by it.")
        return self._through(other, lambda x, number: number / x)

    def __neg__(self) -> "Estimate":
        return 0 - self

    __radd__ = __add__
    __rmul__ = __mul__

    def __lt__(self, other: object) -> NoReturn:
        raise TypeError(COMPARING)

    __le__ = __gt__ = __ge__ = __lt__

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Estimate):
            return vars(self) == vars(other)
        if isinstance(other, Real):  # Only a warning, since `in` and `index` compare all that they meet.
            warnings.warn(COMPARING, stacklevel=2)
        return NotImplemented
