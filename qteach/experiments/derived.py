"""An estimate of any function of the figures, from its value on each run.

docs/developer/intervals.md gives the reasons.
"""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from ..model.figures.estimate import Estimate
from ..model.figures.metrics import Metric
from ..model.figures.reading import Reading
from .estimates.intervals import half_width
from .results import Result, on_each_run

MOST_BIAS = 0.5  # In half-widths of the interval.


class Derived:
    """`function` gives nan where it has no value. `read` holds the figures that it has asked for."""

    def __init__(self, result: Result, function: Callable[[Reading], float]) -> None:
        self._result = result
        self._function = function
        self.read: dict[Metric, np.ndarray] = {}  # With each one's value on every run.
        self.estimate = self._estimate()

    def _runs(self, metric: Metric) -> np.ndarray:
        if metric not in self.read:
            self.read[metric] = on_each_run(self._result, metric)
        return self.read[metric]

    def _on_run(self, run: int) -> float:
        return self._function(Reading(self._result, lambda metric: float(self._runs(metric)[run])))

    def _at_means(self, moved: Metric | None = None, by: float = 0) -> float:
        def value(metric: Metric) -> float:
            return float(self._runs(metric).mean()) + (by if metric == moved else 0)

        return self._function(Reading(self._result, value))

    def _estimate(self) -> Estimate:
        values = np.array([self._on_run(run) for run in range(self._result.replications)])
        known = values[np.isfinite(values)]
        if not len(known):
            return Estimate(math.nan, math.nan, math.nan, False, "the function had no value")
        mean = float(known.mean())
        if not self.read:
            return Estimate(mean, mean, mean, True)
        centre = self._at_means()
        doubts = [estimate.note for metric in self.read if not (estimate := metric.of(self._result)).reliable]
        if len(known) < max(len(values), 2) or not math.isfinite(centre):
            return Estimate(mean, math.nan, math.nan, False, [*doubts, "some runs gave it no value"][0])

        # The mean of a curved function is not the function of the mean, and more runs would not mend that.
        half, bias = half_width(known), abs(mean - centre)
        if bias > MOST_BIAS * half + 1e-9 * abs(mean):
            doubts.append("the function bends too much over the spread of the runs")
        shifts = np.array(self._shifts()) - centre
        if not np.isfinite(shifts).all():
            return Estimate(mean, math.nan, math.nan, False, [*doubts, "it has no value nearby"][0])
        low = mean - half - bias + float(shifts[shifts < 0].sum())
        high = mean + half + bias + float(shifts[shifts > 0].sum())
        return Estimate(mean, low, high, not doubts, doubts[0] if doubts else "")

    def _shifts(self) -> list[float]:
        """The function, with each figure in turn moved by what its own interval has beyond Student's.

        Runs can agree and still be off, as when none of them saw a drop.
        """
        found = []
        for metric, runs in list(self.read.items()):
            own, half = metric.of(self._result), half_width(runs)
            moved = partial(self._at_means, metric)
            found += [moved(max(own.high - own.mean - half, 0)), moved(min(own.low - own.mean + half, 0))]
        return found
