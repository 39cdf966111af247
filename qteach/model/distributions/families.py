"""The distributions that a user can give."""

import hashlib
import math
from functools import cached_property
from typing import Any

import numpy as np

from ..inputs.measurements import durations
from ..inputs.values import number, warn
from ..times.units import symbol_of
from .atoms import Atoms, table
from .base import MOST_NEGATIVE, Distribution
from .scipy_laws import Law, law_of


class Gamma(Distribution):
    """Times with a chosen variability: scv = 1 is exponential, 1/n is Erlang-n, 0 is fixed.

    >>> Gamma(mean=2, scv=4).rate
    0.5
    """

    is_gamma = True

    def __init__(self, mean: float, scv: float) -> None:
        self.scale = number(mean, "The mean of Gamma", positive=True)
        self.scv = number(scv, "The scv of Gamma", most=1000)
        self.random = self.scv > 1e-30
        self.continuous = 1e-6 < self.scv <= 1  # Beyond 1, draws fall below the clock's resolution.

    def draw(self, rng: np.random.Generator, start: int, count: int) -> np.ndarray:
        if self.scv == 1:
            return rng.standard_exponential(count)
        return rng.gamma(1 / self.scv, self.scv, count) if self.random else np.ones(count)

    @cached_property
    def tail_weight(self) -> float:
        return (1 + 2 * self.scv) * (1 + 3 * self.scv) / (1 + self.scv)

    def __repr__(self) -> str:
        return f"Gamma(mean={self.mean:g}, scv={self.scv:g})"


class Exponential(Gamma):
    """Memoryless times, given by their rate or by their mean.

    >>> Exponential(mean=10).rate
    0.1
    """

    scv, continuous = 1.0, True

    def __init__(self, rate: float | None = None, *, mean: float | None = None) -> None:
        if (rate is None) == (mean is None):
            raise ValueError("Exponential needs either rate= or mean=, and not both. The mean is 1 / rate.")
        if mean is not None:
            self.scale = number(mean, "The mean of Exponential", positive=True)
        else:
            rate = number(rate, "The rate of Exponential")
            self.scale = 1 / rate if rate else math.inf

    def __repr__(self) -> str:
        return f"Exponential(rate={self.rate:g})"


class Fixed(Gamma):
    """The same value every time.

    >>> Fixed(0.25).rate
    4.0
    """

    scv, random = 0.0, False

    def __init__(self, value: float) -> None:
        self.scale = number(value, "The value of Fixed")

    def __repr__(self) -> str:
        return f"Fixed({self.mean:g})"


class _Measured(Distribution):
    def __init__(self, durations_: Any, unit: str | None) -> None:
        self.unit = None if unit is None else symbol_of(unit)
        self.values = durations(durations_, self.unit, type(self).__name__)
        self.values.flags.writeable = False
        self.unit_mean = float(self.values.mean())
        self.scv = float(self.values.var() / self.unit_mean**2) if self.unit_mean else 0.0

    @property
    def source(self) -> object:
        return type(self), id(self.values)

    @cached_property
    def _table(self) -> Atoms:
        return table(*np.unique(self.values, return_counts=True))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({len(self.values):,} values, mean {self.mean:g})"


class Replay(_Measured):
    """Measured durations, used in order and once. With a `unit`, a model converts them to its own.

    >>> Replay([1, 2, 6])
    Replay(3 values, mean 3)
    """

    random = False

    def __init__(self, durations: Any, *, unit: str | None = None) -> None:
        super().__init__(durations, unit)
        self.supply = len(self.values)

    def draw(self, rng: np.random.Generator, start: int, count: int) -> np.ndarray:
        return self.values[start : start + count]

    @cached_property
    def _digest(self) -> bytes:
        return hashlib.sha256((self.values / (self.unit_mean or 1)).astype(np.float32).tobytes()).digest()


class Empirical(_Measured):
    """Measured durations, drawn at random with replacement. `unit` is as for `Replay`.

    >>> Empirical([1, 3]).scv
    0.25
    """

    def __init__(self, durations: Any, *, unit: str | None = None) -> None:
        super().__init__(durations, unit)
        self.random = bool(np.ptp(self.values))
        if not self.random:  # It is a fixed time.
            self.is_gamma = True
            self.scv = 0.0

    def draw(self, rng: np.random.Generator, start: int, count: int) -> np.ndarray:
        return rng.choice(self.values, count)

    @cached_property
    def _digest(self) -> bytes:
        return self._table.digest()


class FromScipy(Distribution):
    """Any kind of distribution from scipy.stats, without its negative values."""

    def __init__(self, law: Law, what: str) -> None:
        self.law = law
        mean, variance = law.stated
        if np.ndim(mean):
            raise ValueError(f"{what} is {self!r} with an array for a parameter. Give one number for each.")
        if not 0 < mean < math.inf:
            raise ValueError(
                f"{what} is {self!r}, with mean {mean:g}. Times cannot be negative, and their "
                "mean must be finite and above 0."
            )
        self.negative = law.negative
        if self.negative <= MOST_NEGATIVE:  # Otherwise nothing will use it: see `refuse_negative`.
            mean, variance, self.has_sure_moments = law.moments
        self.unit_mean = float(mean)
        self.scv = float(variance / mean**2) if math.isfinite(variance) else math.inf
        if law.is_gamma:
            self.is_gamma = True
            self.scv = float(f"{self.scv:.14g}")
        self.continuous = not law.discrete and self.scv <= 1
        if self.what_was_cut:
            warn(f"{what}: {self.what_was_cut}")

    @property
    def source(self) -> object:
        return id(self.law.source)

    def draw(self, rng: np.random.Generator, start: int, count: int) -> np.ndarray:
        return self.law.draw(rng, count)

    @property
    def _table(self) -> Atoms:
        return self.law.tables[0]

    @property
    def _rough_table(self) -> Atoms:
        return self.law.tables[1]

    @property
    def _digest(self) -> bytes:
        return self.law.digest

    def __repr__(self) -> str:
        return self.law.name


def distribution(value: Any, what: str, *, numbers: bool = True) -> Distribution:
    """What a user gave for a time or size, as a Distribution. With `numbers`, a number is a fixed value."""
    if isinstance(value, Distribution):
        return value
    if law := law_of(value):
        return FromScipy(law, what)
    if numbers and np.ndim(value) == 0 and not callable(value):
        return Fixed(number(value, what))
    raise ValueError(
        f"{what} is {value!r:.60}, which is not a distribution. Use Exponential(mean=...), Fixed(...), "
        "Gamma, Replay, Empirical, or a scipy.stats distribution with its parameters filled in."
    )
