"""`read_log`."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..model.inputs.values import warn
from ..model.times.units import length_in_words
from .cells.formats import settled
from .counts import Counts
from .customers.counted import counted_in
from .customers.outcomes import Customers, customers_of
from .customers.sessions import split_into_sessions
from .customers.sieve import Sieve, in_rows
from .customers.timeline import timeline
from .customers.visits import visits_in
from .fitting import resolution
from .log import Log
from .options import ReadOptions
from .questions import as_options
from .roles.choice import incomplete, with_columns
from .roles.events import by_customer
from .tables.files import sheets_of
from .tables.sheets import table_in
from .tables.table import LogTable


def read_log(
    source: Any,
    *,
    arrived: str | None = None,
    service: str | None = None,
    service_unit: str | None = None,
    started: str | None = None,
    ended: str | None = None,
    gap: str | None = None,
    wait: str | None = None,
    left: str | None = None,
    period: str | None = None,
    count: str | None = None,
    session: str | bool | None = None,
    servers: int | None = None,
    unserved: str | None = None,
    start: Any = None,
    longest_gap: float | str | None = None,
    time_unit: str = "min",
    format: str | None = None,
    clock_unit: str | None = None,
    service_format: str | None = None,
    dayfirst: bool | None = None,
    decimal: str | None = None,
    sheet: str | bool | None = None,
) -> Any:
    """A queue's log, from a path (.csv, .tsv, .txt, .xlsx), an open file or a DataFrame.

    It needs each customer's arrival, or the `gap` before it, and the length of their `service` or when that
    `started` and `ended`. Columns that you do not name are worked out from the data. A file that can be read
    in two ways is refused, with the option that settles it. What was worked out or skipped is told in a
    warning, and kept in the log's `notes`. It gives a `Log`, or `Counts` for a `count` in each `period`.

    >>> from io import StringIO
    >>> log = read_log(StringIO("In;Minutes\\n9:01;5\\n9:02;100\\n9:10;1"), arrived="in", service="minutes")
    >>> len(log), log.gaps.tolist()
    (3, [1.0, 8.0])
    """
    given = ReadOptions(
        arrived=arrived,
        started=started,
        ended=ended,
        service=service,
        gap=gap,
        wait=wait,
        left=left,
        period=period,
        count=count,
        session=session,
        servers=servers,
        unserved=unserved,
        start=start,
        longest_gap=longest_gap,
        format=format,
        clock_unit=clock_unit,
        service_format=service_format,
        service_unit=service_unit,
        dayfirst=dayfirst,
        decimal=decimal,
        sheet=sheet,
    )
    table = by_customer(table_in(sheets_of(source), given), given)
    options = with_columns(table, given)
    log = log_of(table, options, time_unit)
    if found := {role: name for role, name in options.roles.items() if role not in given.roles}:
        log.notes.insert(0, f"These columns were worked out: {as_options(found)}.")
    if log.notes:
        warn(f"read_log: {' '.join(log.notes)}")
    return log


def log_of(table: LogTable, options: ReadOptions, time_unit: str) -> Log | Counts:
    """The log in these columns of a table."""
    if not options.is_complete:
        raise incomplete(table, has_arrivals=options.arrived is not None or options.gap is not None)
    notes = list(table.notes)
    if table.empty:
        notes.append(f"{in_rows(table.empty, 'empty ')} skipped.")
    for role in options.spare_roles:
        notes.append(f"Column {options.roles[role]!r:.60} was not used, since the others are enough.")
    options = replace(options, **dict.fromkeys(options.spare_roles))
    if options.count is not None:
        sieve = Sieve(table)
        return Counts(counted_in(table, options, sieve, notes), time_unit, sieve.skipped, notes)
    if options.arrived is not None:
        options = settled(table.column(options.arrived, "arrived"), options, notes)
    visits = visits_in(table, options, notes)
    sessions = split_into_sessions(visits, timeline(table, visits, options, notes), options, notes)
    customers = customers_of(visits, sessions, options, notes)
    notes += _doubts(customers)
    return Log(customers, time_unit, visits.skipped | customers.untimed, list(dict.fromkeys(notes)))


def _doubts(customers: Customers) -> list[str]:
    found = customers.sessions
    if len(found.gaps) < 20:
        return []
    step, service = resolution(found.gaps[found.measured]), float(np.nanmean(customers.services))
    if service > found.gaps.sum() / 4:
        return [f"A service takes {length_in_words(service)} on average: much of the log. Check its unit."]
    if step > min(service / 2, found.gaps.mean()):
        return [
            f"The arrivals are rounded to {length_in_words(step)}, which is coarse for this queue. "
            "They look more bunched than they were, so a replay may wait too long."
        ]
    return []
