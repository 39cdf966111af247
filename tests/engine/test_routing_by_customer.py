"""Weights by class, and the policy that goes by size."""

import json
import math

import pytest
from scipy import integrate, stats

import qteach as qt


def two_stations(policy=None, **options):
    model = qt.Model()
    model.router("r", policy, **options)
    for name, rate in (("fast", 3), ("slow", 1)):
        model.queue(name)
        model.server(f"{name} server", rate=rate)
        model.connect("r", name, f"{name} server")
    return model


def web_and_batch(policy=None):
    model = two_stations(policy)
    model.generator("web", rate=2)
    model.generator("batch", rate=0.25)
    model.connect("web", "r")
    model.connect("batch", "r")
    model.connect("r", "fast", weight={"web": 3, "batch": 0})
    return model


def by_size(size, cutoff, lam=0.5):
    model = two_stations(cutoffs=[cutoff])
    model.generator("jobs", rate=lam, size=size)
    model.connect("jobs", "r")
    for name in ("fast server", "slow server"):
        model.set(name, speed=1)
    return model


def entered(model, until=200):
    sim = qt.Simulation(model, seed=1, record=True)
    sim.run(until)
    return [(one, part.name) for _, one, _, part in sim.journal if part.name in ("fast", "slow")]


def covers(estimate, exact):
    return estimate.reliable and abs(estimate.mean - exact) < 2 * (estimate.high - estimate.mean)


def test_each_class_has_its_own_shares_in_theory_and_in_a_run():
    model = web_and_batch()
    theory, result = qt.predict(model), qt.simulate(model, customers=20_000, seed=1)
    fast, slow = 1 / (3 - 1.5), 1 / (1 - 0.75)
    assert theory.exact and theory["r"].shares["fast"] == pytest.approx(1.5 / 2.25)
    assert [theory[name].W for name in ("web", "batch")] == pytest.approx([0.75 * fast + 0.25 * slow, slow])
    assert covers(result["web"].W, theory["web"].W) and covers(result["batch"].W, slow)


@pytest.mark.parametrize("policy", ["weighted", "wrr", "smooth-wrr", "shortest-queue", "two-choices"])
def test_a_weight_of_0_closes_a_branch_to_that_class_alone(policy):
    seen = {(one.source.name, queue) for one, queue in entered(web_and_batch(policy))}
    assert seen == {("web", "fast"), ("web", "slow"), ("batch", "slow")}


def test_each_class_has_tokens_of_its_own():
    queues = [queue for one, queue in entered(web_and_batch("wrr")) if one.source.name == "web"]
    assert queues[:40] == ["fast", "fast", "fast", "slow"] * 10


def test_a_class_that_cannot_come_needs_no_time_there():
    model = web_and_batch()
    model.set("fast server", service={"web": qt.Exponential(3)})
    assert qt.predict(model).exact
    model.set("r", weights={"fast": {"batch": 1}})
    assert model.given_weights("r")["fast"] == {"web": 3, "batch": 1}
    with pytest.raises(ValueError, match="service has no value for the class 'batch'"):
        model.checked()


@pytest.mark.parametrize(
    ("weights", "words"),
    [
        ([{"web": 1}, 1], "weight of branch 'fast' has no value for the class 'batch'"),
        ([{"web": 1, "bach": 1}, 1], "Did you mean 'batch'"),
        ([{"web": 1, "batch": 0}, 0], "all weights are zero for the class 'batch'"),
        ([{"web": -1}, 1], "for 'web' is negative"),
    ],
)
def test_bad_weights_by_class_are_refused_with_the_cause(weights, words):
    model = web_and_batch()
    with pytest.raises(ValueError, match=words):
        model.set("r", weights=[1, 1])
        model.set("r", weights=weights)
        model.checked()


