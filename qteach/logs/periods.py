"""The day in periods: how many arrived in each, and for how long it was watched."""

import math
from dataclasses import dataclass

import numpy as np

from ..model.times.units import CLOCK_STEPS, DAY
from .customers.sessions import LoggedSessions

MOST_PERIODS = 48
FEWEST_ARRIVALS = 5  # In a period, on average.


@dataclass(frozen=True)
class Periods:
    """All sessions, laid over each other by the clock. Times are seconds from the `opening`."""

    opening: float | None  # When the earliest session began, if the log has times of day.
    width: float
    edges: np.ndarray
    counts: np.ndarray
    watched: np.ndarray
    stretches: np.ndarray  # For each customer, a number that is shared within one period of one day.
    repeats: bool  # Whether the log goes round the clock.

    @property
    def rates(self) -> np.ndarray:
        """Per second, and nan where nobody was watching."""
        return self.counts / np.where(self.watched > 0, self.watched, math.nan)


def periods(log: LoggedSessions, width: float | None = None) -> Periods:
    """They count from the opening, not from a round hour, so the same log gives the same at any hour."""
    opening = _opening(log)
    begins = ((log.begins - opening).round(6) % DAY) if log.has_clock else log.begins - opening
    times = (begins[log.session] + log.arrivals).round(6)
    ends = np.maximum.reduceat(times, log.firsts)
    repeats = log.has_clock and bool(ends.max() > DAY)
    reach = DAY if repeats else float(ends.max())
    if width is None:
        covered = min(reach, float(log.gaps.sum()))
        width = _round(max(FEWEST_ARRIVALS * covered / log.measured.sum(), reach / MOST_PERIODS))
    width = min(width, reach)
    # A last period that is cut very short would show only luck, so the one before takes it in.
    edges = np.append(width * np.arange(max(round(reach / width), 1)), reach)

    def watched_by(time: np.ndarray) -> np.ndarray:
        days, rest = np.divmod(time, DAY) if repeats else (np.zeros(1), time)
        rest = np.sort(rest)
        before = np.append(0, rest.cumsum())[(count := rest.searchsorted(edges))]
        return np.diff(days.sum() * edges + before + (len(rest) - count) * edges)

    # A gap belongs to the period in which it ends, and one that ends on an edge lies wholly before it.
    ending = np.maximum(times - 1e-7 * width, 0)
    days, rest = np.divmod(ending, DAY) if repeats else (np.zeros(len(times)), ending)
    places = np.digitize(rest, edges) - 1
    watched = (watched_by(ends) - watched_by(begins)).round(6)
    # A few seconds at the edge of a session say nothing of their period, so they go to its neighbour.
    for place in np.flatnonzero((watched > 0) & (watched < width / 2)).tolist():
        near = max(range(max(place - 1, 0), min(place + 2, len(watched))), key=watched.__getitem__)
        if near != place:
            watched[near] += watched[place]
            watched[place] = 0
            places[places == place] = near
    is_new = (np.diff(places) != 0) | (np.diff(days) != 0) | (np.diff(log.session) != 0)
    return Periods(
        opening % DAY if log.has_clock else None,
        width,
        edges,
        np.bincount(places[log.measured], minlength=len(edges) - 1),
        watched,
        np.append(0, is_new.cumsum()),
        repeats,
    )


def _opening(log: LoggedSessions) -> float:
    """On a clock's face, it is the beginning that follows the longest stretch with none."""
    if not log.has_clock:
        return float(log.begins.min())
    begins = np.sort(log.begins % DAY)
    return float(begins[np.diff(begins, prepend=begins[-1] - DAY).argmax()])


def _round(seconds: float) -> float:
    if 1 <= seconds <= DAY:
        return float(next(step for step in CLOCK_STEPS if step >= seconds))
    unit = DAY if seconds > DAY else 1
    power = unit * 10.0 ** math.floor(math.log10(seconds / unit))
    return next(step * power for step in (1, 2, 5, 10) if step * power >= seconds)
