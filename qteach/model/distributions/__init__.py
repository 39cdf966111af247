"""Distributions of times and sizes."""

from .base import Distribution
from .families import Empirical, Exponential, Fixed, FromScipy, Gamma, Replay, distribution

__all__ = [
    "Distribution",
    "Empirical",
    "Exponential",
    "Fixed",
    "FromScipy",
    "Gamma",
    "Replay",
    "distribution",
]
