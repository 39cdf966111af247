"""M/M/c/K on its way from empty to the steady state."""

import math
from collections import defaultdict
from typing import Any

import numpy as np

from ...model.inputs.values import MAX_SERVERS, number, whole
from ...model.times.schedule import Schedule
from .markov import birth_death
from .station import checked, elementwise
from .through_time import Day, DayCourse, poisson, reach

MAX_STEPS, MAX_WORK = 500_000, 3e9


def transient(lam: Any, mu: Any, t: Any, c: Any = 1, K: Any = None) -> Any:
    """The mean number in the system at time `t`, starting from empty. `lam` and `c` may be Schedules.

    >>> round(transient(0.9, 1, t=100), 2)
    6.44
    >>> round(transient(Schedule({0: 0.5, 60: 1.5, 90: 0.5}), 1, t=90), 3)
    17.445
    """
    if isinstance(lam, Schedule) or isinstance(c, Schedule):
        return _scheduled(lam, mu, t, c, K)
    horizons: dict[tuple[Any, ...], float] = defaultdict(float)

    def note(t: Any, *inputs: Any) -> None:
        queue = checked(*inputs)
        if number(t, "The time t") < _settling_time(*queue):
            horizons[queue] = max(horizons[queue], t)

    elementwise(note, t, lam, mu, c, K)
    means = {queue: _means_by_step(horizon, *queue) for queue, horizon in horizons.items()}

    def at(t: float, *inputs: object) -> float:
        lam, mu, c, _ = queue = checked(*inputs)
        if t >= _settling_time(*queue):
            return birth_death(*queue).L
        return _poisson_average(means[queue], (lam + c * mu) * t)

    return elementwise(at, t, lam, mu, c, K)


def _scheduled(lam: object, mu: object, t: object, c: object, K: object) -> Any:
    ends: dict[Day, float] = defaultdict(float)

    def note(t: object, *inputs: object) -> None:
        day = _day(*inputs)
        ends[day] = max(ends[day], number(t, "The time t"))

    elementwise(note, t, lam, mu, c, K)
    courses = {day: DayCourse(day, end) for day, end in ends.items()}
    return elementwise(lambda t, *inputs: courses[_day(*inputs)].at(t).inside, t, lam, mu, c, K)


def _day(lam: object, mu: object, c: object, K: object) -> Day:
    rate = lam if isinstance(lam, Schedule) else Schedule({0: checked(lam, mu)[0]})
    if not isinstance(c, Schedule):
        _, mu, c, K = checked(0, mu, c, K)
        return Day((rate,), mu, Schedule({0: c}), None if K is None else K - c)
    for time, count in c.values.items():
        whole(count, f"The number of servers c from the time {time:g}", most=MAX_SERVERS)
    if K is not None:
        raise ValueError(
            f"K is {K}, but it counts the servers, which have a schedule. Give a Model its waiting_places, "
            "and use predict(model, horizon=)."
        )
    return Day((rate,), checked(0, mu)[1], c)


def _settling_time(lam: float, mu: float, c: int, K: int | None) -> float:
    """The time to fill up and then 40 relaxation times, after which nothing changes any more."""
    if K is None and lam >= c * mu:
        return math.inf
    gap = (math.sqrt(lam) - math.sqrt(c * mu)) ** 2 + (math.sqrt(lam * c * mu) / K**2 if K else 0)
    if not gap:
        return math.inf
    # Coming from the far end multiplies what is left to decay by up to ρ^(K/2).
    filling = K / 2 * math.log(lam / (c * mu)) / gap if K and lam > c * mu else 0
    return filling + 40 / min(gap, mu)


def _means_by_step(t: float, lam: float, mu: float, c: int, K: int | None) -> np.ndarray:
    """E[N] after 0, 1, 2, ... ticks of a Poisson clock of rate λ + cμ (uniformisation).

    Only positive terms are added, so the result keeps its digits at very small t.
    """
    clock, rho = lam + c * mu, lam / (c * mu)
    top = min(reach(lam * t), K or math.inf)
    if rho < 1:
        top = min(top, c + 40 + 40 / (1 - rho))
    steps = reach(clock * t)
    if K and rho > 2:  # In deep overload the ticks are nearly all arrivals, and soon fill it for good.
        steps = min(steps, 10 * K + 1000)
    if steps > MAX_STEPS or steps * top > MAX_WORK:
        raise ValueError(
            f"The time t is {t:g}, too far ahead for this queue: it takes {steps:,} steps over "
            f"{int(top):,} states. Ask for an earlier time."
        )
    n = np.arange(int(top) + 1)
    up, down = lam / clock * (n < n[-1]), np.minimum(n, c) * mu / clock
    stay = (c - np.minimum(n, c)) * mu / clock + lam / clock * (n == n[-1])
    p = (n == 0).astype(float)
    means = [0.0]
    settled = birth_death(lam, mu, c, K).L
    while len(means) <= steps and means[-1] < settled * (1 - 1e-12):
        p, before = p * stay, p
        p[1:] += (before * up)[:-1]
        p[:-1] += (before * down)[1:]
        means.append(float(p @ n))
    return np.array(means)


def _poisson_average(means: np.ndarray, ticks: float) -> float:
    if 2 * int(ticks) - reach(ticks) >= len(means):
        return float(means[-1])
    counts, chances = poisson(ticks)
    return float(chances @ means[np.minimum(counts, len(means) - 1)])
