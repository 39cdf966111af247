"""What is read from a graph, and what the reader says that it changed or left."""

import math

import networkx as nx
import pytest

import qteach as qt
from qteach.model.networks.network import Link

pytestmark = pytest.mark.filterwarnings("error")


def test_edge_attributes_override_the_defaults():
    graph = nx.Graph([(1, (2, 2), {"mu": "40", "K": None}), ((2, 2), "c", {"delay": 0.5, "mu": math.nan})])
    with pytest.warns(UserWarning, match="no value for mu were given 7.*1 of 2"):
        net = qt.Network.from_networkx(graph, mu=7, K=5, delay=0.1)
    assert net.links == {(1, (2, 2)): Link(40, 0.1, None), ((2, 2), "c"): Link(7, 0.5, 5)}


@pytest.mark.parametrize(
    "delay", ["weight", lambda edge: edge["weight"], lambda a, b, edge: edge.get("weight")]
)
def test_latencies_are_read_by_name_or_by_function(delay):
    graph = nx.parse_edgelist(["A B 0.01", "B C 0.03"], data=[("weight", float)])
    net = qt.Network.from_networkx(graph, mu=200, K=None, delay=delay)
    net.flow("A", "C", 50)
    assert pytest.approx(0.04 + 2 / 150) == qt.predict(net).W


@pytest.mark.parametrize("attributes", [{"weight": 0.01}, {"LinkSpeedRaw": 1e9}, {"speed": "10 Gbps"}])
def test_numbers_that_were_left_unread_are_named(attributes):
    graph = nx.Graph([("A", "B", {"id": 7, "note": "fibre", **attributes})])
    with pytest.warns(UserWarning, match=f"not read: {next(iter(attributes))!r}. To use one"):
        assert qt.Network.from_networkx(graph).links == {("A", "B"): Link(10, 0, 20)}


def test_parallel_links_merge_and_self_loops_vanish():
    graph = nx.MultiGraph([("a", "b", {"delay": 2}), ("b", "a", {"delay": 1}), ("a", "a")])
    with pytest.warns(UserWarning, match="Self-loops were left out: 1.*Parallel edges were merged"):
        assert qt.Network.from_networkx(graph, mu=10, K=20).links == {("a", "b"): Link(20, 1, 40)}


def test_a_directed_graph_must_be_symmetric():
    graph = nx.DiGraph([("a", "b"), ("b", "a")])
    assert qt.Network.from_networkx(graph).links == {("a", "b"): Link(10, 0, 20)}
    graph.edges["b", "a"]["mu"] = 3
    with pytest.raises(ValueError, match="symmetric"):
        qt.Network.from_networkx(graph)


def test_one_way_edges_become_two_way_with_a_warning():
    with pytest.warns(UserWarning, match="One-way edges were made two-way.*'b'→'c'"):
        net = qt.Network.from_networkx(nx.DiGraph([("a", "b"), ("b", "a"), ("b", "c")]))
    assert ("c", "b") in net.directions()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"delay": "wieght"}, "attribute for delay is 'wieght'.*'weight'"),
        ({"mu": lambda edge: edge["speed"]}, "function for mu failed on the edge 'A'–'B'.*'weight'"),
        ({"K": "weight"}, "Link 'A'–'B': K"),
    ],
)
def test_an_attribute_that_cannot_be_read_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        qt.Network.from_networkx(nx.Graph([("A", "B", {"weight": 0.5})]), **options)


def test_an_untidy_map_loads_and_runs(tmp_path):
    graph = nx.MultiGraph([("0", "1"), ("0", "1"), ("1", "2"), ("2", "2"), ("3", "4")])
    graph.add_node("0", label="Port", Latitude=60.0, Longitude=10.0)
    graph.add_node("1", label="Port", Latitude=60.0, Longitude=14.0)
    graph.add_node("5", label="Alone")
    nx.write_graphml(graph, tmp_path / "map.graphml")
    with pytest.warns(UserWarning, match="merged"):
        net = qt.Network.from_networkx(nx.read_graphml(tmp_path / "map.graphml"))
    assert len(set(net.nodes.values())) == 6
    assert net.positions == {"0": pytest.approx((5, 60)), "1": pytest.approx((7, 60))}
    net.flow("0", "2", 3)
    net.flow("0", "4", 3)
    sim = qt.NetworkSimulation(net, seed=1)
    sim.run(until=20)
    assert sim.completed > 0
    assert sim.dropped == sim.dropped_by_cause["no route"] == sim.flows["0", "4"].generator.generated > 0
    with pytest.raises(ValueError, match="label. Use its key, '5'"):
        net.flow("0", "Alone", 1)


def test_positions_come_from_pos():
    graph = nx.path_graph(3)
    nx.set_node_attributes(graph, {0: (1, 2), 1: "3,4!", 2: "nowhere"}, "pos")
    assert qt.Network.from_networkx(graph).positions == {0: (1, 2), 1: (3, 4)}


@pytest.mark.parametrize("mu", ["speed", lambda edge: edge.get("speed")])
def test_no_rate_is_made_up_for_an_edge_that_lacks_the_attribute_asked_for(mu):
    graph = nx.Graph([("a", "b", {"speed": 1e6}), ("b", "c", {})])
    with pytest.raises(ValueError, match="'b'–'c' has no value for mu"):
        qt.Network.from_networkx(graph, mu=mu)
    assert qt.Network.from_networkx(graph, mu=lambda edge: edge.get("speed", 5)).links["b", "c"].mu == 5
