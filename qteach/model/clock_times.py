"""One clock time, as people write it or as a program holds it."""

import datetime as dt
import re
import unicodedata
from dataclasses import dataclass
from enum import Enum
from numbers import Real
from typing import Any

import numpy as np

from .measurements import from_text
from .values import MAX_VALUE

FORMATS = ("number", "days", "h.mm", "hhmm", "m:ss")
ANY_DAY = dt.date(2000, 1, 1)

_DATE = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:(?:,? |t)(.+))?")
_TIME = re.compile(
    r"(?P<hour>\d\d?)(?:[:.](?P<minute>\d\d)(?:[:.](?P<second>\d\d(?:[.,]\d+)?))?)?"
    r" ?(?:(?P<half>[ap])\.? ?m\.?)? ?(?P<zone>z|utc|[+-]\d\d(?::?\d\d)?)?"
)
_MINUTES_AND_SECONDS = re.compile(r"(\d{1,6}):([0-5]\d)([.,]\d+)?")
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


def is_padded(value: Any) -> bool:
    """Whether it is text such as 08.55."""
    return isinstance(value, str) and bool(_PADDED.fullmatch(value.strip()))


def clock_time(value: Any, format: str | None) -> ClockTime:
    """`format` is one of `FORMATS`, or None. What cannot be read raises a bare ValueError."""
    value = from_text(value)
    if isinstance(value, np.datetime64 | np.timedelta64):
        value = value.astype(f"{value.dtype.kind}8[us]").item()
    if isinstance(value, str):
        return _from_words(" ".join(unicodedata.normalize("NFKC", value).lower().split()), format)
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
        return clock_time(dt.time(*divmod(int(digits), 100)), None)
    if format not in (None, "number"):
        raise ValueError
    return ClockTime(Kind.NUMBER, number)


def _from_words(text: str, format: str | None) -> ClockTime:
    # With a fraction, the last field must be seconds. It is how a spreadsheet shows a stopwatch.
    if (found := _MINUTES_AND_SECONDS.fullmatch(text)) and (found[3] or format == "m:ss"):
        seconds = float(found[2] + (found[3] or "").replace(",", "."))
        return ClockTime(Kind.STOPWATCH, dt.timedelta(minutes=int(found[1]), seconds=seconds))
    if (
        (found := _DATE.fullmatch(text))
        and _TIME.fullmatch(time := found[4] or "0:00")
        and not time.isdigit()
    ):
        day = dt.date(int(found[1]), int(found[2]), int(found[3]))
        return _dated(dt.datetime.combine(day, _time_of_day(time, "h.mm").value.timetz()))
    if text[4:5] == "-":  # The rarer ISO forms. The standard library would also read a bare 20260102.
        return _dated(dt.datetime.fromisoformat(text.upper()))
    time_of_day = _time_of_day(text, format)
    if format == "m:ss" and time_of_day.kind is Kind.TIME:  # The stopwatch has passed the hour.
        return ClockTime(Kind.STOPWATCH, since_midnight(time_of_day.value))
    return time_of_day


def _time_of_day(text: str, format: str | None) -> ClockTime:
    found = _TIME.fullmatch(text)
    if not found or not (found["half"] or ":" in text or (format == "h.mm" and found["minute"])):
        raise ValueError  # Such as 07.01.14, which may be a date.
    hour, kind = int(found["hour"]), Kind.TIME
    if found["half"]:
        if not 1 <= hour <= 12:
            raise ValueError
        hour = hour % 12 + (12 if found["half"] == "p" else 0)
        kind = Kind.HALF_DAY
    zone = (found["zone"] or "").replace("utc", "z").upper()
    time = dt.time.fromisoformat(f"{hour:02}:{found['minute'] or '00'}:{found['second'] or '00'}{zone}")
    return ClockTime(Kind.ZONED_TIME if zone else kind, dt.datetime.combine(ANY_DAY, time))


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
