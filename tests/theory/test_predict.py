import math
import re
from itertools import pairwise

import pytest
from pytest import approx

import qteach as qt
from qteach import theory

M = qt.Exponential


def station(arrivals, service, c=1, places=None, discipline="fifo"):
    model = qt.Model()
    model.generator("arrivals", interarrival=arrivals)
    model.queue("queue", places, discipline=discipline)
    model.server("server", service=service, count=c)
    model.connect("arrivals", "queue", "server")
    return model


def then(model, mu, places=None):
    model.queue("second", places)
    model.server("clerk", rate=mu)
    model.connect("server", "second", "clerk")
    return model


def fork(policy, lam, rates, places=None, **options):
    model = qt.Model()
    model.generator("arrivals", rate=lam)
    model.router("split", policy, **options)
    model.connect("arrivals", "split")
    for i, mu in enumerate(rates):
        model.queue(f"q{i}", places)
        model.server(f"s{i}", rate=mu)
        model.connect("split", f"q{i}", f"s{i}")
    return model


def loop(lam, again, places=None):
    model = station(M(lam), M(4), places=places)
    model.router("check", "weighted", weights=[again, 1 - again])
    model.sink("done")
    model.connect("server", "check", "queue")
    model.connect("check", "done")
    return model


@pytest.mark.parametrize(
    ("model", "note", "W"),
    [
        (station(M(8), M(10)), "M/M/1", 0.5),
        (station(M(0.9), M(1), discipline="lifo"), "M/M/1", 10),
        (station(M(3), M(4), places=6), "M/M/1/7", theory.mm1k(3, 4, 7).W),
        (station(M(10), M(4), c=3), "M/M/3", theory.mmc(10, 4, 3).W),
        (station(M(8), qt.Fixed(1), c=10, places=0), "Erlang B", 1),
        (station(M(0.9), qt.Gamma(1, 4)), "Pollaczek-Khinchine", 23.5),
        (station(qt.Fixed(2), M(1)), "G/M/1", theory.gm1(qt.Fixed(2), 1).W),
        (station(qt.Fixed(1 / 0.9), qt.Fixed(1)), "D/D/1", 1),
        (then(station(M(1), M(2)), 3), "Jackson", 1.5),
        (loop(1, 0.5), "Jackson", 1),
        (fork("weighted", 2, [3, 1], weights=[3, 1]), "M/M/1", 1),
        (fork("round-robin", 1.6, [1, 1]), "E_2/M/1", theory.gm1(qt.Gamma(1.25, 0.5), 1).W),
    ],
)
def test_exact_results_are_recognised_and_named(model, note, W):
    found = qt.predict(model)
    assert found.exact
    assert note in found.note
    assert approx(W, rel=1e-9) == found.W


@pytest.mark.parametrize(
    ("model", "reason"),
    [
        (station(qt.Gamma(1.25, 2), qt.Fixed(1)), "G/G/1.*Kingman"),
        (station(M(1.8), qt.Fixed(1), c=2), "M/G/2.*Kingman"),
    ],
)
def test_an_approximation_says_why(model, reason):
    found = qt.predict(model)
    assert not found.exact
    assert re.search(reason, found.note)
    assert approx(qt.simulate(model, customers=20_000, seed=1).W.mean, rel=0.1) == found.W


@pytest.mark.parametrize(
    ("model", "reason"),
    [
        (station(qt.Fixed(3), qt.Gamma(1, 0.5)), "too rough at this load"),
        (station(M(1.5), qt.Fixed(1), c=2, places=3), "M/G/2/5"),
        (station(qt.Replay([1, 3]), M(1)), "given sequence"),
        (then(station(M(1), M(2), places=2), 3), "lossy"),
        (then(station(M(1), qt.Fixed(0.5)), 3), "not Poisson"),
        (loop(1, 0.5, places=2), "lossy"),
        (fork("smooth-wrr", 1.6, [2, 1], weights=[3, 2]), "take turns"),
    ],
)
def test_where_an_approximation_can_be_far_off_there_is_a_reason_in_its_place(by_formulas, model, reason):
    found = by_formulas(model)
    assert not found.exact and math.isnan(found.W) and math.isnan(found.L)
    assert re.search(f"No formula.*{reason}", found.note)


