"""A distribution as a finite table, so that any expectation is a sum."""

import hashlib
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

Quantiles = Callable[[np.ndarray], np.ndarray]
MOST_ATOMS = 5000  # A longer table is worth making shorter.


@dataclass(frozen=True, eq=False)
class Atoms:
    """Values, and their probabilities."""

    values: np.ndarray
    weights: np.ndarray

    @property
    def mean(self) -> float:
        return float(self.weights @ self.values)

    @property
    def variance(self) -> float:
        return float(self.weights @ (self.values - self.mean) ** 2)

    def digest(self) -> bytes:
        """Equal for two tables that differ only in scale."""
        numbers = np.concatenate([self.values / (self.mean or 1), self.weights])
        fractions, powers = np.frexp(numbers * math.sqrt(2))  # So that no round number lies on an edge.
        return hashlib.sha256(fractions.round(11).tobytes() + powers.tobytes()).digest()

    def log_laplace(self, s: float) -> float:
        """log E[exp(-sX)]."""
        exponents = -s * self.values
        gap = float(self.weights @ np.expm1(exponents))
        if gap > -0.5:
            return math.log1p(gap)
        mean = float(self.weights @ np.exp(exponents))  # In light traffic 1 + gap would cancel.
        return math.log(mean) if mean else -math.inf


def table(values: np.ndarray, weights: np.ndarray) -> Atoms:
    """The values that are possible and not negative, with weights that add up to 1."""
    kept = np.isfinite(values) & (values >= 0) & (weights > 0)
    return Atoms(values[kept].astype(float), weights[kept] / weights[kept].sum())


def mixed(parts: Sequence[Atoms], shares: Sequence[float]) -> Atoms:
    weights = [share * part.weights for part, share in zip(parts, shares, strict=True)]
    return table(np.concatenate([part.values for part in parts]), np.concatenate(weights))


def by_quantiles(lower: Quantiles, upper: Quantiles, cut: float, reach: float, count: int) -> Atoms:
    """Tanh-sinh quadrature over all but the lowest share `cut`, with 2 × `count` nodes.

    `lower` and `upper` count from their own ends, which keeps the digits in both tails.
    """
    steps = (np.arange(count) + 0.5) * reach / count
    angles = np.pi / 2 * np.sinh(steps)
    tails = (1 - cut) / (1 + np.exp(2 * angles))
    weights = np.cosh(steps) / np.cosh(angles) ** 2
    values = np.concatenate([np.maximum(lower(cut + tails), 0), upper(tails)])
    return table(values, np.tile(weights, 2))


def shortened(atoms: Atoms) -> Atoms:
    """Values within 0.1 % of each other become a pair with the same mean and variance."""
    if len(atoms.values) <= MOST_ATOMS:
        return atoms
    _, bins = np.unique(np.floor(1000 * np.log(atoms.values + 1e-300)), return_inverse=True)
    weights = np.bincount(bins, atoms.weights)
    shares = atoms.weights / weights[bins]
    means = np.bincount(bins, shares * atoms.values)
    spreads = np.sqrt(np.bincount(bins, shares * (atoms.values - means[bins]) ** 2))
    return table(np.concatenate([means - spreads, means + spreads]), np.tile(weights, 2))
