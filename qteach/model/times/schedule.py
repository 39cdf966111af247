"""`Schedule`: a rate or a number of servers that changes through the day."""

import math
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from itertools import accumulate, count, pairwise
from typing import NamedTuple

from ..inputs.values import number

MOST_STEPS = 10_000


class Step(NamedTuple):
    """From `time` on, a schedule has this `value`."""

    time: float
    value: float


class Schedule:
    """Values by the times at which they begin. Each holds until the next, and with a `period` all repeat.

    >>> rush = Schedule({0: 0.5, 60: 1.5, 90: 0.5})
    >>> rush.at(60), rush.at(1000)
    (1.5, 0.5)
    """

    def __init__(self, values: Mapping[float, float], period: float | None = None) -> None:
        if not callable(getattr(values, "items", None)) or not len(values):
            raise ValueError(
                f"Schedule was given {values!r:.60}. Give a dict of values by their times, "
                "such as {0: 0.5, 60: 1.5}."
            )
        if len(values) > MOST_STEPS:
            raise ValueError(f"Schedule was given {len(values):,} times. It takes at most {MOST_STEPS:,}.")
        steps = sorted(
            Step(number(time, "A schedule's time"), number(value, f"A schedule's value at {time}"))
            for time, value in values.items()
        )
        if steps[0].time != 0:
            raise ValueError(f"The schedule begins at {steps[0].time:g}. Give it a value for the time 0 too.")
        for step, following in pairwise(steps):
            if step.time == following.time:
                raise ValueError(f"The schedule has two values for the time {step.time:g}. Give one.")
        self._steps = tuple(steps)
        self._period = None if period is None else number(period, "A schedule's period", positive=True)
        if self._period is not None and self._period <= steps[-1].time:
            raise ValueError(
                f"The schedule's period is {period}, but it has a value for the time {steps[-1].time:g}. "
                "The period must be longer than its last time."
            )
        # For each step: the area up to its start, and the greatest value from then on.
        areas = (step.value * (following.time - step.time) for step, following in pairwise(steps))
        self._areas = list(accumulate(areas, initial=0.0))
        self._peaks = list(accumulate((step.value for step in reversed(steps)), max))[::-1]

    @property
    def values(self) -> dict[float, float]:
        """A copy of the values, by their times."""
        return dict(self._steps)

    @property
    def period(self) -> float | None:
        return self._period

    @property
    def peak(self) -> float:
        return self._peaks[0]

    @property
    def changes_per_time(self) -> float:
        """In the long run."""
        return len(self._steps) / self._period if self._period else 0.0

    def at(self, time: float) -> float:
        """The value that holds at this time."""
        return next(self.steps(number(time, "The time"))).value

    def steps(self, start: float = 0.0) -> Iterator[Step]:
        """The step that holds at `start`, and then all later ones. With a period they never end."""
        first = self._index(start)
        return map(self._step, count(first) if self._period else range(first, len(self._steps)))

    def _step(self, index: int) -> Step:
        """Counted on through the periods."""
        cycle, place = divmod(index, len(self._steps))
        step = self._steps[place]
        return Step(cycle * self._period + step.time, step.value) if self._period else step

    def _index(self, time: float) -> int:
        """Of the step that holds at this time."""
        first, size = 0, len(self._steps)
        if self._period:  # The division may round either way.
            first, size = max(math.floor(time / self._period) - 1, 0) * size, 3 * size
        return first + bisect_right(range(size), time, key=lambda index: self._step(first + index).time) - 1

    def peak_from(self, start: float) -> float:
        """The greatest value that holds at this time or later."""
        return self.peak if self._period else self._peaks[self._index(start)]

    def total(self, end: float) -> float:
        """The area under it from 0 to `end`. For a rate, that is the mean number of arrivals."""
        if self._period is not None and end > self._period:
            cycles, rest = divmod(end, self._period)
            return cycles * self.total(self._period) + self.total(rest)
        index = bisect_right(self._steps, end, key=lambda step: step.time) - 1
        last = self._steps[index]
        return self._areas[index] + (last.value * (end - last.time) if last.value else 0.0)

    def with_value(self, time: float, value: float) -> "Schedule":
        """A copy in which this value begins at this time."""
        return Schedule(self.values | {time: value}, self._period)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Schedule) and (self._steps, self._period) == (other._steps, other._period)

    def __hash__(self) -> int:
        return hash((self._steps, self._period))

    def __repr__(self) -> str:
        steps = ", ".join(f"{time:g}: {value:g}" for time, value in self._steps)
        period = "" if self._period is None else f", period={self._period:g}"
        return f"Schedule({{{steps}}}{period})"
