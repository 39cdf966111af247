"""A closed system's source: its members think, come, and come again."""

from __future__ import annotations

from collections.abc import Hashable
from heapq import heappush
from typing import TYPE_CHECKING

from ..model import components
from ..model.distributions import Distribution
from .entities import ENTERS, Entity
from .generator import Generator
from .parts import Timed

if TYPE_CHECKING:
    from .clock import Clock


class Population(Generator):
    """Each thinker has an event on the calendar. Each coming is a new entity, so thinking is not inside."""

    def __init__(self, clock: Clock, name: Hashable) -> None:
        super().__init__(clock, name)
        clock.closed = True
        self.members = self.thinking = self.away = 0

    def configure(self, settings: components.Generator) -> None:
        assert isinstance(settings, components.Population)
        self._configure_class(settings)
        self.set_law(settings.time, settings.title)
        self.members = settings.members
        while self.thinking + self.away < self.members:
            self._think(self.clock.now)
        # Members too many go at once if they are thinking, and otherwise when they leave. They are taken in
        # the order in which they began, since taking the next to come would leave a lull.
        thinkers = sorted(event.ticket for event in self.calendar.events(self))
        for ticket in thinkers[: self.thinking + self.away - self.members]:
            self.calendar.cancel(ticket)
            self.thinking -= 1

    def rescale(self, old: Distribution, now: float) -> None:
        Timed.rescale(self, old, now)

    def _think(self, now: float) -> None:
        self.thinking += 1
        heappush(self.heap, (now + self.scale * next(self.draws), next(self.tickets), self, None))

    def fire(self, _: None, now: float) -> None:
        """A member has finished thinking. To share this with `Generator` would slow every open model."""
        self.thinking -= 1
        self.away += 1
        self.generated += 1
        self.clock.generated += 1
        member = Entity()
        member.number = self.clock.generated
        member.source = self
        member.born = now
        member.waited = 0.0
        member.diverted = None
        member.size = self.fixed_size or self.size.scale * next(self.sizes)
        if self.journal is not None:
            self.journal.append((now, member, ENTERS, self))
        self.output.accept(member, now, self)

    def take_back(self, now: float) -> None:
        self.away -= 1
        if self.thinking + self.away < self.members:
            self._think(now)
