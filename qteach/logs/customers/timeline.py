"""Puts the arrivals on one line of time, by their dates, their sessions' names and the turns of the clock."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...model.times.dates import dates
from ...model.times.units import DAY
from ..cells.times import TimeKind
from ..cells.turns import is_mostly_in_order, restarts, unwrapped
from ..options import ReadOptions
from ..roles.session_columns import numbered, session_columns
from ..tables.table import LogColumn, LogTable
from .restarts import after_headings, refuse_restarts
from .visits import LoggedVisits

NIGHT = 3 * 3600  # Seconds. After so long without an arrival, a new date is a new session.


@dataclass(frozen=True)
class VisitTimes:
    """For each visit. Those of different `labels` are in different sessions, whatever their `moments`."""

    moments: np.ndarray
    labels: np.ndarray
    days: np.ndarray | None  # From a column of dates.
    is_named: bool  # Whether the user has said that the labels are all the sessions.


def timeline(table: LogTable, visits: LoggedVisits, options: ReadOptions, notes: list[str]) -> VisitTimes:
    """It has a date or a name from any column that gives one, unless `session` is False."""
    columns = _session_columns(table, visits, options)
    labels, days = _labels_and_days(table, visits, columns, options, notes)
    arrived = visits.arrived
    moments = arrived.universal
    if arrived.kind is TimeKind.ELAPSED and days is not None:  # A stopwatch starts afresh each day.
        labels, days = numbered(np.stack([days, days if labels is None else labels], axis=1)), None
    known = np.zeros(len(moments), int) if labels is None else labels
    is_dated = arrived.kind is TimeKind.DATED or (arrived.has_one_date and (days is None or not days.any()))
    if arrived.kind is TimeKind.CLOCK and not is_dated:
        groups = list(_groups(known if days is None else numbered(np.stack([known, days], axis=1))))
        if arrived.is_half_day:
            moments = _each_unwrapped(arrived.universal, groups, DAY / 2)
            if (moments != arrived.universal).any():
                notes.append(
                    "The times pass from 12 to 1 with no AM or PM, and were read as a 12-hour clock."
                )
        round_midnight = _each_unwrapped(moments, groups, DAY)
        if days is None:
            moments = round_midnight
        else:  # An evening's date may change at midnight, or stay that of the evening.
            moments = _likelier(moments + DAY * days, round_midnight + DAY * days)
    if options.session is True:
        again = np.searchsorted(restarts(moments, is_sure=True), np.arange(len(moments)), "right")
        known = numbered(np.stack([again, table.part_of(visits.positions)], axis=1))
        if visits.gaps is not None:
            known += np.isnan(visits.gaps).cumsum()
    elif days is None and not is_dated and options.session is not False:
        known = after_headings(visits, moments, known)
        for own in _groups(known):
            refuse_restarts(visits, moments, own)
    is_named = labels is not None and isinstance(options.session, str)
    return VisitTimes(moments, known, days, is_named)


def _session_columns(table: LogTable, visits: LoggedVisits, options: ReadOptions) -> list[str]:
    """Any that is given, and then those that are found."""
    if isinstance(options.session, bool):
        return []
    taken = {role: table.names[table.find(name, role)] for role, name in options.columns.items()}
    found = [taken["session"]] if "session" in taken else []
    if visits.arrived.kind is not TimeKind.DATED:
        seconds = visits.arrived.seconds
        is_in_order = is_mostly_in_order(seconds) or is_mostly_in_order(-seconds)
        found += session_columns(table, list(taken.values()), is_in_order)
    return found


def _labels_and_days(
    table: LogTable, visits: LoggedVisits, columns: list[str], options: ReadOptions, notes: list[str]
) -> tuple[np.ndarray | None, np.ndarray | None]:
    given = columns[0] if "session" in options.columns else None
    labels, days = [], None
    if options.session is not False and any(part.is_session for part in table.parts[1:]):
        labels.append(np.cumsum([part.is_session for part in table.parts])[table.part_of(visits.positions)])
    for name in columns:
        column = table.column(name, "session")
        cells = _of_visits(column, visits)
        names = list(dict.fromkeys(cells))
        by_text, note = dates(names, options.dayfirst)
        if len(by_text) == len(names) and days is None:
            notes += [note] if note else []
            days = np.array([by_text[cell] for cell in cells]) - min(by_text.values())
        elif len(by_text) < len(names) and given in (None, name):
            _refuse_many(column, len(names), len(cells))
            labels.append(numbered(np.array(cells)))
        else:
            continue
        if name != given and len(names) > 1:
            notes.append(f"Sessions were told apart by the column {column.name!r:.60}.")
    return numbered(np.stack(labels, axis=1)) if labels else None, days


def _of_visits(column: LogColumn, visits: LoggedVisits) -> list[str]:
    cells = column.filled_down()
    return [cells[position] for position in visits.positions.tolist()]


def _refuse_many(column: LogColumn, sessions: int, rows: int) -> None:
    if sessions > max(rows / 2, 3):
        raise ValueError(
            f"Column {column.name!r:.60} would make {sessions:,} sessions of {rows:,} rows. "
            "The column for the session holds a date or a name that all of its rows share."
        )


def _groups(codes: np.ndarray) -> Iterator[np.ndarray]:
    order = codes.argsort(kind="stable")
    yield from np.split(order, np.flatnonzero(np.diff(codes[order])) + 1)


def _each_unwrapped(seconds: np.ndarray, groups: list[np.ndarray], turn: float) -> np.ndarray:
    moments = seconds.copy()
    for rows in groups:
        moments[rows] = unwrapped(seconds[rows], turn)
    return moments


def _likelier(usual: np.ndarray, other: np.ndarray) -> np.ndarray:
    """The right reading has the fewer sessions, or else far fewer rows out of order."""
    nights = [np.count_nonzero(np.diff(np.sort(moments)) >= NIGHT) for moments in (usual, other)]
    if nights[0] != nights[1]:
        return usual if nights[0] < nights[1] else other
    steps_back = [np.count_nonzero(np.diff(moments) < 0) for moments in (usual, other)]
    return other if 2 * steps_back[1] < steps_back[0] else usual
