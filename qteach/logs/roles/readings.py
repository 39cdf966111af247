"""Every way to give the columns their roles that the data allow, and how well each looks like a queue."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import permutations, product

import numpy as np

from ...model.times.units import DAY
from ..handovers import are_ends, are_starts, meets, slack_of, waits_end_in_handovers
from .candidates import FEWEST_TO_TELL, MOST, Candidate, correlation

MOST_IMPOSSIBLE = 0.2  # The share of rows that may be slips.
SCALES = (1, 60, 1 / 60)  # Between a length and a moment, where the unit of either is not known.


@dataclass(frozen=True, eq=False)
class Reading:
    """Columns by their roles, and what they make of each row."""

    columns: dict[str, Candidate]
    values: dict[str, np.ndarray] = field(default_factory=dict)  # "service" and "wait", in one unit.
    explained: float = 0.0  # The share who began as they arrived, or as another finished.
    is_confirmed: bool = False  # Whether that is far more than chance.
    has_no_arrivals: bool = False  # Whether its arrivals are in truth the starts or ends of services.

    @property
    def names(self) -> dict[str, str]:
        """As `read_log` takes them."""
        return {role: column.name for role, column in self.columns.items()}

    @property
    def first(self) -> Candidate:
        """The column that tells when people came."""
        return self.columns[self.first_role]

    @property
    def first_role(self) -> str:
        """That column's role: "arrived", "gap" or "period"."""
        return next(iter(self.columns))

    @property
    def named_roles(self) -> int:
        """How many of its columns are named for what it takes them for."""
        return sum(role in column.roles for role, column in self.columns.items())


def readings_of(
    candidates: Sequence[Candidate], given: Mapping[str, str], sessions: np.ndarray
) -> list[Reading]:
    """Those that have the `given` names in their roles. `sessions` has a number for each row."""
    free = [one for one in candidates if one.name in given.values() or not one.is_numbering]
    found: list[Reading] = []
    for columns in [*_of_counts(candidates), *_of_gaps(free, given), *_of_arrivals(free, given)]:
        names = {role: column.name for role, column in columns.items()}
        is_as_given = all(names.get(role) == name for role, name in given.items() if role != "left")
        if is_as_given and len(set(names.values())) == len(names):
            found += filter(None, [Reading(columns) if "count" in columns else _weighed(columns, sessions)])
    return found


def _of_arrivals(free: Sequence[Candidate], given: Mapping[str, str]) -> Iterator[dict[str, Candidate]]:
    for arrived in free:
        others = [one for one in free if one is not arrived]
        is_given = given.get("arrived") == arrived.name
        if not is_given and ("arrived" in given or not _may_be_arrivals(arrived, others)):
            continue
        lengths = [one for one in others if one.name == given.get("service") or one.may_be_length(arrived)]
        waits = [
            one for one in lengths if one.is_time or "wait" in one.roles or one.name == given.get("wait")
        ]
        later = [
            one
            for one in others
            if one.name in given.values() or not one.is_a_forms_own
            if one.may_follow(arrived) and not _are_too_many(one.lag_after(arrived) < 0)
        ]
        for started, ended in permutations(later, 2):
            yield {"arrived": arrived, "started": started, "ended": ended}
        for service in lengths:
            yield {"arrived": arrived, "service": service}
            for role, moment in product(("started", "ended"), later):
                yield {"arrived": arrived, role: moment, "service": service}
            for wait in waits:
                yield {"arrived": arrived, "service": service, "wait": wait}
        for ended, wait in product(later, waits):
            yield {"arrived": arrived, "ended": ended, "wait": wait}


def _may_be_arrivals(column: Candidate, others: Sequence[Candidate]) -> bool:
    """Numbers in no order, with no moments that follow them, may be only if there are no clock times."""
    if column.is_range or len(column.known) < 2:
        return False
    if "arrived" in column.roles:
        return True
    if column.is_clock:
        return not any(other.is_clock and column.is_nearer_zero_than(other) for other in others)
    if column.is_in_order or any(correlation(other.values, column.values) > 0.9 for other in others):
        return True
    return column.is_time and not any(
        other.is_clock and not other.is_a_forms_own and "service" not in other.roles for other in others
    )


def _of_gaps(free: Sequence[Candidate], given: Mapping[str, str]) -> Iterator[dict[str, Candidate]]:
    lengths = [one for one in free if not one.is_range and not one.is_dated]
    for gap, service in permutations(lengths, 2):
        is_named = "gap" in gap.roles or given.get("gap") == gap.name
        if service.may_be_length(gap) and (is_named or not (gap.is_clock or gap.is_in_order)):
            yield {"gap": gap, "service": service}
            for wait in lengths:
                if is_named and ("wait" in wait.roles or given.get("wait") == wait.name):
                    yield {"gap": gap, "service": service, "wait": wait}


