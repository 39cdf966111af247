"""Days that share a sheet, one under the other or side by side, and the one table that they make."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from ..words import names_a_day, roles_named
from .header import Block, cells_of, holds_units, is_heading
from .table import LogTable, TablePart, key_of, told_apart

BY_DAY = "count each day"  # The name of the one column that Mon, Tue and Wed make.


def blocks_in(whole: Block) -> list[Block]:
    """In the order in which one would read them."""
    return [block for band in _one_under_another(whole) for block in _side_by_side(band)]


def _one_under_another(whole: Block) -> Iterator[Block]:
    """A block ends at a sub-heading, or where the header comes again."""
    keys = set(map(key_of, whole.names)) - {""}
    headings = [position for position, row in enumerate(whole.rows) if is_heading(row)]
    if headings:  # A date that was filled in ahead, on a row that was never used, is no heading.
        is_listed = set(headings)
        rows = (row for position, row in enumerate(whole.rows) if position not in is_listed)
        texts = {whole.rows[position][0] for position in headings}
        in_use = {row[0] for row in rows if row[0] in texts} - {""}
        headings = [position for position in headings if whole.rows[position][0] not in in_use]
    names, above, first = whole.names, whole.above, 0
    for position in [*headings, len(whole.rows)]:
        if position > first:
            rows_of = slice(first, position)
            yield Block(names, whole.units, whole.rows[rows_of], whole.places[rows_of], above)
            above = ()
        first = position + 1
        row = whole.rows[position] if position < len(whole.rows) else ()
        if len(keys.intersection(map(key_of, row))) >= 2:
            again = cells_of(row, len(names))
            if keys <= set(map(key_of, again)):  # Its columns may be in another order.
                names = again
        elif not holds_units(row) and not names_a_day(" ".join(above)):
            above = row


def _side_by_side(band: Block) -> list[Block]:
    """Each has the columns that they share, such as the customers' numbers."""
    groups = _repeats(band)
    days = [place for place, name in enumerate(band.names) if names_a_day(name) and not roles_named(name)]
    named = [place for place, name in enumerate(band.names) if name]
    if groups:  # A column that only one has belongs to it, unless it comes first and holds no times.
        shared = [
            place for place in named if place < groups[0][0] and roles_named(band.names[place]) <= {"other"}
        ]
        edges = [0, *(group[0] for group in groups[1:]), len(band.names)]
        own_places = [place for place in named if place not in shared]
        groups = [[place for place in own_places if low <= place < high] for low, high in pairwise(edges)]
    elif 1 < len(days) < len(named):
        names = [BY_DAY if place in days else name for place, name in enumerate(band.names)]
        band = replace(band, names=names, above=band.names)
        groups, shared = [[place] for place in days], [place for place in named if place not in days]
    else:
        return [band]
    above = cells_of(band.above, len(band.names))
    blocks = []
    for group in groups:
        own = [*shared, *group]
        rows, places = [], []
        for place, row in zip(band.places, band.rows, strict=True):
            cells = [row[column] if column < len(row) else "" for column in own]
            if "".join(cells[len(shared) :]).strip():
                rows.append(cells)
                places.append(f"{place} from column {group[0] + 1}")
        names, units = ([texts[column] for column in own] for texts in (band.names, band.units))
        blocks.append(Block(names, units, rows, places, [above[column] for column in group]))
    return [block for block in blocks if block.rows]


def _repeats(band: Block) -> list[list[int]]:
    """The places of groups of columns with the same names.

    A "Start, End" under "Queue" and another under "Service" are no two logs. So each group must name its
    arrivals, or stand under a day.
    """
    places: dict[str, list[int]] = {}
    for place, name in enumerate(band.names):
        if name:
            places.setdefault(key_of(name), []).append(place)
    most = max(map(len, places.values()), default=0)
    repeated = [own for own in places.values() if len(own) == most]
    if most < 2 or len(repeated) < 2:
        return []
    groups = [list(group) for group in zip(*repeated, strict=True)]
    has_arrivals = any(roles_named(band.names[place]) & {"arrived", "gap"} for place in groups[0])
    if has_arrivals or sum(map(names_a_day, band.above)) == most:
        return groups
    return []


def stacked(sheets: Sequence[tuple[str, Sequence[Block]]]) -> LogTable:
    """One table of the blocks of these named sheets. Columns are matched by their names."""
    table = LogTable([], [], [], [], parts=[])
    keys: list[str] = []
    rows: list[Sequence[str]] = []
    places: list[object] = []
    for sheet, blocks in sheets:
        for block in blocks:
            own = _keys_of(block)
            for key, name, unit in zip(own, told_apart(block.names), block.units, strict=True):
                if key not in keys:
                    keys.append(key)
                    table.names.append(name)
                    table.units.append(unit)
            if len(sheets) > 1 and block is blocks[0]:
                table.parts.append(TablePart(len(rows), sheet, is_session=True))
            else:
                is_new = not table.parts or table.parts[-1].heading != block.heading
                table.parts.append(TablePart(len(rows), block.heading, is_new and names_a_day(block.heading)))
            rows += _in_order(block.rows, own, keys)
            places += [f"{place} of {sheet!r}" for place in block.places] if len(sheets) > 1 else block.places
    return replace(table, names=told_apart(table.names), rows=rows, places=places)


def _keys_of(block: Block) -> list[str]:
    """They differ from each other. A unit under a name is part of it."""
    names = [f"{name} {unit}" for name, unit in zip(told_apart(block.names), block.units, strict=True)]
    return told_apart(list(map(key_of, names)))


def _in_order(rows: Sequence[Sequence[str]], own: list[str], keys: list[str]) -> Sequence[Sequence[str]]:
    """Rows whose columns have the keys `own`, with their cells in the order of `keys`."""
    if own == keys[: len(own)]:
        return rows
    places = [own.index(key) if key in own else None for key in keys]
    return [["" if place is None or place >= len(row) else row[place] for place in places] for row in rows]
