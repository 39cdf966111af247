"""A sensible control for each parameter of a model."""

import math

from ..drawing.rounding import round_up
from ..live.controls import Choice, Control, Settings, Slider, scale_slider
from ..live.rate_slider import RateSlider
from ..model.figures.metrics import towards
from ..model.inputs.values import MAX_MEMBERS, MAX_PLACES, MAX_SERVERS, MAX_VALUE
from ..model.kinds import Generator, Population, Queue, Router, Server
from ..model.kinds.rules import DISCIPLINE_WORDS, POLICY_WORDS, discipline_of, policy_of
from ..model.kinds.weights import MAX_WEIGHT
from ..model.model import Model
from .knobs import Knob


def control(name: str, everything: dict[str, Knob], models: dict[str, Model], in_rows: bool) -> Control:
    """With `in_rows`, the controls of one station or router share a row, and so their labels are short."""
    knob = everything[name]
    model = models[knob.systems[0]]
    part, value, unit = model[knob.component], knob.value, model.time_unit
    system = f"{knob.systems[0]}, " if len(knob.systems) < len(models) else ""
    made: Control
    if knob.start is not None:
        return _of_period(knob, model, system)
    if isinstance(part, Population) and knob.option == "count":
        high = round_up(max(2.5 * value, 10))
        made = Slider("count N", value, 1, min(high, MAX_MEMBERS), least=1, most=MAX_MEMBERS, whole=True)
    elif knob.option == "think":
        service = sum(server.time.mean for server in model.of(Server))
        made = scale_slider(f"mean thinking ({unit})", value, 3 * value or 10 * service or 1, zero=True)
    elif knob.option == "patience":
        made = scale_slider(f"mean patience ({unit})", value, 5 * value, zero=False)
    elif knob.option == "when_full":
        made = Choice("when full", value, {"hold": "hold", "drop": "drop"})
    elif knob.option == "rate":
        made = _rate(value, isinstance(part, Generator), model)
    elif knob.option == "duration":
        made = scale_slider(f"duration ({unit})", value, 3 * value or 1, zero=True)
    elif knob.option == "scv":
        made = Slider("variability scv", value, 0, max(5, math.ceil(value)), 0.1, most=1000)
        made.note = "0 clockwork, 1 exponential"
    elif knob.option == "size_scv":
        made = Slider("size’s scv", value, 0, max(10, math.ceil(value)), 0.1, most=1000)
        made.note = "0 all alike, 1 exponential"
    elif knob.option == "size":
        made = scale_slider("mean size", value, 3 * value, zero=False)
    elif knob.option == "speed":
        made = scale_slider(f"speed (per {unit})", value, 2 * value, zero=False)
    elif isinstance(part, Generator):
        made = _standing(knob, model, everything)
    elif knob.option == "count":
        made = Slider(
            "servers c", value, 1, round_up(max(1.5 * value, 4)), least=1, most=MAX_SERVERS, whole=True
        )
    elif knob.option == "waiting_places":
        high = round_up(max(2 * (value or 0), 20))
        made = Slider("waiting places", value, 0, high, most=MAX_PLACES, whole=True, unlimited=True)
    elif knob.option == "weight":
        made = _weight(knob, model, everything)
    elif knob.option == "policy":
        made = Choice("policy", value, {one: one for one in POLICY_WORDS}, explained=POLICY_WORDS)
    else:
        made = Choice("discipline", value, {one: one for one in DISCIPLINE_WORDS}, explained=DISCIPLINE_WORDS)

    def in_full(label: str) -> str:
        words, bracket, per = label.partition(" (")
        if knob.branch and not isinstance(part, Router):
            words = f"{words.replace('waiting ', '')} for {knob.branch}"
        owner = "" if in_rows else f"{system}{part.name}: "
        return f"{owner}{words}{bracket}{per}"

    made.label = in_full(str(made.label))
    if isinstance(made, RateSlider):
        made.mean_label = in_full(made.mean_label)
    if in_rows:
        servers = model.servers(part.name) if isinstance(part, Queue) else []
        made.group = system + (servers[0].name if len(servers) == 1 else part.name)
        made.note = ""
        if knob.option in ("rate", "speed"):
            made.label, made.unit = made.label.split(" (")[0], f" (per {unit})"
    return made


