"""`Simulation`: one live run of a `Model`."""

import math
from collections.abc import Hashable, Sequence
from itertools import chain
from typing import Any

from ..model import kinds
from ..model.inputs.values import warn
from ..model.model import Model
from ..model.structure.caveats import caveats
from ..model.structure.chance import is_random
from ..model.structure.classes import is_scheduled
from ..model.structure.effort import arrival_rate, refuse_endless_circling, refuse_endless_retries
from ..model.structure.graph import flow_order
from ..model.structure.loops import pauses, without_exit
from ..model.structure.stalls import can_stall
from .entities import Service
from .event_loop import END_OF_TIME, Clock, Totals
from .features import handover
from .features import holding as stalling
from .features import replays as rows
from .features.ledger import Ledger
from .features.population import Population
from .features.schedules import Timetable
from .features.sharing import Sharing
from .generator import Generator
from .parts import Held, Part, Sink
from .queue import Queue
from .router import Router
from .server import Delay, Holder, Server

PARTS = {
    "generator": Generator,
    "population": Population,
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
        is_day: bool = False,
    ) -> None:
        if not isinstance(model, Model):
            raise ValueError(f"Simulation needs a Model, not {model!r:.60}. A Network has NetworkSimulation.")
        super().__init__(seed, record, replication or 0)
        self._warns = replication is None  # A batch or a lab warns once for all its runs.
        classes = [generator.name for generator in model.of(kinds.Generator)]
        if len(classes) > 1 or size_edges:
            self.ledger = Ledger(classes, size_edges)
        self._signatures: dict[Queue, Hashable] = {}  # Of the stations that have a scheduler.
        self._timetables: dict[str, Timetable] = {}
        for component in model.components.values():
            if component.kind not in PARTS:
                raise ValueError(f"{component.title} is of a kind that the engine cannot run.")
            PARTS[component.kind](self, component.name)
        model = model.checked()
        self.starts_together = is_day or not is_random(model)
        self._adopt(model, {})

    def __getitem__(self, name: str) -> Any:
        return self.parts[self.model[name].name]

    def set(self, name: str, **options: Any) -> None:
        """Change a component now. It takes the options that made it, and a bad one changes nothing."""
        model = self.model.copy()
        model.set(name, **options)
        self._adopt(self._ready(model), self.model.components)

    def connect(self, *names: str, weight: float | None = None, when: str | None = None) -> None:
        """Link components now, for instance to give a router another branch."""
        model = self.model.copy()
        model.connect(*names, weight=weight, when=when)
        self.update(model)

    def fits(self, model: Model) -> bool:
        """Whether `update` can take `model`: the same components, no link removed, no new table replayed."""
        parts = [[(c.name, c.kind) for c in m.components.values()] for m in (model, self.model)]
        if parts[0] != parts[1] or rows.strays(self, self._with_replays_kept(model)):
            return False
        queues = zip(model.of(kinds.Queue), self.model.of(kinds.Queue), strict=True)
        return all(old.lost_to in (None, new.lost_to) for new, old in queues) and all(
            list(model.links[name])[: len(targets)] == list(targets)
            for name, targets in self.model.links.items()
        )

    def update(self, model: Model) -> None:
        """Carry on with a model that `fits`. A Replay that equals the present one keeps its place."""
        self._adopt(self.prepared(model), self.model.components)

    def prepared(self, model: Model) -> Model:
        """The model as `update` would take it, or the ValueError that it would raise."""
        return self._ready(self._with_replays_kept(model))

    def _with_replays_kept(self, model: Model) -> Model:
        model = model.copy()
        for name, old in self.model.components.items():
            model.components[name] = rows.with_replays_of(old, model.components[name])
        return model

    def _ready(self, model: Model) -> Model:
        """Refuse now whatever would stop the change halfway."""
        model = model.checked()
        rows.refuse_missing_rows(self, model)
        for settings in model.of(kinds.Queue):
            queue, servers = self[settings.name], model.servers(settings.name)
            if queue.scheduler is not None or is_scheduled(model, settings):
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
        self._link_the_lost()
        rows.hand_out(self, model)
        stations = self._stations_to_schedule()
        crowds = {queue: handover.pause(queue, self.now) for queue in stations}
        for name, component in self.model.components.items():
            if component is not before.get(name):
                self.parts[name].configure(component)
        routers = [self[settings.name] for settings in model.of(kinds.Router)]
        for router in routers:
            router.open_branches()
        for router in routers:
            router.survey()
        try:
            for queue, station in stations.items():
                handover.resume(queue, station, crowds[queue], self.now)
                self._signatures[queue] = station.signature
            self._prepare_for_stops()
        except ValueError as failure:  # A user's own discipline has failed, and the station is half made.
            self._failure = failure
            raise

    def _link_the_lost(self) -> None:
        for settings in self.model.of(kinds.Queue):
            self[settings.name].lost_output = self.parts.get(settings.lost_to)
            self.diverts = self.diverts or settings.lost_to is not None
        for name in pauses(self.model):
            self[name].is_pause = True

    def _prepare_for_stops(self) -> None:
        """Start the timetables, and mark the servers that can stall or go off duty. A mark stays."""
        stalls, schedules = can_stall(self.model), self.model.schedules
        self.has_loops = bool(flow_order(self.model.paths)[1])
        for name, timetable in list(self._timetables.items()):
            if timetable.schedule != schedules.get(name):
                self.calendar.remove(self._timetables.pop(name))
        for name, schedule in schedules.items():
            if name not in self._timetables:
                self._timetables[name] = Timetable(self, name, schedule, self[name].follow)
        for queue in self._signatures:
            if queue.holds or any(
                server.name in stalls or server.name in schedules for server in queue.servers
            ):
                for server in queue.servers:
                    server.can_stop = True
        for name in stalls:
            self[name].stops.may_stall = True
        stalling.fill(self._stoppable(), self.now)
        for server in (self[settings.name] for settings in self.model.of(kinds.Server)):
            server.stops.counts_duty = bool(schedules)
            server.note_duty(self.now)

    def _stoppable(self) -> list[Queue]:
        return [queue for queue in self._signatures if any(server.can_stop for server in queue.servers)]

    def advance(self, until: float, births: float = math.inf, events: float = math.inf) -> None:
        stalling.refuse_deadlock(self._stoppable(), self.now)  # An edit may have ended one, or caused one.
        super().advance(until, births, events)

    def step(self) -> bool:
        stalling.refuse_deadlock(self._stoppable(), self.now)
        return super().step()

    def close_doors(self) -> None:
        """Let nobody else arrive, so that those inside can be seen through."""
        self.closed = False
        for generator in self.model.of(kinds.Generator):
            self.calendar.remove(self[generator.name])
            if generator.name in self._timetables:
                self.calendar.remove(self._timetables[generator.name])

    @property
    def waiting(self) -> int:
        """How many are at a station, less the servers that are at work, or wait in a delay."""
        queues = [part for part in self.parts.values() if isinstance(part, Queue)]
        delays = [part for part in self.parts.values() if isinstance(part, Delay)]
        in_delays = sum(len(delay.kept) + len(delay.pausing) for delay in delays)
        return in_delays + sum(
            queue.length - sum(server.busy for server in queue.servers) for queue in queues
        )

    def _stations_to_schedule(self) -> dict[Queue, handover.Station]:
        """Those that need a new scheduler. A station that has had one never goes back to having none."""
        found = {}
        for settings in self.model.of(kinds.Queue):
            queue = self[settings.name]
            if queue.scheduler is not None or is_scheduled(self.model, settings):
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
        queues = [part for part in self.parts.values() if isinstance(part, Queue)]
        holders = [part for part in self.parts.values() if isinstance(part, Holder)]
        return totals | self.ledger.totals(
            self.now,
            waiting=chain(*(queue.waiting for queue in queues), *(holder.kept for holder in holders)),
            serving=chain(*(entities for part, entities in held.items() if isinstance(part, Server))),
            delayed=chain(*(entities for part, entities in held.items() if isinstance(part, Delay))),
            pausing=chain(*(holder.pausing for holder in holders if isinstance(holder, Delay))),
        )

    def arrival_rate(self, until: float = math.inf) -> float:
        endless = [one for one in self.model.of(kinds.Generator) if not one.time.runs_out]
        return sum(arrival_rate(self.model, generator, until) for generator in endless)

    def own_event_rate(self) -> float:
        return sum(schedule.changes_per_time for schedule in self.model.schedules.values())

    def empties(self) -> bool:
        # A schedule may repeat for ever, or leave nobody on duty while the lost keep trying.
        schedules = self.model.schedules.values()
        if any(schedule.period or not schedule.peak_from(END_OF_TIME) for schedule in schedules):
            return False
        return not without_exit(self.model)

    def refuse_long(self, duration: float) -> None:
        super().refuse_long(duration)
        refuse_endless_retries(self.model, duration, runs=1)
        refuse_endless_circling(self.model, duration, runs=1)
