"""`Simulation`: one live run of a `Model`."""

from dataclasses import replace
from typing import Any

from ..model import components
from ..model.components import Timed
from ..model.loops import refuse_endless_circling, without_exit
from ..model.model import Model
from ..model.replays import caveats
from ..model.values import warn
from .admission import Queue
from .clock import Clock
from .generator import Generator
from .parts import Sink
from .router import Router
from .service import Delay, Server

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
        self, model: Model, seed: int | None = None, record: bool = False, *, replication: int | None = None
    ) -> None:
        if not isinstance(model, Model):
            raise ValueError(f"Simulation needs a Model, not {model!r:.60}. A Network has NetworkSimulation.")
        super().__init__(seed, record, replication or 0)
        self._warns = replication is None  # A batch or a lab warns once for all its runs.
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
        for new, old in zip(model.of(Timed), self.model.of(Timed), strict=True):
            if new.time.runs_out and new.time is not old.time and new.time == old.time:
                model.components[new.name] = replace(new, time=old.time)
        return self._ready(model)

    def _ready(self, model: Model) -> Model:
        """Refuse now whatever would stop the change halfway."""
        model = model.checked()
        waiting = {part: part.inside for part in self.parts.values() if isinstance(part, Queue)}
        for settings in model.of(components.Server):
            server = self[settings.name]
            starting = min(max(settings.count - server.inside, 0), waiting[server.queue])
            waiting[server.queue] -= starting
            if starting > (left := server.times_left(settings.time)):
                raise ValueError(
                    f"{settings.title} would run out: {starting:,} services would start now, and its Replay "
                    f"has {left:,} left. Give it more values, or use Empirical to resample them."
                )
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
        for name, component in self.model.components.items():
            if component is not before.get(name):
                self.parts[name].configure(component)

    def empties(self) -> bool:
        return not without_exit(self.model)

    def refuse_long(self, duration: float) -> None:
        super().refuse_long(duration)
        refuse_endless_circling(self.model, duration, runs=1)
