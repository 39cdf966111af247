"""`Model`: named components and the links between them."""

import copy
from collections.abc import Callable, Hashable
from collections.abc import Set as AbstractSet
from dataclasses import replace
from itertools import pairwise
from typing import Any, Self, TypeVar

from .distributions import Distribution
from .inputs.values import MAX_COMPONENTS, MAX_SERVERS, limit, one_of, whole
from .kinds import Component, Delay, Generator, Population, Queue, Router, Server, Sink, Timed
from .kinds.options import edited, only_one
from .kinds.rules import Named
from .kinds.weights import Weights, by_branch, read_weights
from .kinds.weights import weight as checked_weight
from .measured_units import in_unit, refuse_unclear_units, times_of
from .structure.classes import blended, classes_at
from .structure.graph import reachable
from .structure.soundness import check_link, check_lost_link, check_model
from .times.schedule import Schedule

C = TypeVar("C", bound=Component)


class Model:
    """A description of a queueing system, for `predict`, `simulate` and `Lab`.

    >>> model = Model(time_unit="h")
    >>> model.generator("customers", rate=3)
    >>> model.queue("chairs", waiting_places=6)
    >>> model.server("barber", rate=4)
    >>> model.connect("customers", "chairs", "barber")
    >>> model
    <Model: customers → chairs; chairs → barber>
    """

    def __init__(self, time_unit: str | None = None) -> None:
        self._time_unit = None if time_unit is None else str(time_unit)
        self._measured_in: list[str] = []  # The units of the measured times so far, the arrivals' first.
        self._no_policy: frozenset[str] = frozenset()  # The routers that were given none.
        self.components: dict[str, Component] = {}
        self.links: dict[str, dict[str, float | None]] = {}  # Source, then target, then weight if given.
        self._declared: dict[str, Weights] = {}  # From router(weights=), before the branches exist.

    @property
    def time_unit(self) -> str:
        """It labels the figures, and measured times are converted to it.

        Unless given, it is the unit of the measured arrivals, or of the first other measurements, or "s".
        """
        if self._time_unit is not None:
            return self._time_unit
        return self._measured_in[0] if self._measured_in else "s"

    @time_unit.setter
    def time_unit(self, unit: str) -> None:
        self.components = {name: in_unit(part, str(unit)) for name, part in self.components.items()}
        self._time_unit = str(unit)

    @classmethod
    def single_queue(
        cls, lam: float | Schedule, mu: float, c: int | Schedule = 1, K: int | None = None
    ) -> Self:
        """M/M/c/K, with components "arrivals", "queue" and "server". K counts those in service too."""
        places = None
        if not isinstance(c, Schedule):
            c = whole(c, "The number of servers c", least=1, most=MAX_SERVERS)
            K = limit(K, "K, which counts those in service too,", least=c)
            places = None if K is None else K - c
        elif K is not None:
            raise ValueError(
                f"K is {K}, but it counts the servers, which have a schedule. Set waiting_places."
            )
        model = cls()
        model.generator("arrivals", rate=lam)
        model.queue("queue", waiting_places=places)
        model.server("server", rate=mu, count=c)
        model.connect("arrivals", "queue", "server")
        return model

    def generator(
        self,
        name: str,
        rate: float | Schedule | None = None,
        *,
        interarrival: Any = None,
        size: Any = 1,
        priority: float | None = None,
        weight: float = 1,
    ) -> None:
        """Add a source, whose entities are a class: Poisson at `rate`, or with gaps from `interarrival`.

        `size` is in bytes. Priority 1 goes before 2, and no priority goes last. `weight` is for "wfq".
        """
        gaps = only_one(name, rate=rate, interarrival=interarrival)
        self._add(Generator(name), size=size, priority=priority, weight=weight, **gaps)

    def population(
        self,
        name: str,
        count: int,
        think: Any = 0,
        *,
        size: Any = 1,
        priority: float | None = None,
        weight: float = 1,
    ) -> None:
        """Add a class of `count` members. Each thinks, comes, and when it has left thinks again.

        `think` is the mean of an exponential time, or a distribution. The rest is as for a generator.
        """
        self._add(Population(name), count=count, think=think, size=size, priority=priority, weight=weight)

    def queue(
        self,
        name: str,
        waiting_places: Any = None,
        *,
        discipline: Named = "fifo",
        patience: Any = None,
        balking: Callable[[int], float] | None = None,
        when_full: str = "drop",
    ) -> None:
        """Add a waiting room, unlimited by default. Those in service take no waiting place.

        A dict gives each class places of its own. `discipline` is a name, or a function `(waiting, rng)`
        that returns one of those waiting. `patience` is a distribution of the longest that one will wait,
        and `balking(n)` the chance of not joining n at the station. With `when_full="hold"`, one who finds
        no room stays at the server before.
        """
        leaving = {"patience": patience, "balking": balking, "when_full": when_full}
        self._add(Queue(name), waiting_places=waiting_places, discipline=discipline, **leaving)

    def server(
        self,
        name: str,
        rate: float | None = None,
        *,
        service: Any = None,
        count: int | Schedule = 1,
        speed: float | None = None,
    ) -> None:
        """Add `count` like servers: each exponential at `rate`, or with times from `service`.

        `service` may be a dict by class. With `speed` instead, a service takes the entity's size / speed.
        """
        self._add(Server(name), count=count, **only_one(name, rate=rate, service=service, speed=speed))

    def delay(self, name: str, duration: Any) -> None:
        """Add a stretch that takes time, with room for everyone at once."""
        self._add(Delay(name), duration=duration)

    def router(
        self,
        name: str,
        policy: Named | None = None,
        *,
        weights: Any = None,
        skip_full: bool = True,
        reverse_order: bool = False,
        caption: str | None = None,
    ) -> None:
        """Add a fork. `policy` is a name, or a function `(branches, rng)` that returns one of them.

        The function may take the customer as a third argument. With no policy the branches take turns,
        unless they are given weights: then it is "weighted".
        """
        declared = None if weights is None else read_weights(weights, name)
        options = {"skip_full": skip_full, "reverse_order": reverse_order, "caption": caption}
        self._add(Router(name), policy=Router.policy if policy is None else policy, **options)
        if policy is None:
            self._no_policy |= {name}
        if declared is not None:
            self._declared[name] = declared
            self._go_by_weights(name)

    def sink(self, name: str) -> None:
        """Add an exit that counts what reaches it."""
        self._add(Sink(name))

    def connect(self, *names: str, weight: float | None = None, when: str | None = None) -> None:
        """Link components in a chain. `weight` and `when` are for the first link.

        A weight is for a router's branch. With `when="lost"`, the link takes those that a queue would lose.
        """
        if len(names) < 2:
            raise ValueError(f"connect was given {names}. It needs the names of two components or more.")
        chain = [self[name] for name in names]
        if weight is not None:
            if not isinstance(chain[0], Router):
                raise ValueError(
                    f"weight={weight!r} is for the first link, but {chain[0].title} is not a router. "
                    "Start this chain at the router."
                )
            weight = checked_weight(weight, names[0], names[1])
        if when is not None:
            one_of(when, "connect: when", ["lost"])
            queue = check_lost_link(chain[0], chain[1])
            if len(names) > 2:
                self.connect(*names[1:])
            self.components[queue.name] = replace(queue, lost_to=names[1])
            return
        links, is_weighted = dict(self.links), weight is not None
        for source, target in pairwise(chain):
            outputs = links[source.name]
            if target.name not in outputs:
                check_link(source, target, links)
            if target.name not in outputs or weight is not None:
                links[source.name] = outputs | {target.name: weight}
            weight = None
        self.links = links
        if is_weighted:
            self._go_by_weights(names[0])

    def set(self, name: str, **options: Any) -> None:
        """Change a component's options. A new `rate` keeps the shape of its distribution."""
        component = edited(self[name], options)
        if "weights" in options:
            new = by_branch(read_weights(options["weights"], name), list(self.links[name]), name)
            kept = self.weights(name) if len(new) < len(self.links[name]) else self.links[name]
            self.links[name] = {**kept, **new}
            self._declared.pop(name, None)
        if "rate" in options and any(time.unit for time in times_of(self[name])):
            self.time_unit = self.time_unit  # The rate is in this unit, so it must not change any more.
        self._put(component)
        if "policy" in options:
            self._no_policy -= {name}
        if "weights" in options:
            self._go_by_weights(name)

    def copy(self) -> Self:
        other = copy.copy(self)
        other.components, other.links = dict(self.components), dict(self.links)
        other._declared = dict(self._declared)
        return other

    def checked(self) -> Self:
        """A copy with every weight settled, or an error if the model cannot run as it stands."""
        check_model(self)
        other = self.copy()
        if self._time_unit is None and self._measured_in:
            refuse_unclear_units(self, self._measured_in)
            other._time_unit = self.time_unit
        for server in self.of(Server):
            if server.reads_customer:
                classes = classes_at(self, server.name)
                other.components[server.name] = blended(server, classes, [g.time.rate for g in classes])
        for router in self.of(Router):
            other.links[router.name] = {**self.weights(router.name)}
        other._declared = {}
        return other

    def weights(self, router: str) -> dict[str, float]:
        """A router's weight for each branch, in order of connection."""
        links = self.links[router]
        declared = by_branch(self._declared.get(router, {}), list(links), router)
        for branch, value in declared.items():
            if links[branch] not in (None, value):
                raise ValueError(
                    f"Router {router!r}: branch {branch!r} has the weight {value:g} in weights= and "
                    f"{links[branch]:g} in connect(). Give it in one place."
                )
        return {branch: declared.get(branch, 1.0) if w is None else w for branch, w in links.items()}

    def of(self, kind: type[C]) -> list[C]:
        return [component for component in self.components.values() if isinstance(component, kind)]

    def servers(self, queue: str) -> list[Server]:
        return [part for name in self.links[queue] if isinstance(part := self.components[name], Server)]

    @property
    def paths(self) -> dict[str, list[str]]:
        """Where an entity can go next from each component: along its links, or a queue's for the lost."""
        paths = {name: list(targets) for name, targets in self.links.items()}
        for queue in self.of(Queue):
            if queue.lost_to is not None:
                paths[queue.name].append(queue.lost_to)
        return paths

    @property
    def schedules(self) -> dict[str, Schedule]:
        """By the names of the generators and servers that have one."""
        parts: list[Generator | Server] = [*self.of(Generator), *self.of(Server)]
        return {part.name: part.schedule for part in parts if part.schedule is not None}

    def times(self) -> list[tuple[Component, Distribution]]:
        """Every distribution of gaps, services, delays and patience, with its component."""
        found: list[tuple[Component, Distribution]] = [(part, part.time) for part in self.of(Timed)]
        return found + [(queue, queue.patience) for queue in self.of(Queue) if queue.patience is not None]

    def behind_routers(self, router: str) -> AbstractSet[str]:
        """Where a router's branches end, through any further routers."""
        forks = {part.name: self.links[part.name] for part in self.of(Router)}
        return reachable(forks, router) - forks.keys()

    def next_stations(self, router: str) -> list[Queue]:
        """The first queues that a router's branches lead to, through any delays and further routers."""
        ways = {
            name: self.links[name] for name, p in self.components.items() if isinstance(p, Router | Delay)
        }
        ends = reachable(ways, router)
        return [queue for queue in self.of(Queue) if queue.name in ends]

    def key(self) -> Hashable:
        """Equal for two models that behave alike, for caches."""
        links = tuple(tuple(outputs.items()) for outputs in self.links.values())
        return tuple(self.components.values()), links, repr(self._declared)

    def __getitem__(self, name: str) -> Component:
        return self.components[one_of(name, "The component's name", self.components)]

    def __repr__(self) -> str:
        links = [f"{source} → {', '.join(targets)}" for source, targets in self.links.items() if targets]
        links += [f"{queue.name} → {queue.lost_to} when lost" for queue in self.of(Queue) if queue.lost_to]
        return f"<Model: {'; '.join(links) or ', '.join(self.components) or 'empty'}>"

    def _add(self, component: Component, **options: Any) -> None:
        name = component.name
        if not isinstance(name, str) or not name.strip():
            raise ValueError(f"A {component.kind}'s name is {name!r}. Give it a name in quotes.")
        if name in self.components:
            raise ValueError(f"The name {name!r} is taken by a {self[name].kind}. Choose another.")
        if len(self.components) >= MAX_COMPONENTS:
            raise ValueError(f"{component.title} is one too many: a model holds {MAX_COMPONENTS} components.")
        self._put(edited(component, options))
        self.links[name] = {}

    def _put(self, component: Component) -> None:
        """Store a component, and keep all measured times in one unit."""
        before = self.time_unit
        units = [time.unit for time in times_of(component) if time.unit is not None]
        are_arrivals = isinstance(component, Generator) and component.time.unit is not None
        in_order = units + self._measured_in if are_arrivals else self._measured_in + units
        self._measured_in = list(dict.fromkeys(in_order))
        self.components[component.name] = in_unit(component, self.time_unit)
        if self.time_unit != before:
            self.components = {name: in_unit(part, self.time_unit) for name, part in self.components.items()}

    def _go_by_weights(self, router: str) -> None:
        if router in self._no_policy:
            self.components[router] = edited(self[router], {"policy": "weighted"})
