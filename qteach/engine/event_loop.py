"""The event loop: take the earliest event off the calendar, move the clock to it, and let it happen."""

import math
import sys
from collections import defaultdict
from collections.abc import Hashable, Iterable
from heapq import heappop
from itertools import repeat
from typing import TYPE_CHECKING, Any

from ..model.inputs.values import MAX_CUSTOMERS, number
from .calendar import Calendar
from .entities import Cause, Move, Service
from .features.holding import Deadlock
from .features.ledger import Ledger
from .generator import Generator
from .parts import Held, Part, Sink
from .randomness import checked_seed
from .server import Holder

if TYPE_CHECKING:
    import pandas

MAX_INSIDE = 1_000_000
MAX_RECORDS = 5_000_000
STRIDE = 50_000  # Events between checks on the two limits above.
END_OF_TIME = sys.float_info.max  # An event at infinity, such as a birth at rate 0, never comes.

Totals = dict[tuple[Hashable, Any], Any]  # (part's name, counter) and its value.


def refuse_crowd(inside: int) -> None:
    if inside > MAX_INSIDE:
        raise ValueError(
            f"More than {MAX_INSIDE:,} entities are inside, which is the limit. The system is overloaded: "
            "run it for less long, lower the arrival rate, or limit its queues."
        )


class Clock:
    """What `Simulation` and `NetworkSimulation` share: time, the calendar, the parts and the counts."""

    causes: tuple[Cause, ...] = (Cause.BUFFER,)  # Why it can drop an entity.

    def __init__(self, seed: int | None, record: bool, replication: int) -> None:
        self.seed = checked_seed(seed)
        self.streams = (self.seed, replication)
        self.now = 0.0
        self.calendar = Calendar()
        self.generated = 0
        self.dropped_by_cause = {cause.value: 0 for cause in self.causes}
        self.journal: list[Move] | None = [] if record else None
        self.lifetimes: list[float] | None = None  # If kept: the birth, completion and wait of each.
        self.ledger: Ledger | None = None  # If figures are kept by class or by size.
        self.closed = False  # Whether a source waits for those who leave.
        self.starts_together = True  # Whether a population's members all begin to think at one moment.
        self.has_loops = False  # Without one there can be no deadlock.
        self.diverts = False  # Whether any queue has a link for the lost.
        self.parts: dict[Hashable, Part] = {}
        self.exit = Sink(self, None)  # Where a component with no output completes its entities.
        self._failure: ValueError | None = None

    def run(self, until: float | None = None) -> None:
        """Let every event up to and including the time `until` happen, or all of them if replays end."""
        if until is None or until == math.inf:
            if self.arrival_rate() or not self.empties():
                raise ValueError("This run would never end. Say when to stop: run(until=100).")
            self.advance(END_OF_TIME)
            return
        until = number(until, "until")
        if until < self.now:
            raise ValueError(f"until is {until:g}, but the clock is at {self.now:g}. Give a later time.")
        self.refuse_long(until - self.now)
        self.advance(until)
        self.now = until

    def refuse_long(self, duration: float) -> None:
        """Raise ValueError if running on for this long is past the limits."""
        if duration * (self.arrival_rate(self.now + duration) + self.own_event_rate()) > MAX_CUSTOMERS:
            until = self.now + duration
            raise ValueError(f"until={until:g} means over {MAX_CUSTOMERS:,} arrivals. Stop earlier.")

    def arrival_rate(self, until: float = math.inf) -> float:
        """Of the generators that never end, on average up to this time."""
        sources = [part.law for part in self.parts.values() if isinstance(part, Generator)]
        return sum(law.rate for law in sources if not law.runs_out)

    def step(self) -> bool:
        """Let the next event happen. False if there is none."""
        if self.calendar.next_time > END_OF_TIME:
            return False
        self.advance(END_OF_TIME, events=1)
        return True

    def advance(self, until: float, births: float = math.inf, events: float = math.inf) -> None:
        """Run to whichever limit comes first, and leave the clock at the last event."""
        if self._failure:
            raise self._failure
        while events > 0 and self.generated < births and self.calendar.next_time <= until:
            refuse_crowd(self.inside)
            if self.journal is not None and len(self.journal) > MAX_RECORDS:
                raise ValueError(f"The records have passed {MAX_RECORDS:,} rows. Run with record=False.")
            try:
                self._loop(until, int(min(births, self.generated + STRIDE)), int(min(events, STRIDE)))
            except Deadlock:
                raise
            except ValueError as failure:  # An event stopped halfway, so the counts can no longer be trusted.
                self._failure = failure
                raise
            except KeyboardInterrupt:
                self._failure = ValueError(
                    "This run was interrupted halfway through an event. Start a new one."
                )
                raise
            events -= STRIDE

    def _loop(self, until: float, births: int, events: int) -> None:
        heap, cancelled = self.calendar.heap, self.calendar.cancelled
        for _ in repeat(None, events):
            if not heap or self.generated >= births:
                return
            now, ticket, part, entity = heappop(heap)  # This is `Calendar.pop`, written out for speed.
            if now > until:
                self.calendar.add((now, ticket, part, entity))
                return
            if cancelled:
                self.calendar.skim()
            self.now = now
            part.fire(entity, now)

    def keep_lifetimes(self) -> None:
        """Begin afresh to note each entity that completes."""
        self.lifetimes = []
        if self.ledger is not None:
            self.ledger.kinds = bytearray()

    def empties(self) -> bool:
        """Whether the calendar runs dry once arrivals stop."""
        return True

    def own_event_rate(self) -> float:
        """Events per unit time that happen with no traffic at all."""
        return 0.0

    def counted_parts(self) -> Iterable[Part]:
        """At least all those that can hold or drop an entity."""
        return self.parts.values()

    @property
    def completed(self) -> int:
        return sum(part.completed for part in (self.exit, *self.parts.values()) if isinstance(part, Sink))

    @property
    def dropped(self) -> int:
        return sum(part.dropped for part in self.counted_parts())

    @property
    def inside(self) -> int:
        return sum(part.inside for part in self.counted_parts())

    def in_service(self) -> dict[Part, list[Service]]:
        """Who is at each server and in each delay."""
        found: dict[Part, list[Service]] = defaultdict(list)
        for event in self.calendar.events():
            if event.entity is not None and isinstance(event.part, Holder):
                found[event.part].append(Service(event.entity, event.entity.started, event.time))
        return found

    def held(self) -> Held:
        """The entities of `in_service`, found faster."""
        return self.calendar.entities()

    def totals(self) -> Totals:
        """Every counter since time 0. Any figure over any stretch is a ratio of differences of these."""
        held, totals = self.held(), {}
        for part in (self.exit, *self.counted_parts()):
            for counter, value in part.totals(self.now, held).items():
                totals[part.name, counter] = value
        totals[None, "time"] = self.now
        return totals

    def records(self) -> "pandas.DataFrame":
        """One row per visit: entity, component, arrived, left, outcome."""
        from .records import visits

        return visits(self)
