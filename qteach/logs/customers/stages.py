"""Each row's wait and service, or what it has in their place."""

import math
import re
from collections.abc import Mapping
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from ..cells.times import Times
from ..fitting import resolution
from ..options import LEFT, SERVED
from ..questions import Ambiguity
from ..tables.table import LogColumn, LogTable, plain
from ..words import speaks_of
from .sieve import Sieve

LOOKED_AT = 1000  # Cells, to tell whether a column holds outcomes.
COARSE = 0.15  # The share of services that a clock must be able to miss, to be the reason for zeros.
SMALL_SLIP = 600  # Seconds by which a start may precede its arrival, and that still be about right.
A_TIME = "a time such as 14:05:30 or 2:05 PM"
A_LENGTH = "a length of time such as 45, 2 min or 0:01:30"
LENGTHS = ("service", "wait")  # The other roles are moments.
_ZERO = re.compile(r"(19(00|70)-01-01 |1899-12-3[01] )?(0[0:.,h]*|12:00(:00)? ?am)")
_MISSING = re.compile(r"|n[/.]?a\.?|na[nt]|<na>|null|none|[+-]?inf(inity)?")  # As programs write a blank.
_NOT_KNOWN = re.compile(r".*[?#].*|miss.*|forgot.*|unknown|not (timed|seen|recorded)|still .*")
_YES = re.compile(r"1|x|y|yes|true|ja|j|s[ií]|sim|oui|ya")


class Lack(IntEnum):
    """What a row has in place of a service."""

    NOTHING = 0  # It has one.
    FAULT = 1  # A slip, so its customer was served for a time that is not known.
    BLANK = 2
    ZERO = 3  # A start and an end at one moment.
    MARK = 4  # A dash, a word, 0:00:00 or an outcome such as "hung up".


class Stages(NamedTuple):
    """For each row, in seconds."""

    waits: np.ndarray | None  # With no service, the time until the row's last moment, or nan.
    services: np.ndarray  # It is nan where there is none.
    lacks: np.ndarray  # A `Lack`.
    has_start: np.ndarray  # Whether the row says when service began.


def stages(
    table: LogTable,
    columns: dict[str, LogColumn],
    arrived: Times,
    since: dict[str, np.ndarray],
    sieve: Sieve,
    unserved: str | None,
) -> Stages:
    """`since` has the lengths, and the time from the arrival to each later moment, by their roles."""
    marks = {role: _lacks_in(columns[role], role, arrived, since[role]) for role in since if role != "left"}
    since = since | {
        role: np.where(own == Lack.NOTHING, since[role], math.nan) for role, own in marks.items()
    }
    for role, own in marks.items():
        sieve.untime(columns[role], own == Lack.FAULT, f"is not {A_LENGTH if role in LENGTHS else A_TIME}")
    waits = since.get("started", since.get("wait"))
    services = since["service"] if "service" in since else (since["ended"] - waits).round(9)
    if waits is None and "ended" in since:
        waits = _rest_of(since["ended"], services)
    _untime_impossible(columns, since, waits, services, sieve)

    # The cells that would give the length of the service say whether there was one.
    telling = ["service"] if "service" in marks else marks.keys() - {"wait"}
    lacks = np.max([marks[role] for role in telling], axis=0)
    is_zero = services == 0
    lacks[is_zero & np.any(list(marks.values()), axis=0)] = Lack.MARK
    is_zero &= lacks == Lack.NOTHING
    if is_zero.any() and not _zeros_are_rounded(services, waits is not None, unserved):
        lacks[is_zero] = Lack.MARK if waits is None else Lack.ZERO
    if "left" in since:
        lacks[(since["left"] >= 0) & (lacks != Lack.NOTHING)] = Lack.MARK
    lacks[_said_to_have_left(table, columns)] = Lack.MARK
    for role in marks:
        sieve.untime(columns[role], np.isnan(since[role]) & (lacks == Lack.NOTHING), "is no time")
    lacks[list(sieve.untimed)] = Lack.FAULT

    is_served = lacks == Lack.NOTHING
    if waits is not None:
        later = [since[role] for role in ("left", "ended") if role in since]
        last = np.fmax.reduce([waits, waits + services, *later])
        waits = np.where(is_served, waits, np.where(last >= 0, last, math.nan))
    has_start = marks["started"] == Lack.NOTHING if "started" in marks else np.zeros(len(lacks), bool)
    return Stages(waits, np.where(is_served, services, math.nan), lacks, has_start)


