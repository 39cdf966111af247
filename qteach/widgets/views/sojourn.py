"""The distribution of the time in the system, and its percentiles."""

import math
from typing import Any

import numpy as np

from ...drawing.rounding import round_up
from ...drawing.text import NO_VALUE, shown, shown_estimate
from ...model.metrics import Metric
from .. import chart
from .view import View

BARS = 40
PERCENTILES = {50: "median", 90: "90th percentile", 99: "99th percentile"}


class Sojourn(View):
    """A histogram of W from the long runs, against theory's where that is known."""

    needs_percentiles = pins = True

    def start(self) -> None:
        self._drawn: tuple[Any, chart.Spec] = (None, {})

    def draw(self) -> chart.Spec:
        self.lab._study(self.run).estimate(Metric("W"))  # Runs lengthen only for a figure that is watched.
        results = [self.lab._study(run).result for run in self.lab._runs]
        if self._drawn[0] != (key := (results, self.run.key, self.lab.hide_theory)):
            self._drawn = key, self._chart(results)
        return self._drawn[1]

    def _chart(self, results: list[Any]) -> chart.Spec:
        result, theory = results[self.lab._runs.index(self.run)], self.run.theory
        # Systems side by side share their bars, so the widest sets the axis.
        ends = [r.percentile(99).mean for r in results if r is not None] + [theory.percentile(99)]
        top = round_up(1.05 * max([end for end in ends if 0 < end < math.inf], default=1))
        edges = np.linspace(0, top, BARS + 1)
        middles, drawn, marks, note = (edges[1:] + edges[:-1]) / 2, [], [], ""
        if result is not None and len(times := np.concatenate(result._evidence.sojourns)):
            shares = np.histogram(times, edges)[0] / len(times)
            label = "long run" + " (unreliable)" * (not result.W.reliable)
            drawn.append(chart.series(label, chart.SIMULATION, middles, shares, "bars", width=top / BARS))
            marks = [
                chart.mark(result.percentile(p).mean, label=name.split()[0], role=chart.SIMULATION)
                for p, name in PERCENTILES.items()
            ]
        if theory.sojourn is not None and theory.stable:
            drawn.append(chart.theory_line(middles, -np.diff(theory.sojourn.tail(edges))))
            marks += [chart.mark(theory.percentile(p), 0, role=chart.THEORY, line=False) for p in PERCENTILES]
            note = "The diamonds are theory’s percentiles." * (not self.lab.hide_theory)
        return chart.chart(
            "Time in the system, customer by customer",
            chart.axis(f"time in system ({self.unit})", 0, top),
            chart.axis("share of customers", 0, percent=True),
            drawn,
            marks,
            note,
        )


class Percentiles(Sojourn):
    def _chart(self, results: list[Any]) -> chart.Spec:
        result, theory = results[self.lab._runs.index(self.run)], self.run.theory
        rows = [
            [
                "Mean W",
                "…" if result is None else shown_estimate(result.W),
                "≈ " * (not theory.exact) + shown(theory.W),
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
        return chart.table(
            f"Percentiles of time in system ({self.unit})", ["", "long run ± 95 %", "theory"], rows, note
        )

    def draw(self) -> chart.Spec:
        spec = super().draw()
        return (
            spec | {"rows": [[*row[:2], "hidden"] for row in spec["rows"]]} if self.lab.hide_theory else spec
        )
