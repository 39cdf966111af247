"""What all the moving parts share. Each accepts entities, has events on the calendar, or both."""

from collections.abc import Hashable, Iterator, Sequence
from typing import Any, ClassVar

from ..model.distributions import Distribution, Fixed
from . import counters
from .counters import Counts
from .entities import Cause, Entity
from .event_loop import EventLoop
from .points import Points
from .randomness import Variates, stream

NO_TIMES_YET = Fixed(0)


class Part:
    """A component of a model, at work in one run."""

    handles: ClassVar[set[str]] = set()  # The fields of its component that it carries out.
    output: "Part"

    def __init__(self, run: EventLoop, name: Hashable) -> None:
        self.run = run
        self.name = name
        self.journal = run.journal
        self.points = Points()
        self.dropped = 0

    def link(self, outputs: Sequence[Any]) -> None:
        """Take up the parts to which its links lead."""
        if outputs:
            self.output = outputs[0]

    def configure(self, settings: Any) -> None:
        """Take up the settings of its component, at the start or in mid-run."""

    def accept(self, entity: Entity, now: float, sender: "Part") -> bool:
        """Take an entity in, and say whether it found a place."""
        raise NotImplementedError

    def drop(self, entity: Entity, now: float, cause: Cause, where: "Part") -> None:
        """Count against this part an entity that was lost at `where`."""
        self.dropped += 1
        self.run.dropped_by_cause[cause] += 1
        self.run.depart(entity, now, cause, where)

    def has_room(self, entity: Entity | None = None) -> bool:
        """Whether it would take this entity in now, or else any."""
        return True

    @property
    def inside(self) -> int:
        """How many it holds."""
        return 0

    def totals(self, now: float, held: "Held") -> Counts:
        """Its counters since time 0."""
        return {counters.DROPPED: self.dropped}


Held = dict[Part, list[Entity]]  # Who is at each server and in each delay.


class TimedPart(Part):
    """It draws times, and puts events on the calendar. A time is `scale * next(draws)`."""

    draws: Iterator[float]
    may_run_out = False  # Whether the end of its times is an end, and not an error.

    def __init__(self, run: EventLoop, name: Hashable) -> None:
        super().__init__(run, name)
        self.calendar = run.calendar
        self.heap = run.calendar.heap
        self.rng = stream(run.streams, name)
        self.law: Distribution = NO_TIMES_YET

    def set_law(self, law: Distribution, owner: str) -> None:
        """Draw from this distribution from now on. An error speaks of the part as `owner`."""
        old = self.law
        if old is NO_TIMES_YET or old.source != law.source:
            self.draws = Variates(law, self.rng, owner, self.may_run_out).one_by_one()
        self.law = law
        self.scale = law.scale
        if old is not NO_TIMES_YET and not old.draws_like(law):
            self.rescale(old, self.run.now)

    def rescale(self, old: Distribution, now: float) -> None:
        """Stretch what remains of each pending time, so that a new rate takes hold at once."""
        if old.mean:
            self.calendar.stretch(self, now, self.law.mean / old.mean)


class Stage(TimedPart):
    """It keeps each entity for a time, as a server or a delay does."""

    def __init__(self, run: EventLoop, name: Hashable) -> None:
        super().__init__(run, name)
        self.served = 0
        self.worked = 0.0  # This and the next are sums over those served.
        self.waited = 0.0
        self.other_work = 0.0  # Work that is over, on entities that it has not finished.

    def totals(self, now: float, held: Held) -> Counts:
        area = self.worked + self.other_work
        for entity in held.get(self, ()):
            area += now - entity.started
        return {
            counters.SERVED: self.served,
            counters.WORKED: self.worked,
            counters.WAITED: self.waited,
            counters.BUSY_AREA: area,
            counters.DROPPED: self.dropped,
        }
