"""Linear equations with numpy alone, for the static site.

Sorted by their distance from the first, states jump only within their layer or to the next on either side.
So the layers can be eliminated one by one, each as a small dense matrix.
"""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from ..steps import Steps
from .errors import NoChain
from .graphs import Jumps, layers

SMALLEST_BLOCK = 24  # Thinner layers are taken together.
MOST_WORK = 2e9  # The sum of the cubes of the blocks' sizes. That is some seconds in a browser.
WIDEST = 500


def factorised(jumps: Jumps, diagonal: float) -> Steps[Callable[[np.ndarray], np.ndarray]]:
    """A function that solves (diagonal × I − P) x = b, where P[source, target] is a jump's chance."""
    blocks: list[list[int]] = [[]]
    for layer in layers(jumps.both_ways(), range(jumps.size)):
        if len(blocks[-1]) >= SMALLEST_BLOCK:
            blocks.append([])
        blocks[-1] += layer
    sizes = np.array([len(block) for block in blocks])
    if sizes.max() > WIDEST or (sizes.astype(float) ** 3).sum() > MOST_WORK:
        raise NoChain("Its Markov chain is too large to solve without scipy, which a browser does not have.")
    yield
    order = np.concatenate(blocks)
    edges = np.append(0, sizes.cumsum()).tolist()
    spans = [slice(*pair) for pair in pairwise(edges)]
    places = order.argsort()
    rows, columns = places[jumps.sources], places[jumps.targets]
    by_row = rows.argsort()
    firsts = rows[by_row].searchsorted(edges)

    # For each block: its inverse once those before it are eliminated, and its rows of P on either side.
    inverses: list[np.ndarray] = []
    before: list[np.ndarray] = []
    after: list[np.ndarray] = []
    for i, span in enumerate(spans):
        low, high = edges[max(i - 1, 0)], edges[min(i + 2, len(spans))]
        own = by_row[firsts[i] : firsts[i + 1]]
        cells = (rows[own] - span.start) * (high - low) + columns[own] - low
        band = np.bincount(cells, jumps.chances[own], sizes[i] * (high - low)).reshape(sizes[i], -1)
        before.append(band[:, : span.start - low])
        after.append(band[:, span.stop - low :])
        block = diagonal * np.eye(sizes[i]) - band[:, span.start - low : span.stop - low]
        if i:
            block -= before[i] @ inverses[i - 1] @ after[i - 1]
        inverses.append(np.linalg.inv(block))
        yield

    def solve(right: np.ndarray) -> np.ndarray:
        x = right[order]
        for i, span in enumerate(spans):
            x[span] = inverses[i] @ (x[span] + before[i] @ x[spans[i - 1]] if i else x[span])
        for i in reversed(range(len(spans) - 1)):
            x[spans[i]] += inverses[i] @ (after[i] @ x[spans[i + 1]])
        return x[places]

    return solve
