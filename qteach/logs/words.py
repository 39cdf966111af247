"""What the words in a header say, in the languages that logs most often come in."""

import re
from collections.abc import Sequence

from .options import HOURS, STOPWATCH

_UNITS = {
    "ms": r"ms|msecs?|milli\w+",
    "s": r"s|se[ckg]s?|second[eio]?s?|sekund\w*|segundos?|detik|dtk|сек\w*|秒",
    "min": r"m|mins?|minut\w*|menit|mnt|мин\w*|分|分钟",
    "h": r"h|hrs?|hours|horas|heures|stunden|std",
    "d": r"days",
}
_FORMATS = {
    STOPWATCH: r"(?<![h:.])\b(mm?|min\w*)[:.](ss|se[ck]\w*)\b",
    HOURS: r"\b(hh?|hours?)[:.]?(mm|min\w*)\b(?![:.]s)",
}
# Each is looked for at the start of a word.
_ROLES = {
    "arrived": r"arriv|in\b|join|ent(er|ry|rada)|came|ankunft|angekommen|llega|chega|(ke)?datang|masuk|tiba"
    r"|aankomst|przy|geli|при[хб]|到|来",
    "started": r"start|beg[ia]n|called|served|anfang|in[ií]ci|inizi|d[ée]but|mulai|dilayani|нача|開始|开始",
    "ended": r"end|fin|out\b|d[ée]part|leave|left|done|exit|complet|stop|sa[lií]+da|t[ée]rmin|fim|sortie"
    r"|selesai|keluar|коне|оконч|終了|结束",
    "service": r"serv|dura|dur[ée]e|dauer|bedien|length|took|(pe)?layan|lama|aten|обсл|服务",
    "gap": r"inter.?arriv|between|gaps?\b|since (the )?(last|prev)|antar|entre\b|zwischen",
    "other": r"wait|in queue|queue(ing)? time|queuing|wart|espera|attente|tunggu|menunggu|ожид|rand(om)?\b"
    r"|price|cost|amount",
    "whole": r"total|in system|sojourn",
    "date": r"date\b|day\b|datum|tanggal|fecha|data\b|дата",
    "server": r"server|counter|till|teller|cashier|desk|window|agent|operator|barista|lane|checkout|staff"
    r"|doctor|kasse|schalter|caja|caixa|guichet|kasir|loket|касс",
}
_SUMMARY = re.compile(
    r"(grand |sub)?(totals?|sum|average|avg|mean|median|maximum|minimum|st(an)?d(ard)?.? ?dev\w*"
    r"|variance|jumlah|rata-rata|summe|mittelwert|promedio|média|moyenne|(?P<name>min|max|count))\b",
    re.IGNORECASE,
)
_SESSION = re.compile(
    r"(session|sesi[oó]?n?|sess[ãa]o|(week)?day|week|shift|sheet|date|tag|datum|d[ií]a|jour|fecha|hari|tanggal"
    r"|день|дата)(\W*(no|nr|number|id|name|ke|of (the )?week))?\W*"
)


def words_of(heading: str) -> str:
    """In lower case, with spaces where a program's name has capitals or underscores."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", heading).casefold()


def speaks_of(heading: str, role: str) -> bool:
    """Whether a heading has a word for one of the `_ROLES`.

    >>> speaks_of("TimeIn", "arrived"), speaks_of("Waiting", "arrived")
    (True, False)
    """
    return bool(re.search(rf"\b(?:{_ROLES[role]})", words_of(heading)))


def names_sessions(heading: str) -> bool:
    """Whether it is just a word such as Day. "Same day appointment" is not."""
    return bool(_SESSION.fullmatch(words_of(heading)))


def summaries(labels: Sequence[str]) -> list[int]:
    """Which rows hold totals or means, by their first cells. A lone Max or Min is somebody's name."""
    found = {place: match for place, label in enumerate(labels) if (match := _SUMMARY.match(label.strip()))}

    def has_company(place: int) -> bool:
        return any(found[near][0] != found[place][0] for near in (place - 1, place + 1) if near in found)

    return [place for place, match in found.items() if not match["name"] or has_company(place)]


def unit_named(word: str) -> str | None:
    """The symbol of the unit of time that a word names."""
    return next((unit for unit, names in _UNITS.items() if re.fullmatch(names, word)), None)


def unit_in(heading: str) -> str | None:
    """The one unit that a heading names.

    >>> unit_in("service_seconds"), unit_in("Dauer (Min.)"), unit_in("Customer's time")
    ('s', 'min', None)
    """
    words = re.findall(r"(?<!['’])(?<!\b[ap]\.)\b[^\W\d]+", words_of(heading))
    units = set(filter(None, map(unit_named, words)))
    return units.pop() if len(units) == 1 else None


def format_in(heading: str) -> str | None:
    """The format that a heading spells out, such as mm:ss."""
    words = re.sub(r" ?([:.]) ?", r"\1", words_of(heading))
    return next((name for name, form in _FORMATS.items() if re.search(form, words)), None)


def is_unit(text: str) -> bool:
    """Whether a cell holds only a unit or a format."""
    text = text.strip("()[]. ")
    return bool(unit_named(text) or re.fullmatch(r"[hmsdy]{1,4}([:./ -][hmsdy]{1,4})+", text))
