"""A class's own measurements: columns of durations and of clock times."""

import datetime as dt
import math
from collections.abc import Iterable, Mapping, Sized
from itertools import islice
from numbers import Real
from typing import Any, cast

import numpy as np

from .typed import parse_decimal
from .units import SECONDS, seconds_in

MAX_ROWS = 10_000_000


class _Column:
    """The values of a list, array or pandas column, with the name of each row for messages."""

    def __init__(self, data: Any, what: str) -> None:
        if isinstance(data, str | bytes | Mapping) or not isinstance(data, Iterable):
            raise ValueError(f"{what} needs a list, an array or a pandas column, not {data!r}.")
        if getattr(data, "ndim", 1) != 1:
            raise ValueError(f"{what} needs one column, not a table. Pick one, as in table['service'].")
        self.what = what
        self.data: Any = data if hasattr(data, "__len__") else list(islice(data, MAX_ROWS + 1))
        if not 0 < (rows := len(cast(Sized, self.data))) <= MAX_ROWS:
            raise ValueError(f"{what} was given {rows:,} values. It needs 1 to {MAX_ROWS:,}.")

    def error(self, position: int, problem: str) -> ValueError:
        is_pandas = hasattr(self.data, "iloc")
        row = self.data.index[position] if is_pandas else f"{position} (counting from 0)"
        return ValueError(f"{self.what}: row {row} {problem}")

    def numbers(self) -> np.ndarray | None:
        """The column as floats if its type is numeric already, which spares a loop."""
        dtype = getattr(self.data, "dtype", None)
        if not isinstance(dtype, np.dtype) or dtype.kind not in "iuf":
            return None
        return self.finite(np.array(self.data, dtype=float))

    def finite(self, values: np.ndarray) -> np.ndarray:
        for position in np.flatnonzero(~np.isfinite(values))[:1]:
            state = "missing" if math.isnan(values[position]) else "infinite"
            raise self.error(position, f"is {state}. Fill it in, or leave the row out.")
        return values


def _is_missing(value: Any) -> bool:
    return str(value).strip() in ("", "None", "nan", "NaT", "<NA>")


def _from_text(value: Any) -> Any:
    """One bad cell makes pandas read a whole column as text, and the message should name that cell."""
    # Whether a comma marks decimals or thousands is a fact about the whole file, which one cell cannot tell.
    if not isinstance(value, str) or "," in value:
        return value
    try:
        return parse_decimal(value)
    except ValueError:
        return value


def durations(data: Any, unit: str | None, what: str) -> np.ndarray:
    """Numbers as they are, and timedeltas in `unit`."""
    column = _Column(data, what)

    def read(position: int, value: Any) -> float:
        value = _from_text(value)
        if isinstance(value, Real) and not isinstance(value, bool | np.timedelta64):
            return float(value)
        if _is_missing(value):
            return math.nan
        if not isinstance(value, dt.timedelta | np.timedelta64):
            raise column.error(
                position,
                f"is {value!r}, which is not a number or a timedelta. For decimal commas, read the file "
                "with decimal=','. For text such as 0:01:30 use pandas.to_timedelta, and for clock "
                "times qteach.gaps.",
            )
        if unit is None:
            raise column.error(position, "is a timedelta. Say which unit the model counts in: unit='min'.")
        if isinstance(value, np.timedelta64):
            return float(value / np.timedelta64(1, "s")) / seconds_in(unit)
        return value / dt.timedelta(seconds=1) / seconds_in(unit)

    values = column.numbers()
    if values is None:
        values = column.finite(np.array([read(*row) for row in enumerate(column.data)]))
    for position in np.flatnonzero(values < 0)[:1]:
        raise column.error(position, f"is {values[position]:g}. A duration cannot be negative.")
    return values


def _clock_reading(value: Any) -> tuple[str, Any]:
    """The kind of a clock time, and the time in a form that can be subtracted from others of its kind."""
    value = _from_text(value)
    if isinstance(value, str):
        text = value.strip()
        text = "0" + text if text[1:2] == ":" else text
        value = dt.time.fromisoformat(text) if text[2:3] == ":" else _iso_date(text)
    if isinstance(value, np.datetime64 | np.timedelta64):
        value = value.astype(f"{value.dtype.kind}8[us]").item()
    if isinstance(value, dt.datetime):
        if value.tzinfo:  # Subtracting within one zone would ignore a change to summer time.
            return "a date and time with a zone", value.astimezone(dt.UTC)
        return "a date and time", value
    if isinstance(value, dt.time):
        return "a time of day", dt.datetime.combine(dt.date(2000, 1, 1), value.replace(tzinfo=None))
    if isinstance(value, dt.timedelta):
        return "a timedelta", value
    if isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value):
        return "a number", float(value)
    raise ValueError


def _iso_date(text: str) -> dt.datetime:
    if text[4:5] != "-":  # The standard library would also read a bare 20260102 as a date.
        raise ValueError
    return dt.datetime.fromisoformat(text)


def gaps(times: Any, *, unit: str, start: Any = None) -> np.ndarray:
    """The gaps between successive clock times, in `unit`: "ms", "s", "min", "h" or "d".

    n times give n - 1 gaps. With `start`, the moment when watching began, they give n, so that the
    gaps line up with a column of service times. Plain numbers are taken to be in `unit` already.

    >>> gaps(["9:00", "9:01:30", "9:05"], unit="min").tolist()
    [1.5, 3.5]
    >>> gaps([2, 5, 6], unit="s", start=0).tolist()
    [2.0, 3.0, 1.0]
    """
    column, seconds = _Column(times, "gaps"), seconds_in(unit)
    try:
        kind, previous = (None, None) if start is None else _clock_reading(start)
    except ValueError:
        raise ValueError(f"gaps: start is {start!r}. Give a clock time like those in the column.") from None
    result = []
    for position, value in enumerate(column.data):
        if _is_missing(value):
            raise column.error(position, "is missing. Fill it in, or leave the row out.")
        try:
            this_kind, time = _clock_reading(value)
        except ValueError:
            raise column.error(
                position,
                f"is {value!r}. Write 24-hour times such as 14:05:30 or 2026-01-31 14:05:30, or convert "
                "the column with pandas.to_datetime(column, format=...).",
            ) from None
        if kind is not None:
            if this_kind != kind:
                raise column.error(position, f"is {this_kind}, but it follows {kind}. Use one form.")
            gap = time - previous
            result.append(gap if kind == "a number" else gap / dt.timedelta(seconds=seconds))
            if result[-1] < 0:
                raise column.error(
                    position,
                    f"is {value}, which is earlier than the time before it. Sort the rows by time; "
                    "if they pass midnight, include the date.",
                )
        kind, previous = this_kind, time
    if not result:
        raise ValueError("gaps: one time has no gaps. Give two or more, or a start.")
    if isinstance(previous, float) and start is None and seconds != SECONDS["d"]:
        _refuse_spreadsheet_dates(column, previous, sum(result))
    return np.array(result)


def _refuse_spreadsheet_dates(column: _Column, last: float, span: float) -> None:
    """A spreadsheet that has lost its formats shows a date as days since 1899, such as 46083.375."""
    if 40_000 < last < 55_000 and span < 366 and not last.is_integer():
        raise column.error(
            len(column.data) - 1,
            f"is {last}, which looks like a spreadsheet's date. If it is one, convert the column with "
            "pandas.to_datetime(column, unit='D', origin='1899-12-30'). If it is not, give start=.",
        )
