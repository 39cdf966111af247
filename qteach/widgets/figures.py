"""The figures that a lab can show: their names, their units, and how their values are written."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..experiments.intervals import Estimate
from ..experiments.recipes import Address
from ..model.figures import Figures
from .chart import is_bound

NO_VALUE = "–"
# A figure's symbol, its meaning, and its unit: a time, a rate, a share or a count.
WORDS = {
    "W": ("W", "time in system", "time"),
    "Wq": ("Wq", "time waiting", "time"),
    "L": ("L", "number in system", "count"),
    "Lq": ("Lq", "number waiting", "count"),
    "blocking": ("", "blocking", "share"),
    "throughput": ("", "throughput", "rate"),
    "utilisation": ("", "utilisation", "share"),
    "passed_rate": ("", "passed", "rate"),
    "dropped_rate": ("", "dropped", "rate"),
    "shares": ("", "share", "share"),
}


@dataclass(frozen=True)
class Figure:
    """One figure of the whole system or of a component, and for a share the branch that it goes to."""

    name: str
    owner: Any = None
    branch: Any = None
    called: str = ""  # In place of the usual words.

    @property
    def address(self) -> Address:
        return self.owner, self.name, self.branch

    @property
    def percent(self) -> bool:
        return WORDS[self.name][2] == "share"

    @property
    def title(self) -> str:
        symbol, meaning, _ = WORDS[self.name]
        if self.called:
            return self.called
        if self.name == "shares":
            return f"share to {self.branch}"
        if self.owner is not None:
            return f"{symbol or meaning} at {self.owner}"
        return f"{meaning} {symbol}".strip()

    def label(self, time_unit: str) -> str:
        unit = {"time": f" ({time_unit})", "rate": f" (per {time_unit})"}.get(WORDS[self.name][2], "")
        return self.title + unit

    def part(self, figures: Figures) -> Any:
        if self.owner is not None:
            return figures.components[self.owner]
        return figures if self.branch is None else figures.flows[self.branch]

    def of(self, figures: Figures) -> Any:
        """Its value in a prediction, a result or a live run."""
        value = self.part(figures).figures[self.name]
        return value[self.branch] if self.name == "shares" else value


def capital(text: str) -> str:
    """With a capital first letter, unless that letter is a Greek symbol."""
    return text[0].upper() + text[1:] if text[:1].isascii() and text else text


def shown(value: float, percent: bool = False, digits: int = 3) -> str:
    """At least `digits` significant digits.

    >>> [shown(v) for v in (0.5, 4, 1998, 0, math.inf, 2e-7)], shown(0.05081, percent=True)
    (['0.500', '4.00', '1998', '0', '∞', '2.00e-07'], '5.08 %')
    """
    if not math.isfinite(value):
        return "∞" if value > 0 else NO_VALUE
    if percent:
        return f"{shown(100 * value, digits=digits)} %"
    if value and not 1e-4 <= abs(value) < 1e9:
        return f"{value:.{digits - 1}e}"
    return f"{value:.{_decimals(value, digits)}f}" if value else "0"


def _decimals(value: float, digits: int) -> int:
    return max(digits - 1 - int(f"{value:.{digits - 1}e}".split("e")[1]), 0)


def _outwards(value: float, digits: int, rounded: Callable[[float], int]) -> str:
    if not value:
        return "0"
    step = min(10.0 ** (math.floor(math.log10(value)) - digits + 1), 1 if value < 1e9 else math.inf)
    return shown(rounded(value / step) * step, digits=digits)


def shown_estimate(estimate: Estimate, percent: bool = False) -> Any:
    """A table cell for a mean and its interval. Rounding only ever widens the interval."""
    mean, low, high = (
        value * (100 if percent else 1) for value in (estimate.mean, estimate.low, estimate.high)
    )
    unit, half = " %" * percent, max(high - mean, mean - low)
    if is_bound(estimate):
        text = f"< {_outwards(high, 2, math.ceil)}{unit}"
    elif not half > 2e-9 * mean:
        text = shown(estimate.mean, percent)
    elif half > 1.05 * min(high - mean, mean - low) or not 1e-4 <= mean < 1e9:
        text = f"{shown(mean)}{unit} ({_outwards(low, 3, math.floor)} to {_outwards(high, 3, math.ceil)})"
    else:
        places = min(max(_decimals(mean, 3), _decimals(half, 1)), _decimals(mean, 5))
        half += abs(round(mean, places) - mean)
        text = f"{mean:.{places}f} ± {math.ceil(half * 10**places) / 10**places:.{places}f}{unit}"
    # A model with no randomness runs once. Its figure claims no interval, so there is none to doubt.
    return text if estimate.reliable or math.isnan(high) else {"text": text, "doubt": estimate.note}


def shown_theory(figure: Figure, theory: Figures, hidden: bool) -> str:
    """A table cell for theory's value, which is marked if it is approximate."""
    value = figure.of(theory)
    rough = 0 < value < math.inf and not figure.part(theory).exact
    return "hidden" if hidden else "≈ " * rough + shown(value, figure.percent)
