"""Puts the arrivals on one line of time, by their dates, their sessions' names and the turns of the clock."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...model.times.dates import dates
from ...model.times.units import DAY
from ..cells.times import TimeKind
from ..options import Ambiguity, ReadOptions
from ..roles.proposal import filled_down, session_columns
from ..tables.table import LogColumn, LogTable
from ..words import speaks_of
from .turns import restarts, unwrapped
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
    labels, days = _labels_and_days(table, visits, options, notes)
    arrived = visits.arrived
    moments = arrived.universal
    if arrived.kind is TimeKind.ELAPSED and days is not None:  # A stopwatch starts afresh each day.
        labels, days = _numbered(np.stack([days, days if labels is None else labels], axis=1)), None
    known = np.zeros(len(moments), int) if labels is None else labels
    is_dated = arrived.kind is TimeKind.DATED or (arrived.has_one_date and (days is None or not days.any()))
    if arrived.kind is TimeKind.CLOCK and not is_dated:
        groups = list(_groups(known if days is None else _numbered(np.stack([known, days], axis=1))))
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
        known = np.searchsorted(restarts(moments, is_sure=True), np.arange(len(moments)), "right")
    elif days is None and not is_dated and options.session is not False:
        notes += _of_restarts(table, visits, moments, labels)
    return VisitTimes(moments, known, days, is_named=labels is not None and options.session is not None)


def _labels_and_days(
    table: LogTable, visits: LoggedVisits, options: ReadOptions, notes: list[str]
) -> tuple[np.ndarray | None, np.ndarray | None]:
    if isinstance(options.session, bool):
        return None, None
    given = options.columns.get("session")
    guessed = [] if visits.arrived.kind is TimeKind.DATED else session_columns(table, options)
    labels, days = [], None
    for name in guessed if given is None else [given, *guessed]:
        column = table.column(name, "session")
        cells = _of_visits(column, visits)
        names = list(dict.fromkeys(cells))
        by_text, note = dates(names, options.dayfirst)
        if len(by_text) == len(names) and days is None:
            notes += [note] if note else []
            days = np.array([by_text[cell] for cell in cells]) - min(by_text.values())
        elif len(by_text) < len(names) and given in (None, name):
            _refuse_many(column, len(names), len(cells))
            labels.append(_numbered(np.array(cells)))
        else:
            continue
        if name != given and len(names) > 1:
            notes.append(f"Sessions were told apart by the column {column.name!r:.60}.")
    return _numbered(np.stack(labels, axis=1)) if labels else None, days


def _of_visits(column: LogColumn, visits: LoggedVisits) -> list[str]:
    cells = filled_down(column)
    return [cells[position] for position in visits.positions.tolist()]


def _refuse_many(column: LogColumn, sessions: int, rows: int) -> None:
    if sessions > max(rows / 2, 3):
        raise ValueError(
            f"Column {column.name!r:.60} would make {sessions:,} sessions of {rows:,} rows. "
            "The column for the session holds a date or a name that all of its rows share."
        )


def _numbered(values: np.ndarray) -> np.ndarray:
    """A number for each different value, in the order in which they first come."""
    _, firsts, codes = np.unique(values, axis=0, return_index=True, return_inverse=True)
    return firsts.argsort().argsort()[codes.ravel()]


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


def _of_restarts(
    table: LogTable, visits: LoggedVisits, moments: np.ndarray, labels: np.ndarray | None
) -> list[str]:
    """Two days, one under the other, look just like one day that has been sorted by server.

    If nothing names the sessions, that is a question. Otherwise it is worth a note.
    """
    for own in _groups(np.zeros(len(moments), int) if labels is None else labels):
        rows = own[restarts(moments[own])].tolist()
        if not rows or _is_one_line(moments[own], None if visits.waits is None else visits.waits[own]):
            continue
        problem = f"{visits.at(rows[0])} goes back, and the same times come again."
        changing = []
        for name in table.names:
            cells = _of_visits(table.column(name), visits)
            is_few = len({cells[row] for row in own.tolist()}) <= len(rows) + 1
            if is_few and all(cells[row] != cells[row - 1] for row in rows):
                changing.append(name)
        if labels is not None or any(speaks_of(name, "server") for name in changing):
            return [f"{problem} They were taken for one session. If they are another day's, add their date."]
        readings: dict[str | bool, str] = {True: "a new session there"}
        if changing:
            readings = {changing[0]: "sessions by that column"}
        raise Ambiguity(problem, "session", readings | {False: "one session whose rows are out of order"})
    return []


def _is_one_line(moments: np.ndarray, waits: np.ndarray | None) -> bool:
    """If many waited and nobody was overtaken, the rows cannot be from different days."""
    if waits is None or np.count_nonzero(waits) < 10:
        return False
    starts = moments + waits
    return bool((np.diff(starts[np.lexsort([starts, moments])]) >= 0).all())
