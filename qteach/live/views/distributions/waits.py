"""How long customers wait: the service level and percentiles of the wait, in a table and against time."""

import math
from typing import Any

import numpy as np

from ....drawing import charts
from ....drawing.charts import Axis, Chart, ChartMark
from ....drawing.panels import Cell, Table
from ....drawing.rounding import round_up
from ....drawing.text import capital, doubt_note, shown_estimate, shown_theory
from ....model.figures.metrics import OF_WAITS, Metric, served_within, wait_percentile
from ....model.kinds import Queue, Server
from ....model.model import Model
from ....model.times.units import in_words
from ...controls import Control, Duration, Number, Settings
from ..curves.quantity import NO_LAW
from ..tables.misses import compared, with_misses
from ..tables.readout import GROWS, extent, losses
from ..view import OfLongRuns, long_run_name

POINTS = 12


def target_control(model: Model, **options: Any) -> dict[str, Control]:
    """The t of a service level. It begins at about a quarter of a service."""
    usual = round_up(max((server.time.mean for server in model.of(Server)), default=0) / 4 or 1)
    return {"wait_target": Duration("Target wait", usual, model.time_unit, **options)}


def percent_control(**options: Any) -> dict[str, Control]:
    """The p of a percentile of the wait."""
    return {"wait_percent": Number("Percentile", 90, most=100, **options)}


def of_waits(name: str, settings: Settings, unit: str) -> Metric:
    """ "service_level" or "wait_percentile", as the controls now ask for it."""
    if name == "service_level":
        return served_within(settings["wait_target"], unit)
    return wait_percentile(settings["wait_percent"])


class ServiceTable(OfLongRuns):
    """What a call centre reports."""

    needs_percentiles = True

    def __init__(self, model: Model) -> None:
        self.controls = target_control(model, place="service") | percent_control(place="service")

    def panel(self) -> Table:
        study = self.lab.long_runs(self.run)
        theory = self.run.theory
        model = self.run.model
        figures = [of_waits(name, self.lab.settings, self.unit) for name in OF_WAITS]
        figures += [Metric("Wq"), Metric("Lq"), *losses(model)]
        figures += [Metric("utilisation", queue.name, called="utilisation") for queue in model.of(Queue)[:1]]
        rows: list[list[Cell]] = []
        for figure in figures:
            estimate = study.estimate(figure)
            value = shown_theory(figure, theory, self.hide_theory)
            long_run = GROWS if value == "∞" and estimate else shown_estimate(estimate, figure.percent)
            rows.append([capital(figure.label(self.unit)), long_run, value])
        notes = [study.error, doubt_note(rows)]
        if study.result is not None:
            notes.insert(1, extent(study, study.result.replications, self.run))
        if theory.waits is None and not self.hide_theory:
            notes.append(NO_LAW)
        head = ["", f"{long_run_name(self.run)} ± 95 %", "theory"]
        table = Table("Service", head, rows, " ".join(filter(None, notes)))
        if self.hide_theory or not study.done:
            return table
        return with_misses(table, [compared(one, study.estimate(one), theory) for one in figures])


class ServiceLevelChart(OfLongRuns):
    """The service level against the time allowed."""

    needs_percentiles = pins = True

    def __init__(self, model: Model) -> None:
        self.controls = target_control(model, place="waits")

    def panel(self) -> Chart:
        study = self.lab.long_runs(self.run)
        theory = self.run.theory
        target = self.lab.settings["wait_target"]
        study.estimate(served_within(target, self.unit))  # Runs lengthen only for a figure that is watched.
        longest = theory.wait_percentile(95)
        if not math.isfinite(longest) and study.result is not None:
            longest = study.result.wait_percentile(95).mean
        top = round_up(max(2 * target, longest if math.isfinite(longest) else 0) or 1)
        times = np.linspace(0, top, POINTS + 1).tolist()
        line = np.linspace(0, top, 5 * POINTS + 1)
        result = study.result
        levels = [None if result is None else result.service_level(t) for t in times]
        drawn = [charts.estimates(times, levels)]
        if theory.waits is not None:
            drawn.append(charts.theory_line(line, theory.service_level(line)))
        note = "Those who are lost are never in time." if losses(self.run.model) else ""
        return Chart(
            "Share of arrivals served within a time",
            Axis(f"time waiting ({self.unit})", 0, top),
            Axis("share of all arrivals", 0, 1.03, percent=True),
            drawn,
            [ChartMark(target, theory.service_level(target), in_words(target, self.unit))],
            study.error or (note if theory.waits or self.hide_theory else NO_LAW),
        )
