"""When each customer of a FIFO station starts service, without a calendar."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from heapq import heapreplace
from typing import NamedTuple

import numpy as np

from ..randomness import Variates


class Served(NamedTuple):
    """What became of a stretch of arrivals at a station. The times are those of the admitted."""

    is_admitted: np.ndarray | None  # For each arrival, unless all were.
    came: np.ndarray
    start: np.ndarray
    leave: np.ndarray


class Recursion:
    """A station with `count` like servers. It remembers enough to carry on from one call to the next.

    For one server and a limit, `finite.FiniteRecursion` gives the same times sooner.
    """

    def __init__(self, count: int, waiting_places: int | None) -> None:
        self.count, self.places = count, waiting_places
        self.free = [0.0] * count  # When each server is next free, as a heap.
        # When the last few who had to wait got their turn. If the oldest is still waiting, it is full.
        turns = [0.0] * waiting_places if waiting_places else [math.inf]
        self.turns = deque(turns, len(turns))

    def serve(self, arrivals: np.ndarray, times: Variates) -> Served:
        """What becomes of these arrivals."""
        service = times.peek(len(arrivals))
        is_admitted = None
        if not len(arrivals):
            starts = arrivals
        elif self.places is None and self.count == 1:
            starts = self._lindley(arrivals, service)
        else:
            recursion = self._open if self.places is None else self._limited
            # Looping over `.data` gives plain floats, several times as fast as numpy's own.
            starts = np.fromiter(recursion(arrivals.data, iter(service.data)), float)
            if (refused := np.isnan(starts)).any():
                is_admitted = ~refused
                arrivals, starts = arrivals[is_admitted], starts[is_admitted]
        times.skip(len(starts))
        return Served(is_admitted, arrivals, starts, starts + service[: len(starts)])

    def _lindley(self, arrivals: np.ndarray, service: np.ndarray) -> np.ndarray:
        """leave[n] = max(arrival[n], leave[n-1]) + service[n], unrolled into a running sum and maximum."""
        work = service.cumsum()
        idle = arrivals - work
        idle += service
        idle[0] = max(arrivals[0], self.free[0])
        np.fmax.accumulate(idle, out=idle)
        starts = np.empty_like(arrivals)
        starts[0] = idle[0]
        np.maximum(arrivals[1:], (idle + work)[:-1], out=starts[1:])
        self.free[0] = starts[-1] + service[-1]
        return starts

    def _open(self, arrivals: Iterable[float], service: Iterator[float]) -> Iterator[float]:
        """Several servers and no limit."""
        free = self.free
        for arrival in arrivals:
            start = free[0] if free[0] > arrival else arrival
            heapreplace(free, start + next(service))
            yield start

    def _limited(self, arrivals: Iterable[float], service: Iterator[float]) -> Iterator[float]:
        """Several servers and a limit. The start of one who is refused is nan."""
        free, turns = self.free, self.turns
        for arrival in arrivals:
            start = free[0]
            if start <= arrival:
                start = arrival
            elif turns[0] <= arrival:
                turns.append(start)
            else:
                yield math.nan
                continue
            heapreplace(free, start + next(service))
            yield start
