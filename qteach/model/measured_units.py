"""Measured times carry their own unit, and a model converts them to one."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from .distributions import Distribution
from .kinds import ByClass, Component, Generator, Queue, Server, Timed
from .times.units import SECONDS, short_form

if TYPE_CHECKING:
    from .model import Model


def times_of(component: Component) -> list[Distribution]:
    """The times that a component was given. Sizes with a unit of time are times too."""
    if isinstance(component, Queue):
        return [] if component.patience is None else [component.patience]
    if isinstance(component, Server) and component.reads_customer:
        return list((component.class_times or {}).values())
    if isinstance(component, Generator) and component.size.unit is not None:
        return [component.time, component.size]
    return [component.time] if isinstance(component, Timed) else []


def in_unit(component: Component, time_unit: str) -> Component:
    """`component`, with any measured times converted."""
    symbol = short_form(time_unit)
    others = [time.unit for time in times_of(component) if time.unit not in (None, symbol)]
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


def refuse_unclear_units(model: Model, units: list[str]) -> None:
    """For a model with no time_unit: among measurements in several `units`, a bare number could be in any."""
    if len(units) < 2:
        return
    for part in model.components.values():
        if any(time.unit is None and 0 < time.mean < math.inf for time in times_of(part)):
            raise ValueError(
                f"{part.title} has no unit for its times, and the model's measurements are in "
                f"{' and '.join(units)}. Say which is meant, as in Model(time_unit={model.time_unit!r})."
            )
