"""The parameters of a model that a control can change, and a sensible control for each."""

import keyword
import math
import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Any

from ..drawing.rounding import round_up
from ..live.controls import Choice, Control, Settings, Slider, mean_note, scale_slider
from ..model.components import Delay, Generator, Queue, Router, Server, Timed
from ..model.distributions import Gamma
from ..model.metrics import towards
from ..model.model import Model
from ..model.rules import DISCIPLINES, POLICIES, policy_of
from ..model.values import MAX_PLACES, MAX_SERVERS
from ..model.weights import MAX_WEIGHT


@dataclass
class Knob:
    """One parameter of a component. Systems share it if they all have it with the same value."""

    component: str
    option: str
    value: Any
    branch: str = ""
    usual: bool = field(default=True, compare=False)  # Whether it is shown without being asked for.
    systems: list[str] = field(default_factory=list, compare=False)

    def turn(self, model: Model, value: Any) -> None:
        part: Any = model[self.component]
        if self.option == "weight":
            model.set(part.name, weights={self.branch: value})
        elif self.option == "duration":
            model.set(part.name, duration=part.time.with_mean(value))
        elif self.option == "scv":
            option = "interarrival" if isinstance(part, Generator) else "service"
            model.set(part.name, **{option: Gamma(1, value).with_mean(part.time.mean)})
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
            found.append(Knob(name, "duration", float(f"{part.time.mean:.12g}")))
        elif isinstance(part, Timed) and part.time.mean:
            found.append(Knob(name, "rate", float(f"{part.time.rate:.12g}")))
            if isinstance(part.time, Gamma):  # Exponential and Fixed are kinds of Gamma.
                found.append(Knob(name, "scv", part.time.scv, usual=type(part.time) is Gamma))
        if isinstance(part, Server):
            found.append(Knob(name, "count", part.count))
        elif isinstance(part, Queue):
            found.append(Knob(name, "waiting_places", part.waiting_places))
            found.append(Knob(name, "discipline", part.discipline, usual=False))
        elif isinstance(part, Router):
            if isinstance(part.policy, str):
                found.append(Knob(name, "policy", part.policy))
            found += [Knob(name, "weight", weight, branch) for branch, weight in model.weights(name).items()]
    return found


def control(name: str, everything: dict[str, Knob], models: dict[str, Model], in_rows: bool) -> Control:
    """With `in_rows`, the controls of one station or router share a row, and so their labels are short."""
    knob = everything[name]
    model = models[knob.systems[0]]
    part, value, unit = model[knob.component], knob.value, model.time_unit
    system = f"{knob.systems[0]}, " if len(knob.systems) < len(models) else ""
    made: Control
    if knob.option == "rate":
        made = _rate(name, value, isinstance(part, Generator), model)
    elif knob.option == "duration":
        made = scale_slider(f"duration ({unit})", value, 3 * value or 1, zero=True)
    elif knob.option == "scv":
        made = Slider("variability scv", value, 0, max(5, math.ceil(value)), 0.1, most=1000)
        made.note = "0 clockwork, 1 exponential"
    elif knob.option == "count":
        made = Slider(
            "servers c", value, 1, round_up(max(1.5 * value, 4)), least=1, most=MAX_SERVERS, whole=True
        )
    elif knob.option == "waiting_places":
        high = round_up(max(2 * (value or 0), 20))
        made = Slider("waiting places", value, 0, high, most=MAX_PLACES, whole=True, unlimited=True)
    elif knob.option == "weight":
        made = _weight(knob, model, everything)
    else:
        options = POLICIES if knob.option == "policy" else DISCIPLINES
        made = Choice(knob.option, value, {option: option for option in options})
    if not in_rows:
        made.label = f"{system}{part.name}: {made.label}"
        return made
    servers = model.servers(part.name) if isinstance(part, Queue) else []
    made.group = system + (servers[0].name if len(servers) == 1 else part.name)
    made.note = mean_note(name, "", "") if knob.option == "rate" else ""
    if knob.option == "rate":
        made.label, made.unit = str(made.label).split(" (")[0], f" (per {unit})"
    return made


def _rate(name: str, value: float, is_source: bool, model: Model) -> Slider:
    unit = model.time_unit
    if not is_source:
        return scale_slider(
            f"rate μ (per {unit})", value, 2 * value, zero=False, note=mean_note(name, "service", unit)
        )
    # Far enough to overload the slowest station, unless that would leave the present rate no room.
    capacity = min((s.count * s.time.rate for s in model.of(Server) if s.time.mean), default=1)
    high = 2 * value if capacity > 10 * value > 0 else max(2 * value, 1.2 * capacity)
    return scale_slider(f"rate λ (per {unit})", value, high, zero=True, note=mean_note(name, "gap", unit))


def _weight(knob: Knob, model: Model, everything: dict[str, Knob]) -> Slider:
    heaviest, router = max(model.weights(knob.component).values()), knob.component
    policies = [
        name
        for name, other in everything.items()
        if (other.component, other.option) == (router, "policy") and set(other.systems) & set(knob.systems)
    ]

    def used(settings: Settings) -> bool:
        return not policies or any(policy_of(settings[name]).weighted for name in policies)

    tokens = any(policy_of(everything[name].value).tokens for name in policies)
    high, step = (
        (1, 0.01) if heaviest < 1 else (10, 1 if tokens else 0.1) if heaviest <= 9 else (MAX_WEIGHT, 1)
    )
    label = f"weight {towards(knob.branch)}"
    return Slider(label, knob.value, 0, high, step, most=MAX_WEIGHT, enabled=used)
