"""Distributions of times and sizes.

A value is `scale` times a unit variate, so a rate can change in mid-run without new random numbers.
"""

import copy
import math
from functools import cached_property
from typing import Any, Self

import numpy as np

from .measurements import durations
from .values import number


class Distribution:
    scale: float = 1.0
    unit_mean: float = 1.0
    scv: float  # The squared coefficient of variation: variance / mean².
    random = True
    supply = math.inf  # How many values it can give.
    negative = 0.0  # The chance of a value below 0, which only a scipy.stats distribution can have.
    continuous = False  # Whether two draws are sure to differ, so that events never tie.

    @property
    def mean(self) -> float:
        return self.scale * self.unit_mean

    @property
    def runs_out(self) -> bool:
        return self.supply < math.inf

    @property
    def rate(self) -> float:
        return 1 / self.mean if self.mean else math.inf

    @cached_property
    def tail_weight(self) -> float:
        """E[X⁴] / E[X²]²: about how many draws it takes to meet those that make up the variance."""
        values, weights = self._atoms
        return float(weights @ values**4 / (weights @ values**2) ** 2) if self.unit_mean else 1.0

    @property
    def shape(self) -> object:
        """Equal for two distributions that differ only in scale."""
        return type(self), self.scv

    def with_mean(self, mean: float) -> Self:
        """The same shape, stretched."""
        if not self.unit_mean:
            raise ValueError(f"{self!r} is always 0 and cannot be stretched. Give a new distribution.")
        other = copy.copy(self)
        other.scale = mean / self.unit_mean
        return other

    def with_rate(self, rate: float) -> Self:
        return self.with_mean(1 / rate if rate else math.inf)

    def draw(self, rng: np.random.Generator, start: int, count: int) -> np.ndarray:
        """The next `count` unit variates, after `start` earlier ones."""
        raise NotImplementedError

    def negative_error(self, owner: str, finding: str) -> ValueError:
        return ValueError(
            f"{owner}: {self!r} {finding}. Use a distribution that stays at 0 or above, such as Gamma "
            "or scipy.stats.truncnorm."
        )

    def log_laplace(self, s: float) -> float:
        """log E[exp(-sX)], which is all that G/M/1 needs to know of its arrivals."""
        values, weights = self._atoms
        exponents = -s * self.scale * values
        gap = float(weights @ np.expm1(exponents))
        if gap > -0.5:
            return math.log1p(gap)
        mean = float(weights @ np.exp(exponents))  # In light traffic 1 + gap would cancel.
        return math.log(mean) if mean else -math.inf

    @cached_property
    def _atoms(self) -> tuple[np.ndarray, np.ndarray]:
        """Unit values and their probabilities."""
        raise NotImplementedError

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Distribution) and (self.shape, self.scale) == (other.shape, other.scale)

    def __hash__(self) -> int:
        return hash((self.shape, self.scale))


class Gamma(Distribution):
    """Times with a chosen variability: scv = 1 is exponential, 1/n is Erlang-n, 0 is fixed.

    >>> Gamma(mean=2, scv=4).rate
    0.5
    """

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

    def log_laplace(self, s: float) -> float:
        return -math.log1p(s * self.mean * self.scv) / self.scv if self.random else -s * self.mean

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
        self.values = durations(durations_, unit, type(self).__name__)
        self.values.flags.writeable = False
        self.unit_mean = float(self.values.mean())
        self.scv = float(self.values.var() / self.unit_mean**2) if self.unit_mean else 0.0

    @property
    def shape(self) -> object:
        return type(self), id(self.values)

    @cached_property
    def _atoms(self) -> tuple[np.ndarray, np.ndarray]:
        return self.values, np.full(len(self.values), 1 / len(self.values))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({len(self.values):,} values, mean {self.mean:g})"


class Replay(_Measured):
    """Measured durations, used in order and once. Timedeltas need the model's `unit`.

    >>> Replay([1, 2, 6])
    Replay(3 values, mean 3)
    """

    random = False

    def __init__(self, durations: Any, *, unit: str | None = None) -> None:
        super().__init__(durations, unit)
        self.supply = len(self.values)

    def draw(self, rng: np.random.Generator, start: int, count: int) -> np.ndarray:
        return self.values[start : start + count]


class Empirical(_Measured):
    """Measured durations, drawn at random with replacement. Timedeltas need the model's `unit`.

    >>> Empirical([1, 3]).scv
    0.25
    """

    def __init__(self, durations: Any, *, unit: str | None = None) -> None:
        super().__init__(durations, unit)
        self.random = bool(np.ptp(self.values))

    def draw(self, rng: np.random.Generator, start: int, count: int) -> np.ndarray:
        return rng.choice(self.values, count)


class Frozen(Distribution):
    """A frozen scipy.stats distribution."""

    def __init__(self, frozen: Any, what: str) -> None:
        self.frozen, self.unit_mean = frozen, float(frozen.mean())
        if not 0 < self.unit_mean < math.inf:
            raise ValueError(
                f"{what} is {self!r}, with mean {self.unit_mean:g}. Times cannot be negative, and their "
                "mean must be finite and above 0."
            )
        variance, self.negative = float(frozen.var()), float(frozen.cdf(-1e-300))
        self.scv = variance / self.unit_mean**2 if math.isfinite(variance) else math.inf
        self.continuous = hasattr(frozen.dist, "pdf") and self.scv <= 1

    @property
    def shape(self) -> object:
        return id(self.frozen)

    def draw(self, rng: np.random.Generator, start: int, count: int) -> np.ndarray:
        return np.asarray(self.frozen.rvs(size=count, random_state=rng), dtype=float)

    @cached_property
    def _atoms(self) -> tuple[np.ndarray, np.ndarray]:
        if hasattr(self.frozen.dist, "pdf"):  # Tanh-sinh quadrature over the quantiles.
            steps = np.linspace(-3, 3, 1201)
            angle = np.pi / 2 * np.sinh(steps)
            values = self.frozen.ppf(1 / (1 + np.exp(-2 * angle)))
            weights = np.cosh(steps) / np.cosh(angle) ** 2
        else:
            values = np.unique(self.frozen.ppf((np.arange(20_000) + 0.5) / 20_000))
            values = np.union1d(values, values[-1] + np.arange(2000))
            weights = self.frozen.pmf(values)
        return np.maximum(values, 0), weights / weights.sum()

    def __repr__(self) -> str:
        return f"scipy.stats.{self.frozen.dist.name}"


def distribution(value: Any, what: str, *, numbers: bool = True) -> Distribution:
    """What a user gave for a time or size, as a Distribution. With `numbers`, a number is a fixed value."""
    if isinstance(value, Distribution):
        return value
    if hasattr(value, "rvs") and hasattr(value, "dist"):
        return Frozen(value, what)
    if numbers and np.ndim(value) == 0 and not callable(value):
        return Fixed(number(value, what))
    raise ValueError(
        f"{what} is {value!r:.60}, which is not a distribution. Use Exponential(mean=...), Fixed(...), "
        "Gamma, Replay, Empirical, or a scipy.stats distribution with its parameters filled in."
    )
