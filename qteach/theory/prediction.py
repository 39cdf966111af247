"""What `predict` returns."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from ..model.figures import Figures
from ..model.values import number
from .lengths import BySize


class BirthDeath(NamedTuple):
    """The rates and limits of an M/M/c/K queue, which need not be stable."""

    lam: float
    mu: float
    c: int
    K: int | None


class Prediction(Figures):
    """Theory's figures as floats. `note` says which result gave them, or why one is approximate or nan."""

    def __init__(self, figures: dict[str, Any], exact: bool, note: str, stable: bool = True) -> None:
        super().__init__(figures)
        self.exact, self.note, self.stable = exact, note, stable
        self.chain: BirthDeath | None = None  # Where the system is one M/M station.
        self.states: Callable[[Any], Any] | None = None  # P(N = n), if that station is stable.
        self.sojourn: Any = None  # The station whose distribution of W is the whole system's, if any.
        self.by_size: BySize | None = None  # Where the system is one station, and that is known.

    def percentile(self, percent: float) -> float:
        """A percentile of W for one first-come-first-served M/M/c queue, and otherwise nan."""
        percent = number(percent, "The percentile", most=100)
        return self.sojourn.percentile(percent) if self.sojourn else math.nan

    def __repr__(self) -> str:
        figures = ", ".join(f"{k}={v:.4g}" for k, v in self.figures.items() if not isinstance(v, dict))
        return f"<Prediction, {'exact' if self.exact else 'not exact'}: {figures}. {self.note}>"
