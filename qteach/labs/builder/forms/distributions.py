"""The fields of a distribution: a menu of shapes with a picture, and its rate and mean."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ....live.controls import scale_slider
from ....model.distributions import Distribution, Empirical, Exponential, Fixed, Gamma, Replay
from .fields import Field, Slot, menu_field, number_field, numbers_field, time_field, with_spec

MEANS_SHOWN = 3  # How far a picture reaches.
BARS = 24


class Family(NamedTuple):
    words: str
    with_mean: Callable[[float], Distribution]


def _some_values(mean: float) -> list[float]:
    return [mean / 2, mean, 1.5 * mean]


FAMILIES: dict[type, Family] = {
    Exponential: Family("Exponential", lambda mean: Exponential(mean=mean)),
    Fixed: Family("Fixed", Fixed),
    Gamma: Family("Erlang or gamma", lambda mean: Gamma(mean, 0.5)),
    Empirical: Family("Measured, at random", lambda mean: Empirical(_some_values(mean))),
    Replay: Family("Measured, replayed", lambda mean: Replay(_some_values(mean))),
}


def shape_fields(slot: Slot, law: Distribution) -> list[Field]:
    """All but its scale. One that only a program can make is kept, until another is chosen."""
    makers = {kind.__name__: family.with_mean for kind, family in FAMILIES.items()}
    offered = {kind.__name__: family.words for kind, family in FAMILIES.items()}
    present = type(law).__name__
    offered.setdefault(present, repr(law))
    mean = law.mean if 0 < law.mean < math.inf else 1

    def chosen(name: str) -> Distribution:
        return law if name == present else makers[name](mean)

    menu = menu_field(slot.part("family", "Distribution", chosen), present, offered)
    fields = [with_spec(menu, picture=heights(law))]
    if type(law) is Gamma:
        scv = slot.part("scv", "Variability scv", lambda new: Gamma(1, new).with_mean(law.mean))
        slider = scale_slider("", law.scv, max(5, law.scv), zero=True)
        fields.append(with_spec(number_field(scv, law.scv, slider), note=_known_as(law.scv)))
    elif type(law) in (Empirical, Replay):
        values = slot.part("values", "Values", type(law), slot.unit)
        fields.append(numbers_field(values, (law.values * law.scale).tolist()))  # type: ignore[attr-defined]
    return fields


def _known_as(scv: float) -> str:
    phases = 1 / scv if scv else 0.5
    if phases >= 2 and math.isclose(phases, round(phases)):
        return f"Erlang-{round(phases)}"
    return "1/k is Erlang-k"


def scale_fields(slot: Slot, law: Distribution, is_time: bool, rate_label: str) -> list[Field]:
    """Its mean, and for a time its rate. The rate has the slider if there is a `rate_label` for it."""
    if not law.unit_mean:
        return []

    def with_mean(new: float) -> Distribution:
        if law.random and not new:
            raise ValueError("With a mean of 0 it would lose its shape. Choose Fixed for that.")
        return law.with_mean(new)

    mean = slot.part("mean", "Mean", with_mean, slot.unit)
    mean_slider = None if law.mean == math.inf else scale_slider("", law.mean, 3 * law.mean or 1, zero=False)
    if not is_time:
        return [number_field(mean, law.mean, mean_slider)]
    rate = slot.part("rate", rate_label or "Rate", law.with_rate, f"per {slot.unit}")
    if not law.mean:
        return [time_field(mean, 0, None)]
    if not rate_label:
        return [time_field(mean, law.mean, mean_slider), _rounded(number_field(rate, law.rate))]
    rate_slider = scale_slider("", law.rate, 2 * law.rate or 1, zero=False)
    return [_rounded(number_field(rate, law.rate, rate_slider)), time_field(mean, law.mean)]


def _rounded(field: Field) -> Field:
    return with_spec(field, text=f"{field.spec['value']:.5g}")


def heights(law: Distribution) -> list[float]:
    """How likely the values are, from 0 to three means, with the likeliest as 1."""
    edges = np.linspace(0, MEANS_SHOWN, BARS + 1)
    if not law.is_gamma:
        atoms = law.with_mean(1).atoms() if law.unit_mean else None
        found = np.histogram(atoms.values, edges, weights=atoms.weights)[0] if atoms else np.zeros(BARS)
    elif law.scv < 1e-3:
        found = np.histogram([1 if law.mean else 0], edges)[0]
    else:
        x = (edges[1:] + edges[:-1]) / 2
        logarithms = (1 / law.scv - 1) * np.log(x) - x / law.scv
        found = np.exp(logarithms - logarithms.max())
    return [round(float(height), 2) for height in found / (found.max() or 1)]
