"""What else a log might have been: its gaps and services in other orders, or exponential ones instead.

Each has the log's own load, size and sessions, so they differ from the replay in one assumption at a time.
"""

import heapq
import math
from collections.abc import Generator
from dataclasses import dataclass
from enum import Enum

import numpy as np

from ..engine.arrays.finite import line_for
from ..engine.randomness import Variates, stream
from ..model.distributions import Replay

MOST_RUNS, FEWEST_RUNS = 400, 20
CUSTOMERS = 1_000_000  # For each kind, in all its runs, unless that makes too few.


class Shuffle(Enum):
    EXPONENTIAL = "gaps and services are drawn afresh, with the same sums"
    WHOLE = "both are shuffled"
    BY_PERIOD = "gaps are shuffled only within their period"


@dataclass(frozen=True)
class LoggedStation:
    """A log's customers, and the station that is to serve them in order of arrival."""

    gaps: np.ndarray
    measured: np.ndarray  # Which gaps can be moved.
    firsts: np.ndarray  # Of the sessions.
    stretches: np.ndarray  # Each customer's period, in rising order.
    services: np.ndarray
    servers: int
    waiting_places: int | None
    unit: float  # Of the waits. The rest is in seconds, in which a log's ties are exact.
    patience: np.ndarray | None = None  # Each customer's, if any gave up.


@dataclass(frozen=True)
class Outcomes:
    """For each run, the mean wait of those who were served, and the share that was lost."""

    waits: np.ndarray
    lost: np.ndarray

    @property
    def Wq(self) -> float:
        return float(self.waits.mean())

    def range(self, share: float = 0.95) -> tuple[float, float]:
        """Of the mean wait in one log. It is no interval for `Wq`, which is known far better."""
        low, high = np.quantile(self.waits, [(1 - share) / 2, (1 + share) / 2], method="weibull")
        return float(low), float(high)


def shuffles(setting: LoggedStation, seed: int) -> Generator[None, None, dict[Shuffle, Outcomes]]:
    """It yields after each run, so that a lab can do this between frames."""
    runs = min(max(CUSTOMERS // len(setting.gaps), FEWEST_RUNS), MOST_RUNS)
    found = {}
    for kind in Shuffle:
        rng, figures = stream((seed, 0), kind.name), []
        for _ in range(runs):
            figures.append(_served(setting, *_drawn(setting, kind, rng), rng))
            yield
        found[kind] = Outcomes(*np.transpose(figures))
    return found


def _drawn(setting: LoggedStation, kind: Shuffle, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    gaps, own = setting.gaps.copy(), setting.gaps[setting.measured]
    if kind is Shuffle.EXPONENTIAL:
        gaps[setting.measured] = own.sum() * rng.dirichlet(np.ones(len(own)))
        return gaps, setting.services.sum() * rng.dirichlet(np.ones(len(gaps)))
    if kind is Shuffle.WHOLE:
        gaps[setting.measured] = rng.permutation(own)
    else:
        gaps[setting.measured] = own[np.argsort(setting.stretches[setting.measured] + rng.random(len(own)))]
    return gaps, rng.permutation(setting.services)


def _served(
    setting: LoggedStation, gaps: np.ndarray, services: np.ndarray, rng: np.random.Generator
) -> tuple[float, float]:
    sizes = np.diff(setting.firsts, append=len(gaps))
    gaps[setting.firsts[1:]] += sizes[:-1] * services.max()  # Long enough for everyone to have left.
    arrivals = gaps.cumsum()
    if setting.patience is not None:
        waits = _waits_of_those_who_stay(setting, arrivals, services, rng.permutation(setting.patience))
        return float(np.mean(waits)) / setting.unit, 1 - len(waits) / len(gaps)
    line = line_for(setting.servers, setting.waiting_places)
    served = line.serve(arrivals, Variates(Replay(services), rng, "The server"))
    return float(np.mean(served.start - served.came)) / setting.unit, 1 - len(served.came) / len(gaps)


def _waits_of_those_who_stay(
    setting: LoggedStation, arrivals: np.ndarray, services: np.ndarray, patience: np.ndarray
) -> list[float]:
    """In order of arrival, a customer's wait depends only on those before, so it is known on arriving."""
    places = math.inf if setting.waiting_places is None else setting.waiting_places
    free = [0.0] * min(setting.servers, len(arrivals))  # A heap of when each server will be.
    in_line: list[float] = []  # A heap of when each will leave it.
    waits = []
    for arrival, service, limit in zip(arrivals.tolist(), services.tolist(), patience.tolist(), strict=True):
        while in_line and in_line[0] <= arrival:
            heapq.heappop(in_line)
        wait = max(free[0] - arrival, 0)
        if wait and len(in_line) >= places:
            continue
        heapq.heappush(in_line, arrival + min(wait, limit))
        if wait <= limit:
            heapq.heapreplace(free, arrival + wait + service)
            waits.append(wait)
    return waits
