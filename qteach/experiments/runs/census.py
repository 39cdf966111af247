"""For how long one run had each number at a station, or inside."""

from collections.abc import Hashable, Mapping

import numpy as np

from ...engine.headcount import Comings


class Census:
    """Each array has a value for each number. Batches are only counted, to spare the memory."""

    def __init__(self) -> None:
        self.time = np.zeros(0)
        self.batches_with = np.zeros(0)
        self.batches_with_only = np.zeros(0)
        self.batches = 0
        self._batch = np.zeros(0)
        self._slot = 0

    def add(self, comings: Comings, edges: np.ndarray, slots: np.ndarray) -> None:
        """A stretch, whose segments between the `edges` are of the batches in `slots`. Batch 0 is dropped."""
        times = np.concatenate([comings.came, edges, comings.left]).clip(edges[0], edges[-1])
        steps = np.repeat([1, 0, -1], [len(comings.came), len(edges), len(comings.left)])
        order = times.argsort(kind="stable")
        numbers, lengths = steps[order].cumsum(), np.diff(times[order])
        cuts = np.flatnonzero(steps[order] == 0)
        for slot, first, last in zip(slots.tolist(), cuts, cuts[1:], strict=False):
            if slot != self._slot:
                self.close_batch()
                self._slot = slot
            if slot:
                self._batch = _sum(self._batch, np.bincount(numbers[first:last], lengths[first:last]))

    def close_batch(self) -> None:
        """The last one must be closed too."""
        seen = self._batch > 0
        if seen.any():
            self.time = _sum(self.time, self._batch)
            self.batches_with = _sum(self.batches_with, seen)
            self.batches_with_only = _sum(self.batches_with_only, seen * (seen.sum() == 1))
            self.batches += 1
        self._batch = np.zeros(0)


class Censuses(dict[Hashable, Census]):
    """By the name of each queue, and under None for the whole."""

    def add(self, comings: Mapping[Hashable, Comings], edges: np.ndarray, slots: np.ndarray) -> None:
        """As `Census.add`."""
        for name, own in comings.items():
            self.setdefault(name, Census()).add(own, edges, slots)

    def closed(self) -> "Censuses":
        """At the end of the run."""
        for census in self.values():
            census.close_batch()
        return self


def _sum(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    total = np.zeros(max(len(first), len(second)))
    total[: len(first)] = first
    total[: len(second)] += second
    return total
