"""A column of the times at which something happened, as seconds."""

import math
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum

import numpy as np

from ..model.units import DAY, SECONDS
from .dates import dates
from .decimals import NUMBER, decimal_mark, value_of
from .options import DAYS, HOURS, STOPWATCH, Ambiguity, Options
from .options import NUMBER as PLAIN
from .stamps import Stamp, date_and_time, stamp, with_colons
from .table import Column, plain
from .words import format_in, unit_in

HOUR = SECONDS["h"]
LOOKED_AT = 1000  # Cells, to tell what kind of column it is.
FEWEST_TO_TELL = 20  # Different times that all end in :00, before that says how they were typed.
UNIT_NAMES = {"s": "seconds", "min": "minutes", "h": "hours", "d": "days", "ms": "milliseconds"}
CLOCK_OR_STOPWATCH = {HOURS: "hours and minutes", STOPWATCH: "minutes and seconds"}


class Kind(Enum):
    ELAPSED = "a time since some start"
    CLOCK = "a time of day"
    DATED = "a date and a time"


@dataclass(frozen=True)
class Times:
    """A nan stands for a cell that is empty or cannot be read. Dates count from the first midnight."""

    kind: Kind
    seconds: np.ndarray  # On the local clock.
    offsets: np.ndarray | None = None  # From UTC.
    is_half_day: bool = False  # Whether it may be from a 12-hour clock with no AM or PM.
    is_short: bool = False  # Whether it was taken for hours and minutes, and could be minutes and seconds.

    @property
    def universal(self) -> np.ndarray:
        """Times that can be subtracted, also across a change to summer time."""
        return self.seconds if self.offsets is None else self.seconds - self.offsets


def by_cell(column: Column, values: dict[str, float]) -> np.ndarray:
    """Each different text is read only once. This hands the values out to the rows."""
    return np.fromiter((values.get(cell, math.nan) for cell in column.cells), float, len(column.cells))


def settled(column: Column, options: Options, notes: list[str]) -> Options:
    """The options, with the format and unit that the arrivals have. Started and ended go by them."""
    format = options.format or format_in(column.heading)
    first = _texts(replace(column, cells=column.cells[:LOOKED_AT]))
    if format is None and 2 * len(_numbers(first)) > len(first):
        format = _format_of_numbers(column, _numbers(_texts(column)), options)
    unit = options.clock_unit
    if format == PLAIN and unit is None:
        unit = _unit_of_numbers(column, _numbers(first), options, notes)
    return replace(options, format=format, clock_unit=unit)


