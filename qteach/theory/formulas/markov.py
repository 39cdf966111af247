"""The M/M queues. One birth-death core serves them all."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...model.inputs.values import MAX_SERVERS, number, whole
from .balance import balance
from .leaving import ChainRates, solve
from .station import StationFigures, checked, elementwise, spare
from .waits import ExponentialWaits, Waits, WaitsByPlace


def _states(lam: float, mu: float, c: int, K: int | None) -> np.ndarray:
    """P(N = n) up to K. With no limit it stops at c, and the last entry is all of P(N ≥ c)."""
    weights = balance(lam / mu / np.minimum(np.arange(1, (K or c) + 1), c))
    if K is None:
        weights[-1] *= c * mu / spare(lam, mu, c)
    return weights / weights.sum()


def birth_death(lam: float, mu: float, c: int, K: int | None) -> StationFigures:
    """M/M/c/K for plain numbers that have been checked."""
    if K is None:
        if spare(lam, mu, c) <= 0:
            return StationFigures.overloaded(mu, c)
        return StationFigures.from_wait(lam, mu, c, _must_wait(lam, mu, c) / spare(lam, mu, c))
    p = _states(lam, mu, c, K)
    throughput = lam * float(p[:-1].sum())  # Not 1 − P_K, which cancels in deep overload.
    Lq = float(p[c:] @ np.arange(K - c + 1))
    Wq = Lq / throughput if throughput else 0.0
    busy = throughput / mu
    return StationFigures(Lq + busy, Lq, Wq + 1 / mu, Wq, float(p[-1]), throughput, min(busy / c, 1.0), True)


def _must_wait(lam: float, mu: float, c: int) -> float:
    if spare(lam, mu, c) <= 0:
        return 1.0
    return lam / mu if c == 1 else float(_states(lam, mu, c, None)[-1])


def _rates(lam: object, mu: object, c: object, K: object, theta: object = 0) -> ChainRates:
    return ChainRates(*checked(lam, mu, c, K), number(theta, "The rate of giving up theta"))


def _means(*inputs: object) -> StationFigures:
    rates = _rates(*inputs)
    return solve(rates).station if rates.theta else birth_death(rates.lam, rates.mu, rates.c, rates.K)


def waits_of(*inputs: object) -> Waits:
    """The distribution of the wait under FIFO, given λ, μ, c, K and perhaps θ."""
    lam, mu, c, K, theta, _ = rates = _rates(*inputs)
    if theta and (waits := solve(rates).waits):
        return waits
    if K is None:
        return ExponentialWaits(_must_wait(lam, mu, c), spare(lam, mu, c))
    p = _states(lam, mu, c, K)
    return WaitsByPlace(float(p[:c].sum()), p[c:K], c * mu, 0.0)


def _service_level(t: object, *inputs: object) -> float:
    return waits_of(*inputs).service_level(number(t, "The time t"))


def _wait_percentile(percent: object, *inputs: object) -> float:
    return waits_of(*inputs).percentile(number(percent, "The percentile", most=100))


def _probability(n: object, *inputs: object) -> float:
    n = whole(n, "The state n")
    lam, mu, c, K, theta, _ = rates = _rates(*inputs)
    if theta:
        return solve(rates).probability(n)
    if K is not None:
        return float(_states(lam, mu, c, K)[n]) if n <= K else 0.0
    idle = spare(lam, mu, c) / (c * mu)
    if idle <= 0:
        return 0.0
    p = _states(lam, mu, c, None)
    if n < c:
        return float(p[n])
    decay = math.exp((n - c) * math.log1p(-idle)) if idle < 0.5 else (lam / (c * mu)) ** (n - c)
    return float(p[c]) * idle * decay


def _sojourn_inputs(*inputs: object) -> tuple[float, float, float]:
    lam, mu, c, K, theta, _ = _rates(*inputs)
    if theta:
        raise ValueError(
            f"theta is {theta:g}. The distribution of W is given only where nobody gives up. "
            "That of the wait is in service_level and wait_percentile."
        )
    if K is not None:
        raise ValueError(f"K is {K}. The distribution of W is given only for queues with no limit.")
    return mu, spare(lam, mu, c), _must_wait(lam, mu, c)


def _longer_than(t: float, mu: float, drain: float, waits: float) -> float:
    """P(time in system > t): a service, after a wait that is exponential at `drain` for those who wait."""
    gap = abs(drain - mu) * t
    blend = -math.expm1(-gap) / gap if gap else 1.0
    return math.exp(-mu * t) + waits * mu * t * math.exp(-min(mu, drain) * t) * blend


def _tail(t: object, *inputs: object) -> float:
    time = number(t, "The time t")
    mu, drain, waits = _sojourn_inputs(*inputs)
    return min(_longer_than(time, mu, drain, waits), 1.0) if drain > 0 else 1.0


def _percentile(percent: object, *inputs: object) -> float:
    share = 1 - number(percent, "The percentile", most=100) / 100
    mu, drain, waits = _sojourn_inputs(*inputs)
    if drain <= 0 or share == 0:
        return math.inf
    low, high = 0.0, 50 * (1 / mu + 1 / drain)
    for _ in range(100):
        middle = (low + high) / 2
        if _longer_than(middle, mu, drain, waits) > share:
            low = middle
        else:
            high = middle
    return low


@dataclass(frozen=True)
class MarkovStation(StationFigures):
    """An M/M station, for which whole distributions are known as well as means."""

    inputs: tuple[Any, ...] = field(default=(), repr=False)

    def probability(self, n: ArrayLike) -> Any:
        """The share of time with exactly `n` in the system. With no steady state it is 0."""
        return elementwise(_probability, n, *self.inputs)

    def tail(self, t: ArrayLike) -> Any:
        """The probability of more than `t` in the system, first come first served and with no limit."""
        return elementwise(_tail, t, *self.inputs)

    def percentile(self, percent: ArrayLike) -> Any:
        """The time in the system that `percent` out of 100 stay within, under the terms of `tail`."""
        return elementwise(_percentile, percent, *self.inputs)

    def service_level(self, t: ArrayLike) -> Any:
        """The share of all arrivals that are served after a wait of at most `t`, first come first served."""
        return elementwise(_service_level, t, *self.inputs)

    def wait_percentile(self, percent: ArrayLike) -> Any:
        """The wait that `percent` out of 100 of those who are served stay within, in that order."""
        return elementwise(_wait_percentile, percent, *self.inputs)


@dataclass(frozen=True)
class ImpatientStation(MarkovStation):
    """One that prints its abandonment too."""

    abandonment: Any = 0.0


def mmck(lam: ArrayLike, mu: ArrayLike, c: ArrayLike, K: ArrayLike | None) -> MarkovStation:
    """c servers and room for K in all. K=None is no limit.

    >>> round(mmck(3, 2, c=2, K=5).blocking, 4)
    0.0851
    """
    means = elementwise(_means, lam, mu, c, K)
    return MarkovStation(**vars(means), inputs=(lam, mu, c, K))


def mm1(lam: ArrayLike, mu: ArrayLike) -> MarkovStation:
    """One server, no limit: L = ρ/(1 − ρ) and W = 1/(μ − λ).

    >>> mm1([5, 9, 10], 10).W.round(9).tolist()
    [0.2, 1.0, inf]
    """
    return mmck(lam, mu, 1, None)


def mm1k(lam: ArrayLike, mu: ArrayLike, K: ArrayLike | None) -> MarkovStation:
    """One server and room for K in all: P_K = (1 − ρ)ρ^K/(1 − ρ^(K+1)).

    >>> mm1k(10, 10, K=9).blocking
    0.1
    """
    return mmck(lam, mu, 1, K)


def mmc(lam: ArrayLike, mu: ArrayLike, c: ArrayLike) -> MarkovStation:
    """c servers, each of rate mu, on one unlimited queue.

    >>> round(mmc(10, 4, c=3).Wq, 5)
    0.35112
    """
    return mmck(lam, mu, c, None)


def erlang_a(lam: ArrayLike, mu: ArrayLike, c: ArrayLike, theta: ArrayLike) -> MarkovStation:
    """M/M/c, in which each who waits gives up at the rate `theta`. So the mean patience is 1/theta.

    >>> round(erlang_a(5, 0.5, c=10, theta=0.5).abandonment, 6)
    0.12511
    """
    inputs = (lam, mu, c, None, theta)
    return ImpatientStation(**vars(elementwise(_means, *inputs)), inputs=inputs)


def _erlangs(a: object, c: object) -> tuple[float, float, int]:
    return number(a, "The offered load a"), 1.0, whole(c, "The number of servers c", most=MAX_SERVERS)


def erlang_b(a: ArrayLike, c: ArrayLike) -> Any:
    """The share of calls lost when `a` erlangs meet `c` lines and nobody waits.

    >>> round(erlang_b(8, 10), 3)
    0.122
    """
    return elementwise(lambda a, c: float(_states(*_erlangs(a, c), int(c))[-1]), a, c)


def erlang_c(a: ArrayLike, c: ArrayLike) -> Any:
    """The share of calls that wait when `a` erlangs meet `c` servers. It is 1 in overload.

    >>> round(erlang_c(487, 500), 6)
    0.446475
    """
    return elementwise(lambda a, c: _must_wait(*_erlangs(a, c)), a, c)
