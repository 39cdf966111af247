"""Measured times carry their own unit, and a model converts them to one."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from ..distributions import Distribution
from ..kinds import ByClass, Component
from .units import SECONDS, short_form


def in_unit(component: Component, time_unit: str) -> Component:
    """`component`, with any measured times converted."""
    symbol = short_form(time_unit)
    others = [time.unit for time in component.times() if time.unit not in (None, symbol)]
    if not others:
        return component
    if symbol not in SECONDS:
        raise ValueError(
            f"{component.title} has times in {others[0]}, which cannot be converted to the model's "
            f"time_unit, {time_unit!r}. Make that one of {', '.join(SECONDS)}, or give numbers with no unit."
        )
    changes: dict[str, Any] = {}
    for option, value in vars(component).items():
        if isinstance(value, Distribution):
            changes[option] = value.in_unit(symbol)
        elif option == "class_times" and value is not None:
            changes[option] = ByClass({name: time.in_unit(symbol) for name, time in value.items()})
    return replace(component, **changes)


def refuse_unclear_units(components: Iterable[Component], units: list[str]) -> None:
    """For a model with no time_unit: among measurements in several `units`, a bare number could be in any."""
    if len(units) < 2:
        return
    for part in components:
        if any(time.unit is None and 0 < time.mean < math.inf for time in part.times()):
            raise ValueError(
                f"{part.title} has no unit for its times, and the model's measurements are in "
                f"{' and '.join(units)}. Say which is meant, as in Model(time_unit={units[0]!r})."
            )
