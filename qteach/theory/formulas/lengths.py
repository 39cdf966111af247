"""M/G/1 when short jobs go first, and the time in the system of a job of each length."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...model.distributions import Distribution
from ...model.distributions.blend import mean_square
from ...model.distributions.scipy_laws import NEARLY, TOLERANCE
from .length_table import LengthTable, table
from .station import StationFigures


class Load(NamedTuple):
    """What one class brings to a station."""

    name: str
    rate: float
    time: Distribution
    rank: float

    @property
    def work(self) -> float:
        return self.rate * self.time.mean

    def station(self, c: int, Wq: float, blocking: float = 0.0) -> StationFigures:
        """Its own figures at `c` servers, given its wait."""
        return StationFigures.from_wait(self.rate, self.time.rate, c, Wq, blocking)


WaitsByLength = Callable[
    [Sequence[Load], LengthTable], np.ndarray
]  # The mean wait of the jobs of each length.


def _rates(loads: Sequence[Load], jobs: LengthTable) -> np.ndarray:
    """The rate at which jobs of each length arrive."""
    means = jobs.expect(jobs.lengths)
    # Each class is given its true load, since near 1 the table's small error would be magnified.
    return jobs.mix(np.array([load.work for load in loads]) / np.where(means > 0, means, 1))


def _loads(loads: Sequence[Load], jobs: LengthTable) -> tuple[np.ndarray, np.ndarray]:
    """For each length, the load of all that are shorter, and of all that are no longer."""
    work = _rates(loads, jobs) * jobs.lengths
    up_to = work.cumsum()
    return up_to - work, up_to


def sjf_waits(loads: Sequence[Load], jobs: LengthTable) -> np.ndarray:
    """Each length is a priority of its own (Phipps, 1956)."""
    shorter, up_to = _loads(loads, jobs)
    remaining = sum(load.rate * mean_square(load.time) for load in loads) / 2
    return remaining / ((1 - shorter) * (1 - up_to))


def srpt_waits(loads: Sequence[Load], jobs: LengthTable) -> np.ndarray:
    """The wait for a first turn, and the interruptions after it (Schrage and Miller, 1966)."""
    shorter, up_to = _loads(loads, jobs)
    rates, squares = jobs.mix([load.rate for load in loads]), jobs.lengths**2
    longer = rates[::-1].cumsum()[::-1] - rates
    first = ((rates * squares).cumsum() + longer * squares) / (2 * (1 - shorter) * (1 - up_to))
    return first + (np.diff(jobs.lengths, prepend=0) * shorter / (1 - shorter)).cumsum()


def las_waits(loads: Sequence[Load], jobs: LengthTable) -> np.ndarray:
    """A job of length x meets an M/G/1 queue in which every job is cut off at x (Schrage, 1967)."""
    rates = _rates(loads, jobs)
    lengths = jobs.lengths
    longer = rates[::-1].cumsum()[::-1] - rates
    load = (rates * lengths).cumsum() + longer * lengths
    squares = (rates * lengths**2).cumsum() + longer * lengths**2
    return squares / (2 * (1 - load) ** 2) + lengths * load / (1 - load)


def linear_waits(
    fixed: Sequence[float], growth: Sequence[float], loads: Sequence[Load], jobs: LengthTable
) -> np.ndarray:
    """For each class, a `fixed` wait, and a `growth` for each unit of a job's own length."""
    if not np.isfinite([*fixed, *growth]).all():
        return np.full(len(jobs.lengths), math.inf)
    rates = np.array([load.rate for load in loads])
    total = jobs.mix(rates * fixed) + jobs.mix(rates * growth) * jobs.lengths
    counts = jobs.mix(rates)
    return np.divide(total, counts, out=np.zeros_like(total), where=counts > 0)


def mean_waits(loads: Sequence[Load], waits: WaitsByLength) -> tuple[list[float], bool]:
    """Each class's mean wait, and whether a rougher table gives the same. If not nearly, they are nan.

    The error falls with the square of a cell's width, so two tables tell it and it is taken off.
    """
    found, lengths = [], []
    for fineness in (1, 2, 4):
        jobs = table(tuple(load.time for load in loads), fineness)
        each = waits(loads, jobs)
        if not np.isfinite(each).all():  # The variance is infinite.
            return [math.inf] * len(loads), True
        found.append(jobs.expect(each))
        lengths.append(jobs.expect(jobs.lengths))
    rough = _extrapolated(found[0], found[1])
    fine = _extrapolated(found[1], found[2])
    # All three tables end at the same place, so only the true mean can show that a heavy tail was cut.
    means = [load.time.mean for load in loads]
    whole = _extrapolated(lengths[1], lengths[2])

    def agree(within: float) -> bool:
        is_whole = np.allclose(whole, means, rtol=within / 10, atol=0)
        return bool(is_whole and np.allclose(rough, fine, rtol=within, atol=0))

    return fine.tolist() if agree(NEARLY) else [math.nan] * len(loads), agree(TOLERANCE)


def _extrapolated(rough: np.ndarray, twice_as_fine: np.ndarray) -> np.ndarray:
    return (4 * twice_as_fine - rough) / 3


@dataclass(frozen=True)
class BySize:
    """How a station treats jobs of each length."""

    loads: Sequence[Load]
    waits: WaitsByLength

    def in_bins(self, edges: tuple[float, ...]) -> tuple[np.ndarray, np.ndarray]:
        """The mean length and time in the system of the jobs up to each edge, where there are any."""
        jobs = table(tuple(load.time for load in self.loads), 2, edges)
        rates = jobs.mix([load.rate for load in self.loads])
        bins = np.searchsorted(edges, jobs.lengths, "right")

        def total(values: np.ndarray | float) -> np.ndarray:
            return np.bincount(bins, np.where(rates > 0, rates * values, 0), len(edges))[: len(edges)]

        counts = total(1.0)
        used = counts > 1e-12 * counts.sum()
        lengths = total(jobs.lengths)[used] / counts[used]
        with np.errstate(invalid="ignore"):  # An infinite wait, for a length that has no jobs.
            return lengths, lengths + total(self.waits(self.loads, jobs))[used] / counts[used]
