"""What a network is doing over time: its delay, what it delivers and loses, and by which paths."""

import math
from bisect import bisect
from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Sequence
from typing import Any

from ....drawing import charts
from ....drawing.charts import Axis, Chart, Series
from ....engine.entities import COMPLETES, DROPPED, Move
from ....engine.generator import GeneratorPart
from ....engine.packets.simulation import Packet
from ....model.networks.network import REFRESH
from ...network_run import NetworkRun
from ..over_time.timeline import Timeline, Track

WINDOWS, MOST_WINDOWS = 32, 128  # Across a chart of rates: usually, and at most.
KEPT_EVENTS = 4000
EXACT, ROUGH, FROZEN = "theory", "theory (approximate)", "theory if routes froze"
MEAN = "running mean"
HUES = (0, 3, 1, 2, 5)  # For paths. Most charts have two, and the first two hues are the least alike.


class NetworkTimeline(Timeline):
    run: NetworkRun

    @property
    def span(self) -> float:
        return 2 * super().span  # Time is slowed so far that half a minute of watching holds few packets.


class DelayChart(NetworkTimeline):
    """Each packet's time from end to end, at the moment of its delivery."""

    pins = True
    pin_name = "pinned level"

    def start(self) -> None:
        self.each = Track()
        self.mean = Track()
        self.theories = {name: Track() for name in (EXACT, ROUGH, FROZEN)}

    def restart(self) -> None:
        self.total, self.count = 0.0, 0
        self.level(self.mean, math.nan)
        self._follow_theory()

    def _follow_theory(self) -> None:
        """Each stretch of the line keeps the name that it had when it was drawn."""
        self.predicted = theory = self.run.theory
        kind = EXACT if theory.exact else ROUGH
        if self.run.adaptive:
            kind = FROZEN
        for name, track in self.theories.items():
            self.level(track, theory.W if name == kind else math.nan)

    def on_moves(self, moves: list[Move]) -> None:
        delays = [(time, time - packet.born) for time, packet, what, _ in moves if what is COMPLETES]
        means = []
        for time, delay in delays:
            self.total += delay
            self.count += 1
            means.append((time, self.total / self.count))
        self.each.add(delays, self.grain)
        self.mean.add(means, 2 * self.grain)

    def draw(self) -> Chart:
        run, window, now = self.run, self.window, self.run.sim.now
        if self.predicted is not run.theory:
            self._follow_theory()
        drawn = [
            self.each.series("packets", charts.SIMULATION, window, now, faint=True),
            self.mean.series(MEAN, charts.SIMULATION, window, now),
        ]
        for name, track in self.theories.items():
            line = track.series(name, charts.THEORY, window, window[1], shape="steps", dashed=name != EXACT)
            if len(line.heights):
                drawn.append(line)
        return self.plot("Delay from end to end", Axis("delay (s)", 0), drawn)

    def kept(self, pinned: Chart) -> list[Series]:
        """The curves would slide out of sight, so it is the level of the running mean, or else of theory."""
        lines = [one for one in pinned.series if one.label == MEAN]
        lines += [one for one in pinned.series if one.role == charts.THEORY and not self.hide_theory]
        levels = [one.y[-1:] for one in lines if (one.y[-1:] > 0).any()]
        return [charts.series("", charts.PINNED, self.window, level.repeat(2)) for level in levels[:1]]


