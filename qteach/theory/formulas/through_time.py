"""An M/M station from empty, whose rate and servers change: its chain, stepped by uniformisation.

A server that goes off duty first finishes its customer, so the number inside is not enough for a state. It
is the pair of how many servers are staying on in that way, and how many are inside.
"""

import math
from bisect import bisect_right
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import pairwise, takewhile
from typing import NamedTuple

import numpy as np

from ...model.times.schedule import Schedule
from .balance import balance
from .leaving import chances_of_balking

MOST_WORK = 2e9  # In states visited. It is some seconds.
OVERHEAD = 3000  # Of a step, in the same unit.
NEGLIGIBLE = 1e-14


class TooMuchWork(ValueError):
    """The chain has too many states, or would take too many steps."""


class Day(NamedTuple):
    """Poisson arrivals at the sum of `rates`. Those who wait give up at the rate `theta`."""

    rates: tuple[Schedule, ...]
    mu: float
    servers: Schedule
    places: int | None = None
    theta: float = 0.0
    balking: Callable[[int], float] | None = None


class Means(NamedTuple):
    """Expected values at a moment, or their integrals over a period."""

    inside: float
    waiting: float
    on_duty: float
    arriving: float  # This and the next are rates.
    refused: float


@dataclass(frozen=True)
class Spell:
    """A stretch in which nothing changes. `means` has a row for each tick of a Poisson clock."""

    start: float
    length: float
    clock: float
    means: np.ndarray


def reach(mean: float) -> int:
    """A count that a Poisson variable with this mean all but never exceeds."""
    return int(mean + 9 * math.sqrt(mean) + 30)


def poisson(mean: float) -> tuple[np.ndarray, np.ndarray]:
    """The counts that matter, and their chances."""
    counts = np.arange(max(0, 2 * int(mean) - reach(mean)), reach(mean) + 1)
    weights = balance(mean / counts[1:])
    return counts, weights / weights.sum()


class DayCourse:
    """The station from the time 0 to `end`."""

    def __init__(self, day: Day, end: float, most_work: float = MOST_WORK) -> None:
        self.day = day
        self.end = end
        self._work_left = most_work
        self._balks: list[float] = []
        self._refuse_beyond(OVERHEAD * self._fewest_steps())
        starts = _changes([*day.rates, day.servers], end)
        self.spells: list[Spell] = []
        chances, servers = np.ones((1, 1)), 0
        for start, until in zip(starts, [*starts[1:], end], strict=True):
            chances = _restaffed(chances, servers, int(day.servers.at(start)))
            servers = int(day.servers.at(start))
            # Those who stay on are soon gone, and after that their rows would only cost work.
            gone = start + reach(2 * len(chances)) / ((servers + 1) * day.mu)
            ends = [start, gone, until] if len(chances) > 1 and gone < until else [start, until]
            for first, last in pairwise(ends):
                chances = self._follow(chances, first, last - first, servers)

    def at(self, time: float) -> Means:
        """The expected values at that moment."""
        spell = self.spells[bisect_right(self.spells, time, key=lambda one: one.start) - 1]
        counts, chances = poisson(spell.clock * min(time - spell.start, spell.length))
        return Means(*(chances @ spell.means[counts]).tolist())

    def totals(self) -> Means:
        """Each tick counts for as long as it is expected to be the latest."""
        totals = np.zeros(len(Means._fields))
        for spell in self.spells:
            counts, chances = poisson(spell.clock * spell.length)
            later = np.append(np.ones(counts[0]), chances[::-1].cumsum()[-2::-1])
            totals += later @ spell.means[: len(later)] / spell.clock
        return Means(*totals.tolist())

    def _fewest_steps(self) -> float:
        day, end = self.day, self.end
        ticks = sum(rate.total(end) for rate in day.rates) + day.mu * day.servers.total(end)
        return ticks + reach(0) * end * max(one.changes_per_time for one in [*day.rates, day.servers])

    def _refuse_beyond(self, work: float) -> None:
        if work > self._work_left:
            raise TooMuchWork(
                f"The time {self.end:g} is too far ahead for this queue: its exact course takes too many "
                "steps. Ask for an earlier time."
            )

    def _follow(self, chances: np.ndarray, start: float, length: float, servers: int) -> np.ndarray:
        """Through one spell, with more room for the line each time that it turns out to need it."""
        day = self.day
        lam = sum(rate.at(start) for rate in day.rates)
        rows, known = chances.shape
        growth = max(lam - servers * day.mu, 0) * min(length, 1 / day.theta if day.theta else math.inf)
        room = 16 + (0 if day.balking else reach(growth))
        while True:
            size = max(known, servers + rows) + room
            if day.places is not None:
                size = min(size, max(known, servers + rows + day.places) + 1)
            self._refuse_beyond(reach(0) * rows * size)
            moves = _Moves(day, lam, servers, self._balking(size), rows)
            counts, weights = poisson(moves.clock * length)
            work = counts[-1] * (rows * size + OVERHEAD)
            self._refuse_beyond(work)
            self._work_left -= work
            if outcome := moves.run(np.pad(chances, [(0, 0), (0, size - known)]), counts, weights):
                self.spells.append(Spell(start, length, moves.clock, outcome.means))
                return _trimmed(outcome.chances)
            room *= 3

    def _balking(self, size: int) -> np.ndarray:
        day = self.day
        full = None if day.places is None else day.places + int(day.servers.peak)
        return chances_of_balking(day.balking, self._balks, size, full)


