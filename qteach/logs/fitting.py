"""Measured times against the usual families of distributions."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

FAMILIES = {"exponential": "expon", "gamma": "gamma", "lognormal": "lognorm", "Weibull": "weibull_min"}
FINEST = 1000  # Steps to a mean. Finer ones would change no fit, and take longer.
PHASES = 32


def resolution(seconds: np.ndarray) -> float:
    """The step to which times were rounded, or 0 if they show none.

    >>> resolution(np.array([60, 0, 180, 120, 300.0])), resolution(np.array([0.12345, 2]))
    (60.0, 0.0)
    """
    thousandths = np.unique(seconds).clip(max=1e12) * 1000
    if np.abs(thousandths - thousandths.round()).max() > 1e-3:
        return 0.0
    # A few different values may share a large factor by design, as fixed services do.
    coarsest = 3_600_000 if len(thousandths) > 3 or thousandths[0] == 0 else 1000
    return float(np.gcd.reduce(thousandths.round().astype(np.int64), initial=coarsest)) / 1000


def cuts(off_a_clock: bool) -> np.ndarray:
    """How far into a step a length is rounded up, as a column of cases that are equally likely.

    That is halfway, but anywhere for the difference of two rounded times, which is `off_a_clock`.
    """
    count = PHASES if off_a_clock else 1
    return (np.arange(count)[:, None] + 0.5) / count


@dataclass(frozen=True)
class Fit:
    """One family at its likeliest parameters. A model takes its `distribution` as it is."""

    family: str
    distribution: Any  # From scipy.stats.
    aic: float  # Akaike's criterion. The lowest fits best, and a difference under 2 tells nothing.
    distance: float  # Kolmogorov's: the greatest difference between the fitted and the measured share.

    def __repr__(self) -> str:
        mean, variance = self.distribution.stats()
        return (
            f"{self.family}: mean {mean:.3g}, scv {variance / mean**2:.3g}, "
            f"AIC {self.aic:.1f}, distance {self.distance:.3f}"
        )


def fits(values: np.ndarray, step: float, off_a_clock: bool) -> list[Fit]:
    """By maximum likelihood of the values as rounded to `step`, so that a gap of 0 counts as a short one."""
    from scipy import optimize, stats

    mean = float(values.mean())
    if len(np.unique(values)) < 3:
        raise ValueError(
            "There are fewer than three different times, which is too few to fit. Use Empirical."
        )
    if step < mean / FINEST:
        step, off_a_clock = mean / FINEST, False
    steps, counts = np.unique((values / step).round(), return_counts=True)
    tops = (steps + cuts(off_a_clock)) * step

    def law(family: str, logs: np.ndarray) -> Any:
        *shape, scale = np.exp(logs).tolist()
        return getattr(stats, FAMILIES[family])(*shape, scale=scale)

    def surprise(logs: np.ndarray, family: str) -> float:
        one = law(family, logs)
        chances = np.maximum(one.sf(tops - step) - one.sf(tops), 0)
        early = tops < mean  # There the other end of the distribution has kept its digits.
        chances[early] = one.cdf(tops[early]) - one.cdf(tops[early] - step)
        return float(-counts @ np.log(chances.mean(axis=0) + 1e-300))

    scv = float(values.var()) / mean**2
    shapes = {"gamma": 1 / scv, "lognormal": math.sqrt(math.log1p(scv)), "Weibull": scv**-0.54}
    found = []
    for family in FAMILIES:
        first = [shapes[family]] if family in shapes else []
        first.append(mean * scv if family == "gamma" else mean)
        with np.errstate(all="ignore"):
            best = optimize.minimize(surprise, np.log(first), args=(family,), method="Nelder-Mead")
            fitted = law(family, best.x)
            seen = counts.cumsum() / len(values)
            above = np.abs(fitted.cdf(tops).mean(axis=0) - seen)
            below = np.abs(fitted.cdf(tops - step).mean(axis=0) - seen + counts / len(values))
        found.append(Fit(family, fitted, 2 * (best.fun + len(first)), float(max(above.max(), below.max()))))
    return sorted(found, key=lambda fit: fit.aic)
