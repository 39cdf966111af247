"""Populations: the members of a closed system think, come, and come again."""

from collections.abc import Hashable
from heapq import heappush

from ...model import kinds
from ...model.distributions import Distribution
from ..entities import Entity
from ..event_loop import EventLoop
from ..generator import GeneratorPart
from ..parts import TimedPart
from ..randomness import remainders, stream
from .feature import Feature, ModelRun


class PopulationPart(GeneratorPart):
    """Each thinker has a birth on the calendar. Each coming is a new entity, so thinking is not inside."""

    handles = GeneratorPart.handles | {"members"}

    def __init__(self, run: EventLoop, name: Hashable) -> None:
        super().__init__(run, name)
        self.renews = False
        self.members = 0  # As many as there should be.
        self.present = 0  # As many as there are, thinking or away.
        self.returned = 0
        self.starts_together = True
        self.start_rng = stream(run.streams, name, "start")
        self._first_tickets: list[int] = []  # Of the thinkers that `wake_one` has not yet taken.

    @property
    def thinking(self) -> int:
        """How many are not inside the model."""
        return self.present - (self.generated - self.returned)

    def configure(self, settings: kinds.Generator) -> None:
        assert isinstance(settings, kinds.Population)
        self.set_class(settings)
        self.set_law(settings.time, settings.title)
        self.members = settings.members
        for time in self._first_thoughts(max(self.members - self.present, 0)):
            self.present += 1
            self.plan_birth(self.run.now + time)
        # Members too many go at once if they are thinking, and otherwise when they leave. They are taken in
        # the order in which they began, since taking the next to come would leave a lull.
        thinkers = sorted(event.ticket for event in self.calendar.events(self))
        for ticket in thinkers[: self.present - self.members]:
            self.calendar.cancel(ticket)
            self.present -= 1

    def _first_thoughts(self, count: int) -> list[float]:
        """New members are caught in mid-thought, as in a steady state. An exponential time has no middle."""
        if self.starts_together or (self.law.is_gamma and self.law.scv == 1):
            return [self.scale * next(self.draws) for _ in range(count)]
        return list(remainders(self.law, self.start_rng, count).tolist())

    def rescale(self, old: Distribution, now: float) -> None:
        TimedPart.rescale(self, old, now)

    def take_back(self, entity: Entity, now: float) -> None:
        """A member has left the model, and thinks again unless it is one too many."""
        self.returned += 1
        if self.present > self.members:
            self.present -= 1
        else:
            heappush(self.heap, (now + self.scale * next(self.draws), next(self.tickets), self, None))

    def wake_one(self) -> None:
        """Before the run begins: one member is not thinking after all."""
        if not self._first_tickets:
            self._first_tickets = [event.ticket for event in self.calendar.events(self)]
        self.calendar.cancel(self._first_tickets.pop())

    def stop(self) -> None:
        super().stop()
        self.present -= self.thinking
        self.members = 0


class Populations(Feature):
    def __init__(self, run: ModelRun) -> None:
        super().__init__(run)
        for population in run.of(PopulationPart):
            population.starts_together = run.is_day or not run.model.is_random

    def join(self) -> None:
        for population in self.run.of(PopulationPart):
            population.points.departure += (population.take_back,)
