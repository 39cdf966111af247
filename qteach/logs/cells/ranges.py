"""A cell such as 12:00-12:05, which names a period of the day."""

import re

from ...model.times.stamps import Stamp, stamp, with_colons
from ..tables.table import plain
from .decimals import NUMBER, value_of

_NUMBERS = re.compile(rf"({NUMBER.pattern}) ?(?:[-–—]|to) ?({NUMBER.pattern})")
_RANGE = re.compile(r"(\d.{0,12}?) ?(?:[-–—~]|to|bis|à|a |s/?d) ?(\d.{0,12})")


def range_in(cell: str) -> tuple[Stamp, Stamp] | None:
    """Its beginning and its end. A bare number is an hour, or a time such as 930.

    >>> [one.seconds(False) / 3600 for one in range_in("1 – 2:30 pm")]
    [13.0, 14.5]
    """
    found = _RANGE.fullmatch(plain(cell[:40]))
    if not found:
        return None
    first, last = (time_of_day(text) for text in found.groups())
    if first is None or last is None:
        return None
    if last.half and not first.half and first.first % 12 <= last.first % 12:
        first = first._replace(half=last.half)
    return first, last


def number_range_in(text: str, decimal: str | None) -> tuple[float, float] | None:
    """The two ends of plain text such as 15-30."""
    found = _NUMBERS.fullmatch(text)
    return (value_of(found[1], decimal), value_of(found[2], decimal)) if found else None


def time_of_day(text: str) -> Stamp | None:
    """Of plain text, in which 9 and 9h are nine o'clock."""
    if hour := re.fullmatch(r"(\d\d?) ?(h|uhr)?", text):
        text = f"{hour[1]}:00"
    elif text.isdigit():
        text = with_colons(text, False)
    found = stamp(text)
    return found if found and found.first <= 24 else None
