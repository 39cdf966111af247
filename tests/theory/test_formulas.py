"""The formulas against independent figures.

reference.json was computed with GNU Octave's queueing package 1.2.7 and confirmed with mpmath. Each case
names its source. The corners are checked here against the textbook forms, carried to 120 digits.
"""

import json
import math
from pathlib import Path

import mpmath
import numpy as np
import pytest
from mpmath import mpf

import qteach as qt
from qteach import theory

CASES = json.loads(Path(__file__).with_name("reference.json").read_text(encoding="utf-8"))


def close(expected):
    return pytest.approx(expected, rel=1e-9, abs=1e-300)


@pytest.fixture(autouse=True)
def many_digits():
    with mpmath.workdps(120):
        yield


def test_the_reference_file_is_whole():
    assert len(CASES) == 64


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["model"])
def test_reference_values(case):
    found = getattr(theory, case["model"].removesuffix("_mm1k"))(**case["inputs"])
    for name, expected in case["expected"].items():
        if name == "value":
            value = found
        elif name.endswith("_total"):
            value = getattr(found, name.removesuffix("_total"))
        elif isinstance(expected, list):
            value = [getattr(station, name) for station in found.stations]
        else:
            value = getattr(found, name)
        assert value == close(expected), name


def textbook_weights(lam, mu, c, K):
    weights = [mpf(1)]
    for n in range(1, K + 1):
        weights.append(weights[-1] * mpf(lam) / mpf(mu) / min(n, c))
    return weights


@pytest.mark.parametrize("rho", [1e-12, 1e-4, 0.5, 1 - 1e-9, 1, 1 + 1e-9, 1.5, 1e9])
@pytest.mark.parametrize(("c", "K"), [(1, 1), (1, 10), (1, 3000), (7, 7), (400, 900)])
def test_finite_queues_keep_their_digits(rho, c, K):
    mu = 0.7
    lam = rho * c * mu
    weights = textbook_weights(lam, mu, c, K)
    total = mpmath.fsum(weights)
    L = mpmath.fsum(n * w for n, w in enumerate(weights)) / total
    Lq = mpmath.fsum(n * w for n, w in enumerate(weights[c:])) / total
    throughput = lam * mpmath.fsum(weights[:-1]) / total
    found = theory.mmck(lam, mu, c, K)
    expected = [L, Lq, L / throughput, Lq / throughput, weights[-1] / total, throughput, weights[1] / total]
    figures = [found.L, found.Lq, found.W, found.Wq, found.blocking, found.throughput, found.probability(1)]
    assert figures == close([float(value) for value in expected])


@pytest.mark.parametrize("rho", [1e-12, 0.3, 0.999, 1 - 1e-9])
@pytest.mark.parametrize("c", [1, 3, 600])
def test_unlimited_queues_keep_their_digits(rho, c):
    mu = 0.7
    lam = rho * c * mu
    weights, load = textbook_weights(lam, mu, c, c), mpf(lam) / c / mpf(mu)
    total = mpmath.fsum(weights[:-1]) + weights[-1] / (1 - load)
    Wq = weights[-1] / (1 - load) / total / (c * mpf(mu) - lam)
    found = theory.mmc(lam, mu, c)
    assert [found.Wq, found.L] == close([float(Wq), float(lam * (Wq + 1 / mpf(mu)))])
    assert found.probability(c + 5) == close(float(weights[-1] * load**5 / total))


@pytest.mark.parametrize("t", [1e-12, 1e-5, 0.3, 7, 200])
@pytest.mark.parametrize(("lam", "c", "K"), [(0.9, 1, 5), (3, 2, 6), (1e3, 1, 3), (1e-9, 1, 2)])
def test_the_transient_matches_the_matrix_exponential(lam, c, K, t):
    rates = mpmath.zeros(K + 1)
    for n in range(K):
        rates[n, n + 1], rates[n + 1, n] = lam, min(n + 1, c)
    for n in range(K + 1):
        rates[n, n] = -mpmath.fsum(rates[n, :])
    with mpmath.workdps(40):
        row = mpmath.expm(rates * t)[0, :]
    assert theory.transient(lam, 1, t, c, K) == close(float(sum(n * p for n, p in enumerate(row))))


def test_the_transient_starts_empty_and_ends_at_the_steady_state():
    assert theory.transient(0.9, 1, [0, 1e9]).tolist() == close([0, 9])
    assert theory.transient(0.9, 1, 100) == pytest.approx(6.44, abs=0.005)


def test_an_overloaded_transient_grows_at_the_excess_rate():
    early, late = theory.transient(2, 1, [500, 600])
    assert late - early == pytest.approx(100, rel=1e-6)


def test_a_huge_overloaded_buffer_stays_nearly_full():
    found = theory.mm1k(3, 2, 2000)
    assert [found.blocking, found.L] == close([1 / 3, 1998])


