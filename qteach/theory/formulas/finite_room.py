"""M/G/1/K and G/M/1/K, from the chain that is seen at departures or at arrivals.

Both rest on A, the number of Poisson events during one general time. Only positive terms are added, so a
tiny chance of blocking keeps its digits.
"""

import math
from typing import NamedTuple

import numpy as np

from ...model.distributions import Distribution
from ...model.distributions.atoms import shortened
from ...model.distributions.blend import Blend
from ...model.distributions.scipy_laws import TOLERANCE
from .station import StationFigures

MOST_ROOM = 500  # The work grows with its square.


class Counts(NamedTuple):
    """The distribution of A."""

    none: float  # P(A = 0)
    over: np.ndarray  # P(A > k), for k = 0, 1, ...
    excess: np.ndarray  # The mean of max(A − k, 0).


def mg1k(lam: float, service: Distribution, K: int) -> StationFigures | None:
    """Poisson arrivals and one server. None if K is over the limit, or an integral missed its tolerance."""

    def solved(rough: bool) -> StationFigures:
        counts = _counts(service, lam, K, rough)
        left_behind = _chain(counts, K)
        free_at_the_start = K - np.maximum(np.arange(K), 1)
        lost = float(left_behind @ counts.excess[free_at_the_start])  # For each who is served.
        waiting = (float(left_behind @ np.maximum(np.arange(K) - 1, 0)) + lost * (K - 1)) / (1 + lost)
        return StationFigures.from_wait(lam, service.rate, 1, waiting * (1 + lost) / lam, lost / (1 + lost))

    return _confirmed(solved(False), solved(True)) if K <= MOST_ROOM else None


def gm1k(gaps: Distribution, mu: float, K: int) -> StationFigures | None:
    """The free places that arrivals find move as the customers of M/G/1/(K + 1) do. None as for `mg1k`."""

    def solved(rough: bool) -> StationFigures:
        found = _chain(_counts(gaps, mu, K + 1, rough), K + 1)[::-1]
        ahead = float(found[:K] @ np.arange(K) / found[:K].sum())
        return StationFigures.from_wait(gaps.rate, mu, 1, ahead / mu, float(found[K]))

    return _confirmed(solved(False), solved(True)) if K <= MOST_ROOM else None


def _confirmed(fine: StationFigures, rough: StationFigures) -> StationFigures | None:
    same_wait = math.isclose(fine.Wq, rough.Wq, rel_tol=TOLERANCE, abs_tol=1e-12 * fine.W)
    same_loss = math.isclose(fine.blocking, rough.blocking, rel_tol=TOLERANCE, abs_tol=1e-12)
    return fine if same_wait and same_loss else None


def _chain(counts: Counts, states: int) -> np.ndarray:
    """The steady state of n → max(n − 1, 0) + A, kept below `states`."""
    chances = np.zeros(states)
    chances[0] = 1.0
    for n in range(1, states):
        chances[n] = chances[0] * counts.over[n - 1] + chances[1:n] @ counts.over[n - 1 : 0 : -1]
        chances[:n] *= counts.none  # To divide the new one by it could overflow.
        chances /= chances.sum()
    return chances


def _counts(time: Distribution, rate: float, most: int, rough: bool) -> Counts:
    from scipy import stats

    if isinstance(time, Blend):
        parts = [_counts(one, rate, most, rough) for one, _ in time.parts]
        shares = np.array([share for _, share in time.parts])
        return Counts(*(shares @ np.array(values) for values in zip(*parts, strict=True)))
    k, mean = np.arange(-1, most), rate * time.mean
    if time.is_gamma and time.scv > 1e-9 and mean:
        shape, chance = 1 / time.scv, 1 / (1 + mean * time.scv)
        over = stats.nbinom.sf(k, shape, chance)
        weighed = mean * stats.nbinom.sf(k, shape + 1, chance)  # E[A; A > k + 1]
        return Counts(chance**shape, over[1:], weighed[:-1] - k[1:] * over[1:])
    means, weights = np.array([mean]), np.ones(1)
    if not time.is_gamma:
        atoms = shortened(time.atoms(rough))
        means, weights = rate * atoms.values, atoms.weights
    each = stats.poisson.sf(k[:, None], means)
    over, weighed = each @ weights, each @ (weights * means)
    return Counts(float(weights @ np.exp(-means)), over[1:], weighed[:-1] - k[1:] * over[1:])
