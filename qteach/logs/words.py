"""What the words in a header say, in the languages that logs most often come in."""

import re

from .options import HOURS, STOPWATCH

_UNITS = {
    "ms": r"ms|msecs?|milli\w+",
    "s": r"s|se[ckg]s?|second[eio]?s?|sekund\w*|segundos?|detik|dtk|сек\w*|秒",
    "min": r"m|mins?|minut\w*|menit|mnt|мин\w*|分|分钟",
    "h": r"h|hrs?|hours?|horas|heures|stunden|std",
    "d": r"days",
}
_FORMATS = {
    STOPWATCH: r"(?<![h:.])\b(mm?|min\w*)[:.](ss|se[ck]\w*)\b",
    HOURS: r"\b(hh?|hours?)[:.]?(mm|min\w*)\b(?![:.]s)",
}
# Each is looked for at the start of a word.
_WORDS = {
    "arrived": r"arriv|arr\b|in\b(?! (the|queue|line|serv|system))|join|ent(er|ry|rada)|came|ankunft|ankünfte"
    r"|angekommen|llega|chega|(ke)?datang|masuk|tiba|aankomst|przy|geli|при[хб]|到|来",
    "started": r"start|beg[ia]n|called|answered|anfang|in[ií]ci|inizi|d[ée]but|mulai|нача|開始|开始"
    r"|^(from|von|desde)$",
    "ended": r"end|fin|out\b|d[ée]part|leave|left|done|exit|complet|stop|sa[lií]+da|t[ée]rmin|fim|sortie"
    r"|selesai|keluar|коне|оконч|終了|结束|^(to|until|bis|hasta)$",
    "served": r"served|bedient|atendid|servi[es]?\b|dilayani",  # A start, an end or a length.
    "service": r"serv(?!er)|bedien|(pe)?layan|aten|обсл|服务",
    "length": r"dura|dur[ée]e|dauer|length|took|lama|handl|talk",
    "gap": r"inter.?arriv|iat\b|interval|between|gaps?\b|headway|(since|until|to) (the )?(last|prev|next)"
    r"|antar|entre\b|zwischen|abstand",
    "wait": r"wait|queu|q\b|in line|wart|espera|attente|tunggu|menunggu|ожид",
    "left": r"abandon|aband[oó]n|reneg|h[au]ng|g[ai]ve.?up|balk|aufgelegt|abgebrochen|desist",
    "count": r"count\b|n\b|(number|no\.?) of|customers|calls|people|patients|visitors|cars|frequency|anzahl"
    r"|kunden|nombre|clientes|cantidad|jumlah",
    "other": r"rand(om)?\b|price|cost|amount|idle|appoint|schedul|booked|cumul|so far|rating|type\b",
    "whole": r"total|in (the )?system|sojourn|stay",
    "time": r"time|clock|when|at$|t\b|zeit|uhr|hora|heure|temps|tiempo|tempo|waktu|jam\b|tijd|czas"
    r"|врем|時|时",
    "form": r"time.?stamp|zeitstempel|marca temporal|horodat|carimbo|cap waktu|submitted|modified",
    "email": r"e.?mail|correo|courriel|adresse de messagerie",
    "date": r"date\b|day\b|datum|tanggal|fecha|data\b|дата",
    "server": r"server|counter|till|teller|cashier|desk|window|agent|operator|barista|lane|checkout|staff"
    r"|doctor|kasse|schalter|caja|caixa|guichet|kasir|loket|касс",
}
_ID = re.compile(
    r"(.* )?(id|no|nr|nro|num|number|nummer|n[uú]m[eé]ro|nomor)\W*|.*[#№].*"
    r"|customer|ticket|client|cliente|kunde|patient|caller|job|order|row|index"
)
_SUMMARY = re.compile(
    r"(grand |sub)?(totals?|sum|count|average|avg|mean|median|maximum|minimum|st(an)?d(ard)?.? ?dev\w*"
    r"|variance|jumlah|rata-rata|summe|mittelwert|promedio|média|moyenne|(?P<extreme>min|max))\b",
    re.IGNORECASE,
)
_SESSION_WORDS = (
    r"session|sesi[oó]?n?|sess[ãa]o|(week)?day|week|shift|sheet|date|tag|datum|d[ií]a|jour|fecha|hari|tanggal"
    r"|день|дата"
)
_SESSION = re.compile(rf"({_SESSION_WORDS})(\W*(no|nr|number|id|name|ke|of (the )?week))?\W*")
_DAY = re.compile(
    rf"\b({_SESSION_WORDS})\W*\d|\b(first|second|third|next) day|\d[-/.]\d\d?[-/.]\d|\d/\d"
    r"|\b(mon|tues?|wed(nes)?|thur?s?|fri|sat(ur)?|sun)(day)?\b"
    r"|\b((mon|diens|donners|frei|sams|sonn)tag|mittwoch|(lun|mar|mercre|jeu|vendre|same)di|dimanche"
    r"|lunes|martes|mi[eé]rcoles|jueves|viernes|s[aá]bado|domingo|\w+-feira"
    r"|senin|selasa|rabu|kamis|jumat|sabtu|minggu)\b"
    r"|\d\w{0,2}\.? (jan|feb|m[aä]r|apr|ma[iy]|ju[nl]|aug|sep|o[ck]t|nov|de[cz])"
    r"|\b(jan|feb|mar|apr|may|ju[nl]|aug|sep|oct|nov|dec)[a-z]*\.? \d"
)


