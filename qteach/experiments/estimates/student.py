"""Student's quantile: scipy's, or our own in a browser, which has no scipy."""

import math
from functools import cache

import numpy as np


@cache
def student(freedom: int, probability: float = 0.975) -> float:
    """The value that Student's t stays below with this probability, which is above a half."""
    try:
        from scipy.special import stdtrit
    except ImportError:
        return without_scipy(freedom, probability)
    return float(stdtrit(freedom, probability))


def without_scipy(freedom: int, probability: float) -> float:
    """By Newton's method in the angle of `_within`. That is concave, so steps from 0 never overshoot."""
    slope_at_0 = 2 * math.exp(math.lgamma((freedom + 1) / 2) - math.lgamma(freedom / 2)) / math.sqrt(math.pi)
    angle, step = 0.0, math.inf
    while step > 1e-12 * angle:
        missing = 2 * probability - 1 - _within(angle, freedom)
        step = missing / (slope_at_0 * math.cos(angle) ** (freedom - 1))
        angle += step
    return math.sqrt(freedom) * math.tan(angle)


def _within(angle: float, freedom: int) -> float:
    """The chance that |t| < √freedom × tan(angle): Abramowitz and Stegun, 26.7.3 and 26.7.4."""
    if freedom == 1:
        return 2 * angle / math.pi
    sine, cosine = math.sin(angle), math.cos(angle)
    powers = np.arange(2 + freedom % 2, freedom, 2)
    series = 1 + float(np.cumprod((powers - 1) / powers * cosine**2).sum())
    if freedom % 2:
        return 2 * (angle + sine * cosine * series) / math.pi
    return sine * series
