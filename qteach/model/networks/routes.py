"""Least-cost routes through a `Network`."""

from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import Any

from .network import Link, Network, Node, Pair

# Below this share of spare capacity, 1/(μ − λ) gives way to a cost that is large, finite and still rising.
LEAST_SPARE = 0.001


def link_cost(routing: str, link: Link, offered: float = 0) -> float:
    if routing == "fewest-hops":
        return 1.0
    load = offered / link.mu if routing == "adaptive" else 0
    if load < 1 - LEAST_SPARE:
        return link.delay + 1 / (link.mu * (1 - load))
    return link.delay + load / (1 - LEAST_SPARE) / (link.mu * LEAST_SPARE)


@lru_cache(maxsize=8)  # Adaptive routing asks for the same one twice a second.
def _topology(nodes: tuple[Node, ...], cables: tuple[Pair, ...]) -> tuple[Any, dict[Node, int]]:
    import networkx

    graph = networkx.Graph()
    graph.add_nodes_from(nodes)
    graph.add_edges_from(cables)
    return graph, {node: rank for rank, node in enumerate(nodes)}


class Routes:
    """Every router's table at one moment, given the `offered` rates and the cables known to be `down`."""

    def __init__(
        self, net: Network, offered: Mapping[Pair, float] | None = None, down: Collection[Pair] = ()
    ) -> None:
        self.costs = {
            (a, b): link_cost(net.routing, link, (offered or {}).get((a, b), 0))
            for (a, b), link in net.directions().items()
            if (a, b) not in down and (b, a) not in down
        }
        self._graph, self._rank = _topology(tuple(net.nodes), tuple(net.links))
        self._tables: dict[Node, dict[Node, Node]] = {}

    def towards(self, destination: Node) -> dict[Node, Node]:
        """The next hop from each node that has a way to `destination`. Ties go to the node added first."""
        if destination not in self._tables:
            import networkx

            # The search runs against the traffic. A cable that is down has no cost, which hides it.
            hops, _ = networkx.dijkstra_predecessor_and_distance(
                self._graph, destination, weight=lambda b, a, _: self.costs.get((a, b))
            )
            self._tables[destination] = {
                node: min(options, key=self._rank.__getitem__) for node, options in hops.items() if options
            }
        return self._tables[destination]

    def path(self, source: Node, destination: Node) -> list[Node]:
        """The nodes on the way, both ends included, or an empty list if there is no way."""
        table, path = self.towards(destination), [source]
        while path[-1] in table and len(path) <= len(self._rank):
            path.append(table[path[-1]])
        return path if path[-1] == destination else []
