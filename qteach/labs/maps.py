"""The networks that `NetworkLab` offers. Their capacities and delays are made up, to suit the eye."""

import math
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

from ..model.networks.network import Network, Node, Pair
from ..model.networks.routes import Routes

MU, K = 10, 20
SAMPLE_FLOWS, SAMPLE_LOAD = 5, 0.6


def two_paths() -> Network:
    """A direct cable, and a detour of two."""
    net = Network()
    for node, pos in {"A": (0, 0), "B": (4, 0), "C": (2, 1)}.items():
        net.node(node, pos=pos)
    for a, b in ("AB", "AC", "CB"):
        net.link(a, b, MU, delay=0.1, K=K)
    net.flow("A", "B", 7)
    return net


def backbone() -> Network:
    """Eleven cities, with delays in proportion to distance on the page."""
    cities = {
        "Lisbon": (0, 0),
        "Madrid": (1.5, 0.3),
        "Dublin": (0.4, 2.8),
        "London": (2.0, 2.6),
        "Paris": (2.8, 1.5),
        "Milan": (4.3, 0.4),
        "Hamburg": (4.5, 2.9),
        "Vienna": (5.8, 1.5),
        "Warsaw": (6.9, 2.7),
        "Athens": (6.9, 0),
        "Bucharest": (8.2, 1.1),
    }
    net = Network()
    for city, pos in cities.items():
        net.node(city, pos=pos)
    for line in (
        "Lisbon Madrid Milan Athens Bucharest Warsaw Hamburg London Dublin Lisbon",
        "Madrid Paris Vienna Bucharest",
        "London Paris Milan Vienna Warsaw",
    ):
        for a, b in pairwise(line.split()):
            net.link(a, b, MU, delay=round(0.06 * math.dist(cities[a], cities[b]), 2), K=K)
    for source, destination in (("Lisbon", "Warsaw"), ("Dublin", "Vienna"), ("Athens", "London")):
        net.flow(source, destination, 4)
    return net


def data_centre() -> Network:
    """Four leaves send to a store through two spines.

    Each leaf has a nearer spine, so the lowest latency happens to share the traffic evenly. Adaptive
    routers all see the same quiet spine at the same moment, move to it together, and overload it.
    """
    net = Network("lowest-latency")
    # With the spines at 1 and 3, pairs of cables would cross at their very middles, where people click.
    net.node("spine 1", pos=(0.75, 1))
    net.node("spine 2", pos=(3.25, 1))
    for x, leaf in enumerate(("leaf 1", "leaf 2", "store", "leaf 3", "leaf 4")):
        net.node(leaf, pos=(x, 0))
        net.link(leaf, "spine 1", 40, delay=0.06 if x > 2 else 0.05, K=50)
        net.link(leaf, "spine 2", 40, delay=0.06 if x < 2 else 0.05, K=50)
    for number in "1234":
        net.flow(f"leaf {number}", "store", 15)
    return net


class SampleNetwork(NamedTuple):
    title: str
    build: Callable[[], Network]


SCENES = {
    "two-paths": SampleNetwork("two paths", two_paths),
    "backbone": SampleNetwork("a backbone", backbone),
    "data-centre": SampleNetwork("a data centre", data_centre),
}


def add_sample_flows(net: Network) -> None:
    """For a map that has none: equal flows between far-apart nodes, which load no link heavily."""
    routes = Routes(net)
    free = list(net.nodes)
    paths = list[list[Node]]()
    hops = list[Pair]()

    def new_ground(path: list[Node]) -> tuple[bool, int]:
        return bool(path), sum(-1 if hop in hops else 1 for hop in pairwise(path))

    while len(paths) < SAMPLE_FLOWS and len(free) > 1:
        destination = free.pop(0)
        path = max((routes.path(source, destination) for source in free), key=new_ground)
        if path:
            free.remove(path[0])
            paths.append(path)
            hops += pairwise(path)
    links = net.directions()
    for path in paths:
        rate = SAMPLE_LOAD * min(links[hop].mu / hops.count(hop) for hop in hops)
        net.flow(path[0], path[-1], float(f"{rate:.2g}"))
