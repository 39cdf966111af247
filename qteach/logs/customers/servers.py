"""How many servers were at work, weighed against the slips that a stopwatch makes."""

import numpy as np

from ..fitting import resolution
from ..handovers import slack_of

SELDOM = 0.01  # The share of rows that may overlap by much, and be slips.
FEW = 2  # So many may, in a log of any length.


class Services:
    """The services of a log on one line of time, in seconds."""

    def __init__(self, arrived: np.ndarray, waits: np.ndarray, lengths: np.ndarray) -> None:
        self._order = np.argsort(arrived + waits, kind="stable")
        self._arrived = arrived[self._order]
        self._starts = (arrived + waits)[self._order].round(6)
        self._own_ends = (self._starts + lengths[self._order]).round(6)
        self._ends = np.sort(self._own_ends)
        self._latest_ends = np.maximum.accumulate(self._own_ends)
        self._slack = slack_of(lengths)
        self._step = resolution(self._starts - self._starts[0])
        self._at_starts = np.where(self._own_ends > self._starts, self.at_work(self._starts), 0)

    def at_work(self, moments: np.ndarray) -> np.ndarray:
        """How many are under way just after each moment."""
        return self._starts.searchsorted(moments, "right") - self._ends.searchsorted(moments, "right")

    def going_on(self, moments: np.ndarray) -> np.ndarray:
        """How many began before each moment and end after it."""
        return self._starts.searchsorted(moments) - self._ends.searchsorted(moments, "right")

    def servers(self) -> int:
        """The most at work together, less any server for which slips are a likelier reason.

        Such a one overlaps the others only briefly or in a few rows, and stood idle while more people waited.
        """
        has_waited = self._starts - self._arrived > self._slack
        beside_waits = self.at_work((self._arrived + self._starts)[has_waited] / 2)
        most = max(FEW, int(SELDOM * len(self._starts)))
        count = max(int(self._at_starts.max()), 1)
        while count > 1:
            over = np.flatnonzero(self._at_starts >= count)
            begun = self._starts.searchsorted(self._starts[over], "right")
            lasts = self._ends[begun - count] - self._starts[over]  # Until one server fewer would do.
            long = over[lasts > max(self._slack / count, min(self._step, self._slack * 5))]
            slips = self._slips(long, most)
            waited = np.count_nonzero(beside_waits < count)
            if slips > most or waited <= max(slips, (len(over) - len(long)) / 2):
                break
            count -= 1
        return count

    def _slips(self, overlaps: np.ndarray, most: int) -> int:
        """The fewest mistyped ends that would explain the overlaps at these starts. It stops past `most`."""
        starts, reaches = self._starts[overlaps], self._latest_ends[overlaps]
        slips = done = 0
        while done < len(overlaps) and slips <= most:
            done = int(starts.searchsorted(reaches[done]))
            slips += 1
        return slips

    def misfits(self, servers: int) -> np.ndarray:
        """The places of those who began while so many servers were all taken."""
        later_ties = self._starts.searchsorted(self._starts, "right") - np.arange(len(self._starts)) - 1
        return np.sort(self._order[self._at_starts - later_ties > servers])
