"""A run is not believed until it has forgotten how it started."""

import itertools
import math
from dataclasses import dataclass

import numpy as np
import pytest
from pytest import approx
from scipy import stats

import qteach as qt
from qteach.engine.randomness import remainders
from qteach.model import kinds
from qteach.model.distributions import distribution


def office(members, think):
    model = qt.Model()
    model.population("members", members, think)
    model.queue("queue")
    model.server("server", rate=1)
    model.connect("members", "queue", "server")
    return model


def test_members_with_long_and_uneven_thoughts_start_in_their_steady_state():
    model = office(2000, qt.Gamma(2500, 8))
    assert approx(4.914, abs=1e-3) == qt.predict(model).W
    W = qt.simulate(model, seed=1).W
    assert W.low < 4.914 < W.high < 5.6


@pytest.mark.parametrize("think", [qt.Fixed(2), qt.Gamma(2, 3), qt.Empirical([1, 1, 4]), stats.uniform(0, 4)])
def test_a_remainder_has_the_mean_of_renewal_theory(think):
    law = distribution(think, "think")
    assert remainders(law, np.random.default_rng(1), 100_000).mean() == approx(1 + law.scv, rel=0.02)


def test_members_come_at_their_steady_rate_from_the_first_moment_but_a_day_starts_them_together():
    model = office(1000, qt.Fixed(2000))
    run = qt.Simulation(model, seed=1)
    run.run(until=1000)
    assert run.generated == approx(500, abs=50)
    assert qt.simulate(model, horizon=1000, replications=2, seed=1).L.mean == 0


def balking(chance, lam=2, K=60):
    model = qt.Model.single_queue(lam, 1, K=K)
    model.set("queue", balking=chance)
    return model


def test_a_queue_that_stays_full_once_it_is_full_is_not_reliable_from_empty():
    model = balking(lambda n: 0.8 if n < 20 else 0)
    assert approx(59.0, abs=0.01) == qt.predict(model).L
    result = qt.simulate(model, customers=20_000, seed=1)
    for estimate in (result.L, result.W, result["queue"].utilisation, result.service_level(1)):
        assert not estimate.reliable and "stays crowded" in estimate.note


@pytest.mark.parametrize(("K", "L"), [(2000, 1999), (None, math.inf)])
def test_theory_looks_past_a_valley_that_is_too_deep_to_count(K, L):
    model = balking(lambda n: 0.9 if n < 100 else 0, K=K)
    assert approx(L) == qt.predict(model).L
    assert not qt.simulate(model, customers=5000, seed=1).L.reliable


@pytest.mark.parametrize(
    "model",
    [
        balking(lambda n: n / (n + 1)),
        balking(lambda n: [0, 0.5, 1][n]),
        balking(lambda n: 0.6, K=None),
        office(5, 4),
    ],
)
def test_an_ordinary_model_comes_down_from_a_crowd(model):
    assert qt.simulate(model, customers=10_000, seed=1).L.reliable


def every_third():
    calls = itertools.count()
    return lambda n: float(next(calls) % 3 == 0)


def with_hysteresis():
    is_shut = False

    def chance(n):
        nonlocal is_shut
        is_shut = n >= 20 or (is_shut and n > 5)
        return float(is_shut)

    return chance


@pytest.mark.parametrize("make", [every_third, with_hysteresis])
def test_a_balking_function_with_a_memory_has_no_formula_and_no_reliable_runs(make):
    model = balking(make())
    for theory in [qt.predict(model), qt.predict(model), qt.predict(model, horizon=10)]:
        assert not theory.exact and math.isnan(theory.L) and "different chances" in theory.note
    for result in [qt.simulate(model, customers=2000, seed=1), qt.simulate(model, horizon=20, seed=1)]:
        assert not result.L.reliable and "different chances" in result.L.note


def test_a_kind_of_component_that_is_not_known_is_neither_solved_nor_run():
    @dataclass(frozen=True)
    class Oven(kinds.Delay):
        pass

    model = qt.Model.single_queue(1, 2)
    model.delay("oven", qt.Exponential(1))
    model.connect("server", "oven")
    model.components["oven"] = Oven("oven")
    theory = qt.predict(model)
    assert not theory.exact and math.isnan(theory.W) and "'oven'" in theory.note
    with pytest.raises(ValueError, match="Oven 'oven' is of a kind"):
        qt.simulate(model)
