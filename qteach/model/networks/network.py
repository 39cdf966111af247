"""`Network`: nodes, symmetric links and Poisson flows."""

import copy
from collections import Counter
from collections.abc import Hashable
from typing import Any, Self

from ..distributions import Distribution, Exponential
from ..inputs.values import flag, number, one_of, warn
from ..system import System
from .from_graph import GraphReader, point_of, positions_of
from .links import Link, Node, Pair

ROUTINGS = ("fewest-hops", "lowest-latency", "adaptive")
REFRESH = 0.5  # How often adaptive routing measures its links.
MAX_NODES, MAX_LINKS, MAX_FLOWS = 1000, 3000, 50_000


class Network(System):
    """A packet network in which every cable is a queue.

    `smoothing` is the weight that adaptive routing gives to its past estimate of a link's traffic,
    and `detection_delay` is how long routers take to learn of a cut or a repair.

    >>> net = Network()
    >>> net.link("A", "B", mu=10, delay=0.05, K=20)
    >>> net.flow("A", "B", rate=4)
    >>> net
    <Network: 2 nodes, 1 links, 1 flows, fewest-hops>
    """

    def __init__(
        self,
        routing: str = "fewest-hops",
        *,
        smoothing: float = 0.8,
        detection_delay: float = 0.4,
        fixed_sending: bool = False,
    ) -> None:
        self.nodes: dict[Node, str] = {}  # With their labels.
        self.positions: dict[Node, tuple[float, float]] = {}  # x runs east and y north.
        self.links: dict[Pair, Link] = {}
        self.flows: dict[Pair, float] = {}
        self.routing, self.smoothing = routing, smoothing
        self.detection_delay, self.fixed_sending = detection_delay, fixed_sending
        self.set()

    def set(self, **options: Any) -> None:
        """Change `routing`, `smoothing`, `detection_delay` or `fixed_sending`."""
        for option in options:
            one_of(option, "Network: an option", ("routing", "smoothing", "detection_delay", "fixed_sending"))
        new = vars(self) | options
        self.routing, self.smoothing, self.detection_delay, self.fixed_sending = (
            one_of(new["routing"], "Network: routing", ROUTINGS),
            number(new["smoothing"], "Network: smoothing", most=0.99),
            number(new["detection_delay"], "Network: detection_delay"),
            flag(new["fixed_sending"], "Network: fixed_sending"),
        )

    def node(self, key: Node, *, label: str | None = None, pos: tuple[float, float] | None = None) -> None:
        """Add a node, or label or place one. `link` adds its two ends by itself."""
        if not isinstance(key, Hashable) or key is None:
            raise ValueError(f"A node's key is {key!r}. Use text, a number or a tuple.")
        if key not in self.nodes and len(self.nodes) >= MAX_NODES:
            raise ValueError(f"Node {key!r} is one too many: a network holds {MAX_NODES:,} nodes.")
        if pos is not None:
            point = point_of(pos)
            if point is None:
                raise ValueError(f"Node {key!r}: pos is {pos!r}. Give two finite numbers, (x, y).")
            self.positions[key] = point
        self.nodes[key] = self.nodes.get(key, str(key)) if label is None else str(label)

    def link(self, a: Node, b: Node, mu: float = 10, delay: float = 0, K: int | None = None) -> None:
        """Add a cable. `K` includes the packet being sent, and None is no limit."""
        link = Link(mu, delay, K).edited((a, b))
        if a == b:
            raise ValueError(f"A link from {a!r} to itself would carry nothing. Join two different nodes.")
        if len(self.links) >= MAX_LINKS:
            raise ValueError(f"Link {a!r}–{b!r} is one too many: a network holds {MAX_LINKS:,} links.")
        self.node(a)
        self.node(b)
        if (a, b) in self.links or (b, a) in self.links:
            raise ValueError(f"{a!r} and {b!r} are linked already, in both directions. Use set_link.")
        self.links[a, b] = link

    def set_link(self, a: Node, b: Node, **options: Any) -> None:
        """Change a cable's `mu`, `delay` or `K`."""
        ends = self.cable(a, b)
        self.links[ends] = self.links[ends].edited(ends, **options)

    def flow(self, source: Node, destination: Node, rate: float) -> None:
        """Add Poisson traffic. A second flow between the same nodes adds to the first."""
        rate = self._flow_rate(source, destination, rate)
        self.flows[source, destination] = self.flows.get((source, destination), 0) + rate

    def set_flow(self, source: Node, destination: Node, rate: float) -> None:
        self.require(source, destination)
        if (source, destination) not in self.flows:
            one_of((source, destination), "The flow", self.flows)
        self.flows[source, destination] = self._flow_rate(source, destination, rate)

    def cable(self, a: Node, b: Node) -> Pair:
        """The key in `links` of the cable between two nodes, named in either order."""
        self.require(a, b)
        for ends in ((a, b), (b, a)):
            if ends in self.links:
                return ends
        raise ValueError(f"There is no link between {a!r} and {b!r}. Name the two ends of one cable.")

    def directions(self) -> dict[Pair, Link]:
        return {ends: link for (a, b), link in self.links.items() for ends in ((a, b), (b, a))}

    def require(self, *nodes: Node) -> None:
        for node in nodes:
            if not isinstance(node, Hashable) or node not in self.nodes:
                keys = [key for key, label in self.nodes.items() if label == node]
                if keys:
                    raise ValueError(f"{node!r} is a node's label. Use its key, {keys[0]!r}.")
                one_of(node, "The node", self.nodes)

    def copy(self) -> Self:
        other = copy.copy(self)
        other.nodes, other.positions = dict(self.nodes), dict(self.positions)
        other.links, other.flows = dict(self.links), dict(self.flows)
        return other

    def checked(self) -> Self:
        if not self.nodes:
            raise ValueError("The network is empty. Add a link: net.link('A', 'B', mu=10).")
        return self.copy()

    def key(self) -> Hashable:
        options = self.routing, self.smoothing, self.detection_delay, self.fixed_sending
        return tuple(self.nodes), tuple(self.links.items()), tuple(self.flows.items()), options

    def stations(self) -> dict[Hashable, list[Hashable]]:
        return {("queue", *ends): [("sender", *ends)] for ends in self.directions()}

    def arrivals(self, until: float | None = None) -> list[Distribution]:
        return [Exponential(rate) for rate in self.flows.values()]

    def mean_times(self) -> list[float]:
        return [1 / link.mu for link in self.links.values()]

    def other_events(self, duration: float) -> float:
        return duration / REFRESH * len(self.links) if self.routing == "adaptive" else 0.0

    def idle_options(self) -> list[str]:
        if self.routing != "adaptive" and self.smoothing != Network().smoothing:
            return ["The smoothing has no effect, as only adaptive routing reads it."]
        return []

    @classmethod
    def from_networkx(
        cls, graph: Any, mu: Any = 10, K: Any = 20, delay: Any = 0, routing: str = "fewest-hops"
    ) -> Self:
        """A network with the graph's nodes and links, and no flows yet.

        `mu`, `K` and `delay` may each name an edge attribute, or be a function of an edge's attributes.
        A number stands in where an edge has no attribute called "mu", "K" or "delay". A warning tells
        what was changed or left unread.
        """
        if not hasattr(graph, "is_directed"):
            raise ValueError(f"from_networkx needs a networkx graph, not {graph!r:.60}. Read the file first.")
        net = cls(routing)
        labels = {key: str(data.get("label") or key) for key, data in graph.nodes(data=True)}
        uses = Counter(labels.values())
        for key, label in labels.items():
            net.node(key, label=label if uses[label] == 1 else f"{label} ({key})")
        net.positions = positions_of(graph)
        reader = GraphReader(graph, {"mu": mu, "delay": delay, "K": K})
        for (a, b), link in reader.cables().items():
            net.link(a, b, link.mu, link.delay, link.K)
        if reader.remarks:
            warn(" ".join(["from_networkx:", *reader.remarks]))
        return net

    def __repr__(self) -> str:
        counts = f"{len(self.nodes)} nodes, {len(self.links)} links, {len(self.flows)} flows"
        return f"<Network: {counts}, {self.routing}>"

    def _flow_rate(self, source: Node, destination: Node, rate: float) -> float:
        self.require(source, destination)
        if source == destination:
            raise ValueError(f"A flow from {source!r} to itself crosses no link. Choose another destination.")
        if (source, destination) not in self.flows and len(self.flows) >= MAX_FLOWS:
            raise ValueError(f"The flow from {source!r} is one too many: a network holds {MAX_FLOWS:,}.")
        return number(rate, f"The rate of the flow from {source!r} to {destination!r}")
