"""Stations that tell their customers apart, interrupt them or lose them, or whose servers can stop.

A plain station draws a service time when the service begins, and needs none of this. Here it is drawn on
arrival, so a customer needs the same service under every discipline.
"""

from __future__ import annotations

import math
from collections import Counter
from heapq import heappush
from typing import TYPE_CHECKING

from ...model.structure.classes import Paces
from ..calendar import Event
from ..entities import ENTERS, RETURNS, Entity
from ..generator import ROUNDING, Generator
from ..lines import FairFinish, Line, Ranked, by_priority

if TYPE_CHECKING:
    from ..queue import Queue
    from ..server import Server


class Scheduler:
    """Whenever a server is free it takes the next in `line`, and serves that one to the end."""

    def __init__(self, queue: Queue, line: Line, paces: Paces | None) -> None:
        self.queue = queue
        self.line = line
        self.paces = paces
        self.servers = queue.servers
        self.calendar = queue.clock.calendar
        self.journal = queue.journal
        self.deadlines = queue.deadlines
        self.serving: dict[Entity, None] = {}
        self.waiting = 0  # As `len(line)`, which is slower.
        # Where each class has room of its own: how many of its places are in use.
        self.placed = None if queue.class_places is None else Counter[Generator]()

    # Admission.

    def has_room(self, entity: Entity | None) -> bool:
        """Whether there is a waiting place for this entity, or a free server."""
        queue = self.queue
        if entity is None or self.placed is None:
            has_place = self.waiting < queue.places
        else:
            has_place = self.placed[entity.source] < queue.places_for(entity)
        return has_place or any(server.inside < server.count for server in self.servers)

    def admit(self, entity: Entity, now: float) -> None:
        """Take in one for whom there is room."""
        entity.turn = self.queue.offered
        entity.earlier_wait = entity.earlier_work = 0.0
        entity.left = entity.length = math.nan if self.paces is None else self.servers[0].length_for(entity)
        self.wait(entity, now)
        self.arrange(now)

    def wait(self, entity: Entity, now: float) -> None:
        """Put an entity in the line."""
        self.line.add(entity)
        self.waiting += 1
        if self.placed is not None:
            self.placed[entity.source] += 1

    def withdraw(self, entity: Entity) -> None:
        """Take an entity out of the line, unserved."""
        self.line.remove(entity)
        self.waiting -= 1
        if self.placed is not None:
            self.placed[entity.source] -= 1

    # Service.

    def rearrange(self, now: float) -> None:
        """Go on after servers have come or gone."""
        if isinstance(self.line, Ranked) and isinstance(self.line.rank, FairFinish):
            self.line.rank.retune(now)
        self.arrange(now)

    def arrange(self, now: float) -> None:
        """Give every free server the next in line."""
        for server in self.servers:
            while self.waiting and server.inside < server.count:
                self._serve_next(server, now)

    def _serve_next(self, server: Server, now: float) -> None:
        entity = self.line.take()
        self.waiting -= 1
        if self.placed is not None:
            self.placed[entity.source] -= 1
        if self.paces is None and math.isnan(entity.left):
            entity.left = entity.length = server.length_for(entity)
        self.seat(entity, server, now)
        if self.journal is not None:
            self.journal.append((now, entity, ENTERS, server))

    def pace(self, server: Server, entity: Entity) -> float:
        """How many times as long as the first server this one would take."""
        if self.paces and server.name in self.paces:
            return self.paces[str(server.name)][entity.source.name]
        return 1.0

    def seat(self, entity: Entity, server: Server, now: float) -> None:
        """Begin or resume a service."""
        if self.deadlines and entity in self.deadlines:
            self.calendar.cancel(self.deadlines.pop(entity))
        server.inside += 1
        self.serving[entity] = None
        entity.server = server
        entity.started = now
        entity.due = now + (entity.left * self.pace(server, entity) if self.paces else entity.left)
        entity.ticket = next(server.tickets)
        heappush(server.heap, (entity.due, entity.ticket, server, entity))

    def take_over(self, end: Event) -> None:
        """Look after a service that began before there was a scheduler."""
        assert end.entity is not None
        end.entity.server = end.part
        end.entity.ticket = end.ticket
        end.entity.due = end.time
        self.serving[end.entity] = None

    def finish(self, entity: Entity, now: float) -> None:
        """End a service. The server then passes the entity on."""
        server = entity.server
        del self.serving[entity]
        server.inside -= 1
        self.close_visit(entity, entity.started - entity.arrived, now - entity.started)
        if self.waiting and server.inside < server.count:
            self._serve_next(server, now)

    def interrupt(self, entity: Entity, now: float) -> None:
        """Take an entity off its server, with the service that it still needs in `left`."""
        entity.left = self.left_of(entity, now)
        self.calendar.cancel(entity.ticket)
        del self.serving[entity]
        entity.server.inside -= 1
        self.book(entity, entity.started - entity.arrived, now - entity.started, now)

    def interrupt_all(self, now: float) -> None:
        for entity in list(self.serving):
            self.interrupt(entity, now)

    def left_of(self, entity: Entity, now: float) -> float:
        """The service that an entity at this station still needs."""
        if entity not in self.serving:
            return entity.left
        return (entity.due - now) / self.pace(entity.server, entity)

    # The accounts. A visit's waiting and work go to its server's figures only when the visit is over.

    def book(self, entity: Entity, wait: float, work: float, now: float) -> None:
        """Enter an entity's times up to now, in mid-visit, and begin to count its next ones."""
        entity.waited += wait
        entity.earlier_wait += wait
        entity.earlier_work += work
        entity.arrived = entity.started = now
        self.queue.other_waiting += wait
        entity.server.other_work += work
        entity.source.account.worked += work

    def close_visit(self, entity: Entity, wait: float, work: float) -> None:
        """Enter an entity's last times, and move those that were booked earlier to its server."""
        server = entity.server
        entity.waited += wait
        server.served += 1
        server.waited += entity.earlier_wait + wait
        server.worked += entity.earlier_work + work
        server.other_work -= entity.earlier_work
        self.queue.other_waiting -= entity.earlier_wait
        entity.source.account.worked += work


