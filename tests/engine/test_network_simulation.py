import math

import networkx as nx
import numpy as np
import pytest

import qteach as qt


def triangle(rate=9, routing="fewest-hops", K=None, delay=0, mu=10, **options):
    """A direct link from A to B, and a detour through C."""
    net = qt.Network(routing, **options)
    for a, b in ["AB", "AC", "CB"]:
        net.link(a, b, mu=mu, delay=delay, K=K)
    net.flow("A", "B", rate)
    return net


def run(net, until, seed=1, record=False):
    sim = qt.NetworkSimulation(net, seed, record)
    sim.run(until)
    return sim


def agrees(estimate, truth):
    """Within five standard errors: the half-width of ten runs is 2.26 of them."""
    return abs(estimate.mean - truth) <= 2.2 * (estimate.high - estimate.mean)


def test_fixed_routes_match_the_prediction():
    net = qt.Network()
    for a, b, mu in [("A", "B", 10), ("B", "C", 14), ("C", "D", 12)]:
        net.link(a, b, mu=mu, delay=0.05)
    for a, b, rate in [("A", "D", 4), ("B", "C", 3), ("D", "A", 5)]:
        net.flow(a, b, rate)
    found, theory = qt.simulate(net, until=500, seed=1), qt.predict(net)
    assert theory.exact and found.W.reliable
    assert agrees(found.W, theory.W)
    assert agrees(found.L, theory.L)
    assert all(agrees(found.flows[flow].W, theory.flows[flow].W) for flow in net.flows)
    assert agrees(found["B", "C"].utilisation, 0.5)


def test_with_fixed_sending_times_only_the_first_link_has_a_formula():
    net = qt.Network(fixed_sending=True)
    net.link("A", "B", mu=10)
    net.link("B", "C", mu=10)
    net.flow("A", "C", 6)
    found = qt.simulate(net, until=500, seed=1).W
    assert agrees(found, qt.theory.mg1(6, 10, 0).W + 0.1)  # Nobody waits at the second link.
    theory = qt.predict(net)
    assert theory["A", "B"].exact and pytest.approx(qt.theory.mg1(6, 10, 0).W) == theory["A", "B"].W
    assert np.isnan(theory.W) and theory.throughput == 6


def test_k_counts_the_packet_being_sent():
    found = qt.simulate(triangle(12, K=3), until=300, seed=1)
    assert agrees(found.blocking, qt.theory.mm1k(12, 10, 3).blocking)


def test_the_policy_changes_during_a_run():
    sim = run(triangle(), 1)
    sim.set_link("B", "A", delay=1)
    assert sim.path("A", "B") == ["A", "B"]
    sim.set(routing="lowest-latency")
    assert sim.path("A", "B") == ["A", "C", "B"]


def test_a_cut_destroys_everything_on_the_cable_in_both_directions():
    net = triangle(30, delay=1)
    net.flow("B", "A", 30)
    sim = run(net, 3, record=True)
    inside = sim.inside
    sim.cut("B", "A")
    assert (sim.inside, sim.dropped, sim.dropped_by_cause["cut"]) == (0, inside, inside)
    lost = sim.records().query("outcome == 'dropped'").component
    assert set(lost) == {(kind, *ends) for kind in ("queue", "sender", "wire") for ends in ("AB", "BA")}


def test_a_cut_also_loses_the_traffic_of_the_detection_delay():
    sim = run(triangle(2000, mu=5000, delay=0.05), 0.5)
    on_cable, before = sim.inside, sim.generated
    sim.cut("A", "B")
    sim.run(0.9)
    meanwhile = sim.generated - before
    sim.run(2)
    assert sim.dropped == sim.dropped_by_cause["cut"] == on_cable + meanwhile
    assert meanwhile == pytest.approx(800, abs=5 * math.sqrt(800))


def test_cuts_and_repairs_are_learned_after_the_detection_delay():
    sim = run(triangle(detection_delay=2), 1)
    paths = []
    for change in (sim.cut, sim.repair):
        change("A", "B")
        for wait in (1.99, 0.02):
            sim.run(sim.now + wait)
            paths.append("".join(sim.path("A", "B")))
    assert paths == ["AB", "ACB", "ACB", "AB"]


def test_news_of_one_cable_arrives_in_order():
    sim = run(triangle(detection_delay=5), 1)
    sim.cut("A", "B")
    sim.set(detection_delay=0)
    sim.repair("A", "B")
    sim.run(10)
    assert sim.path("A", "B") == ["A", "B"]


