"""When each customer of a FIFO station starts service, without a calendar."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from heapq import heapreplace

import numpy as np

from .randomness import Variates


class Line:
    """A station with `count` like servers. It remembers enough to carry on from one call to the next."""

    def __init__(self, count: int, waiting_places: int | None) -> None:
        self.count, self.places = count, waiting_places
        self.free = [0.0] * count  # When each server is next free, as a heap.
        # When the last few who had to wait got their turn. If the oldest is still waiting, it is full.
        turns = [0.0] * waiting_places if waiting_places else [math.inf]
        self.turns = deque(turns, len(turns))

    def serve(self, arrivals: np.ndarray, times: Variates) -> tuple[np.ndarray, np.ndarray]:
        """Each arrival's start, nan if it is refused, and the service times of those admitted."""
        service = times.peek(len(arrivals))
        if not len(arrivals):
            return arrivals, service
        if self.places is None and self.count == 1:
            starts = self._lindley(arrivals, service)
        else:
            recursion = self._one if self.count == 1 else self._open if self.places is None else self._limited
            # Looping over `.data` gives plain floats, several times as fast as numpy's own.
            starts = np.fromiter(recursion(arrivals.data, iter(service.data)), float)
            service = service[: len(starts) - np.count_nonzero(np.isnan(starts))]
        times.skip(len(service))
        return starts, service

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

    def _one(self, arrivals: Iterable[float], service: Iterator[float]) -> Iterator[float]:
        """One server and a limit."""
        free, turns, refused = self.free[0], self.turns, math.nan
        for arrival in arrivals:
            if free <= arrival:
                yield arrival
                free = arrival + next(service)
            elif turns[0] <= arrival:
                yield free
                turns.append(free)
                free += next(service)
            else:
                yield refused
        self.free[0] = free

    def _open(self, arrivals: Iterable[float], service: Iterator[float]) -> Iterator[float]:
        """Several servers and no limit."""
        free = self.free
        for arrival in arrivals:
            start = free[0] if free[0] > arrival else arrival
            heapreplace(free, start + next(service))
            yield start

    def _limited(self, arrivals: Iterable[float], service: Iterator[float]) -> Iterator[float]:
        """Several servers and a limit."""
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
