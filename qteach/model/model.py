"""`Model`: named components and the links between them."""

import copy
import inspect
import math
from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace
from itertools import pairwise
from typing import Any, Self, TypeVar

from . import saving
from .distributions import Distribution, Exponential
from .inputs.values import MAX_COMPONENTS, MAX_SERVERS, MAX_VALUE, limit, one_of, whole
from .kinds import KINDS, ByClass, Component, Delay, Generator, Population, Queue, Router, Server, Sink
from .kinds.rules import Named
from .kinds.weights import by_branch, read_weights
from .kinds.weights import weight as checked_weight
from .structure import caveats, effort
from .structure.classes import blended, without_class
from .structure.soundness import check_link, check_lost_link, check_model
from .structure.structure import Structure
from .times.measured_units import in_unit, refuse_unclear_units
from .times.schedule import Schedule

F = TypeVar("F", bound=Callable[..., None])


def _adds(kind: type[Component]) -> Callable[[F], F]:
    """Give a method the signature and the help of a kind's declaration."""

    def describe(method: F) -> F:
        *parameters, _ = inspect.signature(method).parameters.values()
        named = {parameter.name for parameter in parameters}
        for option in kind.options:
            if option.name not in named:
                default = getattr(kind, option.name, None)
                parameters.append(
                    inspect.Parameter(option.name, inspect.Parameter.KEYWORD_ONLY, default=default)
                )
        method.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        lines = [f"{option.name}: {option.about} It takes {option.takes.words}." for option in kind.options]
        method.__doc__ = "\n".join([f"Add a {kind.kind}. {kind.summary()}", "", *lines])
        return method

    return describe


