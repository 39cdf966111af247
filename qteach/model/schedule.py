"""`Schedule`: a rate or a number of servers that changes through the day."""

import math
from collections.abc import Iterator, Mapping
from itertools import count, islice, pairwise
from typing import NamedTuple

from .values import number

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

    @property
    def values(self) -> dict[float, float]:
        """A copy of the values, by their times."""
        return dict(self._steps)

    @property
    def period(self) -> float | None:
        return self._period

    @property
    def peak(self) -> float:
        return max(step.value for step in self._steps)

    @property
    def changes_per_time(self) -> float:
        """In the long run."""
        return len(self._steps) / self._period if self._period else 0.0

    def at(self, time: float) -> float:
        """The value that holds at this time."""
        return next(self.steps(number(time, "The time"))).value

    def steps(self, start: float = 0.0) -> Iterator[Step]:
        """The step that holds at `start`, and then all later ones. With a period they never end."""
        steps = self._from_cycle_before(start)
        present = next(steps)
        for step in steps:
            if step.time > start:
                yield from (present, step)
                yield from steps
                return
            present = step
        yield present

    def _from_cycle_before(self, start: float) -> Iterator[Step]:
        if self._period is None:
            yield from self._steps
            return
        for cycle in count(max(math.floor(start / self._period) - 1, 0)):  # The division may round up.
            yield from (Step(cycle * self._period + time, value) for time, value in self._steps)

    def peak_from(self, start: float) -> float:
        """The greatest value that holds at this time or later."""
        return max(step.value for step in islice(self.steps(start), len(self._steps)))

    def total(self, end: float) -> float:
        """The area under it from 0 to `end`. For a rate, that is the mean number of arrivals."""
        if self._period is not None and end > self._period:
            cycles, rest = divmod(end, self._period)
            return cycles * self.total(self._period) + self.total(rest)
        ends = [*(step.time for step in self._steps[1:]), math.inf]
        pairs = zip(self._steps, ends, strict=True)
        return sum(step.value * (min(until, end) - step.time) for step, until in pairs if step.time < end)

    def with_value(self, time: float, value: float) -> "Schedule":
        """A copy in which this value begins at this time."""
        return Schedule(self.values | {time: value}, self._period)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Schedule) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash((self._steps, self._period))

    def __repr__(self) -> str:
        steps = ", ".join(f"{time:g}: {value:g}" for time, value in self._steps)
        period = "" if self._period is None else f", period={self._period:g}"
        return f"Schedule({{{steps}}}{period})"
