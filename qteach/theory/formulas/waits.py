"""The distribution of the wait at a first-in-first-out M/M station."""

import math
from dataclasses import dataclass
from typing import Protocol

import numpy as np


class Waits(Protocol):
    def service_level(self, t: float) -> float:
        """The share of all arrivals that are served after a wait of at most `t`."""

    def percentile(self, percent: float) -> float:
        """The wait that `percent` out of 100 of those who are served stay within."""


@dataclass(frozen=True)
class ExponentialWaits:
    """In M/M/c, the share `waiting` have to wait, and their waits are exponential at `drain` = cμ − λ."""

    waiting: float
    drain: float

    def service_level(self, t: float) -> float:
        return 1 - self.waiting * math.exp(-self.drain * t) if self.drain > 0 else 0.0

    def percentile(self, percent: float) -> float:
        beyond = 1 - percent / 100
        if self.drain <= 0:
            return math.inf
        if self.waiting <= beyond:
            return 0.0
        return math.log(self.waiting / beyond) / self.drain if beyond else math.inf


class WaitsByPlace:
    """`joining[j]` of all arrivals join a line with j ahead of them, and `at_once` find a server free.

    With i ahead, the next thing to happen comes at the rate cμ + (i + 1)θ: a service ends, one of the i
    gives up, or the customer does. So the chance of lasting from place j is cμ / (cμ + (j + 1)θ), and one who
    lasts has waited through j + 1 such stages.
    """

    def __init__(self, at_once: float, joining: np.ndarray, capacity: float, theta: float) -> None:
        self.at_once = at_once
        self.theta = theta
        self.stage_rates = capacity + theta * np.arange(1, len(joining) + 1)
        self.lasting = joining * capacity / self.stage_rates
        self.served = at_once + float(self.lasting.sum())

    @property
    def mean(self) -> float:
        """Over those who are served."""
        return float(self.lasting @ (1 / self.stage_rates).cumsum()) / self.served if self.served else 0.0

    def _longer_than(self, t: float) -> float:
        """The share of arrivals that are served after a longer wait.

        Taken in rising order of rate, the stages that are over by `t` have a negative binomial count, which
        for θ = 0 is a Poisson count.
        """
        if not t or not len(self.lasting):
            return float(self.lasting.sum())
        span = -math.expm1(-self.theta * t) / self.theta if self.theta else t
        ratios = self.stage_rates[:-1] / np.arange(1, len(self.stage_rates))
        logs = np.append(0, (np.log(ratios) + math.log(span)).cumsum()) - self.stage_rates[0] * t
        return float(self.lasting @ np.minimum(np.exp(logs).cumsum(), 1))

    def service_level(self, t: float) -> float:
        return min(max(self.served - self._longer_than(t), self.at_once), 1.0)

    def percentile(self, percent: float) -> float:
        beyond = (1 - percent / 100) * self.served
        if self._longer_than(0) <= beyond:
            return 0.0
        if not beyond:
            return math.inf
        low, high = 0.0, 1 / float(self.stage_rates[0])
        while self._longer_than(high) > beyond:
            low, high = high, 2 * high
        while high - low > 1e-12 * high:
            middle = (low + high) / 2
            if self._longer_than(middle) > beyond:
                low = middle
            else:
                high = middle
        return high