def test_weights_by_class_follow_a_renamed_or_removed_class_and_survive_json():
    model = web_and_batch()
    model.rename("web", "www")
    assert qt.Model.from_dict(json.loads(json.dumps(model.to_dict()))).key() == model.key()
    model.remove("batch")
    assert model.checked().given_weights("r") == {"fast": {"www": 3}, "slow": 1}


def test_a_class_that_circles_where_the_others_leave_has_no_steady_state():
    model = web_and_batch()
    model.router("again")
    model.sink("out")
    model.connect("slow server", "again")
    model.connect("again", "slow", weight={"web": 0, "batch": 1})
    model.connect("again", "out", weight={"web": 1, "batch": 0})
    assert not qt.predict(model).stable
    model.remove("batch")
    model.population("batch", 2, think=1)
    model.connect("batch", "slow")
    model.set("again", weights=[{"batch": 1}, {"batch": 0}])
    with pytest.raises(ValueError, match="circle for ever"):
        model.checked()


def test_a_size_up_to_the_cutoff_takes_the_first_branch():
    seen = {(one.size, queue) for one, queue in entered(by_size(qt.Empirical([1, 2.5, 3]), 2.5))}
    assert seen == {(1, "fast"), (2.5, "fast"), (3, "slow")}


@pytest.mark.parametrize(
    ("size", "law"),
    [
        (qt.Exponential(mean=2), stats.expon(scale=2)),
        (qt.Gamma(2, 4), stats.gamma(0.25, scale=8)),
        (qt.Gamma(2, 0.01), stats.gamma(100, scale=0.02)),
        (stats.lognorm(1), stats.lognorm(1)),
        (stats.pareto(3), stats.pareto(3)),
    ],
)
def test_each_band_of_sizes_is_an_m_g_1_queue(size, law):
    W = 0
    for low, high in ((law.support()[0], 2.2), (2.2, math.inf)):
        share, mean, square = (
            integrate.quad(lambda x, k=k: x**k * law.pdf(x), low, high)[0] for k in range(3)
        )
        W += mean + share * 0.4 * square / 2 / (1 - 0.4 * mean)
    theory = qt.predict(by_size(size, 2.2, lam=0.4))
    assert theory.exact and [part.W for part in (theory, theory["jobs"])] == pytest.approx([W, W], rel=1e-6)
    assert theory["r"].shares["fast"] == pytest.approx(law.cdf(2.2))


def test_a_run_by_size_covers_its_theory():
    model = by_size(qt.Exponential(mean=2), 2.5)
    model.set("slow", waiting_places=2)
    theory, result = qt.predict(model), qt.simulate(model, customers=10_000, seed=1)
    assert theory.exact and covers(result.W, theory.W) and covers(result.blocking, theory.blocking)


@pytest.mark.parametrize(
    ("cutoffs", "words"),
    [([1, 2], "2 cutoffs for 2 branches"), (None, "0 cutoffs"), ([2, 1], "each above"), ("2", "a list")],
)
def test_bad_cutoffs_are_refused_with_the_cause(cutoffs, words):
    model = by_size(1, 2)
    with pytest.raises(ValueError, match=words):
        model.set("r", cutoffs=cutoffs)
        model.checked()


def test_a_lab_has_sliders_for_both():
    lab = qt.Lab(web_and_batch(), views=["trace"])
    lab.r_weight_fast_batch = 2
    assert lab.model.given_weights("r")["fast"] == {"web": 3, "batch": 2}
    lab = qt.Lab(by_size(qt.Exponential(mean=2), 2.5), views=["trace"])
    lab.r_cutoff_fast = 3
    assert lab.model["r"].cutoffs == (3,)


def test_a_lone_customer_has_a_size_of_each_band_as_often_as_any_other():
    nobody, few = (qt.predict(by_size(qt.Exponential(mean=1), 1.5, lam)) for lam in (0, 1e-9))
    assert nobody.exact and pytest.approx(few.W) == nobody.W and nobody.L == 0
    for name in ("fast", "slow"):
        assert pytest.approx(few[name].W) == nobody[name].W
