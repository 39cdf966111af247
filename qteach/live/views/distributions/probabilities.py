"""The share of the time with each number: the long runs, with their intervals, beside theory."""

import math
from collections.abc import Sequence

import numpy as np

from ....drawing import charts
from ....drawing.charts import Axis, Chart
from ....drawing.rounding import round_up
from ...controls import Choice
from ..view import OfLongRuns

WHOLE = "the system"
MOST_POINTS = 40
LONGEST = 5000  # Beyond so many numbers, it does not look for where the tail begins.
TAIL = 0.002  # The share of the time that the chart may leave out.


class Probabilities(OfLongRuns):
    """Of the whole system, or of one of the `queues`."""

    pins = needs_census = needs_probabilities = True

    def __init__(self, queues: Sequence[str] = ()) -> None:
        if queues:
            options = {name: name for name in (WHOLE, *queues)}
            self.controls = {"number_at": Choice("Number in", WHOLE, options, place="probabilities")}

    def panel(self) -> Chart:
        run, result = self.run, self.lab.long_runs(self.run).result
        queue = self.lab.settings.get("number_at")
        if queue not in run.model.stations():
            queue = None
        theory = run.theory if queue is None else run.theory[queue]
        measured = result if result is None or queue is None else result[queue]
        law = theory.states if theory.stable else None
        mean = theory.L if math.isfinite(theory.L) or measured is None else measured.L.mean
        numbers = np.arange(int(round_up(7 * mean + 6)) + 1 if math.isfinite(mean) else 11)
        shares = np.zeros(0)
        if law is not None:
            shares = law(numbers[:LONGEST])
        elif measured is not None and len(numbers) <= 4 * MOST_POINTS:
            shares = np.array([one.mean for one in measured.probability(numbers.tolist())])
        if shares.sum() > 1 - TAIL:
            numbers = numbers[: max(int(np.searchsorted(shares.cumsum(), 1 - TAIL)) + 2, 3)]
        numbers = numbers[:: math.ceil(len(numbers) / MOST_POINTS)]
        found = [None] * len(numbers) if measured is None else measured.probability(numbers.tolist())
        drawn = [charts.estimates(numbers.tolist(), found)]
        if law is not None:
            drawn.append(charts.theory_line(numbers.tolist(), law(numbers).tolist()))
        where = "in the system" if queue is None else f"at {queue}"
        x = Axis(f"number {where}", -0.5, numbers[-1] + 0.5, whole=True)
        is_silent = law is not None or self.hide_theory or run.theory.is_to_come
        note = "" if is_silent else f"Theory has no probabilities here. {theory.note}"
        return Chart(
            f"Time with each number {where}", x, Axis("share of time", 0, percent=True), drawn, note=note
        )
