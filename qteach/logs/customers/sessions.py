"""Cuts the line of arrivals into sessions, and says when each began."""

import math
import re
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from ...model.inputs import quantities
from ...model.inputs.typed import parse_decimal
from ...model.inputs.values import number
from ...model.times.stamps import date_and_time, stamp
from ...model.times.units import DAY, SECONDS, length_in_words
from ..cells.times import HOUR, TimeKind
from ..options import NUMBER, STOPWATCH, ReadOptions
from ..questions import Ambiguity
from ..tables.table import plain
from .timeline import NIGHT, VisitTimes
from .visits import LoggedVisits

# A gap ends a session if it lasts an hour, and this many times the usual gap, and the gaps around it.
USUAL_GAPS, GAPS_AROUND = 15, 10
DOUBTFUL = 15 * 60  # Seconds. A shorter gap than an hour is idle time, but from this length it is mentioned.


@dataclass(frozen=True)
class LoggedSessions:
    """When everyone came, in order of session and arrival, with times in seconds."""

    order: np.ndarray  # Each customer's place among the visits.
    gaps: np.ndarray  # Each before its customer. A session's first counts from its start.
    measured: np.ndarray  # Whether a gap is one, and not the 0 of a session that begins with an arrival.
    firsts: np.ndarray  # The place of each session's first customer.
    begins: np.ndarray  # Of each session: on the clock, or else on the log's own scale.
    has_clock: bool

    @cached_property
    def session(self) -> np.ndarray:
        """Each customer's, by its number."""
        return np.repeat(np.arange(len(self.firsts)), np.diff(self.firsts, append=len(self.gaps)))

    @cached_property
    def arrivals(self) -> np.ndarray:
        """Each since the start of its session."""
        sums = self.gaps.cumsum()
        return (sums - (sums - self.gaps)[self.firsts][self.session]).round(6)

    def end_to_end(self, rest: float) -> np.ndarray:
        """The arrivals on one line of time, with this long between the sessions."""
        return (self.gaps.cumsum() + rest * self.session).round(6)


def split_into_sessions(
    visits: LoggedVisits, line: VisitTimes, options: ReadOptions, notes: list[str]
) -> LoggedSessions:
    """Of two who arrived together, the one who was served first comes first."""
    places = np.arange(len(line.moments))
    steps = np.diff(line.moments)[np.diff(line.labels) == 0]
    if np.count_nonzero(steps < 0) > 3 * np.count_nonzero(steps > 0):  # The newest row is at the top.
        places = places[::-1]
    waits = np.zeros(len(places)) if visits.waits is None else visits.waits
    waits = np.where(np.isnan(visits.services), math.inf, waits)  # Those with no service come last.
    order = np.lexsort([places, waits, line.moments, line.labels])
    moments = line.moments[order]
    gaps = np.diff(moments, prepend=moments[0]).round(9)
    is_first = np.diff(line.labels[order], prepend=-1) != 0
    stated = is_first.copy()
    if line.days is not None:
        stated |= np.diff(line.days[order], prepend=-1) != 0

    longest = _longest_gap(visits, line, gaps[~is_first], options)
    stays = np.nan_to_num(waits + visits.services)[order]
    is_first |= stated & (gaps >= min(NIGHT, max(longest, HOUR)))
    if options.longest_gap is None and longest < math.inf:
        is_first |= _pauses(gaps, is_first, longest, stays, _closed_for(moments))
    else:
        is_first |= gaps > longest
    firsts = np.flatnonzero(is_first)
    notes += _said_of(visits, order, gaps, is_first, stated, options)

    clock = visits.arrived.seconds[order[firsts]]
    if visits.arrived.kind is TimeKind.CLOCK and visits.arrived.offsets is None:
        clock = moments[firsts]  # With what was added for a 12-hour clock.
    if (
        visits.arrived.is_half_day and (clock % DAY >= 6 * HOUR).any()
    ):  # Beside a morning, 2:00 is after noon.
        clock = np.where(clock % DAY < 6 * HOUR, clock + DAY / 2, clock)
    if visits.gaps is None:
        leads = _leads(visits, order[firsts], clock, options, notes)
    else:
        leads = _first_gaps(visits, order, is_first, options)
        clock = np.nan_to_num(leads)
    gaps[firsts] = np.nan_to_num(leads)
    measured = ~is_first
    measured[firsts] = ~np.isnan(leads)
    if not gaps.any():
        raise ValueError(
            f"{visits.at(0)}, and no session has an arrival at another time. Is it the right column?"
        )
    return LoggedSessions(
        order,
        gaps,
        measured,
        firsts,
        clock - gaps[firsts],
        has_clock=visits.arrived.kind is not TimeKind.ELAPSED,
    )


def _usual(gaps: np.ndarray) -> float:
    """The mean of exponential gaps with the same median, which the nights do not move."""
    return float(np.median(gaps[gaps > 0])) / math.log(2) if (gaps > 0).any() else math.inf


def _longest_gap(visits: LoggedVisits, line: VisitTimes, gaps: np.ndarray, options: ReadOptions) -> float:
    """That is still idle time."""
    given = options.longest_gap
    if isinstance(given, str):
        try:
            given = quantities.read(given, "min")
        except ValueError:
            raise ValueError(f"longest_gap is {given!r:.40}. Give a time such as 45 min or 2 h.") from None
    if given is not None:
        return math.inf if given == math.inf else 60 * number(given, "longest_gap", positive=True)
    if line.is_named or options.session is False or visits.arrived.kind is TimeKind.ELAPSED:
        return math.inf
    return max(USUAL_GAPS * _usual(gaps), HOUR)


