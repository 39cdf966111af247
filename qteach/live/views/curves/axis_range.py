"""Which stretch of a whole-numbered slider is worth a chart, where part of it has no steady state."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from .parameter import POINTS, whole_points

MOST_EMPTY = 0.4  # The share of an axis that may have no curve.


@dataclass(frozen=True)
class AxisRange:
    points: Sequence[float]
    reach: tuple[float, float]


def stable_range(
    usual: AxisRange, stops: range, now: float | None, stable: Callable[[int], bool]
) -> AxisRange:
    """It has points right up to the edge of the steady state, and always holds `now`."""
    rising = stable(stops[-1])
    if stable(stops[0]) == rising:
        return usual
    edge = bisect_left(stops, True, key=lambda x: stable(x) == rising)
    good = stops[edge:] if rising else stops[edge - 1 :: -1]  # Starting at the edge.
    low, high = sorted([good[0], good[-1]])
    if stops.step == 1:
        points: Sequence[int] = whole_points(low, high, POINTS - 3)
    else:
        points = good[:: -(-len(good) // (POINTS - 3))]
    reach = usual.reach
    if len(good) < (1 - MOST_EMPTY) * len(stops):
        margin = stops.step * max(len(good) // 8, 2)
        held = good[0] if now is None else now
        if rising:
            reach = max(min(low - margin, held), reach[0]), reach[1]
        else:
            reach = reach[0], min(max(high + margin, held), reach[1])
    return AxisRange(sorted({*points, *good[:3]}), reach)
