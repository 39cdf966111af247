"""Each customer's arrival, wait and service, from the columns that hold them."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...model.times.units import length_in_words
from ..cells.lengths import lengths
from ..cells.times import Times, between, refuse_stopwatch, times, two_fields
from ..options import ReadOptions
from ..tables.table import LogColumn, LogTable
from ..words import speaks_of, summaries

MOST_TOLD = 3  # Rows that a note names.
FAR_OUT = 30  # Times the mean of the others. An exponential time is so long once in 10¹³.
LEAST_LOAD = 0.025  # Minutes taken for hours would make any usual load less than this.


@dataclass(frozen=True)
class LoggedVisits:
    """The rows that can be used, in the file's order, with times in seconds."""

    column: LogColumn  # Of the arrivals, in all rows.
    positions: np.ndarray  # In that column.
    arrived: Times
    waits: np.ndarray | None
    services: np.ndarray
    skipped: dict[Any, str]  # Why, by the row's number.

    def at(self, visit: int) -> str:
        """How a message about a customer's arrival begins."""
        return self.column.at(int(self.positions[visit]))

    def row(self, visit: int) -> Any:
        """As the user would look it up."""
        return self.column.table.places[int(self.positions[visit])]


class Sieve:
    """Keeps the first reason for which each row cannot be used."""

    def __init__(self, table: LogTable) -> None:
        self._table = table
        self._reasons: dict[int, str] = {}
        self._faults: list[str] = []  # Whole sentences, for the rows that are not simply unused.
        labels = [next(cell for cell in row if cell.strip()) for row in table.rows]
        self._reasons |= dict.fromkeys(summaries(labels), "holds a summary")

    def unread(self, column: LogColumn, values: np.ndarray, example: str) -> None:
        """Leave out the rows that have no value."""
        for position in np.flatnonzero(np.isnan(values)).tolist():
            if column.cells[position]:
                self.wrong(column, position, f"is not {example}")
            else:
                self._reasons.setdefault(position, f"has nothing under {column.name!r:.40}")

    def wrong(self, column: LogColumn, position: int, problem: str) -> None:
        """Leave out a row for what a cell of it holds."""
        if position not in self._reasons:
            cell = column.cells[position]
            self._reasons[position] = f"has {cell!r:.40} under {column.name!r:.40}, which {problem}"
            self._faults.append(f"{column.at(position)} {problem}.")

    def kept(self, notes: list[str]) -> np.ndarray:
        """The positions of the rest. Where many rows are faulty, those are unlikely to be right either."""
        kept = np.setdiff1d(np.arange(len(self._table.rows)), list(self._reasons))
        if len(self._faults) > max(len(kept) / 4, 2) or (self._faults and len(kept) < 2):
            others = f" {len(self._faults) - 1:,} more rows have a fault too." if self._faults[1:] else ""
            raise ValueError(f"{self._faults[0]}{others} Check which column is which, and its format.")
        told = [f"row {row} {why}" for row, why in list(self.skipped.items())[:MOST_TOLD]]
        if (count := len(self._reasons)) > MOST_TOLD:
            told.append(f"and {count - MOST_TOLD:,} more")
        note = f"{in_rows(count)} skipped: {'; '.join(told)}." if count else ""
        if len(kept) < 2:
            raise ValueError(f"A log needs two customers or more, and this has {len(kept)}. {note}".strip())
        notes += [note] if note else []
        return kept

    @property
    def skipped(self) -> dict[Any, str]:
        """The reasons, by the rows' numbers."""
        return {self._table.places[position]: why for position, why in sorted(self._reasons.items())}


def in_rows(count: int, kind: str = "") -> str:
    """Such as "2 empty rows were"."""
    return f"1 {kind}row was" if count == 1 else f"{count:,} {kind}rows were"


