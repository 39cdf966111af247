"""A model's states, and the moves out of each."""

import math
from collections.abc import Callable
from operator import attrgetter
from typing import Any

from ...model import kinds
from ...model.model import Model
from ...model.structure.graph import flow_order
from .lumping import like_branches
from .places.base import Board, Place, State, Step, Story
from .places.holding import HoldingStation
from .places.routers import Fork
from .places.sources import Exit, Members, Source, Stay
from .places.station import Station

PLACES: dict[type[kinds.Component], Callable[[Board, Any], Place]] = {
    kinds.Generator: Source,
    kinds.Population: Members,
    kinds.Queue: HoldingStation,  # With its servers. Each feature extends the one before it.
    kinds.Delay: Stay,
    kinds.Router: Fork,
    kinds.Sink: lambda board, sink: Exit(board, sink.name),
}
Move = tuple[float, State, Story]  # Its rate, where it leads, and what happens on the way.
_fullest_first = attrgetter("number", "serial")


class Moves:
    """For a checked model that has no `scope.obstacle`."""

    def __init__(self, model: Model, lump: bool = True) -> None:
        self.model = model
        self.board = board = Board(model)
        for part in model.components.values():
            if not isinstance(part, kinds.Server):
                PLACES[type(part)](board, part)
        Exit(board, None)
        for place in board.slots:
            place.link()
        self.holders: list[Station | Stay] = [one for one in board.slots if isinstance(one, Station | Stay)]
        self.stations = [place for place in self.holders if isinstance(place, HoldingStation)]
        sources = [place for place in board.slots if isinstance(place, Source)]
        self._restless = [one for one in sources if isinstance(one, Members) and not one.stages]
        self._movers: list[Place] = [
            *(source for source in sources if 0 < source.rate < math.inf),
            *self.holders,
        ]
        self.can_deadlock = any(one.settings.holds for one in self.stations) and flow_order(model.paths)[1]
        self.like_branches = like_branches(model) if lump else []
        slots = {place.name: place.slot for place in self.holders}
        self.like_slots = [
            [[slots[name] for name in branch if name in slots] for branch in group]
            for group in self.like_branches
        ]

    @property
    def start(self) -> State:
        """All is empty, but for members who do not think."""
        state = tuple(place.start for place in self.board.slots)
        for place in self._restless:
            while state[place.slot].number:
                moves = [
                    move for step in place.at_once(state[place.slot]) for move in _made(place, state, step)
                ]
                _, state, _ = max(moves, key=lambda move: move[0])
        return self.lumped(state)

    def out_of(self, state: State, tag: bool = False) -> list[Move]:
        """With `tag`, whoever is born in a move is tagged."""
        found: list[Move] = []
        for place in self._movers:
            for step in place.steps(state[place.slot]):
                found += _made(place, state, _tagged(step) if tag else step)
        for members in self._restless:
            found = [later for move in found for later in _come_again(members, move, tag)]
        if self.like_slots:
            return [(rate, self.lumped(after), story) for rate, after, story in found]
        return found

    def lumped(self, state: State) -> State:
        """The one that stands for all the orders of its like branches."""
        slots = list(state)
        for group in self.like_slots:
            if len(group[0]) == 1:  # The usual case, spelled out for speed.
                in_order = sorted([state[slot] for (slot,) in group], key=_fullest_first, reverse=True)
                for (slot,), own in zip(group, in_order, strict=True):
                    slots[slot] = own
                continue
            branches = [[state[slot] for slot in branch] for branch in group]
            branches.sort(key=lambda branch: list(map(_fullest_first, branch)), reverse=True)
            for branch, contents in zip(group, branches, strict=True):
                for slot, own in zip(branch, contents, strict=True):
                    slots[slot] = own
        return tuple(slots)

    def inside(self, state: State) -> int:
        """How many customers it holds."""
        count = 0
        for place in self.holders:
            own = state[place.slot]
            count += own.number
            for one, size in own.awaiting:
                if not state[one.origin.slot].stalled:  # Those whom a delay holds are not in its own slot.
                    count += size
        return count


def _made(place: Place, state: State, step: Step) -> list[Move]:
    """The moves that a step can become, once its job has found a place."""
    rate, after, story, job, target, origin = step
    state = place.put(state, after)
    if job is None or target is None:
        return [(rate, state, story)]
    found = []
    for chance, end, more, _ in target.take(state, job, origin):
        if place.settles:
            for share, last, told, _ in place.settled(end, story + more):
                found.append((rate * chance * share, last, told))
        else:
            found.append((rate * chance, end, story + more))
    return found


def _tagged(step: Step) -> Step:
    if step.job is None or not step.origin.is_newborn:
        return step
    return step._replace(job=step.job._replace(is_tagged=True))


def _come_again(members: Members, move: Move, tag: bool) -> list[Move]:
    """A member who does not think is back as soon as all else has settled."""
    rate, state, story = move
    if not state[members.slot].number:
        return [move]
    return [
        (rate * chance, end, story + more)
        for step in members.at_once(state[members.slot])
        for chance, end, more in _made(members, state, _tagged(step) if tag else step)
    ]
