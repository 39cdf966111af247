"""Maps with the quirks of real ones are laid out legibly, and run."""

from itertools import combinations

import networkx as nx
import numpy as np
import pytest

import qteach as qt
from qteach.drawing.map_layout import LETTER, LINE, MapLayout


def placed(graph, positions):
    nx.set_node_attributes(graph, positions, "pos")
    return graph


def crowded():
    """Forty nodes: three with no position, two on one spot, and one on a far island."""
    points = dict(enumerate(np.random.default_rng(1).random((37, 2)).tolist()))
    graph = nx.connected_watts_strogatz_graph(40, 3, 0.2, seed=1)
    return placed(graph, points | {1: points[0], 2: (-9, -9)})


def scattered():
    graph = nx.MultiGraph([(0, 1), (0, 1), (0, 2), (0, 3), (3, 3), ((4, "x"), 5)])
    graph.add_node("alone")
    nx.set_node_attributes(graph, "Same name", "label")
    return graph


pytestmark = pytest.mark.filterwarnings("ignore:from_networkx")

GRAPHS = {
    "crowded": crowded,
    "scattered": scattered,
    "no positions": lambda: nx.grid_2d_graph(3, 5),
    "one cable": lambda: nx.path_graph(2),
    "one position": lambda: placed(nx.star_graph(8), {0: (3, 4)}),
    "one spot": lambda: placed(nx.cycle_graph(5), dict.fromkeys(range(5), (1, 1))),
    "upright line": lambda: placed(nx.path_graph(4), {i: (0, 1e9 * i) for i in range(4)}),
}


@pytest.mark.parametrize("width", [380, 1200])
@pytest.mark.parametrize("name", GRAPHS)
def test_nodes_and_labels_keep_apart_and_on_the_page(name, width):
    net = qt.Network.from_networkx(GRAPHS[name]())
    layout = MapLayout(net, width)
    points = np.array(list(layout.points.values()))
    assert (points > 8).all() and (points < (width - 8, layout.height - 8)).all()
    assert min(np.hypot(*(a - b)) for a, b in combinations(points, 2)) > 24
    assert len(layout.labels) == len(net.nodes)
    for a, b in combinations(layout.labels.values(), 2):
        assert abs(a.y - b.y) >= LINE - 0.1 or abs(a.x - b.x) >= LETTER * (len(a.text) + len(b.text)) / 2


def test_north_is_up_and_a_node_with_no_position_goes_among_its_neighbours():
    corners = {"sw": (0, 0), "se": (10, 0), "ne": (10, 4), "nw": (0, 4)}
    graph = nx.cycle_graph(corners)
    graph.add_edges_from([("new", "se"), ("new", "ne")])
    at = MapLayout(qt.Network.from_networkx(placed(graph, corners)), 1200).points
    assert at["sw"][0] < at["se"][0] and at["ne"][1] < at["new"][1] < at["se"][1]
    assert abs(at["new"][0] - at["se"][0]) < abs(at["new"][0] - at["sw"][0])


@pytest.mark.parametrize("name", ["crowded", "scattered", "one cable"])
def test_a_map_with_no_flows_gets_some_and_says_so(screen, name):
    net = qt.Network.from_networkx(GRAPHS[name]())
    page = screen(lab := qt.Lab(net, views=["delay", "hops", "paths"]))
    lab.advance(20)
    assert lab.sim.completed > 20 and not lab.sim.dropped_by_cause["no route"]
    assert max(link.utilisation for link in lab.theory.components.values()) == pytest.approx(0.6, abs=0.03)
    assert "had no flows" in page.panel("scene")["caption"] and not net.flows


def test_cables_with_the_same_labels_can_be_told_apart(screen):
    net = qt.Network()
    for leaf in (1, 2):
        net.link("hub", leaf)
        net.node(leaf, label="leaf")
    net.node("alone")
    net.flow(1, "alone", 5)
    page = screen(lab := qt.Lab(net, cable="hub–leaf (2)", mu=3, views=["paths", "hops"]))
    lab.advance(5)
    assert [link.mu for link in lab.model.links.values()] == [10, 3]
    assert any(page.series("paths", "no route")["y"])
