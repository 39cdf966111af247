"""Sums over the segments of a stretch of time, for the fast path."""

from typing import NamedTuple

import numpy as np


class Cuts:
    """Where the edges of a window fall among some times that are in order."""

    def __init__(self, times: np.ndarray, edges: np.ndarray) -> None:
        self.times = times
        self.before = times.searchsorted(edges, "right")  # How many there are up to each edge.
        self._firsts = self.before[:-1]
        self._end = self.before[-1]
        self.counts = self.before[1:] - self._firsts
        self._has_gaps = 0 in self.counts.tolist()

    def total(self, values: np.ndarray) -> np.ndarray:
        """The sum in each segment, given a value for each of the times."""
        if not self._has_gaps:
            return np.add.reduceat(values[: self._end], self._firsts)
        # reduceat cannot start at the very end, and gives an empty segment a value instead of 0.
        sums, filled = np.zeros(len(self.counts)), self.counts > 0
        if self._end > self._firsts[0]:
            sums[filled] = np.add.reduceat(values[: self._end], self._firsts[filled])
        return sums


class Staircase(NamedTuple):
    """The count of some times as it rises. The area between two staircases is time spent by entities."""

    before: np.ndarray  # How many there are up to each edge.
    offsets: np.ndarray  # The edges, from the start of the window.
    sums: np.ndarray  # Of the times in each segment, from there too.

    def area_above(self, exits: "Staircase") -> np.ndarray:
        """In each segment."""
        at_edges = (self.before - exits.before) * self.offsets
        return np.maximum(at_edges[..., 1:] - at_edges[..., :-1] + (exits.sums - self.sums), 0.0)


class Window:
    """A stretch of time cut into segments."""

    def __init__(self, start: float, marks: np.ndarray) -> None:
        self.edges, self.end = np.concatenate([[start], marks]), marks[-1]
        self.widths = marks - self.edges[:-1]
        self._start = start
        self._offsets = self.edges - start
        self._latest: Cuts | None = None

    def cuts(self, times: np.ndarray) -> Cuts:
        """A part often passes its times on as they are, so the latest answer is kept for the next part."""
        if self._latest is None or self._latest.times is not times:
            self._latest = Cuts(times, self.edges)
        return self._latest

    def count(self, times: np.ndarray) -> np.ndarray:
        """How many of these times, which are in order, fall in each segment."""
        return self.cuts(times).counts

    def staircase(self, times: np.ndarray) -> Staircase:
        """That of these times, which are in order."""
        cuts = self.cuts(times)
        return Staircase(cuts.before, self._offsets, cuts.total(times - self._start))


class LaneCuts:
    """As `Cuts`, for rows of `width` times that each have their own edges. No cut is at a row's very end."""

    def __init__(self, before: np.ndarray, width: int) -> None:
        self.before = before
        self.counts = before[:, 1:] - before[:, :-1]
        self._firsts = (before + np.arange(0, len(before) * width, width)[:, None]).ravel()
        self._filled = self.counts > 0

    def total(self, values: np.ndarray) -> np.ndarray:
        """The sum in each segment of each row."""
        sums = np.add.reduceat(values.ravel(), self._firsts).reshape(self.before.shape)
        return np.where(self._filled, sums[:, :-1], 0.0)  # The last column runs on into the next row.

    def staircase(self, times: np.ndarray, edges: np.ndarray) -> Staircase:
        """That of the times which were cut."""
        start = edges[:, :1]
        return Staircase(self.before, edges - start, self.total(times - start))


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
