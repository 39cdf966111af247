"""The share of the time with each number, from theory and from runs."""

import math
import pickle

import numpy as np
import pytest
from scipy import stats

import qteach as qt


def network():
    """With a loop, a delay and two classes, all of which the array path takes."""
    model = qt.Model.single_queue(lam=0.3, mu=2)
    model.generator("others", rate=0.3)
    model.delay("walk", 1)
    model.queue("second")
    model.server("pair", rate=1, count=2)
    model.router("again", weights=[1, 3])
    model.sink("out")
    model.connect("others", "queue", "server", "walk", "second", "pair", "again", "queue")
    model.connect("again", "out")
    return model


def test_theory_has_the_product_form_for_a_station_and_for_the_whole():
    theory = qt.predict(network())
    numbers = np.arange(12)
    first, second = qt.theory.mm1(0.8, 2).probability(numbers), qt.theory.mmc(0.8, 1, 2).probability(numbers)
    whole = np.convolve(np.convolve(first, second), stats.poisson(0.8).pmf(numbers))[:12]
    assert theory["queue"].probability(numbers) == pytest.approx(first)
    assert theory.probability(numbers) == pytest.approx(whole) and theory.probability(10**9) == 0


def test_theory_gives_nan_where_it_has_none_and_can_still_be_pickled():
    model = qt.Model.single_queue(lam=0.8, mu=1)
    model.set("server", service=qt.Fixed(1))
    assert math.isnan(pickle.loads(pickle.dumps(qt.predict(model))).probability(1))
    assert math.isnan(qt.predict(qt.Model.single_queue(2, 1)).probability(1))
    model.set("server", service=qt.Gamma(1, 0.5))
    assert qt.predict(model).probability(0) == pytest.approx(0.2)


@pytest.mark.parametrize("model", [network(), qt.Model.single_queue(lam=1.2, mu=1, K=4)])
@pytest.mark.parametrize("length", [{"customers": 2000}, {"until": 2000, "warmup_fraction": 0}])
def test_both_engines_count_the_very_runs_that_gave_the_other_figures(model, length):
    found = []
    for engine in ("arrays", "events"):
        result = qt.simulate(model, seed=1, engine=engine, **length)
        for part in (result, result["queue"]):
            shares = np.array([one.mean for one in part.probability(range(40))])
            assert [shares.sum(), shares @ np.arange(40)] == pytest.approx([1, part.L.mean])
            found.append(shares)
    assert np.array(found[:2]) == pytest.approx(np.array(found[2:]), abs=1e-9)


def test_intervals_cover_as_often_as_they_claim():
    model = qt.Model.single_queue(lam=0.7, mu=1)
    covered = [
        found.low <= 0.3 * 0.7**n <= found.high
        for seed in range(60)
        for n, found in enumerate(qt.simulate(model, customers=3000, seed=seed).probability(range(16)))
        if found.reliable
    ]
    assert len(covered) > 500 and np.mean(covered) > 0.92


def test_a_number_that_was_never_seen_gets_only_a_bound():
    found = qt.simulate(qt.Model.single_queue(lam=0.5, mu=1), customers=2000, seed=1).probability(25)
    assert found.mean == 0 and not found.reliable and 0.5**26 < found.high < 0.01


def test_a_day_has_the_shares_up_to_its_horizon():
    result = qt.simulate(qt.Model.single_queue(lam=1, mu=1, K=1), horizon=4, seed=1, replications=400)
    empty = 0.5 + (1 - math.exp(-8)) / 16
    assert result.probability(0).reliable and abs(result.probability(0).mean - empty) < 0.04


@pytest.mark.parametrize("n", [-1, 1.5, "2"])
def test_a_bad_number_is_refused(n):
    model = qt.Model.single_queue(lam=1, mu=2)
    for whole in (qt.predict(model), qt.simulate(model, customers=100)):
        with pytest.raises(ValueError, match="The number n"):
            whole.probability(n)
