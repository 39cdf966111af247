"""What a replication keeps of its pieces: the counters by batch, and a sample of the customers."""

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np

from ...engine import counters
from ...engine.counters import Totals

BATCHES = 100


class Sample(NamedTuple):
    """Some or all of those who completed, in that order."""

    sojourns: np.ndarray
    waits: np.ndarray
    kinds: np.ndarray | None  # The number of each one's class, if there are several.


NO_SAMPLE = Sample(np.empty(0), np.empty(0), None)


class Batches:
    """Each counter's gain in each batch of one run, or of several lanes. Batch 0 is the warm-up."""

    def __init__(self, lanes: int = 1) -> None:
        self._places: dict[tuple[Hashable, Any], int] = {(None, counters.TIME): 0}
        self._table = np.zeros((1, lanes, BATCHES + 1))
        self._lanes = np.arange(lanes)[:, None] * (BATCHES + 1)

    def add(self, slots: np.ndarray, gains: Totals) -> None:
        """Add the gains in the segments of a piece, which belong to the batches in `slots`."""
        places = [self._places.setdefault(counter, len(self._places)) for counter in gains]
        lanes = self._table.shape[1]
        cells = np.array(places, np.intp)[:, None] * (lanes * (BATCHES + 1)) + (self._lanes + slots).ravel()
        values = np.concatenate(list(gains.values()))
        sums = np.bincount(cells.ravel(), values.ravel(), len(self._places) * lanes * (BATCHES + 1))
        table: np.ndarray = sums.reshape(-1, lanes, BATCHES + 1)
        table[: len(self._table)] += self._table  # There may be more counters than before.
        self._table = table

    def warm_until(self, lane: int = 0) -> float:
        """Those who complete up to this time belong to the warm-up, as far as it has come."""
        return float(self._table[0, lane, 0]) * (1 + 1e-12)

    def after_warm_up(self, lane: int = 0) -> Totals:
        """The gains in the batches that count."""
        return {counter: self._table[place, lane, 1:].copy() for counter, place in self._places.items()}


class SampleStore:
    """Collects a run's sample in the arrays that will keep it, so that it is never in memory twice."""

    def __init__(self, expected: float) -> None:
        self._expected = expected
        self._columns: list[np.ndarray] = []
        self._count = 0

    def add(self, sample: Sample) -> None:
        """Put these after those that it has."""
        if not len(sample.sojourns):
            return
        parts = [part for part in sample if part is not None]
        end = self._count + len(sample.sojourns)
        if not self._columns or end > len(self._columns[0]):
            size = int(1.1 * max(end, self._expected))
            grown = [np.empty(size, kind) for kind in (float, float, np.uint16)[: len(parts)]]
            for new, old in zip(grown, self._columns, strict=False):
                new[: self._count] = old[: self._count]
            self._columns = grown
        for column, part in zip(self._columns, parts, strict=True):
            column[self._count : end] = part
        self._count = end

    def sample(self) -> Sample:
        """All that were added. Nothing more can be added after this."""
        if not self._columns:
            return NO_SAMPLE
        for column in self._columns:
            column.resize(self._count, refcheck=False)  # In place: nothing else refers to it.
        sojourns, waits, *kinds = self._columns
        return Sample(sojourns, waits, kinds[0] if kinds else None)
