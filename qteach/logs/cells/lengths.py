"""A column of how long something took, as seconds."""

import re
from typing import NamedTuple

import numpy as np

from ...model.times.stamps import Stamp, stamp
from ...model.times.units import DAY, SECONDS
from ..options import DAYS, HOURS, STOPWATCH
from ..questions import Ambiguity
from ..tables.table import LogColumn, plain
from ..words import format_in, unit_in, unit_named
from .decimals import NUMBER, decimal_mark, like_sixtieths, value_of
from .formats import UNIT_NAMES
from .times import by_cell, two_fields

_PART = re.compile(rf"({NUMBER.pattern}) ?([^\W\d]+\.?|'+|\"|′+) ?")
_DAYS = re.compile(r"(\d{1,5}) days?,? (.+)")  # As pandas and Python write a long one.
_PRIMES = {"'": "min", "′": "min", "''": "s", '"': "s", "′′": "s"}
MOST_LOAD = 10  # Minutes taken for hours would make any usual load more than this.


class LengthPart(NamedTuple):
    """Such as the 30 s of 1 min 30 s. A bare number has no unit."""

    number: str
    unit: str | None


class LengthOptions(NamedTuple):
    """What has been said of a column's format and unit, and the names of the options that say it."""

    format: str | None
    unit: str | None
    decimal: str | None
    format_option: str = "service_format"
    unit_option: str = "service_unit"


def lengths(column: LogColumn, options: LengthOptions, mean_gap: float, notes: list[str]) -> np.ndarray:
    """A nan stands for a cell that is empty or cannot be read. `mean_gap` is that of the arrivals."""
    texts = {cell: plain(cell).replace("−", "-") for cell in dict.fromkeys(column.cells) if len(cell) < 80}
    format = options.format or format_in(column.heading)
    if format in (HOURS, STOPWATCH):  # Then 2.30 is no plain number.
        for cell, text in texts.items():
            if found := re.fullmatch(r"(\d+)[.,]([0-5]\d?)", text):
                texts[cell] = f"{found[1]}:{found[2]:0<2}"
    numbers = {cell: parts for cell, text in texts.items() if (parts := parts_of(text))}
    seconds = _of_numbers(column, numbers, options, format, notes)
    stamps: dict[str, Stamp] = {}
    for cell, text in texts.items():
        days, time = found.groups() if (found := _DAYS.fullmatch(text)) else ("0", text)
        if cell not in numbers and (one := stamp(time)):
            stamps[cell] = one
            seconds[cell] = int(days) * DAY + one.seconds(format == STOPWATCH)
    values = by_cell(column, seconds)
    for cell, one in stamps.items() if format is None else ():
        if one.is_short:
            raise two_fields(column, column.cells.index(cell), options.format_option)
    # A spreadsheet takes a typed 2:30 for hours and minutes, and saves it as 02:30:00.
    if len(stamps) == len(seconds) > 0 and all(one.last == 0 and not one.fraction for one in stamps.values()):
        is_too_long = np.nanmean(values) > MOST_LOAD * mean_gap
        if is_too_long and format == STOPWATCH:
            return values / 60
        if is_too_long and format is None:
            raise two_fields(column, int(np.nanargmax(values)), options.format_option)
    return values


def parts_of(text: str) -> list[LengthPart]:
    """Of plain text such as 45 or 1 min 30 s. Any other has none."""
    if NUMBER.fullmatch(text):
        return [LengthPart(text, None)]
    if _PART.sub("", text):
        return []
    parts = [
        LengthPart(number, _PRIMES.get(word) or unit_named(word.rstrip(".")))
        for number, word in _PART.findall(text)
    ]
    return parts if all(part.unit for part in parts) else []


def _of_numbers(
    column: LogColumn,
    numbers: dict[str, list[LengthPart]],
    options: LengthOptions,
    format: str | None,
    notes: list[str],
) -> dict[str, float]:
    every = ((cell, part.number) for cell, parts in numbers.items() for part in parts)
    mark = decimal_mark(column, every, options.decimal)
    bare = {cell: value_of(parts[0].number, mark) for cell, parts in numbers.items() if not parts[0].unit}
    named = unit_in(column.heading)
    unit = "d" if format == DAYS else options.unit or named
    if bare and unit is None:
        raise Ambiguity(f"{column.where(next(iter(bare)))} has no unit.", options.unit_option, UNIT_NAMES)
    if bare and named not in (None, unit):
        notes.append(
            f"The lengths were read in {unit}, as asked, though their column is called {column.name!r:.60}."
        )
    if format is None and unit in ("min", "h") and like_sixtieths(np.array(list(bare.values()))):
        meanings = {STOPWATCH: "minutes and seconds"} if unit == "min" else {HOURS: "hours and minutes"}
        problem = f"{column.where(max(bare, key=len))} can be read in two ways, as no row has over .59."
        raise Ambiguity(problem, options.format_option, meanings | {"number": f"decimal {UNIT_NAMES[unit]}"})
    return {
        cell: sum(value_of(part.number, mark) * SECONDS[part.unit or unit or "s"] for part in parts)
        for cell, parts in numbers.items()
    }
