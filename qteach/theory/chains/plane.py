"""A chain whose state is told by two numbers, such as those at two stations, laid out by them."""

from collections import Counter
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ...model.model import Model
from ...model.structure.stalls import can_stall, next_queues
from ..steps import Steps
from . import scope
from .errors import NoChain
from .exploring import Exploration, Space
from .moves import Moves
from .places.base import Contents
from .places.station import Station
from .solving import solve

MOST_STATES = 30_000
SKETCH = 1500  # States that are explored to choose the axes, and that are drawn if the chain is not solved.
MOST_PLACES = 6
NOT_FLAT = "It takes more than two numbers to tell this model's state, so its chain cannot be drawn flat."


class Spot(NamedTuple):
    """Where customers of one class can be: in a line, at a server or in a delay, and perhaps held there."""

    name: str
    is_held: bool
    source: str


class Coordinate(NamedTuple):
    """The number of customers in these spots."""

    label: str
    spots: frozenset[Spot]


@dataclass(frozen=True)
class Plane:
    """`points` has a row for each state. The other arrays have a value for each move."""

    axes: list[Coordinate]
    points: np.ndarray
    probabilities: np.ndarray | None
    sources: np.ndarray
    targets: np.ndarray
    rates: np.ndarray
    note: str  # Why there are no probabilities, if there are none.


def laid_out(model: Model) -> Steps[Plane]:
    """For a checked model. It raises `NoChain` if no one or two numbers tell all its states apart."""
    if obstacle := scope.obstacle(model):
        raise NoChain(obstacle)
    moves = Moves(model, lump=False)
    if len(moves.holders) > MOST_PLACES:
        raise NoChain(NOT_FLAT)
    chain = Exploration(Space(moves.start, moves.out_of, lambda state: True, moves.inside))
    for _ in chain.explore_core():
        if len(chain.states) > SKETCH:
            break
        yield
    axes = yield from _axes(moves, chain)
    probabilities, note = None, ""
    try:
        moves, chain = yield from solve(model, MOST_STATES, lump=False)
        probabilities = chain.probabilities
    except NoChain as error:
        note = str(error)
    points = yield from _points(moves, chain, axes)
    if len(np.unique(points, axis=0)) < len(points):
        raise NoChain(NOT_FLAT)
    table = chain.table()
    kept = (table.targets >= 0) & (table.targets != table.sources)
    return Plane(
        axes, points, probabilities, table.sources[kept], table.targets[kept], table.rates[kept], note
    )


def _axes(moves: Moves, chain: Exploration) -> Steps[list[Coordinate]]:
    """The first that will do, of those that begin at 0. The longer goes across."""
    candidates = _candidates(moves)
    values = yield from _points(moves, chain, candidates)
    varying = [i for i in range(len(candidates)) if np.ptp(values[:, i])]
    varying.sort(key=lambda i: values[:, i].min() > 0)
    for chosen in [*combinations(varying, 1), *combinations(varying, 2)]:
        if len(np.unique(values[:, chosen], axis=0)) == len(values):
            return [candidates[i] for i in sorted(chosen, key=lambda i: -min(np.ptp(values[:, i]), 9))]
        yield
    raise NoChain(NOT_FLAT if varying else "This model's chain has only one state.")


def _candidates(moves: Moves) -> list[Coordinate]:
    model = moves.model
    classes = list(dict.fromkeys(generator.name for generator in moves.board.kinds.generators))

    def spots(names: list[str], held: list[str], sources: list[str] = classes) -> frozenset[Spot]:
        places = [*((name, False) for name in names), *((name, True) for name in held)]
        return frozenset(Spot(name, is_held, source) for name, is_held in places for source in sources)

    found, details = [], []
    for place in moves.holders:
        name = place.name
        if not isinstance(place, Station):
            found.append(Coordinate(f"number in {name}", spots([name], [])))
            continue
        servers = [server.name for server in place.servers]
        queue = model[name]
        held_for = [one for one in sorted(can_stall(model)) if next_queues(model, one) == [queue]]
        if held_for:
            found.append(Coordinate(f"number at {name}, or held for it", spots([name, *servers], held_for)))
        else:
            found.append(Coordinate(f"number at {name}", spots([name, *servers], servers)))
        if len(classes) > 1 and len(set(place.stand_ins.values())) == len(place.stand_ins):
            details += [
                Coordinate(f"{one} at {name}", spots([name, *servers], servers, [one])) for one in classes
            ]
        if len(servers) > 1:
            details += [Coordinate(f"number at {one}", spots([one], [one])) for one in reversed(servers)]
    return found + details


def _points(moves: Moves, chain: Exploration, axes: list[Coordinate]) -> Steps[np.ndarray]:
    generators = moves.board.kinds.generators

    @cache
    def counted(slot: int, own: Contents) -> list[int]:
        counts = Counter[Spot]()
        for one in moves.board.slots[slot].occupants(own):
            counts[Spot(one.server or one.place, one.is_held, generators[one.job.kind].name)] += one.size
        return [sum(count for spot, count in counts.items() if spot in axis.spots) for axis in axes]

    points = np.zeros((len(chain.states), len(axes)), int)
    for place in moves.holders:
        for first in range(0, len(points), 1000):
            states = chain.states[first : first + 1000]
            points[first : first + 1000] += np.array(
                [counted(place.slot, one[place.slot]) for one in states], int
            )
            yield
    return points
