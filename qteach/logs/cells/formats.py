"""What the cells of a column of times are: clock times, a stopwatch's, a spreadsheet's days or numbers."""

import re
from dataclasses import replace

import numpy as np

from ...model.times.stamps import stamp, with_colons
from ..options import DAYS, HOURS, ReadOptions
from ..options import NUMBER as PLAIN
from ..questions import Ambiguity
from ..tables.table import LogColumn, plain
from ..words import format_in, unit_in, unit_named
from .decimals import NUMBER, decimal_mark, like_sixtieths, value_of

LOOKED_AT = 1000  # Cells, to tell what kind of column it is.
UNIT_NAMES = {"s": "seconds", "min": "minutes", "h": "hours", "d": "days", "ms": "milliseconds"}
_WITH_UNIT = re.compile(rf"({NUMBER.pattern}) ?([^\W\d]+)\.?")
_SINCE_1970 = re.compile(r"[12]\d{9}(\d{3})?([.,]\d+)?")  # In seconds or milliseconds, as computers count.


def settled(column: LogColumn, options: ReadOptions, notes: list[str]) -> ReadOptions:
    """The options, with the format and unit that the arrivals have. Started and ended go by them."""
    first = texts_of(replace(column, cells=column.cells[:LOOKED_AT]))
    format = options.format
    if format is None and not all(text.count(":") == 2 for text in first.values()):
        format = format_in(column.heading)
    if format is None and 2 * len(numbers_in(first)) > len(first):
        format = _format_of_numbers(column, numbers_in(texts_of(column)), options)
    unit = options.clock_unit
    if format == PLAIN and unit is None:
        unit = _unit_of_numbers(column, numbers_in(first), options, notes)
    return replace(options, format=format, clock_unit=unit)


def texts_of(column: LogColumn) -> dict[str, str]:
    """The plain text of each different cell, without a unit that its heading has too."""
    texts = {cell: plain(cell).lstrip("'") for cell in dict.fromkeys(column.cells) if 0 < len(cell) < 80}
    if unit := unit_in(column.heading):
        for cell, text in texts.items():
            if (found := _WITH_UNIT.fullmatch(text)) and unit_named(found[2]) == unit:
                texts[cell] = found[1]
    return texts


def numbers_in(texts: dict[str, str]) -> dict[str, str]:
    """Those that are written as numbers."""
    return {cell: text for cell, text in texts.items() if NUMBER.fullmatch(text)}


def values_of(column: LogColumn, numbers: dict[str, str], options: ReadOptions) -> dict[str, float]:
    """Of each cell, by the column's decimal mark."""
    mark = decimal_mark(column, numbers.items(), options.decimal)
    return {cell: value_of(text, mark) for cell, text in numbers.items()}


def as_clock_times(numbers: dict[str, str]) -> dict[str, str]:
    """The texts that these numbers would have, if they are times such as 905 or 9.05."""
    with_seconds = 2 * sum(text.isdigit() and len(text) > 4 for text in numbers.values()) > len(numbers)
    has_marks = 2 * sum(not text.isdigit() for text in numbers.values()) > len(numbers)
    return {  # Among 8.55 and 9.05, a spreadsheet shows 9.00 as 9.
        cell: f"{text}:00" if has_marks and re.fullmatch(r"\d\d?", text) else with_colons(text, with_seconds)
        for cell, text in numbers.items()
    }


def _format_of_numbers(column: LogColumn, numbers: dict[str, str], options: ReadOptions) -> str:
    """A file that has lost its formats shows clock times as numbers."""
    if options.clock_unit is not None:
        return PLAIN
    values = np.array(list(values_of(column, numbers, options).values()))
    cell, middle = max(list(numbers)[:20], key=len), float(np.median(values))
    as_times = {cell: stamp(text) for cell, text in as_clock_times(numbers).items()}
    fits = (
        np.mean([bool(one and one.first <= 24 and one.fraction is None) for one in as_times.values()]) > 0.95
    )
    is_whole = bool((values == values.round()).all())
    if fits and any(re.fullmatch(r"0[1-9][.,]?\d\d(\d\d)?", text) for text in numbers.values()):
        return HOURS  # Nobody pads a plain number with 0.
    if unit_in(column.heading) not in (None, "h"):  # "Hours" may well stand over 1355.
        return PLAIN
    readings = {}
    if fits and (middle >= 100 or values.max() >= 2300 if is_whole else _may_be_dotted(numbers, values)):
        shown = with_colons(numbers[cell], len(numbers[cell]) > 4).replace(".", ":")
        readings = {"hhmm" if is_whole else "h.mm": f"the time {shown}"}
    elif not is_whole and (0 < middle < 1 and values.max() < 1.5 or 40_000 < middle < 60_000):
        readings = {DAYS: "a spreadsheet’s days, in which 0.5 is noon"}
    if readings:
        problem = f"{column.where(cell)} can be read in two ways."
        raise Ambiguity(problem, "format", readings | {PLAIN: "a plain number"})
    return PLAIN


def _may_be_dotted(numbers: dict[str, str], values: np.ndarray) -> bool:
    """Whether numbers that all could be times such as 9.05 are at all likely to be.

    A decimal comma, the small hours and round fractions each speak against it. Two settle it, as in 1,5.
    """
    middle = np.median(values)
    has_comma = any("," in text for text in numbers.values())
    is_round = bool((((100 * values).round(6) % 10 == 0) | (values % 0.25 == 0)).all())
    return bool(middle >= 1 and (sum([has_comma, middle < 6, is_round]) < 2 or like_sixtieths(values)))


def _unit_of_numbers(
    column: LogColumn, numbers: dict[str, str], options: ReadOptions, notes: list[str]
) -> str:
    if unit := unit_in(column.heading):
        return unit
    if not numbers:
        raise ValueError(f"Column {column.name!r:.60} holds no plain numbers. Choose another format.")
    cell = next(iter(numbers))
    if _SINCE_1970.fullmatch(numbers[cell]):
        return "s" if value_of(numbers[cell], None) < 1e11 else "ms"
    if options.service_unit is None:
        raise Ambiguity(f"{column.where(cell)} has no unit.", "clock_unit", UNIT_NAMES)
    name = UNIT_NAMES.get(options.service_unit, options.service_unit)
    notes.append(f"The numbers under {column.name!r:.60} were taken to be {name}, as the services are.")
    return options.service_unit
