"""The parameters of a model that a control can change."""

import keyword
import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Any

from ..model.distributions import Gamma
from ..model.kinds import ByClass, Delay, Generator, Population, Queue, Router, Server, Timed
from ..model.model import Model
from ..model.times.schedule import Schedule

MOST_PERIODS = 48  # A longer schedule has no sliders.


@dataclass
class Knob:
    """One parameter of a component. Systems share it if they all have it with the same value."""

    component: str
    option: str
    value: Any
    branch: str = ""  # Or the class, where each has its own value.
    start: float | None = None  # Of its period, if it is one value of a schedule.
    usual: bool = field(default=True, compare=False)  # Whether it is shown without being asked for.
    systems: list[str] = field(default_factory=list, compare=False)

    def turn(self, model: Model, value: Any) -> None:
        part: Any = model[self.component]
        if self.start is not None:
            model.set(part.name, **{self.option: part.schedule.with_value(self.start, value)})
        elif self.option in ("patience", "think"):
            time: Any = part.patience if isinstance(part, Queue) else part.time
            model.set(part.name, **{self.option: time.with_mean(value) if time.mean and value else value})
        elif isinstance(part, Router) and self.option == "weight":
            model.set(part.name, policy=part.policy, weights={self.branch: value})  # As its menu shows it.
        elif isinstance(part, Server) and self.branch:
            model.set(
                part.name, service={self.branch: dict(part.class_times or {})[self.branch].with_rate(value)}
            )
        elif isinstance(part, Queue) and self.branch:
            model.set(part.name, waiting_places={self.branch: value})
        elif self.option == "duration":
            model.set(part.name, duration=part.time.with_mean(value))
        elif self.option == "scv":
            option = "interarrival" if isinstance(part, Generator) else "service"
            model.set(part.name, **{option: Gamma(1, value).with_mean(part.time.mean)})
        elif self.option == "size":
            model.set(part.name, size=part.size.with_mean(value))
        elif self.option == "size_scv":
            model.set(part.name, size=Gamma(1, value).with_mean(part.size.mean))
        else:
            model.set(part.name, **{self.option: value})


def knobs(models: dict[str, Model], taken: Collection[str]) -> dict[str, Knob]:
    """By the names of their traits, such as "server_rate"."""
    own = {system: _knobs_of(model) for system, model in models.items()}
    found: list[Knob] = []
    for system in models:
        for knob in own[system]:
            if not all(knob in others for others in own.values()):
                found.append(replace(knob, systems=[system]))
            elif knob not in found:
                found.append(replace(knob, systems=list(models)))
    named: dict[str, Knob] = {}
    for knob in found:
        words = [knob.component, knob.option, knob.branch]
        if knob.start is not None:
            words.append(f"{knob.start:.12g}")
        if len(knob.systems) < len(models):
            words.insert(0, knob.systems[0])
        name = re.sub(r"\W+", "_", " ".join(words)).strip("_")
        name = name if name.isidentifier() and not keyword.iskeyword(name) else f"n{name}"
        while name in named or name in taken:
            name += "_"
        named[name] = knob
    return named


def _knobs_of(model: Model) -> list[Knob]:
    found = []
    for name, part in model.components.items():
        if isinstance(part, Delay) and part.time.unit_mean:
            found.append(Knob(name, "duration", _tidy(part.time.mean)))
        elif isinstance(part, Population):
            found += [Knob(name, "count", part.members), Knob(name, "think", _tidy(part.time.mean))]
        elif isinstance(part, Generator) and part.schedule is not None:
            found += _of_schedule(name, "rate", part.schedule)
        elif isinstance(part, Server) and part.reads_customer:
            found += _of_choosy_server(part)
        elif isinstance(part, Timed) and part.time.mean:
            found.append(Knob(name, "rate", _tidy(part.time.rate)))
            if isinstance(part.time, Gamma):  # Exponential and Fixed are kinds of Gamma.
                found.append(Knob(name, "scv", part.time.scv, usual=type(part.time) is Gamma))
        if isinstance(part, Generator):
            found += _of_class(part, model)
        elif isinstance(part, Server) and part.schedule is not None:
            found += _of_schedule(name, "count", part.schedule)
        elif isinstance(part, Server):
            found.append(Knob(name, "count", part.count))
        elif isinstance(part, Queue):
            found += _of_queue(part, model)
        elif isinstance(part, Router):
            if isinstance(part.policy, str):
                found.append(Knob(name, "policy", part.policy))
            found += [Knob(name, "weight", weight, branch) for branch, weight in model.weights(name).items()]
    return found


def _tidy(value: float) -> float:
    return float(f"{value:.12g}")


def _of_schedule(name: str, option: str, schedule: Schedule) -> list[Knob]:
    values = schedule.values if len(schedule.values) <= MOST_PERIODS else {}
    return [
        Knob(name, option, int(value) if option == "count" else value, start=start)
        for start, value in values.items()
    ]


def _of_choosy_server(server: Server) -> list[Knob]:
    if server.class_times is None:
        return [Knob(server.name, "speed", server.speed)]
    times = server.class_times.items()
    return [Knob(server.name, "rate", _tidy(time.rate), name) for name, time in times if time.mean]


def _of_class(generator: Generator, model: Model) -> list[Knob]:
    name, size, classes = generator.name, generator.size, model.of(Generator)
    found = []
    if size.mean and any(server.speed is not None for server in model.of(Server)):
        found.append(Knob(name, "size", _tidy(size.mean)))
        if isinstance(size, Gamma):
            found.append(Knob(name, "size_scv", size.scv, usual=type(size) is Gamma))
    if len(classes) > 1:
        ranked = any(one.priority is not None for one in classes)
        weighted = any(one.weight != 1 for one in classes) or any(
            q.rule.reads_weight for q in model.of(Queue)
        )
        found.append(Knob(name, "priority", generator.priority, usual=ranked))
        found.append(Knob(name, "weight", generator.weight, usual=weighted))
    return found


def _of_queue(queue: Queue, model: Model) -> list[Knob]:
    places = queue.waiting_places
    by_class = places if isinstance(places, ByClass) else {"": places}
    found = [Knob(queue.name, "waiting_places", own, name) for name, own in by_class.items()]
    if queue.patience is not None:
        found.append(Knob(queue.name, "patience", _tidy(queue.patience.mean)))
    if queue.when_full == "hold":
        found.append(Knob(queue.name, "when_full", queue.when_full))
    if isinstance(queue.discipline, str):
        marked = any(one.priority is not None or one.weight != 1 for one in model.of(Generator))
        found.append(Knob(queue.name, "discipline", queue.discipline, usual=marked or not queue.rule.blind))
    return found
