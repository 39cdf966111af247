"""`NetworkSimulation`: a `Network` built from the same queues, servers and delays as any model."""

import math
from collections.abc import Hashable
from typing import Any

from ...model import kinds
from ...model.distributions import Exponential, Fixed
from ...model.networks.links import Link, Node, Pair
from ...model.networks.network import REFRESH, Network
from ...model.networks.routes import Routes
from .. import counters
from ..assembly import Assembly
from ..counters import Totals
from ..delay import DelayPart
from ..entities import ENTERS, Cause, Entity
from ..generator import GeneratorPart
from ..parts import Part
from ..queue import QueuePart
from ..server import ServerPart
from ..sink import SinkPart

HOP_LIMIT = 64  # Or twice the number of nodes, if that is more.


class Packet(Entity):
    __slots__ = ("flow", "path")
    flow: "Flow"
    path: list[Node]  # The nodes that it has passed.


class Channel:
    """One direction of a cable: a queue, a sender, and the wire."""

    def __init__(self, sim: "NetworkSimulation", ends: Pair) -> None:
        self.queue = sim.add(QueuePart(sim, ("queue", *ends)))
        self.sender = sim.add(ServerPart(sim, ("sender", *ends)))
        self.wire = sim.add(DelayPart(sim, ("wire", *ends)))
        self.queue.link([self.sender])
        self.sender.link([self.wire])
        self.wire.link([sim.switches[ends[1]]])
        self.up = True
        self.offered = 0  # Since the last measurement, whether or not they found room.
        self.estimate = 0.0  # λ̂

    def configure(self, link: Link, fixed_sending: bool) -> None:
        sending = Fixed(1 / link.mu) if fixed_sending else Exponential(link.mu)
        self.queue.configure(kinds.Queue("link", None if link.K is None else link.K - 1))
        self.sender.configure(kinds.Server("link", sending))
        self.wire.configure(kinds.Delay("link", Fixed(link.delay)))

    def destroy(self, now: float) -> None:
        """Lose everything waiting, being sent or in flight. The time that they spent still counts in L."""
        while self.queue.waiting:
            packet = self.queue.waiting.take()
            self.queue.other_waiting += now - packet.arrived
            self.queue.drop(packet, now, Cause.CUT, self.queue)
        for stage in (self.sender, self.wire):
            for packet in stage.calendar.entities().get(stage, ()):
                stage.other_work += now - packet.started
                if stage is self.sender:
                    self.queue.other_waiting += packet.started - packet.arrived
                stage.drop(packet, now, Cause.CUT, stage)
            stage.calendar.remove(stage)
        self.sender.idle = self.sender.count
        self.wire.inside = 0


class Flow(Part):
    """Stamps new packets with where they are going."""

    def __init__(self, sim: "NetworkSimulation", ends: Pair) -> None:
        super().__init__(sim, ("flow", *ends))
        self.ends = ends
        self.output = sim.switches[ends[0]]
        self.generator = sim.add(GeneratorPart(sim, ("source", *ends), Packet))
        self.generator.link([self])
        self.sink = sim.add(SinkPart(sim, ("sink", *ends)))

    def accept(self, entity: Any, now: float, sender: Part) -> bool:
        entity.flow = self
        entity.path = []
        return self.output.accept(entity, now, self)


class PacketSwitch(Part):
    """The router at one node."""

    def __init__(self, sim: "NetworkSimulation", node: Node) -> None:
        super().__init__(sim, ("node", node))
        self.sim = sim
        self.node = node

    def accept(self, entity: Any, now: float, sender: Part) -> bool:
        sim = self.sim
        destination = entity.flow.ends[1]
        entity.path.append(self.node)
        if self.journal is not None:
            self.journal.append((now, entity, ENTERS, self))
        if self.node == destination:
            sim.delivering[entity.flow.sink] = None
            return bool(entity.flow.sink.accept(entity, now, self))
        channel = sim.channels.get((self.node, sim.routes.towards(destination).get(self.node)))
        if channel is None:
            return self._lose(entity, now, Cause.NO_ROUTE, self)
        if len(entity.path) > sim.hop_limit:
            return self._lose(entity, now, Cause.HOP_LIMIT, self)
        channel.offered += 1
        if not channel.up:
            return self._lose(entity, now, Cause.CUT, channel.wire)
        return channel.queue.accept(entity, now, self)

    def _lose(self, entity: Entity, now: float, cause: Cause, where: Part) -> bool:
        self.drop(entity, now, cause, where)
        return False


class News:
    """The event at which the routers learn that a cable was cut or repaired."""

    def __init__(self, sim: "NetworkSimulation", cable: Pair, up: bool) -> None:
        self.sim = sim
        self.cable = cable
        self.up = up

    def fire(self, _: None, now: float) -> None:
        if self.up:
            self.sim.believed_down.discard(self.cable)
        else:
            self.sim.believed_down.add(self.cable)
        self.sim.reroute()


class Meter:
    """The event, twice a second under adaptive routing, that measures every link and routes afresh."""

    def __init__(self, sim: "NetworkSimulation") -> None:
        self.sim = sim
        self.last = 0.0
        self.running = False

    def measure(self, now: float, smoothing: float) -> None:
        if now > self.last:
            for channel in self.sim.channels.values():
                rate = channel.offered / (now - self.last)
                channel.estimate = smoothing * channel.estimate + (1 - smoothing) * rate
                channel.offered = 0
        self.last = now
        self.running = True
        self.sim.announce(self.sim.next_refresh(now), self)

    def fire(self, _: None, now: float) -> None:
        self.running = False
        if self.sim.model.routing == "adaptive":
            self.measure(now, self.sim.model.smoothing)
            self.sim.reroute()


