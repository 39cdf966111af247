"""The columns that hold figures, read roughly: well enough to compare them, before any question is put."""

import math
import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...model.times.dates import dates
from ...model.times.stamps import date_and_time, stamp
from ...model.times.units import DAY, SECONDS
from ..cells.decimals import value_of
from ..cells.formats import as_clock_times, numbers_in
from ..cells.lengths import parts_of
from ..cells.ranges import number_range_in, range_in
from ..cells.times import by_cell
from ..cells.turns import is_mostly_in_order, unwrapped
from ..options import HOURS, ReadOptions
from ..tables.table import LogColumn, LogTable, plain
from ..words import format_in, roles_named, speaks_of, summary_named, unit_in
from .session_columns import holds_dates

LOOKED_AT = 1000  # Rows.
MOST_WEIGHED = 14  # Columns. The readings grow with the cube of this.
MOST = 0.7  # The share of a column's figures that must be of one kind.
FEWEST_TO_TELL = 8  # Rows, before their order or their correlation is more than chance.
MOMENTS = {"arrived", "started", "ended", "left"}


@dataclass(frozen=True, eq=False)
class Candidate:
    """A column of figures. A cell that holds none has the value nan."""

    name: str
    heading: str  # With any unit that stands under the name.
    values: np.ndarray  # In seconds if it `has_unit`, or `is_clock`. Two fields count as hours and minutes.
    has_unit: bool
    is_clock: bool = False
    is_dated: bool = False
    is_range: bool = False
    is_a_forms_own: bool = False  # Whether it says when a form was filled in, which is no time of service.

    @cached_property
    def roles(self) -> set[str]:
        """Those that its name gives it."""
        return roles_named(self.name)

    @cached_property
    def is_time(self) -> bool:
        """Whether its cells or its name show that it holds times, and no ids or counts."""
        is_since_1970 = bool(np.nanmin(self.values) > 1e9) and not self.roles & {"other"}
        is_said = speaks_of(self.name, "time") or speaks_of(self.name, "length") or format_in(self.heading)
        return self.is_clock or self.has_unit or is_since_1970 or bool(is_said)

    @cached_property
    def known(self) -> np.ndarray:
        """Its values without the nans."""
        return self.values[~np.isnan(self.values)]

    @cached_property
    def is_in_order(self) -> bool:
        """Whether it goes one way from row to row, as moments do and lengths do not."""
        return is_mostly_in_order(self.known) or is_mostly_in_order(-self.known)

    @cached_property
    def is_whole(self) -> bool:
        """Whether it could be a count."""
        is_plain = not self.is_clock and not self.has_unit
        return is_plain and bool((self.known % 1 == 0).all() and self.known.min() >= 0)

    @cached_property
    def is_numbering(self) -> bool:
        """Whether it has each of a run of whole numbers once, or nearly so, and no sign of being a time."""
        if not self.is_whole or self.is_time or self.roles - {"other"} or len(self.known) < 3:
            return False
        return bool(np.mean(np.diff(np.sort(self.known)) == 1) > MOST)

    @cached_property
    def on_a_line(self) -> np.ndarray:
        """As moments, with a day added after midnight."""
        moments = self.values.copy()
        if self.is_clock and not self.is_dated:
            moments[~np.isnan(moments)] = unwrapped(self.known, DAY)
        return moments

    def lag_after(self, earlier: "Candidate") -> np.ndarray:
        """In each row. A 0 has none, as it stands for no time at all, unless midnight was near."""
        lags = self.values - earlier.values
        hours = np.concatenate([self.known, earlier.known]) / SECONDS["h"]
        if self.is_clock and (self.is_dated != earlier.is_dated or hours.max() < 24):
            turn = DAY / 2 if hours.min() >= 1 and hours.max() < 13 else DAY  # The clock may have come round.
            lags = (lags + turn / 4) % turn - turn / 4
        return np.where((self.values == 0) & ((lags < 0) | (lags > SECONDS["h"])), math.nan, lags)

    def may_follow(self, arrived: "Candidate") -> bool:
        """Whether it could hold later moments of the same customers."""
        if self.is_clock != arrived.is_clock or self.is_range:
            return False
        if self.roles and self.roles <= MOMENTS:
            return True
        if self.is_clock:
            return not self.is_nearer_zero_than(arrived)
        return correlation(self.values, arrived.values) > 0.5

    def may_be_length(self, arrived: "Candidate") -> bool:
        """Whether it could hold how long something took."""
        if self.is_range or self.is_dated:
            return False
        if self.is_clock and arrived.is_clock and "gap" not in arrived.roles:
            return self.is_nearer_zero_than(arrived)
        if self.is_clock and self.roles not in ({"service"}, {"wait"}):
            return bool(np.median(self.known) < SECONDS["h"])
        if self.roles & {"service", "wait"} or len(self.known) < FEWEST_TO_TELL:
            return True
        return not correlation(self.values, arrived.values) > 0.9

    def is_nearer_zero_than(self, other: "Candidate") -> bool:
        """Of two columns of clock times: whether this is nearer to 0:00 than to the other, as lengths are."""
        apart = np.abs((self.values - other.values + DAY / 2) % DAY - DAY / 2)
        rows = ~np.isnan(apart) & (self.values != 0)
        if self.is_dated or not rows.any():
            return False
        return bool(np.median(self.values[rows]) < np.median(apart[rows]))


