"""What the words in a header say, in the languages that logs most often come in."""

import re

from .options import HOURS, STOPWATCH

_UNITS = {
    "ms": r"ms|msecs?|milli\w+",
    "s": r"s|se[ckg]s?|second[eio]?s?|sekund\w*|segundos?|detik|dtk|сек\w*|秒",
    "min": r"m|mins?|minut\w*|menit|mnt|мин\w*|分|分钟",
    "h": r"h|hrs?|hours|horas|heures|stunden|std",
    "d": r"days",
}
_FORMATS = {
    STOPWATCH: r"(?<![h:.])\b(mm?|min\w*) ?[:.] ?(ss|se[ck]\w*)\b",
    HOURS: r"\b(hh?|hours?) ?[:.]? ?(mm|min\w*)\b(?![:.] ?s)",
}
# Each is looked for at the start of a word.
_ROLES = {
    "arrived": r"arriv|in\b|join|ent(er|ry|rada)|came|ankunft|angekommen|llega|chega|(ke)?datang|masuk|tiba"
    r"|aankomst|przy|geli|при[хб]|到|来",
    "started": r"start|beg[ia]n|called|served|anfang|in[ií]ci|inizi|d[ée]but|mulai|dilayani|нача|開始|开始",
    "ended": r"end|fin|out\b|d[ée]part|leave|left|done|exit|complet|stop|sa[lií]+da|t[ée]rmin|fim|sortie"
    r"|selesai|keluar|коне|оконч|終了|结束",
    "service": r"serv|dura|dur[ée]e|dauer|bedien|length|took|(pe)?layan|lama|aten|обсл|服务",
    "between": r"inter|between|gap|antar|entre\b|wait|wart|espera|attente|tunggu|menunggu|total"
    r"|in system|sojourn|ожид",
    "session": r"sess[iã]|sesi|day\b|shift|sheet\b|date\b|tag\b|datum|d[ií]a\b|jour\b|fecha|hari\b|tanggal"
    r"|день|дата",
    "server": r"server|counter|till|teller|cashier|desk|window|agent|operator|barista|lane|checkout|staff"
    r"|doctor|kasse|schalter|caja|caixa|guichet|kasir|loket|касс",
    "summary": r"(totals?|sum|average|mean|median|min|max|count|jumlah|rata-rata|summe|mittelwert)\W*$",
}


def words_of(heading: str) -> str:
    """In lower case, with spaces where a program's name has capitals or underscores."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", heading).casefold()


def speaks_of(heading: str, role: str) -> bool:
    """Whether a heading has a word for one of the `_ROLES`.

    >>> speaks_of("TimeIn", "arrived"), speaks_of("Waiting", "arrived")
    (True, False)
    """
    return bool(re.search(rf"\b(?:{_ROLES[role]})", words_of(heading)))


def is_summary(label: str) -> bool:
    """Whether a row that begins so holds totals or means."""
    return bool(re.match(_ROLES["summary"], label.strip().casefold()))


def unit_named(word: str) -> str | None:
    """The symbol of the unit of time that a word names."""
    return next((unit for unit, names in _UNITS.items() if re.fullmatch(names, word)), None)


def unit_in(heading: str) -> str | None:
    """The one unit that a heading names.

    >>> unit_in("service_seconds"), unit_in("Dauer (Min.)"), unit_in("Customer's time")
    ('s', 'min', None)
    """
    words = re.findall(r"(?<!['’])\b[^\W\d]+", words_of(heading))
    units = set(filter(None, map(unit_named, words)))
    return units.pop() if len(units) == 1 else None


def format_in(heading: str) -> str | None:
    """The format that a heading spells out, such as mm:ss."""
    return next((name for name, form in _FORMATS.items() if re.search(form, words_of(heading))), None)


def is_unit(text: str) -> bool:
    """Whether a cell holds only a unit or a format."""
    text = text.strip("()[]. ")
    return bool(unit_named(text) or re.fullmatch(r"[hmsdy]{1,4}([:./ -][hmsdy]{1,4})+", text))
