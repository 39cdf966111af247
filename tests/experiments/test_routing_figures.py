"""The figures that the lessons on routers and disciplines quote, from simulation."""

import math

import pytest

import qteach as qt


def agrees(estimate, truth):
    """Within five standard errors, from runs precise enough for that to mean something."""
    half = estimate.high - estimate.mean
    return abs(estimate.mean - truth) <= 2.2 * half and half < 0.1 * truth


def fork(policy, lam, rates, places=None, **options):
    model = qt.Model()
    model.generator("arrivals", rate=lam)
    model.router("split", policy, **options)
    model.connect("arrivals", "split")
    for name, mu in zip("ab", rates, strict=True):
        model.queue(name, places)
        model.server(name.upper(), rate=mu)
        model.connect("split", name, name.upper())
    return model


@pytest.mark.parametrize(("share", "W"), [(75, 1.000), (86.6, 0.866)])
def test_the_fast_server_deserves_more_than_its_share_of_the_speed(share, W):
    model = fork("weighted", 2, [3, 1], weights=[share, 100 - share])
    assert pytest.approx(W, abs=5e-4) == qt.predict(model).W
    assert agrees(qt.simulate(model, 50_000, seed=1).W, W)


def test_a_full_branchs_share_falls_below_its_weight():
    model = fork("weighted", 4, [1, 5], places=2, weights=[3, 1])
    found, theory = qt.simulate(model, 10_000, seed=1)["split"], qt.predict(model)["split"]
    assert found.shares["a"].high < 0.75
    assert agrees(found.shares["a"], theory.shares["a"])
    assert agrees(found.passed_rate, theory.passed_rate)
    assert agrees(found.dropped_rate, theory.dropped_rate)


@pytest.mark.parametrize(
    ("model", "customers", "W"),
    [
        (fork("random", 1.6, [1, 1]), 100_000, 5.00),
        (fork("round-robin", 1.6, [1, 1]), 100_000, 3.84),
        (fork("shortest-queue", 1.6, [1, 1]), 25_000, 2.96),
        (qt.Model.single_queue(1.6, 1, c=2), 100_000, 2.78),
        (fork("wrr", 1.6, [1, 1], weights="100 100"), 15_000, 20.7),
    ],
    ids=["random", "round-robin", "shortest queue", "shared queue", "tokens"],
)
def test_equal_shares_do_not_mean_equal_delay(model, customers, W):
    assert agrees(qt.simulate(model, customers, seed=1).W, W)


def test_the_best_split_over_a_link_and_its_detour():
    def detour(share):
        model = fork("weighted", 9, [10, 10], weights=[share, 100 - share])
        model.queue("second hop")
        model.server("relay", rate=10)
        model.connect("B", "second hop", "relay")
        return model

    best = min(range(40, 90), key=lambda share: qt.predict(detour(share)).W)
    assert pytest.approx(0.255, abs=5e-4) == qt.predict(detour(best)).W
    assert agrees(qt.simulate(detour(best), 20_000, seed=1).W, 0.255)


@pytest.mark.parametrize("discipline", ["lifo", "random"])
def test_the_discipline_changes_the_percentiles_and_not_the_mean(discipline):
    model = qt.Model.single_queue(0.7, 1)
    model.set("queue", discipline=discipline)
    found = qt.simulate(model, 10_000, seed=1)
    assert agrees(found.W, 1 / 0.3)
    assert found.percentile(50).high < math.log(2) / 0.3
    assert found.percentile(99).low > math.log(100) / 0.3
