"""The room's sketches, and their median."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .answers import COLUMNS, Curve
from .prompts import SketchAxis

FEWEST = 3  # Sketches that must reach a column for it to have a median, if the round has so many.


@dataclass(frozen=True)
class SketchLine:
    """A curve in the units of its axes."""

    x: list[float]
    y: list[float]


@dataclass(frozen=True)
class SketchColumn:
    """The heights at one value of x, over the `count` sketches that reach it."""

    x: float
    count: int
    lower_quartile: float
    median: float
    upper_quartile: float


def line(curve: Curve, x: SketchAxis, y: SketchAxis) -> SketchLine:
    """One sketch."""
    return SketchLine(
        [_along(x, column / COLUMNS) for column, _ in curve], [_along(y, height) for _, height in curve]
    )


def columns(curves: Sequence[Curve], x: SketchAxis, y: SketchAxis) -> list[SketchColumn]:
    """Only where half the sketches reach, or the few that run on to an edge would pass for the room.

    Heights are taken as they were drawn, so halfway between two on a log axis is their geometric mean.
    """
    if not curves:
        return []
    heights = np.array([_heights(curve) for curve in curves])
    needed = max(len(curves) / 2, min(FEWEST, len(curves)))
    found = []
    for column in range(COLUMNS + 1):
        drawn = heights[:, column][~np.isnan(heights[:, column])]
        if len(drawn) >= needed:
            lower, middle, upper = (_along(y, height) for height in np.quantile(drawn, [0.25, 0.5, 0.75]))
            found.append(SketchColumn(_along(x, column / COLUMNS), len(drawn), lower, middle, upper))
    return found


def _heights(curve: Curve) -> np.ndarray:
    """In every column: straight between its points, and nan beyond its ends."""
    places, heights = zip(*curve, strict=True)
    return np.interp(np.arange(COLUMNS + 1), places, heights, left=np.nan, right=np.nan)


def _along(axis: SketchAxis, share: float) -> float:
    return float(f"{axis.value(share):.7g}")
