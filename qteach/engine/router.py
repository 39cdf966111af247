"""The router: it divides traffic, in no time and holding nothing."""

from bisect import bisect_right
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from itertools import accumulate
from typing import NamedTuple

from ..model import kinds
from ..model.kinds import rules
from . import counters
from .counters import Counts
from .entities import ENTERS, Cause, Entity
from .event_loop import EventLoop
from .parts import Held, Part
from .randomness import stream, uniforms


class Routing(NamedTuple):
    """What a router did with one entity."""

    time: float
    size: float
    branch: int | None
    taken: bool


def upper_bounds(weights: Sequence[float]) -> list[float]:
    """The right-hand ends of the weights laid side by side from 0 to 1."""
    ends = list(accumulate(weights))
    return [end / ends[-1] for end in ends]


class RouterPart(Part):
    """By itself it deals in turn or by chance. For any other policy, a feature sets `choose`."""

    handles = {"policy", "caption"}

    def __init__(self, run: EventLoop, name: Hashable) -> None:
        super().__init__(run, name)
        self.branches: list[Part] = []
        self.accepted: list[int] = []  # By branch.
        self.let_through = 0  # While it had no branches.
        self.bytes = 0.0
        self.turn = -1
        self.choose: Callable[[Entity], int | None] | None = None  # A branch, or None if none will do.
        self.history: list[Routing] | None = None if run.journal is None else []
        self.rng = stream(run.streams, name)
        self.uniforms = uniforms(self.rng)

    def link(self, outputs: Sequence[Part]) -> None:
        self.accepted += [0] * (len(outputs) - len(self.branches))
        self.branches = list(outputs)

    def configure(self, settings: kinds.Router) -> None:
        self.settings = settings

    def set_weights(self, weights: list[float]) -> None:
        """Take up the weights of its branches, and lay out all its choices to come."""
        self.weights = weights
        self.choices: Iterator[int]
        if self.settings.rule is rules.WEIGHTED:
            self.choices = map(partial(bisect_right, upper_bounds(weights)), self.uniforms)
        elif self.settings.rule is rules.RANDOM:
            self.choices = (int(uniform * len(weights)) for uniform in self.uniforms)
        else:
            self.choices = self._turns()

    def _turns(self) -> Iterator[int]:
        while True:
            self.turn = (self.turn + 1) % len(self.branches)
            yield self.turn

    def accept(self, entity: Entity, now: float, sender: Part) -> bool:
        if self.journal is not None:
            self.journal.append((now, entity, ENTERS, self))
        self.sender = sender
        if not self.branches:
            choice = None
            taken = self.output.accept(entity, now, self)
            self.let_through += 1
        elif (choice := next(self.choices) if self.choose is None else self.choose(entity)) is None:
            taken = False
            self.drop(entity, now, Cause.BUFFER, self)
        elif taken := self.branches[choice].accept(entity, now, self):
            self.accepted[choice] += 1
        if taken:
            self.bytes += entity.size
        if self.history is not None:
            self.history.append(Routing(now, entity.size, choice, taken))
        return taken

    @property
    def passed(self) -> int:
        return self.let_through + sum(self.accepted)

    def totals(self, now: float, held: Held) -> Counts:
        totals: Counts = {counters.PASSED: self.passed, counters.DROPPED: self.dropped}
        for branch, count in zip(self.branches, self.accepted, strict=True):
            totals[counters.taken_by(branch.name)] = count
        return totals
