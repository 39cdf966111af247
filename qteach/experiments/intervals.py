"""Confidence intervals from independent replications, and when to believe them.

docs/intervals.md gives the reasons for these rules and their measured coverage.
"""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np

MAX_CORRELATION = 0.6  # Between the ranks of neighbouring batches.
MIN_OCCURRENCES = 100  # Batches, over all runs, in which a rare thing such as a drop must be seen.
MIN_CUSTOMERS = 500  # In each run, after the warm-up.
MIN_REPLICATIONS = 5


@dataclass(frozen=True)
class Estimate:
    """A mean over runs and its 95 % interval. Believe the interval only if it is `reliable`."""

    mean: float
    low: float
    high: float
    reliable: bool
    note: str = ""  # Why it is not reliable.

    def __float__(self) -> float:
        return self.mean

    def __format__(self, spec: str) -> str:
        return format(self.mean, spec) if spec else repr(self)

    def __repr__(self) -> str:
        text = f"{self.mean:.4g}"
        if not math.isnan(self.high):
            text += f" (95 %: {self.low:.4g} to {self.high:.4g})"
        return text if self.reliable else f"{text}, unreliable: {self.note}"


@cache
def student(freedom: int, probability: float = 0.975) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(freedom, probability))


def interval(values: np.ndarray, doubt: str, least_width: float = 0, most: float = math.inf) -> Estimate:
    """Student's interval around the mean of one value from each run."""
    known = values[~np.isnan(values)]
    if not len(known):
        return Estimate(math.nan, math.nan, math.nan, False, "there was nothing to measure")
    mean = float(known.mean())
    if len(known) < len(values):
        doubt = doubt or "some runs had nothing to measure"
    if len(known) < 2:
        return Estimate(mean, math.nan, math.nan, False, doubt)
    half = max(student(len(known) - 1) * float(known.std(ddof=1)) / math.sqrt(len(known)), least_width)
    return Estimate(mean, max(mean - half, 0.0), min(mean + half, max(most, mean)), not doubt, doubt)


def unsettled(series: np.ndarray) -> str:
    """Why batch means, a row for each run, do not look like a steady state. Empty if they do."""
    if np.isnan(series).any():
        series = series[:, ~np.isnan(series).any(axis=0)]
    if series.shape[1] < 10 or np.ptp(series) <= 1e-9 * series.max():
        return ""
    ordered = np.sort(series, axis=None)
    ranks = (ordered.searchsorted(series) + ordered.searchsorted(series, "right")) / series.size - 1
    # Runs that start empty and are still filling all lean the same way.
    lean = ranks @ np.linspace(-1, 1, ranks.shape[1]) / ranks.shape[1]
    spread = lean.std(ddof=1) / math.sqrt(len(lean))
    if lean.mean() > 0.02 and lean.mean() > student(len(lean) - 1, 0.9995) * spread:
        return "it is still growing"
    # A run must forget its state many times over, or it has seen only a few of its ups and downs.
    if (ranks[:, 1:] * ranks[:, :-1]).mean() > MAX_CORRELATION * (ranks * ranks).mean():
        return "the runs are too short"
    return ""


def rare_bound(seen: float, burst: float) -> float:
    """An upper limit on the expected count, when `seen` came in bursts of about `burst`.

    For single events and none seen, it is the rule of three.
    """
    bursts = seen / burst
    return burst * (bursts + 2 * math.sqrt(bursts) + 3)
