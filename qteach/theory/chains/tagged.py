"""One customer, followed from its birth until it leaves.

Little's law counts everyone's time. But W is of those who complete, so where some are lost after a while
inside, their time must be told apart. And where classes stand in for each other, only this shows each one's
own figures.
"""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from ..steps import Steps
from . import linear
from .errors import NoChain
from .graphs import Jumps
from .places.base import BEGUN, Contents, Held, Job, Occupant, Seat, State, Story, What
from .places.crowds import merged
from .solving import Solved

MOST_STATES = 60_000
ENDS = (What.COMPLETED, What.LOST, What.GAVE_UP)


@dataclass
class Lives:
    """Sums over the lives that begin in a unit of time. So each time is also a mean number."""

    completed: float = 0.0
    lost: float = 0.0
    gave_up: float = 0.0
    time: float = 0.0
    waiting: float = 0.0
    work: float = 0.0
    time_if_completed: float = 0.0
    waiting_if_completed: float = 0.0


@dataclass
class Followed:
    classes: dict[str, Lives]
    giving_up: dict[str, float]  # The mean number in each queue's line who will give up there.


def follow(solved: Solved, most_states: int) -> Steps[Followed | None]:
    """None if that would take too many states. It takes about one for each customer in each state."""
    most_states = min(most_states, MOST_STATES)
    if solved.chain.inside.sum() > most_states:
        return None
    life = _Life(solved)
    yield from life.begin()
    for _ in life.explore():
        if len(life.states) > 2 * most_states:
            return None
        yield
    try:
        return (yield from linear.patiently(life.sums(), len(life.states)))
    except NoChain:
        return None


