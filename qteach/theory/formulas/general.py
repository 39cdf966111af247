"""Queues whose arrivals or service are not exponential."""

import math
from typing import Any

from numpy.typing import ArrayLike

from ...model.distributions import Distribution, distribution
from ...model.distributions.scipy_laws import NEARLY, TOLERANCE
from ...model.inputs.values import number, warn
from .markov import birth_death, erlang_c
from .station import StationFigures, checked, elementwise

MOST_DOUBT = 0.18  # See `kingman_holds`.


def two_moments(lam: float, mu: float, c: int, variability: float) -> StationFigures:
    """M/M/c, with waits in proportion to the mean of the two squared coefficients of variation."""
    plain = birth_death(lam, mu, c, None)
    return (
        StationFigures.from_wait(lam, mu, c, plain.Wq and plain.Wq * variability) if plain.stable else plain
    )


def kingman_holds(gaps: Distribution, service: Distribution, c: int) -> bool:
    """Whether Kingman's wait is within a quarter of the truth, as benchmarks/approximations.py measures.

    It is exact in heavy traffic, and for Poisson arrivals at one server or at exponential ones. So its error
    grows with the chance of finding a server free, and with how unlike the exponential the times are.
    """
    unlike = _unlikeness(gaps) + (0.5 * _unlikeness(service) if c > 1 else 0)
    free = 1 - erlang_c(gaps.rate * service.mean, c)
    return bool(
        free * unlike <= MOST_DOUBT * (gaps.scv + min(service.scv, 1)) and gaps.scv + service.scv < math.inf
    )


def _unlikeness(time: Distribution) -> float:
    """Two moments say less of a shape that is not a gamma's."""
    return abs(time.scv - 1) + (0 if time.is_gamma else (1 + time.scv) / 2)


def kingman(
    lam: ArrayLike, mu: ArrayLike, arrival_scv: ArrayLike, service_scv: ArrayLike, c: ArrayLike = 1
) -> StationFigures:
    """Kingman's approximation for G/G/1, and Allen and Cunneen's form of it for c servers.

    An scv is a squared coefficient of variation: variance / mean².

    >>> round(kingman(0.9, 1, arrival_scv=0.5, service_scv=0.5).Wq, 9)
    4.5
    """

    def formula(
        lam: object, mu: object, arrival_scv: object, service_scv: object, c: object
    ) -> StationFigures:
        total = number(arrival_scv, "The scv of the arrivals") + number(service_scv, "The scv of service")
        lam, mu, c, _ = checked(lam, mu, c)
        return two_moments(lam, mu, c, total / 2)

    return elementwise(formula, lam, mu, arrival_scv, service_scv, c)


def mg1(lam: ArrayLike, mu: ArrayLike, scv: ArrayLike) -> StationFigures:
    """Poisson arrivals and any service with that `scv`: the Pollaczek-Khinchine formula.

    >>> mg1(0.9, 1, scv=[0, 1, 4]).Wq.round(9).tolist()
    [4.5, 9.0, 22.5]
    """
    return kingman(lam, mu, 1, scv)  # With Poisson arrivals and one server, Kingman's form is exact.


def gm1(interarrival: Any, mu: ArrayLike) -> StationFigures:
    """Independent gaps from the distribution `interarrival`, and one exponential server.

    >>> from qteach import Fixed
    >>> round(gm1(Fixed(2), mu=1).W, 4)
    1.255
    """
    gaps = distribution(interarrival, "gm1: interarrival", numbers=False)
    gaps.refuse_negative("gm1")

    def formula(mu: object) -> StationFigures:
        station, is_exact = checked_gm1(gaps, checked(gaps.rate, mu)[1])
        if not is_exact:
            outcome = "nan" if math.isnan(station.Wq) else "approximate"
            warn(f"gm1: the integral over {gaps!r} missed its tolerance, so the result is {outcome}.")
        return station

    return elementwise(formula, mu)


def checked_gm1(gaps: Distribution, mu: float) -> tuple[StationFigures, bool]:
    """G/M/1, and whether a rougher integral over the gaps gives the same wait. If not nearly, it is nan."""
    if gaps.rate >= mu:
        return StationFigures.overloaded(mu, 1), gaps.has_sure_moments
    if gaps.rate == 0:
        return StationFigures.from_wait(0, mu, 1, 0), True
    wait = _gm1_wait(gaps, mu, rough=False)
    rough = wait if gaps.is_gamma else _gm1_wait(gaps, mu, rough=True)
    agree = math.isclose(wait, rough, rel_tol=TOLERANCE, abs_tol=1e-12 / mu)
    if not agree and not math.isclose(wait, rough, rel_tol=NEARLY):
        wait = math.nan
    return StationFigures.from_wait(gaps.rate, mu, 1, wait), agree and gaps.has_sure_moments


def _gm1_wait(gaps: Distribution, mu: float, rough: bool) -> float:
    """An arrival waits with probability σ, the root of σ = E[exp(−μ(1 − σ) gap)] below 1."""
    low, high = 0.0, 1.0  # Around 1 − σ, which keeps its digits in heavy traffic.
    while high - low > 1e-14 * high:
        if high < 1e-30:  # No root was found.
            return math.nan
        free = (low + high) / 2
        if -math.expm1(gaps.log_laplace(mu * free, rough)) > free:
            low = free
        else:
            high = free
    return math.exp(gaps.log_laplace(mu * high, rough)) / (mu * high)
