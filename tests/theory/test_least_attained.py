"""Theory for the discipline "las", against known figures and a quadrature that shares no code with it."""

import math

import pytest
from pytest import approx
from scipy import integrate, stats

import qteach as qt


def station(rate=0.8, service=None, count=1, **queue):
    model = qt.Model()
    model.generator("jobs", rate=rate)
    model.queue("queue", discipline="las", **queue)
    model.server("server", service=service or qt.Exponential(1), count=count)
    model.connect("jobs", "queue", "server")
    return model


def two_classes():
    model = station(0.3)
    model.set("jobs", size=qt.Exponential(mean=0.5))
    model.generator("long", rate=0.25, size=qt.Gamma(2, 0.5))
    model.connect("long", "queue")
    model.set("server", speed=1)
    return model


TWO_CLASSES = [(0.3, stats.expon(scale=0.5)), (0.25, stats.gamma(2, scale=1))]


def time_of_length(x, classes):
    """`classes` holds each one's rate and distribution."""

    def longer(t):
        return sum(rate * law.sf(t) for rate, law in classes)

    load = integrate.quad(longer, 0, x)[0]
    squares = integrate.quad(lambda t: 2 * t * longer(t), 0, x)[0]
    return squares / (2 * (1 - load) ** 2) + x / (1 - load)


def mean_time(law, classes):
    """Over the square root of the length, which smooths a density that is infinite at 0."""

    def weighted(root):
        return time_of_length(root**2, classes) * law.pdf(root**2) * 2 * root

    return integrate.fixed_quad(lambda roots: list(map(weighted, roots)), 0, law.isf(1e-12) ** 0.5, n=40)[0]


@pytest.mark.parametrize(
    ("service", "W"),
    [
        (qt.Gamma(1, 4), approx(4.422, abs=5e-4)),
        (qt.Exponential(1), approx(5, rel=1e-6)),
        (qt.Fixed(1), approx((1 - 0.8 / 2) / (1 - 0.8) ** 2)),
    ],
)
def test_the_known_figures_at_a_load_of_four_fifths(service, W):
    theory = qt.predict(station(0.8, service))
    assert (theory.W, theory.exact, theory.note) == (W, True, "M/G/1 under LAS.")
    assert theory["queue"].utilisation == approx(0.8)


@pytest.mark.parametrize(("rate", "scv"), [(0.8, 4), (0.5, 0.25)])
def test_it_agrees_with_a_quadrature(rate, scv):
    law = stats.gamma(1 / scv, scale=scv)
    assert approx(mean_time(law, [(rate, law)]), rel=1e-4) == qt.predict(station(rate, qt.Gamma(1, scv))).W


def test_each_class_has_its_own_time():
    theory = qt.predict(two_classes())
    for name, (_, law) in zip(["jobs", "long"], TWO_CLASSES, strict=True):
        assert theory[name].exact and approx(mean_time(law, TWO_CLASSES), rel=1e-5) == theory[name].W


def test_the_curve_by_size_is_the_time_of_each_length():
    lengths, times = qt.predict(two_classes()).by_size.in_bins((0.5, 0.51, 3.0, 3.01))
    assert times[1::2] == approx([time_of_length(x, TWO_CLASSES) for x in lengths[1::2]], rel=1e-4)


def closed():
    model = qt.Model()
    model.population("users", 3, think=2)
    model.queue("queue", discipline="las")
    model.server("server", service=qt.Gamma(1, 4))
    model.connect("users", "queue", "server")
    return model


@pytest.mark.parametrize(
    "model",
    [
        station(service=qt.Gamma(1, 4), count=2),
        station(service=qt.Gamma(1, 4), waiting_places=3),
        station(patience=qt.Exponential(1)),
        station(balking=lambda n: n / (n + 1)),
        closed(),
    ],
)
def test_the_formulas_of_processor_sharing_do_not_take_it(model):
    theory = qt.predict(model)
    assert math.isnan(theory.W) and not theory.exact and theory.note.startswith("No formula")


def test_what_leaves_it_is_not_poisson():
    model = station(service=qt.Gamma(1, 4))
    model.queue("next")
    model.server("clerk", rate=2)
    model.connect("server", "next", "clerk")
    theory = qt.predict(model)
    assert theory["queue"].exact and math.isnan(theory["next"].W)


def test_in_overload_it_has_no_steady_state():
    theory = qt.predict(station(1.2))
    assert not theory.stable and math.inf == theory.L
