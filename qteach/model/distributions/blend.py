"""The service times of several classes, as one distribution."""

import hashlib
import math
from collections.abc import Sequence
from functools import cached_property

from .base import Distribution


class Blend(Distribution):
    """It describes what a server sees, and nothing is drawn from it."""

    def __init__(self, times: Sequence[Distribution], shares: Sequence[float]) -> None:
        self.parts = list(zip(times, shares, strict=True))
        self.unit_mean = sum(share * time.mean for time, share in self.parts)
        self.scv = max(self._square / self.unit_mean**2 - 1, 0.0) if self.unit_mean else 0.0
        self.random = any(time.random for time in times)
        self.supply = math.inf
        if any(time.runs_out for time in times):
            self.supply = sum(time.supply for time in times if time.runs_out)
        self.has_sure_moments = all(time.has_sure_moments for time in times)
        self.unit = next((time.unit for time in times if time.unit), None)

    @property
    def _square(self) -> float:
        return sum(share * mean_square(time) for time, share in self.parts)

    @cached_property
    def tail_weight(self) -> float:
        if not self.unit_mean:
            return 1.0
        return sum(p * time.tail_weight * (mean_square(time) / self._square) ** 2 for time, p in self.parts)

    @property
    def what_was_cut(self) -> str:
        return " ".join(filter(None, (time.what_was_cut for time, _ in self.parts)))

    @cached_property
    def _digest(self) -> bytes:
        parts = [(time._identity(), f"{share:.12g}") for time, share in self.parts]
        return hashlib.sha256(repr(parts).encode()).digest()

    def __repr__(self) -> str:
        return f"a blend of {len(self.parts)} classes' times"


def mean_square(time: Distribution) -> float:
    """E[X²]."""
    return time.mean**2 * (1 + time.scv)


def blend(times: Sequence[Distribution], rates: Sequence[float]) -> Distribution:
    """Each distribution counts as often as its class arrives. If none does, they count alike."""
    pairs = [(time, rate) for time, rate in zip(times, rates, strict=True) if 0 < rate < math.inf]
    pairs = pairs or [(time, 1.0) for time in times]
    if all(time == pairs[0][0] for time, _ in pairs) and not any(time.runs_out for time, _ in pairs[1:]):
        return pairs[0][0]
    total = sum(rate for _, rate in pairs)
    return Blend([time for time, _ in pairs], [rate / total for _, rate in pairs])