class NetworkSimulation(Assembly):
    """One live run of a network, on its own copy of it.

    >>> net = Network()
    >>> for a, b in ["AB", "AC", "CB"]:
    ...     net.link(a, b)
    >>> sim = NetworkSimulation(net, seed=1)
    >>> sim.cut("A", "B")
    >>> sim.path("A", "B")
    ['A', 'B']
    >>> sim.run(until=0.4)
    >>> sim.path("A", "B")
    ['A', 'C', 'B']
    """

    def __init__(
        self, net: Network, seed: int | None = None, record: bool = False, *, replication: int = 0
    ) -> None:
        if not isinstance(net, Network):
            raise ValueError(f"NetworkSimulation needs a Network, not {net!r:.60}.")
        super().__init__(seed, record, replication)
        self.dropped_by_cause |= {cause.value: 0 for cause in (Cause.CUT, Cause.NO_ROUTE, Cause.HOP_LIMIT)}
        self.hop_limit = max(HOP_LIMIT, 2 * len(net.nodes))
        self.believed_down: set[Pair] = set()
        self.switches = {node: self.add(PacketSwitch(self, node)) for node in net.nodes}
        self.channels = {ends: Channel(self, ends) for ends in net.directions()}
        # There can be tens of thousands of flows, so they are left out of whatever is done often.
        self._nodes_and_links = list(self.parts.values())
        self.delivering: dict[SinkPart, None] = {}  # The flows' sinks, in order of their first packet.
        self.flows = {ends: Flow(self, ends) for ends in net.flows}
        self._meter = Meter(self)
        self._news_due: dict[Hashable, float] = {}
        self.update(net)

    def set(self, **options: Any) -> None:
        """Change `routing`, `smoothing`, `detection_delay` or `fixed_sending` now."""
        self._edit(Network.set, **options)

    def set_link(self, a: Node, b: Node, **options: Any) -> None:
        """Change a cable's `mu`, `delay` or `K` now, in both directions."""
        self._edit(Network.set_link, a, b, **options)

    def set_flow(self, source: Node, destination: Node, rate: float) -> None:
        self._edit(Network.set_flow, source, destination, rate)

    def cut(self, a: Node, b: Node) -> None:
        """Cut a cable, and lose all that is on it. Routers learn of it after the detection delay."""
        self._switch(self.model.cable(a, b), up=False)

    def repair(self, a: Node, b: Node) -> None:
        self._switch(self.model.cable(a, b), up=True)

    def path(self, source: Node, destination: Node) -> list[Node]:
        """The nodes on the way, as the routers now believe. Empty if they know of no way."""
        self.model.require(source, destination)
        return self.routes.path(source, destination)

    def fits(self, net: Network) -> bool:
        """Whether `update` can take `net`: the same nodes, cables and flows."""
        old = self.model
        return (list(net.nodes), list(net.links), list(net.flows)) == (
            list(old.nodes),
            list(old.links),
            list(old.flows),
        )

    def update(self, net: Network) -> None:
        self.model: Network = net.checked()
        for ends, link in net.directions().items():
            self.channels[ends].configure(link, net.fixed_sending)
        for ends, rate in net.flows.items():
            self.flows[ends].generator.configure(kinds.Generator("flow", Exponential(rate)))
        if net.routing == "adaptive" and not self._meter.running:
            self._meter.measure(self.now, smoothing=0)  # Start from the traffic seen so far.
        self.reroute()

    def announce(self, time: float, event: News | Meter) -> None:
        """Put an event that concerns the routes on the calendar."""
        self.calendar.add((time, next(self.calendar.service_tickets), event, None))

    def news_to_come(self) -> dict[Pair, float]:
        """For each cable of which the routers have yet to hear, when they will have heard all."""
        news = sorted(event for event in self.calendar.events() if isinstance(event.part, News))
        return {event.part.cable: event.time for event in news}

    def counted_parts(self) -> list[Part]:
        return self._nodes_and_links

    def totals(self) -> Totals:
        """A flow's counters appear with its first delivery, after all those that were there before."""
        totals = super().totals()
        totals[None, counters.GENERATED] = self.generated
        totals[None, counters.COMPLETED] = sum(sink.completed for sink in self.delivering)
        totals[None, counters.LIVED] = sum(sink.lived for sink in self.delivering)
        totals[None, counters.LIVED_WAITING] = sum(sink.waited for sink in self.delivering)
        for sink in self.delivering:
            totals[sink.name, counters.COMPLETED] = sink.completed
            totals[sink.name, counters.LIVED] = sink.lived
        return totals

    def reroute(self) -> None:
        estimates = {ends: channel.estimate for ends, channel in self.channels.items()}
        self.routes = Routes(self.model, estimates, self.believed_down)

    def arrival_rate(self, until: float = math.inf) -> float:
        return sum(self.model.flows.values())

    def empties(self) -> bool:
        return self.model.routing != "adaptive"

    def next_refresh(self, now: float) -> float:
        """When adaptive routers that have just measured their links will do so again."""
        return now + REFRESH

    def own_event_rate(self) -> float:
        return 0.0 if self.empties() else 1 / REFRESH

    def _edit(self, change: Any, *arguments: Any, **options: Any) -> None:
        net = self.model.copy()
        change(net, *arguments, **options)
        self.update(net)

    def _switch(self, cable: Pair, up: bool) -> None:
        if self.channels[cable].up == up:
            return
        for channel in (self.channels[cable], self.channels[cable[1], cable[0]]):
            channel.up = up
            channel.destroy(self.now)
        # News of one cable must arrive in order, even if the detection delay has just been shortened.
        due = self._news_due[cable] = max(self.now + self.model.detection_delay, self._news_due.get(cable, 0))
        self.announce(due, News(self, cable, up))