@pytest.mark.parametrize(
    "model",
    [
        fork("shortest-queue", 1.6, [1, 1]),
        fork("two-choices", 1.6, [1, 1]),
        fork("wrr", 1.6, [1, 1], weights="100 100"),
        fork("wrr", 1.6, [1, 1], places=2),
        fork(lambda branches, rng: branches[0], 0.5, [1, 1]),
    ],
)
def test_with_no_formula_w_is_nan_and_the_note_gives_the_reason(by_formulas, model):
    found = by_formulas(model)
    assert math.isnan(found.W)
    assert not found.exact
    assert "No formula" in found.note
    assert "'split'" in found.note


def test_a_weighted_split_into_finite_queues_gives_the_accepted_shares():
    found = qt.predict(fork("weighted", 4, [1, 5], places=2, weights=[3, 1]))
    slow, fast = theory.mm1k(3, 1, 3), theory.mm1k(1, 5, 3)
    passed = slow.throughput + fast.throughput
    assert found.exact and found["split"].exact
    assert found["split"].shares == approx({"q0": slow.throughput / passed, "q1": fast.throughput / passed})
    assert [found["split"].passed_rate, found["split"].dropped_rate] == approx([passed, 4 - passed])
    assert [found.W, found["q0"].blocking] == approx([(slow.L + fast.L) / passed, slow.blocking])


def test_a_delay_adds_to_w_and_not_to_wq():
    model = station(M(8), M(10))
    model.delay("walk", qt.Gamma(2, 3))
    model.connect("server", "walk")
    found = qt.predict(model)
    assert found.exact
    assert [found.W, found.Wq, found.L] == approx([2.5, 0.4, 20])
    assert math.isnan(found.percentile(50))


def test_a_components_figures_are_per_visit():
    found = qt.predict(loop(1, 0.5))["queue"]
    assert [found.W, found.throughput, found.utilisation] == approx([0.5, 2, 0.5])


def test_the_division_of_work_between_servers_is_exact_only_without_feedback(by_formulas):
    plain, looped = station(M(1), M(4)), loop(1, 0.5)
    for model in (plain, looped):
        model.server("spare", rate=4)
        model.connect("queue", "spare")
    looped.connect("spare", "check")
    assert by_formulas(plain)["spare"].exact
    assert (by_formulas(looped).exact, by_formulas(looped)["spare"].exact) == (True, False)


def test_every_further_waiting_place_shows_in_an_approximate_curve():
    curve = [qt.predict(station(M(0.9), qt.Gamma(1, 4), places=places)) for places in range(8)]
    assert all(a.Wq < b.Wq and a.blocking > b.blocking for a, b in pairwise(curve))


def test_only_a_fifo_queue_has_the_exponential_percentiles():
    assert qt.predict(station(M(0.9), M(1))).percentile(50) == approx(10 * math.log(2))
    assert math.isnan(qt.predict(station(M(0.9), M(1), discipline="lifo")).percentile(50))
    assert math.isnan(qt.predict(loop(1, 0.5)).percentile(50))


@pytest.mark.parametrize(
    "model",
    [station(M(10), M(10)), loop(2, 0.5), loop(1, 1), fork("shortest-queue", 2, [1, 1])],
)
def test_overload_is_explained_in_words(model):
    found = qt.predict(model)
    assert (found.stable, found.W, found.L) == (False, math.inf, math.inf)
    assert "No steady state" in found.note


def test_with_no_arrivals_w_is_that_of_a_lone_customer():
    found = qt.predict(qt.Model.single_queue(0, 4))
    assert (found.W, found.L, found.throughput) == (approx(0.25), 0, 0)


