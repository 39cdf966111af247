"""M/M/c/K with customers who balk or give up: a birth-death chain with other rates."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .balance import balance
from .station import StationFigures
from .waits import WaitsByPlace

MOST_PLACES = 2**21  # In the line.
MOST_WITH_BALKING = 2**14  # Each then costs a call of the user's function.
FAR = 10**9


class TooSpread(ValueError):
    """The line is too long to be summed over."""


class ChainRates(NamedTuple):
    """Each who waits gives up at the rate `theta`, and `balking(n)` is the chance of not joining n."""

    lam: float
    mu: float
    c: int
    K: int | None = None
    theta: float = 0.0
    balking: Callable[[int], float] | None = None


@dataclass(frozen=True)
class SolvedChain:
    station: StationFigures
    states: np.ndarray  # P(N = n), as far as it matters.
    waits: WaitsByPlace | None  # Under FIFO. None if there is no steady state.

    def probability(self, n: int) -> float:
        return float(self.states[n]) if n < len(self.states) else 0.0


def chances_of_balking(
    balking: Callable[[int], float] | None, known: list[float], states: int, full: int | None
) -> np.ndarray:
    """For 0, 1, ... at the station. `known` is extended, and nobody joins a station that is `full`.

    The user's function is not asked about numbers that cannot occur, for which it may have no answer.
    """
    while balking is not None and len(known) < min(states, states if full is None else full):
        known.append(1.0 if known[-1:] == [1.0] else balking(len(known)))
    chances = np.zeros(states)
    chances[: len(known)] = known[:states]
    if full is not None:
        chances[full:] = 1.0
    return chances


def solve(rates: ChainRates) -> SolvedChain:
    """The steady state, from ever more of the chain until the rest is negligible."""
    lam, mu, c, K, theta, balking = rates
    places = 64
    known: list[float] = []
    while True:
        n = np.arange(min(c + places, math.inf if K is None else K) + 1)
        balks = chances_of_balking(balking, known, len(n), K)
        deaths = np.minimum(n, c) * mu + np.maximum(n - c, 0) * theta
        weights = balance(lam * (1 - balks[:-1]) / deaths[1:], falling=balking is None)
        negligible = weights[-1] < 1 and weights[-1] <= 1e-18 * weights[c:].max()
        if n[-1] == K or (negligible and (balks[-1] == 1 or not _rises_again(rates, len(n)))):
            return _figures(rates, weights / weights.sum(), balks)
        if places >= (MOST_WITH_BALKING if balking else MOST_PLACES):
            return _endless(rates, places)
        places *= 2


def _rises_again(rates: ChainRates, start: int) -> bool:
    """Whether a longer line draws people in again, faster than they leave. Far out, it only samples."""
    lam, mu, c, K, theta, balking = rates
    if balking is None:
        return False
    end = FAR if K is None else K
    far = np.geomspace(start, max(end - 1, start), 100).astype(int).tolist()
    with suppress(ValueError):  # A table of chances need not go as far as numbers that never occur.
        for n in sorted({*range(start, min(start + 1000, end)), *far} - {end}):
            chance = balking(n)
            if chance == 1:
                return False
            if lam * (1 - chance) >= c * mu + (n + 1 - c) * theta:
                return True
    return False


def _figures(rates: ChainRates, p: np.ndarray, balks: np.ndarray) -> SolvedChain:
    lam, mu, c, K, theta, _ = rates
    n = np.arange(len(p))
    joining = p * (1 - balks)
    waits = WaitsByPlace(float(joining[:c].sum()), joining[c:K], c * mu, theta)
    busy, Lq = float(p @ np.minimum(n, c)), float(p @ np.maximum(n - c, 0))
    station = StationFigures(
        L=busy + Lq,
        Lq=Lq,
        W=waits.mean + 1 / mu,
        Wq=waits.mean,
        blocking=float(p @ balks),
        throughput=busy * mu,
        utilisation=min(busy / c, 1.0),
        stable=True,
        abandonment=theta * Lq / lam if lam else 0.0,
    )
    return SolvedChain(station, p, waits)


def _endless(rates: ChainRates, places: int) -> SolvedChain:
    lam, mu, c, K, theta, balking = rates
    if K is None and not theta and balking and lam * (1 - balking(FAR)) >= c * mu:
        station = StationFigures(math.inf, math.inf, math.inf, math.inf, balking(FAR), c * mu, 1.0, False)
        return SolvedChain(station, np.empty(0), None)
    raise TooSpread(
        f"The line spreads over more than {places:,} places, which is the limit of this formula. "
        "Lower the load, or let customers leave sooner."
    )
