"""Product-form (BCMP) networks with several classes: open, closed and mixed.

Each state's probability is a product with a factor for each station. The closed classes are summed over by
convolution, on an array with an axis for each, in logarithms so that nothing overflows. The open classes are
first summed out of each station's factor.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ..steps import Steps

MOST_WORK = 4e7  # Array elements that are worked on, which is about a second's worth.
PIECE = 100_000  # Of those, between two pauses.


class TooMuchWork(ValueError):
    """The populations are too large, or a station is too nearly overloaded."""


class Centre(NamedTuple):
    """A station or a delay. With n there, it does `speed(n)` units of work in a unit of time."""

    demands: Sequence[float]  # The work that each closed class brings in a round.
    load: float  # That which the open classes bring in a unit of time.
    speed: Callable[[np.ndarray], np.ndarray]
    steady_from: float  # The number from which its speed stays the same. It is infinite for a delay.


class AtCentre(NamedTuple):
    """Each array has a row for each number of members there, and a column for each number of others."""

    chances: np.ndarray
    members: list[np.ndarray]  # For each closed class: the chance times the mean number of its own.


class Solution(NamedTuple):
    throughputs: list[float]  # Of the closed classes, in rounds.
    centres: list[AtCentre]


def solve(centres: Sequence[Centre], sizes: Sequence[int], most_work: float = MOST_WORK) -> Steps[Solution]:
    """For closed classes of these sizes. Every centre must be able to keep up with its open load."""
    total = sum(sizes)
    cells = math.prod(size + 1 for size in sizes)
    columns = [_open_reach(centre, total) for centre in centres]
    convolutions = len(centres) * (math.log2(len(centres)) + 2)
    if convolutions * total * len(sizes) * cells + (total + 1) * sum(columns) > most_work:
        raise TooMuchWork
    joint = []
    for centre, count in zip(centres, columns, strict=True):
        joint.append(_log_weights(centre, total, count))
        yield
    factors = [np.logaddexp.reduce(weights, axis=1) for weights in joint]
    nobody = np.full([size + 1 for size in sizes], -np.inf)
    nobody[(0,) * len(sizes)] = 0
    others = yield from _without_each(list(zip(centres, factors, strict=True)), nobody)
    constants = yield from _with(centres[0], factors[0], others[0])
    full = tuple(sizes)
    fewer = [tuple(size - (r == own) for r, size in enumerate(sizes)) for own in range(len(sizes))]
    found = []
    for centre, weights, term in zip(centres, joint, others, strict=True):
        # `term` is the sum over the ways to have just k here, for each population.
        ways = np.full(total + 1, -np.inf)
        own_ways = np.full((len(sizes), total + 1), -np.inf)
        for k in range(total + 1):
            ways[k] = term[full]
            for r, demand in enumerate(centre.demands):
                if demand and k < total:
                    own_ways[r, k + 1] = math.log((k + 1) * demand) + term[fewer[r]]
            term = _one_more(centre, term)
            if k % (PIECE // cells + 1) == 0:
                yield
        chances, *members = (np.exp(weights + one[:, None] - constants[full]) for one in (ways, *own_ways))
        found.append(AtCentre(chances, members))
    return Solution([math.exp(constants[less] - constants[full]) for less in fewer], found)


def _open_reach(centre: Centre, members: int) -> int:
    """How many numbers of open customers it takes for the rest to be negligible."""
    if not centre.load:
        return 1
    if math.isinf(centre.steady_from):
        return math.ceil(centre.load + 12 * math.sqrt(centre.load) + 50)
    rho = centre.load / float(centre.speed(np.array(centre.steady_from)))
    return math.ceil(
        centre.steady_from + ((members + 1) * rho + 12 * math.sqrt(members + 1) + 40) / (1 - rho)
    )


def _log_weights(centre: Centre, members: int, columns: int) -> np.ndarray:
    """Of k members and j others: C(k + j, j) × load^j, over the product of the speeds up to k + j."""
    numbers = np.arange(1, members + columns)
    factorials = np.append(0, np.log(numbers).cumsum())
    speeds = np.append(0, np.log(centre.speed(numbers)).cumsum())
    k, j = np.ogrid[: members + 1, :columns]
    loads = j * math.log(centre.load or 1)
    return np.asarray(factorials[k + j] - factorials[k] - factorials[j] + loads - speeds[k + j])


def _one_more(centre: Centre, term: np.ndarray) -> np.ndarray:
    """With one more member at the centre, of any class."""
    found = np.full(term.shape, -np.inf)
    for axis, demand in enumerate(centre.demands):
        if demand:
            later = np.moveaxis(found, axis, 0)[1:]
            np.logaddexp(later, np.moveaxis(term, axis, 0)[:-1] + math.log(demand), out=later)
    return found


def _with(centre: Centre, factors: np.ndarray, term: np.ndarray) -> Steps[np.ndarray]:
    """The normalising constants of a network, once it has this centre too."""
    found = term + factors[0]
    for k in range(1, len(factors) if any(centre.demands) else 1):
        term = _one_more(centre, term)
        found = np.logaddexp(found, term + factors[k])
        if k % (PIECE // term.size + 1) == 0:
            yield
    return found


def _without_each(centres: list[tuple[Centre, np.ndarray]], rest: np.ndarray) -> Steps[list[np.ndarray]]:
    """For each centre, the constants of all the others. By halves, so that few are worked out twice."""
    if len(centres) == 1:
        return [rest]
    halves = centres[: len(centres) // 2], centres[len(centres) // 2 :]
    found = []
    for own, other in (halves, halves[::-1]):
        constants = rest
        for centre, factors in other:
            constants = yield from _with(centre, factors, constants)
        found += yield from _without_each(own, constants)
    return found
