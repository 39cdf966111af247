"""Where entities are born."""

from __future__ import annotations

import math
from collections.abc import Hashable
from heapq import heappush
from typing import TYPE_CHECKING, Any

from ..model import kinds
from ..model.distributions import Distribution
from ..model.distributions.sessions import Sessions
from ..model.structure.replays import is_replayed
from .calendar import Entry, Event
from .entities import ENTERS, Entity
from .features.ledger import Account
from .parts import Held, Timed
from .randomness import Variates, stream

if TYPE_CHECKING:
    from .event_loop import Clock
    from .queue import Queue

ROUNDING = 1 + 1e-14  # Two times within this factor are one instant, as 0.1 + 0.2 and 0.3 are.


class Generator(Timed):
    may_run_out = True

    def __init__(self, clock: Clock, name: Hashable) -> None:
        super().__init__(clock, name)
        self.tickets = clock.calendar.birth_tickets
        self.generated = 0
        self.account = Account() if clock.ledger is None else clock.ledger.classes[name]
        self.next_birth: Entry | None = None
        self.owed: float | None = None  # While the rate is 0: what remains of the gap, in means.
        self.replayed: list[int] = []  # The numbers of the entities that its present Replay has given.
        self.is_replayed = False
        self.left_strays = False  # Whether entities from earlier gaps were inside when the present began.

    def configure(self, settings: kinds.Generator) -> None:
        first = not hasattr(self, "law")
        if not first and settings.time.source != self.law.source:
            self.replayed = []
            self.left_strays = self.still_inside > 0
        self.is_replayed = is_replayed(settings)
        self._configure_class(settings)
        self.can_tie = not settings.time.continuous
        self.clock.closed = self.clock.closed or isinstance(settings.time, Sessions)
        if settings.schedule is None:
            self.set_law(settings.time, settings.title)
        else:
            self.follow(settings.schedule.at(self.clock.now))
        if first:
            self._begin(self.clock.now)

    def _configure_class(self, settings: kinds.Generator) -> None:
        size = settings.size
        is_column = self.is_replayed and size.runs_out
        if is_column or not hasattr(self, "size") or not size.draws_like(self.size):
            self.size: Distribution = size
            self.fixed_size = None if size.random or size.runs_out else size.mean
            if not self.fixed_size:
                rng = stream(self.clock.streams, self.name, "size")
                sizes = Variates(size, rng, f"{settings.title}: size")
                if is_column:
                    sizes.drawn = len(self.replayed)
                self.sizes = sizes.one_by_one()
        self.settings = settings
        self.rank = settings.rank
        self.weight = settings.weight

    def has_strays_under(self, gaps: Distribution) -> bool:
        """Whether an entity might be inside that is no row of these gaps, if they were its own from now."""
        is_new = gaps.source != self.law.source
        return self.still_inside > 0 and (is_new or self.left_strays)

    def follow(self, rate: float) -> None:
        """Take up a schedule's rate. The present gap is stretched, which keeps Poisson arrivals so."""
        self.set_law(self.settings.time.with_rate(rate), self.settings.title)

    def take_back(self, now: float) -> None:
        """One of its entities has left the model. If it was the last of a session, the next one begins."""
        if self._is_between_sessions and not self.still_inside:
            self.calendar.remove(self)
            self._give_birth_at(now + self.scale * next(self.draws))

    @property
    def _is_between_sessions(self) -> bool:
        is_idle = self.next_birth is not None and Event(*self.next_birth).time == math.inf
        return is_idle and isinstance(self.law, Sessions)

    @property
    def still_inside(self) -> int:
        """Of its own entities."""
        if self.clock.ledger is None:
            return self.generated - self.clock.completed - self.clock.dropped
        return self.generated - self.account.completed - self.account.lost - self.account.gave_up

    def rescale(self, old: Distribution, now: float) -> None:
        if self.next_birth is not None:
            birth = Event(*self.next_birth)
            self.owed = (birth.time - now) / old.mean if birth.time < math.inf and old.mean else None
            if self._is_between_sessions:
                self.owed = math.inf
            self.calendar.cancel(birth.ticket)
            self.next_birth = None
        if old.source != self.law.source and (self.law.runs_out or self.owed == math.inf):
            self.owed = None  # A new Replay starts from its own first gap.
        self._begin(now)
        self.take_back(now)  # The session may have ended while the rate was 0.

    def _begin(self, now: float) -> None:
        if self.law.rate:
            gap = self.scale * next(self.draws) if self.owed is None else self.owed * self.law.mean
            self._give_birth_at(now + gap)

    def _give_birth_at(self, time: float) -> None:
        self.next_birth = (time, next(self.tickets), self, None)
        self.calendar.add(self.next_birth)

    def fire(self, _: None, now: float) -> None:
        """Send a new entity on its way, and put the next birth on the calendar."""
        if self.can_tie and self.calendar.ends_a_stay_by(now * ROUNDING):  # That goes first.
            departure = self.calendar.pop()
            self._give_birth_at(now)
            departure.part.fire(departure.entity, now)
            return
        self.next_birth = birth = (now + self.scale * next(self.draws), next(self.tickets), self, None)
        heappush(self.heap, birth)
        self.generated += 1
        entity = Entity()
        entity.number = self.clock.generated = self.clock.generated + 1
        entity.source = self
        entity.born = now
        entity.waited = 0.0
        entity.diverted = None
        entity.size = self.fixed_size or self.size.scale * next(self.sizes)
        if self.is_replayed:
            self.replayed.append(entity.number)
        if self.journal is not None:
            self.journal.append((now, entity, ENTERS, self))
        self.output.accept(entity, now, self)

    def send_early(self, queue: Queue) -> bool:
        """Before the run begins: put a new entity straight into a station, if that has room for it."""
        entity = Entity()
        entity.number = self.clock.generated + 1
        entity.source = self
        entity.born = entity.waited = 0.0
        entity.diverted = None
        entity.size = self.fixed_size or self.size.scale * next(self.sizes)
        if not queue.has_room(entity):
            return False
        self.generated += 1
        self.clock.generated += 1
        if queue.scheduler is None:
            queue.accept(entity, 0.0, self)
        else:
            queue.let_in(entity, 0.0)
        return True

    def totals(self, now: float, held: Held) -> dict[Any, float]:
        return {"generated": self.generated, "dropped": self.dropped}
