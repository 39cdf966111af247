"""What lies along the x axis of a curve."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from ...drawing.rounding import round_up
from ..controls import Settings, Slider, Words

POINTS = 20


@dataclass(frozen=True)
class Parameter:
    """Each function takes the settings."""

    label: Words
    points: Callable[[Settings], Sequence[float]]  # Where to simulate.
    change: Callable[[Settings, Any], dict[str, Any]]  # The settings that put it at x.
    now: Callable[[Settings], float | None]
    reach: Callable[[Settings], tuple[float, float]]  # The ends of the axis.
    whole: bool = False
    percent: bool = False
    caveat: Callable[[Settings], str] = lambda settings: ""


def whole_points(low: int, high: int, most: int = POINTS) -> list[int]:
    """`low`, and then round whole numbers up to `high`."""
    step = next(s for s in (f * 10**p for p in range(16) for f in (1, 2, 5)) if (high - low) / s < most + 0.5)
    return sorted({low, *range(-(-low // step) * step, high + 1, step)})


def along(name: str, slider: Slider) -> Parameter:
    """A slider's range as the parameter of a curve."""

    def high(s: Settings) -> float:
        return slider.high if (s[name] or 0) <= slider.high else round_up(s[name])

    def points(s: Settings) -> Sequence[float]:
        if slider.whole or (slider.step == 1 and high(s) <= POINTS):
            return whole_points(int(slider.low), int(high(s)))
        return [float(f"{high(s) * i / POINTS:.12g}") for i in range(1, POINTS + 1)]

    return Parameter(
        slider.title({}) + slider.unit,
        points,
        change=lambda s, x: {name: x},
        now=lambda s: s[name],
        reach=lambda s: (0, high(s)),
        whole=slider.whole,
    )
