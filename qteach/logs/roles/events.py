"""A log with a row for each event, as id, what happened and when, made into one with a row a customer."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..options import ReadOptions
from ..tables.table import LogTable, TablePart, key_of, plain, told_apart
from ..words import names_sessions, roles_named
from .candidates import LOOKED_AT, Candidate, candidates_in
from .session_columns import session_columns

MOST_EVENTS = 8  # Different ones.
NEARLY_ALL = 0.9


def by_customer(table: LogTable, options: ReadOptions) -> LogTable:
    """Each kind of event becomes a column, whose role is then weighed as any other's.

    A table that has more than one column of times, or the columns that are asked for, is left as it is.
    """
    keys = set(map(key_of, table.names))
    is_as_asked = options.roles and all(key_of(name) in keys for name in options.roles.values())
    if is_as_asked or len(table.names) < 3:
        return table
    labels = [name for name in table.names if roles_named(name) <= {"other"} and not names_sessions(name)]
    kinds = [name for name in labels if _holds_events(table.column(name, most=LOOKED_AT).cells)]
    if not kinds:
        return table
    found = candidates_in(table, ReadOptions())
    times = [one for one in found if one.is_time and "other" not in one.roles]
    if len(times) != 1 or any("service" in one.roles for one in found):
        return table
    for kind in kinds:
        for who in labels:
            if len({who, kind, times[0].name}) == 3 and _has_each_event_once(table, who, kind):
                return _pivoted(table, who, kind, times[0])
    return table


def _holds_events(cells: Sequence[str]) -> bool:
    words = {key_of(cell) for cell in set(cells)} - {""}
    return 2 <= len(words) <= min(MOST_EVENTS, len(cells) / 2)


def _has_each_event_once(table: LogTable, who: str, kind: str) -> bool:
    """Whether the rows that share an id have different events, as they do not for a server or a class."""
    most = 50 * LOOKED_AT  # The rows of one customer may lie far apart.
    ids, events = (table.column(name, most=most).cells for name in (who, kind))
    pairs = Counter(zip(ids, map(plain, events), strict=True))
    customers = len(set(ids))
    if len(pairs) < 1.5 * customers or customers < 2:
        return False
    return len(pairs) > NEARLY_ALL * len(ids) or customers > MOST_EVENTS  # Ids may be used again.


def _pivoted(table: LogTable, who: str, kind: str, when: Candidate) -> LogTable:
    """An id stands for a new customer on another day, or once one of its events comes again."""
    ids, times = table.column(who).cells, table.column(when.name).cells
    cells = table.column(kind).cells
    spellings: dict[str, str] = {}  # The first of each event.
    by_cell = {cell: spellings.setdefault(key_of(cell), plain(cell)) for cell in dict.fromkeys(cells)}
    events = [by_cell[cell] for cell in cells]
    names = [name for name in dict.fromkeys(events) if name]
    days = session_columns(table, [who, kind, when.name], is_in_order=False)
    labels = [table.column(name).filled_down() for name in days]
    parts = table.part_of(np.arange(len(ids))).tolist()
    is_reused = len(set(zip(ids, events, strict=True))) < len(ids)
    rows: list[list[str]] = []
    places: list[Any] = []
    firsts: dict[int, int] = {}  # The first customer of each part.
    latest: dict[Any, list[str]] = {}
    openers = set()  # The events with which an id came again. Only an arrival should be among them.
    for position, (one, event) in enumerate(zip(ids, events, strict=True)):
        if not one or event not in names:
            continue
        day = [label[position] for label in labels]
        key = (one, parts[position], *day) if is_reused else one
        column = names.index(event)
        if key not in latest or latest[key][column]:
            if key in latest or position == 0:
                openers.add(event)
            latest[key] = [*[""] * len(names), one, *day]
            firsts.setdefault(parts[position], len(rows))
            rows.append(latest[key])
            places.append(table.places[position])
        if len(openers) > 1 and not any(map(roles_named, names)):  # They were no events after all.
            return table
        if len(openers) > 1:
            raise ValueError(
                f"Row {table.places[position]}: {one!r:.40} under {who!r:.40} has the event {event!r:.40} "
                "again. Give each customer an id of their own, or add a column of dates."
            )
        latest[key][column] = times[position] or "?"
    unit = table.column(when.name, most=0).heading
    return replace(
        table,
        names=told_apart([*names, who, *days]),
        units=[*[unit] * len(names), *[""] * (1 + len(days))],
        rows=rows,
        places=places,
        parts=[TablePart(first, *table.parts[part][1:]) for part, first in firsts.items()],
    )
