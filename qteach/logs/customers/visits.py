"""Each row's arrival, wait and service, from the columns that hold them."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...model.times.units import length_in_words
from ..cells.lengths import LengthOptions, lengths
from ..cells.times import HOUR, TimeKind, Times, between, refuse_stopwatch, times, two_fields
from ..options import NUMBER, ReadOptions
from ..questions import WhichColumns
from ..tables.table import LogColumn, LogTable
from ..words import names_id, speaks_of, unit_in
from .sieve import Sieve
from .stages import A_LENGTH, A_TIME, stages

FAR_OUT = 30  # Times the mean of the others. An exponential time is so long once in 10¹³.
LEAST_LOAD = 0.025  # Minutes taken for hours would make any usual load less than this.


@dataclass(frozen=True)
class LoggedVisits:
    """The rows that have an arrival, in the file's order, with times in seconds."""

    column: LogColumn  # Of the arrivals, in all rows.
    about_service: list[LogColumn]
    positions: np.ndarray  # In those columns.
    arrived: Times
    waits: np.ndarray | None  # These four are as in `Stages`.
    services: np.ndarray
    lacks: np.ndarray
    has_start: np.ndarray
    skipped: dict[Any, str]  # Why, by the row's number.
    faults: dict[int, str]  # What is wrong with a service, by the row's position.
    gaps: np.ndarray | None = None  # If the file has these in place of the arrivals.

    def at(self, visit: int) -> str:
        """How a message about a customer's arrival begins."""
        return self.column.at(int(self.positions[visit]))

    def row(self, visit: int) -> Any:
        """As the user would look it up."""
        return self.column.table.places[int(self.positions[visit])]

    def fault(self, visit: int) -> str:
        """Why a row gives no service time."""
        position = int(self.positions[visit])
        empty = [column.name for column in self.about_service if not column.cells[position]]
        why = f"has nothing under {empty[0]!r:.40}" if empty else "has no service"
        return self.faults.get(position, why)


def visits_in(table: LogTable, options: ReadOptions, notes: list[str]) -> LoggedVisits:
    """By `settled` options, which name enough columns to tell the arrivals and the services."""
    columns = {role: table.column(name, role) for role, name in options.roles.items()}
    _refuse_twice(columns)
    _refuse_empty_parts(table, columns)
    first = columns.get("arrived") or columns["gap"]
    since: dict[str, np.ndarray] = {}
    if "gap" in columns:
        gaps = _gaps(first, options, notes)
        mean_gap = _mean_of(gaps)
        arrived = Times(TimeKind.ELAPSED, gaps)
    else:
        arrived, since = _moments(columns, options, notes)
        mean_gap = _mean_of(np.diff(np.sort(arrived.seconds)))
    for role in ("service", "wait"):
        if role in columns:
            since[role] = lengths(columns[role], _length_options(role, columns, options), mean_gap, notes)

    sieve = Sieve(table)
    sieve.skip_summaries([arrived.seconds, *_as_written(arrived, since)])
    if "gap" in columns:  # A first customer has no gap before them.
        is_unused = np.isnan(gaps) & np.isnan(since["service"])
        is_unused[0] &= not (gaps[1:2] >= 0).all()
        sieve.skip(first, is_unused | (gaps < 0), f"is not {A_LENGTH}")
    else:
        sieve.skip(first, np.isnan(arrived.universal), f"is not {A_TIME}")
        sieve.skip(first, _are_placeholders(arrived), "stands for no time")
        if np.isnan(arrived.seconds).all():
            sieve.kept(notes)  # which says why none is left
        refuse_stopwatch(first, arrived)
    waits, services, lacks, has_start = stages(table, columns, arrived, since, sieve, options.unserved)
    kept = sieve.kept(notes)
    if "gap" in columns:
        kept = _by_number(table, kept)
        arrived = Times(TimeKind.ELAPSED, np.nancumsum(gaps[kept]))
    else:
        _refuse_other_units(first, arrived, services[kept], options)
        offsets = None if arrived.offsets is None else arrived.offsets[kept]
        arrived = replace(arrived, seconds=arrived.seconds[kept], offsets=offsets, short=None)
    found = LoggedVisits(
        first,
        [columns[role] for role in since if role != "left"],
        kept,
        arrived,
        None if waits is None else waits[kept],
        services[kept],
        lacks[kept],
        has_start[kept],
        sieve.skipped,
        sieve.untimed,
        gaps[kept] if "gap" in columns else None,
    )
    notes += _slips(found)
    return found


def _moments(
    columns: dict[str, LogColumn], options: ReadOptions, notes: list[str]
) -> tuple[Times, dict[str, np.ndarray]]:
    """The arrivals, and the time from them to each later moment, by its role."""
    roles = [role for role in ("arrived", "started", "ended", "left") if role in columns]
    arrived, *later = times([columns[role] for role in roles], options, notes)
    return arrived, {role: between(arrived, own) for role, own in zip(roles[1:], later, strict=True)}


def _are_placeholders(arrived: Times) -> np.ndarray:
    """The arrivals at 0:00:00, in a log that has no other within hours of midnight."""
    is_zero = arrived.seconds == 0
    others = arrived.seconds[arrived.seconds > 0]
    is_far = len(others) > 2 and others.min() > 3 * HOUR and others.max() < 21 * HOUR
    return is_zero & (is_far and arrived.kind is TimeKind.CLOCK)