class _Outcome(NamedTuple):
    chances: np.ndarray
    means: np.ndarray


class _Moves:
    """One tick. The rows are for the servers that are staying on, and the columns for the number inside."""

    def __init__(self, day: Day, lam: float, servers: int, balks: np.ndarray, rows: int) -> None:
        staying, inside = np.indices((rows, len(balks)))
        busy = np.minimum(inside, servers + staying)
        waiting = inside - busy
        has_room = (busy < servers) | (waiting < (math.inf if day.places is None else day.places))
        joining = lam * has_room * (1 - balks)
        self.clock = float((joining + busy * day.mu + waiting * day.theta).max()) or day.mu
        self.up = joining / self.clock
        self.off_duty = (busy * day.mu / self.clock)[1:, 1:]  # A service ends, and its server goes.
        self.down = (waiting * day.theta + busy * day.mu * (staying == 0)) / self.clock
        self.stay = 1 - (joining + busy * day.mu + waiting * day.theta) / self.clock
        rewards = [inside, waiting, servers + staying, np.full(inside.shape, lam), lam - joining]
        self.rewards = np.array([reward.ravel() for reward in rewards], float)

    def run(self, chances: np.ndarray, counts: np.ndarray, weights: np.ndarray) -> _Outcome | None:
        """None if more than a negligible chance runs off the end of the line."""
        means = np.empty((counts[-1] + 1, len(self.rewards)))
        final = np.zeros_like(chances)
        first = int(counts[0])
        up = self.up[:, :-1]
        down = self.down[:, 1:]
        for tick in range(len(means)):
            means[tick] = self.rewards @ chances.ravel()
            if tick >= first:
                final += weights[tick - first] * chances
            if tick % 16 == 0 and chances[:, -1] @ self.up[:, -1] > NEGLIGIBLE:
                return None
            before, chances = chances, chances * self.stay
            chances[:, 1:] += before[:, :-1] * up
            chances[:, :-1] += before[:, 1:] * down
            if len(chances) > 1:
                chances[:-1, :-1] += before[1:, 1:] * self.off_duty
        return _Outcome(final, means)


def _changes(schedules: Iterable[Schedule], end: float) -> list[float]:
    steps = (step for one in schedules for step in takewhile(lambda step: step.time <= end, one.steps()))
    return sorted({step.time for step in steps})


def _restaffed(chances: np.ndarray, before: int, after: int) -> np.ndarray:
    """Those who are busy beyond the new number stay on."""
    staying, inside = np.indices(chances.shape)
    staying = np.maximum(np.minimum(inside, before + staying) - after, 0)
    moved = np.zeros((staying.max() + 1, chances.shape[1]))
    np.add.at(moved, (staying, inside), chances)
    return _trimmed(moved)


def _trimmed(chances: np.ndarray) -> np.ndarray:
    rows, columns = np.nonzero(chances > NEGLIGIBLE / 100)
    return chances[: rows.max() + 1, : columns.max() + 1]
