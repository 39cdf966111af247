"""Stations that tell their customers apart, or interrupt them.

A plain station draws a service time when the service begins, and needs none of this. Here it is drawn on
arrival, so a customer needs the same service under every discipline.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Hashable
from typing import TYPE_CHECKING, NamedTuple

from ..model.classes import Paces
from .calendar import Event
from .entities import ENTERS, RETURNS, Entity
from .generator import ROUNDING
from .lines import Line, Ranked, by_priority

if TYPE_CHECKING:
    from .admission import Queue
    from .service import Server


class Seat(NamedTuple):
    """Where an entity is being served, and the event that will end that."""

    server: Server
    ticket: int
    due: float


class Scheduler:
    """Whenever a server is free it takes the next in `line`, and serves that one to the end."""

    def __init__(self, queue: Queue, line: Line, paces: Paces | None) -> None:
        self.queue = queue
        self.line = line
        self.paces = paces
        self.servers = queue.servers
        self.calendar = queue.clock.calendar
        self.journal = queue.journal
        self.ledger = queue.clock.ledger
        self.serving: dict[Entity, None] = {}
        self.placed: dict[Hashable, int] = defaultdict(int)  # The waiting places in use, by class.

    # Admission.

    def has_room(self, entity: Entity | None) -> bool:
        """Whether there is a free server, or a waiting place for this entity."""
        if self._free_server() is not None:
            return True
        if entity is None or self.queue.class_places is None:
            return len(self.line) < self.queue.places
        return self.placed[entity.source.name] < self.queue.places_for(entity)

    def admit(self, entity: Entity, now: float) -> None:
        """Take in one for whom there is room."""
        entity.turn = self.queue.offered
        entity.earlier_wait = entity.earlier_work = 0.0
        entity.length = math.nan if self.paces is None else self.servers[0].length_for(entity)
        entity.left = entity.length
        self.wait(entity, now)
        self.fill(now)

    def wait(self, entity: Entity, now: float) -> None:
        """Put an entity in the line."""
        self.line.add(entity)
        self.placed[entity.source.name] += 1

    # Service.

    def fill(self, now: float) -> None:
        """Give every free server the next in line."""
        while self.line and (server := self._free_server()) is not None:
            entity = self.line.take()
            self.placed[entity.source.name] -= 1
            if math.isnan(entity.left):
                entity.left = entity.length = server.length_for(entity)
            self.seat(entity, server, now)
            if self.journal is not None:
                self.journal.append((now, entity, ENTERS, server))

    def _free_server(self) -> Server | None:
        for server in self.servers:
            if server.inside < server.count:
                return server
        return None

    def pace(self, server: Server, entity: Entity) -> float:
        """How many times as long as the first server this one would take."""
        if self.paces and server.name in self.paces:
            return self.paces[str(server.name)][entity.source.name]
        return 1.0

    def seat(self, entity: Entity, server: Server, now: float) -> None:
        """Begin or resume a service."""
        server.inside += 1
        entity.started = now
        due = now + entity.left * self.pace(server, entity)
        ticket = next(server.tickets)
        entity.seat = Seat(server, ticket, due)
        self.serving[entity] = None
        self.calendar.add((due, ticket, server, entity))

    def take_over(self, end: Event) -> None:
        """Look after a service that began before there was a scheduler."""
        assert end.entity is not None
        end.entity.seat = Seat(end.part, end.ticket, end.time)
        self.serving[end.entity] = None

    def finish(self, entity: Entity, server: Server, now: float) -> None:
        """End a service. The server then passes the entity on."""
        self._unseat(entity, now)
        self.count_as_served(entity, server)
        self.fill(now)

    def interrupt(self, entity: Entity, now: float) -> None:
        """Take an entity off its server, with the service that it still needs in `left`."""
        entity.left = self.left_of(entity, now)
        self.calendar.cancel(entity.seat.ticket)
        self._unseat(entity, now)

    def interrupt_all(self, now: float) -> None:
        for entity in list(self.serving):
            self.interrupt(entity, now)

    def left_of(self, entity: Entity, now: float) -> float:
        """The service that an entity at this station still needs."""
        if entity not in self.serving:
            return entity.left
        return (entity.seat.due - now) / self.pace(entity.seat.server, entity)

    def _unseat(self, entity: Entity, now: float) -> None:
        del self.serving[entity]
        entity.seat.server.inside -= 1
        self.book(entity, entity.seat.server, entity.started - entity.arrived, now - entity.started, now)

    def server_of(self, entity: Entity) -> Server:
        """Of one who is being served."""
        return entity.seat.server

    # The accounts. A visit's waiting and work go to its server's figures only when the visit is over.

    def book(self, entity: Entity, server: Server, wait: float, work: float, now: float) -> None:
        """Enter an entity's times up to now, and begin to count its next ones."""
        entity.waited += wait
        entity.earlier_wait += wait
        entity.earlier_work += work
        entity.arrived = entity.started = now
        self.queue.other_waiting += wait
        server.other_work += work
        if self.ledger is not None:
            self.ledger.was_served(entity, work)

    def count_as_served(self, entity: Entity, server: Server) -> None:
        self.queue.other_waiting -= entity.earlier_wait
        server.other_work -= entity.earlier_work
        server.waited += entity.earlier_wait
        server.worked += entity.earlier_work
        server.served += 1


class Preempting(Scheduler):
    """Nobody is served while one of a lower rank waits. An interrupted service resumes where it stopped."""

    line: Ranked

    def has_room(self, entity: Entity | None) -> bool:
        if super().has_room(entity):
            return True
        # A class with room of its own is not shut out by another's. The one displaced gets back in.
        if entity is None or self.queue.class_places is None or self.line.rank is not by_priority:
            return False
        return self._outranked(by_priority(entity), self.queue.clock.now) is not None

    def fill(self, now: float) -> None:
        super().fill(now)
        while self.line and (worst := self._outranked(self.line.lowest_rank, now)) is not None:
            self.interrupt(worst, now)
            self.wait(worst, now)
            if self.journal is not None:
                self.journal.append((now, worst, RETURNS, self.queue))
            super().fill(now)

    def _outranked(self, rank: float, now: float) -> Entity | None:
        """The one in service with the highest rank, if that is above this one."""
        worst, highest = None, (rank, math.inf)
        for entity in self.serving:
            if entity.seat.due > now * ROUNDING:  # One who is just finishing is left to finish.
                entity.left = self.left_of(entity, now)
                standing = (self.line.rank(entity), entity.turn)
                if standing > highest:
                    worst, highest = entity, standing
        return worst
