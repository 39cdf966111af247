"""The six kinds of component, as immutable records, and how a user's options change them."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, fields, replace
from typing import Any

from .distributions import Distribution, Exponential, Fixed, distribution
from .rules import DISCIPLINES, POLICIES, Discipline, Named, Policy, discipline_of, policy_of
from .units import SECONDS, short_form
from .values import MAX_SERVERS, flag, limit, number, one_of, whole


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
            if (
                option.name != "name"
                and option.name not in known
                and getattr(self, option.name) != option.default
            ):
                return option.name
        return None


@dataclass(frozen=True)
class Timed(Component):
    time: Distribution = Exponential(1)


@dataclass(frozen=True)
class Generator(Timed):
    size: Distribution = Fixed(1)


@dataclass(frozen=True)
class Server(Timed):
    count: int = 1


@dataclass(frozen=True)
class Delay(Timed):
    pass


@dataclass(frozen=True)
class Queue(Component):
    waiting_places: int | None = None
    discipline: Named = "fifo"

    @property
    def rule(self) -> Discipline:
        return discipline_of(self.discipline)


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


OPTIONS = {
    Generator: ("rate", "interarrival", "size"),
    Server: ("rate", "service", "count"),
    Delay: ("duration",),
    Queue: ("waiting_places", "discipline"),
    Router: ("policy", "weights", "skip_full", "reverse_order", "caption"),
    Sink: (),
}

_READERS: dict[str, Callable[[Any, str], Any]] = {
    "size": distribution,
    "count": lambda value, what: whole(value, what, least=1, most=MAX_SERVERS),
    "waiting_places": limit,
    "discipline": lambda value, what: one_of(value, what, DISCIPLINES),
    "policy": lambda value, what: value if callable(value) else one_of(value, what, POLICIES),
    "skip_full": flag,
    "reverse_order": flag,
    "caption": lambda value, what: None if value is None else str(value),
}


def edited(component: Component, options: dict[str, Any]) -> Component:
    """`component` with checked `options`. A router's weights belong to its links, so they are skipped."""
    if "rate" in options and options.keys() & {"interarrival", "service"}:
        raise ValueError(f"{component.title} has both a rate and a distribution. Give only one of them.")
    changes = {}
    for option, value in options.items():
        one_of(option, f"{component.title}: an option", OPTIONS[type(component)])
        what = f"{component.title}: {option}"
        if option in _READERS:
            changes[option] = _READERS[option](value, what)
        elif isinstance(component, Timed):
            changes["time"] = _time(component, option, value, what)
    return replace(component, **changes)


def in_unit(component: Component, time_unit: str | None) -> Component:
    """`component`, with any measured times converted to the model's unit if both are known."""
    if time_unit is None or not isinstance(component, Timed) or component.time.unit is None:
        return component
    if short_form(time_unit) not in SECONDS:
        raise ValueError(
            f"{component.title} has times in {component.time.unit}, which cannot be converted to the model's "
            f"time_unit, {time_unit!r}. Make that one of {', '.join(SECONDS)}, or give numbers with no unit."
        )
    return replace(component, time=component.time.in_unit(short_form(time_unit)))


def _time(component: Timed, option: str, value: Any, what: str) -> Distribution:
    is_generator = isinstance(component, Generator)
    if option == "rate":
        return component.time.with_rate(number(value, what, positive=not is_generator))
    # service=5 could mean exponential or fixed times, so a bare number is taken only for a delay.
    time = distribution(value, what, numbers=option == "duration")
    if time.rate == 0 and not is_generator:
        raise ValueError(f"{what} is {time!r}, which never ends. The rate must be more than 0.")
    if time.mean == 0 and is_generator and not time.runs_out:
        raise ValueError(f"{what} is {time!r}, a loop that takes no time. The mean must be more than 0.")
    return time
