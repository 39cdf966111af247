"""A column of the times at which something happened, as seconds."""

import datetime as dt
import math
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum
from itertools import repeat

import numpy as np

from ...model.times.dates import dates
from ...model.times.stamps import Stamp, date_and_time, stamp, with_colons
from ...model.times.units import DAY, SECONDS
from ..options import DAYS, HOURS, STOPWATCH, ReadOptions
from ..options import NUMBER as PLAIN
from ..questions import Ambiguity
from ..tables.table import LogColumn, plain
from .formats import LOOKED_AT, as_clock_times, numbers_in, texts_of, values_of

HOUR = SECONDS["h"]
FILLED_IN = dt.date(1970, 1, 1).toordinal()  # Up to here, a date only stands in for none.
FEWEST_TO_TELL = 20  # Different times that all end in :00, before that says how they were typed.
CLOCK_OR_STOPWATCH = {HOURS: "hours and minutes", STOPWATCH: "minutes and seconds"}


class TimeKind(Enum):
    ELAPSED = "a time since some start"
    CLOCK = "a time of day"
    DATED = "a date and a time"


@dataclass(frozen=True)
class Times:
    """A nan stands for a cell that is empty or cannot be read. Dates count from the first midnight."""

    kind: TimeKind
    seconds: np.ndarray  # On the local clock.
    offsets: np.ndarray | None = None  # From UTC.
    is_half_day: bool = False  # Whether it may be from a 12-hour clock with no AM or PM.
    short: np.ndarray | None = None  # Which were taken for hours and minutes, and could be a stopwatch's.
    has_one_date: bool = False  # Which is to be believed, unless a column of dates says otherwise.

    @property
    def universal(self) -> np.ndarray:
        """Times that can be subtracted, also across a change to summer time."""
        return self.seconds if self.offsets is None else self.seconds - self.offsets


def by_cell(column: LogColumn, values: dict[str, float]) -> np.ndarray:
    """Each different text is read only once. This hands the values out to the rows."""
    return np.fromiter(map(values.get, column.cells, repeat(math.nan)), float, len(column.cells))


def times(columns: Sequence[LogColumn], options: ReadOptions, notes: list[str]) -> list[Times]:
    """By `settled` options. The columns are read together, so that all have their dates in one order."""
    if options.format in (PLAIN, DAYS):
        numbers = [by_cell(one, values_of(one, numbers_in(texts_of(one)), options)) for one in columns]
        if options.format == DAYS:
            return [_of_days(days, zero=math.floor(np.nanmin(numbers[0], initial=1e6))) for days in numbers]
        return [Times(TimeKind.ELAPSED, values * SECONDS[options.clock_unit or "s"]) for values in numbers]
    on_days, columns = zip(*map(_dates_and_times, columns), strict=True)
    stamps = [_stamps(column, options) for column in columns]
    # With a fraction, the last of two fields must be seconds. It is how a spreadsheet shows a stopwatch.
    fractions = sum(one.last is None and one.fraction is not None for one in stamps[0].values())
    if options.format == STOPWATCH or 2 * fractions > len(stamps[0]):
        return [
            Times(TimeKind.ELAPSED, by_cell(column, {cell: one.seconds(True) for cell, one in own.items()}))
            for column, own in zip(columns, stamps, strict=True)
        ]
    texts = {cell: plain(cell) for column in filter(None, on_days) for cell in dict.fromkeys(column.cells)}
    days, note = dates(dict.fromkeys(texts.values()), options.dayfirst)
    notes += [note] if note else []
    zero = min(days.values(), default=0)
    midnights = {cell: DAY * (days[text] - zero) for cell, text in texts.items() if text in days}
    found = []
    for column, own, on_day in zip(columns, stamps, on_days, strict=True):
        clock = _of_clock(column, own, options)
        if on_day is not None:
            kind = TimeKind.DATED if any(midnights.values()) else TimeKind.CLOCK
            seconds = clock.seconds + by_cell(on_day, midnights)
            clock = Times(
                kind, seconds, clock.offsets, has_one_date=kind is TimeKind.CLOCK and zero > FILLED_IN
            )
        found.append(clock)
    return found


def _dates_and_times(column: LogColumn) -> tuple[LogColumn | None, LogColumn]:
    """Apart, each has far fewer different texts to read. The first is None unless most cells have a date."""
    first = [date_and_time(cell)[0] for cell in column.cells[:LOOKED_AT] if cell]
    if 2 * sum(map(bool, first)) <= len(first):
        return None, column
    days, clock = [], []
    for day, time in map(date_and_time, column.cells):
        days.append(sys.intern(day))
        clock.append(sys.intern(time))
    return replace(column, cells=days), replace(column, cells=clock)


