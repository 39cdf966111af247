"""Which of a file's sheets hold the log."""

import re
from collections.abc import Sequence
from typing import Any

from ...model.inputs.values import refusal
from ..options import ReadOptions
from ..questions import Ambiguity
from .blocks import blocks_in, stacked
from .files import Worksheet
from .header import Block, block_in
from .table import LogTable, key_of

FEWEST_TIMES = 5  # Rows with a clock time, before a sheet with other names may be a log too.


def table_in(sheets: Sequence[Worksheet], options: ReadOptions) -> LogTable:
    """The one table of a file. Notes and summaries on other sheets are passed over."""
    wanted = set(map(key_of, options.columns.values()))
    if isinstance(options.sheet, str):
        named = [sheet for sheet in sheets if key_of(sheet.name) == key_of(options.sheet)]
        if not named:
            raise ValueError(refusal(options.sheet, "The sheet", [one.name for one in sheets if one.name]))
        sheets = named
    found = {sheet.name: whole for sheet in sheets if (whole := block_in(sheet, wanted))}
    blocks = {name: own for name, whole in found.items() if (own := blocks_in(whole))}
    if not blocks:
        is_empty = not any(sheet.rows for sheet in sheets)
        raise ValueError(
            f"The file {'is empty' if is_empty else 'has no rows of times'}. A log has a header, and then "
            "a row for each customer, with the time of arrival and the times of service."
        )
    best = max(blocks, key=lambda name: _merit(found[name], wanted))
    logs = [
        name
        for name in blocks
        if name == best or _shared(found[name], found[best]) >= 2 or _has_times(found[name])
    ]
    if len(logs) > 1 and options.sheet is not True:
        readings: dict[Any, str] = {True: "all of them, each as a session"}
        readings |= {name: f"the sheet “{name}” alone" for name in logs[:12]}
        are_alike = all(_shared(found[name], found[best]) >= 2 for name in logs)
        problem = f"{len(logs)} sheets {'have the same columns' if are_alike else 'hold times'}."
        raise Ambiguity(problem, "sheet", readings)
    table = stacked([(name, blocks[name]) for name in logs])
    table.separator = sheets[0].separator
    table.sheets = logs
    if sheets[0].places[:1] != ["header"]:  # A DataFrame's rows go by their labels.
        table.empty = sum(_empty_rows(found[name]) for name in logs)
    if unread := [repr(name) for name in blocks if name not in logs]:
        table.notes.append(f"These sheets were not read: {', '.join(unread[:12])}.")
    return table


def _merit(block: Block, wanted: set[str]) -> tuple[int, bool, int]:
    return len(wanted.intersection(map(key_of, block.names))), _has_times(block), len(block.rows)


def _shared(block: Block, other: Block) -> int:
    """How many names the two have in common."""
    return len(set(map(key_of, block.names)).intersection(map(key_of, other.names)) - {""})


def _has_times(block: Block) -> bool:
    return sum(bool(re.search(r"\d:\d\d", " ".join(row))) for row in block.rows[:100]) >= FEWEST_TIMES


def _empty_rows(block: Block) -> int:
    return int(block.places[-1] - block.places[0] + 1 - len(block.places))
