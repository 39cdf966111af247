"""Queues whose arrivals or service are not exponential."""

import math
from typing import Any

from ..model.distributions import Distribution, distribution
from ..model.scipy_laws import TOLERANCE
from ..model.values import number, warn
from .markov import birth_death
from .station import Station, checked, elementwise


def two_moments(lam: float, mu: float, c: int, K: int | None, variability: float) -> Station:
    """M/M/c/K adjusted by `variability`, the mean of the two squared coefficients of variation.

    Waits grow in proportion to it, and a buffer acts as if it were that many times smaller.
    """
    if K is not None:
        stretch = min(max(variability, 0.01), 1e6)
        places, part = divmod(min((K - c) / stretch, 1e6), 1)
        # Between whole numbers of places, so that a curve against K has no steps.
        small, large = (birth_death(lam, mu, c, c + int(places) + more) for more in (0, 1))
        Wq = (1 - part) * small.Wq + part * large.Wq
        return Station.from_wait(
            lam, mu, c, Wq * stretch, (1 - part) * small.blocking + part * large.blocking
        )
    plain = birth_death(lam, mu, c, None)
    return Station.from_wait(lam, mu, c, plain.Wq and plain.Wq * variability) if plain.stable else plain


def kingman(lam: Any, mu: Any, arrival_scv: Any, service_scv: Any, c: Any = 1) -> Station:
    """Kingman's approximation for G/G/1, and Allen and Cunneen's form of it for c servers.

    An scv is a squared coefficient of variation: variance / mean².

    >>> round(kingman(0.9, 1, arrival_scv=0.5, service_scv=0.5).Wq, 9)
    4.5
    """

    def formula(lam: Any, mu: Any, arrival_scv: Any, service_scv: Any, c: Any) -> Station:
        total = number(arrival_scv, "The scv of the arrivals") + number(service_scv, "The scv of service")
        return two_moments(*checked(lam, mu, c), total / 2)

    return elementwise(formula, lam, mu, arrival_scv, service_scv, c)


def mg1(lam: Any, mu: Any, scv: Any) -> Station:
    """Poisson arrivals and any service with that `scv`: the Pollaczek-Khinchine formula.

    >>> mg1(0.9, 1, scv=[0, 1, 4]).Wq.round(9).tolist()
    [4.5, 9.0, 22.5]
    """
    return kingman(lam, mu, 1, scv)  # With Poisson arrivals and one server, Kingman's form is exact.


def gm1(interarrival: Any, mu: Any) -> Station:
    """Independent gaps from the distribution `interarrival`, and one exponential server.

    >>> from qteach import Fixed
    >>> round(gm1(Fixed(2), mu=1).W, 4)
    1.255
    """
    gaps = distribution(interarrival, "gm1: interarrival", numbers=False)
    gaps.refuse_negative("gm1")

    def formula(mu: Any) -> Station:
        station, is_exact = checked_gm1(gaps, checked(gaps.rate, mu)[1])
        if not is_exact:
            warn(f"gm1: the integral over {gaps!r} missed its tolerance, so the result is approximate.")
        return station

    return elementwise(formula, mu)


def checked_gm1(gaps: Distribution, mu: float) -> tuple[Station, bool]:
    """G/M/1, and whether a rougher integral over the gaps gives the same wait."""
    if gaps.rate >= mu:
        return Station.overloaded(mu, 1), gaps.has_sure_moments
    if gaps.rate == 0:
        return Station.from_wait(0, mu, 1, 0), True
    wait = _gm1_wait(gaps, mu, rough=False)
    agree = gaps.is_gamma or math.isclose(
        wait, _gm1_wait(gaps, mu, rough=True), rel_tol=TOLERANCE, abs_tol=1e-12 / mu
    )
    return Station.from_wait(gaps.rate, mu, 1, wait), agree and gaps.has_sure_moments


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