def _of_counts(candidates: Sequence[Candidate]) -> Iterator[dict[str, Candidate]]:
    for period, count in permutations(candidates, 2):
        if not count.is_whole or count.is_time or (count.is_numbering and len(count.known) > 4):
            continue
        ends = [one for one in candidates if one is not period and _ends_periods(one, period)]
        if ends:
            yield {"period": period, "count": count, "ended": ends[0]}
        elif _holds_periods(period):
            yield {"period": period, "count": count}


def _holds_periods(column: Candidate) -> bool:
    """Whether it has ranges, or times that are evenly spaced."""
    steps = np.diff(np.unique(column.on_a_line[~np.isnan(column.values)])).round(3)
    if column.is_range:
        return len(steps) > 0
    if len(steps) < 2 or not column.is_time or (not column.is_clock and column.known.max() > DAY):
        return False
    is_each_once = np.mean(np.diff(column.known) == 0) < 0.5  # Customers who came in one minute share it.
    return bool(is_each_once and np.mean(steps == steps.min()) > MOST)


def _ends_periods(column: Candidate, period: Candidate) -> bool:
    """Whether each row of the two columns ends where the next begins."""
    if not (column.is_clock and period.is_clock) or period.is_range or len(column.values) < 2:
        return False
    return bool(np.mean(column.values[:-1] == period.values[1:]) > MOST)


def _weighed(columns: dict[str, Candidate], sessions: np.ndarray) -> Reading | None:
    """By the scale between lengths and moments that fits best, or None if many rows are impossible."""
    first = next(iter(columns.values()))
    lengths = [columns[role] for role in ("service", "wait") if role in columns]
    is_sure = all(one.has_unit for one in [first, *lengths])
    scales = SCALES if lengths and not is_sure else [1]
    found = [one for scale in scales if (one := _at_scale(columns, scale, sessions))]
    return max(found, key=lambda one: (one.has_no_arrivals, one.is_confirmed * one.explained), default=None)


def _at_scale(columns: dict[str, Candidate], scale: float, sessions: np.ndarray) -> Reading | None:
    first = next(iter(columns.values()))
    arrived = np.nancumsum(first.values) if "gap" in columns else first.on_a_line
    lags = {role: columns[role].lag_after(first) for role in ("started", "ended") if role in columns}
    waits = scale * columns["wait"].values if "wait" in columns else lags.get("started")
    services = scale * columns["service"].values if "service" in columns else lags["ended"] - waits
    if waits is None and "ended" in columns:
        waits = lags["ended"] - services
    is_served = ~np.isnan(arrived) & (services != 0) & ~np.isnan(services)
    if is_served.sum() < 2:
        return None
    slack = slack_of(np.abs(services[is_served]))
    is_possible = is_served & (services > 0)
    if waits is not None:
        is_possible &= waits >= -slack
    if _are_too_many(~is_possible[is_served]) or is_possible.sum() < 2:
        return None

    # In a log that is shorter than a few services, everything meets everything.
    span = np.ptp(arrived[is_possible])
    is_telling = is_possible.sum() >= FEWEST_TO_TELL and span > 2 * np.median(services[is_possible])
    apart = 4 * (span + services[is_possible].sum())  # Each session is on its own.
    arrived = arrived - arrived[is_possible].min() + apart * sessions
    rows = np.flatnonzero(is_possible)[arrived[is_possible].argsort(kind="stable")]
    if waits is None:
        are_not = are_starts(arrived[rows], services[rows]) or are_ends(arrived[rows], services[rows])
        return Reading(columns, {"service": services}, has_no_arrivals=are_not)
    starts = (arrived + waits)[rows]
    is_explained = (waits[rows] <= slack) | meets(starts, starts + services[rows], slack)
    return Reading(
        columns,
        {"service": services, "wait": waits},
        explained=float(is_explained.sum() / is_served.sum()),
        is_confirmed=is_telling and waits_end_in_handovers(arrived[rows], waits[rows], services[rows]),
        has_no_arrivals=are_starts(arrived[rows], (waits + services)[rows]),
    )


def _are_too_many(is_impossible: np.ndarray) -> bool:
    return bool(is_impossible.sum() > MOST_IMPOSSIBLE * len(is_impossible))
