"""Controls for a function's arguments, from the short forms that `ipywidgets.interact` takes.

There are three differences, which suit rates and counts. A range makes a slider and not a menu. A float
as the default makes (0, 12) a slider of floats. And the slider for a lone number does not cross 0.
"""

import math
from collections.abc import Iterable, Mapping
from itertools import islice
from numbers import Integral, Real
from typing import Any

import ipywidgets

from ..live.controls import Choice, Control, Settings, Slider, Spec, Switch
from ..model.inputs.values import MAX_VALUE, refusal
from ..model.kinds.rules import DISCIPLINE_WORDS, POLICY_WORDS

MOST_OPTIONS = 1000
LONGEST_TEXT = 1000


class Ranged(Slider):
    """It takes numbers from `least` to `most`, which may be negative."""

    def checked(self, value: Any, what: str) -> Any:
        if not _is_number(value):
            example = self.text(self.default)
            raise ValueError(f"{what} is {value!r:.60}, which is not a number. Give one such as {example}.")
        if not self.least <= value <= self.most:
            raise ValueError(f"{what} is {value}. It must be from {self.least:g} to {self.most:g}.")
        if not self.whole:
            return float(value)
        if value != int(value):
            raise ValueError(f"{what} is {value}. It must be a whole number.")
        if (value - self.low) % self.step:
            raise ValueError(f"{what} is {value}. It goes from {self.low} in steps of {self.step}.")
        return int(value)


class Menu(Choice):
    """Its values may be any objects, so the page knows them by their labels."""

    def __init__(self, label: str, default: Any, values: Mapping[str, Any]) -> None:
        super().__init__(label, default, {name: name for name in values})
        self.values = values
        for names in (DISCIPLINE_WORDS, POLICY_WORDS):
            if values.keys() <= names.keys() and not self.explained:
                self.explained = names

    def read(self, value: Any, what: str) -> Any:
        if isinstance(value, str) and value in self.values:
            return self.values[value]
        if (name := self.text(value)) not in self.values:
            raise ValueError(refusal(value, what, self.values))
        return self.values[name]

    def text(self, value: Any) -> Any:
        return next((name for name, one in self.values.items() if one is value or one == value), None)

    def draw(self, name: str, settings: Settings) -> Spec:
        spec = Control.draw(self, name, settings)
        options = [[label, label, self.explained.get(label, "")] for label in self.values]
        return spec | {"options": options, "value": spec["text"]}


class Text(Control):
    """A box for any words."""

    def read(self, value: Any, what: str) -> str:
        if not isinstance(value, str) or len(value) > LONGEST_TEXT:
            raise ValueError(f"{what} is {value!r:.60}. It must be text of at most {LONGEST_TEXT:,} letters.")
        return value


def control_for(name: str, short: Any, default: Any) -> Control | None:
    """None if `short` stands for no control. `default` is the function's own, if it has one."""
    if isinstance(short, ipywidgets.Widget):
        return _like_widget(getattr(short, "description", "") or name, short)
    if isinstance(short, bool):
        return Switch(name, short)
    if isinstance(short, str):
        return Text(name, short)
    if _is_number(short):
        return _around(name, float(short) if isinstance(default, float) else short)
    if isinstance(short, range) and len(short) > 1:
        low, high = sorted([short[0], short[-1]])
        return _between(name, default, low, high, abs(short.step))
    if isinstance(short, tuple) and len(short) in (2, 3) and all(map(_is_number, short)):
        return _between(name, default, *(map(float, short) if isinstance(default, float) else short))
    if isinstance(short, Iterable):
        return _menu(name, default, short)
    return None


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and abs(float(value)) <= MAX_VALUE


def _between(name: str, default: Any, low: Any, high: Any, step: Any = None) -> Ranged:
    if low >= high or (step is not None and step <= 0):
        raise ValueError(
            f"{name} would slide from {low} to {high}{'' if step is None else f' in steps of {step}'}. "
            "Give (low, high) or (low, high, step), or ipywidgets.fixed(value) for no control."
        )
    whole = all(isinstance(end, Integral) for end in (low, high, step or 1))
    if whole:
        low, high, step = int(low), int(high), int(step or 1)
        high -= (high - low) % step
    else:
        low, high = float(low), float(high)
        step = float(step or 10.0 ** math.floor(math.log10((high - low) / 50)))
    value = min(max(default, low), high) if _is_number(default) else (low + high) / 2
    if whole or not _is_number(default):
        value = low + (value - low + 1e-9 * step) // step * step
    first = int(value) if whole else float(f"{value:.12g}")
    slider = Ranged(name, first, low, high, step, least=low, most=high, whole=whole)
    slider.origin = 0 if whole and low == 1 else low
    return slider


def _around(name: str, value: Any) -> Ranged:
    """Nobody chose its ends, so a number beyond the top may be typed."""
    low, high = sorted([0 * value, 3 * value or 1])
    slider = _between(name, value, low, high)
    if value >= 0:
        slider.most = max(1e6, 1000 * high)
    return slider


def _menu(name: str, default: Any, options: Iterable[Any]) -> Menu:
    pairs = list(islice(options.items() if isinstance(options, Mapping) else options, MOST_OPTIONS + 1))
    if not all(
        isinstance(pair, tuple | list) and len(pair) == 2 and isinstance(pair[0], str) for pair in pairs
    ):
        pairs = list(pairs if isinstance(options, Mapping) else zip(pairs, pairs, strict=True))
    values = {str(label): value for label, value in pairs}
    if not 0 < len(values) <= MOST_OPTIONS:
        raise ValueError(f"The menu for {name} must have from 1 to {MOST_OPTIONS:,} options.")
    menu = Menu(name, next(iter(values.values())), values)
    if (label := menu.text(default)) is not None:
        menu.default = values[label]
    return menu


def _like_widget(label: str, widget: Any) -> Control:
    value = getattr(widget, "value", None)
    if isinstance(widget, ipywidgets.IntSlider | ipywidgets.FloatSlider):
        return _between(label, value, widget.min, widget.max, widget.step)
    if isinstance(widget, ipywidgets.Checkbox | ipywidgets.ToggleButton):
        return Switch(label, value)
    if isinstance(widget, ipywidgets.Text):
        return Text(label, value)
    if isinstance(getattr(widget, "index", None), int):  # A Dropdown, or one of its kin.
        return _menu(label, value, widget.options)
    raise ValueError(
        f"{label} is a {type(widget).__name__}, which a lab cannot draw. "
        "Give an IntSlider, a FloatSlider, a Dropdown, a Checkbox or a Text."
    )
