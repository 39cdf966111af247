"""A figure against a parameter: theory's curve, simulated points, and a marker where the sliders stand."""

import math
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from ...drawing.text import capital, shown
from ...model.metrics import Metric
from .. import chart
from ..controls import Settings, Words, said
from .view import View


@dataclass(frozen=True)
class Parameter:
    """What lies along a curve. Each function takes the settings."""

    label: Words
    points: Callable[[Settings], Sequence[float]]  # Where to simulate.
    change: Callable[[Settings, Any], dict[str, Any]]  # The settings that put it at x.
    now: Callable[[Settings], float | None]
    reach: Callable[[Settings], tuple[float, float]] | None = None  # The axis, if wider than the points.
    whole: bool = False
    percent: bool = False
    caveat: Callable[[Settings], str] = lambda settings: ""


def whole_points(low: int, high: int, most: int = 20) -> list[int]:
    step = next(s for s in (f * 10**p for p in range(9) for f in (1, 2, 5)) if (high - low) / s < most + 0.5)
    return sorted({low, *range(-(-low // step) * step, high + 1, step)})


class Curve(View):
    """`log` names the switch for a logarithmic axis, and `guide` gives a labelled line to compare with."""

    pins = True
    headroom = 12.0  # Near a pole, the axis stops at this many times the curve's median.

    def __init__(
        self,
        figure: Metric,
        against: Parameter,
        *,
        title: str = "",
        log: str = "",
        guide: tuple[str, Callable[[Settings, float], float]] | None = None,
    ) -> None:
        self.figure, self.against, self.title, self.log, self.guide = figure, against, title, log, guide

    def start(self) -> None:
        self._version: Any = None
        self._signature: Any = None
        self._shown: Any = None

    def system(self, x: float) -> Any:
        """The system at x, or None where the settings make no sense, such as all weights zero."""
        settings = self.lab.settings
        try:
            return self.lab._systems({**settings, **self.against.change(settings, x)})[self.run.name]
        except ValueError:
            return None

    def prepare(self) -> None:
        settings, against = self.lab.settings, self.against
        xs = list(against.points(settings))
        self.reach = against.reach(settings) if against.reach else (min(xs), max(xs))
        probes = [self.system(x) for x in (xs[len(xs) // 3], xs[-1])]
        signature = (xs, self.reach, self.figure, [system and system.key() for system in probes])
        if signature != self._signature:
            self._signature = signature
            self.systems = {x: system for x in xs if (system := self.system(x)) is not None}
            self.theory = {x: self.lab._predict(system) for x, system in self.systems.items()}
            self.line = self._trace()
            self.studies: list[Any] = []

    def _trace(self) -> dict[float, Any]:
        """Theory at the points and the ends, and at more places wherever the line would show a corner."""
        known = dict(self.theory)

        def add(x: float) -> None:
            if x not in known and (system := self.system(x)) is not None:
                known[x] = self.lab._predict(system)

        for end in self.reach if not self.against.whole else ():
            add(end)
        values = [v for p in self.theory.values() if 0 < (v := self.figure.of(p)) < math.inf]
        top = min(max(values), self.headroom * statistics.median(values)) if values else 0
        for _ in range(5 if top else 0):
            xs = sorted(known)
            ys = [self.figure.of(known[x]) for x in xs]
            for a, b, ya, yb in zip(xs, xs[1:], ys, ys[1:], strict=False):
                if min(ya, yb) < 6 * top and abs(ya - yb) > 0.09 * max(top, min(ya, yb)):
                    add(round((a + b) / 2) if self.against.whole else (a + b) / 2)
        return {x: known[x] for x in sorted(known)}

    def draw(self) -> chart.Spec:
        lab = self.lab
        if self._version != lab._version:
            self.prepare()
            self._version = lab._version
        if not self.studies:
            # A seed for each point: with one for all, their errors would line up and look like a law.
            seeds: dict[Any, int] = {}
            for x, system in self.systems.items():
                if not math.isinf(self.figure.of(self.theory[x])):
                    study = lab._worker.study(
                        system, seeds.setdefault(system.key(), 1000 * lab.seed + len(seeds) + 1)
                    )
                    study.hopeless = not self.theory[x].stable
                    self.studies.append((x, study))
        found = [lab._worker.keep(study).estimate(self.figure) for _, study in self.studies]
        if self._shown != (state := (lab._version, found)):
            self._shown, self._spec = state, self._chart(found)
        return self._spec

    def _chart(self, found: list[Any]) -> chart.Spec:
        settings, figure, against = self.lab.settings, self.figure, self.against
        line = {x: figure.of(prediction) for x, prediction in self.line.items()}
        now = against.now(settings)
        here = math.nan if now is None else figure.of(self.run.theory)
        on_curve = now is not None and self.reach[0] <= now <= self.reach[1]
        if now is not None and on_curve and not math.isnan(line.get(now, 0)):
            line = dict(sorted((line | {now: here}).items()))
        drawn = [chart.estimates([x for x, _ in self.studies], found)]
        exact = all(figure.part(p).exact for x, p in self.line.items() if math.isfinite(line[x]) and line[x])
        if any(map(math.isfinite, line.values())):
            drawn.append(chart.theory_line(line, line.values(), exact))
        if self.guide:
            drawn.append(
                chart.series(self.guide[0], chart.GUIDE, line, [self.guide[1](settings, x) for x in line])
            )
        marks = [chart.mark(now, here, "now")] if now is not None else []
        log = bool(self.log and settings[self.log])
        across = said(against.label, settings)
        beyond = "" if now is None or on_curve else f"The sliders stand at {now:.3g}, beyond this chart."
        return chart.chart(
            self.title or f"{capital(figure.title)} against {across.split(' (')[0]}",
            chart.axis(across, *self.reach, whole=against.whole, percent=against.percent),
            chart.axis(
                figure.label(self.unit), *self._heights(drawn, here, log), log=log, percent=figure.percent
            ),
            drawn,
            marks + self.more_marks(line, found),
            " ".join(filter(None, [against.caveat(settings), beyond, self._note(line)])),
        )

    def _heights(self, drawn: list[chart.Spec], here: float, log: bool) -> tuple[float | None, float | None]:
        values = [v for p in self.theory.values() if 0 < (v := self.figure.of(p)) < math.inf]
        values = values or [y for y in drawn[0]["y"] if y]
        if log or not values:
            return (None, None) if log else (0, 0.01 if self.figure.percent else None)
        top = (
            max(values)
            if self.figure.percent
            else min(max(values), self.headroom * statistics.median(values))
        )
        seen = [y for y in drawn[0]["y"] if y and y < 2 * top and drawn[-1].get("dashed")]
        top = max(top, *seen, here if math.isfinite(here) else 0)
        return 0, 1.15 * top if not self.figure.percent else min(1.15 * top, 1.03)

    def _note(self, line: dict[float, float]) -> str:
        if error := next((study.error for _, study in self.studies if study.error), ""):
            return error
        if self.lab.hide_theory:
            return ""
        if unknown := [x for x, y in line.items() if math.isnan(y)]:
            return str(self.figure.part(self.line.get(unknown[len(unknown) // 2], self.run.theory)).note)
        if not any(line.values()):
            return "It is 0 all along."
        return "Where the curve is missing, there is no steady state." * (
            sum(map(math.isinf, line.values())) > 1
        )

    def more_marks(self, line: dict[float, float], found: list[Any]) -> list[chart.Spec]:
        return []


class LeastCurve(Curve):
    """A curve that marks its lowest point, when `marked(settings)` says that it is the one to go by."""

    headroom = 2.5

    def __init__(self, *arguments: Any, marked: Callable[[Settings], bool], **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.marked = marked

    def _trace(self) -> dict[float, Any]:
        known = super()._trace()
        for _ in range(9):  # Close in on the lowest point, by halving the gaps on both sides of it.
            xs = sorted(known)
            values = [(y, i) for i, x in enumerate(xs) if math.isfinite(y := self.figure.of(known[x]))]
            if (
                not values
                or max(values)[0] <= min(values)[0] * (1 + 1e-9)
                or not self.marked(self.lab.settings)
            ):
                break
            i = min(values)[1]
            for x in ((xs[i] + other) / 2 for other in xs[max(i - 1, 0) : i + 2] if other != xs[i]):
                if (system := self.system(x)) is not None:
                    known[x] = self.lab._predict(system)
        return {x: known[x] for x in sorted(known)}

    def more_marks(self, line: dict[float, float], found: list[Any]) -> list[chart.Spec]:
        exact = {x: y for x, y in line.items() if x in self.line and self.line[x].exact and math.isfinite(y)}
        role, words = chart.THEORY, "least"
        if len(exact) < sum(map(math.isfinite, line.values())) - 1 or not exact:
            exact = {x: e.mean for (x, _), e in zip(self.studies, found, strict=True) if e and e.reliable}
            role, words = chart.SIMULATION, "least seen"
        if (
            not exact
            or not self.marked(self.lab.settings)
            or len({s.key() for s in self.systems.values()}) < 2
        ):
            return []
        x = min(exact, key=exact.__getitem__)
        label = f"{words}: {shown(exact[x], self.figure.percent)} at {shown(x, self.against.percent)}"
        return [chart.mark(x, exact[x], label, role, line=False)]
