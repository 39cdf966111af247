"""The dates in a column."""

import contextlib
import datetime as dt
import re
from collections.abc import Collection
from typing import NamedTuple

LONGEST = 60  # Characters.
MOST_IN_WORDS = 5000  # Different ones. dateutil takes its time.
_NUMERIC = re.compile(r"(?:[^\W\d]+\.?,? )?(\d{1,4})([-/.]) ?(\d\d?)\2 ?(\d{1,4})\.?(?:,?[ t]\d.*)?")
_SERIAL = re.compile(r"[45]\d{4}(\.0+)?")  # A spreadsheet's count of days, for the years 2009 to 2064.
_ORDERS = {"day": (2, 1, 0), "month": (2, 0, 1), "year": (0, 1, 2)}  # The places of year, month and day.


class Dates(NamedTuple):
    """`days` has a count of days for each text that is a date. `note` tells of a guess."""

    days: dict[str, int]
    note: str


def dates(texts: Collection[str], dayfirst: bool | None) -> Dates:
    """All are read in one order. If both fit, it is the one that puts them closest together."""
    numeric = {text: found.group(1, 3, 4) for text in texts if (found := _NUMERIC.fullmatch(text))}
    orders = list(_ORDERS) if dayfirst is None else ["day" if dayfirst else "month"]
    readings = {order: _in_order(numeric, order) for order in orders}
    best = min(readings, key=lambda order: (-len(readings[order]), _span(readings[order].values())))
    days, note = readings[best], ""
    rivals = [other for other in readings.values() if len(other) == len(days) and other != days]
    if rivals and len(set(days.values())) > 1:
        note = f"Dates such as {next(iter(days))} were read with the {best} first."
    others = [text for text in texts if text not in numeric]
    if len(others) <= MOST_IN_WORDS:
        days |= {text: day for text in others if (day := _in_words(text)) is not None}
    return Dates(days, note)


def _span(days: Collection[int]) -> int:
    return max(days) - min(days) if days else 0


def _in_order(numeric: dict[str, tuple[str, ...]], order: str) -> dict[str, int]:
    """Not by dateutil, which swaps day and month in any one date that does not fit."""
    days = {}
    for text, fields in numeric.items():
        year, month, day = (int(fields[place]) for place in _ORDERS["year" if len(fields[0]) == 4 else order])
        with contextlib.suppress(ValueError):
            days[text] = dt.date(year + 2000 if year < 100 else year, month, day).toordinal()
    return days


def _in_words(text: str) -> int | None:
    if _SERIAL.fullmatch(text):
        return dt.date(1899, 12, 30).toordinal() + int(float(text))
    if len(text) > LONGEST or not re.search(r"[a-z]{3}|^20\d{6}$", text):
        return None
    from dateutil import parser  # Late, because it is slow to import.

    try:  # It fills in whatever is missing, so "Monday" would pass for a date with one default.
        first, second = (parser.parse(text, default=dt.datetime(2000, n, n), ignoretz=True) for n in (1, 12))
    except (ValueError, ArithmeticError):
        return None
    return first.toordinal() if first == second else None
