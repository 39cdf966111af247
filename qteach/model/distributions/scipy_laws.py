"""scipy.stats has several kinds of distribution. Here they get one face, and their moments are checked."""

import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import numpy as np

from . import atoms
from .atoms import Atoms

TOLERANCE = 1e-6  # Relative. Two ways to work out a number must agree this well for it to count as exact.
NEARLY = 0.01  # Two integrals that differ by more than this give no figure at all.
MOST_TERMS = 2**21  # In a sum over whole numbers.
WIDEST = 20_000  # A standard deviation beyond which whole numbers are as good as a continuum.
GAMMAS = ("expon", "gamma", "erlang", "chi2")


def law_of(value: Any) -> "Law | None":
    """None if the value is not one of scipy's distributions, with its parameters filled in."""
    if isinstance(value, type):
        return None
    if hasattr(value, "icdf") and hasattr(value, "sample"):
        return MixtureLaw(value) if hasattr(value, "components") else VariableLaw(value)
    if hasattr(value, "rvs") and hasattr(value, "dist"):
        return FrozenLaw(value)
    if getattr(value, "numargs", None) == 0 and not is_family(value):  # Such as rv_discrete(values=...).
        return FrozenLaw(value.freeze())
    return None


def is_family(dist: Any) -> bool:
    """Whether it is one that scipy names and tests, such as `expon`."""
    from scipy import stats

    return type(getattr(stats, str(dist.name), None)) is type(dist)


@contextmanager
def _complaints() -> Iterator[list[Any]]:
    """Collects scipy's warnings, as of an integral that did not converge."""
    with warnings.catch_warnings(record=True) as caught, np.errstate(all="ignore"):
        warnings.simplefilter("always")
        yield caught


def _agree(a: tuple[float, float], b: tuple[float, float]) -> bool:
    """Of two pairs of mean and variance."""
    close = math.isclose(a[1], b[1], rel_tol=TOLERANCE, abs_tol=1e-12 * a[0] ** 2)
    return close and math.isclose(a[0], b[0], rel_tol=TOLERANCE)


