"""`ByNumber`: a rate, a count or a chance that depends on how many are at the station."""

from bisect import bisect_right
from collections.abc import Mapping
from itertools import pairwise

from ..inputs.values import number, whole

HIGHEST_NUMBER = 10_000


class ByNumber:
    """Values by the number at the station, waiting or not. Each holds from its number until the next.

    >>> pace = ByNumber({0: 1.5, 3: 3})
    >>> pace.at(2), pace.at(3), pace.at(50)
    (1.5, 3.0, 3.0)
    """

    def __init__(self, values: Mapping[int, float]) -> None:
        if not callable(getattr(values, "items", None)) or not len(values):
            raise ValueError(
                f"ByNumber was given {values!r:.60}. Give a dict of values by the number at the station, "
                "such as {0: 1.5, 3: 3}."
            )
        checked = {
            whole(n, "A number in ByNumber", most=HIGHEST_NUMBER): number(value, f"ByNumber's value at {n}")
            for n, value in values.items()
        }
        self._numbers = tuple(sorted(checked))
        self._values = tuple(checked[n] for n in self._numbers)
        if self._numbers[0] != 0:
            raise ValueError(f"ByNumber begins at {self._numbers[0]}. Give it a value for the number 0 too.")

    @property
    def values(self) -> dict[int, float]:
        """A copy of the values, by the numbers from which they hold."""
        return dict(zip(self._numbers, self._values, strict=True))

    def at(self, n: int) -> float:
        """The value that holds with this many at the station."""
        if n < 0:
            raise ValueError(f"The number at the station is {n}. It must be 0 or more.")
        return self._values[bisect_right(self._numbers, n) - 1]

    @property
    def peak(self) -> float:
        return max(self._values)

    @property
    def last_number(self) -> int:
        """From which on the value stays the same."""
        return self._numbers[-1]

    @property
    def last_fall(self) -> int:
        """The highest number at which the value goes down, or 0 if it never does."""
        steps = pairwise(self.values.items())
        return max((n for (_, before), (n, value) in steps if value < before), default=0)

    def with_value(self, n: int, value: float) -> "ByNumber":
        """A copy in which this value holds from this number."""
        return ByNumber(self.values | {n: value})

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ByNumber) and self.values == other.values

    def __hash__(self) -> int:
        return hash((self._numbers, self._values))

    def __repr__(self) -> str:
        steps = ", ".join(f"{n}: {value:g}" for n, value in self.values.items())
        return f"ByNumber({{{steps}}})"
