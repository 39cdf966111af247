"""The sink: where entities complete."""

from collections.abc import Hashable

from . import counters
from .counters import Counts
from .entities import Entity
from .event_loop import COMPLETED, EventLoop
from .parts import Held, Part


class SinkPart(Part):
    """It adds up the times of those who complete."""

    def __init__(self, run: EventLoop, name: Hashable) -> None:
        super().__init__(run, name)
        self.completed = 0
        self.lived = 0.0  # This and the next are sums over those who completed.
        self.waited = 0.0

    def accept(self, entity: Entity, now: float, sender: Part) -> bool:
        if (hook := self.points.arrival) is not None and hook(entity, now):
            return True
        self.completed += 1
        self.lived += now - entity.born
        self.waited += entity.waited
        if (lifetimes := self.run.lifetimes) is not None:
            lifetimes.append(entity.born)
            lifetimes.append(now)
            lifetimes.append(entity.waited)
        if self.journal is not None or entity.source.points.departure:  # Otherwise nobody is told.
            self.run.depart(entity, now, COMPLETED, self)
        return True

    def totals(self, now: float, held: Held) -> Counts:
        return {
            counters.COMPLETED: self.completed,
            counters.LIVED: self.lived,
            counters.LIVED_WAITING: self.waited,
        }
