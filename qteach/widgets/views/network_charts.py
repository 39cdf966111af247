"""What a network is doing over time: its delay, what it delivers and loses, and by which paths."""

import math
from collections import Counter, deque
from collections.abc import Callable, Hashable, Iterable
from typing import Any

from ...engine.parts import COMPLETES, DROPPED, Move
from .. import chart
from ..network_run import NetworkRun
from .timeline import Timeline, Track

WINDOWS = 24  # Across a chart of rates.
MOST_PATHS = 5


class NetworkTimeline(Timeline):
    run: NetworkRun

    @property
    def span(self) -> float:
        return 2 * super().span  # Time is slowed so far that half a minute of watching holds few packets.


class Delay(NetworkTimeline):
    """Each packet's time from end to end, at the moment of its delivery."""

    def start(self) -> None:
        self.each, self.mean, self.theory = Track(), Track(), Track()

    def restart(self) -> None:
        self.total, self.count = 0.0, 0
        self.level(self.mean, math.nan)
        self._follow_theory()

    def _follow_theory(self) -> None:
        self.predicted = self.run.theory
        self.level(self.theory, self.predicted.W)

    def hear(self, moves: list[Move]) -> None:
        delays = [(time, time - packet.born) for time, packet, what, _ in moves if what is COMPLETES]
        means = []
        for time, delay in delays:
            self.total, self.count = self.total + delay, self.count + 1
            means.append((time, self.total / self.count))
        self.each.add(delays, self.grain)
        self.mean.add(means, 2 * self.grain)

    def draw(self) -> chart.Spec:
        run, window, now = self.run, self.window, self.run.sim.now
        if self.predicted is not run.theory:
            self._follow_theory()
        drawn = [
            self.each.series("packets", chart.SIMULATION, window, now, faint=True),
            self.mean.series("running mean", chart.SIMULATION, window, now),
        ]
        exact = self.predicted.exact
        name = "theory if routes froze" if run.adaptive else "theory" + " (approximate)" * (not exact)
        line = self.theory.series(name, chart.THEORY, window, window[1], shape="steps", dashed=not exact)
        if any(y is not None for y in line["y"]):
            drawn.append(line)
        return self.plot("Delay from end to end", chart.axis("delay (s)", 0), drawn)


class Windows(NetworkTimeline):
    """Events of several kinds, counted in successive windows of time."""

    def start(self) -> None:
        self.closed: deque[tuple[float, float, Counter[Hashable]]] = deque(maxlen=8 * WINDOWS)
        self.opened, self.latest, self.counts = 0.0, 0.0, Counter[Hashable]()

    def count(self, events: Iterable[tuple[float, Hashable]]) -> None:
        width = self.span / WINDOWS
        for time, kind in [*events, (self.run.sim.now, None)]:
            if time >= self.opened + width:
                # Just after the speed has been lowered, the counts may reach beyond one window.
                first = self.opened + max(math.ceil((self.latest - self.opened) / width), 1) * width
                first = min(first, time)
                self.closed.append((self.opened, first, self.counts))
                self.opened, self.counts = first + (time - first) // width * width, Counter()
                if self.opened > first:
                    self.closed.append((first, self.opened, Counter()))
            if kind is not None:
                self.counts[kind] += 1
                self.latest = time

    def shown(self) -> list[tuple[float, float, Counter[Hashable]]]:
        start = self.window[0]
        return [window for window in self.closed if window[1] > start]

    def rate(self, label: str, role: str | int, of: Callable[[Counter[Hashable]], int]) -> chart.Spec:
        windows = self.shown()
        x = [start for start, _, _ in windows] + [end for _, end, _ in windows[-1:]]
        y = [of(counts) / (end - start) for start, end, counts in windows]
        return chart.series(label, role, x, y + y[-1:], "steps")


class Rates(Windows):
    def start(self) -> None:
        super().start()
        self.offered = Track()

    def restart(self) -> None:
        self.level(self.offered, sum(self.run.model.flows.values()))

    def hear(self, moves: list[Move]) -> None:
        self.count([(time, what) for time, _, what, _ in moves if what is COMPLETES or what is DROPPED])

    def draw(self) -> chart.Spec:
        drawn = [
            self.rate("delivered", chart.SIMULATION, lambda counts: counts[COMPLETES]),
            self.rate("lost", "bad", lambda counts: counts[DROPPED]),
            self.offered.series("traffic λ", chart.GUIDE, self.window, self.window[1], shape="steps"),
        ]
        return self.plot("Delivered and lost", chart.axis("packets per s", 0), drawn)


class Paths(Windows):
    """Deliveries by the nodes that they passed on the way. The rarest paths are lumped together."""

    def start(self) -> None:
        super().start()
        self.hues: dict[Hashable, int] = {}

    def hear(self, moves: list[Move]) -> None:
        self.count([(time, tuple(packet.path)) for time, packet, what, _ in moves if what is COMPLETES])

    def draw(self) -> chart.Spec:
        flow = self.lab._flows.get(self.lab.paths_of)
        totals = Counter[Any]()
        for _, _, counts in self.shown():
            totals.update(counts)
        groups: dict[Hashable, list[Any]] = {}
        for path, _ in totals.most_common():
            if flow in (None, (path[0], path[-1])):
                groups.setdefault(path[1:-1], []).append(path)
        named = list(groups)[:MOST_PATHS]
        # A path keeps its colour for as long as it is on the chart.
        self.hues = {via: hue for via, hue in self.hues.items() if via in named}
        for via in named:
            self.hues.setdefault(via, min({*range(MOST_PATHS + 1)} - {*self.hues.values()}))
        drawn = [self._line(self._name(via), hue, groups.pop(via)) for via, hue in self.hues.items()]
        if groups:
            drawn.append(self._line("others", 6, [path for paths in groups.values() for path in paths]))
        return self.plot("Traffic by path", chart.axis("delivered per s", 0), drawn)

    def _line(self, label: str, hue: int, paths: list[Any]) -> chart.Spec:
        return self.rate(label, hue, lambda counts: sum(counts.get(path, 0) for path in paths))

    def _name(self, via: Any) -> str:
        return "via " + ", ".join(self.run.model.nodes[node] for node in via) if via else "direct"