def _closed_for(moments: np.ndarray) -> float:
    """The longest time of day in which nobody ever came, if it is a night and cannot be chance."""
    clock = np.sort(moments % DAY)
    quiet = float(np.diff(clock, append=clock[0] + DAY).max())
    chance = len(clock) * (1 - quiet / DAY) ** (len(clock) - 1)
    return quiet - 1e-3 if quiet > 2 * NIGHT and chance < 0.01 else math.inf


def _pauses(
    gaps: np.ndarray, is_first: np.ndarray, longest: float, stays: np.ndarray, night: float
) -> np.ndarray:
    """A long gap is no pause if somebody stayed through it, or if all was quiet then."""
    pauses = (gaps > min(longest, night)) & (gaps > np.roll(stays, 1)) & ~is_first
    for place in np.flatnonzero(pauses & (gaps <= night)).tolist():
        for side in (slice(max(place - 5, 0), place), slice(place + 1, place + 6)):
            shorter = gaps[side][(gaps[side] < min(gaps[place], NIGHT)) & ~is_first[side]]
            if len(shorter) and gaps[place] <= GAPS_AROUND * shorter.mean():
                pauses[place] = False
    lengths = np.add.reduceat(np.where(pauses | is_first, 0, gaps), np.flatnonzero(pauses | is_first))
    if lengths.max() > DAY:  # It is kept round the clock, so a few hours are only a lull.
        pauses &= gaps > 2 * NIGHT
    return pauses


def _said_of(
    visits: LoggedVisits,
    order: np.ndarray,
    gaps: np.ndarray,
    is_first: np.ndarray,
    stated: np.ndarray,
    options: ReadOptions,
) -> list[str]:
    notes = []
    steps = np.diff(order)[~is_first[1:]]
    if (steps < 0).any() and (gaps[1:][~is_first[1:]][steps < 0] > 0).any():
        notes.append("The rows were out of order, and have been sorted by arrival.")
    if (stated & ~is_first).any():
        notes.append("A session that runs on past midnight was kept as one, though its date changes.")
    found = np.flatnonzero(is_first & ~stated)
    if len(found) and options.longest_gap is None:
        notes.append(
            f"Long gaps were taken for breaks between sessions: {len(found):,} in all, and first the "
            f"{length_in_words(gaps[found[0]])} before row {visits.row(order[found[0]])}. "
            "If they were idle time, set the longest gap."
        )
    idle = np.where(is_first, 0, gaps)
    place = int(idle.argmax())
    is_odd = len(idle) >= 20 and idle[place] > max(DOUBTFUL, 2 * USUAL_GAPS * _usual(idle))
    if is_odd and options.longest_gap is None:
        notes.append(
            f"The {length_in_words(idle[place])} before row {visits.row(order[place])} count as idle time. "
            "If nobody was watching then, set the longest gap."
        )
    return notes


def _first_gaps(
    visits: LoggedVisits, order: np.ndarray, is_first: np.ndarray, options: ReadOptions
) -> np.ndarray:
    """In a log of gaps, a session's first counts from when watching began. No other may be missing."""
    assert visits.gaps is not None
    if options.start is not None:
        raise ValueError("A log of gaps has no start. Its first gap counts from when watching began.")
    for visit in order[np.isnan(visits.gaps[order]) & ~is_first]:
        problem = f"{visits.at(visit)} is no gap, so the later arrivals are not known. Fill it in."
        raise Ambiguity(problem, "session", {True: "a new session there"})
    firsts = visits.gaps[order][is_first]
    return np.where(firsts > 0, firsts, math.nan)


def _leads(
    visits: LoggedVisits, firsts: np.ndarray, clock: np.ndarray, options: ReadOptions, notes: list[str]
) -> np.ndarray:
    """From each session's start to its first arrival, or nan where that is the start."""
    given = options.start
    if isinstance(given, str):
        given = [text for text in re.split(r";|,\s|,(?=\d+:)", given) if text.strip()]
    starts = [] if given is None else list(given) if isinstance(given, list | tuple) else [given]
    if not starts:
        return np.full(len(firsts), math.nan)
    leads = clock[:, None] - np.array([_start(one, visits, options) for one in starts])
    turn = DAY / 2 if visits.arrived.is_half_day else DAY
    if (
        visits.arrived.kind is not TimeKind.ELAPSED
    ):  # A start is the nearest moment with that time on the clock.
        leads = (leads.round(6) + turn / 2) % turn - turn / 2
    leads = np.where(leads < 0, math.inf, leads).min(axis=1)
    # One start cannot be meant for both a morning and an afternoon.
    fits = leads <= leads.min() + HOUR
    if math.isinf(leads.min()):
        raise ValueError(
            f"{visits.at(firsts[0])} is before the start, {starts[0]}. Give an earlier start, or none."
        )
    if not fits.all():
        notes.append(
            f"No start fits {np.count_nonzero(~fits)} of the sessions, such as that of row "
            f"{visits.row(firsts[~fits][0])}, so time begins at the first arrival there. "
            "Several starts may be given."
        )
    return np.where(fits, leads, math.nan)


def _start(value: Any, visits: LoggedVisits, options: ReadOptions) -> float:
    is_plain = options.format == NUMBER
    if not is_plain and (found := stamp(date_and_time(plain(str(value)))[1])):
        return found.seconds(stopwatch=options.format == STOPWATCH or visits.arrived.kind is TimeKind.ELAPSED)
    try:
        amount = float(value) if isinstance(value, Real) else parse_decimal(str(value))
    except ValueError:
        amount = math.nan
    if math.isfinite(amount) and (is_plain or (amount == 0 and visits.arrived.kind is TimeKind.ELAPSED)):
        return amount * SECONDS[options.clock_unit or "s"]
    example = "a number such as 0" if is_plain else "a time such as 9:00"
    raise ValueError(f"The start is {value!r:.40}. Give {example}, as the arrivals have.")
