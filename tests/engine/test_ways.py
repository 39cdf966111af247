"""A router that looks down a branch sees its station, and those on their way there."""

import math

import pytest

import qteach as qt

COMPARING = ["shortest-queue", "two-choices"]


def least(branches, rng):
    return min(branches, key=lambda branch: (branch.length, rng.random()))


def two_branches(policy, delay=None, places=None, lam=1.6, **options):
    model = qt.Model()
    model.generator("arrivals", rate=lam)
    model.router("split", policy, **options)
    model.connect("arrivals", "split")
    for name in "ab":
        model.queue(name, places)
        model.server(f"server {name}", rate=1)
        if delay is not None:
            model.delay(f"way {name}", delay)
        model.connect("split", *([] if delay is None else [f"way {name}"]), name, f"server {name}")
    return model


@pytest.mark.parametrize("policy", ["shortest-queue", least])
def test_a_short_delay_does_not_hide_the_station_behind_it(policy, sized):
    W = qt.simulate(two_branches(policy, delay=0.001), customers=sized(8000, 30_000), seed=1).W
    assert W.low < 2.957 < W.high < 3.3  # The Markov chain of two queues gives 2.956.


def test_a_short_delay_changes_little_under_two_choices_or_skipping():
    for policy, places in [("two-choices", None), ("wrr", 2)]:
        plain, delayed = (
            qt.simulate(two_branches(policy, delay, places), customers=10_000, seed=1)
            for delay in (None, 1e-6)
        )
        assert delayed.W.mean == pytest.approx(plain.W.mean, rel=0.03)
        assert delayed.blocking.mean == pytest.approx(plain.blocking.mean, rel=0.05)
    assert math.isnan(qt.predict(two_branches("wrr", 1e-6, 2)).blocking)


def test_those_on_their_way_count_once():
    seen = []

    def first(branches, rng):
        seen.append((branches[0].length, sim.inside))
        return branches[0]

    model = two_branches(first, delay=3, places=1, lam=0.9)
    model.set("a", when_full="hold")
    sim = qt.Simulation(model, seed=1)
    sim.run(300)
    assert all(length == inside for length, inside in seen) and max(seen)[0] > 5


def test_one_who_is_held_for_a_branch_counts_in_it():
    seen = []

    def watch(branches, rng):
        seen.append(branches[0].length)
        return branches[0]

    model = qt.Model()
    model.generator("arrivals", interarrival=qt.Replay([1, 1, 1]))
    model.queue("before")
    model.server("feeders", service=qt.Fixed(0.1), count=3)
    model.router("split", watch)
    model.queue("after", 0, when_full="hold")
    model.server("slow", service=qt.Fixed(100))
    model.connect("arrivals", "before", "feeders", "split", "after", "slow")
    qt.Simulation(model, seed=1).run()
    assert seen == [0, 1, 2]


@pytest.mark.parametrize("policy", COMPARING)
def test_a_weight_of_zero_closes_a_branch(policy):
    model = two_branches(policy, lam=0.5, weights=[1, 0])
    result, theory = qt.simulate(model, customers=10_000, seed=1), qt.predict(model)
    assert result["split"].shares["b"].mean == 0 and result["split"].shares["b"].reliable
    assert theory.exact and pytest.approx(2) == theory.W and result.W.low < 2 < result.W.high
    assert not qt.predict(two_branches(policy, lam=1.6, weights=[1, 0])).stable


@pytest.mark.parametrize("policy", COMPARING)
def test_a_branch_closes_and_opens_in_mid_run(policy):
    sim = qt.Simulation(two_branches(policy, delay=0.5), seed=1)
    sim.run(50)
    sim.set("split", weights=[0, 1])
    before = sim["split"].accepted[0]
    sim.run(100)
    assert sim["split"].accepted[0] == before
    sim.set("split", weights=[1, 1])
    sim.run(110)
    assert sim["split"].accepted[0] > before
