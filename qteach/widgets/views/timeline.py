"""Charts against simulated time, which slide along as the run goes on."""

import math
from collections import deque
from collections.abc import Iterable

from ...drawing.text import shown
from ...engine.parts import Move
from .. import chart
from .view import View

SECONDS_SHOWN = 30  # Of watching, at any speed.
SAMPLES = 400


class Track:
    """A quantity over time, thinned to what a chart can show."""

    def __init__(self) -> None:
        self.times: deque[float] = deque(maxlen=2 * SAMPLES)
        self.values: deque[float | None] = deque(maxlen=2 * SAMPLES)

    def add(self, points: Iterable[tuple[float, float]], grain: float) -> None:
        """Of several points within one `grain` of time, the last is kept."""
        times, values = self.times, self.values
        last = times[-1] // grain if times else None
        for time, value in points:
            cell, known = time // grain, value if -math.inf < value < math.inf else None
            if cell == last:
                times[-1], values[-1] = time, known
            else:
                times.append(time)
                values.append(known)
                last = cell

    def series(
        self, label: str, role: str | int, window: tuple[float, float], now: float, **more: object
    ) -> chart.Spec:
        """The line within `window`. Steps are carried on to `now`."""
        times, values = self.times, self.values
        while len(times) > 1 and times[1] <= window[0]:
            times.popleft()
            values.popleft()
        x, y = list(times), list(values)
        if x and more.get("shape") == "steps":
            x, y = [max(x[0], window[0]), *x[1:], now], [*y, y[-1]]
        return {"label": label, "role": role, "shape": "line", "x": x, "y": y, **more}


class Timeline(View):
    @property
    def span(self) -> float:
        return float(SECONDS_SHOWN * self.lab._transport.pace * self.lab.speed)

    @property
    def grain(self) -> float:
        return self.span / SAMPLES

    @property
    def window(self) -> tuple[float, float]:
        end = max(self.run.sim.now, self.span)
        return end - self.span, end

    def plot(self, title: str, y: chart.Spec, drawn: list[chart.Spec], note: str = "") -> chart.Spec:
        start, end = self.window
        marks = [(time, change) for time, change in self.run.marks if time >= start]
        # A drag is many changes in quick succession, and only the last of them is marked.
        later = [time for time, _ in marks[1:]] + [math.inf]
        shown = [
            chart.mark(t, label=c) for (t, c), n in zip(marks, later, strict=False) if n - t > self.span / 40
        ]
        return chart.chart(title, chart.axis(f"time ({self.unit})", start, end), y, drawn, shown, note)

    def level(self, track: Track, value: float) -> None:
        """Note a level that holds from now on, such as theory's figure for new settings."""
        track.add([(self.run.sim.now, value)], self.grain)


class Trace(Timeline):
    """The number in the system, its running mean, and theory's L."""

    def start(self) -> None:
        self.number, self.mean, self.theory = Track(), Track(), Track()
        self.number.add([(-self.grain, 0)], self.grain)

    def restart(self) -> None:
        self.level(self.theory, self.run.theory.L)
        self.level(self.mean, math.nan)

    def hear(self, moves: list[Move]) -> None:
        self.number.add(self.run.counts, self.grain)
        self.mean.add([(self.run.sim.now, self.run.measured((None, "L", None)))], 2 * self.grain)

    def draw(self) -> chart.Spec:
        window, now, theory = self.window, self.run.sim.now, self.run.theory
        drawn = [
            self.number.series("now", chart.SIMULATION, window, now, shape="steps", faint=True),
            self.mean.series("running mean", chart.SIMULATION, window, now),
        ]
        name = "theory L" + " (approximate)" * (not theory.exact)
        line = self.theory.series(
            name, chart.THEORY, window, window[1], shape="steps", dashed=not theory.exact
        )
        if any(y is not None for y in line["y"]):
            drawn.append(line)
        return self.plot("Number in the system", chart.axis("customers", 0, whole=True, atLeast=5), drawn)


class Little(Timeline):
    """Arrivals and departures counted up. The area between them is the time that everyone has spent."""

    def start(self) -> None:
        self.arrived, self.left, self.entered, self.inside = Track(), Track(), 0, 0
        for track in (self.arrived, self.left):
            track.add([(-self.grain, 0)], self.grain)

    @property
    def span(self) -> float:
        return super().span / 2  # Half as much, so that single steps show.

    def hear(self, moves: list[Move]) -> None:
        arrived, left, counts = [], [], self.run.counts
        for i, (time, inside) in enumerate(counts):
            if inside == self.inside:
                continue
            if inside > self.inside:
                if counts[i + 1 : i + 2] == [(time, self.inside)]:  # Lost on entry, so never inside.
                    continue
                self.entered += 1
            self.inside = inside
            arrived.append((time, self.entered))
            left.append((time, self.entered - inside))
        self.arrived.add(arrived, self.grain)
        self.left.add(left, self.grain)

    def draw(self) -> chart.Spec:
        run, window = self.run, self.window
        upper = self.arrived.series("arrivals", 0, window, run.sim.now, shape="steps")
        lower = self.left.series("departures", 1, window, run.sim.now, shape="steps")
        corners = [x for x in upper["x"] for _ in "ab"][1:]
        high, low = ([y for y in line["y"] for _ in "ab"][:-1] for line in (upper, lower))
        area = {
            "label": "time spent inside",
            "role": 0,
            "shape": "band",
            "x": corners,
            "y": [],
            "low": low,
            "high": high,
        }
        duration, L = run.sim.now - run.since, run.measured((None, "L", None))
        # Everyone who has been inside counts, with the time so far, so the law holds exactly at every moment.
        count = self.entered - self._before
        note = ""
        if count and duration:
            note = (
                f"Area {shown(L * duration)} ÷ time {shown(duration)} = L = {shown(L)}. "
                f"Area ÷ {count:,} customers = W = {shown(L * duration / count)}. "
                f"So L = λW, with λ = {count:,} ÷ {shown(duration)} = {shown(count / duration)}."
            )
        y = chart.axis("customers so far", whole=True, atLeast=lower["y"][0] + 10)
        return self.plot("Little’s law", y, [upper, lower, area], note)

    def restart(self) -> None:
        self._before = self.entered - self.inside
