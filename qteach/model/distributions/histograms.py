"""A distribution as its chances along the line, for formulas that compare one job's length with another's."""

import math
from dataclasses import dataclass

import numpy as np

from .base import Distribution
from .families import Empirical, FromScipy, Replay

CELLS = 800  # For a gamma distribution, at a fineness of 1.


@dataclass(frozen=True, eq=False)
class Histogram:
    """The chance of a value up to each of the sorted `knots`. It grows evenly between them, or `jumps`."""

    knots: np.ndarray
    up_to: np.ndarray
    jumps: bool


def histogram(law: Distribution, fineness: int) -> Histogram:
    """Twice the `fineness` halves every cell, and so leaves a quarter of the error."""
    if isinstance(law, Empirical | Replay):
        values, counts = np.unique(law.values, return_counts=True)
        return _of_values(values * law.scale, counts)
    if law.is_gamma:
        return _of_gamma(law, fineness) if law.scv > 1e-12 else _of_values(np.array([law.mean]), np.ones(1))
    assert isinstance(law, FromScipy)
    atoms = law.law.tables[0]
    if law.law.discrete:
        return _of_values(atoms.values * law.scale, atoms.weights)
    nodes = np.unique(atoms.values)
    knots = np.interp(np.arange((len(nodes) - 1) * fineness + 1) / fineness, np.arange(len(nodes)), nodes)
    up_to = law.law.source.cdf(knots)
    return Histogram(knots * law.scale, (up_to - up_to[0]) / (up_to[-1] - up_to[0]), jumps=False)


def _of_values(values: np.ndarray, weights: np.ndarray) -> Histogram:
    order = values.argsort()
    return Histogram(values[order], weights[order].cumsum() / weights.sum(), jumps=True)


def _of_gamma(law: Distribution, fineness: int) -> Histogram:
    """Its density is summed over v, where y = exp(v − exp(−v)), which needs few cells for the tiny values."""
    shape = 1 / law.scv
    reach = 12 * math.sqrt(shape)
    first = math.log(shape - reach) if shape > 200 else -3.0
    steps = np.linspace(first, math.log(shape + reach + 45), 2 * CELLS * fineness + 1)
    logs = steps - np.exp(-steps)
    exponents = shape * logs - np.exp(logs)
    density = np.exp(exponents - exponents.max()) * (1 + np.exp(-steps))
    cells = (density[:-1:2] + 4 * density[1::2] + density[2::2]) / 3 * (steps[1] - steps[0])  # Simpson.
    below = density[0] / (1 + math.exp(-first)) / shape  # Near 0 the density is a plain power.
    up_to = np.concatenate([[0, below], below + cells.cumsum()])
    knots = np.concatenate([[0], np.exp(logs[::2])]) * law.mean / shape
    return Histogram(knots, up_to / up_to[-1], jumps=False)
