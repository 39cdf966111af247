"""A knob is a number or a choice in a model that a lab's control can change."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from ..distributions import Distribution, Gamma
from ..times.schedule import Schedule
from .by_number import ByNumber

MOST_PERIODS = 48  # A longer Schedule or ByNumber has no sliders.


class RoundRange(NamedTuple):
    """A slider with round steps, up to about `high`."""

    high: float
    zero: bool = False  # Whether it may be 0.


class Rate(NamedTuple):
    """The same for a rate, which can also be set by the mean of its `interval`: "gap" or "service"."""

    high: float
    interval: str


class Count(NamedTuple):
    """A slider of whole numbers from `least` to about `high`. Up to `most` can be typed."""

    least: int
    high: float
    most: int
    unlimited: bool = False


class Steps(NamedTuple):
    """A slider with just these ends and this step."""

    low: float
    high: float
    step: float
    most: float
    whole: bool = False
    unlimited: bool = False


class Names(NamedTuple):
    """A menu of names, with the words that explain each."""

    explained: Mapping[str, str]


Reach = RoundRange | Rate | Count | Steps | Names


@dataclass(frozen=True)
class Knob:
    """`word` goes into its trait's name, as "rate" does into "server_rate"."""

    word: str
    label: str
    value: Any
    reach: Reach
    # The options that give a component a new value. Without it, the option is `word`, and takes the value.
    options: Callable[[Any, Any], dict[str, Any]] | None = None
    note: str = ""
    branch: str = ""  # Or the class, where each has its own value.
    start: float | None = None  # The time or number from which it holds, if it is one of a row.
    row: str = ""  # The name of the row that a schedule's knobs share.
    usual: bool = True  # Whether it is shown without being asked for.
    sets_load: bool = False
    grey_with: str = ""  # It is greyed out while this option has no effect.


def tidy(value: float) -> float:
    """Without the last digits, which come from rounding."""
    return float(f"{value:.12g}")


def mean_knob(option: str, field: str, label: str, time: Distribution, reach: Reach, **more: Any) -> Knob:
    """For the mean of a distribution, which keeps its shape unless either mean is 0."""

    def options(component: Any, mean: float) -> dict[str, Any]:
        old = getattr(component, field)
        if isinstance(reach, RoundRange) and reach.zero and not (mean and old.mean):
            return {option: mean}
        return {option: old.with_mean(mean)}

    return Knob(option, label, tidy(time.mean), reach, options, **more)


def scv_knobs(word: str, option: str, field: str, time: Distribution, label: str, note: str) -> list[Knob]:
    """For a gamma distribution's variability. Exponential and fixed ones have it only if it is asked for."""
    if not isinstance(time, Gamma):
        return []

    def options(component: Any, scv: float) -> dict[str, Any]:
        return {option: Gamma(1, scv).with_mean(getattr(component, field).mean)}

    usual_high = 5 if field == "time" else 10
    reach = Steps(0, max(usual_high, math.ceil(time.scv)), 0.1, most=1000)
    return [Knob(word, label, time.scv, reach, options, note, usual=type(time) is Gamma)]


def variability_knobs(option: str, time: Distribution) -> list[Knob]:
    """For the scv of a component's own times."""
    return scv_knobs("scv", option, "time", time, "variability scv", "0 clockwork, 1 exponential")


def gamma_knobs(option: str, field: str, time: Distribution) -> list[Knob]:
    """For the scv of any other times, if they were given one."""
    if type(time) is not Gamma:
        return []
    (knob,) = scv_knobs(
        f"{option}_scv", option, field, time, f"scv of {option}", "0 clockwork, 1 exponential"
    )
    return [replace(knob, usual=False)]


def schedule_knobs(option: str, schedule: Schedule, label: str, row: str, reach: Reach) -> list[Knob]:
    """One for each period. All stand on one scale, so that together they show the schedule's shape."""
    if len(schedule.values) > MOST_PERIODS:
        return []
    ends = [*list(schedule.values)[1:], schedule.period]
    knobs = []
    for (start, value), end in zip(schedule.values.items(), ends, strict=True):
        period = f"{start:g} on" if end is None else f"{start:g}–{end:g}"

        def options(component: Any, new: float, start: float = start) -> dict[str, Any]:
            return {option: component.schedule.with_value(start, new)}

        shown = int(value) if isinstance(reach, Count) else value
        knobs.append(Knob(option, f"{label} {period}", shown, reach, options, period, start=start, row=row))
    return knobs


def by_number_knobs(option: str, field: str, steps: ByNumber, label: str, reach: Reach) -> list[Knob]:
    """The same for a ByNumber, which the component keeps in `field`."""
    if len(steps.values) > MOST_PERIODS:
        return []
    row = f"{label}, by the number there"
    ends = [*list(steps.values)[1:], None]
    knobs = []
    for (start, value), end in zip(steps.values.items(), ends, strict=True):
        numbers = f"{start}+" if end is None else f"{start}–{end - 1}"
        if end == start + 1:
            numbers = str(start)

        def options(component: Any, new: float, start: int = start) -> dict[str, Any]:
            return {option: getattr(component, field).with_value(start, new)}

        shown = int(value) if isinstance(reach, Count) else value
        words = f"{label} with {numbers} there"
        knobs.append(Knob(option, words, shown, reach, options, numbers, start=start, row=row))
    return knobs