def test_large_call_centres():
    assert theory.erlang_c(487, 500) == pytest.approx(0.446475, abs=5e-7)
    assert theory.mmc(10, 4, 3).Wq == pytest.approx(0.35112, abs=5e-6)
    assert theory.erlang_b([8, 80], [10, 100]) == pytest.approx([0.1217, 0.0040], abs=5e-5)
    assert theory.erlang_b(3, 0) == 1


@pytest.mark.parametrize(
    "found",
    [theory.mm1(1, 1), theory.mmc(15.9, 1, 14), theory.mg1(2, 1, 0), theory.gm1(qt.Fixed(1), 1)],
)
def test_overload_has_no_steady_state(found):
    assert not found.stable
    assert found.L == found.Lq == found.W == found.Wq == math.inf
    assert found.utilisation == 1


@pytest.mark.parametrize("found", [theory.mm1(0, 4), theory.mm1k(0, 4, 1), theory.mg1(0, 4, 3)])
def test_with_no_arrivals_a_lone_customer_meets_only_the_service(found):
    assert (found.L, found.Wq, found.W, found.blocking) == (0, 0, 0.25, 0)


def test_a_curve_is_one_call():
    found = theory.mm1k(np.array([[5], [10], [12]]), 10, [1, 9])
    assert found.blocking.shape == (3, 2)
    assert found.blocking[1].tolist() == close([1 / 2, 1 / 10])
    assert theory.mm1(9, 10).probability(range(3)).tolist() == close([0.1, 0.09, 0.081])


def test_the_time_in_an_mm1_is_exponential():
    queue = theory.mm1(0.9, 1)
    assert queue.percentile([50, 99]).tolist() == close([10 * math.log(2), 10 * math.log(100)])
    assert queue.tail(25) == close(math.exp(-2.5))


@pytest.mark.parametrize("lam", [0.5, 2, 2 + 1e-10, 2.9])  # At 2 the textbook form divides by zero.
def test_the_tail_of_an_mmc_adds_up_to_its_mean(lam):
    from scipy.integrate import quad

    queue = theory.mmc(lam, 1, 3)
    assert quad(queue.tail, 0, 500, limit=200)[0] == pytest.approx(queue.W, rel=1e-7)
    assert queue.tail(queue.percentile(90)) == close(0.1)


@pytest.mark.parametrize("rho", [0.05, 0.5, 0.9999])
def test_dm1_matches_lamberts_function(rho):
    sigma = -rho * mpmath.lambertw(-mpmath.exp(-1 / mpf(rho)) / rho)
    assert theory.gm1(qt.Fixed(1 / rho), 1).Wq == close(float(sigma / (1 - sigma)))


def test_gm1_takes_any_distribution():
    from scipy import stats

    assert close(10) == theory.gm1(qt.Exponential(0.9), 1).W
    assert close(theory.gm1(qt.Gamma(1.25, 0.5), 1).W) == theory.gm1(stats.gamma(2, scale=0.625), 1).W
    assert close(theory.gm1(qt.Fixed(2), 1).W) == theory.gm1(qt.Empirical([2, 2]), 1).W


def test_kingman_scales_the_markov_wait_by_the_variability():
    assert theory.kingman(10, 4, 2, 4, c=3).Wq == close(3 * theory.mmc(10, 4, 3).Wq)


def test_an_overloaded_jackson_station_passes_on_only_its_capacity():
    found = theory.jackson([5, 0], [1, 2], [[0, 1], [0, 0]])
    assert (found.stable, found.W) == (False, math.inf)
    assert [found.throughput, found.stations[1].L] == close([1, 1])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: theory.mm1(-1, 1), "lam is -1.*0 or more"),
        (lambda: theory.mm1(1, 0), "mu is 0.*more than 0"),
        (lambda: theory.mm1(math.nan, 1), "lam is nan"),
        (lambda: theory.mm1("9", 10), "lam is '9'"),
        (lambda: theory.mm1([], 10), "empty"),
        (lambda: theory.mm1k(1, 1, 0), "K.* is 0.*1 or more"),
        (lambda: theory.mm1k(1, 1, 2.5), "whole number"),
        (lambda: theory.mm1k(1, 1, 10**9), "at most 1,000,000"),
        (lambda: theory.mmck(1, 1, 3, 2), "in service too.*3 or more"),
        (lambda: theory.mmc(1, 1, 10**6), "at most 10,000"),
        (lambda: theory.mm1k(1, 1, 5).percentile(50), "no limit"),
        (lambda: theory.transient(1, 1, 1e9), "too far ahead"),
        (lambda: theory.transient(1, 2, -1), "t is -1"),
        (lambda: theory.jackson([1], [2], [[1]]), "nobody leaves"),
        (lambda: theory.jackson([1, 0], 2, [[0.7, 0.7], [0, 0]]), "Row 0.*1.4"),
        (lambda: theory.jackson([1, 0], [2], [[0]]), "one entry for each"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
