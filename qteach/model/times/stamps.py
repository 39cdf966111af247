"""One cell that holds a time, in its parts. What they mean is a matter for the whole column."""

import re
from typing import NamedTuple

_TIME = (
    r"(?P<first>\d{1,5})"
    r"(?:(?P<mark>[:.]|h)(?P<middle>[0-5]?\d)(?:(?:(?P=mark)|:|m)(?P<last>[0-5]?\d))?(?P<fraction>[.,]\d+)?)?"
    r" ?(?:(?P<half>[ap])\.? ?m?\.?(?![a-z]))?"
    r" ?(?P<zone>z|(?:utc|gmt)?[+-]\d\d?(?::?\d\d)?|h|(?!min|sec)[a-z]{3,4})?"
)
_ALONE = re.compile(_TIME)
_DATED = re.compile(
    r"(.{4,40}?\w\.?)(?:,?\s+(?:at |- )?|(?<=\d)t)(\d\d?(?:[:.h]\d|\s?[ap]).*)", re.IGNORECASE
)
# A workbook's cells come in these two forms, which are several times as quick to take apart.
_ISO = re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d")
_USUAL = re.compile(r"(\d\d?):([0-5]\d):([0-5]\d)")
_OFFSET = re.compile(r"([+-])(\d\d?):?(\d\d)?$")


class Stamp(NamedTuple):
    """Such as 9:05:30.5 PM. With no `last` field it may be hours and minutes, or minutes and seconds."""

    first: int
    middle: int
    last: int | None
    fraction: float | None
    half: str | None  # "a" or "p".
    offset: int | None  # From UTC, in seconds.
    zone: str = ""  # A name, such as "cet", whose offset is not known.

    @property
    def is_short(self) -> bool:
        """Whether it has just two fields, and nothing to tell which they are."""
        return self.last is None and self.fraction is None and not self.half

    def seconds(self, stopwatch: bool) -> float:
        """Since midnight, or since the start. With `stopwatch`, two fields are minutes and seconds."""
        if self.last is None and not self.half and (stopwatch or self.fraction is not None):
            return 60 * self.first + self.middle + (self.fraction or 0)
        hour = self.first
        if self.half and hour <= 12:
            hour = hour % 12 + (12 if self.half == "p" else 0)
        return 3600 * hour + 60 * self.middle + (self.last or 0) + (self.fraction or 0)


def date_and_time(text: str) -> tuple[str, str]:
    """The date is empty if the text has none.

    >>> date_and_time("5 Jan 2026, 9:05 am"), date_and_time("2026-01-05T09:05"), date_and_time("9:05 am")
    (('5 Jan 2026', '9:05 am'), ('2026-01-05', '09:05'), ('', '9:05 am'))
    """
    if _ISO.fullmatch(text):
        return text[:10], text[11:]
    found = _DATED.fullmatch(text[:80])
    return (found[1], found[2]) if found else ("", text)


def stamp(text: str) -> Stamp | None:
    """The parts of plain text such as 07.01.14 or 8:35 pm. A number such as 905 has none."""
    if found := _USUAL.fullmatch(text):
        return Stamp(int(found[1]), int(found[2]), int(found[3]), None, None, None)
    found = _ALONE.fullmatch(text)
    if not found or not (found["middle"] or found["half"]):
        return None
    first, mark, middle, last, fraction, half, zone = found.group(
        "first", "mark", "middle", "last", "fraction", "half", "zone"
    )
    if mark == "." and last is None:
        middle = middle.ljust(2, "0")  # A spreadsheet takes 9.50 for a number, and drops its 0.
    is_date = last is None and fraction is not None and fraction[0] == mark  # Such as 05.01.2026.
    if is_date or int(middle or 0) > 59 or (half and int(first) > 23):
        return None
    offset = None if zone is None else _offset(zone)
    return Stamp(
        first=int(first),
        middle=int(middle or 0),
        last=None if last is None else int(last),
        fraction=None if fraction is None else float(f"0.{fraction[1:]}"),
        half=half,
        offset=offset,
        zone=zone if zone not in (None, "h") and offset is None else "",
    )


def _offset(zone: str) -> int | None:
    """A zone's name, such as CET, is taken to be the same in all rows."""
    if found := _OFFSET.search(zone):
        return int(f"{found[1]}1") * (3600 * int(found[2]) + 60 * int(found[3] or 0))
    return 0 if zone in ("z", "utc", "gmt") else None


def with_colons(number: str, with_seconds: bool) -> str:
    """A clock time that was written as a number.

    >>> with_colons("905", False), with_colons("90530", True), with_colons("9,5", False)
    ('9:05', '9:05:30', '9.5')
    """
    if not number.isdigit():
        return number.replace(",", ".")
    if with_seconds:
        return f"{int(number) // 10_000}:{number.zfill(4)[-4:-2]}:{number.zfill(2)[-2:]}"
    return f"{int(number) // 100}:{number.zfill(2)[-2:]}"
