"""`gaps`: from a column of clock times to the durations between them."""

import datetime as dt
from itertools import pairwise
from typing import Any

import numpy as np

from .clock_times import FORMATS, ClockTime, Kind, beside, clock_time, is_padded
from .measurements import Column, is_missing
from .units import SECONDS, symbol_of
from .values import one_of, warn

IF_NOT = "If they are plain numbers, give format='number'."


def gaps(times: Any, *, unit: str, start: Any = None, format: str | None = None) -> np.ndarray:
    """The gaps between successive clock times, in `unit`: "ms", "s", "min", "h" or "d".

    n times give n - 1 gaps. With `start`, the moment when watching began, they give n, so that the
    gaps line up with a column of service times. Plain numbers are taken to be in `unit` already.
    `format` settles what could be read in two ways: "number", "days", "h.mm", "hhmm" or "m:ss".

    >>> gaps(["9:00", "9:01:30", "9:05"], unit="min").tolist()
    [1.5, 3.5]
    >>> gaps([2, 5, 6], unit="s", start=0).tolist()
    [2.0, 3.0, 1.0]
    >>> gaps([8.55, 9.02], unit="min", format="h.mm").tolist()
    [7.0]
    """
    column, unit = Column(times, "gaps"), symbol_of(unit)
    if format is not None:
        one_of(format, "gaps: format", FORMATS)
    elif unit in ("min", "h") and is_padded(next(iter(column.data))):
        format = "h.mm"
    rows = _rows(column, format)
    if format is None and rows[0].kind is Kind.NUMBER:
        _question_numbers(np.array([row.value for row in rows]), unit, start)
    if start is not None:
        rows.insert(0, _start(start, format, rows[0], column))
    if len(rows) < 2:
        raise ValueError("gaps: one time has no gaps. Give two or more, or a start.")
    one = 1 if rows[0].kind is Kind.NUMBER else dt.timedelta(seconds=SECONDS[unit])
    return np.array([(later.value - earlier.value) / one for earlier, later in pairwise(rows)])


def _rows(column: Column, format: str | None) -> list[ClockTime]:
    """They are all of one kind, and in order."""
    rows: list[ClockTime] = []
    for position, value in enumerate(column.data):
        if is_missing(value):
            raise column.error(position, "is missing. Fill it in, or leave the row out.")
        try:
            row = clock_time(value, format)
        except ValueError:
            raise column.error(position, f"is {value!r:.60}{_advice(format)}") from None
        if rows and row.kind is not rows[-1].kind:
            remedy = "Use one form."
            if Kind.STOPWATCH in (row.kind, rows[-1].kind):
                remedy = "If all are minutes and seconds, give format='m:ss'."
            raise column.error(position, f"is {row.kind.value}, but follows {rows[-1].kind.value}. {remedy}")
        if rows and row.value < rows[-1].value:
            raise column.error(
                position,
                f"is {value}, which is earlier than the time before it. Sort the rows by time. If they pass "
                "midnight, include the date; if noon, AM and PM; if a stopwatch wraps round, the hours.",
            )
        rows.append(row)
    return rows


def _advice(format: str | None) -> str:
    if format:
        return f", which does not fit the format {format!r}. Write all rows alike, or give another format=."
    return (
        ". Write times such as 14:05:30, 2:05 PM or 2026-01-31 14:05. Give format='m:ss' for minutes and "
        "seconds, or format='h.mm' for times such as 14.05.30. For other dates, convert the column with "
        "pandas.to_datetime(column, format=...)."
    )


def _start(start: Any, format: str | None, first: ClockTime, column: Column) -> ClockTime:
    if format is None and first.kind is Kind.STOPWATCH and isinstance(start, str) and ":" in start:
        format = "m:ss"
    try:
        found = beside(clock_time(start, format), first)
    except ValueError:
        raise ValueError(
            f"gaps: start is {start!r:.60}. Give a clock time like those in the column."
        ) from None
    if found.kind is not first.kind:
        raise ValueError(
            f"gaps: start is {found.kind.value}, but the first row is {first.kind.value}. Write them alike."
        )
    if found.value > first.value:
        raise ValueError(
            f"gaps: start is {start}, which is after the first row, {next(iter(column.data))}. "
            "Give a start at or before it."
        )
    return found


def _question_numbers(numbers: np.ndarray, unit: str, start: Any) -> None:
    """A file that has lost its formats shows clock times as numbers. Refuse if likely, warn if possible."""
    first, last = numbers[0], numbers[-1]
    if str(start) in ("0", "0.0") or first < 0:  # They count from 0, as no clock does.
        return
    seen = f"gaps: the times {first:.15g} to {last:.15g}"
    mean_gap = (last - first) / max(len(numbers) - 1, 1)
    as_days = f"If so, give format='days'. {IF_NOT}"
    if unit != "d" and start is None and 40_000 < last < 55_000 and last - first < 366 and last % 1:
        raise ValueError(f"{seen} look like a spreadsheet's dates. {as_days}")
    if unit != "d" and last < 1 and not _whole(1000 * numbers):
        doubt = f"{seen} look like a spreadsheet's fractions of a day. {as_days}"
        if _whole(86_400 * numbers, within=0.05):
            raise ValueError(doubt)
        if first > 0.2 and unit in ("min", "h"):
            warn(doubt)
    elif _like_hours_and_minutes(100 * numbers) and not _whole(10 * numbers) and not _whole(4 * numbers):
        doubt = f"{seen} look like hours and minutes. If so, give format='h.mm'. {IF_NOT}"
        if first >= 5 and mean_gap < 0.5 and unit in ("min", "h"):
            raise ValueError(doubt)
        if first >= 5 or (len(numbers) > 2 and first >= 1):
            warn(doubt)
    elif _like_hours_and_minutes(numbers) and first >= 500 and mean_gap < 50 and first // 100 < last // 100:
        warn(f"{seen} look like hours and minutes. If so, give format='hhmm'. {IF_NOT}")


def _whole(numbers: np.ndarray, within: float = 1e-6) -> bool:
    return bool(np.all(np.abs(numbers - numbers.round()) < within))


def _like_hours_and_minutes(digits: np.ndarray) -> bool:
    return _whole(digits) and digits[-1] < 2400 and bool(np.all(digits.round() % 100 < 60))
