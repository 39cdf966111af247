"""Where a sheet's header is, and the rows under it."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from ..words import is_unit, names_a_day
from .files import Worksheet
from .table import key_of, plain

HEADER_WITHIN = 100  # Rows that hold anything.
MOST_COLUMNS = 200
_TWO_FIGURES = re.compile(r"\d[^\0\d]*\0.*\d", re.DOTALL)  # In a row whose cells are joined by \0.
_CLOCK = re.compile(r"\d[:h]\d\d|\d\.\d\d\.\d\d(?!\d)")


@dataclass(frozen=True)
class Block:
    """Rows under one header. `above` has the cells of a title or a sub-heading that stands over them."""

    names: list[str]
    units: list[str]
    rows: Sequence[Sequence[str]]
    places: Sequence[Any]
    above: Sequence[str] = ()

    @property
    def heading(self) -> str:
        """What stands above, as one text."""
        return " ".join(" ".join(self.above).split())[:80]


def block_in(sheet: Worksheet, wanted: Collection[str]) -> Block | None:
    """All that is under the sheet's first header, if it has a table. `wanted` are keys of columns."""
    rows = [row[:MOST_COLUMNS] for row in sheet.rows[:HEADER_WITHIN]]
    head = _place_of_header(rows, wanted)
    if head is None:
        return None
    has_units = 0 <= head < len(rows) - 1 and holds_units(rows[head + 1])
    body = head + 2 if has_units else head + 1
    if body >= len(rows):
        return None
    width = max(map(_width, rows[max(head, 0) :]))
    names = cells_of(rows[head] if head >= 0 else (), width)
    above = rows[head - 1] if head > 0 else ()
    if _width(above) > 1:  # A merged cell has its name in the upper row.
        names = [name or upper for name, upper in zip(names, cells_of(above, width), strict=True)]
    units = cells_of(rows[head + 1] if has_units else (), width)
    block = Block(names, units, sheet.rows[body:], sheet.places[body:], above)
    if sheet.separator == "," and head >= 0:
        _refuse_split_decimals(block, len(sheet.rows[head]))
    return block


def is_heading(row: Sequence[str]) -> bool:
    """Whether it holds only words, or words and a date.

    >>> is_heading(["Day 2", "", "rain"]), is_heading(["2026-03-02", ""]), is_heading(["9:05", "", ""])
    (True, True, False)
    """
    if len(row) > 1 and row[0][:1].isdigit() and row[-1][:1].isdigit():  # As most rows are, and quick to see.
        return False
    if _TWO_FIGURES.search("\0".join(row)):
        numbered = [cell.strip() for cell in row if re.search(r"\d", cell)]  # Day 1 beside Day 2.
        return all(cell[0].isalpha() and not _CLOCK.search(cell) for cell in numbered)
    figure = next((cell.strip() for cell in row if re.search(r"\d", cell)), "")
    figure = figure.removesuffix(" 00:00:00")  # A workbook's date.
    if _CLOCK.search(figure):
        return False
    return not figure or figure[0].isalpha() or names_a_day(figure)


def holds_units(row: Sequence[str]) -> bool:
    """Whether it is a row such as "hh:mm, min" under a header."""
    return all(is_unit(plain(cell)) for cell in row if cell.strip(" -–"))


def cells_of(row: Sequence[str], width: int) -> list[str]:
    """Just so many, with single spaces in them."""
    return [" ".join(cell.split()) for cell in row[:width]] + [""] * (width - len(row))


def _place_of_header(rows: Sequence[Sequence[str]], wanted: Collection[str]) -> int | None:
    """It is -1 for a table with no header."""
    body = _first_of_body(rows)
    # The names that are asked for may be events, which stand in the body.
    upper = rows if body is None else rows[: body + 1]
    matches = [len(set(map(key_of, row)).intersection(wanted)) for row in upper]
    if any(matches) and (body is None or matches.index(max(matches)) < body or max(matches) > 1):
        return matches.index(max(matches))
    if body is None:
        return None
    head = body - 1
    # Sub-headings and units may stand between it and the body.
    for place in range(body - 2, max(body - 4, -1), -1):
        is_sub_heading = _filled(rows[head]) == 1 or (_filled(rows[head]) == 2 and _is_dated(rows[head]))
        if holds_units(rows[head]) or (is_sub_heading and _filled(rows[place]) >= _filled(rows[head])):
            head = place
    return head if head == body - 1 or _filled(rows[head]) > 1 else body - 1


def _first_of_body(rows: Sequence[Sequence[str]]) -> int | None:
    """The first of three rows that have figures in the same columns. A title may hold a date or two."""
    figures = [
        {place for place, cell in enumerate(row) if re.match(r"(\w+,? )?[.,]?\d", cell.strip())}
        for row in rows
    ]
    # Sub-headings, and the header where it comes again, do not break the three.
    data = [
        place
        for place, row in enumerate(rows)
        if not (is_heading(row) and (_filled(row) == 1 or row in rows[:place]))
    ]
    for least in (2, 1):
        for count, place in enumerate(data):
            shared = set.intersection(*(figures[one] for one in data[count : count + 3]))
            if len(shared) >= least and not is_heading(rows[place]):
                return _first_like(rows, place)
    return None


def _first_like(rows: Sequence[Sequence[str]], place: int) -> int:
    """The first rows may have lost a cell or so. This goes back over them, and over sub-headings."""
    model = [cell.strip()[:1].isdigit() for cell in rows[place]]
    for earlier in range(place - 1, -1, -1):
        row = rows[earlier]
        if is_heading(row):
            if _filled(row) > 1:  # It is the header.
                break
        elif any(cell.strip()[:1].isdigit() and has for cell, has in zip(row, model, strict=False)):
            place = earlier
        else:
            break
    return place


def _is_dated(row: Sequence[str]) -> bool:
    """As "Date:, 2/3/26" is, and a header of "Slot, Mon" is not."""
    return any(names_a_day(cell) and cell.strip()[:1].isdigit() for cell in row) or names_a_day(row[0])


def _filled(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _width(row: Sequence[str]) -> int:
    return max((place + 1 for place, cell in enumerate(row) if cell.strip()), default=0)


def _refuse_split_decimals(block: Block, width: int) -> None:
    for place, row in zip(block.places, block.rows, strict=True):
        if len(row) > width and row[width].strip().isdigit():
            raise ValueError(
                f"Row {place} has more cells than the header, as when a decimal comma splits a number. "
                "Write decimal points, put semicolons between the columns, or give every column a name."
            )
