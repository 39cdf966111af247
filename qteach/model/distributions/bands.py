"""The values of a distribution that lie between two cut-offs, as a distribution of their own."""

import math
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np

from .atoms import Atoms
from .base import Distribution
from .blend import mean_square
from .families import FromScipy
from .scipy_laws import TOLERANCE


class Band(Distribution):
    """It describes the `share` of the values that are above `low` and up to `high`. None is drawn from it."""

    def __init__(self, whole: Distribution, low: float, high: float) -> None:
        self.low = low
        self.high = high
        fine, rough = (_between(whole, low, high, is_rough) for is_rough in (False, True))
        self.share = float(fine.weights.sum())
        if not self.share:
            return
        self._tables = [Atoms(one.values, one.weights / one.weights.sum()) for one in (fine, rough)]
        self.unit_mean = self._table.mean
        self.scv = self._table.variance / self.unit_mean**2 if self.unit_mean else 0.0
        if high == math.inf and whole.scv == math.inf:
            self.scv = math.inf
        self.continuous = whole.continuous
        self.has_sure_moments = whole.has_sure_moments and math.isclose(
            self._rough_table.variance, self._table.variance, rel_tol=TOLERANCE, abs_tol=1e-12 * self.mean**2
        )

    @property
    def _table(self) -> Atoms:
        return self._tables[0]

    @property
    def _rough_table(self) -> Atoms:
        return self._tables[1]

    @cached_property
    def _digest(self) -> bytes:
        return self._table.digest()

    def __repr__(self) -> str:
        return f"the values from {self.low:g} to {self.high:g}"


def bands(whole: Distribution, cutoffs: Sequence[float]) -> list[Band]:
    """Those between rising cut-offs that hold any values. It must be random, and no Replay."""
    found = [Band(whole, low, high) for low, high in pairwise([-math.inf, *cutoffs, math.inf])]
    found = [band for band in found if band.share]
    for moment in (lambda law: law.mean, mean_square):  # A heavy tail may have been cut short.
        if not math.isclose(sum(one.share * moment(one) for one in found), moment(whole), rel_tol=TOLERANCE):
            found[-1].has_sure_moments = False
    return found


def _between(whole: Distribution, low: float, high: float, is_rough: bool) -> Atoms:
    """The weights are chances in the whole."""
    if whole.is_gamma:
        return _of_gamma(whole, low, high, panels=70 if is_rough else 100)
    if isinstance(whole, FromScipy) and not whole.law.discrete:
        unit = whole.law.between(low / whole.scale, high / whole.scale, is_rough)
        return Atoms(unit.values * whole.scale, unit.weights)
    atoms = whole.atoms(is_rough)
    kept = (low < atoms.values) & (atoms.values <= high)
    return Atoms(atoms.values[kept], atoms.weights[kept])


def _of_gamma(whole: Distribution, low: float, high: float, panels: int) -> Atoms:
    """Gauss-Legendre quadrature in the logarithm of the value, in which the density is smooth."""
    shape, unit = 1 / whole.scv, whole.mean * whole.scv
    reach = 12 * math.sqrt(shape)
    start = max(low / unit, 0)
    last = min(high / unit, max(start, shape) + reach + 45)
    first = max(start, 1e-12 * min(last, 1), min(last, shape) - reach - 45)
    if not first < last:
        return Atoms(np.empty(0), np.empty(0))
    nodes, weights = np.polynomial.legendre.leggauss(12)
    half = math.log(last / first) / panels / 2
    logs = (math.log(first) + half * (2 * np.arange(panels)[:, None] + 1 + nodes)).ravel()
    chances = np.exp(shape * logs - np.exp(logs) - math.lgamma(shape)) * np.tile(weights, panels) * half
    near_zero = 0.0  # There the density is a plain power.
    if low < 0 or (low == 0 and high > 0):
        near_zero = math.exp(shape * math.log(first) - first - math.lgamma(shape + 1))
    return Atoms(np.append(0, np.exp(logs)) * unit, np.append(near_zero, chances))
