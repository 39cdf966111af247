"""`Counts`: a log that has only how many arrived in each period."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NoReturn

import numpy as np

from ..model.inputs.values import number
from ..model.times.schedule import MOST_STEPS, Schedule
from ..model.times.units import DAY, SECONDS, length_in_words, symbol_of
from .customers.counted import CountedPeriods

NO_REPLAY = (
    "This log has only counts of arrivals by period. A replay needs each customer's arrival and service. "
    "Its schedule() gives the arrival rate for a model of your own."
)


class Counts:
    """Its rates are in its `time_unit`. Periods that come again on several days are averaged."""

    def __init__(
        self,
        found: CountedPeriods,
        time_unit: str,
        skipped: Mapping[Any, str],
        notes: Sequence[str],
    ) -> None:
        begins, ends, counts, has_clock = found
        self.time_unit = symbol_of(time_unit)
        self.skipped = dict(skipped)
        self.notes = list(notes)
        self.has_clock = has_clock
        self.edges = np.unique([begins, ends])  # Seconds.
        self._arrivals = self._spread(begins, ends, counts / (ends - begins))
        self._watched = self._spread(begins, ends, np.ones(len(begins))).round(6)
        self._count = int(counts.sum())

    def _spread(self, begins: np.ndarray, ends: np.ndarray, rates: np.ndarray) -> np.ndarray:
        """What these rates add up to between each two edges."""
        opened, closed = (
            np.bincount(self.edges.searchsorted(one), rates, len(self.edges)) for one in (begins, ends)
        )
        return np.maximum((opened - closed).cumsum()[:-1], 0) * np.diff(self.edges)

    def __len__(self) -> int:
        return self._count

    @property
    def sessions(self) -> int:
        """The most days on which one period was watched."""
        return round((self._watched / np.diff(self.edges)).max())

    @property
    def lam(self) -> float:
        """The arrival rate while the queue was watched."""
        return float(self._count / self._watched.sum() * SECONDS[self.time_unit])

    def schedule(self, interval: float | None = None) -> Schedule:
        """The arrival rate in the log's own periods, or in others. It is 0 where nobody watched."""
        unit, own = SECONDS[self.time_unit], self.edges - self.edges[0]
        edges = own
        if interval is not None:
            width = unit * number(interval, "The interval", positive=True)
            if own[-1] / width >= MOST_STEPS - 1:
                raise ValueError(
                    f"The interval {interval:g} makes over {MOST_STEPS:,} periods. Give a longer one."
                )
            edges = np.append(np.arange(0, own[-1] * (1 - 1e-12), width), own[-1])
        arrivals, watched = (
            np.diff(np.interp(edges, own, np.append(0, amounts.cumsum())))
            for amounts in (self._arrivals, self._watched)
        )
        rates = (unit * arrivals / np.where(watched > 0, watched, math.inf)).round(12).tolist()
        times = (edges / unit).tolist()
        if self.has_clock and own[-1] == DAY:
            return Schedule(dict(zip(times[:-1], rates, strict=True)), period=DAY / unit)
        return Schedule(dict(zip(times, [*rates, 0.0], strict=True)))

    def model(self, *_: Any, **__: Any) -> NoReturn:
        """There is no replay, and the error says why."""
        raise ValueError(NO_REPLAY)

    fit = model

    @property
    def in_words(self) -> str:
        """Such as "38 arrivals, counted over 20 min"."""
        return f"{len(self):,} arrivals, counted over {length_in_words(self._watched.sum())}"

    def __repr__(self) -> str:
        lines = [f"A log of {self.in_words}.", f"lam = {self.lam:.4g} per {self.time_unit}."]
        return "\n".join([*lines, *self.notes])
