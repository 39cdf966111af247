"""A table of text, and its columns by name."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ...model.inputs.values import refusal


def plain(text: str) -> str:
    """Without the differences of case, width and spacing that nobody means."""
    if not text.isascii():
        text = re.sub("[\u200b-\u200f\u202a-\u202e\ufeff]", "", unicodedata.normalize("NFKC", text))
    return " ".join(text.casefold().split())


def key_of(name: str) -> str:
    """It is the same for two names that differ only in case, spacing and punctuation."""
    return re.sub(r"[\W_]+", "", plain(name)) or plain(name)


def told_apart(names: Sequence[str]) -> list[str]:
    """A column with no name, or with that of another, goes by its place."""
    counts = Counter(names)
    different = []
    for place, name in enumerate(names, 1):
        if not name:
            different.append(f"column {place}")
        else:
            different.append(name if counts[name] == 1 else f"{name} (column {place})")
    return different


class TablePart(NamedTuple):
    """The rows from `first` on, which stood on one sheet, or under one heading or header."""

    first: int
    heading: str
    is_session: bool  # Whether the file leaves no doubt that they are.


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

    def filled_down(self) -> list[str]:
        """As plain text. A session's name is often written only beside its first row."""
        texts = {cell: plain(cell).rstrip(".")[:80] for cell in set(self.cells)}
        cells, last = [], ""
        for cell in self.cells:
            last = texts[cell] if texts[cell].strip('"') else last
            cells.append(last)
        return cells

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
    parts: list[TablePart] = field(default_factory=lambda: [TablePart(0, "", False)])
    sheets: list[str] = field(default_factory=list)  # The names of those that it comes from.
    empty: int = 0  # Rows between these that hold nothing.
    notes: list[str] = field(default_factory=list)

    def part_of(self, positions: np.ndarray) -> np.ndarray:
        """For each of these rows, the number of its part."""
        return np.searchsorted([part.first for part in self.parts], positions, "right") - 1

    def column(self, name: str, role: str = "", most: int | None = None) -> LogColumn:
        """The first `most` cells of the column with this name, in any letter case."""
        place = self.find(name, role)
        cells = [row[place].strip() if place < len(row) else "" for row in self.rows[:most]]
        return LogColumn(self.names[place], f"{self.names[place]} {self.units[place]}", cells, self)

    def find(self, name: str, role: str) -> int:
        """The place of a column. The error speaks of it as the column for `role`."""
        if name in self.names:
            return self.names.index(name)
        places = [place for place, own in enumerate(self.names) if key_of(own) == key_of(name)]
        if len(places) != 1:
            raise ValueError(refusal(name, f"The column for {role}", [own[:60] for own in self.names]))
        return places[0]
