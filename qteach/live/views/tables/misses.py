"""What a table says when an honest interval misses exact theory, as one in twenty must."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from ....drawing.panels import Button, Table
from ....model.figures.estimate import Estimate
from ....model.figures.metrics import Metric
from ....theory.prediction import Prediction

RESEED = Button("reseed", "Try another seed")


class Compared(NamedTuple):
    """One row's long run, and its exact value or nan."""

    estimate: Estimate | None
    exact: float

    @property
    def misses(self) -> bool:
        estimate, slack = self.estimate, 1e-7 * abs(self.exact)
        if estimate is None or not estimate.reliable or not math.isfinite(self.exact):
            return False
        return not estimate.low - slack <= self.exact <= estimate.high + slack


def compared(figure: Metric, estimate: Estimate | None, theory: Prediction) -> Compared:
    """An approximate formula is nothing to miss."""
    return Compared(estimate, math.nan if figure.part(theory).is_approximate else figure.of(theory))


def with_misses(table: Table, rows: Iterable[Compared]) -> Table:
    """The table, with a note and a button if any of its settled intervals misses."""
    missed = sum(row.misses for row in rows)
    if not missed:
        return table
    which = "An interval here misses" if missed == 1 else "Some intervals here miss"
    note = f"{which} theory. By chance, one in twenty does"
    if missed > 1:
        note += ", and related figures miss together"
    return replace(table, note=f"{table.note} {note}.".strip(), offer=RESEED)