def visits_in(table: LogTable, options: ReadOptions, notes: list[str]) -> LoggedVisits:
    """By `settled` options, which name enough columns to tell the arrivals and the services."""
    columns = {role: table.column(name, role) for role, name in options.columns.items() if role != "session"}
    _refuse_twice(columns)
    sieve = Sieve(table)
    roles: list[str] = [role for role in ("arrived", "started", "ended") if role in columns]
    moments = dict(zip(roles, times([columns[role] for role in roles], options, notes), strict=True))
    for role in roles:
        sieve.unread(columns[role], moments[role].universal, "a time such as 14:05:30 or 2:05 PM")
    arrived, waits = moments["arrived"], None
    if np.isnan(arrived.seconds).all():
        sieve.kept(notes)  # which says why none is left
    refuse_stopwatch(columns["arrived"], arrived)
    _refuse_gaps(columns["arrived"], arrived)

    def stage(earlier: str, later: str) -> np.ndarray:
        taken = between(moments[earlier], moments[later])
        for position in np.flatnonzero(taken < 0).tolist():
            sieve.wrong(columns[later], position, f"is before the time under {columns[earlier].name!r:.40}")
        return taken

    if "started" in columns:
        waits = stage("arrived", "started")
    if "service" in columns:
        services = lengths(columns["service"], options, _mean_gap(arrived), notes)
        sieve.unread(columns["service"], services, "a length of time such as 45, 2 min or 0:01:30")
        for position in np.flatnonzero(services < 0).tolist():
            sieve.wrong(columns["service"], position, "is negative")
        is_short = arrived.short is not None and arrived.short.sum() >= 20
        if is_short and np.nanmean(services) < LEAST_LOAD * _mean_gap(arrived):
            raise two_fields(columns["arrived"], int(np.nanargmax(arrived.seconds)))
    else:
        services = stage("started", "ended")
    if waits is None and "ended" in columns:
        waits = (stage("arrived", "ended") - services).round(9)
        for position in np.flatnonzero(waits < 0).tolist():
            sieve.wrong(columns["service"], position, "is longer than the whole stay")

    kept = sieve.kept(notes)
    offsets = None if arrived.offsets is None else arrived.offsets[kept]
    arrived = replace(arrived, seconds=arrived.seconds[kept], offsets=offsets, short=None)
    waits = None if waits is None else waits[kept]
    found = LoggedVisits(columns["arrived"], kept, arrived, waits, services[kept], sieve.skipped)
    notes += _slips(found)
    return found


def _refuse_twice(columns: dict[str, LogColumn]) -> None:
    roles: dict[str, str] = {}
    for role, column in columns.items():
        if column.name in roles:
            raise ValueError(f"Column {column.name!r:.60} is given for both {roles[column.name]} and {role}.")
        roles[column.name] = role


def _refuse_gaps(column: LogColumn, arrived: Times) -> None:
    if speaks_of(column.name, "gap") and (np.diff(arrived.seconds) < 0).any():
        raise ValueError(
            f"Column {column.name!r:.60} holds the gaps between arrivals. A log needs the time of each "
            "arrival, so add a column with their running sum."
        )


def _mean_gap(arrived: Times) -> float:
    """Roughly, with the longest twentieth left out, since those may lie between sessions."""
    gaps = np.sort(np.diff(np.sort(arrived.seconds[~np.isnan(arrived.seconds)])))
    return float(gaps[: max(int(0.95 * len(gaps)), 1)].sum() / max(len(gaps), 1))


def _slips(visits: LoggedVisits) -> list[str]:
    """One wrong digit in an hour can outweigh all the other rows."""
    stays = visits.services if visits.waits is None else visits.services + visits.waits
    usual = float(np.sort(stays)[: int(0.9 * len(stays))].mean())
    longest = int(stays.argmax())
    if len(stays) < 10 or not stays[longest] > FAR_OUT * usual > 0:
        return []
    what = "service" if visits.waits is None else "stay"
    return [
        f"Row {visits.row(longest)} has a {what} of {length_in_words(stays[longest])}, where "
        f"{length_in_words(usual)} is usual. It was kept, so correct it if it is a slip."
    ]
