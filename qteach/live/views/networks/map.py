"""The scene of a network: its map, and the packets that the widgets' map.js moves over it."""

import math
from itertools import pairwise
from typing import Any

from ....drawing.map_layout import MapLayout
from ....engine.entities import DROPPED, Move
from ...controls import Spec
from ...network_run import NetworkRun, cable_names
from ..view import Actions, Scene

MOST_MOVES = 4000  # In a frame. With more, the eye could not follow, and only the outcome is shown.
MOST_PACKETS, MOST_DROPS = 1500, 40
COLOURED = 6  # Flows with a hue and a route of their own. The rest share the next hue, which is grey.
MEMORY = 40  # Sending times, for which a lane's colour remembers how busy it was.
WHOLE = 1000  # Shares of a frame and of a lane are sent as whole numbers up to this.
CAUSES = {"buffer": "buffer full", "cut": "cut", "no route": "no route", "hop limit": "hop limit"}


class MapScene(Scene):
    """Cable i has the lanes 2i and 2i + 1, one for each direction."""

    run: NetworkRun

    def __init__(self, caption: str) -> None:
        self.caption = caption

    def start(self) -> None:
        sim = self.run.sim
        self.cables = list(self.run.model.links)
        self.channels = list(sim.channels.values())
        self.lanes = {ends: lane for lane, ends in enumerate(sim.channels)}
        self.hues = {flow: min(i, COLOURED) for i, flow in enumerate(sim.flows.values())}
        self.queues = {channel.queue: lane for lane, channel in enumerate(self.channels)}
        self.senders = {channel.sender: lane for lane, channel in enumerate(self.channels)}
        self.places = {part: ("lane", lane) for part, lane in (self.queues | self.senders).items()}
        self.places |= {channel.wire: ("cable", lane // 2) for lane, channel in enumerate(self.channels)}
        self.places |= {switch: ("node", i) for i, switch in enumerate(sim.switches.values())}
        self.moves: list[Move] | None = []
        self.drops: list[tuple[float, Any]] = []
        self.travelling: dict[Any, tuple[Any, float]] = {}  # Each packet's sender or wire, and since when.
        self.shown_until = 0.0
        self.worked, self.busy, self.seen = ([0.0] * len(self.channels) for _ in range(3))
        self._layout: MapLayout | None = None

    def restart(self) -> None:
        # A packet moves along its lane while it is sent and then while it is on the wire. The two stages
        # share the lane's length as they share the mean time, so a typical packet keeps one speed.
        self.stretches: dict[Any, tuple[int, float, float]] = {}
        for lane, link in enumerate(self.run.model.directions().values()):
            sent = WHOLE / (1 + link.mu * link.delay)
            self.stretches[self.channels[lane].sender] = lane, 0, sent
            self.stretches[self.channels[lane].wire] = lane, sent, WHOLE
        self.rates = [link.mu for link in self.run.model.directions().values()]
        self.moves = None  # A change may have moved the times at which packets are due.

    def on_moves(self, moves: list[Move]) -> None:
        if self.moves is not None and len(self.moves) + len(moves) <= MOST_MOVES:
            self.moves += moves
        else:
            self.moves = None
        self.drops += [(time, part) for time, _, what, part in moves if what is DROPPED]
        del self.drops[:-MOST_DROPS]

    def actions(self) -> Actions:
        return {"cut": self._toggle}

    def _toggle(self, index: Any) -> None:
        if index in range(len(self.cables)):
            a, b = self.cables[int(index)]
            self.run.switch(a, b, up=(a, b) in self.run.cuts)

    def draw(self) -> Spec:
        return self.cached((self.lab.version, self.lab.scene_width), self._map)

    def _map(self) -> Spec:
        lab, net = self.lab, self.run.model
        if self._layout is None or self._layout.width != lab.scene_width:
            self._layout = MapLayout(net, lab.scene_width)
        flows = self.run.flows
        names = dict.fromkeys([*list(flows)[:COLOURED], lab.settings["hops_of"], lab.settings["paths_of"]])
        self.routed = dict([(name, flows[name]) for name in names if name in flows][: COLOURED + 1])
        layout, order = self._layout, {node: i for i, node in enumerate(net.nodes)}
        hues = {flow.ends[0]: hue for flow, hue in reversed(self.hues.items()) if hue < COLOURED}
        nodes = [
            {"name": name, "at": layout.points[node], "hue": hues.get(node)}
            | ({"label": vars(layout.labels[node])} if node in layout.labels else {})
            for node, name in net.nodes.items()
        ]
        cables = [
            {
                "name": name,
                "ends": [order[node] for node in ends],
                "about": f"μ = {link.mu:g} per s, K = {link.K or '∞'}, d = {link.delay:g} s",
                "chosen": name == lab.settings["cable"],
            }
            for (name, ends), link in zip(cable_names(net).items(), net.links.values(), strict=True)
        ]
        spec = {"kind": "map", "width": layout.width, "height": layout.height, "caption": self.caption}
        spec = {"kind": "map", "width": layout.width, "height": layout.height, "caption": self.caption}
        return spec | {"nodes": nodes, "cables": cables, "flows": list(self.routed)}

    def motion(self) -> Spec:
        sim = self.run.sim
        start = sim.now if self.moves is None else self.shown_until
        scale = WHOLE / (sim.now - start) if sim.now > start else 0.0
        trips, changes = self._replay()
        self.travelling = {}
        for part, services in sim.in_service().items():
            for service in services:
                self.travelling[service.entity] = part, service.started
                trips.append((service.entity, part, service.started, service.due))
        news = {cable: due - sim.now for cable, due in sim.news_to_come().items()}
        causes = [[CAUSES[cause], count] for cause, count in sim.dropped_by_cause.items() if count]
        motion = {
            "packets": [n for trip in trips[-MOST_PACKETS:] for n in self._leg(*trip, start, scale)],
            "waiting": {lane: queue.inside for queue, lane in self.queues.items() if queue.waiting},
            "changes": [[round((time - start) * scale), lane, step] for time, lane, step in changes],
            "drops": [[max(round((t - start) * scale), 0), *self.places[part]] for t, part in self.drops],
            "busy": self._busy(sim.now - self.shown_until),
            "routes": [
                [self.lanes[hop] for hop in pairwise(sim.routes.path(*flow))] for flow in self.routed.values()
            ],
            "cuts": [self.lanes[cable] // 2 for cable in self.run.cuts],
            "news": {self.lanes[c] // 2: f"routers learn in {wait:.2f} s" for c, wait in news.items()},
            "counts": [["generated", sim.generated], ["delivered", sim.completed], ["dropped", sim.dropped]]
            + [["inside", sim.inside]],
            "causes": ", ".join(f"{cause} {count:,}" for cause, count in causes),
            "still": not scale,
        }
        self.moves = []
        self.drops = []
        self.shown_until = sim.now
        return motion

    def _replay(self) -> tuple[list[tuple[Any, Any, float, float]], list[tuple[float, int, int]]]:
        """The stages that packets have finished in this frame, and the changes in the queues' lengths."""
        trips, changes = [], []
        for time, packet, what, part in self.moves or ():
            if stage := self.travelling.pop(packet, None):
                trips.append((packet, *stage, time))
            if what is DROPPED:
                continue
            if part in self.stretches:
                self.travelling[packet] = part, time
            if part in self.queues:
                changes.append((time, self.queues[part], 1))
            elif part in self.senders:
                changes.append((time, self.senders[part], -1))
                if changes[-2:-1] == [(time, self.senders[part], 1)]:  # It did not have to wait.
                    del changes[-2:]
        return trips, changes

    def _leg(
        self, packet: Any, part: Any, began: float, ends: float, start: float, scale: float
    ) -> list[int]:
        """Lane, hue, from when to when in the frame, and from where to where on the lane."""
        if ends <= began:
            return []
        lane, near, far = self.stretches[part]
        first = max(began, start)
        last = min(ends, self.run.sim.now)
        speed = (far - near) / (ends - began)
        until = round((last - start) * scale) if ends <= self.run.sim.now else WHOLE + 1
        places = round(near + (first - began) * speed), round(near + (last - began) * speed)
        return [lane, self.hues[packet.flow], round((first - start) * scale), until, *places]

    def _busy(self, elapsed: float) -> list[int]:
        """Each lane's recent utilisation, in per cent."""
        now = self.run.sim.now
        sending = {part: now - began for part, began in self.travelling.values()}
        for lane, channel in enumerate(self.channels if elapsed else ()):
            worked = channel.sender.worked + channel.sender.other_work + sending.get(channel.sender, 0)
            kept = math.exp(-elapsed * self.rates[lane] / MEMORY)
            self.busy[lane] = kept * self.busy[lane] + (1 - kept) * (worked - self.worked[lane]) / elapsed
            self.seen[lane], self.worked[lane] = kept * self.seen[lane] + 1 - kept, worked
        return [round(100 * busy / (seen or 1)) for busy, seen in zip(self.busy, self.seen, strict=True)]
