"""Times with no date that go back and come again: another day, or the same day sorted by server?"""

from itertools import pairwise

import numpy as np

from ..cells.turns import restarts
from ..questions import Ambiguity
from ..words import speaks_of
from .servers import Services
from .visits import LoggedVisits

FEWEST_WAITED = 10  # Before it is no chance that nobody was overtaken.
FEWEST_CLASHES = 6  # That two days would be expected to have, before it is no chance that there are none.
RUNS_ON = 8  # Mean gaps. After a longer one, a heading begins a session.
ONE_SESSION = {False: "one session whose rows are out of order"}


def after_headings(visits: LoggedVisits, moments: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The labels, with a new one after each heading or repeated header that the times do not run through."""
    table = visits.column.table
    parts = table.part_of(visits.positions)
    blocks = np.split(np.arange(len(parts)), np.flatnonzero(np.diff(parts)) + 1)
    begins = np.zeros(len(parts), int)
    for before, after in pairwise(blocks):
        if labels[before[-1]] == labels[after[0]]:
            is_header = not table.parts[parts[after[0]]].heading
            begins[after[0]] = _is_another_day(visits, moments, before, after, is_header)
    return labels + (labels.max() + 1) * begins.cumsum()


def _is_another_day(
    visits: LoggedVisits, moments: np.ndarray, before: np.ndarray, after: np.ndarray, is_header: bool
) -> bool:
    if visits.gaps is not None:
        return is_header or not visits.gaps[after[0]] > 0
    both = np.concatenate([before, after])
    mean_gap = (np.ptp(moments[before]) + np.ptp(moments[after])) / max(len(both) - 2, 1)
    apart = max(moments[after].min() - moments[before].max(), moments[before].min() - moments[after].max())
    if apart > RUNS_ON * mean_gap:
        return True
    if apart >= -mean_gap:  # It is a remark or the top of a page, unless a day began as the last had ended.
        has_waited = visits.waits is not None and visits.waits[after[moments[after].argmin()]] > 0
        if not is_header or has_waited:
            return False
        problem = f"{visits.at(after[0])} follows a second header, but the times run on."
        raise Ambiguity(problem, "session", {True: "a new session there", False: "one session"})
    if _is_one_queue(visits, moments, both):
        return False
    if is_header and not any(speaks_of(name, "server") for name in _changing(visits, both, [int(after[0])])):
        return True
    problem = f"{visits.at(after[0])} is under a new heading, and the same times come again."
    raise Ambiguity(problem, "session", {True: "a new session there"} | ONE_SESSION)


def refuse_restarts(visits: LoggedVisits, moments: np.ndarray, session: np.ndarray) -> None:
    """Ask, if the visits of this session run through the same times twice and are not plainly one queue."""
    rows = session[restarts(moments[session])].tolist()
    if not rows or _is_one_queue(visits, moments, session):
        return
    readings: dict[str | bool, str] = {True: "a new session there"}
    if changing := _changing(visits, session, rows):
        readings = {changing[0]: "sessions by that column"}
    problem = f"{visits.at(rows[0])} goes back, and the same times come again."
    raise Ambiguity(problem, "session", readings | ONE_SESSION)


def _changing(visits: LoggedVisits, session: np.ndarray, rows: list[int]) -> list[str]:
    """The columns that change at these visits, and nowhere else."""
    table, names = visits.column.table, []
    for name in table.names:
        filled = table.column(name).filled_down()
        cells = [filled[position] for position in visits.positions.tolist()]
        changes = [row for before, row in pairwise(session.tolist()) if cells[row] != cells[before]]
        if changes == rows:
            names.append(name)
    return names


def _is_one_queue(visits: LoggedVisits, moments: np.ndarray, rows: np.ndarray) -> bool:
    """Rows from different days would overtake each other, and be served at the same time."""
    rows = rows[~np.isnan(visits.services[rows])]
    if visits.waits is None or len(rows) < 2:
        return False
    arrived, waits, services = moments[rows], visits.waits[rows], visits.services[rows]
    starts = arrived + waits
    order = np.lexsort([starts, arrived])
    if (np.diff(starts[order]) < 0).any():
        return False
    work = Services(arrived, waits, services)
    at_work = work.at_work(starts.round(6))
    if np.count_nonzero(waits) >= FEWEST_WAITED:  # Each who waited took the last server that was free.
        return bool(
            np.mean(at_work[waits > 0] >= work.servers()) > 0.8 and len(work.misfits(work.servers())) < 3
        )
    clashes = len(rows) / 2 * services.sum() / (np.ptp(starts) + services.mean())
    return bool(at_work.max() == 1 and clashes >= FEWEST_CLASHES)
