"""The router: it divides traffic, in no time and holding nothing."""

from __future__ import annotations

import math
import re
from collections.abc import Hashable
from fractions import Fraction
from itertools import accumulate
from typing import TYPE_CHECKING, Any

from ..model import kinds
from .entities import ENTERS, Cause, Entity
from .parts import Held, Part
from .policies import chooser, weighted
from .randomness import stream, uniforms
from .records import RouterHistory
from .ways import Way

if TYPE_CHECKING:
    from .event_loop import Clock
    from .queue import Queue
    from .server import Holder


def upper_bounds(weights: list[float]) -> list[float]:
    """The right-hand ends of the weights laid side by side from 0 to 1."""
    ends = list(accumulate(weights))
    return [end / ends[-1] for end in ends]


def as_whole_numbers(weights: list[float]) -> list[int]:
    """The same ratios, in numbers that add up without rounding.

    >>> as_whole_numbers([0.1, 0.2, 0.3])
    [1, 2, 3]
    """
    ratios = [Fraction(weight / max(weights)).limit_denominator(10**9) for weight in weights]
    common = math.lcm(*(ratio.denominator for ratio in ratios))
    return [int(ratio * common) for ratio in ratios]


class Router(Part, RouterHistory):
    def __init__(self, clock: Clock, name: Hashable) -> None:
        super().__init__(clock, name)
        self.bounds: list[float] = []
        self.branches: list[Part] = []
        self.weights: list[float] = []
        self.open: list[int] = []
        self.ways: list[Way] = []
        self.accepted: list[int] = []
        self.let_through = 0  # While it had no branches.
        self.bytes, self.turn = 0.0, -1
        self.history = None if clock.journal is None else []
        self.rng = stream(clock.streams, name)
        self.uniforms = uniforms(self.rng)

    def configure(self, settings: kinds.Router) -> None:
        if not hasattr(self, "settings") or settings.policy != self.settings.policy:
            self.choose = chooser(settings.policy)
            self._refill()
        self.settings: kinds.Router = settings

    def set_branches(self, branches: list[Part], weights: list[float]) -> None:
        if (branches, weights) != (self.branches, self.weights):
            self.accepted += [0] * (len(branches) - len(self.branches))
            self.branches, self.weights, self.bounds = branches, weights, upper_bounds(weights)
            self._refill()

    def _refill(self) -> None:
        self.tokens = list(self.weights)
        self.whole_weights = as_whole_numbers(self.weights)
        self.credit = [0] * len(self.weights)
        self.dealt = weighted(self)

    def accept(self, entity: Entity, now: float, sender: Part) -> bool:
        if self.journal is not None:
            self.journal.append((now, entity, ENTERS, self))
        self.sender = sender
        if not self.branches:
            choice, taken = None, self.output.accept(entity, now, self)
            self.let_through += 1
        elif (choice := next(self.dealt) if self.choose is None else self.choose(self, entity)) is None:
            taken = False
            self.drop(entity, now, self, Cause.BUFFER)
        elif taken := self.branches[choice].accept(entity, now, self):
            self.accepted[choice] += 1
        if taken:
            self.bytes += entity.size
        if self.history is not None:
            self.history.append((now, entity.size, choice, taken))
        return taken

    def keep(self, entity: Entity, now: float, full: Queue) -> Holder | None:
        """The choice of branch stands, and whatever sent the entity here holds it."""
        return self.sender.keep(entity, now, full)

    def onward(self, open_only: bool) -> list[Part]:
        if not self.branches:
            return [self.output]
        return [self.branches[i] for i in self.open] if open_only else self.branches

    def open_branches(self) -> None:
        """After any change to the model: note which branches it may choose."""
        closes = self.settings.rule.closes_branches
        self.open = [i for i, weight in enumerate(self.weights) if weight or not closes]

    def survey(self) -> None:
        """Once every router has done that: find where the branches lead, if the policy looks."""
        self.ways = [] if self.settings.rule.blind else [Way(self, branch) for branch in self.branches]

    @property
    def shares(self) -> dict[Hashable, float]:
        """Each branch's fraction of what was accepted. All are 0 until something has been."""
        total = sum(self.accepted) or 1
        return {
            branch.name: count / total for branch, count in zip(self.branches, self.accepted, strict=True)
        }

    @property
    def passed(self) -> int:
        return self.let_through + sum(self.accepted)

    @property
    def packets(self) -> int:
        return self.passed

    @property
    def caption(self) -> str:
        """The `caption` format filled in: %p packets passed, %l their length, %d dropped, %% a %."""
        form = self.settings.caption
        if form is None:
            form = "classified %p pk (%l)" if self.settings.rule.tokens else "passed %p"
        fields = {"%p": self.passed, "%l": f"{self.bytes:.0f} B", "%d": self.dropped, "%%": "%"}
        return re.sub("%[pld%]", lambda match: str(fields[match[0]]), form)

    def totals(self, now: float, held: Held) -> dict[Any, float]:
        totals: dict[Any, float] = {"passed": self.passed, "dropped": self.dropped}
        return totals | {("to", b.name): count for b, count in zip(self.branches, self.accepted, strict=True)}