def times(columns: Sequence[Column], options: Options, notes: list[str]) -> list[Times]:
    """By `settled` options. The columns are read together, so that all have their dates in one order."""
    if options.format in (PLAIN, DAYS):
        numbers = [by_cell(one, _values(one, _numbers(_texts(one)), options)) for one in columns]
        if options.format == DAYS:
            return [_of_days(days, zero=math.floor(np.nanmin(numbers[0], initial=1e6))) for days in numbers]
        return [Times(Kind.ELAPSED, values * SECONDS[options.clock_unit or "s"]) for values in numbers]
    on_days, columns = zip(*map(_dates_and_times, columns), strict=True)
    stamps = [_stamps(column, options) for column in columns]
    # With a fraction, the last of two fields must be seconds. It is how a spreadsheet shows a stopwatch.
    fractions = sum(one.last is None and one.fraction is not None for one in stamps[0].values())
    if options.format == STOPWATCH or 2 * fractions > len(stamps[0]):
        return [
            Times(Kind.ELAPSED, by_cell(column, {cell: one.seconds(True) for cell, one in own.items()}))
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
            clock = Times(Kind.DATED, clock.seconds + by_cell(on_day, midnights), clock.offsets)
        found.append(clock)
    return found


def _dates_and_times(column: Column) -> tuple[Column | None, Column]:
    """Apart, each has far fewer different texts to read. The first is None unless most cells have a date."""
    first = [date_and_time(cell)[0] for cell in column.cells[:LOOKED_AT] if cell]
    if 2 * sum(map(bool, first)) <= len(first):
        return None, column
    days, clock = [], []
    for day, time in map(date_and_time, column.cells):
        days.append(sys.intern(day))
        clock.append(sys.intern(time))
    return replace(column, cells=days), replace(column, cells=clock)


def _stamps(column: Column, options: Options) -> dict[str, Stamp]:
    texts = _texts(column)
    if options.format is not None:
        texts |= _with_colons(_numbers(texts))
    for cell, text in _numbers(texts).items():
        if re.fullmatch(r"\d{3,4}", text) and stamp(with_colons(text, False)):
            problem = f"{column.where(cell)} has no colon, unlike the other times."
            raise Ambiguity(problem, "format", {"hhmm": f"the time {with_colons(text, False)}"})
    stamps = {cell: found for cell, text in texts.items() if (found := stamp(text))}
    # A spreadsheet takes a typed 12:30 for hours and minutes, and saves it as 12:30:00.
    if len(stamps) >= (1 if options.format else FEWEST_TO_TELL) and all(
        map(_has_no_seconds, stamps.values())
    ):
        return {cell: one._replace(last=None) for cell, one in stamps.items()}
    return stamps


def _has_no_seconds(one: Stamp) -> bool:
    return not one.last and one.fraction is None


def refuse_stopwatch(column: Column, found: Times) -> None:
    """Two fields that count up from about 0, or past 24, are as likely to be minutes and seconds."""
    seconds = found.seconds[~np.isnan(found.seconds)]
    passes_midnight = seconds.max() >= 21 * HOUR and not ((seconds > 6 * HOUR) & (seconds < 12 * HOUR)).any()
    passes_noon = found.is_half_day and not ((seconds > 6 * HOUR) & (seconds < 7 * HOUR)).any()
    passes_noon = passes_noon and seconds.max() >= 12 * HOUR
    if np.mean(seconds >= DAY) > 0.02 or (
        seconds.min() < 2 * HOUR and not passes_midnight and not passes_noon
    ):
        raise two_fields(column, int(np.nanargmax(found.seconds)))


def two_fields(column: Column, position: int, option: str = "format") -> Ambiguity:
    """The question about a cell such as 2:30."""
    return Ambiguity(f"{column.at(position)} can be read in two ways.", option, CLOCK_OR_STOPWATCH)


def _texts(column: Column) -> dict[str, str]:
    return {cell: plain(cell).lstrip("'") for cell in dict.fromkeys(column.cells) if 0 < len(cell) < 80}


def _numbers(texts: dict[str, str]) -> dict[str, str]:
    return {cell: text for cell, text in texts.items() if NUMBER.fullmatch(text)}


def _values(column: Column, numbers: dict[str, str], options: Options) -> dict[str, float]:
    mark = decimal_mark(column, numbers.items(), options.decimal)
    return {cell: value_of(text, mark) for cell, text in numbers.items()}


def _with_colons(numbers: dict[str, str]) -> dict[str, str]:
    with_seconds = 2 * sum(text.isdigit() and len(text) > 4 for text in numbers.values()) > len(numbers)
    has_marks = 2 * sum(not text.isdigit() for text in numbers.values()) > len(numbers)
    return {  # Among 8.55 and 9.05, a spreadsheet shows 9.00 as 9.
        cell: f"{text}:00" if has_marks and re.fullmatch(r"\d\d?", text) else with_colons(text, with_seconds)
        for cell, text in numbers.items()
    }


def _format_of_numbers(column: Column, numbers: dict[str, str], options: Options) -> str:
    """A file that has lost its formats shows clock times as numbers."""
    if options.clock_unit is not None:
        return PLAIN
    values = np.array(list(_values(column, numbers, options).values()))
    cell, middle = max(list(numbers)[:20], key=len), float(np.median(values))
    as_times = {cell: stamp(text) for cell, text in _with_colons(numbers).items()}
    fits = (
        np.mean([bool(one and one.first <= 24 and one.fraction is None) for one in as_times.values()]) > 0.95
    )
    is_whole = bool((values == values.round()).all())
    if fits and any(re.fullmatch(r"0[1-9][.,]?\d\d(\d\d)?", text) for text in numbers.values()):
        return HOURS  # Nobody pads a plain number with 0.
    if unit_in(column.heading):
        return PLAIN
    readings = {}
    if fits and (middle >= 100 or values.max() >= 2300 if is_whole else middle >= 1):
        shown = with_colons(numbers[cell], len(numbers[cell]) > 4).replace(".", ":")
        readings = {"hhmm" if is_whole else "h.mm": f"the time {shown}"}
    elif not is_whole and (0 < middle < 1 and values.max() < 1.5 or 40_000 < middle < 60_000):
        readings = {DAYS: "a spreadsheet’s days, in which 0.5 is noon"}
    if readings:
        problem = f"{column.where(cell)} can be read in two ways."
        raise Ambiguity(problem, "format", readings | {PLAIN: "a plain number"})
    return PLAIN


def _unit_of_numbers(column: Column, numbers: dict[str, str], options: Options, notes: list[str]) -> str:
    if unit := unit_in(column.heading):
        return unit
    if not numbers:
        raise ValueError(f"Column {column.name!r:.60} holds no plain numbers. Choose another format.")
    cell = next(iter(numbers))
    if re.fullmatch(
        r"[12]\d{9}(\d{3})?([.,]\d+)?", numbers[cell]
    ):  # A computer's clock, which counts from 1970.
        return "s" if value_of(numbers[cell], None) < 1e11 else "ms"
    if options.service_unit is None:
        raise Ambiguity(f"{column.where(cell)} has no unit.", "clock_unit", UNIT_NAMES)
    name = UNIT_NAMES.get(options.service_unit, options.service_unit)
    notes.append(f"The numbers under {column.name!r:.60} were taken to be {name}, as the services are.")
    return options.service_unit


def _of_days(days: np.ndarray, zero: int) -> Times:
    seconds = (days - zero) * DAY
    # Six decimals of a day are this far from the second that was meant.
    seconds = np.where(np.abs(seconds - seconds.round()) < 0.05, seconds.round(), seconds)
    return Times(Kind.DATED if zero > 1 else Kind.CLOCK, seconds)


def _of_clock(column: Column, stamps: dict[str, Stamp], options: Options) -> Times:
    has_halves = any(one.half for one in stamps.values())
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
    seconds = {cell: one.seconds(False) for cell, one in stamps.items()}
    is_half_day = not has_halves and all(1 <= one.first <= 12 for one in stamps.values())
    is_short = options.format is None and 2 * sum(one.is_short for one in stamps.values()) > len(stamps)
    return Times(Kind.CLOCK, by_cell(column, seconds), offsets, is_half_day=is_half_day, is_short=is_short)


def between(earlier: Times, later: Times) -> np.ndarray:
    """From one moment of each customer's to another. It is negative where they are the wrong way round."""
    has_zones = earlier.offsets is not None and later.offsets is not None
    lag = later.universal - earlier.universal if has_zones else later.seconds - earlier.seconds
    if Kind.CLOCK not in (earlier.kind, later.kind):
        return lag.round(9)
    turn = DAY / 2 if earlier.is_half_day or later.is_half_day else DAY
    forward = lag % turn  # The clock may have passed midnight, or noon.
    is_backward = forward > np.where(lag < 0, turn / 2, turn - HOUR)
    return np.where(is_backward, forward - turn, forward).round(9)
