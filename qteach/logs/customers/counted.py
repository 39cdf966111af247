"""The periods of a table of counts, and how many arrived in each."""

import math
import re
from typing import NamedTuple

import numpy as np

from ...model.times.stamps import Stamp, date_and_time
from ...model.times.units import DAY, SECONDS
from ..cells.decimals import NUMBER, value_of
from ..cells.formats import UNIT_NAMES
from ..cells.ranges import number_range_in, range_in, time_of_day
from ..cells.turns import unwrapped
from ..options import STOPWATCH, ReadOptions
from ..questions import Ambiguity
from ..tables.table import LogColumn, LogTable, plain
from ..words import unit_in
from .sieve import Sieve


class CountedPeriods(NamedTuple):
    """For each row, in seconds. On a clock, the days are laid over each other."""

    begins: np.ndarray
    ends: np.ndarray
    counts: np.ndarray
    has_clock: bool


def counted_in(table: LogTable, options: ReadOptions, sieve: Sieve, notes: list[str]) -> CountedPeriods:
    """A period that has no end lasts as long as the shortest step from one beginning to the next."""
    periods, counted = (table.column(options.roles[role], role) for role in ("period", "count"))
    unit = options.clock_unit or unit_in(periods.heading)
    clock_time = r"\d[:h]\d\d|\d ?[ap]\.?m" + (r"|\d\.[0-5]\d(?!\d)" if unit is None else "")
    if any(re.search(clock_time, cell, re.IGNORECASE) for cell in periods.cells[:100]):
        unit = None
    elif unit is None and options.format is None:
        problem = f"{periods.at(0)} has no unit."
        raise Ambiguity(problem, "clock_unit", {name: UNIT_NAMES[name] for name in ("h", "min", "s")})
    begins, ends = _bounds(periods, unit, options)
    if options.ended is not None:
        ends, _ = _bounds(table.column(options.ended, "ended"), unit, options)
    counts = np.array([_count(cell) for cell in counted.cells], float)
    sieve.skip_summaries([begins, counts])
    sieve.skip(periods, np.isnan(begins), "is not a period such as 9:00-9:15")
    sieve.skip(counted, np.isnan(counts), "is not a count such as 12")
    kept = sieve.kept(notes)
    begins, ends, counts = begins[kept], ends[kept], counts[kept]

    has_clock = (unit is None and options.format != STOPWATCH) or (unit == "h" and begins.max() <= DAY)
    lengths = ends - begins
    if has_clock:
        is_half_day = begins.min() >= SECONDS["h"] and np.fmax(begins, ends).max() < 13 * SECONDS["h"]
        turn = DAY / 2 if is_half_day and (np.diff(begins) < 0).any() else DAY
        lengths %= DAY / 2 if is_half_day else DAY
        begins = _in_order_of_the_day(begins % DAY, turn)
    steps = np.diff(np.unique(begins))
    step = steps.min(initial=math.inf)
    if np.isnan(lengths).any() and (step == math.inf or np.mean(np.isclose(steps, step)) <= 0.5):
        raise ValueError(
            f"The times under {periods.name!r:.60} are not evenly spaced, so their ends are not known. "
            "Write each as 9:00-9:15."
        )
    is_inclusive = np.isin(step - lengths, (1, 60, SECONDS[unit or "s"]))  # Such as 9:00-9:14.
    lengths = np.where(np.isnan(lengths) | is_inclusive.all(), step, lengths)
    for position in kept[lengths <= 0]:
        raise ValueError(f"{periods.at(position)} does not end after it begins.")
    return CountedPeriods(begins, begins + lengths, counts, bool(has_clock))


def _in_order_of_the_day(begins: np.ndarray, turn: float) -> np.ndarray:
    """With a turn of the clock added after noon or midnight, unless the periods fill the whole of it."""
    face = np.unique(begins)
    if turn == DAY and np.ptp(np.diff(face, append=face[0] + DAY)) < 3 * SECONDS["h"]:
        return begins
    if turn == DAY:
        return unwrapped(begins, DAY)
    return np.where(begins < begins[0] - SECONDS["h"], begins + turn, begins)


def _bounds(column: LogColumn, unit: str | None, options: ReadOptions) -> tuple[np.ndarray, np.ndarray]:
    """The beginning and the end in each cell. What it lacks is nan."""

    def seconds(found: Stamp | None) -> float:
        return math.nan if found is None else found.seconds(options.format == STOPWATCH)

    def bounds(cell: str) -> list[float]:
        text = plain(cell[:80])
        if unit is None:
            time = date_and_time(text)[1]
            return list(map(seconds, range_in(text) or range_in(time) or (time_of_day(time), None)))
        if NUMBER.fullmatch(text):
            return [value_of(text, options.decimal) * SECONDS[unit], math.nan]
        return [one * SECONDS[unit] for one in number_range_in(text, options.decimal) or (math.nan, math.nan)]

    by_text = {cell: bounds(cell) for cell in set(column.cells)}
    begins, ends = np.array([by_text[cell] for cell in column.cells], float).T
    return begins, ends


def _count(cell: str) -> float:
    text = plain(cell)
    if text in ("-", "–"):
        return 0
    value = value_of(text, None) if NUMBER.fullmatch(text) else math.nan  # 1,250 can only be thousands.
    return value if value >= 0 and value.is_integer() else math.nan