def _rest_of(stays: np.ndarray, services: np.ndarray) -> np.ndarray:
    """The waits. Rounding alone can make a service a little longer than its stay, which is then no wait."""
    steps = [resolution(times[times > 0]) for times in (stays, services) if (times > 0).any()]
    waits = (stays - services).round(6)
    return np.where((waits < 0) & (waits >= -max([*steps, 1e-3])), 0, waits)


def _lacks_in(column: LogColumn, role: str, arrived: Times, values: np.ndarray) -> np.ndarray:
    """Of each cell. A 0:00:00 is a moment only if other customers take about as long to reach theirs."""
    is_no_time = np.isnan(values)
    if role not in LENGTHS:
        is_on_the_hour = (arrived.seconds + values).round(3) % 3600 == 0
        zeros = [
            row
            for row in np.flatnonzero(is_on_the_hour).tolist()
            if _ZERO.fullmatch(plain(column.cells[row]))
        ]
        longest = np.fmax.reduce(np.delete(values, zeros), initial=0)
        is_no_time[zeros] = arrived.is_half_day | (values[zeros] < 0) | (values[zeros] > 2 * longest)
    lacks = np.zeros(len(values), int)
    for position in np.flatnonzero(is_no_time).tolist():
        text = plain(column.cells[position])
        if _MISSING.fullmatch(text):
            lacks[position] = Lack.BLANK
        elif _ZERO.fullmatch(text) or not (re.search(r"\d", text) or _NOT_KNOWN.fullmatch(text)):
            lacks[position] = Lack.MARK
        else:
            lacks[position] = Lack.FAULT
    return lacks


def _untime_impossible(
    columns: dict[str, LogColumn],
    since: dict[str, np.ndarray],
    waits: np.ndarray | None,
    services: np.ndarray,
    sieve: Sieve,
) -> None:
    """An arrival precedes its start, and a start its end."""

    def before(role: str) -> str:
        return f"is before the time under {columns[role].name!r:.40}"

    if following := next((role for role in ("started", "ended") if role in since), None):
        sieve.skip(
            columns[following], since[following] < -SMALL_SLIP, before("arrived")
        )  # That may be the slip.
        sieve.untime(columns[following], since[following] < 0, before("arrived"))
    for role in LENGTHS:
        if role in since:
            sieve.untime(columns[role], since[role] < 0, "is negative")
    if "started" in since and "service" not in since:
        sieve.untime(columns["ended"], services < 0, before("started"))
    elif "ended" in since and waits is not None:
        length = columns.get("service") or columns["wait"]
        sieve.untime(length, (waits < 0) | (services < 0), "is longer than the whole stay")


def _zeros_are_rounded(services: np.ndarray, has_moments: bool, unserved: str | None) -> bool:
    """Whether lengths of 0 are services that were too quick for the clock.

    They are if the next shortest are about as common. If only a coarse clock could explain them, and no
    moments show that service began, it is a question.
    """
    lengths = services[services >= 0]
    if unserved is not None or not lengths.any():
        return unserved != LEFT
    zeros = np.count_nonzero(lengths == 0)
    step = max(resolution(lengths), float(np.median(lengths)) / 1000)
    within = [np.count_nonzero(lengths < (steps + 0.5) * step) - zeros for steps in (1, 3)]
    near = max(within[0], within[1] / 3)
    if zeros <= near + 3 * math.sqrt(near):
        return True
    share = -math.expm1(-step / lengths.mean())  # Of exponential times that are under one step.
    if share < COARSE or zeros > share * len(lengths) + 3 * math.sqrt(share * len(lengths)):
        return False
    if has_moments:
        return True
    meanings = {LEFT: "people who gave up", SERVED: "services that were too quick to time"}
    raise Ambiguity(f"{zeros:,} of the services have a length of 0.", "unserved", meanings)


def _said_to_have_left(table: LogTable, used: Mapping[str, LogColumn]) -> np.ndarray:
    """The rows with an outcome such as "abandoned", or with a yes under such a heading."""
    found = np.zeros(len(table.rows), bool)
    for name in set(table.names) - {column.name for column in used.values()}:
        first = {plain(cell) for cell in table.column(name, most=LOOKED_AT).cells}
        if len(first) > 8:  # It holds names or remarks.
            continue
        if speaks_of(name, "left") and len(first) <= 3:
            words = set(filter(_YES.fullmatch, first))
        else:
            words = {text for text in first if len(text.split()) <= 2 and _is_leaving(text)}
        if words:
            cells = table.column(name).cells
            marked = {cell for cell in set(cells) if plain(cell) in words}
            found |= np.array([cell in marked for cell in cells])
    return found


def _is_leaving(outcome: str) -> bool:
    return speaks_of(outcome, "left") and not re.match(r"(not?|never)\b", outcome)
