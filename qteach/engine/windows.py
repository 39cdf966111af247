"""Sums over the segments of a stretch of time, for the fast path."""

import numpy as np


class Window:
    """A stretch of time cut into segments, and sums over each segment."""

    def __init__(self, start: float, marks: np.ndarray) -> None:
        self.edges, self.end = np.concatenate([[start], marks]), marks[-1]
        self.widths = marks - self.edges[:-1]

    def cuts(self, times: np.ndarray) -> np.ndarray:
        return times.searchsorted(self.edges, "right")

    def count(self, times: np.ndarray) -> np.ndarray:
        cuts = self.cuts(times)
        return cuts[1:] - cuts[:-1]

    def total(self, values: np.ndarray, cuts: np.ndarray) -> np.ndarray:
        firsts, end = cuts[:-1], cuts[-1]
        # reduceat cannot start at the very end, and gives an empty segment a value instead of 0.
        if firsts[-1] < end:
            return np.add.reduceat(values[:end], firsts) * (cuts[1:] > firsts)
        sums, filled = np.zeros(len(firsts)), cuts[1:] > firsts
        if end > firsts[0]:
            sums[filled] = np.add.reduceat(values[:end], firsts[filled])
        return sums

    def area(self, entries: np.ndarray, exits: np.ndarray) -> np.ndarray:
        """The area between the two staircases that count entries and exits."""
        up, down, start = self.cuts(entries), self.cuts(exits), self.edges[0]
        steps = self.total(exits - start, down) - self.total(entries - start, up)
        at_edges = (up - down) * (self.edges - start)
        return np.maximum(at_edges[1:] - at_edges[:-1] + steps, 0)


class ClassWindow:
    """The same sums, with a row for each class. `kinds` gives each entity's row."""

    def __init__(self, window: Window, classes: int) -> None:
        self.edges = window.edges
        self.shape = (classes, len(window.edges) + 1)  # The outer columns are for before and after.

    def total(self, times: np.ndarray, kinds: np.ndarray, values: np.ndarray | None = None) -> np.ndarray:
        """Without `values`, a count."""
        return self._sums(times, kinds, values)[:, 1:-1]

    def area(
        self, entries: np.ndarray, entering: np.ndarray, exits: np.ndarray, leaving: np.ndarray
    ) -> np.ndarray:
        """The area between the two staircases that count entries and exits."""
        start = self.edges[0]
        inside = (self._sums(entries, entering) - self._sums(exits, leaving)).cumsum(axis=1)
        steps = self.total(exits, leaving, exits - start) - self.total(entries, entering, entries - start)
        return np.maximum(np.diff(inside[:, :-1] * (self.edges - start)) + steps, 0)

    def _sums(self, times: np.ndarray, kinds: np.ndarray, values: np.ndarray | None = None) -> np.ndarray:
        cells = kinds * self.shape[1] + self.edges.searchsorted(times)
        return np.bincount(cells, values, self.shape[0] * self.shape[1]).reshape(self.shape)
