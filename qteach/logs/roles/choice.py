"""Takes a reading of the columns if no other fits, and otherwise asks.

The data speak first: a reading in which waits end as services do outweighs those in which they do not.
Among the rest, names may rule a reading out. docs/reference/logs.md has the rules.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..options import ReadOptions
from ..questions import Incomplete, NoArrivals, WhichColumns
from ..tables.table import LogTable
from ..words import speaks_of
from .candidates import LOOKED_AT, Candidate, candidates_in, correlation, sample_of
from .readings import SCALES, Reading, readings_of
from .session_columns import numbered, session_columns

MOST_OFFERED = 6  # Readings in a question.
CLEARLY = 0.15  # The share of rows by which one reading must explain more than another.
SOME = 0.1  # The share that it must explain, for waits from columns with no clear name.
AGREE = 0.9  # The correlation of two columns that hold the same lengths.


def with_columns(table: LogTable, options: ReadOptions) -> ReadOptions:
    """The options, with columns for the arrivals and the services wherever they name none."""
    if options.is_complete:
        return options
    given = {role: table.names[table.find(name, role)] for role, name in options.roles.items()}
    candidates = candidates_in(table, options)
    readings = _with_arrivals(readings_of(candidates, given, _sessions(table)))
    if not readings:
        raise incomplete(
            table, any(_is_vouched_for(one, "arrived") or "gap" in one.roles for one in candidates)
        )
    reading = _only_fit(readings, candidates, given)
    return replace(options, **(_column_of_leaving(reading, candidates) | reading.names | given))  # type: ignore[arg-type]


def incomplete(table: LogTable, has_arrivals: bool) -> Incomplete:
    """The error for columns that do not make a log."""
    names = f"The columns are {', '.join(f'{name!r:.30}' for name in table.names[:12])}."
    if not has_arrivals:
        return Incomplete("A log needs the time at which each customer arrived.", f"Give arrived=. {names}")
    return Incomplete(
        "A log needs each service’s length, or both its start and its end. "
        "The times of arriving and leaving alone do not tell the wait from the service.",
        f"Give service=, or started= and ended=. {names}",
    )


def _sessions(table: LogTable) -> np.ndarray:
    """Roughly, so that one day's starts are not set against another's ends."""
    rows = sample_of(table)
    labels = [table.part_of(rows)]
    for name in session_columns(table, [], is_in_order=False):
        labels.append(numbered(np.array(table.column(name, most=LOOKED_AT).filled_down()))[rows])
    return numbered(np.stack(labels, axis=1))


def _with_arrivals(possible: list[Reading]) -> list[Reading]:
    """A column that keeps step with the services holds no arrivals, by whichever other columns it is read.

    But all arrivals keep step with the gaps between them. So lengths that may be those do not
    count against a reading with a better claim.
    """
    refuted = [one for one in possible if one.has_no_arrivals]
    readings = [one for one in possible if not one.has_no_arrivals]
    for one in refuted:
        service = one.columns.get("service")
        if service is None or not service.roles or "service" in service.roles:
            readings = [
                other
                for other in readings
                if other.columns.get("arrived") is not one.first
                or other.is_confirmed
                or _names_another_service(other, service)
            ]
    if refuted and not any(
        one.is_confirmed or _is_vouched_for(one.first, next(iter(one.columns))) for one in readings
    ):
        raise NoArrivals(refuted[0].first.name)
    return readings


def _names_another_service(reading: Reading, service: Candidate | None) -> bool:
    own = reading.columns.get("service")
    return own is not None and service is not None and "service" in own.roles - service.roles


def _only_fit(readings: list[Reading], candidates: list[Candidate], given: dict[str, str]) -> Reading:
    """The one that both the data and the names allow. If there are several or none, it asks."""
    objections = {one: _objection(one, candidates, given) for one in readings}
    allowed = [one for one in readings if not objections[one]]
    credible = [one for one in allowed if _is_credible(one, given)]
    if any(not one.first.is_a_forms_own and (one.first.is_time or one.first.roles) for one in allowed):
        credible = [one for one in credible if not one.first.is_a_forms_own or "arrived" in given]
    confirmed = [one for one in readings if one.is_confirmed]
    standing = [one for one in readings if not any(_outweighs(other, one) for other in confirmed)]
    best = [one for one in standing if one.is_confirmed]
    if best and not set(best) & set(credible):  # The data and the names disagree.
        problem = f"{objections[best[0]]} Yet the times fit best that way."
        fitting = _different(credible)
        is_settled = len(fitting) == 1 and all(_is_same(one, fitting[0]) for one in best)
        offered = _different(best) + (fitting or _different(allowed))
    elif credible:
        problem = "The columns can be read in more than one way."
        offered = fitting = _different([one for one in credible if one in standing])
        is_settled = len(fitting) == 1
    else:
        offered = fitting = sorted(_different(allowed or readings), key=_named_roles, reverse=True)
        problem = objections[fitting[0]] or "Neither the names nor the times show which column is which."
        is_settled = (
            bool(allowed) and len(fitting) == 1 and _named_roles(fitting[0]) == len(fitting[0].columns)
        )
    if not is_settled:
        raise WhichColumns(problem, [one.names for one in offered[:MOST_OFFERED]])
    return fitting[0]


def _named_roles(reading: Reading) -> int:
    """How many of its columns are named for what it takes them for."""
    return sum(role in column.roles for role, column in reading.columns.items())


def _outweighs(confirmed: Reading, other: Reading) -> bool:
    """Readings with no column in common may be two logs side by side, and both be right."""
    if not set(confirmed.columns.values()) & set(other.columns.values()):
        return False
    return not other.is_confirmed or other.explained < confirmed.explained - CLEARLY


def _objection(reading: Reading, candidates: Sequence[Candidate], given: dict[str, str]) -> str:
    """What the names say against it, as a sentence, or nothing."""
    for role, column in reading.columns.items():
        allowed = {"period": {"started", "arrived", "gap"}}.get(role, {role})
        if role in ("started", "ended") and column.is_clock:  # Such as a "Service time" of 9:05.
            allowed.add("service")
        if role not in given and column.roles and not column.roles & allowed:
            return f"By its name, column {column.name!r:.60} does not hold {_IN_WORDS[role]}."
    unused = [one for one in candidates if one not in reading.columns.values() and not one.is_a_forms_own]
    for role in ("arrived", "service", "started", "ended"):
        if role in given or (role in reading.columns and role in reading.columns[role].roles):
            continue
        agreement = {one: _agrees(one, role, reading) for one in unused if role in one.roles}
        against = [one for one, agrees in agreement.items() if agrees is False]
        if against and not any(agreement.values()):
            return f"By its name, column {against[0].name!r:.60} holds {_IN_WORDS[role]}."
    if _takes_stay_for_service(reading, unused) and "service" not in given:
        return f"Column {reading.columns['service'].name!r:.60} holds the whole stay, with any wait in it."
    return ""


_IN_WORDS = {
    "arrived": "the arrivals",
    "gap": "the gaps between arrivals",
    "started": "the starts of service",
    "ended": "the ends of service",
    "service": "the lengths of service",
    "wait": "the waits",
    "period": "the periods",
    "count": "the counts of arrivals",
}


def _agrees(column: Candidate, role: str, reading: Reading) -> bool | None:
    """Whether a column holds what the reading makes of this role. It is None if the two do not compare."""
    first, values = reading.first, reading.values
    is_label = not column.is_time and len(np.unique(column.known)) <= min(5, len(column.known) / 2)
    if is_label or not values:
        return None
    if role == "arrived":
        return None if "gap" in reading.columns and not column.is_in_order else False
    if role == "service":
        return _same_lengths(column.values, values["service"]) if column.may_be_length(first) else None
    if "wait" not in values or "arrived" not in reading.columns or not column.may_follow(first):
        return None
    lags = values["wait"] + (values["service"] if role == "ended" else 0)
    misses = np.abs(column.lag_after(first) - lags)
    if np.isnan(misses).all():
        return None
    return bool(np.nanmedian(misses) <= np.nanmedian(values["service"]) / 10)


def _same_lengths(one: np.ndarray, other: np.ndarray) -> bool:
    """In whatever units, and however they were rounded."""
    rows = (one > 0) & (other > 0)
    if rows.sum() >= 8 and correlation(one, other) > AGREE:
        return True
    return any(np.allclose(scale * one[rows], other[rows], rtol=0.05) for scale in SCALES)


def _takes_stay_for_service(reading: Reading, unused: Sequence[Candidate]) -> bool:
    """A "Duration" from arriving to leaving is a service only if nobody can have waited."""
    service, arrived = reading.columns.get("service"), reading.columns.get("arrived")
    if service is None or arrived is None or speaks_of(service.name, "service"):
        return False
    for ended in filter(None, [reading.columns.get("ended"), *unused]):
        if ended.may_follow(arrived):
            stays = ended.lag_after(arrived)
            rows = (stays > 0) & (service.values > 0)
            is_stay = any(np.allclose(scale * service.values[rows], stays[rows], 0.05) for scale in SCALES)
            order = arrived.on_a_line.argsort()
            if rows.any() and is_stay and (np.diff(arrived.on_a_line[order]) < stays[order][:-1]).any():
                return True
    return False


def _is_vouched_for(column: Candidate, role: str) -> bool:
    """Whether anything but the lack of another speaks for it. An id or a count is no time."""
    if role in column.roles:
        return True
    if role == "arrived":
        return not column.roles and (column.is_clock or (column.is_time and column.is_in_order))
    if role == "service":
        return column.is_time
    return role == "period"


def _is_credible(reading: Reading, given: dict[str, str]) -> bool:
    """Whether the data speak for it, or something speaks for each of its columns."""
    if reading.is_confirmed:
        return True
    columns = reading.columns
    guessed = [role for role in columns if role not in given]
    is_plainly_named = all(
        columns[role].roles == {role} and columns[role].is_dated == reading.first.is_dated
        for role in guessed
        if role in ("started", "ended", "wait")
    )
    if "wait" in reading.values and reading.explained < SOME and not is_plainly_named:
        return False
    if "wait" in guessed and "service" in columns and columns["service"].has_unit > columns["wait"].has_unit:
        return False
    if "service" not in columns and "wait" not in columns:  # The order of the moments speaks for them.
        guessed = [role for role in guessed if role not in ("started", "ended")]
    return all(_is_vouched_for(columns[role], role) for role in guessed)


def _different(readings: Sequence[Reading]) -> list[Reading]:
    """One of each that give other figures: that which has the waits, and the fewest roundings."""

    def merit(one: Reading) -> tuple[bool, bool, bool, int]:
        has_moments = {"started", "ended"} <= one.columns.keys()
        return "gap" not in one.columns, "wait" in one.values, has_moments, _named_roles(one)

    kept: list[Reading] = []
    for one in sorted(readings, key=merit, reverse=True):
        if not any(_is_same(one, other) for other in kept):
            kept.append(one)
    return kept


def _is_same(one: Reading, other: Reading) -> bool:
    """Whether they give the same figures, as far as both give any."""
    if not one.values or not other.values:
        return one.columns.get("count") is other.columns.get("count")
    if not _same_arrivals(one, other) or not _same_lengths(one.values["service"], other.values["service"]):
        return False
    if "wait" not in one.values or "wait" not in other.values:
        return True
    mine, theirs = (own.values["wait"] / np.nanmean(own.values["service"]) for own in (one, other))
    return not np.mean(np.abs(mine - theirs) > 0.2) > 0.2


def _same_arrivals(one: Reading, other: Reading) -> bool:
    if ("gap" in one.columns) == ("gap" in other.columns):
        return one.first is other.first
    gap, arrived = (one.first, other.first) if "gap" in one.columns else (other.first, one.first)
    steps = np.diff(arrived.on_a_line, prepend=np.nan)
    agree = any(np.mean(np.isclose(scale * gap.values, steps, rtol=0.05)) > 0.5 for scale in SCALES)
    return "gap" in gap.roles and ("arrived" in arrived.roles or agree)


def _column_of_leaving(reading: Reading, candidates: Sequence[Candidate]) -> dict[str, str]:
    """One that has a later moment for those who were not served, and for nobody else."""
    if "arrived" not in reading.columns:
        return {}
    is_served = reading.values["service"] > 0
    for one in candidates:
        if one not in reading.columns.values() and one.may_follow(reading.first):
            is_later = one.lag_after(reading.first) >= 0
            if is_later.any() and not (is_later & is_served).any():
                return {"left": one.name}
    return {}