class _Life:
    """The chain of the states in which the tagged customer is inside."""

    def __init__(self, solved: Solved) -> None:
        self.moves, self.chain = solved
        self.known = set(self.chain.states)
        self.states: list[State] = []
        self.numbers: dict[State, int | None] = {}
        self.born: dict[str, dict[int, float]] = defaultdict(
            lambda: defaultdict(float)
        )  # By class and state.
        self.ended_at_once: dict[tuple[str, What], float] = defaultdict(float)
        self.jumps: list[tuple[int, int, float, bool]] = []  # With whether it gives up in that jump.
        self.leaving: list[float] = []
        self.rates: dict[What, dict[int, float]] = defaultdict(lambda: defaultdict(float))
        self._untagged = cache(self._untagged)  # type: ignore[method-assign]
        self._tagged_in = cache(self._tagged_in)  # type: ignore[method-assign]

    def begin(self) -> Steps[None]:
        """Find the states into which a customer is born."""
        for number, probability in enumerate(self.chain.probabilities.tolist()):
            for rate, after, story in (
                self.moves.out_of(self.chain.states[number], tag=True) if probability else ()
            ):
                source = next((str(event.owner) for event in story if event.what is What.BORN), None)
                if source is None:
                    continue
                if ends := _of_tagged(story, ENDS):
                    self.ended_at_once[source, ends[0]] += probability * rate
                elif (target := self._number(after)) is not None:
                    self.born[source][target] += probability * rate
            if number % 100 == 0:
                yield

    def explore(self) -> Steps[None]:
        """Find all that can follow."""
        for number, state in enumerate(self.states):
            moves = self.moves.out_of(state)
            leaving = beyond = 0.0
            for rate, after, story in moves:
                told = _of_tagged(story, (*ENDS, What.ABANDONED))
                for what in told:
                    self.rates[what][number] += rate
                if told and told[-1] in ENDS:
                    leaving += rate
                elif (target := self._number(after)) is None:
                    beyond = min(rate for rate, _, _ in moves)
                elif target != number or told:
                    self.jumps.append((number, target, rate, bool(told)))
                    leaving += rate
            self.leaving.append(leaving + beyond or 1.0)  # A slow leak, so that the edge is no trap.
            if number % 100 == 0:
                yield

    def _number(self, state: State) -> int | None:
        """None if it lies beyond the edge of the model's own chain."""
        if state not in self.numbers:
            plain = list(state)
            for place in self.moves.holders:
                plain[place.slot] = self._untagged(state[place.slot])
            self.numbers[state] = None
            if self.moves.lumped(tuple(plain)) in self.known:
                self.numbers[state] = len(self.states)
                self.states.append(state)
        return self.numbers[state]

    def _untagged(self, own: Contents) -> Contents:
        def plain(member: Job | Seat | Held) -> Any:
            if isinstance(member, Job):
                return member._replace(is_tagged=False)
            return member._replace(job=plain(member.job))

        crowds = {name: getattr(own, name) for name in ("line", "seats", "awaiting")}
        parts = {name: merged((plain(one), count) for one, count in crowd) for name, crowd in crowds.items()}
        return self.moves.board.changed(own, **parts)

    def _tagged_in(self, slot: int, own: Contents) -> list[Occupant]:
        return [one for one in self.moves.board.slots[slot].occupants(own) if one.job.is_tagged]

    def sums(self) -> Steps[Followed]:
        """Each is found from every state on, and then weighted by the births."""
        size = len(self.states)
        slots = [place.slot for place in self.moves.holders]
        tagged = [
            next(one for slot in slots for one in self._tagged_in(slot, at[slot])) for at in self.states
        ]
        stay = 1 / np.array(self.leaving)
        table = np.array(self.jumps).reshape(-1, 4)
        sources, targets = table[:, 0].astype(int), table[:, 1].astype(int)
        jumps = Jumps(size, sources, targets, table[:, 2] * stay[sources])
        from_here_on = yield from linear.summing(jumps)
        births = {name: _as_array(own, size) for name, own in self.born.items()}
        chance = {what: _as_array(self.rates[what], size) * stay for what in (*ENDS, What.ABANDONED)}
        waiting = stay * [one.waiting for one in tagged]
        completes = yield from from_here_on(chance[What.COMPLETED])
        earnings = {
            "completed": chance[What.COMPLETED],
            "lost": chance[What.LOST],
            "gave_up": chance[What.GAVE_UP],
            "time": stay,
            "waiting": waiting,
            "work": stay * [one.busy for one in tagged],
            "time_if_completed": stay * completes,
            "waiting_if_completed": waiting * completes,
        }
        classes = {generator.name: Lives() for generator in self.moves.board.kinds.generators}
        for field, earned in earnings.items():
            sums = yield from from_here_on(earned)
            for name, own in births.items():
                setattr(classes[name], field, float(own @ sums))
        for name, lives in classes.items():
            lives.completed += self.ended_at_once[name, What.COMPLETED]
            lives.lost += self.ended_at_once[name, What.LOST]

        # A wait ends when the customer gives up, or leaves the line for a seat.
        in_line = np.array(
            [one.server is None and not one.is_held and one.job.impatience != BEGUN for one in tagged], bool
        )
        impatient = [one.name for one in self.moves.stations if one.settings.patience is not None]
        places = np.array([one.place for one in tagged])
        in_line &= np.isin(places, impatient)
        giving_up = {}
        if impatient:
            waits_on = in_line[sources] & in_line[targets] & (table[:, 3] == 0)
            while_waiting = yield from linear.summing(
                Jumps(size, *(column[waits_on] for column in jumps[1:]))
            )
            gives_up = yield from while_waiting(chance[What.ABANDONED])
            for name in impatient:
                sums = yield from from_here_on(stay * gives_up * (places == name))
                giving_up[name] = float(sum(own @ sums for own in births.values()))
        return Followed(classes, giving_up)


def _of_tagged(story: Story, kinds: tuple[What, ...]) -> list[What]:
    return [event.what for event in story if event.job.is_tagged and event.what in kinds]


def _as_array(values: dict[int, float], size: int) -> np.ndarray:
    found = np.zeros(size)
    found[list(values)] = list(values.values())
    return found
