"""The distribution of the time in the system, and its percentiles."""

import math

import numpy as np

from ...drawing import charts
from ...drawing.charts import Axis, Chart, Mark
from ...drawing.panels import Cell, Panel, Table
from ...drawing.rounding import round_up
from ...drawing.text import NO_VALUE, shown, shown_estimate, shown_roughly
from ...experiments.results import Result
from ...model.metrics import Metric
from .view import View

BARS = 40
PERCENTILES = {50: "median", 90: "90th percentile", 99: "99th percentile"}


class Sojourn(View):
    """A histogram of W from the long runs, against theory's where that is known."""

    needs_percentiles = pins = True

    def start(self) -> None:
        self._drawn: tuple[object, Panel] | None = None

    def draw(self) -> Panel:
        self.lab.long_runs(self.run).estimate(Metric("W"))  # Runs lengthen only for a figure that is watched.
        results = [self.lab.long_runs(run).result for run in self.lab.runs]
        key = (results, self.run.key, self.hide_theory)
        if self._drawn is None or self._drawn[0] != key:
            self._drawn = key, self._panel(results)
        return self._drawn[1]

    def _panel(self, results: list[Result | None]) -> Panel:
        result, theory = results[self.lab.runs.index(self.run)], self.run.theory
        # Systems side by side share their bars, so the widest sets the axis.
        ends = [r.percentile(99).mean for r in results if r is not None] + [theory.percentile(99)]
        top = round_up(1.05 * max([end for end in ends if 0 < end < math.inf], default=1))
        edges = np.linspace(0, top, BARS + 1)
        middles, drawn, marks, note = (edges[1:] + edges[:-1]) / 2, [], [], ""
        if result is not None and len(times := np.concatenate(result._evidence.sojourns)):
            shares = np.histogram(times, edges)[0] / len(times)
            label = "long run" if result.W.reliable else "long run (unreliable)"
            drawn.append(charts.series(label, charts.SIMULATION, middles, shares, "bars", width=top / BARS))
            marks = [
                Mark(result.percentile(p).mean, label=name.split()[0], role=charts.SIMULATION)
                for p, name in PERCENTILES.items()
            ]
        if theory.sojourn is not None and theory.stable:
            drawn.append(charts.theory_line(middles, -np.diff(theory.sojourn.tail(edges))))
            marks += [Mark(theory.percentile(p), 0, role=charts.THEORY, line=False) for p in PERCENTILES]
            note = "" if self.hide_theory else "The diamonds are theory’s percentiles."
        return Chart(
            "Time in the system, customer by customer",
            Axis(f"time in system ({self.unit})", 0, top),
            Axis("share of customers", 0, percent=True),
            drawn,
            marks,
            note,
        )


class Percentiles(Sojourn):
    def _panel(self, results: list[Result | None]) -> Panel:
        result, theory = results[self.lab.runs.index(self.run)], self.run.theory
        rows: list[list[Cell]] = [
            [
                "Mean W",
                "…" if result is None else shown_estimate(result.W),
                shown_roughly(theory.W, not theory.exact),
            ]
        ]
        for percent, name in PERCENTILES.items():
            found = "…" if result is None else shown_estimate(result.percentile(percent))
            rows.append(
                [name.capitalize(), found, shown(theory.percentile(percent)) if theory.stable else NO_VALUE]
            )
        note = (
            "" if theory.sojourn else "The percentiles have a formula here only for first-in-first-out M/M/c."
        )
        if self.hide_theory:
            rows = [[*row[:2], "hidden"] for row in rows]
        return Table(
            f"Percentiles of time in system ({self.unit})", ["", "long run ± 95 %", "theory"], rows, note
        )
