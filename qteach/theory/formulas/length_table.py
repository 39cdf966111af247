"""The job lengths of several classes, on one grid.

Each class has cells of its own, so the grid grows with their number. A row for each class would grow with
its square, and so the table gives only sums over the classes, or over the lengths.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from ...model.distributions import Distribution
from ...model.distributions.histograms import Histogram, histogram


@dataclass(frozen=True, eq=False)
class LengthTable:
    """`lengths` are in turn an edge, which holds any jump, and the middle of the cell after it."""

    lengths: np.ndarray
    classes: list[Histogram]
    places: list[np.ndarray]  # For each class, which edges its knots are.

    @property
    def edges(self) -> np.ndarray:
        return self.lengths[::2]

    def mix(self, weights: Sequence[float] | np.ndarray) -> np.ndarray:
        """For each length, the weighted sum of its chances in the classes."""
        total, smooth = np.zeros(len(self.lengths)), []
        for one, places, weight in zip(self.classes, self.places, weights, strict=True):
            if one.jumps:
                np.add.at(total, 2 * places, weight * np.diff(one.up_to, prepend=0))
            else:
                smooth.append(replace(one, up_to=weight * one.up_to))
        if smooth:
            total[1::2] = np.diff(_at(self.edges, _sum(smooth)))
        return total

    def expect(self, values: np.ndarray) -> np.ndarray:
        """For each class, the mean of `values`, of which there is one for each length."""
        areas = np.concatenate([[0], (np.diff(self.edges) * values[1::2]).cumsum()])
        means = []
        for one, places in zip(self.classes, self.places, strict=True):
            if one.jumps:
                means.append(np.diff(one.up_to, prepend=0) @ values[2 * places])
            else:
                means.append(np.diff(one.up_to) @ (np.diff(areas[places]) / np.diff(one.knots)))
        return np.array(means)


@lru_cache(maxsize=4)
def table(times: tuple[Distribution, ...], fineness: int, cuts: tuple[float, ...] = ()) -> LengthTable:
    """Each cell counts as its middle. No cell spans one of the `cuts`."""
    classes = [_rounded(histogram(time, fineness)) for time in times]
    edges = np.unique(np.concatenate([*(one.knots for one in classes), cuts]))
    lengths = np.empty(2 * len(edges) - 1)
    lengths[::2] = edges
    lengths[1::2] = (edges[1:] + edges[:-1]) / 2
    return LengthTable(lengths, classes, [edges.searchsorted(one.knots) for one in classes])


def _rounded(one: Histogram) -> Histogram:
    """So that equal lengths of two classes tie."""
    fractions, powers = np.frexp(one.knots)
    one = replace(one, knots=np.ldexp(np.round(fractions * 2**44), powers - 44))
    if one.jumps:
        return one
    knots = np.unique(one.knots)
    return Histogram(knots, _at(knots, one), jumps=False)


def _at(knots: np.ndarray, one: Histogram) -> np.ndarray:
    return np.interp(knots, one.knots, one.up_to)


def _sum(parts: list[Histogram]) -> Histogram:
    """By halves, so that no knot is handled more than log n times."""
    if len(parts) == 1:
        return parts[0]
    first, second = _sum(parts[: len(parts) // 2]), _sum(parts[len(parts) // 2 :])
    knots = np.union1d(first.knots, second.knots)
    return Histogram(knots, _at(knots, first) + _at(knots, second), jumps=False)
