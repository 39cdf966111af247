"""How long people would wait, from a log in which some left and the rest were served before they did."""

import heapq
import math
from typing import NamedTuple

import numpy as np

from .customers.outcomes import Customers

SEED = 1  # Of what a replay has to make up, so that one log always gives one replay.
SOONER = 1 - 1e-9  # One who left just as a server came free must not be served in the replay.


class Patience(NamedTuple):
    """In seconds: the estimated mean, and a value for `each` customer that agrees with what they did."""

    mean: float
    each: np.ndarray


class Bounds(NamedTuple):
    """Each customer's patience is known to lie from `least` to `most` seconds."""

    least: np.ndarray
    most: np.ndarray


def patience_of(customers: Customers, servers: int) -> Patience:
    """If so many servers were at work."""
    bounds = _bounds(customers, servers)
    mean = _likeliest_mean(bounds)
    # If nobody who stayed had to wait, nobody is known to be willing to.
    return Patience(mean, _drawn(bounds, 1e-6 if math.isnan(mean) else mean))


def _bounds(customers: Customers, servers: int) -> Bounds:
    """The served had more than their wait. One who left unseen had less than theirs would have been."""
    offered = _offered_waits(customers, servers)
    waits = (
        customers.waits if customers.waits is not None else np.where(customers.has_left, math.nan, offered)
    )
    most = np.where(np.isnan(waits), offered, waits)
    return Bounds(np.nan_to_num(waits), np.where(customers.has_left, most, math.inf))


def _offered_waits(customers: Customers, servers: int) -> np.ndarray:
    """How long each would wait for those who came before them and were served."""
    rest = np.nanmax(customers.services) * len(customers.services)
    arrived = customers.arrived if customers.waits is not None else customers.sessions.end_to_end(rest)
    observed = [math.nan] * len(arrived) if customers.waits is None else customers.waits.tolist()
    free = [0.0] * min(servers, len(arrived))  # When each server will be, as a heap.
    offered = []
    for arrival, wait, service in zip(arrived.tolist(), observed, customers.services.tolist(), strict=True):
        offered.append(max(free[0] - arrival, 0))
        if not math.isnan(service):
            heapq.heappushpop(free, arrival + (offered[-1] if math.isnan(wait) else wait) + service)
    return np.array(offered).round(6)


def _likeliest_mean(bounds: Bounds) -> float:
    """Of the likeliest exponential distribution. It is nan if nobody is known to have waited.

    Where every time of leaving is known, it is all the time waited over the number who left.
    """
    waited = float(bounds.least.sum())
    widths = (bounds.most - bounds.least)[np.isfinite(bounds.most)]
    exact, spans = np.count_nonzero(widths == 0), widths[widths > 0]
    if not waited or not len(widths):
        return math.nan
    # The EM algorithm: those who left unseen are given the waits that the mean so far expects of them.
    mean = waited / len(widths)
    for _ in range(1000):
        unseen = float(np.sum(mean - spans / np.expm1(np.minimum(spans / mean, 700))))
        mean, before = (waited + unseen) / (exact + len(spans)), mean
        if math.isclose(mean, before, rel_tol=1e-10):
            break
    return mean


def _drawn(bounds: Bounds, mean: float) -> np.ndarray:
    """For each customer, an exponential time within their bounds. Together they have this mean."""
    shares = np.random.default_rng([SEED, 0]).uniform(1e-6, 1, len(bounds.least))
    beyond = -mean * np.log1p(shares * np.expm1((bounds.least - bounds.most) / mean))
    has_stayed = np.isinf(bounds.most)
    wanted = mean * len(beyond) - bounds.least.sum() - beyond[~has_stayed].sum()
    if wanted > 0:
        beyond[has_stayed] *= wanted / beyond[has_stayed].sum()
    return np.minimum(bounds.least + beyond, SOONER * bounds.most)


def drawn_services(customers: Customers) -> np.ndarray:
    """Each customer's own. Those who have none get the others', stretched to have the same mean."""
    services, own = customers.services.copy(), customers.services[customers.is_timed]
    drawn = np.random.default_rng([SEED, 1]).choice(own[own > 0], len(services) - len(own))
    if len(drawn):
        services[~customers.is_timed] = drawn * own.mean() / drawn.mean()
    return services