def chain(rate, K=None, **options):
    net = qt.Network(**options)
    net.link("A", "B", mu=10, delay=0.05, K=K)
    net.link("B", "C", mu=20, delay=0.1, K=K)
    net.flow("A", "C", rate)
    net.flow("B", "C", 6)
    return net


def test_a_network_adds_up_its_links_and_weights_its_flows_by_rate():
    found = qt.predict(chain(4))
    far, near = 0.05 + 1 / 6 + 0.1 + 1 / 10, 0.1 + 1 / 10
    assert found.exact
    assert approx([far, near]) == [found.flows["A", "C"].W, found.flows["B", "C"].W]
    assert [found.W, found["B", "C"].utilisation] == approx([0.4 * far + 0.6 * near, 0.5])
    assert found["C", "B"].utilisation == 0


def test_branches_that_take_turns_are_not_called_a_product_form():
    assert qt.predict(fork("round-robin", 1.6, [1, 1])).note == "G/M/1 (E_2/M/1)."


def test_a_drop_after_an_earlier_queue_leaves_the_numbers_but_not_the_times(by_formulas):
    """Those who get in are those who came after a lull, and so have waited far less than most."""
    found = by_formulas(then(station(M(0.3), M(1)), 0.1, places=0))
    assert math.isnan(found.W) and math.isnan(found.Wq) and "earlier queue" in found.note
    assert (found.blocking, found.L) == approx((0.75, 0.3 / 0.7 + 0.75))


@pytest.mark.parametrize(
    ("net", "reason"),
    [
        (chain(8, K=3), "after a link that drops"),
        (chain(4, fixed_sending=True), "fixed"),
        (chain(4, routing="adaptive"), "adapt"),
    ],
)
def test_a_network_prediction_says_why_it_has_no_delay(net, reason):
    found = qt.predict(net)
    assert not found.exact and reason in found.note and math.isnan(found.W)


def test_a_few_drops_leave_an_approximation():
    found = qt.predict(chain(4, K=20))
    assert not found.exact and approx(qt.predict(chain(4)).W, rel=1e-4) == found.W


@pytest.mark.parametrize("fixed", [False, True])
def test_one_link_with_little_room_is_exact(fixed):
    net = qt.Network(fixed_sending=fixed)
    net.link("A", "B", mu=10, delay=0.1, K=3)
    net.flow("A", "B", 9)
    found, result = qt.predict(net), qt.simulate(net, customers=5000, seed=1)
    assert found.exact
    for figure in ("W", "Wq", "L", "Lq", "blocking", "throughput"):
        assert getattr(found, figure) == approx(getattr(result, figure).mean, rel=0.04), figure


def test_a_link_at_95_percent_is_named_and_nothing_is_predicted():
    assert math.isfinite(qt.predict(chain(9.49)).W)
    found = qt.predict(chain(9.5))
    assert math.isnan(found.W)
    assert "A → B" in found.note


def test_a_flow_with_no_route_is_predicted_lost():
    net = chain(4)
    net.node("island")
    net.flow("A", "island", 10)
    found = qt.predict(net)
    assert [found.blocking, found.W] == approx([0.5, qt.predict(chain(4)).W])


def test_an_unknown_component_gets_a_suggestion():
    with pytest.raises(ValueError, match="Did you mean 'queue'"):
        qt.predict(qt.Model.single_queue(1, 2))["qeue"]


def test_one_markov_station_has_its_chain_even_in_overload():
    assert qt.predict(qt.Model.single_queue(3, 2, c=2, K=6)).chain == (3, 2, 2, 6)
    overloaded = qt.predict(qt.Model.single_queue(9, 1, c=3))
    assert overloaded.chain == (9, 1, 3, None) and overloaded.states is None
    clockwork = qt.Model.single_queue(9, 1)
    clockwork.set("server", service=qt.Fixed(1))
    assert qt.predict(clockwork).chain is None
