"""What `predict` returns."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from numpy.typing import ArrayLike

from ..model.figures import Figures
from ..model.inputs.values import number
from ..model.times.moments import moments
from .formulas.lengths import BySize
from .formulas.markov import MarkovStation
from .formulas.station import elementwise
from .formulas.through_time import DayCourse
from .formulas.waits import Waits

if TYPE_CHECKING:
    import pandas

SYSTEM_FIGURES = ("W", "Wq", "L", "Lq", "blocking", "throughput")
STATION_FIGURES = (*SYSTEM_FIGURES, "utilisation")


class BirthDeath(NamedTuple):
    """The rates and limits of an M/M/c/K queue, which need not be stable."""

    lam: float
    mu: float
    c: int
    K: int | None


class Bounds(NamedTuple):
    """What limits a closed system, whatever its distributions. Times are those of one round."""

    think: float
    demand: float  # All the service and delay.
    slowest: float  # The demand on one server of each of the `bottlenecks`.
    bottlenecks: list[str]


class Prediction(Figures):
    """Theory's figures as floats. `note` says which result gave them, or why one is approximate or nan."""

    def __init__(self, figures: dict[str, Any], exact: bool, note: str, stable: bool = True) -> None:
        super().__init__(figures)
        self.exact = exact
        self.note = note
        self.stable = stable
        self.chain: BirthDeath | None = None  # Where the system is one M/M station.
        self.states: Callable[[Any], Any] | None = None  # P(N = n), if that station is stable.
        self.sojourn: MarkovStation | None = None  # If its distribution of W is the whole system's.
        self.by_size: BySize | None = None  # Where the system is one station, and that is known.
        self.waits: Waits | None = None  # Where all wait at one first-in-first-out M/M station.
        self.bounds: Bounds | None = None  # Of a closed system.
        self.course: DayCourse | None = None  # Of a day, where it is known.

    def percentile(self, percent: float) -> float:
        """A percentile of W for one first-come-first-served M/M/c queue, and otherwise nan."""
        percent = number(percent, "The percentile", most=100)
        return self.sojourn.percentile(percent) if self.sojourn else math.nan

    def service_level(self, t: ArrayLike) -> Any:
        """The share of arrivals served after a wait of at most `t`: for one FIFO M/M station, or else nan."""

        def at(t: object) -> float:
            t = number(t, "The time t")
            return self.waits.service_level(t) if self.waits else math.nan

        return elementwise(at, t)

    def wait_percentile(self, percent: float) -> float:
        """The wait that `percent` out of 100 of those who complete stay within, on the same terms."""
        percent = number(percent, "The percentile", most=100)
        return self.waits.percentile(percent) if self.waits else math.nan

    def over_time(self, interval: float | None = None) -> "pandas.DataFrame":
        """After `predict(model, horizon=)`: the mean numbers L and Lq at the end of each `interval`."""
        import pandas

        if self.course is None:
            raise ValueError(
                "over_time needs predict(model, horizon=), for Poisson arrivals at one exponential station."
            )
        times = moments(self.course.end, interval)
        rows = [(means.inside, means.waiting) for means in map(self.course.at, times)]
        return pandas.DataFrame(rows, pandas.Index(times, name="time"), ["L", "Lq"])

    def __repr__(self) -> str:
        figures = ", ".join(f"{k}={v:.4g}" for k, v in self.figures.items() if not isinstance(v, dict))
        return f"<Prediction, {'exact' if self.exact else 'not exact'}: {figures}. {self.note}>"
