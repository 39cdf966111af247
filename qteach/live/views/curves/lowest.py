"""Where a curve is lowest, from few values of it. Each costs a prediction while a slider waits."""

import math
from collections.abc import Callable, Mapping

ROUNDS, BY_PARABOLA = 14, 4  # The later rounds halve the gaps, which also works at a corner.


def close_in(known: Mapping[float, float], height: Callable[[float], float], near: float) -> None:
    """Ask for the `height` at more places, until the lowest has its neighbours within `near`."""
    line = dict(known)
    for attempt in range(ROUNDS):
        heights = {x: y for x, y in line.items() if math.isfinite(y)}
        if not heights or max(heights.values()) <= min(heights.values()) * (1 + 1e-9):
            return
        xs = sorted(line)
        best = min(sorted(heights), key=heights.__getitem__)
        place = xs.index(best)
        around = xs[max(place - 1, 0) : place + 2]
        distant = [x for x in around if abs(x - best) > 1.01 * near]
        if not distant:
            return
        guess = _vertex([(x, line[x]) for x in around], best) if attempt < BY_PARABOLA else math.nan
        if math.isnan(guess):
            wanted = [(best + x) / 2 for x in distant]
        elif abs(guess - best) > near:
            wanted = [guess]
        else:
            wanted = [best + math.copysign(near, x - best) for x in distant]
        line |= {x: height(x) for x in wanted}


def _vertex(points: list[tuple[float, float]], best: float) -> float:
    """Of the parabola through the lowest point and its neighbours. At an end of the line, that end."""
    if len(points) < 3:
        return best
    (a, left), (b, middle), (c, right) = points
    falling, rising = (middle - left) / (b - a), (right - middle) / (c - b)
    if not 0 < rising - falling < math.inf:
        return math.nan
    return (a + b) / 2 - falling / (rising - falling) * (c - a) / 2
