"""`read_log`."""

from dataclasses import replace
from typing import Any

from ..model.inputs.values import warn
from ..model.times.units import length_in_words
from .cells.formats import settled
from .customers.sessions import LoggedSessions, split_into_sessions
from .customers.timeline import timeline
from .customers.visits import in_rows, visits_in
from .fitting import resolution
from .log import Log
from .options import ReadOptions
from .roles.proposal import proposed
from .tables.files import sheets_of
from .tables.table import LogTable, table_in


class Incomplete(ValueError):
    """The columns that have been chosen do not make a log. `need` is the message without its remedy."""

    def __init__(self, need: str, remedy: str = "") -> None:
        super().__init__(f"{need} {remedy}".strip())
        self.need = need


def read_log(
    source: Any,
    *,
    arrived: str | None = None,
    service: str | None = None,
    service_unit: str | None = None,
    started: str | None = None,
    ended: str | None = None,
    session: str | bool | None = None,
    start: Any = None,
    longest_gap: float | str | None = None,
    time_unit: str = "min",
    format: str | None = None,
    clock_unit: str | None = None,
    service_format: str | None = None,
    dayfirst: bool | None = None,
    decimal: str | None = None,
    sheet: str | bool | None = None,
) -> Log:
    """A queue's log, from a path (.csv, .tsv, .txt, .xlsx), an open file or a DataFrame.

    Name the column of arrivals, and that of the `service` times or those in which service `started` and
    `ended`. `session` names a column of dates or of names. Time begins at each session's first arrival,
    or at the time of day `start`. A file that can be read in two ways is refused, with the option that
    settles it. Whatever was guessed or skipped is told in a warning, and kept in the log's `notes`.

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
        session=session,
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
    table = table_in(sheets_of(source), given)
    options = given if _is_complete(given) else proposed(table, given)
    log = log_of(table, options, time_unit)
    if guessed := [
        f"{role}={name!r:.60}" for role, name in options.columns.items() if role not in given.columns
    ]:
        log.notes.insert(0, f"These columns were guessed: {', '.join(guessed)}.")
    if log.notes:
        warn(f"read_log: {' '.join(log.notes)}")
    return log


def _is_complete(options: ReadOptions) -> bool:
    has_services = options.service is not None or None not in (options.started, options.ended)
    return options.arrived is not None and has_services


def log_of(table: LogTable, options: ReadOptions, time_unit: str) -> Log:
    """The log in these columns of a table."""
    names = f"The columns are {', '.join(f'{name!r:.30}' for name in table.names[:12])}."
    if options.arrived is None:
        raise Incomplete("A log needs the time at which each customer arrived.", f"Give arrived=. {names}")
    if not _is_complete(options):
        raise Incomplete(
            "A log needs each service’s length, or both its start and its end. "
            "The times of arriving and leaving alone do not tell the wait from the service.",
            f"Give service=, or started= and ended=. {names}",
        )
    notes = list(table.notes)
    if table.empty:
        notes.append(f"{in_rows(table.empty, 'empty ')} skipped.")
    if None not in (options.service, options.started, options.ended):
        notes.append(f"Column {options.ended!r:.60} was not used, since the services’ lengths are given.")
        options = replace(options, ended=None)
    options = settled(table.column(str(options.arrived), "arrived"), options, notes)
    visits = visits_in(table, options, notes)
    found = split_into_sessions(visits, timeline(table, visits, options, notes), options, notes)
    notes += _doubts(found)
    return Log(found, time_unit, visits.skipped, list(dict.fromkeys(notes)))


def _doubts(found: LoggedSessions) -> list[str]:
    if len(found.gaps) < 20:
        return []
    step, service = resolution(found.gaps[found.measured]), float(found.services.mean())
    if service > found.gaps.sum() / 4:
        return [f"A service takes {length_in_words(service)} on average: much of the log. Check its unit."]
    if step > min(service / 2, found.gaps.mean()):
        return [
            f"The arrivals are rounded to {length_in_words(step)}, which is coarse for this queue. "
            "They look more bunched than they were, so a replay may wait too long."
        ]
    return []
