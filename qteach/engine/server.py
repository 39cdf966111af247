"""Servers and delays, which hold each entity for a drawn time."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from heapq import heappush
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..model import kinds
from ..model.distributions import Distribution
from ..model.structure.classes import no_value_for
from .entities import ENTERS, HELD, Entity
from .features import holding as stalling
from .features.replays import own_time
from .parts import Held, Part, Timed
from .randomness import Variates, stream

if TYPE_CHECKING:
    from .event_loop import Clock
    from .features.scheduling import Scheduler
    from .queue import Queue


class ClassDraws(NamedTuple):
    law: Distribution
    rng: np.random.Generator
    draws: Iterator[float]


@dataclass
class Stops:
    """A server's or delay's time stalled, and a server's time on duty."""

    may_stall: bool = False
    stalled: float = 0.0  # For how long it kept those that it has let go.
    counts_duty: bool = False
    duty: float = 0.0  # Until `since`. From then, `level` have been on duty.
    since: float = 0.0
    level: int = 0

    def duty_at(self, now: float) -> float:
        return self.duty + self.level * (now - self.since)


class Holder(Timed):
    """A server or a delay."""

    inside: int = 0

    def __init__(self, clock: Clock, name: Hashable) -> None:
        super().__init__(clock, name)
        self.inside = self.served = 0
        self.worked = self.waited = 0.0  # Summed over those served.
        self.other_work = 0.0  # Work that is over, on entities that it has not finished.
        self.kept: dict[Entity, Queue] = {}  # Those that it has finished, with the full queue of each.
        self.stops = Stops()  # Kept apart, as Python reads an object's fields slower once it has thirty.

    def keep(self, entity: Entity, now: float, full: Queue) -> Holder:
        self.inside += 1
        self.kept[entity] = full
        entity.arrived = now
        if self.journal is not None:
            self.journal.append((now, entity, HELD, self))
        return self

    def release(self, entity: Entity, now: float) -> Queue | None:
        """Let go of an entity that it has kept. A server says which station can now move."""
        del self.kept[entity]
        self.inside -= 1
        stay = now - entity.arrived  # It is neither service nor delay, so it counts as waiting.
        entity.waited += stay
        self.waited += stay
        self.stops.stalled += stay
        return None

    def totals(self, now: float, held: Held) -> dict[Any, float]:
        area = self.worked + self.other_work
        for entity in held.get(self, ()):
            area += now - entity.started
        totals = {
            "served": self.served,
            "worked": self.worked,
            "waited": self.waited,
            "busy area": area,
            "dropped": self.dropped,
        }
        if self.stops.may_stall:
            totals["stalled"] = self.stops.stalled
            totals["stalled area"] = self.stops.stalled + sum(now - entity.arrived for entity in self.kept)
        return totals


class Server(Holder):
    queue: Queue

    def __init__(self, clock: Clock, name: Hashable) -> None:
        super().__init__(clock, name)
        self.tickets = self.calendar.service_tickets
        self.ledger = clock.ledger
        self.scheduler: Scheduler | None = None  # Its queue's.
        self.class_draws: dict[Hashable, ClassDraws] = {}
        self.can_stop = False  # Whether its station's servers can stall or go off duty, or let others in.

    def configure(self, settings: kinds.Server) -> None:
        self.settings = settings
        self.count = (
            settings.count if settings.schedule is None else int(settings.schedule.at(self.clock.now))
        )
        self._count_working()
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

    def _count_working(self) -> None:
        self.working = max(self.count - len(self.kept), 0)  # On duty, and not stalled.

    def follow(self, count: float) -> None:
        """Take up a schedule's count. A server too many first finishes its customer."""
        self.count = int(count)
        self._count_working()
        stalling.settle(self.queue, self.clock.now)

    def keep(self, entity: Entity, now: float, full: Queue) -> Holder:
        super().keep(entity, now, full)
        self._count_working()
        return self

    def release(self, entity: Entity, now: float) -> Queue:
        super().release(entity, now)
        self._count_working()
        return self.queue

    @property
    def busy(self) -> int:
        """How many of its servers are at work on a customer."""
        served = self.inside - len(self.kept)
        return min(served, self.working) if self.queue.settings.rule.shares else served

    def is_stuck(self, now: float) -> bool:
        """Whether it will finish nobody until it can let one go."""
        schedule = self.settings.schedule
        if len(self.kept) < (self.count if schedule is None else schedule.peak_from(now)):
            return False
        return not self.busy

    def note_duty(self, now: float) -> None:
        """After a change: count the time of those on duty, and of those who stay on to finish."""
        stops = self.stops
        stops.duty = stops.duty_at(now)
        stops.since = now
        stops.level = max(self.count, self.busy + len(self.kept))

    def totals(self, now: float, held: Held) -> dict[Any, float]:
        totals = super().totals(now, held)
        if self.stops.counts_duty:
            totals["duty area"] = self.stops.duty_at(now)
        return totals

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
        if entity.source in self.rows:
            times = self.law if settings.class_times is None else settings.class_times[entity.source.name]
            return own_time(entity, times, self.rows[entity.source])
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
            if self.can_stop:
                stalling.end_service(self, entity, now)
            else:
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
    takes_time = True

    def __init__(self, clock: Clock, name: Hashable) -> None:
        super().__init__(clock, name)
        self.is_pause = False  # Whether it lies between a link for the lost and a queue.
        self.pausing: dict[Entity, None] = {}  # Those who came that way. Their time here is waiting.
        self.paused = 0.0  # Summed over those who have left.

    def configure(self, settings: kinds.Delay) -> None:
        self.tickets = self.calendar.delay_tickets
        self.set_law(settings.time, settings.title)

    def accept(self, entity: Entity, now: float, sender: Part) -> bool:
        self.inside += 1
        entity.started = now
        if self.is_pause and entity.diverted is not None:
            self.pausing[entity] = None
        if self.rows:
            duration = own_time(entity, self.law, self.rows[entity.source])
        else:
            duration = self.scale * next(self.draws)
        heappush(self.heap, (now + duration, next(self.tickets), self, entity))
        if self.journal is not None:
            self.journal.append((now, entity, ENTERS, self))
        return True

    def onward(self, open_only: bool) -> list[Part]:
        return [self.output]

    @property
    def length(self) -> int:
        """Those whom it keeps count at the station that they wait for."""
        return self.inside - len(self.kept)

    def fire(self, entity: Entity, now: float) -> None:
        """Let an entity out."""
        self.inside -= 1
        self.served += 1
        self.worked += now - entity.started
        if self.is_pause and entity in self.pausing:
            del self.pausing[entity]
            entity.waited += now - entity.started
            self.paused += now - entity.started
        self.output.accept(entity, now, self)

    def totals(self, now: float, held: Held) -> dict[Any, float]:
        totals = super().totals(now, held)
        if self.stops.may_stall:  # It has no queue to count that waiting.
            totals["waiting area"] = totals["stalled area"]
        if self.is_pause:
            totals["paused area"] = self.paused + sum(now - entity.started for entity in self.pausing)
        return totals
