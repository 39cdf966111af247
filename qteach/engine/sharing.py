"""Processor sharing: n entities on c servers each get c/n of a server, but never more than a whole one."""

from __future__ import annotations

from heapq import heappop, heappush
from typing import TYPE_CHECKING, NamedTuple

from .entities import ENTERS, Entity, Service
from .lines import FirstInFirstOut
from .scheduling import Scheduler

if TYPE_CHECKING:
    from .admission import Queue
    from .service import Server


class Progress(NamedTuple):
    """What one who had been here since the station was last empty would have had, of each kind of time."""

    served: float
    waited: float


class Sharing(Scheduler):
    """Everyone's service goes on at one rate, so one running total stands for them all.

    An entity is done when that total has grown by its length, so the order of finishing never changes. A
    heap keeps that order, and only its first is on the calendar.
    """

    def __init__(self, queue: Queue) -> None:
        super().__init__(queue, FirstInFirstOut(), paces={})
        (self.server,) = queue.servers
        self.heap: list[tuple[float, int, Entity]] = []  # At what progress each is done.
        self.progress = Progress(0.0, 0.0)
        self.since = 0.0  # When it had made that progress.
        self.ticket: int | None = None

    @property
    def share(self) -> float:
        """Of a server, for each entity."""
        return self.server.count / max(len(self.heap), self.server.count)

    def progress_at(self, now: float) -> Progress:
        if not self.heap:
            return Progress(0.0, 0.0)
        elapsed = now - self.since
        served = elapsed * self.share
        return Progress(self.progress.served + served, self.progress.waited + (elapsed - served))

    def _catch_up(self, now: float) -> None:
        self.progress = self.progress_at(now)
        self.since = now

    def has_room(self, entity: Entity | None) -> bool:
        """There is room for as many as could wait or be served under any other discipline."""
        if entity is None or self.queue.class_places is None:
            return len(self.heap) < self.queue.places + self.server.count
        return self.placed[entity.source.name] < self.queue.places_for(entity) + self.server.count

    def wait(self, entity: Entity, now: float) -> None:
        """Nobody stands in line. One who did so under an earlier discipline has that time booked."""
        if entity.arrived < now:
            self.book(entity, self.server, now - entity.arrived, 0.0, now)
        self.seat(entity, self.server, now)
        if self.journal is not None:
            self.journal.append((now, entity, ENTERS, self.server))

    def seat(self, entity: Entity, server: Server, now: float) -> None:
        self._catch_up(now)
        entity.started = now
        entity.reading = self.progress
        entity.seat = done = self.progress.served + entity.left
        heappush(self.heap, (done, entity.turn, entity))
        self.serving[entity] = None
        self.placed[entity.source.name] += 1
        server.inside += 1

    def fill(self, now: float) -> None:
        """Put the next to finish on the calendar, in place of whoever was there."""
        if self.ticket is not None:
            self.calendar.cancel(self.ticket)
            self.ticket = None
        if self.heap:
            done, _, entity = self.heap[0]
            self.ticket = next(self.server.tickets)
            due = now + max(done - self.progress.served, 0.0) / self.share
            self.calendar.add((due, self.ticket, self.server, entity))

    def finish(self, entity: Entity, server: Server, now: float) -> None:
        self._catch_up(now)
        self.ticket = None
        heappop(self.heap)
        self._unseat(entity, now)
        self.count_as_served(entity, server)
        self.fill(now)

    def interrupt_all(self, now: float) -> None:
        self._catch_up(now)
        for entity in list(self.serving):
            entity.left = self.left_of(entity, now)
            self._unseat(entity, now)
        self.heap.clear()
        self.fill(now)

    def left_of(self, entity: Entity, now: float) -> float:
        return max(entity.seat - self.progress_at(now).served, 0.0)

    def _unseat(self, entity: Entity, now: float) -> None:
        del self.serving[entity]
        self.placed[entity.source.name] -= 1
        self.server.inside -= 1
        self._book_until(self.progress, entity, now)

    def server_of(self, entity: Entity) -> Server:
        return self.server

    def services(self, now: float) -> list[Service]:
        """Everyone here, with when each would be done if nobody came or went."""
        return [Service(one, one.started, now + self.left_of(one, now) / self.share) for one in self.serving]

    def book_all(self, now: float) -> None:
        """Bring everyone's times up to now. It changes no event."""
        progress = self.progress_at(now)
        for entity in self.serving:
            self._book_until(progress, entity, now)

    def _book_until(self, progress: Progress, entity: Entity, now: float) -> None:
        before: Progress = entity.reading
        self.book(entity, self.server, progress.waited - before.waited, progress.served - before.served, now)
        entity.reading = progress