def correlation(one: np.ndarray, other: np.ndarray) -> float:
    """Over the rows in which both have a value other than 0. It is nan if either stays the same."""
    rows = ~np.isnan(one + other) & (one != 0)
    if rows.sum() < 2 or not (np.ptp(one[rows]) and np.ptp(other[rows])):
        return math.nan
    return float(np.corrcoef(one[rows], other[rows])[0, 1])


def sample_of(table: LogTable) -> np.ndarray:
    """The positions of the rows that are weighed: the first ones, without totals and the like."""
    labels = (next(cell for cell in row if cell.strip()) for row in table.rows[:LOOKED_AT])
    return np.array([position for position, label in enumerate(labels) if not summary_named(label)], int)


def candidates_in(table: LogTable, options: ReadOptions) -> list[Candidate]:
    """Of very many, those that are asked for, named for a role or hold times."""
    rows, found = sample_of(table).tolist(), []
    given = [table.names[table.find(name, role)] for role, name in options.roles.items()]
    for place, name in enumerate(table.names):
        column = table.column(name, most=LOOKED_AT)
        if name not in given and holds_dates(column):
            continue
        column = replace(column, cells=[plain(column.cells[row][:80]).lstrip("'") for row in rows])
        one = _as_ranges(column) or _as_numbers(column, options) or _as_clock_times(column, options)
        if one is not None:
            # Microsoft Forms begins with its own start and completion, and then the sender's address.
            is_before_address = any(speaks_of(other, "email") for other in table.names[place + 1 : place + 3])
            is_own = speaks_of(name, "form") or (
                one.is_dated and is_before_address and "arrived" not in one.roles
            )
            found.append(replace(one, is_a_forms_own=is_own))

    def promise(one: Candidate) -> tuple[bool, bool, bool, bool]:
        return one.name in given, bool(one.roles - {"other"}), one.is_clock, one.is_time

    kept = sorted(found, key=promise, reverse=True)[:MOST_WEIGHED]
    return [one for one in found if one in kept]


def _as_ranges(column: LogColumn) -> Candidate | None:
    """By their beginnings."""
    unit = unit_in(column.heading)
    spans = {text: span for text in set(column.cells) if (span := number_range_in(text, None))}
    begins = {text: SECONDS[unit or "s"] * first for text, (first, last) in spans.items() if last > first}
    if (values := _in_most_rows(column, begins)) is not None:
        return Candidate(column.name, column.heading, values, has_unit=bool(unit), is_range=True)
    ranges = {text: found for text in set(column.cells) if (found := range_in(text))}
    values = _in_most_rows(column, {text: first.seconds(False) for text, (first, _) in ranges.items()})
    # The end of 9:00-05:00 is a zone, and the same in every row.
    if values is None or len({last for _, last in ranges.values()}) <= len(ranges) / 2:
        return None
    return Candidate(column.name, column.heading, values, has_unit=True, is_clock=True, is_range=True)


def _as_numbers(column: LogColumn, options: ReadOptions) -> Candidate | None:
    unit = unit_in(column.heading)
    lengths = {text: parts for text in set(column.cells) if (parts := parts_of(text))}
    numbers = {
        text: sum(value_of(part.number, ".") * SECONDS[part.unit or unit or "s"] for part in parts)
        for text, parts in lengths.items()
    }
    values = _in_most_rows(column, numbers)
    has_unit = bool(unit) or all(parts[0].unit for parts in lengths.values())
    is_packed = options.format == HOURS and not has_unit and all(len(text) >= 3 for text in lengths)
    if values is None or (is_packed and _as_clock_times(column, options)):  # Such as 905 or 9.05.
        return None
    return Candidate(column.name, column.heading, values, has_unit)


def _as_clock_times(column: LogColumn, options: ReadOptions) -> Candidate | None:
    texts = {text: text.removeprefix("0 days ") for text in set(column.cells)}
    if options.format == HOURS:
        texts |= as_clock_times(numbers_in(texts))
    split = {text: date_and_time(clean) for text, clean in texts.items()}
    stamps = {text: found for text, (_, time) in split.items() if (found := stamp(time))}
    seconds = {text: found.seconds(False) for text, found in stamps.items()}
    if (values := _in_most_rows(column, seconds)) is None:
        return None
    days = dates({day for day, _ in split.values() if day}, options.dayfirst).days
    midnights = _in_most_rows(
        column, {text: DAY * days[day] for text, (day, _) in split.items() if day in days}
    )
    has_unit = not any(found.is_short for found in stamps.values())
    if midnights is None:
        return Candidate(column.name, column.heading, values, has_unit, is_clock=True)
    return Candidate(column.name, column.heading, values + midnights, has_unit, is_clock=True, is_dated=True)


def _in_most_rows(column: LogColumn, by_text: dict[str, float]) -> np.ndarray | None:
    """Each row's value, or None unless most of the cells that hold a digit have one."""
    if not by_text:
        return None
    values = by_cell(column, by_text)
    figures = sum(bool(re.search(r"\d", text)) for text in column.cells)
    return values if np.count_nonzero(~np.isnan(values)) > MOST * figures else None
