"""The queue: it lets an entity in, to a server or to its waiting line, or refuses it."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ..model import components, rules
from .entities import ENTERS, Cause, Entity
from .lines import AtRandom, FirstInFirstOut, LastInFirstOut, Line
from .parts import Held, Part
from .randomness import stream, uniforms

if TYPE_CHECKING:
    from .clock import Clock
    from .service import Server

NO_LIMIT = 2**29  # Python compares small whole numbers fastest.


class Queue(Part):
    def __init__(self, clock: Clock, name: Hashable) -> None:
        super().__init__(clock, name)
        self.waiting: Line = FirstInFirstOut()
        self.servers: list[Server] = []
        self.offered = self.refused = 0
        self.other_waiting = 0.0  # Waiting that is over, by entities that no server has finished.

    @cached_property
    def uniforms(self) -> Iterator[float]:
        """Its own random numbers."""
        return uniforms(stream(self.clock.streams, self.name))

    def configure(self, settings: components.Queue) -> None:
        self.places = NO_LIMIT if settings.waiting_places is None else settings.waiting_places
        line: Line = FirstInFirstOut()
        if settings.rule is rules.LIFO:
            line = LastInFirstOut()
        elif settings.rule is rules.RANDOM_ORDER:
            line = AtRandom(self.uniforms)
        for entity in self.waiting:
            line.add(entity)
        self.waiting = line

    def accept(self, entity: Entity, now: float, sender: Part) -> bool:
        self.offered += 1
        entity.arrived = now
        if not self.waiting:
            for server in self.servers:
                if server.inside < server.count:
                    if self.journal is not None:
                        self.journal.append((now, entity, ENTERS, self))
                    server.inside += 1
                    server.start(entity, now)
                    return True
        if len(self.waiting) < self.places:
            if self.journal is not None:
                self.journal.append((now, entity, ENTERS, self))
            self.waiting.add(entity)
            return True
        self.refused += 1
        sender.drop(entity, now, self, Cause.BUFFER)
        return False

    def has_room(self) -> bool:
        return len(self.waiting) < self.places or any(s.inside < s.count for s in self.servers)

    @property
    def inside(self) -> int:
        return len(self.waiting)

    @property
    def length(self) -> int:
        length = len(self.waiting)
        for server in self.servers:
            length += server.inside
        return length

    def totals(self, now: float, held: Held) -> dict[Any, float]:
        # The area under the queue's length is the time that everyone has spent in it, so far.
        area = self.other_waiting
        for entity in self.waiting:
            area += now - entity.arrived
        for server in self.servers:
            area += server.waited
            for entity in held.get(server, ()):
                area += entity.started - entity.arrived
        return {
            "offered": self.offered,
            "refused": self.refused,
            "waiting area": area,
            "dropped": self.dropped,
        }