def test_with_no_path_packets_are_dropped_as_no_route():
    sim = run(triangle(detection_delay=0), 0)
    sim.cut("A", "B")
    sim.cut("C", "B")
    sim.run(5)
    assert sim.path("A", "B") == []
    assert sim.dropped_by_cause["no route"] == sim.generated > 0


def test_the_hop_limit_ends_any_wandering():
    net = qt.Network(detection_delay=0, fixed_sending=True)
    for a, b in ["AB", "AZ", "BZ"]:
        net.link(a, b, mu=1000, delay=0.999)
    net.flow("A", "Z", 20)
    sim = qt.NetworkSimulation(net, seed=1)
    for second in range(80):  # The way out is always at the end that the packets have just left.
        closed, opened = "AB" if second % 2 == 0 else "BA"
        sim.cut(closed, "Z")
        sim.repair(opened, "Z")
        sim.run(second + 1)
    assert sim.dropped_by_cause["hop limit"] > 0


@pytest.mark.parametrize("routing", ["fewest-hops", "lowest-latency", "adaptive"])
def test_packets_are_conserved_through_cuts_repairs_and_edits(routing):
    rng = np.random.default_rng(1)
    net = qt.Network.from_networkx(nx.cycle_graph(7), K=3, delay=0.1, routing=routing)
    for a, b in [(0, 3), (5, 1), (2, 4)]:
        net.flow(a, b, 8)
    sim = qt.NetworkSimulation(net, seed=1)
    for _ in range(150):
        sim.run(sim.now + rng.exponential(0.5))
        a = int(rng.integers(7))
        (sim.cut if rng.random() < 0.25 else sim.repair)(a, (a + 1) % 7)
        sim.set_link(a, (a + 1) % 7, mu=rng.uniform(5, 15), K=int(rng.integers(1, 5)), delay=rng.random() / 5)
        assert sim.generated == sim.completed + sim.dropped + sim.inside
        assert sim.dropped == sum(sim.dropped_by_cause.values())
    assert min(sim.completed, *(sim.dropped_by_cause[cause] for cause in ("buffer", "cut", "no route"))) > 0


def test_a_run_is_the_same_however_it_is_cut():
    whole, pieces = (run(triangle(routing="adaptive"), until, record=True) for until in (30, 0))
    for until in np.linspace(0, 30, 97):
        pieces.run(until)
    assert whole.records().equals(pieces.records())


def test_the_estimate_is_the_smoothed_offered_rate():
    net = qt.Network("adaptive", smoothing=0.75)
    net.link("A", "B", mu=1, K=1)
    net.flow("A", "B", 50)
    sim, expected = qt.NetworkSimulation(net, seed=1), 0
    for refresh in range(1, 6):
        before = sim.generated
        sim.run(refresh / 2)
        expected = 0.75 * expected + 0.25 * (sim.generated - before) / 0.5
        assert sim.channels["A", "B"].estimate == pytest.approx(expected)


def test_adaptive_routing_with_a_detour_gives_about_three_tenths_instead_of_one():
    assert pytest.approx(1) == qt.predict(triangle()).W
    found = qt.simulate(triangle(routing="adaptive"), until=400, seed=1).W
    assert found.reliable
    assert agrees(found, 0.30)


def test_adaptive_routing_beats_fewest_hops_when_the_short_path_is_overloaded():
    fixed, adaptive = (
        qt.simulate(triangle(13, routing, K=20), until=150, seed=1) for routing in ("fewest-hops", "adaptive")
    )
    assert adaptive.W.high < fixed.W.low / 2
    assert adaptive.blocking.high < fixed.blocking.low / 2


def test_traffic_swings_more_often_with_less_smoothing():
    def swings(smoothing):
        sim, hops = run(triangle(routing="adaptive", smoothing=smoothing), 30), []
        for _ in range(1000):
            sim.run(sim.now + 0.5)
            hops.append(len(sim.path("A", "B")))
        return np.count_nonzero(np.diff(hops))

    margin = 5 * math.sqrt(2 * 1000 / 4)  # For the difference of two binomial counts.
    assert swings(0) > swings(0.9) + margin


def test_adaptive_routing_loses_when_its_swings_herd_two_flows_together():
    def two_lanes(routing):
        """Each source has a nearer lane of its own, which is the best that can be done."""
        net = qt.Network(routing, smoothing=0)
        for source, near, far in ["SXY", "TYX"]:
            net.link(source, near, mu=1000)
            net.link(source, far, mu=1000, delay=0.01)
            net.link(near, "Z", mu=10)
            net.flow(source, "Z", 7)
        return qt.simulate(net, until=250, seed=1).W

    assert two_lanes("adaptive").low > two_lanes("lowest-latency").high
