"""The lab that `Lab(model)` makes: a slider for each parameter, and a chooser for the curve."""

import keyword
import math
import re
from dataclasses import dataclass
from typing import Any

from ..model.components import (
    DISCIPLINES,
    POLICIES,
    WEIGHTED_POLICIES,
    Delay,
    Generator,
    Queue,
    Router,
    Server,
    Timed,
)
from ..model.distributions import Distribution, Gamma
from ..model.model import Model
from ..model.values import MAX_PLACES, MAX_SERVERS, one_of
from ..model.weights import MAX_WEIGHT
from ..widgets.controls import Choice, Control, Settings, Slider, mean_note, round_up, scale_slider
from ..widgets.views.chooser import ChosenCurve
from ..widgets.views.view import View
from .general import Lab


@dataclass
class Knob:
    """One parameter of a component, in one system or shared by several."""

    component: str
    option: str
    branch: str
    control: Control
    systems: list[str]
    usual: bool = True  # Whether it is shown without being asked for.


class ModelLab(Lab):
    _usual_views: tuple[str, ...] = ("trace", "curve", "readout")

    def __init__(self, model: Any = None, **options: Any) -> None:
        self._models = _checked(model)
        self._knobs: dict[str, Knob] = {}
        self._asked = options.get("controls")
        for system, one in self._models.items():
            for component, option, branch, value in _parameters(one):
                self._add_knob(system, component, option, branch, value)
        for name, knob in self._knobs.items():
            knob.control = _control(
                name, knob, self._models[knob.systems[0]], len(knob.systems) < len(self._models)
            )
        super().__init__(**options)

    def _add_knob(self, system: str, component: str, option: str, branch: str, value: Any) -> None:
        """Two systems share a knob where they have the same component with the same value."""
        others = [list(_parameters(model)) for model in self._models.values()]
        shared = all((component, option, branch, value) in parameters for parameters in others)
        twins = [
            k
            for k in self._knobs.values()
            if (k.component, k.option, k.branch) == (component, option, branch)
        ]
        if shared and twins:
            twins[0].systems.append(system)
            return
        name = re.sub(
            r"\W+", "_", " ".join(filter(None, ["" if shared else system, component, option, branch]))
        ).strip("_")
        name = name if name.isidentifier() and not keyword.iskeyword(name) else f"n{name}"
        while name in self._knobs or hasattr(Lab, name):
            name += "_"
        part = self._models[system][component]
        usual = {"discipline": False, "scv": type(getattr(part, "time", None)) is Gamma}.get(option, True)
        self._knobs[name] = Knob(component, option, branch, Control("", value), [system], usual)

    def _more_controls(self) -> dict[str, Control]:
        return {name: knob.control for name, knob in self._knobs.items()}

    def _expose(self, names: Any) -> list[str]:
        """A name may be a trait's, or a component's for all its usual sliders."""
        if names is None:
            return [name for name, knob in self._knobs.items() if knob.usual]
        groups = {name: [name] for name in self._knobs}
        for name, knob in self._knobs.items():
            if knob.usual and knob.component not in self._knobs:
                groups.setdefault(knob.component, []).append(name)
        names = [names] if isinstance(names, str) else names
        return list(
            dict.fromkeys(name for asked in names for name in groups[one_of(asked, "A control", groups)])
        )

    def _catalogue(self) -> dict[str, View]:
        sliders = {n: c for n in self._expose(self._asked) if isinstance(c := self._knobs[n].control, Slider)}
        everywhere = {n: c for n, c in sliders.items() if len(self._knobs[n].systems) == len(self._models)}
        if not sliders:
            self._usual_views = ("trace", "readout")
            return super()._catalogue()
        return super()._catalogue() | {
            "curve": ChosenCurve(list(self._models.values()), everywhere | sliders)
        }

    def _build(self, settings: Settings) -> Any:
        models = {system: model.copy() for system, model in self._models.items()}
        for name, knob in self._knobs.items():
            if settings[name] != knob.control.default_value:
                for system in knob.systems:
                    _turn(models[system], knob, settings[name])
        return models


