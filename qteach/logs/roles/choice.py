"""Takes a reading of the columns if no other fits, and otherwise asks.

The data speak first: a reading in which waits end as services do outweighs those in which they do not.
Among the rest, names may rule a reading out. docs/reference/logs.md has the rules.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..options import ReadOptions
from ..questions import Incomplete, NoArrivals, WhichColumns
from ..tables.table import LogTable
from .candidates import LOOKED_AT, Candidate, candidates_in, sample_of
from .names import is_credible, is_vouched_for, objection
from .readings import Reading, readings_of
from .sameness import different, is_same
from .session_columns import numbered, session_columns

MOST_OFFERED = 6  # Readings in a question.
CLEARLY = 0.15  # The share of rows by which one reading must explain more than another.


def with_columns(table: LogTable, options: ReadOptions) -> ReadOptions:
    """The options, with columns for the arrivals and the services wherever they name none."""
    if options.is_complete:
        return options
    given = {role: table.names[table.find(name, role)] for role, name in options.roles.items()}
    candidates = candidates_in(table, options)
    readings = _with_arrivals(readings_of(candidates, given, _sessions(table)))
    if not readings:
        has_arrivals = any(is_vouched_for(one, "arrived") or "gap" in one.roles for one in candidates)
        raise incomplete(table, has_arrivals)
    reading = _only_fit(readings, candidates, given)
    columns: dict[str, Any] = _column_of_leaving(reading, candidates) | reading.names | given
    return replace(options, **columns)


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

    But all arrivals keep step with the gaps between them. So a reading stands if the data confirm it, or
    if its service has the better name.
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
    has_others = any(one.is_confirmed or is_vouched_for(one.first, one.first_role) for one in readings)
    if refuted and not has_others:
        raise NoArrivals(refuted[0].first.name)
    return readings


def _names_another_service(reading: Reading, service: Candidate | None) -> bool:
    own = reading.columns.get("service")
    return own is not None and service is not None and "service" in own.roles - service.roles


def _only_fit(readings: list[Reading], candidates: list[Candidate], given: dict[str, str]) -> Reading:
    """The one that both the data and the names allow. If there are several or none, it asks."""
    objections = {one: objection(one, candidates, given) for one in readings}
    allowed = [one for one in readings if not objections[one]]
    credible = [one for one in allowed if is_credible(one, given)]
    # A form's own times are the arrivals only where nothing else could be.
    if any(not one.first.is_a_forms_own and (one.first.is_time or one.first.roles) for one in allowed):
        credible = [one for one in credible if not one.first.is_a_forms_own or "arrived" in given]
    confirmed = [one for one in readings if one.is_confirmed]
    standing = [one for one in readings if not any(_outweighs(other, one) for other in confirmed)]
    best = [one for one in standing if one.is_confirmed]
    if best and not set(best) & set(credible):  # The data and the names disagree.
        problem = f"{objections[best[0]]} Yet the times fit best that way."
        fitting = different(credible)
        is_settled = len(fitting) == 1 and all(is_same(one, fitting[0]) for one in best)
        offered = different(best) + (fitting or different(allowed))
    elif credible:
        problem = "The columns can be read in more than one way."
        offered = fitting = different([one for one in credible if one in standing])
        is_settled = len(fitting) == 1
    else:
        offered = fitting = sorted(
            different(allowed or readings), key=lambda one: one.named_roles, reverse=True
        )
        problem = objections[fitting[0]] or "Neither the names nor the times show which column is which."
        is_settled = bool(allowed) and len(fitting) == 1 and fitting[0].named_roles == len(fitting[0].columns)
    if not is_settled:
        raise WhichColumns(problem, [one.names for one in offered[:MOST_OFFERED]])
    return fitting[0]


def _outweighs(confirmed: Reading, other: Reading) -> bool:
    """Readings with no column in common may be two logs side by side, and both be right."""
    if not set(confirmed.columns.values()) & set(other.columns.values()):
        return False
    return not other.is_confirmed or other.explained < confirmed.explained - CLEARLY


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
