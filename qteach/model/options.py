"""How the options that a user gives are checked, and change a component."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, TypeVar

from .components import ByClass, Component, Delay, Generator, Queue, Router, Server, Sink, Timed
from .distributions import Distribution, distribution
from .rules import DISCIPLINES, POLICIES
from .units import SECONDS, short_form
from .values import MAX_SERVERS, MAX_VALUE, flag, limit, number, one_of, whole

T = TypeVar("T")

OPTIONS = {
    Generator: ("rate", "interarrival", "size", "priority", "weight"),
    Server: ("rate", "service", "speed", "count"),
    Delay: ("duration",),
    Queue: ("waiting_places", "discipline"),
    Router: ("policy", "weights", "skip_full", "reverse_order", "caption"),
    Sink: (),
}

_READERS: dict[str, Callable[[Any, str], Any]] = {
    "size": distribution,
    "count": lambda value, what: whole(value, what, least=1, most=MAX_SERVERS),
    "priority": lambda value, what: None if value is None else number(value, what),
    "weight": lambda value, what: _within(value, what, 1e-6, 1e6),
    "waiting_places": limit,
    "discipline": lambda value, what: value if callable(value) else one_of(value, what, DISCIPLINES),
    "policy": lambda value, what: value if callable(value) else one_of(value, what, POLICIES),
    "skip_full": flag,
    "reverse_order": flag,
    "caption": lambda value, what: None if value is None else str(value),
}


def edited(component: Component, options: dict[str, Any]) -> Component:
    """`component` with checked `options`. A router's weights belong to its links, so they are skipped."""
    if "rate" in options and options.keys() & {"interarrival", "service"}:
        raise ValueError(f"{component.title} has both a rate and a distribution. Give only one of them.")
    if "speed" in options and options.keys() & {"rate", "service"}:
        raise ValueError(f"{component.title} has both a speed and service times. Give only one of them.")
    changes: dict[str, Any] = {}
    for option, value in options.items():
        one_of(option, f"{component.title}: an option", OPTIONS[type(component)])
        what = f"{component.title}: {option}"
        if isinstance(component, Queue) and option == "waiting_places" and isinstance(value, Mapping):
            changes[option] = _by_class(component.waiting_places, value, what, limit)
        elif option in _READERS:
            changes[option] = _READERS[option](value, what)
        elif isinstance(component, Server):
            changes |= _service(component, option, value, what)
        elif isinstance(component, Timed):
            changes["time"] = _time(component, option, value, what)
    return replace(component, **changes)


def in_unit(component: Component, time_unit: str | None) -> Component:
    """`component`, with any measured times converted to the model's unit if both are known."""
    if time_unit is None or not isinstance(component, Timed):
        return component

    def converted(time: Distribution) -> Distribution:
        if time.unit is None:
            return time
        if short_form(time_unit) not in SECONDS:
            raise ValueError(
                f"{component.title} has times in {time.unit}, which cannot be converted to the model's "
                f"time_unit, {time_unit!r}. Make that one of {', '.join(SECONDS)}, or give numbers with no "
                "unit."
            )
        return time.in_unit(short_form(time_unit))

    if isinstance(component, Server) and component.class_times is not None:
        times = {name: converted(time) for name, time in component.class_times.items()}
        return replace(component, class_times=ByClass(times))
    return component if component.time.unit is None else replace(component, time=converted(component.time))


def _within(value: Any, what: str, least: float, most: float) -> float:
    if number(value, what, positive=True, most=most) < least:
        raise ValueError(f"{what} is {value}. It must be at least {least:g}.")
    return float(value)


def _by_class(old: Any, given: Mapping[Any, Any], what: str, read: Callable[[Any, str], T]) -> ByClass[T]:
    """Classes that are not named keep the values that they had."""
    if not given:
        raise ValueError(f"{what} is an empty dict. Give a value for each class, by its generator's name.")
    kept = dict(old) if isinstance(old, ByClass) else {}
    return ByClass(kept | {name: read(value, f"{what} for {name!r}") for name, value in given.items()})


def _service(server: Server, option: str, value: Any, what: str) -> dict[str, Any]:
    """A speed, times by class and one distribution for all each replace the others."""
    plain: dict[str, Any] = {"speed": None, "class_times": None, "time": Server.time}
    if option == "speed":
        return plain | {"speed": _within(value, what, 1e-15, MAX_VALUE)}
    if option == "service" and isinstance(value, Mapping):
        times = _by_class(server.class_times, value, what, lambda *given: _time(server, option, *given))
        return plain | {"class_times": times}
    if option == "rate" and server.reads_customer:
        raise ValueError(
            f"{server.title} has no one rate, since its times depend on the customer. "
            "Give it a new speed= or service=."
        )
    return plain | {"time": _time(server, option, value, what)}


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
