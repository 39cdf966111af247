"""The time in the system against the length of a job: who gains by a discipline, and who pays."""

import math

from ....drawing import charts
from ....drawing.charts import Axis, Chart
from ....drawing.rounding import round_up
from ....experiments.results import by_size
from ....model.kinds import Delay, Server
from ....model.model import Model
from ..view import OfLongRuns

BINS = 12


def size_edges(model: Model) -> tuple[float, ...]:
    """Bins of equal width, up to three times the length of the job that a server is typically busy with."""
    times = [part.time for part in [*model.of(Server), *model.of(Delay)]]
    top = round_up(3 * sum(time.mean * (1 + min(time.scv, 20)) for time in times) or 1)
    # A little off the round numbers, on which fixed lengths like to lie.
    return tuple(top * (place + 1.001) / BINS for place in range(BINS))


class Sizes(OfLongRuns):
    needs_sizes = pins = True

    def panel(self) -> Chart:
        result, theory = self.lab.long_runs(self.run).result, self.run.theory
        edges = size_edges(self.lab.runs[0].model)
        points = [] if result is None else by_size(result)
        drawn = [charts.estimates([point.length for point in points], [point.W for point in points])]
        note = "Each point is the mean of the jobs of about that length."
        if theory.by_size is not None:
            lengths, times = theory.by_size.in_bins(edges)
            if len(lengths) == 1:  # A line needs two ends.
                lengths, times = lengths * [0.9, 1.1], times.repeat(2)
            if any(map(math.isfinite, times)):
                drawn.append(charts.theory_line(lengths, times, theory.exact))
        top = max(charts.highest(drawn), edges[-1])
        drawn.append(charts.series("no waiting", charts.GUIDE, [0, edges[-1]], [0, edges[-1]]))
        across = Axis(f"the job’s own service time ({self.unit})", 0, edges[-1])
        up = Axis(f"time in system ({self.unit})", 0, 1.1 * top)
        return Chart("Time in system against job size", across, up, drawn, note=note)