def _of_period(knob: Knob, model: Model, system: str) -> Slider:
    """One value of a schedule. All of them stand on one scale, so that together they show its shape."""
    schedule, unit = model.schedules[knob.component], model.time_unit
    assert knob.start is not None
    end = min((time for time in schedule.values if time > knob.start), default=schedule.period)
    period = f"{knob.start:g} on" if end is None else f"{knob.start:g}–{end:g}"
    if knob.option == "count":
        high = round_up(max(1.5 * schedule.peak, 4))
        made = Slider(f"on duty {period}", knob.value, 0, high, most=MAX_SERVERS, whole=True)
        made.group = f"{system}{knob.component}: on duty, by time ({unit})"
    else:
        made = scale_slider(f"λ for {period}", knob.value, 1.5 * schedule.peak or 1, zero=True)
        made.group = f"{system}{knob.component}: rate λ, by time ({unit})"
    made.note = period
    made.upright = True
    return made


def _rate(value: float, is_source: bool, model: Model) -> Slider:
    unit = model.time_unit
    if not is_source:
        return RateSlider(f"rate μ (per {unit})", value, 2 * value, interval="service", time_unit=unit)
    # Far enough to overload the slowest station, unless that would leave the present rate no room.
    capacity = min((s.count * s.time.rate for s in model.of(Server) if s.time.mean), default=1)
    high = 2 * value if capacity > 10 * value > 0 else max(2 * value, 1.2 * capacity)
    return RateSlider(f"rate λ (per {unit})", value, high, interval="gap", time_unit=unit)


def _weight(knob: Knob, model: Model, everything: dict[str, Knob]) -> Slider:
    heaviest, router = max(model.weights(knob.component).values()), knob.component
    policies = [
        name
        for name, other in everything.items()
        if (other.component, other.option) == (router, "policy") and set(other.systems) & set(knob.systems)
    ]

    def used(settings: Settings) -> bool:
        return not policies or any(policy_of(settings[name]).closes_branches for name in policies)

    tokens = any(policy_of(everything[name].value).tokens for name in policies)
    high, step = (
        (1, 0.01) if heaviest < 1 else (10, 1 if tokens else 0.1) if heaviest <= 9 else (MAX_WEIGHT, 1)
    )
    label = f"weight {towards(knob.branch)}"
    return Slider(label, knob.value, 0, high, step, most=MAX_WEIGHT, enabled=used)


def _standing(knob: Knob, model: Model, everything: dict[str, Knob]) -> Slider:
    """A class's priority or weight. It is greyed out while no queue's discipline reads it."""
    menus = [
        name
        for name, other in everything.items()
        if other.option == "discipline" and set(other.systems) & set(knob.systems)
    ]
    has_own = any(callable(queue.discipline) for queue in model.of(Queue))
    has_own = has_own or any(callable(router.policy) for router in model.of(Router))

    def used(settings: Settings) -> bool:
        chosen = [discipline_of(settings[name]) for name in menus]
        if knob.option == "weight":
            return has_own or any(rule.reads_weight for rule in chosen)
        return has_own or any(rule.reads_priority for rule in chosen)

    if knob.option == "weight":
        high = round_up(max(10, knob.value))
        return Slider("weight", knob.value, high / 100, high, high / 100, least=1e-6, enabled=used)
    given = [generator.priority for generator in model.of(Generator) if generator.priority is not None]
    whole = all(priority.is_integer() for priority in given)
    value = int(knob.value) if whole and knob.value is not None else knob.value
    low, high = min([1, *given]), max([len(model.of(Generator)), *given])
    note = "lowest first"
    return Slider(
        "priority", value, low, high, most=MAX_VALUE, whole=whole, unlimited=True, enabled=used, note=note
    )
