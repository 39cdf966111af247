"""Those who wait give up when their patience runs out."""

from __future__ import annotations

from heapq import heappush
from typing import TYPE_CHECKING

from ...model.distributions import Distribution
from ..entities import Cause, Entity
from ..randomness import Variates, stream
from . import holding as stalling
from .replays import own_time

if TYPE_CHECKING:
    from ..queue import Queue


class Patience:
    """Everyone in a queue's line has a deadline on the calendar, until their service first begins."""

    def __init__(self, queue: Queue, law: Distribution) -> None:
        self.queue = queue
        self.name = queue.name
        self.calendar = queue.clock.calendar
        self.deadlines = queue.deadlines
        self.rng = stream(queue.clock.streams, queue.name, "patience")
        self._draw_from(law)
        for entity in queue.waiting:  # In mid-run, their patience counts from now.
            if queue.scheduler is None or not entity.earlier_work:
                self._set_deadline(entity, queue.clock.now + self._draw_for(entity))

    def _draw_from(self, law: Distribution) -> None:
        self.law = law
        self.draws = Variates(law, self.rng, f"{self.queue.settings.title}: patience").one_by_one()

    def _draw_for(self, entity: Entity) -> float:
        if self.queue.rows:
            return own_time(entity, self.law, self.queue.rows[entity.source])
        return self.law.scale * next(self.draws)

    def set_law(self, law: Distribution) -> None:
        """What remains of everyone's patience is stretched, so that a new mean takes hold at once."""
        if law.mean != self.law.mean:
            self.calendar.stretch(self, self.queue.clock.now, law.mean / self.law.mean)
        if law.source != self.law.source:
            self._draw_from(law)
        self.law = law

    def stop(self) -> None:
        """From now on nobody gives up."""
        self.calendar.remove(self)
        self.deadlines.clear()

    def begin(self, entity: Entity, now: float) -> None:
        """One who is served at once draws too, so that the others' patience does not depend on that."""
        patience = self._draw_for(entity)
        if self.queue.scheduler is not None and entity not in self.queue.scheduler.serving:
            self._set_deadline(entity, now + patience)

    def _set_deadline(self, entity: Entity, time: float) -> None:
        self.deadlines[entity] = ticket = next(self.calendar.deadline_tickets)
        heappush(self.calendar.heap, (time, ticket, self, entity))

    def fire(self, entity: Entity, now: float) -> None:
        """An entity walks out of the line."""
        queue, wait = self.queue, now - entity.arrived
        assert queue.scheduler is not None
        del self.deadlines[entity]
        queue.scheduler.withdraw(entity)
        entity.waited += wait
        queue.other_waiting += wait
        queue.abandoned += 1
        queue.abandoned_waiting += wait
        queue.lose(entity, now, queue, Cause.ABANDONED)
        if queue.held:
            stalling.settle(queue, now)
