"""`Simulation`: one live run of a `Model`."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

from ..model import components
from ..model.caveats import caveats
from ..model.classes import is_scheduled
from ..model.components import ByClass, Component
from ..model.distributions import Distribution
from ..model.loops import refuse_endless_circling, without_exit
from ..model.model import Model
from ..model.values import warn
from . import handover
from .admission import Queue
from .clock import Clock, Totals
from .entities import Service
from .generator import Generator
from .ledger import Ledger
from .parts import Held, Part, Sink
from .router import Router
from .service import Delay, Server
from .sharing import Sharing

PARTS = {
    "generator": Generator,
    "queue": Queue,
    "server": Server,
    "delay": Delay,
    "router": Router,
    "sink": Sink,
}


class Simulation(Clock):
    """A run that can be stepped, watched and edited. It works on its own copy of the model.

    >>> sim = Simulation(Model.single_queue(lam=9, mu=10, K=10), seed=1)
    >>> sim.run(until=100)
    >>> sim.set("arrivals", rate=5)
    >>> sim.generated == sim.completed + sim.dropped + sim.inside
    True
    """

    def __init__(
        self,
        model: Model,
        seed: int | None = None,
        record: bool = False,
        *,
        replication: int | None = None,
        size_edges: Sequence[float] = (),
    ) -> None:
        if not isinstance(model, Model):
            raise ValueError(f"Simulation needs a Model, not {model!r:.60}. A Network has NetworkSimulation.")
        super().__init__(seed, record, replication or 0)
        self._warns = replication is None  # A batch or a lab warns once for all its runs.
        classes = [generator.name for generator in model.of(components.Generator)]
        if len(classes) > 1 or size_edges:
            self.ledger = Ledger(classes, size_edges)
        self._signatures: dict[Queue, Hashable] = {}  # Of the stations that have a scheduler.
        for component in model.components.values():
            PARTS[component.kind](self, component.name)
        self._adopt(model.checked(), {})

    def __getitem__(self, name: str) -> Any:
        return self.parts[self.model[name].name]

    def set(self, name: str, **options: Any) -> None:
        """Change a component now. It takes the options that made it, and a bad one changes nothing."""
        model = self.model.copy()
        model.set(name, **options)
        self._adopt(self._ready(model), self.model.components)

    def connect(self, *names: str, weight: float | None = None) -> None:
        """Link components now, for instance to give a router another branch."""
        model = self.model.copy()
        model.connect(*names, weight=weight)
        self.update(model)

    def fits(self, model: Model) -> bool:
        """Whether `update` can take `model`: the same components, and no link removed."""
        kinds = [[(c.name, c.kind) for c in m.components.values()] for m in (model, self.model)]
        return kinds[0] == kinds[1] and all(
            list(model.links[name])[: len(targets)] == list(targets)
            for name, targets in self.model.links.items()
        )

    def update(self, model: Model) -> None:
        """Carry on with a model that `fits`. A Replay that equals the present one keeps its place."""
        self._adopt(self.prepared(model), self.model.components)

    def prepared(self, model: Model) -> Model:
        """The model as `update` would take it, or the ValueError that it would raise."""
        model = model.copy()
        for name, old in self.model.components.items():
            model.components[name] = _with_replays_of(old, model.components[name])
        return self._ready(model)

    def _ready(self, model: Model) -> Model:
        """Refuse now whatever would stop the change halfway."""
        model = model.checked()
        for settings in model.of(components.Queue):
            queue, servers = self[settings.name], model.servers(settings.name)
            if queue.scheduler is not None or is_scheduled(settings, servers):
                handover.refuse_shortage(queue, handover.Station.of(model, settings))
                continue
            waiting = queue.inside
            for server in servers:
                starting = min(max(server.count - self[server.name].inside, 0), waiting)
                waiting -= starting
                if starting > (left := self[server.name].times_left(server.time)):
                    raise handover.shortage(server, starting, left)
        return model

    def _adopt(self, model: Model, before: dict[str, Any]) -> None:
        if self._warns:
            told = caveats(self.model) if before else []
            for caveat in caveats(model):
                if caveat not in told:
                    warn(caveat)
        self.model: Model = model
        for name, targets in self.model.links.items():
            part = self.parts[name]
            outputs: list[Any] = [self.parts[target] for target in targets]
            if isinstance(part, Router):
                part.set_branches(outputs, list(self.model.weights(name).values()))
            elif isinstance(part, Queue):
                part.servers = outputs
                for server in outputs:
                    server.queue = part
            elif outputs:
                part.output = outputs[0]
        stations = self._stations_to_schedule()
        crowds = {queue: handover.pause(queue, self.now) for queue in stations}
        for name, component in self.model.components.items():
            if component is not before.get(name):
                self.parts[name].configure(component)
        try:
            for queue, station in stations.items():
                handover.resume(queue, station, crowds[queue], self.now)
                self._signatures[queue] = station.signature
        except ValueError as failure:  # A user's own discipline has failed, and the station is half made.
            self._failure = failure
            raise

    def _stations_to_schedule(self) -> dict[Queue, handover.Station]:
        """Those that need a new scheduler. A station that has had one never goes back to having none."""
        found = {}
        for settings in self.model.of(components.Queue):
            queue = self[settings.name]
            if queue.scheduler is not None or is_scheduled(settings, self.model.servers(settings.name)):
                station = handover.Station.of(self.model, settings)
                if station.signature != self._signatures.get(queue):
                    found[queue] = station
        return found

    def _sharing(self) -> list[Sharing]:
        """Of those who share a server, only one is on the calendar."""
        return [queue.scheduler for queue in self._signatures if isinstance(queue.scheduler, Sharing)]

    def in_service(self) -> dict[Part, list[Service]]:
        found = super().in_service()
        for sharing in self._sharing():
            found[sharing.server] = sharing.services(self.now)
        return found

    def held(self) -> Held:
        found = super().held()
        for sharing in self._sharing():
            sharing.book_all(self.now)
            found[sharing.server] = list(sharing.serving)
        return found

    def totals(self) -> Totals:
        totals = super().totals()
        if self.ledger is None:
            return totals
        held = self.held()
        return totals | self.ledger.totals(
            self.now,
            waiting=chain(*(part.waiting for part in self.parts.values() if isinstance(part, Queue))),
            serving=chain(*(entities for part, entities in held.items() if isinstance(part, Server))),
            delayed=chain(*(entities for part, entities in held.items() if isinstance(part, Delay))),
        )

    def empties(self) -> bool:
        return not without_exit(self.model)

    def refuse_long(self, duration: float) -> None:
        super().refuse_long(duration)
        refuse_endless_circling(self.model, duration, runs=1)


def _with_replays_of(old: Component, new: Component) -> Component:
    """`new`, in which each Replay that equals the old one is that very one, and so keeps its place."""

    def kept(before: Distribution | None, after: Distribution) -> Distribution:
        return before if before is not None and after.runs_out and after == before else after

    if isinstance(new, components.Generator) and isinstance(old, components.Generator):
        new = replace(new, size=kept(old.size, new.size))
    if isinstance(new, components.Server) and isinstance(old, components.Server):
        before = dict(old.class_times or {})
        if new.class_times is not None:
            times = {name: kept(before.get(name), time) for name, time in new.class_times.items()}
            new = replace(new, class_times=ByClass(times))
    if isinstance(new, components.Timed) and isinstance(old, components.Timed):
        new = replace(new, time=kept(old.time, new.time))
    return new
