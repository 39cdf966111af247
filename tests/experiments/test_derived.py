"""Intervals for functions of the figures."""

import math

import pytest

import qteach as qt
from qteach.experiments.derived import Derived

MODEL = qt.Model.single_queue(lam=8, mu=10, K=8)
FUNCTIONS = {
    "a cost": lambda f: 50 * f.L + 400 * f.blocking,
    "a difference of two that move together": lambda f: f.W - f.Wq,
    "a ratio": lambda f: f.throughput / f.W,
    "a loss": lambda f: -f.L,
    "a curve at its lowest": lambda f: (f.W - qt.predict(MODEL).W) ** 2,
    "a steep curve": lambda f: math.exp(12 * f.L),
}


@pytest.fixture(scope="module")
def results():
    return [qt.simulate(MODEL, 3000, seed=seed, progress=False) for seed in range(150)]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_intervals_hold_the_truth(results, name):
    truth = FUNCTIONS[name](qt.predict(MODEL))
    found = [Derived(result, FUNCTIONS[name]).estimate for result in results]
    missed = sum(e.reliable and not e.low <= truth <= e.high for e in found)
    assert missed <= 17  # 5 % of 150 is 7.5, with a standard deviation of 2.7.
    if "curve" not in name:
        assert sum(e.reliable for e in found) > 140


def test_each_run_s_value_cancels_the_noise_that_two_figures_share(results):
    result = results[0]
    service = Derived(result, lambda f: f.W - f.Wq).estimate
    assert service.high - service.low < (result.W.high - result.W.low) / 2


@pytest.mark.parametrize(("lam", "K"), [(8, 8), (9.5, None), (3, 30)])
def test_a_multiple_of_one_figure_is_never_surer_than_that_figure(lam, K):
    result = qt.simulate(qt.Model.single_queue(lam, 10, K=K), 3000, seed=1, progress=False)
    for name in ("W", "blocking"):
        own, found = 60 * result.figures[name], Derived(result, lambda f, n=name: 60 * getattr(f, n)).estimate
        assert (found.mean, found.high) == pytest.approx((own.mean, own.high)) and found.low <= own.low + 1e-9
        assert (found.reliable, found.is_bound) == (own.reliable, own.is_bound)


def test_a_threshold_amid_the_runs_is_unreliable(results):
    result = results[0]
    assert not Derived(result, lambda f: float(result.W.mean < f.W)).estimate.reliable
    partly = Derived(result, lambda f: f.W if result.W.mean < f.W else math.nan).estimate
    assert not partly.reliable and math.isnan(partly.high)