def _checked(model: Any) -> dict[str, Model]:
    models = model if isinstance(model, dict) else {"": model}
    if not all(isinstance(one, Model) for one in models.values()):
        raise ValueError(f"Lab needs a Model, a Network or a dict of two Models, not {model!r:.60}.")
    if isinstance(model, dict):
        if len(model) != 2 or not all(isinstance(name, str) and name for name in model):
            raise ValueError('Side by side there are two named models: Lab({"A": first, "B": second}).')
        first, second = ({g.name for g in one.of(Generator)} for one in models.values())
        if first != second:
            raise ValueError(
                f"The generators are {sorted(first)} in one model and {sorted(second)} in the other. "
                "Give them the same names, since the same name is what gives the same arrivals."
            )
    return {name: one.checked() for name, one in models.items()}


def _parameters(model: Model) -> list[tuple[str, str, str, Any]]:
    """(component, option, branch, value) for everything that a control can change."""
    found: list[tuple[str, str, str, Any]] = []
    for name, part in model.components.items():
        values: dict[str, Any] = {}
        if isinstance(part, Timed) and (
            part.time.mean or isinstance(part.time, Gamma) and isinstance(part, Delay)
        ):
            timing = ("duration", part.time.mean) if isinstance(part, Delay) else ("rate", part.time.rate)
            values[timing[0]] = float(f"{timing[1]:.12g}")
            if isinstance(part.time, Gamma) and not isinstance(part, Delay):
                values["scv"] = part.time.scv
        if isinstance(part, Server):
            values["count"] = part.count
        if isinstance(part, Queue):
            values |= {"waiting_places": part.waiting_places, "discipline": part.discipline}
        if isinstance(part, Router) and isinstance(part.policy, str):
            values["policy"] = part.policy
        found += [(name, option, "", value) for option, value in values.items()]
        if isinstance(part, Router):
            found += [(name, "weight", branch, weight) for branch, weight in model.weights(name).items()]
    return found


def _turn(model: Model, knob: Knob, value: Any) -> None:
    part: Any = model[knob.component]
    if knob.option == "weight":
        model.set(part.name, weights={knob.branch: value})
    elif knob.option == "duration":
        model.set(part.name, duration=part.time.with_mean(value))
    elif knob.option == "scv":
        time: Distribution = Gamma(1, value).with_mean(part.time.mean)
        model.set(part.name, **{"interarrival" if isinstance(part, Generator) else "service": time})
    else:
        model.set(part.name, **{knob.option: value})


def _control(name: str, knob: Knob, model: Model, of_one_system: bool) -> Control:
    part, value, unit = model[knob.component], knob.control.default_value, model.time_unit
    owner = f"{knob.systems[0]}, {part.name}" if of_one_system else part.name
    source = isinstance(part, Generator)
    if knob.option == "rate":
        capacity = min((s.count * s.time.rate for s in model.of(Server) if s.time.mean), default=1)
        high = (
            2 * (value or capacity)
            if not source or capacity > 10 * value > 0
            else max(2 * value, 1.2 * capacity)
        )
        label, note = (
            f"{owner}: rate {'λ' if source else 'μ'} (per {unit})",
            mean_note(name, "gap" if source else "service", unit),
        )
        return scale_slider(label, value, high, zero=source, note=note)
    if knob.option == "duration":
        return scale_slider(f"{owner}: duration ({unit})", value, 3 * value or 1, zero=True)
    if knob.option == "scv":
        scale = "0 clockwork, 1 exponential"
        return Slider(
            f"{owner}: variability scv", value, 0, max(5, math.ceil(value)), 0.1, most=1000, note=scale
        )
    if knob.option == "count":
        return Slider(
            f"{owner}: servers c",
            value,
            1,
            round_up(max(1.5 * value, 4)),
            least=1,
            most=MAX_SERVERS,
            whole=True,
        )
    if knob.option == "waiting_places":
        high = round_up(max(2 * (value or 0), 20))
        return Slider(f"{owner}: waiting places", value, 0, high, most=MAX_PLACES, whole=True, unlimited=True)
    if knob.option == "weight":
        assert isinstance(part, Router)
        heaviest, policy = max(model.weights(part.name).values()), f"{name.split('_weight_')[0]}_policy"
        high = 1 if heaviest < 1 else 10 if heaviest <= 5 else MAX_WEIGHT

        def used(s: Settings) -> bool:
            return s.get(policy, "weighted") in WEIGHTED_POLICIES

        step = 0.01 if heaviest < 1 else 1 if part.policy == "wrr" or high > 10 else 0.1
        return Slider(
            f"{owner}: weight to {knob.branch}", value, 0, high, step, most=MAX_WEIGHT, enabled=used
        )
    options = POLICIES if knob.option == "policy" else DISCIPLINES
    return Choice(f"{owner}: {knob.option}", value, {option: option for option in options})