class Law:
    """Its tables, `moments` and draws all leave negative values out."""

    name: str
    discrete = False
    trusted = False  # Whether scipy's own moments need no second opinion.
    is_gamma = False

    def __init__(self, source: Any) -> None:
        self.source = source

    def _stated(self) -> tuple[Any, Any]:
        raise NotImplementedError

    def _lower(self, p: Any) -> Any:
        raise NotImplementedError

    def _upper(self, p: Any) -> Any:
        raise NotImplementedError

    def _sample(self, rng: np.random.Generator, count: int) -> Any:
        raise NotImplementedError

    @cached_property
    def stated(self) -> tuple[Any, Any]:
        """The mean and variance as scipy gives them: arrays if the parameters are."""
        with _complaints() as complaints:
            found = self._stated()
        self.trusted = self.trusted and not complaints
        return found

    @cached_property
    def negative(self) -> float:
        """The chance of a value below 0."""
        if self.source.support()[0] >= 0:
            return 0.0
        return float(self.source.cdf(-1e-9 if self.discrete else 0))

    def draw(self, rng: np.random.Generator, count: int) -> np.ndarray:
        values = np.asarray(self._sample(rng, count), dtype=float)
        return values[values >= 0] if self.negative else values

    @cached_property
    def tables(self) -> tuple[Atoms, Atoms]:
        """A fine table and a rough one. What they disagree on is not known well."""
        with _complaints():
            if self.discrete and not (self.trusted and WIDEST**2 < self.stated[1] < math.inf):
                return self._sums()
            return self._quadrature(3, 600), self._quadrature(2.9, 389)

    @cached_property
    def moments(self) -> tuple[float, float, bool]:
        """The mean, the variance, and whether they are known to within the tolerance."""
        stated = float(self.stated[0]), float(self.stated[1])
        if self.trusted and (self.negative < 1e-15 or not math.isfinite(stated[1])):
            return *stated, self.negative < 1e-15
        fine, rough = ((table.mean, table.variance) for table in self.tables)
        if self.negative or self.discrete:
            return *fine, _agree(fine, rough)
        if _agree(fine, stated):
            return *stated, True
        with _complaints():  # A heavy tail needs nodes further out.
            far = self._quadrature(4, 800)
        return *stated, _agree((far.mean, far.variance), stated)

    @cached_property
    def digest(self) -> bytes:
        return self.tables[0].digest()

    def between(self, low: float, high: float, is_rough: bool) -> Atoms:
        """Of a continuous one: its values in this range, weighted by their chances in the whole."""
        reach, count = (3.9, 517) if is_rough else (4, 800)
        with _complaints():
            below = float(self.source.cdf(max(low, 0)))
            above = 1 - float(self.source.cdf(high)) if high < math.inf else 0.0
            share = 1 - above - below
            if share < 1e-15:
                return Atoms(np.empty(0), np.empty(0))
            table = atoms.by_quantiles(
                lambda p: self._lower(below + p * share),
                lambda p: self._upper(above + p * share),
                0,
                reach,
                count,
            )
        return Atoms(table.values, table.weights * share / (1 - self.negative))

    def _quadrature(self, reach: float, count: int) -> Atoms:
        return atoms.by_quantiles(self._lower, self._upper, self.negative, reach, count)

    def _sums(self) -> tuple[Atoms, Atoms]:
        """Every whole number until the chances have died out. The rough table has half as many at most."""
        mean, variance = self.stated
        middle = float(self._lower(0.5))
        lowest = mean - 40 * math.sqrt(variance) if self.trusted and math.isfinite(variance) else 0
        first = middle - math.floor(middle - max(lowest, 0))
        chances = self.source.pmf(first + np.arange(1024))
        while len(chances) < MOST_TERMS:
            if chances.sum() + self.negative > 1 - 1e-9 and chances[len(chances) // 2 :].sum() < 1e-18:
                break
            chances = np.append(chances, self.source.pmf(first + len(chances) + np.arange(len(chances))))
        return self._with_rest(first, chances), self._with_rest(first, chances[: MOST_TERMS // 2])

    def _with_rest(self, first: float, chances: np.ndarray) -> Atoms:
        """What a sum that was cut short leaves out becomes one value, placed to keep the mean if known."""
        values = first + np.arange(len(chances))
        rest = 1 - self.negative - chances.sum()
        if len(chances) >= MOST_TERMS // 2 and rest > 1e-14:
            place = (self.stated[0] - chances @ values) / rest if self.trusted else 0
            values = np.append(values, max(place, values[-1] + 1))
            chances = np.append(chances, rest)
        return atoms.shortened(atoms.table(values, chances))


class FrozenLaw(Law):
    """The classic kind, such as `lognorm(0.5)`, `rv_discrete(values=...)` and `rv_histogram`."""

    def __init__(self, source: Any) -> None:
        super().__init__(source)
        family = is_family(source.dist)
        self.listed = hasattr(source.dist, "xk")
        self.discrete = not hasattr(source.dist, "pdf")
        self.trusted = family or self.listed or type(source.dist).__name__ == "rv_histogram"
        self.name = f"scipy.stats.{source.dist.name}" if family else "a scipy.stats distribution"
        self.is_gamma = family and source.dist.name in GAMMAS and not np.any(source.support()[0])

    def _stated(self) -> tuple[Any, Any]:
        return self.source.mean(), self.source.var()

    def _lower(self, p: Any) -> Any:
        return self.source.ppf(p)

    def _upper(self, p: Any) -> Any:
        return self.source.isf(p)

    @cached_property
    def _lost_shift(self) -> float:
        """`rvs` gives whole numbers even where `loc` is not one."""
        return float(self.source.ppf(0.5) % 1) if self.discrete and not self.listed else 0.0

    def _sample(self, rng: np.random.Generator, count: int) -> Any:
        return self.source.rvs(size=count, random_state=rng) + self._lost_shift

    def _sums(self) -> tuple[Atoms, Atoms]:
        if not self.listed:
            return super()._sums()
        dist = self.source.dist
        whole = atoms.table(dist.xk + (self.source.support()[0] - dist.xk[0]), dist.pk)
        return whole, whole


class VariableLaw(Law):
    """The kind that scipy calls a random variable, such as `Normal(mu=5, sigma=1)`."""

    def __init__(self, source: Any) -> None:
        super().__init__(source)
        self.name = f"scipy.stats.{type(source).__name__}"
        self.discrete = any(kind.__name__ == "DiscreteDistribution" for kind in type(source).__mro__)

    def _stated(self) -> tuple[Any, Any]:
        return self.source.mean(), self.source.variance()

    def _lower(self, p: Any) -> Any:
        return self.source.icdf(p)

    def _upper(self, p: Any) -> Any:
        return self.source.iccdf(p)

    def _sample(self, rng: np.random.Generator, count: int) -> Any:
        return self.source.sample(count, rng=rng)


class MixtureLaw(VariableLaw):
    """Its own quantiles jump between the components, so each of those is integrated alone."""

    def _quadrature(self, reach: float, count: int) -> Atoms:
        tables, shares = [], []
        for component, weight in zip(self.source.components, self.source.weights, strict=True):
            if (law := VariableLaw(component)).negative < 1:
                tables.append(law._quadrature(reach, count))
                shares.append(weight * (1 - law.negative))
        return atoms.mixed(tables, shares)
