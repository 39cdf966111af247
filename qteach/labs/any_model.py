"""The lab that `Lab(model)` makes: a slider for each parameter, and a chooser for the curve."""

from collections.abc import Collection, Iterable
from typing import Any

from ..live.controls import Control, Settings, Slider
from ..live.lab import listed
from ..live.views.chooser import ChosenCurve
from ..live.views.view import View
from ..model.model import Model
from ..model.values import one_of
from .knob_controls import control
from .knobs import knobs
from .of_model import OwnModel, side_by_side, usual_views

MOST_LOOSE = 9  # With more controls than this, each station's share a row.


class AnyModel(OwnModel):
    """`taken` holds the names that a setting may not have."""

    def __init__(
        self, model: Any, *, taken: Collection[str], controls: Iterable[str] | None = None, **options: Any
    ) -> None:
        if not isinstance(model, Model | dict):
            raise ValueError(
                f"Lab needs a Model, a Network, a log, a dict of Models or a function, not {model!r:.60}."
            )
        self._first = side_by_side(model)
        self._knobs = knobs(self._first, taken)
        self._asked = self._named(None if controls is None else listed(controls, "controls"))
        in_rows = sum(self._knobs[name].start is None for name in self._asked) > MOST_LOOSE
        self._made = {name: control(name, self._knobs, self._first, in_rows) for name in self._knobs}
        # A parameter that all systems have makes the best first curve.
        shared_first = sorted(self._asked, key=lambda name: -len(self._knobs[name].systems))
        self._sliders = {name: made for name in shared_first if isinstance(made := self._made[name], Slider)}
        self._usual_views = usual_views(self._first, has_curve=bool(self._sliders))
        super().__init__(**options)

    def _named(self, names: list[str] | None) -> list[str]:
        """A name may be a trait's, or a component's for all its usual controls."""
        if names is None:
            return [name for name, knob in self._knobs.items() if knob.usual]
        groups = {name: [name] for name in self._knobs}
        for name, knob in self._knobs.items():
            if knob.usual and knob.component not in self._knobs:
                groups.setdefault(knob.component, []).append(name)
        return list(dict.fromkeys(n for asked in names for n in groups[one_of(asked, "A control", groups)]))

    def _own_controls(self) -> dict[str, Control]:
        return self._made

    def _expose(self, names: list[str] | None) -> list[str]:
        return self._asked

    def _catalogue(self) -> dict[str, View]:
        curve = {"curve": ChosenCurve(list(self._first.values()), self._sliders)} if self._sliders else {}
        return {**super()._catalogue(), **curve}

    def _build(self, settings: Settings) -> Any:
        models = {system: model.copy() for system, model in self._first.items()}
        for name, knob in self._knobs.items():
            for system in knob.systems if settings[name] != knob.value else ():
                knob.turn(models[system], settings[name])
        return models
