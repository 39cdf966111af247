"""`gaps`: from a column of clock times to the durations between them."""

import datetime as dt
from itertools import pairwise
from typing import Any

import numpy as np

from ..inputs.measurements import Column, is_missing
from ..inputs.values import one_of
from .clock_times import FORMATS, ClockTime, Kind, beside, clock_time, date_in, is_padded, plain
from .dates import dates
from .readings import refuse_doubtful_numbers, refuse_doubtful_texts
from .units import SECONDS, symbol_of

CONVERT = "Convert the column with pandas.to_datetime(column, format=...)."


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
    texts = [plain(value) for value in [*column.data, start] if isinstance(value, str)]
    found = dates(set(map(date_in, texts)) - {""}, dayfirst=None)
    if found.note:
        raise column.error(0, f"has a date that could begin with the day or with the month. {CONVERT}")
    rows = _rows(column, format, found.days)
    if start is not None:
        rows.insert(0, _start(start, format, rows[0], column, found.days))
    if format is None and rows[0].kind is Kind.NUMBER:
        refuse_doubtful_numbers(np.array([row.value for row in rows]), unit, has_start=start is not None)
    elif format is None and rows[0].kind is Kind.TIME and len(texts) == len(rows):
        refuse_doubtful_texts(texts)
    if len(rows) < 2:
        raise ValueError("gaps: one time has no gaps. Give two or more, or a start.")
    one = 1 if rows[0].kind is Kind.NUMBER else dt.timedelta(seconds=SECONDS[unit])
    return np.array([(later.value - earlier.value) / one for earlier, later in pairwise(rows)])


def _rows(column: Column, format: str | None, days: dict[str, int]) -> list[ClockTime]:
    """They are all of one kind, and in order."""
    rows: list[ClockTime] = []
    for position, value in enumerate(column.data):
        if is_missing(value):
            raise column.error(position, "is missing. Fill it in, or leave the row out.")
        try:
            row = clock_time(value, format, days)
        except ValueError:
            raise column.error(position, f"is {value!r:.60}{_advice(format)}") from None
        if rows and row.kind is not rows[-1].kind:
            remedy = "Use one form."
            if Kind.STOPWATCH in (row.kind, rows[-1].kind):
                remedy = "If all are minutes and seconds, give format='m:ss'."
            raise column.error(position, f"is {row.kind.value}, but follows {rows[-1].kind.value}. {remedy}")
        if rows and row.zone != rows[-1].zone:
            raise column.error(position, f"is {value!r:.60}, in another zone. Give offsets, such as +01:00.")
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
        f"seconds. Is it another kind of date? {CONVERT}"
    )


def _start(
    start: Any, format: str | None, first: ClockTime, column: Column, days: dict[str, int]
) -> ClockTime:
    if format is None and first.kind is Kind.STOPWATCH and isinstance(start, str) and ":" in start:
        format = "m:ss"
    try:
        found = beside(clock_time(start, format, days), first)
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
