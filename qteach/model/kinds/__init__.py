"""The kinds of component, as immutable records."""

import math
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, fields
from typing import TypeVar

import numpy as np

from ..distributions import Distribution, Exponential, Fixed
from ..inputs.values import number
from ..times.schedule import Schedule
from .rules import Discipline, Named, Policy, discipline_of, policy_of

T = TypeVar("T")


class ByClass(Mapping[str, T]):
    """A value for each class, by the name of its generator. Unlike a dict, it cannot change."""

    def __init__(self, values: Mapping[str, T]) -> None:
        self._values = dict(values)

    def __getitem__(self, name: str) -> T:
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __hash__(self) -> int:
        return hash(frozenset(self._values.items()))

    def __repr__(self) -> str:
        return repr(self._values)


@dataclass(frozen=True)
class Component:
    name: str

    @property
    def kind(self) -> str:
        return type(self).__name__.lower()

    @property
    def title(self) -> str:
        return f"{type(self).__name__} {self.name!r}"

    def option_beyond(self, known: Collection[str]) -> str | None:
        """An option that has been given and is not `known`. A reader that ignored it could be wrong."""
        for option in fields(self):
            if option.name not in ("name", *known) and getattr(self, option.name) != option.default:
                return option.name
        return None


@dataclass(frozen=True)
class Timed(Component):
    time: Distribution = Exponential(1)


@dataclass(frozen=True)
class Generator(Timed):
    """Its entities are a class. With a `schedule`, `time` gives the gaps at its peak."""

    size: Distribution = Fixed(1)
    priority: float | None = None
    weight: float = 1.0
    schedule: Schedule | None = None

    @property
    def rank(self) -> float:
        """Its priority, as a number to sort by."""
        return math.inf if self.priority is None else self.priority


@dataclass(frozen=True)
class Population(Generator):
    """Each of its members thinks for a `time`, comes, and after leaving thinks again."""

    members: int = 0


@dataclass(frozen=True)
class Server(Timed):
    """With a `speed` or `class_times`, `time` is only their blend, which `Model.checked` works out.

    With a `schedule`, `count` is its peak.
    """

    count: int = 1
    speed: float | None = None
    class_times: ByClass[Distribution] | None = None
    schedule: Schedule | None = None

    @property
    def reads_customer(self) -> bool:
        """Whether a service's length depends on who is served."""
        return self.speed is not None or self.class_times is not None

    def time_for(self, generator: Generator) -> Distribution | None:
        """The service times of one class, or None if it has none for that class."""
        if self.speed is not None:
            return generator.size.divided_by(self.speed)
        return self.time if self.class_times is None else self.class_times.get(generator.name)


@dataclass(frozen=True)
class Delay(Timed):
    pass


@dataclass(frozen=True)
class Queue(Component):
    waiting_places: int | None | ByClass[int | None] = None
    discipline: Named = "fifo"
    patience: Distribution | None = None
    balking: Callable[[int], float] | None = None
    when_full: str = "drop"
    lost_to: str | None = None  # Where its `when="lost"` link leads.

    @property
    def rule(self) -> Discipline:
        return discipline_of(self.discipline)

    @property
    def has_limit(self) -> bool:
        """Whether any class has one."""
        return any(places is not None for places in self._limits)

    @property
    def can_refuse(self) -> bool:
        """Whether an arrival may fail to join it, for want of room or of will."""
        return self.balking is not None or self.has_limit

    @property
    def can_lose(self) -> bool:
        """Whether an arrival may go unserved."""
        return self.patience is not None or self.can_refuse

    @property
    def holds(self) -> bool:
        """Whether it can be full, and then stalls what comes before it."""
        return self.when_full == "hold" and self.has_limit

    def chance_of_balking(self, present: int) -> float:
        """What the user's function gives for this many at the station, checked."""
        if self.balking is None:
            return 0.0
        try:
            chance = self.balking(present)
        except Exception as error:
            raise ValueError(
                f"{self.title}: balking({present}) failed with {error!r}. It is given the number at the "
                "station and returns the chance of not joining, as in lambda n: n / (n + 1)."
            ) from error
        if isinstance(chance, float | bool | np.bool_) and 0 <= chance <= 1:
            return float(chance)
        return number(chance, f"{self.title}: the chance balking({present})", most=1)

    @property
    def all_places(self) -> int | None:
        """The waiting places of all classes together, or None if any has no limit."""
        return None if None in self._limits else sum(filter(None, self._limits))

    def places_of(self, name: str) -> int | None:
        """The most of one class that can be waiting."""
        places = self.waiting_places
        return places.get(name) if isinstance(places, ByClass) else places

    @property
    def _limits(self) -> list[int | None]:
        places = self.waiting_places
        return list(places.values()) if isinstance(places, ByClass) else [places]


@dataclass(frozen=True)
class Router(Component):
    policy: Named = "round-robin"
    skip_full: bool = True
    reverse_order: bool = False
    caption: str | None = None

    @property
    def rule(self) -> Policy:
        return policy_of(self.policy)


@dataclass(frozen=True)
class Sink(Component):
    pass