class Preempting(Scheduler):
    """Nobody is served while one of a lower rank waits. An interrupted service resumes where it stopped."""

    line: Ranked

    def has_room(self, entity: Entity | None) -> bool:
        if Scheduler.has_room(self, entity):
            return True
        # A class with room of its own is not shut out by another's. The one displaced gets back in.
        if entity is None or self.placed is None or self.line.rank is not by_priority:
            return False
        return self._outranked(by_priority(entity), self.queue.clock.now) is not None

    def arrange(self, now: float) -> None:
        for server in self.servers:
            while self.waiting and server.inside < server.count:
                self._serve_next(server, now)
        while self.waiting and (worst := self._outranked(self.line.heap[0][0], now)) is not None:
            self.interrupt(worst, now)
            self.wait(worst, now)
            if self.journal is not None:
                self.journal.append((now, worst, RETURNS, self.queue))
            self._serve_next(worst.server, now)

    def _outranked(self, rank: float, now: float) -> Entity | None:
        """Of those in service with a rank above this one, the highest, and among equals the latest."""
        worst: Entity | None = None
        for entity in self.serving:
            own = entity.source.rank if self.line.rank is by_priority else self.left_of(entity, now)
            is_worse = own > rank or (own == rank and worst is not None and entity.turn > worst.turn)
            if not is_worse or entity.due <= now * ROUNDING:  # One who is just finishing is left to finish.
                continue
            if entity.server.inside <= entity.server.count or not self._is_the_last_for_its_server(entity):
                worst = entity
                rank = own
        return worst

    def _is_the_last_for_its_server(self, entity: Entity) -> bool:
        """Where there are servers too many, those that will be free first take nobody new."""
        server, end = entity.server, (entity.due, entity.ticket)
        sooner = sum(one.server is server and (one.due, one.ticket) < end for one in self.serving)
        return bool(sooner < server.inside - server.count)
