"""Many short runs from empty: how far they scatter, and how slowly they forget their start."""

import math
from collections.abc import Callable, Generator, Sequence
from dataclasses import replace
from functools import partial
from typing import Generic, TypeVar

import numpy as np

from ....drawing import charts
from ....drawing.charts import Axis, Chart, ChartMark
from ....drawing.rounding import round_up
from ....drawing.text import shown, shown_roughly
from ....engine.simulation import Simulation
from ....experiments.estimates.student import student
from ....experiments.simulate import make_plan
from ....theory.formulas.transient import transient
from ...controls import Choice
from ...playback import arrival_rate
from ...refining import BackgroundTask, in_pieces
from ..distributions.sojourn import BARS, HistogramChart, with_same_bars
from ..view import View

T = TypeVar("T")
RUNS, PATHS, MOMENTS = 400, 6, 50
ENOUGH = 50  # Runs, before anything is said of their mean or their spread.


class Repeats(BackgroundTask, Generic[T]):
    """`found` gathers what `measure(i)` returns for each run i."""

    def __init__(self, measure: Callable[[int], Generator[object, None, T]], runs: int = RUNS) -> None:
        self.found: list[T] = []
        self.measure = measure
        self.runs = runs
        super().__init__(self._repeat())

    @property
    def has_figures(self) -> bool:
        return len(self.found) >= ENOUGH

    def _repeat(self) -> Generator[object, None, None]:
        for i in range(self.runs):
            self.rank = 4 * i / self.runs
            self.found.append((yield from self.measure(i)))
            yield None


class RepeatedView(View, Generic[T]):
    """A chart that grows with each run."""

    pins = True

    def repeats(self) -> Repeats[T]:
        """The task for the present settings."""
        raise NotImplementedError

    def plot(self, found: list[T]) -> Chart:
        """Of the runs so far."""
        raise NotImplementedError

    def draw(self) -> Chart:
        repeats = self.repeats()

        def with_error() -> Chart:
            chart = self.plot(repeats.found)
            return replace(chart, note=repeats.error or chart.note)

        return self.cached((repeats, len(repeats.found), self.lab.version), with_error)

    def coming(self) -> str:
        repeats = self.repeats()
        return "" if repeats.done else f"{repeats.runs - len(repeats.found):,} runs to come"


class WarmUp(RepeatedView[list[int]]):
    """The number inside over time, in many runs, against the transient formula."""

    controls = {
        "horizon": Choice(
            "Arrivals in a run", 200, {n: f"about {n:,}" for n in (50, 200, 1000)}, place="warm-up"
        ),
    }

    def repeats(self) -> Repeats[list[int]]:
        model, seed = self.run.model, self.seed
        end = round_up(self.lab.settings["horizon"] / (arrival_rate(model) or 1))
        self.times = times = np.linspace(0, end, MOMENTS + 1)

        def measure(i: int) -> Generator[object, None, list[int]]:
            sim, path = Simulation(model, seed, replication=i), []
            for time in times.tolist():
                sim.advance(time)
                path.append(sim.inside)
            yield None
            return path

        return self.lab.worker.task(("warm-up", self.run.key, seed, times[-1]), lambda: Repeats(measure))

    def restart(self) -> None:
        self._curves: dict[float, np.ndarray | None] = {}

    def plot(self, found: list[list[int]]) -> Chart:
        times = self.times
        theory = self.run.theory
        count = len(found)
        drawn = [
            charts.series("" if i else "single runs", 6, times, path, faint=True, name=f"run {i + 1}")
            for i, path in enumerate(found[:PATHS])
        ]
        if count >= ENOUGH:
            mean = np.mean(found, 0)
            half = student(count - 1) * np.std(found, 0, ddof=1) / math.sqrt(count)
            label, low = f"mean of {count}, 95 %", np.maximum(mean - half, 0)
            drawn.append(
                charts.series(label, charts.SIMULATION, times, mean, "band", low=low, high=mean + half)
            )
        simulated = drawn[min(count, PATHS) :]
        if (curve := self._transient()) is not None:
            drawn.append(charts.theory_line(times, curve))
        if math.isfinite(theory.L) and not self.hide_theory:
            drawn.append(charts.series("steady state L", charts.GUIDE, times[[0, -1]], [theory.L] * 2))
        # Single runs may leave the chart. Theory scales it, since that is there before any run is.
        known = list(filter(math.isfinite, [theory.L, math.nan if curve is None else max(curve)]))
        top = round_up(max(2 * max(known, default=charts.highest(simulated or drawn)), 2))
        x = Axis(f"time ({self.unit})", 0, times[-1])
        y = Axis("number in the system", 0, top)
        return Chart("Many runs from empty", x, y, drawn)

    def _transient(self) -> np.ndarray | None:
        if (markov := self.run.theory.chain) is None:
            return None
        if self.times[-1] not in self._curves:
            lam, mu, c, K = markov
            try:
                curve = transient(lam, mu, self.times, c, K)
            except ValueError:  # Past the formula's limit on work.
                curve = None
            self._curves[self.times[-1]] = curve
        return self._curves[self.times[-1]]


class Scatter(RepeatedView[float]):
    """What one short run would report as W, over many seeds."""

    controls = {
        "run_length": Choice(
            "Customers in a run", 1000, {n: f"{n:,}" for n in (100, 1000, 10_000, 100_000)}, place="scatter"
        ),
    }

    def repeats(self) -> Repeats[float]:
        model = self.run.model
        seed = self.seed
        customers = self.lab.settings["run_length"]

        def measure(i: int) -> Generator[object, None, float]:
            plan = make_plan(model, customers, 1, 10_000 * seed + i, warmup_fraction=0, percentiles=False)
            result = yield from in_pieces(plan)
            return float(result.W.mean)

        runs = {100: 1000, 1000: 1000, 10_000: 400}.get(customers, 100)
        key = ("scatter", self.run.key, seed, customers)
        return self.lab.worker.task(key, lambda: Repeats(measure, runs))

    def plot(self, found: list[float]) -> Chart:
        values = np.array([v for v in found if not math.isnan(v)])
        theory = self.run.theory
        known = math.isfinite(theory.W)
        top = round_up(3 * theory.W if known and theory.W else 1.1 * values.max(initial=1e-9))
        edges, shares = np.linspace(0, top, BARS + 1), partial(_shares, values)
        middles = edges[1:] - top / BARS / 2
        runs = f"{len(values):,} runs"
        bars = charts.series(runs, charts.SIMULATION, middles, shares(edges), "bars", width=top / BARS)
        note = ""
        if len(values) >= ENOUGH:
            low, high = np.percentile(values, [5, 95])
            note = f"Nine runs in ten gave between {shown(low)} and {shown(high)}."
            if known and not theory.is_approximate and not self.hide_theory:
                note += f" Of all runs, {np.mean(values < theory.W) * 100:.0f} % read below the true W."
        label = f"theory {shown_roughly(theory.W, theory.is_approximate)}"
        return HistogramChart(
            "What a single run reports",
            Axis(f"mean W of one run ({self.unit})", 0, top),
            Axis("share of runs", 0, percent=True),
            [bars],
            [ChartMark(theory.W, label=label, role=charts.THEORY)] if known else [],
            note,
            {charts.SIMULATION: shares},
        )

    def with_pin(self, chart: Chart, pinned: Chart, differences: Sequence[str]) -> Chart:
        return super().with_pin(chart, with_same_bars(pinned, chart), differences)


def _shares(values: np.ndarray, edges: np.ndarray) -> np.ndarray:
    return np.histogram(values, edges)[0] / max(len(values), 1)
