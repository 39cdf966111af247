"""Who gets into a station with one server and room for K, and when they leave it.

With the admitted numbered in order, an arrival becomes number n if number n - K has left, and then

    leave[n] = max(arrival, leave[n - 1]) + service[n].

Only the admitted use up a service time, so no running sum unrolls this. `admit` goes an arrival at a time,
and `lockstep` does the same for many runs at once. The two agree to the last bit.
"""

import math
import struct
from collections.abc import Iterator

import numpy as np

from ..randomness import Variates
from .recursions import Recursion, Served


def admit(arrivals: np.ndarray, times: np.ndarray, room: int) -> np.ndarray:
    """Whether each arrival is admitted. Their leave times are written to `times`, from the spare cell on.

    `times` holds the leave times of the last `room` to be admitted, then one spare cell, and then a service
    time for each arrival. So a leave time only ever takes the place of a service time that has been used.
    """
    count = len(arrivals)
    # The list grows as it is read, so each gate is the leave time of the one `room` places ahead.
    leaves = times[: min(room, count)].tolist()
    known = len(leaves)
    free = float(times[room - 1])
    refusals = []
    # Looping over `.data` gives plain floats, several times as fast as numpy's own.
    upcoming: Iterator[float] = iter(arrivals.data)
    for gate, service, arrival in zip(leaves, times[room + 1 :].data, upcoming, strict=False):
        while arrival < gate:
            refusals.append(len(leaves))
            arrival = next(upcoming, math.inf)  # The leave time of this stand-in is left out below.
        if arrival > free:
            free = arrival + service
        else:
            free += service
        leaves.append(free)
    admitted = count - len(refusals)
    packed = struct.Struct(f"{len(leaves)}d").pack(*leaves)  # Faster than numpy's own conversion.
    times[room : room + admitted] = np.frombuffer(packed)[known : known + admitted]
    is_admitted = np.ones(count, bool)
    is_admitted[np.array(refusals, np.intp) + np.arange(-known, len(refusals) - known)] = False
    return is_admitted


class FiniteRecursion:
    """A `Recursion` with one server and a limit."""

    count = 1

    def __init__(self, room: int) -> None:
        self.room = room
        self._inside = np.empty(0)  # The leave times of those who were there after the last arrival.

    def serve(self, arrivals: np.ndarray, times: Variates) -> Served:
        """What becomes of these arrivals."""
        if not len(arrivals):
            return Served(None, arrivals, arrivals, arrivals)
        room = min(self.room, len(self._inside) + len(arrivals))  # More would never be filled.
        long_gone = np.zeros(room - len(self._inside))
        leaves = np.concatenate([long_gone, self._inside, [0.0], times.peek(len(arrivals))])
        is_admitted = admit(arrivals, leaves, room)
        came = arrivals[is_admitted]
        times.skip(len(came))
        leaves = leaves[: room + len(came)]
        self._inside = leaves[leaves.searchsorted(arrivals[-1], "right") :].copy()
        start = np.maximum(came, leaves[room - 1 : -1])
        return Served(is_admitted if len(came) < len(arrivals) else None, came, start, leaves[room:])


def line_for(servers: int, waiting_places: int | None) -> Recursion | FiniteRecursion:
    """The quickest recursion for a station."""
    if servers == 1 and waiting_places is not None:
        return FiniteRecursion(waiting_places + 1)
    return Recursion(servers, waiting_places)
