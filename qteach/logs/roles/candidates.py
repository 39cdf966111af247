"""Which column holds what, as far as the header and the first rows tell."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ...model.times.dates import dates
from ...model.times.stamps import date_and_time, stamp
from ...model.times.units import DAY
from ..cells.decimals import value_of
from ..cells.lengths import parts_of
from ..cells.times import HOUR
from ..options import ReadOptions
from ..tables.table import LogColumn, LogTable, plain
from ..words import names_sessions, speaks_of, unit_in

LOOKED_AT = 300  # Rows.
MOST, NEARLY_ALL = 0.7, 0.9  # Shares of them, of which a thing must hold.


@dataclass(frozen=True)
class Candidate:
    """A column of figures. Its `values` are rough: they only have to be in the right order."""

    name: str
    values: np.ndarray
    is_clock: bool

    def says(self, role: str) -> bool:
        """Whether its name has a word for this, and none for something else."""
        return speaks_of(self.name, role) and not self.is_other

    @property
    def is_other(self) -> bool:
        """Whether its name tells of a wait, a gap, a price or the like."""
        if speaks_of(self.name, "whole") and not speaks_of(self.name, "service"):
            return True
        return speaks_of(self.name, "gap") or speaks_of(self.name, "other")

    @property
    def rises(self) -> bool:
        """Whether it goes one way from row to row, as moments do and lengths do not."""
        steps = np.diff(self.values[~np.isnan(self.values)])
        up, down = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
        return bool(max(up, down) > 3 * min(up, down))

    def lag_after(self, other: "Candidate") -> float | None:
        """The mean time by which it follows the other in each row, or None if it does not."""
        if self is other or self.is_clock != other.is_clock:
            return None
        lags = self.values - other.values
        lags = lags[~np.isnan(lags)]
        if not len(lags):
            return None
        follows = (lags >= 0) & (lags.std() <= np.nanstd(other.values))
        if self.is_clock and follows.mean() <= NEARLY_ALL:  # The clock may have passed midnight, or noon.
            lags %= DAY / 2 if np.nanmin(self.values) >= HOUR else DAY
            follows = lags < 5 * HOUR
        return float(lags[follows].mean()) if follows.mean() > NEARLY_ALL else None

    def goes_with(self, other: "Candidate") -> bool:
        """Whether it is high where the other is, in whatever order the rows are."""
        mine, theirs = (one.values - np.nanmean(one.values) for one in (self, other))
        return bool(np.nansum(mine * theirs) > np.sqrt(np.nansum(mine**2) * np.nansum(theirs**2)) / 2)


def proposed(table: LogTable, options: ReadOptions) -> ReadOptions:
    """The options, with columns for the arrivals and the services wherever they name none."""
    candidates = [found for name in table.names if (found := _candidate(table.column(name, most=LOOKED_AT)))]
    taken = [table.names[table.find(name, role)] for role, name in options.columns.items()]
    free = [one for one in candidates if one.name not in taken and not _is_count(one)]
    if options.arrived is None:
        arrived = max(free, key=lambda one: _as_arrivals(one, free), default=None)
        options = replace(options, arrived=arrived.name if arrived else None)
    else:
        arrived = next((one for one in candidates if one.name == taken[0]), None)
    if arrived is None or options.service is not None or None not in (options.started, options.ended):
        return options
    free = [one for one in free if one is not arrived]
    lags = {one.name: lag for one in free if (lag := one.lag_after(arrived)) is not None}
    later = sorted(
        (one for one in free if one.name in lags and _is_moment(one, arrived)), key=lambda one: lags[one.name]
    )
    if options.started is None and options.ended is None and len(later) >= 2:
        started = next((one for one in later[:-1] if one.says("started")), later[0])
        after = later[[one.name for one in later].index(started.name) + 1 :]
        ended = next((one for one in after if one.says("ended")), after[0])
        return replace(options, started=started.name, ended=ended.name)
    if later and options.started is None and (options.ended is not None or later[0].says("started")):
        options = replace(options, started=later[0].name)
    elif later and options.ended is None:
        options = replace(options, ended=later[0].name)
    if None not in (options.started, options.ended):
        return options
    rest = [one for one in free if one.name not in [moment.name for moment in later]]
    rest = [one for one in rest if not one.is_other]
    rest = [one for one in rest if not (one.is_clock and one.rises and len(one.values) > 10)]
    service = max(rest, key=_as_services, default=None)
    return replace(options, service=service.name if service else None)


def _candidate(column: LogColumn) -> Candidate | None:
    texts = [plain(cell[:80]) for cell in column.cells]
    numbers = [_number(text) for text in texts]
    clocks = [found.seconds(False) if (found := stamp(date_and_time(text)[1])) else np.nan for text in texts]
    counts = [np.count_nonzero(~np.isnan(values)) for values in (numbers, clocks)]
    if max(counts) <= MOST * sum(map(bool, texts)) or _holds_dates(column):
        return None
    is_clock = bool(counts[1] > counts[0])
    return Candidate(column.name, np.array(clocks if is_clock else numbers, float), is_clock)


def _number(text: str) -> float:
    parts = parts_of(text)
    return value_of(parts[0].number, ".") if parts else np.nan


def _is_count(one: Candidate) -> bool:
    """Of the customers, or of the servers or sessions."""
    if one.is_clock or one.says("arrived") or unit_in(one.name):
        return False
    if one.says("service") and not speaks_of(one.name, "server") and not one.rises:
        return False
    steps = np.diff(np.sort(one.values[~np.isnan(one.values)]))
    is_label = speaks_of(one.name, "server") or names_sessions(one.name)
    return is_label or bool(len(steps) and np.mean(steps == 1) > MOST)


def _is_moment(one: Candidate, arrived: Candidate) -> bool:
    if one.says("started") or one.says("ended"):
        return True
    return not one.is_other and (one.rises or one.goes_with(arrived))


def _as_arrivals(one: Candidate, others: list[Candidate]) -> tuple[bool, bool, bool, int]:
    followers = sum(other.lag_after(one) is not None for other in others)
    return one.says("arrived") and (one.is_clock or one.rises), one.rises, one.is_clock, followers


def _as_services(one: Candidate) -> tuple[bool, bool, int]:
    return one.says("service"), bool(unit_in(one.name)), len(np.unique(one.values))


def _holds_dates(column: LogColumn) -> bool:
    texts = [plain(cell[:80]) for cell in column.cells if cell]
    different = set(texts)
    if not texts or (texts[0].isdigit() and not speaks_of(column.name, "date")):  # 46000 may be a price.
        return False
    is_like_time = stamp(texts[0]) or date_and_time(texts[0])[0]  # Such as 07.01.14.
    if is_like_time and len(different) > len(column.cells) * MOST:
        return False
    return len(dates(different, None).days) > MOST * len(different)


def session_columns(table: LogTable, options: ReadOptions) -> list[str]:
    """Of the columns that the options leave free: one of dates, and any with a name such as Day or Shift."""
    taken = [table.names[table.find(name, role)] for role, name in options.columns.items()]
    free = sorted((name for name in table.names if name not in taken), key=names_sessions, reverse=True)
    arrived = options.arrived and _candidate(table.column(options.arrived, most=LOOKED_AT))
    found: list[str] = []
    has_dates = False
    for name in free:
        first = table.column(name, most=LOOKED_AT)
        is_dates = _holds_dates(first)
        if is_dates and (has_dates or (arrived and not names_sessions(name) and _alternates(first, arrived))):
            continue
        if (is_dates or names_sessions(name)) and _is_shared(first):
            found.append(name)
            has_dates = has_dates or is_dates
    return found


def _is_shared(column: LogColumn) -> bool:
    """Whether most of its values hold for more than one row."""
    rows = Counter(filled_down(column))
    return 2 * sum(count == 1 for count in rows.values()) <= len(rows)


def _alternates(column: LogColumn, arrived: Candidate) -> bool:
    """Whether its values come and go while the arrivals run on, as dates of booking would."""
    cells = filled_down(column)
    changes = sum(before != after for before, after in pairwise(cells))
    return arrived.rises and changes > max(len(set(cells)), len(cells) / 4)


def filled_down(column: LogColumn) -> list[str]:
    """As plain text. A session's name is often written only beside its first row."""
    texts = {cell: plain(cell).rstrip(".")[:80] for cell in set(column.cells)}
    cells, last = [], ""
    for cell in column.cells:
        last = texts[cell] if texts[cell].strip('"') else last
        cells.append(last)
    return cells
