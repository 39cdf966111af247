import math

import networkx as nx
import pytest

import qteach as qt
from qteach.model.network import Link
from qteach.model.routes import Routes, link_cost


def test_edge_attributes_override_the_defaults():
    graph = nx.Graph([(1, (2, 2), {"mu": "40", "K": None}), ((2, 2), "c", {"delay": 0.5, "mu": math.nan})])
    net = qt.Network.from_networkx(graph, mu=7, K=5, delay=0.1)
    assert net.links == {(1, (2, 2)): Link(40, 0.1, None), ((2, 2), "c"): Link(7, 0.5, 5)}


def test_parallel_links_merge_and_self_loops_vanish():
    graph = nx.MultiGraph([("a", "b", {"delay": 2}), ("b", "a", {"delay": 1}), ("a", "a")])
    assert qt.Network.from_networkx(graph, mu=10, K=20).links == {("a", "b"): Link(20, 1, 40)}


def test_a_directed_graph_must_be_symmetric():
    graph = nx.DiGraph([("a", "b"), ("b", "a")])
    assert qt.Network.from_networkx(graph).links == {("a", "b"): Link(10, 0, 20)}
    graph.edges["b", "a"]["mu"] = 3
    with pytest.raises(ValueError, match="symmetric"):
        qt.Network.from_networkx(graph)


def test_an_untidy_map_loads_and_runs(tmp_path):
    graph = nx.MultiGraph([("0", "1"), ("0", "1"), ("1", "2"), ("2", "2"), ("3", "4")])
    graph.add_node("0", label="Port", Latitude=60.0, Longitude=10.0)
    graph.add_node("1", label="Port", Latitude=60.0, Longitude=14.0)
    graph.add_node("5", label="Alone")
    nx.write_graphml(graph, tmp_path / "map.graphml")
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


def test_each_policy_has_its_own_cost():
    link = Link(mu=10, delay=0.5, K=None)
    costs = [link_cost(routing, link, 6) for routing in ("fewest-hops", "lowest-latency", "adaptive")]
    assert costs == pytest.approx([1, 0.6, 0.75])


def test_the_adaptive_cost_stays_finite_and_keeps_rising_in_overload():
    costs = [link_cost("adaptive", Link(10, 0, None), rate) for rate in (0, 9.9, 9.99, 9.999, 10, 11, 1e6)]
    assert costs == sorted(set(costs))
    assert 0 < costs[0] < costs[-1] < math.inf


@pytest.mark.parametrize("middles", ["XY", "YX"])
def test_ties_go_to_the_node_added_first(middles):
    net = qt.Network()
    for node in middles:
        net.node(node)
    for a, b in ["AX", "XB", "AY", "YB"]:
        net.link(a, b)
    assert Routes(net).path("A", "B") == ["A", middles[0], "B"]


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda net: net.link("B", "A"), "linked already"),
        (lambda net: net.link("A", "A"), "itself"),
        (lambda net: net.link("A", "C", mu=0), "Link 'A'–'C': mu is 0"),
        (lambda net: net.link("A", "C", K=0), "1 or more"),
        (lambda net: net.link("A", "C", delay=-1), "delay is -1"),
        (lambda net: net.flow("A", "Z", 1), "node is 'Z'"),
        (lambda net: net.flow("A", "A", 1), "itself"),
        (lambda net: net.flow("A", "B", -1), "0 or more"),
        (lambda net: net.set(routing="shortest"), "'fewest-hops'"),
        (lambda net: net.set(smoothing=1), "at most 0.99"),
        (lambda net: net.from_networkx("map.graphml"), "Read the file first"),
        (lambda net: net.from_networkx(nx.path_graph(1001)), "1,000 nodes"),
    ],
)
def test_bad_input_is_named(edit, message):
    net = qt.Network()
    net.link("A", "B")
    with pytest.raises(ValueError, match=message):
        edit(net)
