"""A closed system's source: its members think, come, and come again."""

from __future__ import annotations

from collections.abc import Hashable
from heapq import heappush
from typing import TYPE_CHECKING

from ...model import kinds
from ...model.distributions import Distribution
from ..entities import ENTERS, Entity
from ..generator import Generator
from ..parts import Timed
from ..randomness import remainders, stream

if TYPE_CHECKING:
    from ..event_loop import Clock
    from ..queue import Queue


class Population(Generator):
    """Each thinker has an event on the calendar. Each coming is a new entity, so thinking is not inside."""

    def __init__(self, clock: Clock, name: Hashable) -> None:
        super().__init__(clock, name)
        clock.closed = True
        self.members = self.thinking = self.away = 0
        self.start_rng = stream(clock.streams, name, "start")
        self.first_tickets: list[int] = []  # Of the thinkers that `send_early` has not yet taken.

    def configure(self, settings: kinds.Generator) -> None:
        assert isinstance(settings, kinds.Population)
        self._configure_class(settings)
        self.set_law(settings.time, settings.title)
        self.members = settings.members
        for time in self._first_thoughts(max(self.members - self.thinking - self.away, 0)):
            self._think(self.clock.now + time)
        # Members too many go at once if they are thinking, and otherwise when they leave. They are taken in
        # the order in which they began, since taking the next to come would leave a lull.
        thinkers = sorted(event.ticket for event in self.calendar.events(self))
        for ticket in thinkers[: self.thinking + self.away - self.members]:
            self.calendar.cancel(ticket)
            self.thinking -= 1

    def rescale(self, old: Distribution, now: float) -> None:
        Timed.rescale(self, old, now)

    def _first_thoughts(self, count: int) -> list[float]:
        """New members are caught in mid-thought, as in a steady state. An exponential time has no middle."""
        if self.clock.starts_together or (self.law.is_gamma and self.law.scv == 1):
            return [self.scale * next(self.draws) for _ in range(count)]
        return list(remainders(self.law, self.start_rng, count).tolist())

    def _think(self, until: float) -> None:
        self.thinking += 1
        heappush(self.heap, (until, next(self.tickets), self, None))

    def send_early(self, queue: Queue) -> bool:
        if not self.thinking or not super().send_early(queue):
            return False
        if not self.first_tickets:
            self.first_tickets = [event.ticket for event in self.calendar.events(self)]
        self.calendar.cancel(self.first_tickets.pop())
        self.thinking -= 1
        self.away += 1
        return True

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
            self._think(now + self.scale * next(self.draws))
