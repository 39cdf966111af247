"""What all the moving parts share, and the simplest of them. Each accepts entities, has events, or both."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from typing import TYPE_CHECKING, Any

from ..model.distributions import Distribution
from .entities import COMPLETES, DROPPED, Cause, Entity
from .randomness import Variates, stream

if TYPE_CHECKING:
    from .event_loop import Clock
    from .generator import Generator
    from .queue import Queue
    from .server import Holder

Held = dict["Part", list[Entity]]  # Who is at each server and in each delay.


class Part:
    takes_time = False  # Whether it is a delay.

    def __init__(self, clock: Clock, name: Hashable) -> None:
        self.clock = clock
        self.name = name
        self.journal = clock.journal
        self.dropped = 0
        # For each source whose entities have replayed times of their own here: those that make up the rows.
        self.rows: dict[Generator, list[Generator]] = {}
        if name is not None:
            clock.parts[name] = self
            self.output: Part = clock.exit

    def configure(self, settings: Any) -> None:
        """Take up the settings of a component, at the start or in mid-run."""

    def accept(self, entity: Entity, now: float, sender: Part) -> bool:
        """Take an entity in, and say whether it found a place."""
        raise NotImplementedError

    def drop(self, entity: Entity, now: float, where: Part, cause: Cause) -> None:
        """Count against this part an entity that was lost at `where`."""
        self.dropped += 1
        self.clock.dropped_by_cause[cause] += 1
        if self.clock.ledger is not None:
            self.clock.ledger.is_lost(entity, now, cause)
        if self.journal is not None:
            entity.cause = cause
            self.journal.append((now, entity, DROPPED, where))
        if self.clock.closed:
            entity.source.take_back(now)

    def keep(self, entity: Entity, now: float, full: Queue) -> Holder | None:
        """Hold on to an entity that it has just sent to a full queue. Says who holds it, if anyone can."""
        return None

    def onward(self, open_only: bool) -> list[Part]:
        """Where a router's view goes on from here. It ends at a station or an exit."""
        return []

    @property
    def has_fallback(self) -> bool:
        """Whether an entity that finds no room here may be held or sent on, and not dropped."""
        return False

    def has_room(self, entity: Entity | None = None) -> bool:
        """Whether it would take this entity in now, or else any."""
        return True

    @property
    def inside(self) -> int:
        """How many it holds."""
        return 0

    @property
    def length(self) -> int:
        """How many are here, as a router sees it."""
        return self.inside

    def totals(self, now: float, held: Held) -> dict[Any, float]:
        """Its counters since time 0."""
        return {"dropped": self.dropped}


class Timed(Part):
    """A part that draws times and puts events on the calendar."""

    law: Distribution
    draws: Iterator[float]
    may_run_out = False  # Whether the end of a Replay is an end, and not an error.

    def __init__(self, clock: Clock, name: Hashable) -> None:
        super().__init__(clock, name)
        self.calendar = clock.calendar
        self.heap = clock.calendar.heap
        self.rng = stream(clock.streams, name)

    def set_law(self, law: Distribution, owner: str) -> None:
        """Draw from this distribution from now on."""
        old = getattr(self, "law", None)
        if old is None or old.source != law.source:
            self.draws = Variates(law, self.rng, owner, self.may_run_out).one_by_one()
        self.law = law
        self.scale = law.scale
        if old is not None and not old.draws_like(law):
            self.rescale(old, self.clock.now)

    def rescale(self, old: Distribution, now: float) -> None:
        """Stretch what remains of each pending time, so that a new rate takes hold at once."""
        self.calendar.stretch(self, now, self.law.mean / old.mean if old.mean else 1.0)


class Sink(Part):
    def __init__(self, clock: Clock, name: Hashable) -> None:
        super().__init__(clock, name)
        self.completed = 0
        self.unserved = 0  # Those who came by a link for the lost. They count as dropped.
        self.lived = self.waited = 0.0

    def accept(self, entity: Entity, now: float, sender: Part) -> bool:
        if entity.diverted is not None:
            self.unserved += 1
            entity.diverted.write_off(entity, now, entity.diverted, self)
            return True
        self.completed += 1
        self.lived += now - entity.born
        self.waited += entity.waited
        clock = self.clock
        if clock.ledger is not None:
            clock.ledger.completes(entity, now)
        if (lifetimes := clock.lifetimes) is not None:
            lifetimes.append(entity.born)
            lifetimes.append(now)
            lifetimes.append(entity.waited)
        if self.journal is not None:
            self.journal.append((now, entity, COMPLETES, self))
        if clock.closed:
            entity.source.take_back(now)
        return True

    def totals(self, now: float, held: Held) -> dict[Any, float]:
        totals = {"completed": self.completed, "lived": self.lived, "lived waiting": self.waited}
        return totals | {"unserved": self.unserved} if self.clock.diverts else totals
