"""Processor sharing: n entities on c servers each get c/n of a server, but never more than a whole one."""

from __future__ import annotations

import math
from heapq import heappop, heappush
from typing import TYPE_CHECKING

from ..entities import ENTERS, Entity, Service
from ..lines import FirstInFirstOut
from .scheduling import Scheduler

if TYPE_CHECKING:
    from ..queue import Queue
    from ..server import Server


class Sharing(Scheduler):
    """Everyone's service goes on at one rate, so one running total stands for them all.

    An entity is done when that total has grown by its length, so the order of finishing never changes. A
    heap keeps that order, and only its first is on the calendar.
    """

    def __init__(self, queue: Queue) -> None:
        super().__init__(queue, FirstInFirstOut(), paces={})
        (self.server,) = queue.servers
        self.heap: list[tuple[float, int, Entity]] = []  # By their goals.
        self.share = 1.0  # Of a server, for each entity.
        self.ticket: int | None = None
        # The progress: the service and the waiting that one would have had from when the station was last
        # empty until `since`.
        self.served = self.waited = self.since = 0.0

    def _catch_up(self, now: float) -> None:
        if self.heap:
            elapsed = now - self.since
            self.served += elapsed * self.share
            self.waited += elapsed - elapsed * self.share
        else:
            self.served = self.waited = 0.0
        self.since = now

    def has_room(self, entity: Entity | None) -> bool:
        """There is room for as many as could wait or be served under any other discipline."""
        if entity is None or self.placed is None:
            return len(self.heap) < self.queue.places + self.server.working
        return self.placed[entity.source] < self.queue.places_for(entity) + self.server.working

    def admit(self, entity: Entity, now: float) -> None:
        entity.turn = self.queue.offered
        entity.earlier_wait = entity.earlier_work = 0.0
        entity.left = entity.length = self.server.length_for(entity)
        self.seat(entity, self.server, now)
        if self.journal is not None:
            self.journal.append((now, entity, ENTERS, self.server))
        self.arrange(now)

    def wait(self, entity: Entity, now: float) -> None:
        """Nobody stands in line. One who did so under an earlier discipline has that time booked."""
        self.seat(entity, self.server, now)
        self.book(entity, now - entity.arrived, 0.0, now)
        if self.journal is not None:
            self.journal.append((now, entity, ENTERS, self.server))

    def seat(self, entity: Entity, server: Server, now: float) -> None:
        self._catch_up(now)
        if self.deadlines and entity in self.deadlines:
            self.calendar.cancel(self.deadlines.pop(entity))
        entity.server = server
        entity.started = now
        entity.served_mark = self.served
        entity.waited_mark = self.waited
        entity.goal = self.served + entity.left
        heappush(self.heap, (entity.goal, entity.turn, entity))
        self.serving[entity] = None
        if self.placed is not None:
            self.placed[entity.source] += 1
        server.inside += 1

    def rearrange(self, now: float) -> None:
        self._catch_up(now)
        self.arrange(now)

    def arrange(self, now: float) -> None:
        """Put the next to finish on the calendar, in place of whoever was there."""
        if self.ticket is not None:
            self.calendar.cancel(self.ticket)
            self.ticket = None
        if self.heap:
            server = self.server
            crowd = len(self.serving)
            self.share = server.working / crowd if crowd > server.working else 1.0
            if not server.working:
                return
            goal, _, entity = self.heap[0]
            due = now + (goal - self.served) / self.share if goal > self.served else now
            self.ticket = next(server.tickets)
            heappush(server.heap, (due, self.ticket, server, entity))

    def finish(self, entity: Entity, now: float) -> None:
        self._catch_up(now)
        heappop(self.heap)
        del self.serving[entity]
        if self.placed is not None:
            self.placed[entity.source] -= 1
        self.server.inside -= 1
        self.close_visit(entity, self.waited - entity.waited_mark, self.served - entity.served_mark)
        self.ticket = None
        self.arrange(now)

    def interrupt_all(self, now: float) -> None:
        self.book_all(now)
        for entity in self.serving:
            entity.left = self.left_of(entity, now)
        self.serving.clear()
        self.heap.clear()
        self.server.inside = len(self.server.kept)
        self.arrange(now)

    def left_of(self, entity: Entity, now: float) -> float:
        return max(entity.goal - self.served - (now - self.since) * self.share, 0.0)

    def services(self, now: float) -> list[Service]:
        """Everyone here, with when each would be done if nobody came or went."""
        if not self.share:
            return [Service(one, one.started, math.inf) for one in self.serving]
        return [Service(one, one.started, now + self.left_of(one, now) / self.share) for one in self.serving]

    def book_all(self, now: float) -> None:
        """Bring everyone's times up to now. The progress is left alone, so that no event moves."""
        elapsed = now - self.since
        served = self.served + elapsed * self.share
        waited = self.waited + (elapsed - elapsed * self.share)
        for entity in self.serving:
            self.book(entity, waited - entity.waited_mark, served - entity.served_mark, now)
            entity.served_mark = served
            entity.waited_mark = waited
