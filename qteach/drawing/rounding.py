"""Round numbers, for the ends of sliders and axes and the steps between ticks."""

import math
from collections.abc import Sequence

COARSE = (1, 2, 5, 10)
USUAL = (1, 1.5, 2, 3, 4, 5, 6, 8, 10)
FINE = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10)


def round_up(value: float, steps: Sequence[float] = USUAL) -> float:
    """The least of `steps` times a power of ten that is at least `value`.

    >>> round_up(0.21), round_up(0.21, FINE), round_up(0.21, COARSE), round_up(0.1 + 0.2)
    (0.3, 0.25, 0.5, 0.3)
    """
    power = math.floor(math.log10(value))
    candidates = (float(f"{step}e{power}") for step in steps)
    return next(candidate for candidate in candidates if candidate >= value * (1 - 1e-9))
