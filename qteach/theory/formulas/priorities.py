"""Each class's wait under priorities, with Poisson arrivals and no limit on the queue."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ...model.distributions.blend import mean_square
from .lengths import Load
from .markov import birth_death, erlang_c
from .station import StationFigures

FULL = 1 - 1e-15  # To the rounding of a mean.


class Wait(NamedTuple):
    """A job of length x waits `fixed` + `growth` × x on average."""

    fixed: float
    growth: float = 0.0

    def mean(self, load: Load) -> float:
        """Over the jobs of one class."""
        return self.fixed + self.growth * load.time.mean


def _levels(loads: Sequence[Load], own: Load) -> tuple[list[Load], list[Load]]:
    """The classes above this one, and those together with its equals."""
    return [one for one in loads if one.rank < own.rank], [one for one in loads if one.rank <= own.rank]


def _use(loads: Sequence[Load], c: int) -> float:
    return sum(load.work for load in loads) / c


def by_class(loads: Sequence[Load], c: int, waits: Sequence[Wait]) -> list[StationFigures]:
    """Each class's figures. One may pile up for ever while those above it are well served."""
    stations = []
    for load, wait, rate in zip(loads, waits, carried(loads, c), strict=True):
        station = StationFigures.from_wait(rate, load.time.rate, c, wait.mean(load))
        if _use(_levels(loads, load)[1], c) >= FULL:
            station = replace(station, L=math.inf, Lq=math.inf, stable=False)
        stations.append(station)
    return stations


def carried(loads: Sequence[Load], c: int) -> list[float]:
    """The rate at which each class is served. In overload, a level gets what those above it leave."""
    rates = []
    for own in loads:
        above, through = (_use(level, c) for level in _levels(loads, own))
        if through < FULL:
            rates.append(own.rate)
        else:
            rates.append(own.rate * (1 - above) / (through - above) if above < FULL else 0.0)
    return rates


def to_the_end(loads: Sequence[Load], c: int) -> list[Wait]:
    """Cobham's formula: for one server, or for several if all times are exponential with one mean."""
    if c == 1:
        served = zip(loads, carried(loads, c), strict=True)
        until_free = sum(rate * mean_square(load.time) for load, rate in served if rate) / 2
    else:
        until_free = erlang_c(_use(loads, 1), c) * loads[0].time.mean / c
    waits = []
    for own in loads:
        above, through = (_use(level, c) for level in _levels(loads, own))
        waits.append(Wait(until_free / ((1 - above) * (1 - through)) if through < FULL else math.inf))
    return waits


def interrupting(loads: Sequence[Load], c: int) -> list[Wait]:
    """Under the same terms. A class does not notice those below it."""
    waits = []
    for own in loads:
        higher, no_lower = _levels(loads, own)
        above, through = _use(higher, c), _use(no_lower, c)
        if through >= FULL:
            waits.append(Wait(math.inf))
        elif c == 1:
            ahead = sum(load.rate * mean_square(load.time) for load in no_lower) / 2
            waits.append(Wait(ahead / ((1 - above) * (1 - through)), above / (1 - above)))
        else:  # The classes down to any level make an M/M/c queue of their own.
            rates = [sum(load.rate for load in level) for level in (higher, no_lower)]
            waiting = [birth_death(rate, own.time.rate, c, None).Lq for rate in rates]
            level = sum(load.rate for load in loads if load.rank == own.rank)
            waits.append(Wait((waiting[1] - waiting[0]) / level))
    return waits
