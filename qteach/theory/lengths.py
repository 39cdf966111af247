"""M/G/1 when short jobs go first, and the time in the system of a job of each length."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..model.blend import mean_square
from ..model.distributions import Distribution
from ..model.histograms import histogram
from ..model.scipy_laws import TOLERANCE


class Load(NamedTuple):
    """What one class brings to a station."""

    name: str
    rate: float
    time: Distribution
    rank: float

    @property
    def work(self) -> float:
        return self.rate * self.time.mean


@dataclass(frozen=True, eq=False)
class Table:
    """Lengths in rising order, and for each class a row of their chances."""

    lengths: np.ndarray
    chances: np.ndarray


Waits = Callable[[Sequence[Load], Table], np.ndarray]  # For each length, or for each class and length.


@lru_cache(maxsize=12)
def table(times: tuple[Distribution, ...], fineness: int, cuts: tuple[float, ...] = ()) -> Table:
    """All classes get the same cells, each of which counts as its middle. No cell spans one of the `cuts`."""
    histograms = [histogram(time, fineness) for time in times]
    knots = [_rounded(one.knots) for one in histograms]  # So that equal lengths of two classes tie.
    edges = np.unique(np.concatenate([*knots, cuts]))
    lengths = np.empty(2 * len(edges) - 1)
    lengths[::2] = edges
    lengths[1::2] = (edges[1:] + edges[:-1]) / 2
    chances = np.zeros((len(times), len(lengths)))
    for row, one, own in zip(chances, histograms, knots, strict=True):
        if one.jumps:
            np.add.at(row, 2 * edges.searchsorted(own), np.diff(one.up_to, prepend=0))
        else:
            row[1::2] = np.diff(np.interp(edges, own, one.up_to))
    used = chances.any(axis=0)
    return Table(lengths[used], chances[:, used])


def _rounded(values: np.ndarray) -> np.ndarray:
    fractions, powers = np.frexp(values)
    return np.ldexp(np.round(fractions * 2**44), powers - 44)


def _loads(loads: Sequence[Load], jobs: Table) -> tuple[np.ndarray, np.ndarray]:
    """For each length, the load of all that are shorter, and of all that are no longer."""
    means = jobs.chances @ jobs.lengths
    # Each class is given its true load, since near 1 the table's small error would be magnified.
    rates = np.array([load.work for load in loads]) / np.where(means > 0, means, 1)
    work = rates @ jobs.chances * jobs.lengths
    up_to = work.cumsum()
    return up_to - work, up_to


def sjf_waits(loads: Sequence[Load], jobs: Table) -> np.ndarray:
    """Each length is a priority of its own (Phipps, 1956)."""
    shorter, up_to = _loads(loads, jobs)
    remaining = sum(load.rate * mean_square(load.time) for load in loads) / 2
    return remaining / ((1 - shorter) * (1 - up_to))


def srpt_waits(loads: Sequence[Load], jobs: Table) -> np.ndarray:
    """The wait for a first turn, and the interruptions after it (Schrage and Miller, 1966)."""
    shorter, up_to = _loads(loads, jobs)
    rates, squares = np.array([load.rate for load in loads]) @ jobs.chances, jobs.lengths**2
    longer = rates[::-1].cumsum()[::-1] - rates
    first = ((rates * squares).cumsum() + longer * squares) / (2 * (1 - shorter) * (1 - up_to))
    return first + (np.diff(jobs.lengths, prepend=0) * shorter / (1 - shorter)).cumsum()


def linear_waits(
    fixed: Sequence[float], growth: Sequence[float], _: Sequence[Load], jobs: Table
) -> np.ndarray:
    """For each class, a `fixed` wait, and a `growth` for each unit of a job's own length."""
    return np.array(fixed)[:, None] + np.outer(growth, jobs.lengths)


def mean_waits(loads: Sequence[Load], waits: Waits) -> tuple[list[float], bool]:
    """Each class's mean wait, and whether a rougher table gives the same.

    The error falls with the square of a cell's width, so two tables tell it and it is taken off.
    """
    found, lengths = [], []
    for fineness in (1, 2, 4):
        jobs = table(tuple(load.time for load in loads), fineness)
        each = waits(loads, jobs)
        if not np.isfinite(each).all():  # The variance is infinite.
            return [math.inf] * len(loads), True
        found.append(jobs.chances @ each)
        lengths.append(jobs.chances @ jobs.lengths)
    rough, fine = _extrapolated(found[0], found[1]), _extrapolated(found[1], found[2])
    # All three tables end at the same place, so only the true mean can show that a heavy tail was cut.
    means = [load.time.mean for load in loads]
    is_whole = np.allclose(_extrapolated(lengths[1], lengths[2]), means, rtol=TOLERANCE / 10, atol=0)
    return fine.tolist(), bool(is_whole and np.allclose(rough, fine, rtol=TOLERANCE, atol=0))


def _extrapolated(rough: np.ndarray, twice_as_fine: np.ndarray) -> np.ndarray:
    return (4 * twice_as_fine - rough) / 3


@dataclass(frozen=True)
class BySize:
    """How a station treats jobs of each length."""

    loads: Sequence[Load]
    waits: Waits

    def in_bins(self, edges: tuple[float, ...]) -> tuple[np.ndarray, np.ndarray]:
        """The mean length and time in the system of the jobs up to each edge, where there are any."""
        jobs = table(tuple(load.time for load in self.loads), 2, edges)
        rates = np.array([[load.rate] for load in self.loads]) * jobs.chances
        bins = np.searchsorted(edges, jobs.lengths, "right")

        def total(values: np.ndarray | float) -> np.ndarray:
            return np.bincount(bins, (rates * values).sum(axis=0), len(edges))[: len(edges)]

        counts = total(1.0)
        used = counts > 1e-12 * counts.sum()
        lengths = total(jobs.lengths)[used] / counts[used]
        with np.errstate(invalid="ignore"):  # An infinite wait, for a length that has no jobs.
            return lengths, lengths + total(self.waits(self.loads, jobs))[used] / counts[used]
