"""What the names of the columns say for and against a reading."""

from collections.abc import Sequence

import numpy as np

from ..words import speaks_of
from .candidates import Candidate
from .readings import SCALES, Reading
from .sameness import same_lengths

SOME = 0.1  # The share of starts that a reading must explain, for waits from columns with no clear name.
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


def objection(reading: Reading, candidates: Sequence[Candidate], given: dict[str, str]) -> str:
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


def _agrees(column: Candidate, role: str, reading: Reading) -> bool | None:
    """Whether a column holds what the reading makes of this role. It is None if the two do not compare."""
    first, values = reading.first, reading.values
    is_label = not column.is_time and len(np.unique(column.known)) <= min(5, len(column.known) / 2)
    if is_label or not values:
        return None
    if role == "arrived":
        return None if "gap" in reading.columns and not column.is_in_order else False
    if role == "service":
        return same_lengths(column.values, values["service"]) if column.may_be_length(first) else None
    if "wait" not in values or "arrived" not in reading.columns or not column.may_follow(first):
        return None
    lags = values["wait"] + (values["service"] if role == "ended" else 0)
    misses = np.abs(column.lag_after(first) - lags)
    if np.isnan(misses).all():
        return None
    return bool(np.nanmedian(misses) <= np.nanmedian(values["service"]) / 10)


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


def is_vouched_for(column: Candidate, role: str) -> bool:
    """Whether anything but the lack of another speaks for it. An id or a count is no time."""
    if role in column.roles:
        return True
    if role == "arrived":
        return not column.roles and (column.is_clock or (column.is_time and column.is_in_order))
    if role == "service":
        return column.is_time
    return role == "period"


def is_credible(reading: Reading, given: dict[str, str]) -> bool:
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
    return all(is_vouched_for(columns[role], role) for role in guessed)
