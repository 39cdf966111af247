"""When each customer of a FIFO station starts service, without a calendar."""

import math
from collections import deque
from heapq import heapreplace

import numpy as np

from .randomness import Variates


class Line:
    """A station with `count` like servers. It remembers enough to carry on from one call to the next."""

    def __init__(self, count: int, waiting_places: int | None) -> None:
        self.count, self.places = count, waiting_places
        self.free = [0.0] * count  # When each server is next free, as a heap.
        # When the last few who had to wait got their turn. If the oldest is still waiting, it is full.
        self.turns = deque([math.inf] if waiting_places == 0 else [0.0] * (waiting_places or 0))

    def serve(self, arrivals: np.ndarray, times: Variates) -> tuple[np.ndarray, np.ndarray]:
        """Each arrival's start, nan if it is refused, and the service times of those admitted."""
        service = times.peek(len(arrivals))
        if not len(arrivals):
            return arrivals, service
        if self.places is not None:
            starts = np.fromiter(self._limited(arrivals.tolist(), service.tolist()), float, len(arrivals))
            service = service[: len(starts) - np.count_nonzero(np.isnan(starts))]
        elif self.count > 1:
            free = self.free
            starts = np.maximum(
                arrivals,
                [
                    heapreplace(free, (free[0] if free[0] > arrival else arrival) + work)
                    for arrival, work in zip(arrivals.tolist(), service.tolist(), strict=True)
                ],
            )
        else:
            starts = self._lindley(arrivals, service)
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

    def _limited(self, arrivals: list[float], service: list[float]) -> list[float]:
        free, turns, work, starts = self.free, self.turns, iter(service), []
        for arrival in arrivals:
            start = free[0]
            if start <= arrival:
                start = arrival
            elif turns[0] <= arrival:
                turns.popleft()
                turns.append(start)
            else:
                starts.append(math.nan)
                continue
            heapreplace(free, start + next(work))
            starts.append(start)
        return starts