class Windows(NetworkTimeline):
    """Events of several kinds, counted in windows of time that keep step with adaptive routing."""

    def start(self) -> None:
        self.width, self.since = 0.0, 0.0
        self.windows: dict[int, Counter[Any]] = defaultdict(Counter)
        self.latest: deque[tuple[float, Hashable]] = deque(maxlen=KEPT_EVENTS)

    def wanted_width(self) -> float:
        return REFRESH * 2.0 ** round(math.log2(self.span / WINDOWS / REFRESH))

    def count(self, events: Sequence[tuple[float, Hashable]]) -> None:
        width, again = self.wanted_width(), []
        if width != self.width:
            old = self.windows
            self.windows = defaultdict(Counter)
            if width > self.width:
                for i, counts in old.items():
                    self.windows[int(i * self.width // width)].update(counts)
            else:  # Windows cannot be split, so the latest events are counted again.
                again = list(self.latest)
                self.since = again[0][0] if len(again) == KEPT_EVENTS else 0.0
            self.width = width
        for time, kind in [*again, *events]:
            self.windows[int(time // width)][kind] += 1
        self.latest.extend(events)
        if len(self.windows) > 3 * MOST_WINDOWS:
            for i in sorted(self.windows)[: -2 * MOST_WINDOWS]:
                del self.windows[i]
                self.since = max(self.since, (i + 1) * width)

    def closed(self) -> dict[float, Counter[Any]]:
        """The windows on the chart that have been counted from end to end, by their starts."""
        self.count(())
        first = math.ceil(max(self.since, self.window[0]) / self.width)
        return {i * self.width: self.windows[i] for i in range(first, int(self.run.sim.now // self.width))}


class DeliveryChart(Windows):
    """The rates at which packets are offered, delivered and lost."""

    def start(self) -> None:
        super().start()
        self.offered = Track()

    def restart(self) -> None:
        self.level(self.offered, sum(self.run.model.flows.values()))

    def on_moves(self, moves: list[Move]) -> None:
        self.count([(time, what) for time, _, what, _ in moves if what is COMPLETES or what is DROPPED])

    def draw(self) -> Chart:
        windows, drawn = self.closed(), []
        x = [*windows, max(windows) + self.width] if windows else []
        for label, role, what in (("delivered", charts.SIMULATION, COMPLETES), ("lost", charts.BAD, DROPPED)):
            y = [counts[what] / self.width for counts in windows.values()]
            drawn.append(charts.series(label, role, x, y + y[-1:], "steps"))
        drawn.append(
            self.offered.series("traffic λ", charts.GUIDE, self.window, self.window[1], shape="steps")
        )
        return self.plot("Delivered and lost", Axis("packets per s", 0), drawn)


class Paths(Windows):
    """New packets by the route on which they set out. The rarest routes are lumped together."""

    def start(self) -> None:
        super().start()
        self.hues: dict[Hashable, int] = {}

    def wanted_width(self) -> float:
        """Routes can swing at every refresh, and a wider window would show that as an even split."""
        usual = super().wanted_width()
        return min(usual, REFRESH) if self.span <= MOST_WINDOWS * REFRESH else usual

    def on_moves(self, moves: list[Move]) -> None:
        log, born = self.run.sim.reroutings, []
        times = [time for time, _ in log]
        for time, packet, _, part in moves:
            if type(part) is GeneratorPart:
                assert isinstance(packet, Packet)
                flow = packet.flow.ends
                path = log[max(bisect(times, time) - 1, 0)][1].path(*flow)
                born.append((time, (flow, tuple(path[1:-1]) if path else None)))
        self.count(born)

    def draw(self) -> Chart:
        chosen = self.run.flows.get(self.lab.settings["paths_of"])
        windows = self.closed()
        rates: dict[Any, list[float]] = defaultdict(lambda: [0.0] * len(windows))
        for i, counts in enumerate(windows.values()):
            for (flow, via), count in counts.items():
                if chosen in (None, flow):
                    rates[via][i] += count / self.width
        named = sorted(rates, key=lambda via: -sum(rates[via]))[: len(HUES)]
        # A path keeps its colour for as long as it is on the chart.
        self.hues = {via: hue for via, hue in self.hues.items() if via in named}
        for via in named:
            if via not in self.hues:
                self.hues[via] = next(hue for hue in HUES if hue not in self.hues.values())
        layers = [(self._name(via), hue, rates.pop(via)) for via, hue in self.hues.items()]
        if rates:
            layers.append(("others", 6, [sum(column) for column in zip(*rates.values(), strict=True)]))
        x = [start + self.width / 2 for start in windows]
        low = [0.0] * len(windows)
        drawn = []
        for label, hue, y in layers:
            high = [below + rate for below, rate in zip(low, y, strict=True)]
            drawn.append(charts.series(label, hue, x, y, "bars", low=low, high=high, width=self.width))
            low = high
        blurred = self.run.adaptive and self.width > REFRESH
        note = f"Each bar is a mean over {self.width:g} s. Lower the speed to see faster swings."
        up = Axis("setting out per s", 0, holds=tuple(low))
        return self.plot("Traffic by path", up, drawn, note if blurred else "")

    def _name(self, via: Any) -> str:
        if not via:
            return "no route" if via is None else "direct"
        return "via " + ", ".join(self.run.model.nodes[node] for node in via)
