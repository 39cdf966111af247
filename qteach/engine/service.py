"""Servers and delays, which hold each entity for a drawn time."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from heapq import heappush
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..model import components
from ..model.classes import no_value_for
from ..model.distributions import Distribution
from .entities import ENTERS, Entity
from .parts import Held, Part, Timed
from .randomness import Variates, stream

if TYPE_CHECKING:
    from .admission import Queue
    from .clock import Clock
    from .scheduling import Scheduler


class ClassDraws(NamedTuple):
    law: Distribution
    rng: np.random.Generator
    draws: Iterator[float]


class Holder(Timed):
    """A server or a delay."""

    inside: int = 0

    def __init__(self, clock: Clock, name: Hashable) -> None:
        super().__init__(clock, name)
        self.inside = self.served = 0
        self.worked = self.waited = 0.0  # Summed over those served.
        self.other_work = 0.0  # Work that is over, on entities that it has not finished.

    def totals(self, now: float, held: Held) -> dict[Any, float]:
        area = self.worked + self.other_work
        for entity in held.get(self, ()):
            area += now - entity.started
        return {
            "served": self.served,
            "worked": self.worked,
            "waited": self.waited,
            "busy area": area,
            "dropped": self.dropped,
        }


class Server(Holder):
    queue: Queue

    def __init__(self, clock: Clock, name: Hashable) -> None:
        super().__init__(clock, name)
        self.tickets = self.calendar.service_tickets
        self.ledger = clock.ledger
        self.scheduler: Scheduler | None = None  # Its queue's.
        self.class_draws: dict[Hashable, ClassDraws] = {}

    def configure(self, settings: components.Server) -> None:
        self.settings = settings
        self.count = settings.count
        for name, law in (settings.class_times or {}).items():
            self._set_class_law(name, law)
        if settings.reads_customer:
            return
        if not hasattr(self, "law") or settings.time.source != self.law.source:
            self.started_before = self.served + self.inside  # Under an earlier distribution.
        self.set_law(settings.time, settings.title)
        while self.scheduler is None and self.inside < self.count and self.queue.waiting:
            self.inside += 1
            self.start(self.queue.waiting.take(), self.clock.now)

    def _set_class_law(self, name: str, law: Distribution) -> None:
        """Each class has a stream of its own, so that its times do not depend on the other classes."""
        old = self.class_draws.get(name)
        if old is not None and old.law.source == law.source:
            self.class_draws[name] = old._replace(law=law)
            return
        rng = old.rng if old else stream(self.clock.streams, self.name, f"class {name}")
        draws = Variates(law, rng, f"{self.settings.title}: service for {name!r}").one_by_one()
        self.class_draws[name] = ClassDraws(law, rng, draws)

    def length_for(self, entity: Entity) -> float:
        """Draw the time that it would take to serve an entity."""
        settings = self.settings
        if settings.speed is not None:
            return entity.size / settings.speed
        if settings.class_times is None:
            return self.scale * next(self.draws)
        if entity.source.name not in settings.class_times:
            raise no_value_for(settings.title, "service", entity.source.name)
        own = self.class_draws[entity.source.name]
        return own.law.scale * next(own.draws)

    def times_left(self, law: Distribution) -> float:
        """How many more services could start, if `law` were its distribution from now on."""
        if not hasattr(self, "law") or law.source != self.law.source:
            return law.supply
        return max(law.supply - (self.served + self.inside - self.started_before), 0)

    def surplus_ends(self) -> list[float]:
        """After `count` was lowered: when each server too many will finish and go."""
        if self.inside <= self.count:
            return []
        ends = sorted(event.time for event in self.calendar.events(self))
        return ends[: max(len(ends) - self.count, 0)]  # Under sharing there is only one, and none too many.

    def start(self, entity: Entity, now: float) -> None:
        """Begin a service, of a length that is drawn now."""
        entity.started = now
        heappush(self.heap, (now + self.scale * next(self.draws), next(self.tickets), self, entity))
        if self.journal is not None:
            self.journal.append((now, entity, ENTERS, self))

    def fire(self, entity: Entity, now: float) -> None:
        """End a service."""
        if self.scheduler is not None:
            self.scheduler.finish(entity, now)
            self.output.accept(entity, now, self)
            return
        if self.ledger is not None:
            entity.source.account.worked += now - entity.started
        wait = entity.started - entity.arrived
        entity.waited += wait
        self.waited += wait
        self.worked += now - entity.started
        self.served += 1
        # The next in line goes first, so an entity that is fed straight back finds its place free.
        waiting = self.queue.waiting
        if waiting and self.inside <= self.count:
            following = waiting.take()  # This is `start`, written out: a call would cost 4 % of a run.
            following.started = now
            heappush(self.heap, (now + self.scale * next(self.draws), next(self.tickets), self, following))
            if self.journal is not None:
                self.journal.append((now, following, ENTERS, self))
        else:
            self.inside -= 1
        self.output.accept(entity, now, self)


class Delay(Holder):
    def configure(self, settings: components.Delay) -> None:
        self.tickets = self.calendar.delay_tickets
        self.set_law(settings.time, settings.title)

    def accept(self, entity: Entity, now: float, sender: Part) -> bool:
        self.inside += 1
        entity.started = now
        heappush(self.heap, (now + self.scale * next(self.draws), next(self.tickets), self, entity))
        if self.journal is not None:
            self.journal.append((now, entity, ENTERS, self))
        return True

    def fire(self, entity: Entity, now: float) -> None:
        """Let an entity out."""
        self.inside -= 1
        self.served += 1
        self.worked += now - entity.started
        self.output.accept(entity, now, self)
