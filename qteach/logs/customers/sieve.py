"""The rows that cannot be used, or only for their arrival, and why."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from ..tables.table import LogColumn, LogTable
from ..words import summary_named

MOST_TOLD = 3  # Rows that a note names.
LAST_ROWS = 20  # Among which a summary of the whole table may stand.
SUMMARY = "holds a summary"


class Sieve:
    """Keeps the first reason for each row. One that is `untimed` still counts as an arrival."""

    def __init__(self, table: LogTable) -> None:
        self._table = table
        self._skipped: dict[int, str] = {}
        self._untimed: dict[int, str] = {}
        self._faults: list[str] = []  # Whole sentences, for the rows that are not simply unused.

    def skip_summaries(self, columns: Sequence[np.ndarray]) -> None:
        """A row that begins with Max or Min is a customer, unless it holds the extremes of those above it."""
        labels = (next(filter(str.strip, row)) for row in self._table.rows)
        kinds = {position: kind for position, label in enumerate(labels) if (kind := summary_named(label))}
        self._skipped |= {position: SUMMARY for position, kind in kinds.items() if kind == "summary"}
        values = np.array(columns)
        values[:, list(self._skipped)] = np.nan
        run = range(0)  # The rows between the labelled ones, such as a day's.
        for before, position in pairwise([-1, *kinds]):
            if position > before + 1:
                run = range(before + 1, position)
            if kinds[position] != "summary" and _holds_extremes(values, position, kinds[position], run):
                self._skipped[position] = SUMMARY

    def skip(self, column: LogColumn, is_wrong: np.ndarray, problem: str) -> None:
        """Leave out these rows, for what their cells in this column hold."""
        self._note(self._skipped, column, is_wrong, problem)

    def untime(self, column: LogColumn, is_wrong: np.ndarray, problem: str) -> None:
        """Keep only the arrivals of these rows."""
        self._note(self._untimed, column, is_wrong, problem)

    def _note(self, reasons: dict[int, str], column: LogColumn, is_wrong: np.ndarray, problem: str) -> None:
        for position in np.flatnonzero(is_wrong).tolist():
            if position in self._skipped or position in self._untimed:
                continue
            if cell := column.cells[position]:
                reasons[position] = f"has {cell!r:.40} under {column.name!r:.40}, which {problem}"
                self._faults.append(f"{column.at(position)} {problem}.")
            else:
                reasons[position] = f"has nothing under {column.name!r:.40}"

    def kept(self, notes: list[str]) -> np.ndarray:
        """The positions of the rest. Where many rows are faulty, those are unlikely to be right either."""
        kept = np.setdiff1d(np.arange(len(self._table.rows)), list(self._skipped))
        sound = len(kept) - len(self._untimed)
        if len(self._faults) > max(sound / 4, 2) or (self._faults and sound < 2):
            others = f" {len(self._faults) - 1:,} more rows have a fault too." if self._faults[1:] else ""
            raise ValueError(f"{self._faults[0]}{others} Check which column is which, and its format.")
        note = ""
        if self._skipped:
            note = f"{in_rows(len(self._skipped))} skipped: {listed(self.skipped)}."
        if len(kept) < 2:
            raise ValueError(f"A log needs two customers or more, and this has {len(kept)}. {note}".strip())
        notes += [note] if note else []
        return kept

    @property
    def skipped(self) -> dict[Any, str]:
        """The reasons, by the rows' numbers."""
        return {self._table.places[position]: why for position, why in sorted(self._skipped.items())}

    @property
    def untimed(self) -> dict[int, str]:
        """The reasons, by the rows' positions."""
        return self._untimed


def _holds_extremes(values: np.ndarray, position: int, kind: str, run: range) -> bool:
    """Whether a row has no arrival, or only the extremes of the `run` above it, or of all rows."""
    own = values[:, position]
    extreme = np.fmax if kind == "max" else np.fmin
    is_extreme = np.isnan(own)
    is_near_the_end = position > values.shape[1] - LAST_ROWS
    for first in (run.start, 0) if is_near_the_end else (run.start,):
        is_extreme |= np.isclose(own, extreme.reduce(values[:, first:position], 1, initial=np.nan), 1e-9)
    return bool(np.isnan(own[0]) or is_extreme.all())


def in_rows(count: int, kind: str = "") -> str:
    """Such as "2 empty rows were"."""
    return f"1 {kind}row was" if count == 1 else f"{count:,} {kind}rows were"


def listed(reasons: dict[Any, str]) -> str:
    """The first few, each after the number of its row."""
    told = [f"row {row} {why}" for row, why in list(reasons.items())[:MOST_TOLD]]
    if len(reasons) > MOST_TOLD:
        told.append(f"and {len(reasons) - MOST_TOLD:,} more")
    return "; ".join(told)
