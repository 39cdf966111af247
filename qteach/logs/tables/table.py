"""The table in a sheet: where its header is, and its columns by name."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

from ...model.inputs.values import refusal
from ..options import Ambiguity, ReadOptions
from ..words import is_unit
from .files import Worksheet

HEADER_WITHIN = 100  # Rows that hold anything.
MOST_COLUMNS = 200
SHEET = "sheet"  # The column that is added when several sheets are read as one.


def plain(text: str) -> str:
    """Without the differences of case, width and spacing that nobody means."""
    if not text.isascii():
        text = re.sub("[\u200b-\u200f\u202a-\u202e\ufeff]", "", unicodedata.normalize("NFKC", text))
    return " ".join(text.casefold().split())


def _key(name: str) -> str:
    return re.sub(r"[\W_]+", "", plain(name)) or plain(name)


@dataclass(frozen=True)
class LogColumn:
    """`heading` is its name with any unit that stands under it."""

    name: str
    heading: str
    cells: Sequence[str]
    table: "LogTable"

    def at(self, position: int) -> str:
        """How a message about one of its cells begins."""
        return f"Column {self.name!r:.60}, row {self.table.places[position]}: {self.cells[position]!r:.50}"

    def where(self, text: str) -> str:
        """As `at`, for the first cell with this text."""
        return self.at(self.cells.index(text))


@dataclass
class LogTable:
    """`places` has the number of each of the `rows`, as the user would look it up."""

    names: list[str]
    units: list[str]
    rows: Sequence[Sequence[str]]
    places: Sequence[Any]
    separator: str = ""
    sheet: str = ""
    empty: int = 0  # Rows between these that hold nothing.
    notes: list[str] = field(default_factory=list)

    def column(self, name: str, role: str = "", most: int | None = None) -> LogColumn:
        """The first `most` cells of the column with this name, in any letter case."""
        place = self.find(name, role)
        cells = [row[place].strip() if place < len(row) else "" for row in self.rows[:most]]
        return LogColumn(self.names[place], f"{self.names[place]} {self.units[place]}", cells, self)

    def find(self, name: str, role: str) -> int:
        """The place of a column. The error speaks of it as the column for `role`."""
        if name in self.names:
            return self.names.index(name)
        places = [place for place, own in enumerate(self.names) if _key(own) == _key(name)]
        if len(places) != 1:
            raise ValueError(refusal(name, f"The column for {role}", [own[:60] for own in self.names]))
        return places[0]


def table_in(sheets: Sequence[Worksheet], options: ReadOptions) -> LogTable:
    """The one table of a file. Notes and summaries on other sheets are passed over."""
    wanted = set(map(_key, options.columns.values()))
    if isinstance(options.sheet, str):
        named = [sheet for sheet in sheets if _key(sheet.name) == _key(options.sheet)]
        if not named:
            raise ValueError(refusal(options.sheet, "The sheet", [one.name for one in sheets if one.name]))
        sheets = named
    tables = [table for sheet in sheets if (table := _table(sheet, wanted))]
    if not tables:
        is_empty = not any(sheet.rows for sheet in sheets)
        raise ValueError(
            f"The file {'is empty' if is_empty else 'has no rows of times'}. A log has a header, and then "
            "a row for each customer, with the time of arrival and the times of service."
        )
    best = max(tables, key=lambda table: (len(wanted & set(map(_key, table.names))), len(table.rows)))
    alike = [table for table in tables if list(map(_key, table.names)) == list(map(_key, best.names))]
    if len(alike) == 1:
        if len(tables) > 1:
            best.notes.append(f"Of the sheets, only {best.sheet!r} was read.")
        return best
    if options.sheet is not True:
        readings: dict[Any, str] = {True: "all of them, each as a session"}
        readings |= {table.sheet: f"the sheet “{table.sheet}” alone" for table in alike[:12]}
        raise Ambiguity(f"{len(alike)} sheets have the same columns.", "sheet", readings)
    return _stacked(alike)


def _stacked(tables: Sequence[LogTable]) -> LogTable:
    first = tables[0]
    rows = [(table.sheet, *row) for table in tables for row in table.rows]
    places = [f"{place} of {table.sheet!r}" for table in tables for place in table.places]
    empty = sum(table.empty for table in tables)
    return LogTable(_told_apart([SHEET, *first.names]), ["", *first.units], rows, places, empty=empty)


def _table(sheet: Worksheet, wanted: Collection[str]) -> LogTable | None:
    rows = [row[:MOST_COLUMNS] for row in sheet.rows[:HEADER_WITHIN]]
    matches = [len({_key(cell) for cell in row}.intersection(wanted)) for row in rows]
    if any(matches):
        head = matches.index(max(matches))
    elif (body := _first_of_body(rows)) is not None:
        head = body - 2 if body > 1 and _holds_units(rows[body - 1]) else body - 1
    else:
        return None
    body = head + 2 if 0 <= head < len(rows) - 1 and _holds_units(rows[head + 1]) else head + 1
    if body >= len(rows):
        return None
    width = max(map(_width, rows[max(head, 0) :]))
    names = _cells(rows[head] if head >= 0 else (), width)
    if head > 0 and _width(rows[head - 1]) > 1:  # A merged cell has its name in the upper row.
        names = [name or above for name, above in zip(names, _cells(rows[head - 1], width), strict=True)]
    units = _cells(rows[head + 1] if body > head + 1 else (), width)
    table = LogTable(
        _told_apart(names), units, sheet.rows[body:], sheet.places[body:], sheet.separator, sheet.name
    )
    if sheet.places[0] != "header":
        table.empty = table.places[-1] - table.places[0] + 1 - len(table.places)
    if sheet.separator == "," and head >= 0:
        _refuse_split_decimals(table, len(sheet.rows[head]))
    return table


def _first_of_body(rows: Sequence[Sequence[str]]) -> int | None:
    """The first of three rows that have figures in the same columns. A title may hold a date or two."""
    figures = [
        {place for place, cell in enumerate(row) if re.match(r"(\w+,? )?\d", cell.strip())} for row in rows
    ]
    for least in (2, 1):
        for place in range(len(rows)):
            if len(set.intersection(*figures[place : place + 3])) >= least:
                # The first rows may have lost a cell or so.
                while place > 1 and len(figures[place - 1]) > 0 and _is_like(rows[place - 1], rows[place]):
                    place -= 1
                return place
    return None


def _is_like(row: Sequence[str], other: Sequence[str]) -> bool:
    pairs = zip(row, other, strict=False)
    return any(mine.strip()[:1].isdigit() and theirs.strip()[:1].isdigit() for mine, theirs in pairs)


def _holds_units(row: Sequence[str]) -> bool:
    return all(is_unit(plain(cell)) for cell in row if cell.strip(" -–"))


def _width(row: Sequence[str]) -> int:
    return max((place + 1 for place, cell in enumerate(row) if cell.strip()), default=0)


def _cells(row: Sequence[str], width: int) -> list[str]:
    return [" ".join(cell.split()) for cell in row[:width]] + [""] * (width - len(row))


def _told_apart(names: Sequence[str]) -> list[str]:
    counts = Counter(names)
    return [
        name if name and counts[name] == 1 else f"{name} (column {place})" if name else f"column {place}"
        for place, name in enumerate(names, 1)
    ]


def _refuse_split_decimals(table: LogTable, width: int) -> None:
    for place, row in zip(table.places, table.rows, strict=True):
        if len(row) > width and row[width].strip().isdigit():
            raise ValueError(
                f"Row {place} has more cells than the header, as when a decimal comma splits a number. "
                "Write decimal points, put semicolons between the columns, or give every column a name."
            )
