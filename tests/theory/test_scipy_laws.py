"""Theory over scipy's distributions, against closed forms written out here."""

import math
import warnings

import numpy as np
import pytest
from scipy import optimize, stats

import qteach as qt


def queue(lam=1, mu=1, gaps=None, service=None):
    model = qt.Model.single_queue(lam, mu)
    if gaps is not None:
        model.set("arrivals", interarrival=gaps)
    if service is not None:
        model.set("server", service=service)
    return model


def gm1_delay(laplace, mu):
    sigma = optimize.brentq(lambda x: laplace(mu * (1 - x)) - x, 0, 0.99, xtol=1e-14)
    return 1 / (mu * (1 - sigma))


def pollaczek_khinchine(lam, mean, variance):
    return lam * (variance + mean**2) / (2 * (1 - lam * mean))


def near(estimate, truth):
    """Two half-widths are over four standard errors."""
    return abs(estimate.mean - truth) < estimate.high - estimate.low


@pytest.mark.parametrize(("p", "W"), [(0.5, 6.03), (1e-3, 3998.0), (1e-4, 39_998), (1e-6, 3_999_998)])
def test_geometric_gaps_of_any_length_give_the_closed_form(p, W):
    found = qt.predict(queue(mu=1.25 * p, gaps=stats.geom(p)))
    expected = gm1_delay(lambda s: p / (math.expm1(s) + p), 1.25 * p)
    assert found.exact and pytest.approx(expected, rel=1e-6) == found.W
    assert expected == pytest.approx(W, abs=0.2)


@pytest.mark.parametrize(
    ("gaps", "laplace"),
    [
        (stats.poisson(5000), lambda s: math.exp(5000 * math.expm1(-s))),
        (stats.nbinom(2, 0.0005), lambda s: (0.0005 / (1 - 0.9995 * math.exp(-s))) ** 2),
        (stats.uniform(1, 2), lambda s: (math.exp(-s) - math.exp(-3 * s)) / (2 * s)),
        (stats.expon(1, 2), lambda s: math.exp(-s) / (1 + 2 * s)),
        (stats.invgauss(2), lambda s: math.exp((1 - math.sqrt(1 + 8 * s)) / 2)),
        (
            stats.rv_discrete(values=([0.5, 9], [0.7, 0.3])),
            lambda s: 0.7 / math.exp(s / 2) + 0.3 / math.exp(9 * s),
        ),
    ],
)
def test_other_gaps_give_their_closed_forms(gaps, laplace):
    mu = 1.4 / gaps.mean()
    found = qt.predict(queue(mu=mu, gaps=gaps))
    assert found.exact and pytest.approx(gm1_delay(laplace, mu), rel=1e-6) == found.W


def test_an_integral_that_misses_its_tolerance_is_not_called_exact():
    gaps = stats.rv_histogram(([5, 0, 0, 1], [0, 1, 2, 30, 31]), density=False)
    found = qt.predict(queue(mu=0.3, gaps=gaps))
    assert not found.exact and "tolerance" in found.note
    with pytest.warns(UserWarning, match="missed its tolerance"):
        qt.theory.gm1(gaps, 0.3)


@pytest.mark.parametrize(
    ("service", "mean", "variance"),
    [
        (stats.rv_discrete(values=([1, 3], [0.5, 0.5])), 2, 1),
        (stats.rv_discrete(values=([0.5, 2.5], [0.5, 0.5]))(loc=0.25), 1.75, 1),
        (stats.poisson(1, loc=0.5), 1.5, 1),
        (stats.rv_histogram(([1, 1], [0, 1, 2])), 1, 1 / 3),
        (stats.Uniform(a=1, b=3), 2, 1 / 3),
        (2 * stats.make_distribution(stats.gamma)(a=0.5), 1, 2),
        (
            stats.Mixture([stats.Uniform(a=0, b=1), stats.Uniform(a=4, b=5)], weights=[0.75, 0.25]),
            1.5,
            3 + 1 / 12,
        ),
    ],
)
def test_every_kind_of_scipy_distribution_serves(service, mean, variance):
    model, wait = queue(lam=0.25, service=service), pollaczek_khinchine(0.25, mean, variance)
    found = qt.predict(model)
    assert found.exact and found.Wq == pytest.approx(wait, rel=1e-6)
    assert near(qt.simulate(model, 20_000, seed=1).Wq, wait)


@pytest.mark.parametrize(("make", "mean"), [(stats.norm, 5), (stats.norm, 4), (stats.norm, 2.6), (None, 3)])
def test_a_negligible_negative_tail_is_cut_alike_in_theory_and_simulation(make, mean):
    with pytest.warns(UserWarning, match="cut off at 0, which leaves out one value in"):
        model = queue(lam=0.15, service=make(mean, 1) if make else stats.Normal(mu=mean, sigma=1))
    cut = stats.truncnorm(-mean, math.inf, mean, 1)
    found = qt.predict(model)
    assert found.exact and "cut off at 0" in found.note
    assert found.Wq == pytest.approx(pollaczek_khinchine(0.15, cut.mean(), cut.var()), rel=1e-6)
    for engine in ("auto", "events"):
        assert near(qt.simulate(model, 10_000, seed=1, engine=engine)["server"].W, cut.mean())
    assert model["server"].time.draw(np.random.default_rng(1), 0, 1_000_000).min() >= 0


def test_a_tail_that_no_run_could_meet_is_cut_in_silence():
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert "cut" not in qt.predict(queue(lam=0.05, service=stats.norm(10, 1))).note


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (qt.Exponential(1), qt.Gamma(1, 1)),
        (qt.Exponential(rate=1), stats.expon()),
        (qt.Gamma(1, 0.5), stats.erlang(2, scale=0.5)),
        (qt.Fixed(1), qt.Empirical([1, 1])),
        (qt.Empirical([0.5, 1.5]), qt.Empirical([1.5, 0.5, 0.5, 1.5])),
        (qt.Empirical([0.5, 1.5]), stats.rv_discrete(values=([0.5, 1.5], [0.5, 0.5]))),
        (stats.lognorm(0.5), stats.lognorm(s=0.5)),
    ],
)
def test_servers_with_one_law_are_alike_however_it_is_written(by_formulas, one, other):
    pair = queue(service=one)
    pair.server("second", service=other)
    pair.connect("queue", "second")
    pooled = queue(service=one)
    pooled.set("server", count=2)
    assert pair["server"].time == pair["second"].time
    assert hash(pair["server"].time) == hash(pair["second"].time)
    found, expected = by_formulas(pair), by_formulas(pooled)
    assert (found.exact, found.note) == (expected.exact, expected.note)
    assert pytest.approx(expected.W, nan_ok=True) == found.W


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (qt.Empirical([0, 2]), qt.Exponential(1)),
        (qt.Empirical([1, 1, 4]), qt.Empirical([0, 3, 3])),
        (qt.Replay([1, 2]), qt.Replay([2, 1])),
        (qt.Replay([1, 2]), qt.Empirical([1, 2])),
    ],
)
def test_the_same_mean_and_variance_do_not_make_one_law(one, other):
    assert (one.mean, one.scv) == pytest.approx((other.mean, other.scv))
    assert one != other