class Model(Structure):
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
        super().__init__()
        self._time_unit = None if time_unit is None else str(time_unit)
        self._measured_in: list[str] = []  # The units of the measured times so far, the arrivals' first.
        self._no_policy: frozenset[str] = frozenset()  # The routers that were given none.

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

    # Building.

    @_adds(Generator)
    def generator(self, name: str, rate: float | Schedule | None = None, **options: Any) -> None:
        self.add("generator", name, rate=rate, **options)

    @_adds(Population)
    def population(self, name: str, count: int, think: Any = 0, **options: Any) -> None:
        self.add("population", name, count=count, think=think, **options)

    @_adds(Queue)
    def queue(self, name: str, waiting_places: Any = None, **options: Any) -> None:
        self.add("queue", name, waiting_places=waiting_places, **options)

    @_adds(Server)
    def server(self, name: str, rate: float | None = None, **options: Any) -> None:
        self.add("server", name, rate=rate, **options)

    @_adds(Delay)
    def delay(self, name: str, duration: Any, **options: Any) -> None:
        self.add("delay", name, duration=duration, **options)

    @_adds(Router)
    def router(self, name: str, policy: Named | None = None, **options: Any) -> None:
        self.add("router", name, policy=policy, **options)

    @_adds(Sink)
    def sink(self, name: str, **options: Any) -> None:
        self.add("sink", name, **options)

    def add(self, kind: str, name: str, /, **options: Any) -> None:
        """Add a component of any kind, such as "queue"."""
        made = KINDS[one_of(kind, "The kind of component", KINDS)]
        self._check_name(name, kind)
        if len(self.components) >= MAX_COMPONENTS:
            raise ValueError(
                f"{made(name).title} is one too many: a model holds {MAX_COMPONENTS} components."
            )
        if made is Router:
            self._add_router(name, **options)
        else:
            self._put(made.made(name, options))
        self.links[name] = {}

    def _add_router(
        self, name: str, /, policy: Named | None = None, weights: Any = None, **options: Any
    ) -> None:
        declared = None if weights is None else read_weights(weights, name)
        self._put(Router.made(name, options | {"policy": Router.policy if policy is None else policy}))
        if policy is None:
            self._no_policy |= {name}
        if declared is not None:
            self._declared[name] = declared
            self._go_by_weights(name)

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
        links = dict(self.links)
        is_weighted = weight is not None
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

    # Editing. A bad edit raises ValueError, and changes nothing.

    def set(self, name: str, /, **options: Any) -> None:
        """Change a component's options. A new `rate` keeps the shape of its distribution."""
        component = self[name].edited(options)
        if "weights" in options:
            new = by_branch(read_weights(options["weights"], name), list(self.links[name]), name)
            kept = self.weights(name) if len(new) < len(self.links[name]) else self.links[name]
            self.links[name] = {**kept, **new}
            self._declared.pop(name, None)
        if "rate" in options and any(time.unit for time in self[name].times()):
            self.time_unit = self.time_unit  # The rate is in this unit, so it must not change any more.
        self._put(component)
        if "policy" in options:
            self._no_policy -= {name}
        if "weights" in options:
            self._go_by_weights(name)

    def disconnect(self, *names: str) -> None:
        """Take out the links of a chain, be they ordinary ones or for the lost."""
        if len(names) < 2:
            raise ValueError(f"disconnect was given {names}. It needs the names of two components or more.")
        pairs = list(pairwise(self[name] for name in names))
        paths = self.paths
        for source, target in pairs:
            if target.name not in paths[source.name]:
                leads_to = ", ".join(map(repr, paths[source.name])) or "nothing"
                raise ValueError(f"{source.title} has no link to {target.name!r}. It leads to {leads_to}.")
        for source, target in pairs:
            self._unlink(source.name, target.name)

    def remove(self, name: str) -> None:
        """Take a component out, with its links, and with the values that others have for its class."""
        is_class = isinstance(self[name], Generator)
        for source in self.components:
            self._unlink(source, name)
        del self.components[name], self.links[name]
        self._declared.pop(name, None)
        self._no_policy -= {name}
        if is_class:
            self.components = {key: without_class(part, name) for key, part in self.components.items()}

    def rename(self, name: str, new_name: str) -> None:
        """Give a component another name, everywhere. Its random numbers go by its name, so they change."""
        kind = self[name].kind
        if new_name == name:
            return
        self._check_name(new_name, kind)

        def renamed(values: Mapping[str, Any]) -> dict[str, Any]:
            return {new_name if key == name else key: value for key, value in values.items()}

        def updated(part: Component) -> Component:
            changes: dict[str, Any] = {}
            for field, value in vars(part).items():
                if isinstance(value, ByClass) and name in value:
                    changes[field] = ByClass(renamed(value))
                elif field in ("name", "lost_to") and value == name:
                    changes[field] = new_name
            return replace(part, **changes)

        self.components = renamed({key: updated(part) for key, part in self.components.items()})
        self.links = renamed({key: renamed(outputs) for key, outputs in self.links.items()})
        declared = self._declared.items()
        self._declared = renamed({key: renamed(w) if isinstance(w, dict) else w for key, w in declared})
        self._no_policy = frozenset(renamed(dict.fromkeys(self._no_policy)))

    def copy(self) -> Self:
        other = copy.copy(self)
        other.components = dict(self.components)
        other.links = dict(self.links)
        other._declared = dict(self._declared)
        return other

    # As data.

    def to_dict(self) -> dict[str, Any]:
        """The model in JSON's types, with a "version". It need not be complete. A function is refused.

        >>> Model.from_dict(Model.single_queue(lam=9, mu=10).to_dict())
        <Model: arrivals → queue; queue → server>
        """
        if self._time_unit is None:
            refuse_unclear_units(self.components.values(), self._measured_in)
        components = []
        for name, part in self.components.items():
            options = part.given()
            if name in self._declared:
                options["weights"] = self._declared[name]
            if isinstance(part, Router):
                has_weights = name in self._declared or any(w is not None for w in self.links[name].values())
                if name not in self._no_policy or has_weights or options.get("policy"):
                    options["policy"] = part.policy
            components.append(saving.SavedComponent(part.kind, name, options))
        links = [saving.SavedLink(a, b, w) for a, outputs in self.links.items() for b, w in outputs.items()]
        links += [saving.SavedLink(q.name, q.lost_to, when="lost") for q in self.of(Queue) if q.lost_to]
        has_unit = self._time_unit is not None or self._measured_in
        return saving.as_data(saving.SavedModel(self.time_unit if has_unit else None, components, links))

    @classmethod
    def from_dict(cls, data: Any) -> Self:
        """The model that `to_dict` gave. It runs no code, and checks everything as the methods here do."""
        saved = saving.from_data(data)
        model = cls(saved.time_unit)
        for kind, name, options in saved.components:
            # Gaps of a given shape that follow a schedule take two steps, as they do in a program.
            later = {}
            if "interarrival" in options and isinstance(options.get("rate"), Schedule):
                later["rate"] = options.pop("rate")
            model.add(kind, name, **options)
            model.set(name, **later)
        for source, target, weight, when in saved.links:
            model.connect(source, target, weight=weight, when=when)
        return model

    # For the readers.

    def checked(self) -> Self:
        """A copy with every weight settled, or an error if the model cannot run as it stands."""
        check_model(self)
        other = self.copy()
        if self._time_unit is None and self._measured_in:
            refuse_unclear_units(self.components.values(), self._measured_in)
            other._time_unit = self.time_unit
        for server in self.of(Server):
            if server.reads_customer:
                classes = self.classes_at(server.name)
                other.components[server.name] = blended(server, classes, [g.time.rate for g in classes])
        for router in self.of(Router):
            other.links[router.name] = {**self.weights(router.name)}
        other._declared = {}
        return other

    def key(self) -> Hashable:
        links = tuple(tuple(outputs.items()) for outputs in self.links.values())
        return tuple(self.components.values()), links, repr(self._declared)

    def arrivals(self, until: float | None = None) -> list[Distribution]:
        gaps = []
        for generator in self.of(Generator):
            if generator.schedule is None and not isinstance(generator, Population):
                gaps.append(generator.time)
            else:
                gaps.append(
                    Exponential(min(effort.arrival_rate(self, generator, until or math.inf), MAX_VALUE))
                )
        return gaps

    def other_events(self, duration: float) -> float:
        return effort.other_events(self, duration)

    def refuse_endless(self, duration: float, runs: int) -> None:
        effort.refuse_endless_retries(self, duration, runs)
        effort.refuse_endless_circling(self, duration, runs)

    def idle_options(self) -> list[str]:
        return caveats.idle_options(self)

    def caveats(self) -> list[str]:
        return caveats.caveats(self)

    def __repr__(self) -> str:
        links = [f"{source} → {', '.join(targets)}" for source, targets in self.links.items() if targets]
        links += [f"{queue.name} → {queue.lost_to} when lost" for queue in self.of(Queue) if queue.lost_to]
        return f"<Model: {'; '.join(links) or ', '.join(self.components) or 'empty'}>"

    def _check_name(self, name: object, kind: str) -> None:
        if not isinstance(name, str) or not name.strip():
            raise ValueError(f"A {kind}'s name is {name!r}. Give it a name in quotes.")
        if name in self.components:
            raise ValueError(f"The name {name!r} is taken by a {self[name].kind}. Choose another.")

    def _put(self, component: Component) -> None:
        """Store a component, and keep all measured times in one unit."""
        before = self.time_unit
        units = [time.unit for time in component.times() if time.unit is not None]
        are_arrivals = isinstance(component, Generator) and component.time.unit is not None
        in_order = units + self._measured_in if are_arrivals else self._measured_in + units
        self._measured_in = list(dict.fromkeys(in_order))
        self.components[component.name] = in_unit(component, self.time_unit)
        if self.time_unit != before:
            self.components = {name: in_unit(part, self.time_unit) for name, part in self.components.items()}

    def _unlink(self, source: str, target: str) -> None:
        """Take out a link, if it is there. The other branches of a router keep their weights."""
        part = self.components[source]
        if isinstance(part, Queue) and part.lost_to == target:
            self.components[source] = replace(part, lost_to=None)
        outputs = self.links[source]
        declared = self._declared.get(source)
        if isinstance(declared, dict):
            self._declared[source] = {branch: w for branch, w in declared.items() if branch != target}
        elif declared is not None and target in outputs:
            place = list(outputs).index(target)
            self._declared[source] = declared[:place] + declared[place + 1 :]
        if source in self._declared and not self._declared[source]:
            del self._declared[source]
        self.links[source] = {branch: w for branch, w in outputs.items() if branch != target}

    def _go_by_weights(self, router: str) -> None:
        if router in self._no_policy:
            self.components[router] = self[router].edited({"policy": "weighted"})
