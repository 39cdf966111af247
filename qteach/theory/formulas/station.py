"""What every single-station formula returns, and how a formula for numbers comes to take arrays."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields, replace
from fractions import Fraction
from typing import Any, Self

import numpy as np

from ...model.inputs.values import MAX_SERVERS, limit, number, whole


@dataclass(frozen=True)
class StationFigures:
    """Steady-state means. W and Wq are over those who are served."""

    L: Any
    Lq: Any
    W: Any
    Wq: Any
    blocking: Any
    throughput: Any
    utilisation: Any
    stable: Any
    abandonment: Any = field(default=0.0, repr=False)

    @classmethod
    def from_wait(cls, lam: float, mu: float, c: int, Wq: float, blocking: float = 0.0) -> Self:
        """Everything else follows from the mean wait, by Little's law."""
        rate, W = lam * (1 - blocking), Wq + 1 / mu
        return cls(rate * W, rate * Wq, W, Wq, blocking, rate, rate / (c * mu), True)

    @classmethod
    def overloaded(cls, mu: float, c: int) -> Self:
        """An unlimited queue that grows for ever."""
        return cls(math.inf, math.inf, math.inf, math.inf, 0.0, c * mu, 1.0, False)

    @classmethod
    def together(cls, classes: Sequence["StationFigures"]) -> Self:
        """Of several classes at a station that refuses nobody."""
        L, Lq = sum(one.L for one in classes), sum(one.Lq for one in classes)
        rate = sum(one.throughput for one in classes)
        busy = sum(one.utilisation for one in classes)
        return cls(L, Lq, L / rate, Lq / rate, 0.0, rate, min(busy, 1.0), all(one.stable for one in classes))

    @classmethod
    def unknown(cls) -> Self:
        return cls(math.nan, math.nan, math.nan, math.nan, math.nan, math.nan, math.nan, True, math.nan)

    def without_waits(self) -> Self:
        """Only the flows are kept."""
        return replace(self, L=math.nan, Lq=math.nan, W=math.nan, Wq=math.nan)

    def share(self, share: float) -> Self:
        """Of a class that is this share of the arrivals, and is treated like the rest."""
        numbers = replace(self, L=self.L * share, Lq=self.Lq * share)
        return replace(numbers, throughput=self.throughput * share, utilisation=self.utilisation * share)


def checked(lam: object, mu: object, c: object = 1, K: object = None) -> tuple[float, float, int, int | None]:
    """The inputs of M/M/c/K as plain numbers, or ValueError."""
    c = whole(c, "The number of servers c", least=1, most=MAX_SERVERS)
    return (
        number(lam, "The arrival rate lam"),
        number(mu, "The service rate mu", positive=True),
        c,
        limit(K, "K, which counts those in service too,", least=c),
    )


def spare(lam: float, mu: float, c: int) -> float:
    """cμ − λ, without the rounding of cμ that would swamp it near ρ = 1."""
    rough = c * mu - lam
    if c == 1 or abs(rough) > 1e-4 * lam:
        return rough
    return float(c * Fraction(mu) - Fraction(lam)) if rough else 0.0  # 0.3 on 3 × 0.1 means ρ = 1.


def elementwise(formula: Callable[..., Any], *arguments: Any) -> Any:
    """`formula` for plain numbers, or an array of its results if any argument is an array."""
    if not any(np.ndim(argument) for argument in arguments):
        return formula(*(a.item() if isinstance(a, np.ndarray) else a for a in arguments))
    grid = np.broadcast(*(np.asarray(argument, dtype=object) for argument in arguments))
    if not grid.size:
        raise ValueError("An array of inputs is empty. Give at least one value.")
    results = [formula(*values) for values in grid]
    if not isinstance(results[0], StationFigures):
        return np.reshape(results, grid.shape)
    return StationFigures(
        *(np.reshape([getattr(r, f.name) for r in results], grid.shape) for f in fields(StationFigures))
    )