def words_of(heading: str) -> str:
    """In lower case, with spaces where a program's name has capitals or underscores."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", heading).casefold().strip()


def speaks_of(heading: str, subject: str) -> bool:
    """Whether a heading has one of the `_WORDS` for this.

    >>> speaks_of("TimeIn", "arrived"), speaks_of("Time in queue", "arrived")
    (True, False)
    """
    return bool(re.search(rf"\b(?:{_WORDS[subject]})", words_of(heading)))


def roles_named(heading: str) -> set[str]:
    """What a column with this heading may hold, by the options' names. It is empty if that says nothing.

    >>> roles_named("Service start"), roles_named("Ticket no."), roles_named("Kapı")
    ({'started'}, {'other'}, set())
    """
    said = {subject for subject in _WORDS if speaks_of(heading, subject)}
    moments = said & {"arrived", "started", "ended"}
    is_timed = "time" in said or bool(unit_in(heading))
    if "other" in said or (names_id(heading) and not is_timed):
        return {"other"}
    for role in ("gap", "left"):
        if role in said:
            return {role}
    if "wait" in said:
        if "ended" in said:  # The end of the wait.
            return {"wait", "started"}
        return {"wait", "arrived"} if moments else {"wait"}
    if "arrived" in said and said & {"service", "server"}:  # Such as "Arrived at the till".
        return moments | {"started"}
    if moments == {"arrived"} and not is_timed:  # Such as "Arrivals".
        return {"arrived", "count"}
    if moments:
        return moments
    if "served" in said:
        return {"started", "ended", "service"}
    if "service" in said or ("length" in said and "whole" not in said):
        return {"service"}
    if "whole" in said or names_sessions(heading) or ("server" in said and not is_timed):
        return {"other"}
    return {"count"} if "count" in said and not is_timed else set()


def names_id(heading: str) -> bool:
    """Whether it is such as "No." or "Customer ID"."""
    return bool(_ID.fullmatch(words_of(heading)))


def names_sessions(heading: str) -> bool:
    """Whether it is just a word such as Day. "Same day appointment" is not."""
    return bool(_SESSION.fullmatch(words_of(heading)))


def names_a_day(text: str) -> bool:
    """Whether it holds a date, a day of the week, or the like of "Day 2"."""
    return bool(_DAY.search(text[:80].casefold()))


def summary_named(label: str) -> str | None:
    """What a row with this first cell holds: a "summary", a "min" or a "max". The last two may be names."""
    found = _SUMMARY.match(label.strip())
    if not found:
        return None
    if found["extreme"] and not roles_named(label[:80]):
        return found["extreme"].lower()
    return "summary"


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
