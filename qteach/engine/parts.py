"""The moving parts. Each accepts entities, or has events on the calendar, or both."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable, Hashable, Iterator
from heapq import heapify, heappop, heappush
from typing import TYPE_CHECKING, Any

from ..model import components
from ..model.distributions import Distribution
from .randomness import Variates, stream, uniforms

if TYPE_CHECKING:
    from .clock import Clock

ENTERS, COMPLETES, DROPPED = "enters", "completes", "dropped"
# A line of the journal: time, entity, what happened, and where. For a drop, `where` refused it.
Move = tuple[float, "Entity", str, "Part"]


class Entity:
    __slots__ = ("arrived", "born", "number", "path", "size", "source", "started", "waited")
    number: int
    size: float
    born: float
    waited: float  # In all queues so far.
    arrived: float  # At its present queue.
    started: float  # Its present service or delay.
    source: Any  # In a network: its flow, and the nodes that it has passed.
    path: list[Any]


class Part:
    def __init__(self, clock: Clock, name: Hashable) -> None:
        self.clock, self.name, self.journal = clock, name, clock.journal
        self.dropped = 0
        if name is not None:
            clock.parts[name] = self
            self.output: Part = clock.exit

    def configure(self, settings: Any) -> None:
        """Take up the settings of a component, at the start or in mid-run."""

    def accept(self, entity: Entity, now: float, sender: Part) -> bool:
        """Take an entity in, and say whether it found a place."""
        raise NotImplementedError

    def drop(self, entity: Entity, now: float, where: Part) -> None:
        self.dropped += 1
        if self.journal is not None:
            self.journal.append((now, entity, DROPPED, where))

    def has_room(self) -> bool:
        return True

    @property
    def inside(self) -> int:
        return 0

    @property
    def length(self) -> int:
        """How many are here, as a router sees it."""
        return self.inside

    def totals(self, now: float, pending: dict[Part, list[Entity]]) -> dict[Any, float]:
        return {"dropped": self.dropped}


class Timed(Part):
    """A part that draws times and puts events on the calendar."""

    law: Distribution
    draws: Iterator[float]

    def __init__(self, clock: Clock, name: Hashable) -> None:
        super().__init__(clock, name)
        self.calendar, self.rng = clock.calendar, stream(clock.streams, name)

    def set_law(self, law: Distribution, owner: str) -> None:
        old = getattr(self, "law", None)
        if old is None or old.source != law.source:
            self.draws = Variates(law, self.rng, owner, may_end=isinstance(self, Generator)).one_by_one()
        self.law, self.scale = law, law.scale
        if old is not None and not old.draws_like(law):
            self.rescale(old, self.clock.now)

    def rescale(self, old: Distribution, now: float) -> None:
        """Stretch what remains of each pending time, so that a new rate takes hold at once."""
        factor = self.law.mean / old.mean if old.mean else 1.0
        for i, (time, order, part, entity) in enumerate(self.calendar):
            if part is self:
                self.calendar[i] = (now + (time - now) * factor, order, part, entity)
        heapify(self.calendar)

    def remove_events(self) -> list[Any]:
        removed = [event for event in self.calendar if event[2] is self]
        self.calendar[:] = [event for event in self.calendar if event[2] is not self]
        heapify(self.calendar)
        return removed


class Generator(Timed):
    def __init__(self, clock: Clock, name: Hashable) -> None:
        super().__init__(clock, name)
        self.order, self.generated = clock.birth_order, 0
        self.owed: float | None = None  # While the rate is 0: what remains of the gap, in means.

    def configure(self, settings: components.Generator) -> None:
        first, size = not hasattr(self, "law"), settings.size
        if first or not size.draws_like(self.size):
            self.size: Distribution = size
            self.fixed_size = None if size.random or size.runs_out else size.mean
            if not self.fixed_size:
                rng = stream(self.clock.streams, self.name, "size")
                self.sizes = Variates(size, rng, f"{settings.title}: size").one_by_one()
        self.can_tie = not settings.time.continuous
        self.set_law(settings.time, settings.title)
        if first:
            self.schedule(self.clock.now)

    def rescale(self, old: Distribution, now: float) -> None:
        for time, *_ in self.remove_events():
            self.owed = (time - now) / old.mean if time < math.inf and old.mean else None
        if self.law.runs_out and old.source != self.law.source:
            self.owed = None  # A new Replay starts from its own first gap.
        self.schedule(now)

    def schedule(self, now: float) -> None:
        if self.law.rate:
            gap = self.scale * next(self.draws) if self.owed is None else self.owed * self.law.mean
            heappush(self.calendar, (now + gap, next(self.order), self, None))

    def give_way(self, now: float) -> bool:
        """Let a departure go first if only rounding put it later, as 0.1 + 0.2 is later than 0.3."""
        if not self.calendar or self.calendar[0][0] > now * (1 + 1e-14) or self.calendar[0][3] is None:
            return False
        _, _, part, entity = heappop(self.calendar)
        heappush(self.calendar, (now, next(self.order), self, None))
        part.fire(entity, now)
        return True

    def fire(self, _: None, now: float) -> None:
        if self.can_tie and self.give_way(now):
            return
        heappush(self.calendar, (now + self.scale * next(self.draws), next(self.order), self, None))
        self.generated += 1
        entity = Entity()
        entity.number = self.clock.generated = self.clock.generated + 1
        entity.born, entity.waited = now, 0.0
        entity.size = self.fixed_size or self.size.scale * next(self.sizes)
        if self.journal is not None:
            self.journal.append((now, entity, ENTERS, self))
        self.output.accept(entity, now, self)

    def totals(self, now: float, pending: dict[Part, list[Entity]]) -> dict[Any, float]:
        return {"generated": self.generated, "dropped": self.dropped}


class Queue(Part):
    def __init__(self, clock: Clock, name: Hashable) -> None:
        super().__init__(clock, name)
        self.waiting: deque[Entity] = deque()
        self.servers: list[Server] = []
        self.offered = self.refused = 0
        self.lost_waiting = 0.0  # Time spent here by entities that were destroyed.
        self.uniforms: Iterator[float] | None = None

    def configure(self, settings: components.Queue) -> None:
        self.places = 2**29 if settings.waiting_places is None else settings.waiting_places
        takers = {"fifo": self.waiting.popleft, "lifo": self.waiting.pop, "random": self.take_any}
        self.take: Callable[[], Entity] = takers[settings.discipline]

    def take_any(self) -> Entity:
        self.uniforms = self.uniforms or uniforms(stream(self.clock.streams, self.name))
        index = int(next(self.uniforms) * len(self.waiting))
        entity = self.waiting[index]
        del self.waiting[index]
        return entity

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
            self.waiting.append(entity)
            return True
        self.refused += 1
        sender.drop(entity, now, self)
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

    def totals(self, now: float, pending: dict[Part, list[Entity]]) -> dict[Any, float]:
        # The area under the queue's length is the time that everyone has spent in it, so far.
        area = self.lost_waiting
        for entity in self.waiting:
            area += now - entity.arrived
        for server in self.servers:
            area += server.waited
            for entity in pending.get(server, ()):
                area += entity.started - entity.arrived
        return {
            "offered": self.offered,
            "refused": self.refused,
            "waiting area": area,
            "dropped": self.dropped,
        }


class Holder(Timed):
    """A server or a delay: it holds entities for a drawn time."""

    inside: int = 0

    def __init__(self, clock: Clock, name: Hashable) -> None:
        super().__init__(clock, name)
        self.inside = self.served = 0
        self.worked = self.waited = 0.0  # Summed over those served.
        self.lost_work = 0.0  # Time spent on entities that were destroyed.

    def totals(self, now: float, pending: dict[Part, list[Entity]]) -> dict[Any, float]:
        area = self.worked + self.lost_work
        for entity in pending.get(self, ()):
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

    def configure(self, settings: components.Server) -> None:
        self.count, self.order = settings.count, self.clock.service_order
        if not hasattr(self, "law") or settings.time.source != self.law.source:
            self.started_before = self.served + self.inside  # Under an earlier distribution.
        self.set_law(settings.time, settings.title)
        while self.inside < self.count and self.queue.waiting:
            self.inside += 1
            self.start(self.queue.take(), self.clock.now)

    def times_left(self, law: Distribution) -> float:
        """How many more services could start, if `law` were its distribution from now on."""
        if law.source != self.law.source:
            return law.supply
        return max(law.supply - (self.served + self.inside - self.started_before), 0)

    def surplus_ends(self) -> list[float]:
        """After `count` was lowered: when each server too many will finish and go."""
        if self.inside <= self.count:
            return []
        ends = sorted(time for time, _, part, _ in self.calendar if part is self)
        return ends[: self.inside - self.count]

    def start(self, entity: Entity, now: float) -> None:
        entity.started = now
        heappush(self.calendar, (now + self.scale * next(self.draws), next(self.order), self, entity))
        if self.journal is not None:
            self.journal.append((now, entity, ENTERS, self))

    def fire(self, entity: Entity, now: float) -> None:
        wait = entity.started - entity.arrived
        entity.waited += wait
        self.waited += wait
        self.worked += now - entity.started
        self.served += 1
        # The next in line goes first, so an entity that is fed straight back finds its place free.
        if self.queue.waiting and self.inside <= self.count:
            self.start(self.queue.take(), now)
        else:
            self.inside -= 1
        self.output.accept(entity, now, self)


class Delay(Holder):
    def configure(self, settings: components.Delay) -> None:
        self.order = self.clock.delay_order
        self.set_law(settings.time, settings.title)

    def accept(self, entity: Entity, now: float, sender: Part) -> bool:
        self.inside += 1
        entity.started = now
        heappush(self.calendar, (now + self.scale * next(self.draws), next(self.order), self, entity))
        if self.journal is not None:
            self.journal.append((now, entity, ENTERS, self))
        return True

    def fire(self, entity: Entity, now: float) -> None:
        self.inside -= 1
        self.served += 1
        self.worked += now - entity.started
        self.output.accept(entity, now, self)


class Sink(Part):
    def __init__(self, clock: Clock, name: Hashable) -> None:
        super().__init__(clock, name)
        self.completed, self.lived, self.waited = 0, 0.0, 0.0

    def accept(self, entity: Entity, now: float, sender: Part) -> bool:
        self.completed += 1
        self.lived += now - entity.born
        self.waited += entity.waited
        if (lifetimes := self.clock.lifetimes) is not None:
            lifetimes.append(entity.born)
            lifetimes.append(now)
        if self.journal is not None:
            self.journal.append((now, entity, COMPLETES, self))
        return True

    def totals(self, now: float, pending: dict[Part, list[Entity]]) -> dict[Any, float]:
        return {"completed": self.completed, "lived": self.lived, "lived waiting": self.waited}
