"""One clock time, as people write it or as a program holds it."""

import datetime as dt
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import Enum
from numbers import Real
from typing import Any

import numpy as np

from ..inputs.measurements import from_text
from ..inputs.values import MAX_VALUE
from .stamps import Stamp, date_and_time, stamp

FORMATS = ("number", "days", "h.mm", "hhmm", "m:ss")
ANY_DAY = dt.date(2000, 1, 1)

_PADDED = re.compile(r"0[5-9]\.[0-5]\d")  # Nobody writes a plain number so, and no stopwatch starts there.


class Kind(Enum):
    """Times of one kind can be subtracted."""

    NUMBER = "a number"
    ELAPSED = "a timedelta"
    STOPWATCH = "minutes and seconds"
    TIME = "a 24-hour time"
    HALF_DAY = "a time with AM or PM"
    ZONED_TIME = "a time with a zone"
    DATE = "a date and time"
    ZONED_DATE = "a date and time with a zone"


TIMES_OF_DAY = (Kind.TIME, Kind.HALF_DAY, Kind.ZONED_TIME)
DATES = (Kind.DATE, Kind.ZONED_DATE)


@dataclass(frozen=True)
class ClockTime:
    kind: Kind
    value: Any  # A float, a timedelta or a datetime. A time of day is on `ANY_DAY`.
    zone: str = ""  # The name of one whose offset is not known.


def is_padded(value: Any) -> bool:
    """Whether it is text such as 08.55."""
    return isinstance(value, str) and bool(_PADDED.fullmatch(value.strip()))


def plain(text: str) -> str:
    """In lower case, with ordinary digits and single spaces."""
    return " ".join(unicodedata.normalize("NFKC", text).lower().split())


def clock_time(value: Any, format: str | None, days: Mapping[str, int]) -> ClockTime:
    """`format` is one of `FORMATS`, or None. What cannot be read raises a bare ValueError.

    `days` is what `dates` made of the dates in the whole column.
    """
    value = from_text(value)
    if isinstance(value, np.datetime64 | np.timedelta64):
        value = value.astype(f"{value.dtype.kind}8[us]").item()
    if isinstance(value, str):
        return _from_words(plain(value), format, days)
    if isinstance(value, dt.datetime):
        return _dated(value)
    if isinstance(value, dt.time):
        moment = dt.datetime.combine(ANY_DAY, value)
        return ClockTime(Kind.ZONED_TIME if value.tzinfo else Kind.TIME, moment)
    if isinstance(value, dt.timedelta):
        return ClockTime(Kind.ELAPSED, value)
    if isinstance(value, Real) and not isinstance(value, bool) and abs(value) <= 1e6 * MAX_VALUE:  # type: ignore[operator]
        return _from_number(float(value), format)
    raise ValueError


def _dated(moment: dt.datetime) -> ClockTime:
    if (offset := moment.utcoffset()) is None:
        return ClockTime(Kind.DATE, moment)
    # Subtracting within a named zone would ignore a change to summer time.
    return ClockTime(Kind.ZONED_DATE, moment.astimezone(dt.timezone(offset)))


def _from_number(number: float, format: str | None) -> ClockTime:
    if format == "days" and abs(number) < 1e6:
        seconds = number * 86_400
        if abs(seconds - round(seconds)) < 0.05:  # Six decimals of a day are this far from the second meant.
            seconds = round(seconds)
        return ClockTime(Kind.ELAPSED, dt.timedelta(seconds=seconds))
    if format in ("h.mm", "hhmm"):
        digits = round(100 * number if format == "h.mm" else number, 6)
        if not (digits.is_integer() and 0 <= digits < 2400):
            raise ValueError
        return clock_time(dt.time(*divmod(int(digits), 100)), None, {})
    if format not in (None, "number"):
        raise ValueError
    return ClockTime(Kind.NUMBER, number)


def date_in(text: str) -> str:
    """The part of plain text that may be a date. It is empty for a time of day."""
    day, time = date_and_time(text)
    found = stamp(time)
    return day or ("" if found and (found.first < 24 or ":" in time) else text)


def _from_words(text: str, format: str | None, days: Mapping[str, int]) -> ClockTime:
    day = date_in(text)
    found = stamp("0:00" if day == text else date_and_time(text)[1])
    if day and (day not in days or found is None):  # The rarer ISO forms, but not a bare 20260102.
        return _dated(dt.datetime.fromisoformat(text.upper() if text[4:5] == "-" else ""))
    if found is None:
        raise ValueError
    # With a fraction, the last field must be seconds. It is how a spreadsheet shows a stopwatch.
    is_bare = not (day or found.half or found.zone or found.offset is not None)
    if is_bare and (format == "m:ss" or (found.last is None and found.fraction is not None)):
        return ClockTime(Kind.STOPWATCH, dt.timedelta(seconds=found.seconds(stopwatch=True)))
    time = _time_of_day(found)
    if not day:
        return time
    moment = dt.datetime.combine(dt.date.fromordinal(days[day]), time.value.timetz())
    return replace(_dated(moment), zone=found.zone)


def _time_of_day(found: Stamp) -> ClockTime:
    hours = range(1, 13) if found.half else range(24)
    if found.first not in hours or (found.last is None and found.fraction is not None):
        raise ValueError
    moment = dt.datetime.combine(ANY_DAY, dt.time()) + dt.timedelta(seconds=found.seconds(stopwatch=False))
    if found.offset is not None:
        return ClockTime(
            Kind.ZONED_TIME, moment.replace(tzinfo=dt.timezone(dt.timedelta(seconds=found.offset)))
        )
    return ClockTime(Kind.HALF_DAY if found.half else Kind.TIME, moment, found.zone)


def since_midnight(moment: dt.datetime) -> dt.timedelta:
    return moment - moment.replace(hour=0, minute=0, second=0, microsecond=0)


def beside(start: ClockTime, first: ClockTime) -> ClockTime:
    """`start` as a time of the same kind as `first`, with that one's date and zone if it has none."""
    moments = (*TIMES_OF_DAY, *DATES)
    if start.kind in moments and first.kind in moments:
        if start.value.tzinfo and not first.value.tzinfo:
            return start
        day = start.value.date() if start.kind in DATES and first.kind in DATES else first.value.date()
        zone = start.value.tzinfo or first.value.tzinfo
        return ClockTime(first.kind, dt.datetime.combine(day, start.value.time(), zone))
    if first.kind is Kind.ELAPSED and start.kind in (Kind.TIME, Kind.HALF_DAY):
        return ClockTime(first.kind, dt.timedelta(days=first.value.days) + since_midnight(start.value))
    if first.kind in (Kind.ELAPSED, Kind.STOPWATCH) and start == ClockTime(Kind.NUMBER, 0):
        return ClockTime(first.kind, dt.timedelta(0))
    if first.kind is Kind.STOPWATCH and start.kind is Kind.ELAPSED:
        return ClockTime(first.kind, start.value)
    return start
