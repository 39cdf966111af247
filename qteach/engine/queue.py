"""The queue: it lets an entity in, to a server or to its waiting line, or refuses it."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ..model import kinds
from ..model.distributions import Distribution
from ..model.kinds import rules
from ..model.structure.classes import no_value_for
from .entities import ENTERS, Cause, Entity
from .features.patience import Patience
from .lines import AtRandom, FirstInFirstOut, LastInFirstOut, Line
from .parts import Held, Part, Sink
from .randomness import stream, uniforms

if TYPE_CHECKING:
    from .event_loop import Clock
    from .features.scheduling import Scheduler
    from .server import Holder, Server

NO_LIMIT = 2**29  # Python compares small whole numbers fastest.
FREE_RETRIES, MOST_RETRIES = 1_000_000, 1000  # In a run, and beyond that for each arrival.


class Queue(Part):
    def __init__(self, clock: Clock, name: Hashable) -> None:
        super().__init__(clock, name)
        self.waiting: Line = FirstInFirstOut()
        self.servers: list[Server] = []
        self.scheduler: Scheduler | None = None  # A plain station has none.
        self.class_places: Any = None  # If each class has room of its own.
        self.lost_output: Part | None = None  # Where those go whom it would otherwise drop.
        self.patience: Patience | None = None
        self.deadlines: dict[Entity, int] = {}  # The tickets of those whose patience is running out.
        self.held: dict[Entity, Holder] = {}  # Those that wait elsewhere for room here, in order.
        self.offered = self.refused = self.abandoned = 0  # Those who balk count as refused.
        self.gave_up = 0  # Those who abandoned it and left the model.
        self.abandoned_waiting = 0.0
        self.other_waiting = 0.0  # Waiting that is over, by entities that no server has finished.

    @cached_property
    def rng(self) -> np.random.Generator:
        return stream(self.clock.streams, self.name)

    @cached_property
    def uniforms(self) -> Iterator[float]:
        return uniforms(self.rng)

    @cached_property
    def balking_draws(self) -> Iterator[float]:
        return uniforms(stream(self.clock.streams, self.name, "balking"))

    def configure(self, settings: kinds.Queue) -> None:
        self.settings = settings
        self.title = settings.title
        self.holds = settings.holds
        self.may_balk = settings.balking is not None
        if self.may_balk:
            self.clock.dropped_by_cause.setdefault(Cause.BALKED.value, 0)
        self._set_patience(settings.patience)
        self.places = NO_LIMIT if settings.all_places is None else settings.all_places
        by_class = isinstance(settings.waiting_places, kinds.ByClass)
        self.class_places = settings.waiting_places if by_class else None
        self.may_refuse = by_class or settings.has_limit
        if self.scheduler is None:
            line = self.blind_line(settings.rule)
            for entity in self.waiting:
                line.add(entity)
            self.waiting = line

    def _set_patience(self, law: Distribution | None) -> None:
        if self.patience is not None and law is not None:
            self.patience.set_law(law)
        elif self.patience is not None:
            self.patience.stop()
            self.patience = None
        elif law is not None:
            self.patience = Patience(self, law)
            self.clock.dropped_by_cause.setdefault(Cause.ABANDONED.value, 0)

    def blind_line(self, rule: rules.Discipline) -> Line:
        """An empty line, for a discipline that treats all entities alike."""
        if rule is rules.RANDOM_ORDER:
            return AtRandom(self.uniforms)
        return {rules.FIFO: FirstInFirstOut, rules.LIFO: LastInFirstOut}[rule]()

    def set_scheduler(self, scheduler: Scheduler) -> None:
        """From now on it decides who has room, and who is served."""
        self.scheduler = scheduler
        self.waiting = scheduler.line
        for server in self.servers:
            server.scheduler = scheduler

    def places_for(self, entity: Entity) -> int:
        """The waiting places of an entity's class, where each class has its own."""
        if entity.source.name not in self.class_places:
            raise no_value_for(self.title, "waiting_places", entity.source.name)
        places = self.class_places[entity.source.name]
        return NO_LIMIT if places is None else places

    def accept(self, entity: Entity, now: float, sender: Part) -> bool:
        self.offered += 1
        entity.arrived = now
        entity.diverted = None
        if self.scheduler is not None:
            if self.may_refuse and not self.scheduler.has_room(entity):
                return self._refuse(entity, now, sender)
            if self.may_balk and next(self.balking_draws) < self.settings.chance_of_balking(self.length):
                self.refused += 1
                return self.lose(entity, now, sender, Cause.BALKED)
            if self.journal is not None:
                self.journal.append((now, entity, ENTERS, self))
            self.scheduler.admit(entity, now)
            if self.patience is not None:
                self.patience.begin(entity, now)
            return True
        waiting = self.waiting
        if not waiting:
            for server in self.servers:
                if server.inside < server.count:
                    if self.journal is not None:
                        self.journal.append((now, entity, ENTERS, self))
                    server.inside += 1
                    server.start(entity, now)
                    return True
        if len(waiting) < self.places:
            if self.journal is not None:
                self.journal.append((now, entity, ENTERS, self))
            waiting.add(entity)
            return True
        return self._refuse(entity, now, sender)

    def let_in(self, entity: Entity, now: float) -> None:
        """Take in one who has been held. Having waited for a place, it does not balk."""
        assert self.scheduler is not None
        self.offered += 1
        entity.arrived = now
        if self.journal is not None:
            self.journal.append((now, entity, ENTERS, self))
        self.scheduler.admit(entity, now)
        if self.patience is not None:
            self.patience.begin(entity, now)

    def _refuse(self, entity: Entity, now: float, sender: Part) -> bool:
        if self.holds and (holder := sender.keep(entity, now, self)):
            self.offered -= 1  # It counts when it comes in.
            self.held[entity] = holder
            return True
        self.refused += 1
        return self.lose(entity, now, sender, Cause.BUFFER)

    def lose(self, entity: Entity, now: float, sender: Part, cause: Cause) -> bool:
        """Drop an entity, or send it along the link for the lost. True if it is still inside."""
        entity.cause = cause
        if self.lost_output is None:
            self.write_off(entity, now, sender, self)
            return False
        if self.journal is not None:
            self.journal.append((now, entity, cause, self))
        if isinstance(self.lost_output, Sink):
            self.lost_output.unserved += 1
            self.write_off(entity, now, sender, self.lost_output)
            return False
        if self.refused + self.abandoned > FREE_RETRIES + MOST_RETRIES * self.clock.generated:
            raise ValueError(
                f"{self.title} has sent on the lost over {MOST_RETRIES:,} times for each arrival, which is "
                "the limit. Lower the load, or lengthen the delay before they try again."
            )
        entity.diverted = self
        self.lost_output.accept(entity, now, self)
        return True

    def write_off(self, entity: Entity, now: float, sender: Part, where: Part) -> None:
        """One whom this queue did not serve leaves the model at `where`, and counts against `sender`."""
        if entity.cause is Cause.ABANDONED:
            self.gave_up += 1
        sender.drop(entity, now, where, entity.cause)

    @property
    def has_fallback(self) -> bool:
        return self.holds or not isinstance(self.lost_output, Sink | None)

    def has_room(self, entity: Entity | None = None) -> bool:
        if self.scheduler is not None:
            return self.scheduler.has_room(entity)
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
            for entity in server.kept:
                area += now - entity.arrived
        totals = {
            "offered": self.offered,
            "refused": self.refused,
            "waiting area": area,
            "dropped": self.dropped - self.gave_up,
        }
        if self.patience is not None or self.abandoned:
            totals["abandoned"] = self.abandoned
            totals["abandoned waiting"] = self.abandoned_waiting
            totals["left unserved"] = self.gave_up
        return totals
