"""How a model is put together and changed."""

import copy
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any, Self

from .inputs.values import MAX_COMPONENTS, one_of
from .kinds import KINDS, ByClass, Component, Generator, Queue, Router
from .kinds.rules import BY_SIZE, Named
from .kinds.weights import Weight, by_branch, read_weights, updated
from .kinds.weights import weight as checked_weight
from .structure.classes import weight_without_class, without_class
from .structure.soundness import check_link, check_lost_link
from .structure.structure import Structure
from .times.measured_units import in_unit


class EditableStructure(Structure):
    """A bad edit raises ValueError, and changes nothing."""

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
        if policy is None and options.get("cutoffs") is not None:
            policy = BY_SIZE.name
        self._put(Router.made(name, options | {"policy": Router.policy if policy is None else policy}))
        if policy is None:
            self._no_policy |= {name}
        if declared is not None:
            self._declared[name] = declared
            self._go_by_weights(name)

    def connect(self, *names: str, weight: Any = None, when: str | None = None) -> None:
        """Link components in a chain. `weight` and `when` are for the first link.

        A weight is for a router's branch, and may be a dict by class. With `when="lost"`, the link takes
        those that a queue would lose.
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

    def set(self, name: str, **options: Any) -> None:
        """Change a component's options. A new `rate` keeps the shape of its distribution."""
        component = self[name].edited(options)
        if "weights" in options:
            new = by_branch(read_weights(options["weights"], name), list(self.links[name]), name)
            kept = self.links[name]
            if len(new) < len(kept) or any(isinstance(weight, ByClass) for weight in new.values()):
                kept = {**self.given_weights(name)}
            self.links[name] = kept | {branch: updated(kept[branch], w) for branch, w in new.items()}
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
            self._change_class_weights(partial(weight_without_class, name=name))

    def rename(self, name: str, new_name: str) -> None:
        """Give a component another name, everywhere. Its random numbers go by its name, so they change."""
        kind = self[name].kind
        if new_name == name:
            return
        self._check_name(new_name, kind)

        def renamed(values: Mapping[str, Any]) -> dict[str, Any]:
            return {new_name if key == name else key: value for key, value in values.items()}

        def changed(part: Component) -> Component:
            changes: dict[str, Any] = {}
            for field, value in vars(part).items():
                if isinstance(value, ByClass) and name in value:
                    changes[field] = ByClass(renamed(value))
                elif field in ("name", "lost_to") and value == name:
                    changes[field] = new_name
            return replace(part, **changes)

        self.components = renamed({key: changed(part) for key, part in self.components.items()})
        self.links = renamed({key: renamed(outputs) for key, outputs in self.links.items()})
        declared = self._declared.items()
        self._declared = renamed({key: renamed(w) if isinstance(w, dict) else w for key, w in declared})
        self._no_policy = frozenset(renamed(dict.fromkeys(self._no_policy)))
        self._change_class_weights(lambda weights: ByClass(renamed(weights)))

    def settle_weights(self, name: str) -> None:
        """Move the weights that a router was made with to its links, if they fit, so that it can get more."""
        if name in self._declared:
            with suppress(ValueError):
                self.links[name] = {**self.given_weights(name)}
                del self._declared[name]

    def copy(self) -> Self:
        other = copy.copy(self)
        other.components = dict(self.components)
        other.links = dict(self.links)
        other._declared = dict(self._declared)
        return other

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

    def _change_class_weights(self, change: Callable[[ByClass[float]], Weight]) -> None:
        def changed(weight: Any) -> Any:
            return change(weight) if isinstance(weight, ByClass) else weight

        for source, outputs in self.links.items():
            self.links[source] = {branch: changed(weight) for branch, weight in outputs.items()}
        for router, weights in self._declared.items():
            if isinstance(weights, dict):
                self._declared[router] = {branch: changed(weight) for branch, weight in weights.items()}
            else:
                self._declared[router] = tuple(map(changed, weights))

    def _go_by_weights(self, router: str) -> None:
        if router in self._no_policy:
            self.components[router] = self[router].edited({"policy": "weighted"})
