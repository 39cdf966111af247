"""What became of each customer: served, gone before their turn, or served without being timed."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..handovers import are_ends, are_starts
from ..options import LEFT, SERVED, ReadOptions
from ..questions import Ambiguity, NoArrivals
from .servers import Services
from .sessions import LoggedSessions
from .sieve import MOST_TOLD, listed
from .stages import Lack
from .visits import LoggedVisits

FEW = 2  # Rows that cannot have given up, and need no question.
UNLIKELY = 0.01
FIRST = 10  # Customers whose rows are kept, for a picture.


@dataclass(frozen=True)
class Customers:
    """Everyone who came, in the order of the `sessions`, with times in seconds."""

    sessions: LoggedSessions
    services: np.ndarray  # It is nan for those who left, or were not timed.
    waits: np.ndarray | None  # Until service, or until leaving. It is nan where that is not known.
    has_left: np.ndarray
    servers: int | None
    untimed: dict[Any, str]  # Why, by the row's number.
    first_rows: Sequence[Any] = ()  # The numbers of the first customers' rows.

    @property
    def is_timed(self) -> np.ndarray:
        """Whether each has a service time."""
        return ~np.isnan(self.services)

    @property
    def arrived(self) -> np.ndarray:
        """On one line of time, on which each session has emptied before the next."""
        stays = self.services if self.waits is None else np.fmax(self.waits + self.services, self.waits)
        return self.sessions.end_to_end(rest=math.ceil(2 * np.nanmax(stays)))


def customers_of(
    visits: LoggedVisits, sessions: LoggedSessions, options: ReadOptions, notes: list[str]
) -> Customers:
    """It refuses a log whose arrivals are in truth the starts or the ends of its services."""
    order = sessions.order
    services, lacks = visits.services[order], visits.lacks[order]
    waits = None if visits.waits is None else visits.waits[order]
    if np.count_nonzero(services >= 0) < 2:
        raise ValueError("Fewer than two rows have a service. Check which column is which.")
    if not np.nansum(services):
        raise ValueError("Every service takes no time. Check which column is which.")
    found = Customers(sessions, services, waits, lacks > Lack.FAULT, options.servers, {})
    arrived, is_timed = found.arrived, found.is_timed
    _refuse_no_arrivals(visits, found)

    has_left, servers = found.has_left.copy(), options.servers
    if options.unserved == SERVED:
        has_left[:] = False
    if waits is not None:
        work = Services(arrived[is_timed], waits[is_timed], services[is_timed])
        servers = servers or work.servers()
        notes += _of_misfits([visits.row(visit) for visit in order[is_timed][work.misfits(servers)]], servers)
        if options.unserved is None:
            busy = np.where(waits > 0, work.going_on(arrived + waits), work.at_work(arrived))
            is_quick = (lacks == Lack.ZERO) & (busy < servers)  # With a server free, a 0 is a service.
            services = np.where(is_quick, 0, services)
            has_left &= ~is_quick & ~_met_a_free_server(visits, found, work, servers)
    if options.unserved is None:
        is_all_blank = (lacks == Lack.BLANK) & (waits is None or np.isnan(waits))
        has_left &= ~_still_there(sessions, has_left, is_all_blank)

    is_untimed = np.isnan(services) & ~has_left
    untimed = {visits.row(visit): visits.fault(visit) for visit in np.sort(order[is_untimed])}
    if untimed:
        rows = "1 row counts" if len(untimed) == 1 else f"{len(untimed):,} rows count"
        notes.append(f"{rows} only for the arrival: {listed(untimed)}.")
    if has_left.any():
        first = visits.row(order[has_left].min())
        count = f"{has_left.sum():,} in all"
        notes.append(f"Those with no service, as in row {first}, were taken to have given up: {count}.")
    if waits is not None:
        waits = np.where(is_untimed, math.nan, waits)
    return Customers(
        sessions, services, waits, has_left, servers, untimed, list(map(visits.row, order[:FIRST]))
    )


def _refuse_no_arrivals(visits: LoggedVisits, found: Customers) -> None:
    rows = found.services > 0
    arrived, services = found.arrived[rows], found.services[rows]
    if found.waits is None:
        are_not = are_starts(arrived, services) or are_ends(arrived, services)
    else:
        are_not = are_starts(arrived, services + found.waits[rows])
    if are_not and visits.gaps is None:
        raise NoArrivals(visits.column.name)


def _met_a_free_server(visits: LoggedVisits, found: Customers, work: Services, servers: int) -> np.ndarray:
    """The rows with blanks that were served after all. Nobody gives up while a server is free.

    Servers take breaks, so the rows of one kind are judged together, unless they have a start.
    """
    assert found.waits is not None
    order = found.sessions.order
    is_blank, has_start = visits.lacks[order] == Lack.BLANK, visits.has_start[order]
    has_moment = ~np.isnan(found.waits)
    is_free = np.where(
        has_moment,
        work.going_on(found.arrived + found.waits) < servers,
        work.at_work(found.arrived - 1e-6) < servers,
    )
    is_served = is_blank & has_start & is_free
    for kind in (is_blank & ~has_start & has_moment, is_blank & ~has_moment):
        if 2 * np.count_nonzero(kind & is_free) <= np.count_nonzero(kind):
            continue
        if np.count_nonzero(kind) > FEW:
            row = visits.row(order[kind & is_free][0])
            problem = (
                f"{np.count_nonzero(kind):,} rows have no service, such as row {row}, "
                "though for most of them a server was free."
            )
            raise Ambiguity(
                problem, "unserved", {LEFT: "people who gave up", SERVED: "services that were not timed"}
            )
        is_served |= kind
    return is_served


def _still_there(sessions: LoggedSessions, has_left: np.ndarray, is_blank: np.ndarray) -> np.ndarray:
    """The blank rows that end a session, if the rest of the log makes it unlikely that they all gave up."""
    places = np.arange(len(has_left))
    last_other = np.maximum.reduceat(np.where(is_blank, -1, places), sessions.firsts)
    is_last = places > last_other[sessions.session]
    share = has_left[~is_last].mean()
    chances = share ** np.bincount(sessions.session, is_last)
    return is_last & (chances < UNLIKELY)[sessions.session]


def _of_misfits(rows: list[Any], servers: int) -> list[str]:
    if not rows:
        return []
    told = ", ".join(map(str, rows[:MOST_TOLD]))
    if len(rows) > MOST_TOLD:
        told += f" and {len(rows) - MOST_TOLD:,} more"
    subject = f"Row {told} does" if len(rows) == 1 else f"Rows {told} do"
    count = "one server" if servers == 1 else f"{servers} servers"
    return [
        f"{subject} not fit {count}, as service begins there while none is free. "
        "Set the servers if there were more."
    ]
