import math

import numpy as np
import pytest
from scipy import stats

import qteach as qt
from qteach.model.distributions import distribution


@pytest.mark.parametrize(
    ("law", "mean", "scv"),
    [
        (qt.Exponential(rate=4), 0.25, 1),
        (qt.Exponential(mean=4), 4, 1),
        (qt.Fixed(3), 3, 0),
        (qt.Gamma(mean=2, scv=0.25), 2, 0.25),
        (qt.Gamma(mean=2, scv=4).with_rate(2), 0.5, 4),
        (qt.Empirical([1, 1, 4]), 2, 0.5),
        (distribution(stats.uniform(0, 6), "time"), 3, 1 / 3),
        (distribution(stats.poisson(4), "time"), 4, 0.25),
    ],
)
def test_draws_have_the_stated_mean_and_variability(law, mean, scv):
    draws = law.scale * law.draw(np.random.default_rng(1), 0, 100_000)
    assert (law.mean, law.scv) == pytest.approx((mean, scv))
    for values, expected in [(draws, mean), ((draws / mean - 1) ** 2, scv)]:
        assert abs(values.mean() - expected) <= 5 * values.std() / math.sqrt(len(values))


def test_measurements_are_copied():
    times = np.array([1.0, 3.0])
    law = qt.Replay(times)
    times[0] = 99
    assert law.values.tolist() == [1, 3]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: qt.Exponential(), "either rate= or mean="),
        (lambda: qt.Exponential(2, mean=2), "not both"),
        (lambda: qt.Fixed(-1), "0 or more"),
        (lambda: qt.Gamma(0, 1), "more than 0"),
        (lambda: distribution(stats.cauchy(), "time"), "finite"),
        (lambda: distribution(stats.expon, "time"), "parameters filled in"),
        (lambda: distribution(stats.expon(scale=[1, 2]), "time"), "array for a parameter"),
        (lambda: distribution([1, 2], "time"), "Replay, Empirical"),
    ],
)
def test_bad_input_is_named(make, message):
    with pytest.raises(ValueError, match=message):
        make()


@pytest.mark.parametrize("reader", [qt.predict, qt.simulate, lambda model: qt.Simulation(model, 1).run(1000)])
def test_a_negative_time_is_a_clear_error(reader):
    model = qt.Model.single_queue(0.5, 1)
    model.set("server", service=stats.norm(1, 1))
    with pytest.raises(ValueError, match="Server 'server'.*negative.*truncnorm"):
        reader(model)
