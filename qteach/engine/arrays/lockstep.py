"""The recursion of `finite` for many lanes at once: one step takes the next arrival of every lane.

A step costs seven calls of numpy however many lanes there are, so it pays only when there are enough.
"""

from collections.abc import Generator, Iterator, Sequence

import numpy as np

from .finite import admit
from .lanes import Lanes, Stretch

FEWEST_LANES = 32  # With fewer, it is quicker to take them one by one.
STEPS = 500  # Between pauses: about two milliseconds.
NOBODY = -1.0  # An arrival that is always refused, to fill up a short lane.


def serve(groups: Sequence[Lanes], arrivals: Sequence[int]) -> Generator[None, None, list[Stretch]]:
    """Draw so many arrivals for the lanes of each group, and find who is admitted and when they leave.

    It pauses every few milliseconds.
    """
    widths = [lanes.width(count) for lanes, count in zip(groups, arrivals, strict=True)]
    table = np.empty(sum(lanes.size * width for lanes, width in zip(groups, widths, strict=True)))
    stretches = []
    first = 0
    for lanes, count, width in zip(groups, arrivals, widths, strict=True):
        end = first + lanes.size * width
        stretches.append(lanes.draw(count, table[first:end].reshape(lanes.size, width)))
        first = end
        yield
    if sum(stretch.arrivals.size for stretch in stretches) >= FEWEST_LANES * max(arrivals):
        yield from _together(stretches, table)
    else:
        yield from _one_by_one(stretches)
    return stretches


def _one_by_one(stretches: Sequence[Stretch]) -> Iterator[None]:
    for stretch in stretches:
        for lane, arrivals in enumerate(stretch.arrivals):
            stretch.is_admitted[lane] = admit(arrivals, stretch.times[lane, 1:], stretch.room)
            yield


def _together(stretches: Sequence[Stretch], table: np.ndarray) -> Iterator[None]:
    """`table` holds all the rows of their `times`, one after another."""
    sizes = [len(stretch.times) for stretch in stretches]
    widths = np.repeat([stretch.times.shape[1] for stretch in stretches], sizes)
    gates = widths.cumsum() - widths + 1
    spares = gates + np.repeat([stretch.room for stretch in stretches], sizes)
    cells = np.concatenate([gates, spares - 1, spares + 1]).astype(np.intp)
    columns = [slice(end - size, end) for size, end in zip(sizes, np.cumsum(sizes).tolist(), strict=True)]
    longest = max(stretch.arrivals.shape[1] for stretch in stretches)
    for first in range(0, longest, STEPS):
        steps = slice(first, first + STEPS)
        arrivals = np.full((min(STEPS, longest - first), len(gates)), NOBODY)
        for stretch, own in zip(stretches, columns, strict=True):
            part = stretch.arrivals[:, steps].T
            arrivals[: len(part), own] = part
        is_admitted = _step(arrivals, table, cells)
        for stretch, own in zip(stretches, columns, strict=True):
            part = stretch.is_admitted[:, steps].T
            part[...] = is_admitted[: len(part), own]
        yield


def _step(arrivals: np.ndarray, table: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """Take a step for each row of arrivals, and say who is admitted.

    `cells` says where in the table to find every lane's gate, then their last leave times, and then their
    next service times. All lanes write a leave time to their spare cell, but only those that admit move on.
    """
    values = np.empty(len(cells))
    gate, free, service = values.reshape(3, -1)
    moves = np.empty_like(cells)
    moves_by_lane = moves.reshape(3, -1)
    last, following = cells.reshape(3, -1)[1], table[1:]
    is_admitted = np.empty(arrivals.shape, bool)
    # The calls are most of the cost, so names are looked up once and the last argument takes the result.
    take, less_equal, fmax, add = table.take, np.less_equal, np.fmax, np.add
    for arrival, admits in zip(arrivals, is_admitted, strict=True):
        take(cells, None, values, "clip")  # A short lane may look one past its last service time.
        less_equal(gate, arrival, admits)
        fmax(free, arrival, free)
        add(free, service, free)
        following[last] = free
        moves_by_lane[...] = admits
        add(cells, moves, cells)
    return is_admitted
