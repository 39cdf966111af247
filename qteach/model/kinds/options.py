"""How the options that a user gives are checked, and change a component."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from numbers import Real
from typing import Any, TypeVar

from ..distributions import Distribution, Exponential, Fixed, distribution
from ..inputs.values import MAX_MEMBERS, MAX_SERVERS, MAX_VALUE, flag, limit, number, one_of, whole
from ..times.schedule import Schedule
from . import ByClass, Component, Delay, Generator, Population, Queue, Router, Server, Sink, Timed
from .rules import DISCIPLINES, POLICIES

T = TypeVar("T")

OPTIONS = {
    Generator: ("rate", "interarrival", "size", "priority", "weight"),
    Population: ("count", "think", "size", "priority", "weight"),
    Server: ("rate", "service", "speed", "count"),
    Delay: ("duration",),
    Queue: ("waiting_places", "discipline", "patience", "balking", "when_full"),
    Router: ("policy", "weights", "skip_full", "reverse_order", "caption"),
    Sink: (),
}

_READERS: dict[str, Callable[[Any, str], Any]] = {
    "size": distribution,
    "priority": lambda value, what: None if value is None else number(value, what),
    "weight": lambda value, what: _within(value, what, 1e-6, 1e6),
    "waiting_places": limit,
    "discipline": lambda value, what: value if callable(value) else one_of(value, what, DISCIPLINES),
    "policy": lambda value, what: value if callable(value) else one_of(value, what, POLICIES),
    "patience": lambda value, what: None if value is None else _patience(value, what),
    "balking": lambda value, what: None if value is None else _function(value, what),
    "when_full": lambda value, what: one_of(value, what, ("drop", "hold")),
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
        if isinstance(value, Schedule):
            changes |= _scheduled(component, option, value, what)
        elif isinstance(component, Queue) and option == "waiting_places" and isinstance(value, Mapping):
            changes[option] = _by_class(component.waiting_places, value, what, limit)
        elif option in _READERS:
            changes[option] = _READERS[option](value, what)
        elif isinstance(component, Population):
            changes |= _of_population(option, value, what)
        elif isinstance(component, Server) and option == "count":
            changes |= {"count": whole(value, what, least=1, most=MAX_SERVERS), "schedule": None}
        elif isinstance(component, Server):
            changes |= _service(component, option, value, what)
        elif isinstance(component, Generator):
            changes |= {"time": _time(component, option, value, what), "schedule": None}
        elif isinstance(component, Timed):
            changes["time"] = _time(component, option, value, what)
    return replace(component, **changes)


def only_one(name: str, **options: Any) -> dict[str, Any]:
    """The one of these options that was given."""
    given = {option: value for option, value in options.items() if value is not None}
    if len(given) != 1:
        but = "not both" if len(options) == 2 else "only one of them"
        raise ValueError(
            f"{name!r} needs either {' or '.join(f'{option}=' for option in options)}, and {but}."
        )
    return given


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


def _scheduled(component: Component, option: str, schedule: Schedule, what: str) -> dict[str, Any]:
    if isinstance(component, Server) and option == "count":
        for time, value in schedule.values.items():
            whole(value, f"{what} from the time {time:g}", most=MAX_SERVERS)
        return {"schedule": schedule, "count": max(int(schedule.peak), 1)}
    if isinstance(component, Generator) and option == "rate":
        if component.time.runs_out:
            raise ValueError(f"{what} cannot be a Schedule, since its gaps are replayed. Use Empirical gaps.")
        return {"schedule": schedule, "time": component.time.with_rate(schedule.peak)}
    raise ValueError(f"{what} cannot be a Schedule. Only a generator's rate and a server's count can.")


def _of_population(option: str, value: Any, what: str) -> dict[str, Any]:
    if option == "count":
        return {"members": whole(value, what, least=1, most=MAX_MEMBERS)}
    if isinstance(value, Real):
        mean = number(value, what)
        return {"time": Exponential(mean=mean) if mean else Fixed(0)}
    think = distribution(value, what, numbers=False)
    if think.runs_out:
        raise ValueError(f"{what} is {think!r}, but members never stop coming. Use Empirical to resample it.")
    if think.rate == 0:
        raise ValueError(f"{what} is {think!r}, which never ends. The rate must be more than 0.")
    return {"time": think}


def _patience(value: Any, what: str) -> Distribution | None:
    patience = distribution(value, what, numbers=False)
    if patience.mean == 0:
        raise ValueError(f"{what} is {patience!r}. If nobody will wait at all, give waiting_places=0.")
    return patience if patience.rate else None  # Endless patience is none at all.


def _function(value: Any, what: str) -> Any:
    if not callable(value):
        raise ValueError(
            f"{what} is {value!r:.60}. Give a function of the number at the station, which returns the "
            "chance of not joining, such as lambda n: n / (n + 1)."
        )
    return value
