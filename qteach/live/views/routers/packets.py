"""A classifier at work: its tokens, and the count, lengths and data rate of its packets."""

from collections import Counter, deque

from ....drawing import charts
from ....drawing.charts import Axis, Chart
from ....drawing.panels import Bucket, TokensPanel
from ....drawing.rounding import round_up
from ....drawing.text import shown
from ....engine.entities import Move
from ....engine.features.router_statistics import RateMeter
from ....model.kinds import Generator
from ...controls import Number
from ..over_time.timeline import SAMPLES, Track
from .routing import RouterTimeline

STRIP, BARS = 36, 32


class Tokens(RouterTimeline):
    def start(self) -> None:
        self.choices: deque[int | None] = deque(maxlen=STRIP)

    def on_moves(self, moves: list[Move]) -> None:
        for _, _, branch, taken in self.router.history[-STRIP:]:
            self.choices.append(branch if taken else None)

    def draw(self) -> TokensPanel:
        router = self.router
        buckets = [
            Bucket(branch.name, int(tokens), int(weight), full=not branch.has_room())
            for branch, tokens, weight in zip(router.branches, router.tokens, router.weights, strict=True)
        ]
        order = "bottom to top" if router.settings.reverse_order else "top to bottom"
        note = f"The buckets are tried from {order}. ✕ is a dropped packet."
        return TokensPanel("Token buckets", buckets, list(self.choices), note)


class PacketCount(RouterTimeline):
    pins = True

    def start(self) -> None:
        self.tracks, self.counts = [Track() for _ in self.router.branches], [0] * len(self.router.branches)
        for track in self.tracks:
            track.add([(-self.grain, 0)], self.grain)

    def on_moves(self, moves: list[Move]) -> None:
        points: list[list[tuple[float, float]]] = [[] for _ in self.tracks]
        for time, _, branch, taken in self.router.history:
            if taken:
                self.counts[branch] += 1
                points[branch].append((time, self.counts[branch]))
        for track, new in zip(self.tracks, points, strict=True):
            track.add(new, self.grain)

    def draw(self) -> Chart:
        drawn = [
            track.series(branch.name, i, self.window, self.run.sim.now, shape="steps")
            for i, (branch, track) in enumerate(zip(self.router.branches, self.tracks, strict=True))
        ]
        return self.plot("Packets classified", Axis("packets so far", 0, whole=True, holds=(10,)), drawn)


class PacketLengths(RouterTimeline):
    def start(self) -> None:
        mean = 8 * max(generator.size.mean for generator in self.run.model.of(Generator))
        self.width = round_up(4 * mean or 1) / BARS
        self.bars: Counter[int] = Counter()

    def on_moves(self, moves: list[Move]) -> None:
        self.bars.update(int(8 * size / self.width) for _, size, _, taken in self.router.history if taken)
        while max(self.bars, default=0) >= 2 * BARS:  # A long tail: make the bars twice as wide.
            narrow, self.bars, self.width = self.bars, Counter(), 2 * self.width
            for bar, count in narrow.items():
                self.bars[bar // 2] += count

    def draw(self) -> Chart:
        count, router = max(max(self.bars, default=0) + 2, BARS // 2), self.router
        middles = [(bar + 0.5) * self.width for bar in range(count)]
        bars = charts.series(
            "this run",
            charts.SIMULATION,
            middles,
            [self.bars[b] for b in range(count)],
            "bars",
            width=self.width,
        )
        x, y = (
            Axis("length (bits)", 0, count * self.width),
            Axis("packets", 0, whole=True, holds=(5,)),
        )
        return Chart(
            "Packet lengths",
            x,
            y,
            [bars],
            note=f"{router.passed:,} packets, {8 * router.bytes:,.0f} bits in all.",
        )


class DataRate(RouterTimeline):
    pins = True
    controls = {
        "window_time": Number("Window (s)", 0.1, least=1e-6, place="data-rate"),
        "window_packets": Number("Most packets in it", 100, least=1, whole=True, place="data-rate"),
    }

    def start(self) -> None:
        self.track = Track()
        self.meter = RateMeter(self.lab.settings["window_time"], self.lab.settings["window_packets"])
        self.heard = 0.0

    def on_moves(self, moves: list[Move]) -> None:
        now, meter = self.run.sim.now, self.meter
        interval = self.lab.settings["window_time"]
        packets = self.lab.settings["window_packets"]
        # Windows too many to draw are not worked out either.
        start = max(self.heard, now - 10 * SAMPLES * interval)
        if (meter.interval, meter.packets) != (interval, packets) or start > self.heard:
            meter = self.meter = RateMeter(interval, packets, start)
        opened, self.heard = meter.opened, now
        for time, size, _, taken in self.router.history:
            if taken and time >= start:
                meter.add(time, 8 * size)
        meter.reach(now)
        for closed, rate in meter.windows:
            self.track.add([(opened, rate), (closed, rate)], self.grain)
            opened = closed
        meter.windows.clear()

    def draw(self) -> Chart:
        now, unit = self.run.sim.now, f"bit/{self.unit}"
        drawn = [
            self.track.series(
                "in each window", charts.SIMULATION, self.window, self.meter.opened, shape="steps"
            )
        ]
        note = f"Mean since the start: {shown(8 * self.router.bytes / now)} {unit}." if now else ""
        return self.plot("Data rate", Axis(unit, 0), drawn, note)
