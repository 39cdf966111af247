"""`Simulation`: one live run of a `Model`."""

from typing import Any

from ..model.components import WEIGHTED_POLICIES
from ..model.graph import reachable
from ..model.model import Model
from .clock import Clock
from .parts import Delay, Generator, Queue, Server, Sink
from .router import Router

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
        self, model: Model, seed: int | None = None, record: bool = False, *, replication: int = 0
    ) -> None:
        if not isinstance(model, Model):
            raise ValueError(f"Simulation needs a Model, not {model!r:.60}. A Network has NetworkSimulation.")
        super().__init__(seed, record, replication)
        for component in model.components.values():
            PARTS[component.kind](self, component.name)
        self._adopt(model, {})

    def __getitem__(self, name: str) -> Any:
        return self.parts[self.model[name].name]

    def set(self, name: str, **options: Any) -> None:
        """Change a component now. It takes the options that made it, and a bad one changes nothing."""
        model = self.model.copy()
        model.set(name, **options)
        self.update(model)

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
        self._adopt(model, self.model.components)

    def _adopt(self, model: Model, before: dict[str, Any]) -> None:
        self.model: Model = model.checked()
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
        def used(name: str) -> list[str]:
            weighted = getattr(self.model[name], "policy", None) in WEIGHTED_POLICIES
            return [target for target, weight in self.model.links[name].items() if weight or not weighted]

        graph = {name: used(name) for name in self.model.links}
        return all(not graph[name] or any(not graph[n] for n in reachable(graph, name)) for name in graph)