def _stamps(column: LogColumn, options: ReadOptions) -> dict[str, Stamp]:
    texts = texts_of(column)
    if options.format is not None:
        texts |= as_clock_times(numbers_in(texts))
    for cell, text in numbers_in(texts).items():
        if re.fullmatch(r"\d{3,4}", text) and stamp(with_colons(text, False)):
            problem = f"{column.where(cell)} has no colon, unlike the other times."
            raise Ambiguity(problem, "format", {"hhmm": f"the time {with_colons(text, False)}"})
    stamps = {cell: found for cell, text in texts.items() if (found := stamp(text))}
    # A spreadsheet takes a typed 12:30 for hours and minutes, and saves it as 12:30:00.
    is_typed = len(stamps) >= FEWEST_TO_TELL
    if options.format == STOPWATCH:  # Nobody logs for just a minute or two.
        is_typed = any(one.first > 2 for one in stamps.values())
    if is_typed and all(map(_has_no_seconds, stamps.values())):
        return {cell: one._replace(last=None) for cell, one in stamps.items()}
    return stamps


def _has_no_seconds(one: Stamp) -> bool:
    return not one.last and one.fraction is None


def refuse_stopwatch(column: LogColumn, found: Times) -> None:
    """Two fields that count up from about 0, or past 24, are as likely to be minutes and seconds."""
    if found.short is None:
        return
    seconds, short = found.seconds[~np.isnan(found.seconds)], np.where(found.short, found.seconds, math.nan)

    def has_any(low: int, high: int) -> bool:
        return bool(((low * HOUR <= seconds) & (seconds < high * HOUR)).any())

    if np.mean(short >= DAY) > 0.02:
        raise two_fields(column, int(np.nanargmax(short)))
    passes_midnight = has_any(21, 24) and not has_any(6, 12)
    passes_noon = found.is_half_day and has_any(12, 13) and not has_any(6, 7)
    if np.nanmin(short) < 2 * HOUR and not passes_midnight and not passes_noon:
        raise two_fields(column, int(np.nanargmin(short)))


def two_fields(column: LogColumn, position: int, option: str = "format") -> Ambiguity:
    """The question about a cell such as 2:30."""
    return Ambiguity(f"{column.at(position)} can be read in two ways.", option, CLOCK_OR_STOPWATCH)


def _of_days(days: np.ndarray, zero: int) -> Times:
    seconds = (days - zero) * DAY
    # Six decimals of a day are this far from the second that was meant.
    seconds = np.where(np.abs(seconds - seconds.round()) < 0.05, seconds.round(), seconds)
    return Times(TimeKind.DATED if zero > 1 else TimeKind.CLOCK, seconds)


def _of_clock(column: LogColumn, stamps: dict[str, Stamp], options: ReadOptions) -> Times:
    seconds = {cell: one.seconds(False) for cell, one in stamps.items()}
    timed = [one for cell, one in stamps.items() if seconds[cell]]  # Midnight may stand for no time.
    has_halves = any(one.half for one in timed)
    if has_halves and options.format is None:
        for cell, one in stamps.items():
            if not one.half and 1 <= one.first <= 11:
                problem = f"{column.where(cell)} has no AM or PM, unlike other rows. Add it if it is PM."
                raise Ambiguity(problem, "format", {HOURS: "a 24-hour time"})
    offsets = None
    if any(one.offset is not None for one in stamps.values()):
        offsets = by_cell(
            column, {cell: one.offset for cell, one in stamps.items() if one.offset is not None}
        )
    is_half_day = not has_halves and all(1 <= one.first <= 12 for one in timed)
    short = None
    if options.format is None and any(one.is_short for one in stamps.values()):
        short = by_cell(column, {cell: one.is_short for cell, one in stamps.items()}) == 1
    return Times(TimeKind.CLOCK, by_cell(column, seconds), offsets, is_half_day, short)


def between(earlier: Times, later: Times) -> np.ndarray:
    """From one moment of each customer's to another. It is negative where they are the wrong way round."""
    has_zones = earlier.offsets is not None and later.offsets is not None
    lag = later.universal - earlier.universal if has_zones else later.seconds - earlier.seconds
    if TimeKind.CLOCK not in (earlier.kind, later.kind):
        return lag.round(9)
    turn = DAY / 2 if earlier.is_half_day and later.is_half_day else DAY
    forward = lag % turn  # The clock may have passed midnight, or noon.
    is_backward = forward > np.where(lag < 0, turn / 2, turn - HOUR)
    return np.where(is_backward, forward - turn, forward).round(9)