def _as_written(arrived: Times, since: dict[str, np.ndarray]) -> list[np.ndarray]:
    return [
        values if role in ("service", "wait") else arrived.seconds + values for role, values in since.items()
    ]


def _gaps(column: LogColumn, options: ReadOptions, notes: list[str]) -> np.ndarray:
    """Each is the time since the arrival before, or nan."""
    unit = options.clock_unit or unit_in(column.heading) or options.service_unit
    gaps = lengths(
        column, LengthOptions(options.format, unit, options.decimal, "format", "clock_unit"), 60, notes
    )
    is_until_next = "next" in column.name.casefold() or (
        np.isnan(gaps[-1]) and gaps[0] > 0 and column.cells[-1] in "-–"
    )
    return np.append(math.nan, gaps[:-1]) if is_until_next else gaps


def _length_options(role: str, columns: dict[str, LogColumn], options: ReadOptions) -> LengthOptions:
    """Waits are written as the services are, unless their heading says otherwise."""
    unit = options.service_unit
    if role == "wait":
        unit = (
            unit_in(columns[role].heading) or unit or unit_in(columns.get("service", columns[role]).heading)
        )
    return LengthOptions(options.service_format, unit, options.decimal)


def _by_number(table: LogTable, kept: np.ndarray) -> np.ndarray:
    """Gaps mean something only in order. If the customers are numbered, that is the order."""
    for name in filter(names_id, table.names):
        cells = table.column(name).cells
        if all(cells[position].isdecimal() for position in kept):
            numbers = np.array([float(cells[position]) for position in kept])
            if (np.diff(np.sort(numbers)) == 1).all():
                return kept[numbers.argsort()]
    return kept


def _refuse_twice(columns: dict[str, LogColumn]) -> None:
    roles: dict[str, str] = {}
    for role, column in columns.items():
        if column.name in roles:
            raise ValueError(f"Column {column.name!r:.60} is given for both {roles[column.name]} and {role}.")
        roles[column.name] = role


def _refuse_empty_parts(table: LogTable, columns: dict[str, LogColumn]) -> None:
    """A sheet that calls a column something else would seem to have no arrivals, or no services."""
    ends = [part.first for part in table.parts[1:]] + [len(table.rows)]
    for role, column in columns.items():
        for part, end in zip(table.parts, ends, strict=True):
            is_lacking = end - part.first > 3 and not any(column.cells[part.first : end])
            if is_lacking and (part.is_session or not part.heading) and len(ends) > 1 and role != "left":
                name = (
                    repr(part.heading[:40])
                    if part.heading
                    else f"The table at row {table.places[part.first]}"
                )
                raise ValueError(
                    f"{name} has nothing under {column.name!r:.60}. Give its columns the names "
                    "that the others have, or read one sheet at a time."
                )


def _refuse_other_units(
    column: LogColumn, arrived: Times, services: np.ndarray, options: ReadOptions
) -> None:
    """Arrivals that are in truth gaps, or a stopwatch's, make no sense beside the services."""
    seconds = arrived.seconds[~np.isnan(arrived.seconds)]
    service = float(np.nanmean(services)) if not np.isnan(services).all() else math.nan
    steps_back = np.mean(np.diff(seconds) < 0)
    is_crowded = len(seconds) >= 10 and seconds.min() < np.ptp(seconds) < 10 * service
    is_like_gaps = is_crowded and options.format == NUMBER and 0.25 < steps_back < 0.75
    has_moments = options.started is not None or options.ended is not None
    if not has_moments and (is_like_gaps or (speaks_of(column.name, "gap") and steps_back)):
        others = {role: name for role, name in options.roles.items() if role in ("service", "wait")}
        problem = (
            f"Column {column.name!r:.60} seems to hold the gaps between arrivals. "
            "If it holds their times, sort the rows by it."
        )
        raise WhichColumns(problem, [{"gap": column.name} | others])
    is_short = arrived.short is not None and arrived.short.sum() >= 20 and options.service is not None
    if is_short and service < LEAST_LOAD * _mean_of(np.diff(np.sort(seconds))):
        raise two_fields(column, int(np.nanargmax(arrived.seconds)))


def _mean_of(gaps: np.ndarray) -> float:
    """Roughly, with the longest twentieth left out, since those may lie between sessions."""
    gaps = np.sort(gaps[~np.isnan(gaps)])
    return float(gaps[: max(int(0.95 * len(gaps)), 1)].sum() / max(len(gaps), 1))


def _slips(visits: LoggedVisits) -> list[str]:
    """One wrong digit in an hour can outweigh all the other rows."""
    stays = visits.services if visits.waits is None else visits.services + visits.waits
    known = np.sort(stays[~np.isnan(stays)])
    if len(known) < 10:
        return []
    usual = float(known[: int(0.9 * len(known))].mean())
    longest = int(np.nanargmax(stays))
    if not stays[longest] > FAR_OUT * usual > 0:
        return []
    what = "service" if visits.waits is None else "stay"
    return [
        f"Row {visits.row(longest)} has a {what} of {length_in_words(stays[longest])}, where "
        f"{length_in_words(usual)} is usual. It was kept, so correct it if it is a slip."
    ]
