"""`Network`: nodes, symmetric links and Poisson flows."""

import copy
import math
from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any, Self

from .values import flag, limit, number, one_of

ROUTINGS = ("fewest-hops", "lowest-latency", "adaptive")
MAX_NODES, MAX_LINKS, MAX_FLOWS = 1000, 3000, 2000

Node = Hashable
Pair = tuple[Node, Node]


@dataclass(frozen=True)
class Link:
    """Each direction sends at rate `mu`, has room for `K` packets, and then takes `delay` to cross."""

    mu: float
    delay: float
    K: int | None

    def edited(self, ends: Pair, **options: Any) -> "Link":
        what = f"Link {ends[0]!r}–{ends[1]!r}"
        for option in options:
            one_of(option, f"{what}: an option", ("mu", "delay", "K"))
        new = replace(self, **options)
        return Link(
            number(new.mu, f"{what}: mu", positive=True),
            number(new.delay, f"{what}: delay"),
            limit(new.K, f"{what}: K, which counts the packet being sent,", least=1),
        )


class Network:
    """A packet network in which every cable is a queue.

    `smoothing` is the weight that adaptive routing gives to its past estimate of a link's traffic,
    and `detection_delay` is how long routers take to learn of a cut or a repair.

    >>> net = Network()
    >>> net.link("A", "B", mu=10, delay=0.05, K=20)
    >>> net.flow("A", "B", rate=4)
    >>> net
    <Network: 2 nodes, 1 links, 1 flows, fewest-hops>
    """

    time_unit = "s"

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
            point = _point(pos)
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
        one_of((source, destination), "The flow", self.flows)
        self.flows[source, destination] = self._flow_rate(source, destination, rate)

    def cable(self, a: Node, b: Node) -> Pair:
        """The key in `links` of the cable between two nodes, named in either order."""
        for ends in ((a, b), (b, a)):
            if ends in self.links:
                return ends
        self.require(a, b)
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
        """Equal for two networks that behave alike, for caches."""
        options = self.routing, self.smoothing, self.detection_delay, self.fixed_sending
        return tuple(self.nodes), tuple(self.links.items()), tuple(self.flows.items()), options

    @classmethod
    def from_networkx(
        cls, graph: Any, mu: float = 10, K: int | None = 20, delay: float = 0, routing: str = "fewest-hops"
    ) -> Self:
        """A network with the graph's nodes and links, and no flows yet.

        `mu`, `K` and `delay` stand in where an edge lacks that attribute. Self-loops are left out.
        Parallel links become one cable with their rates and places added and their least delay.
        """
        if not hasattr(graph, "is_directed"):
            raise ValueError(f"from_networkx needs a networkx graph, not {graph!r:.60}. Read the file first.")
        net, default = cls(routing), Link(mu, delay, K).edited(("any", "any"))
        labels = {key: str(data.get("label") or key) for key, data in graph.nodes(data=True)}
        uses = Counter(labels.values())
        for key, label in labels.items():
            net.node(key, label=label if uses[label] == 1 else f"{label} ({key})")
        net.positions = _positions(graph)
        bundles: dict[Pair, list[Link]] = {}
        for a, b, data in graph.edges(data=True):
            given = {name: _numeric(data[name]) for name in ("mu", "delay", "K") if name in data}
            # nan is an empty cell, and so is None, except that for K it means no limit.
            given = {name: v for name, v in given.items() if v == v and (v is not None or name == "K")}
            if a != b:
                bundles.setdefault((a, b), []).append(default.edited((a, b), **given))
        for (a, b), bundle in bundles.items():
            places = [link.K for link in bundle if link.K is not None]
            merged = Link(
                sum(link.mu for link in bundle),
                min(link.delay for link in bundle),
                sum(places) if len(places) == len(bundle) else None,
            )
            if (b, a) not in net.links:
                net.link(a, b, merged.mu, merged.delay, merged.K)
            elif net.links[b, a] != merged:
                raise ValueError(
                    f"The edges {a!r}→{b!r} and {b!r}→{a!r} differ in mu, delay or K, but a link is "
                    "symmetric. Make them agree, or pass graph.to_undirected()."
                )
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


def _numeric(value: Any) -> Any:
    """Graph files often store numbers as text."""
    try:
        return float(value.strip() or "nan") if isinstance(value, str) else value
    except ValueError:
        return value


def _point(pos: Any) -> tuple[float, float] | None:
    try:
        x, y = map(float, pos.strip('"!()[] ').split(",")[:2] if isinstance(pos, str) else pos[:2])
    except (TypeError, ValueError, KeyError):
        return None
    return (x, y) if math.isfinite(x + y) else None


def _positions(graph: Any) -> dict[Node, tuple[float, float]]:
    """From `pos`, or else from longitude and latitude, narrowed as on a map of that region."""
    plane, globe = {}, {}
    for key, data in graph.nodes(data=True):
        fields = {str(name).lower(): value for name, value in data.items()}
        east = fields.get("longitude", fields.get("lon"))
        if point := _point(fields.get("pos")):
            plane[key] = point
        if point := _point((east, fields.get("latitude", fields.get("lat")))):
            globe[key] = point
    if len(plane) >= len(globe):
        return plane
    narrowing = math.cos(math.radians(sum(y for _, y in globe.values()) / len(globe)))
    return {key: (x * narrowing, y) for key, (x, y) in globe.items()}
