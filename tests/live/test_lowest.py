import math
import random

import pytest

from qteach.live.views.curves.lowest import close_in

SHAPES = {
    "smooth": lambda d: 1 + d * d + 0.5 * d**3,
    "steep": lambda d: math.exp(30 * d) - 30 * d,
    "corner": lambda d: 1 + max(-d, 5 * d),
    "between poles": lambda d: 1 / (0.06 - d) + 1 / (0.06 + d) if abs(d) < 0.06 else math.inf,
    "beside a gap": lambda d: 1 + abs(d) if d >= 0 or d < -0.03 else math.nan,
}


def searched(shape, at):
    line = {i / 20: shape(i / 20 - at) for i in range(21)}

    def height(x):
        line[x] = shape(x - at)
        return line[x]

    close_in(line, height, 1e-4)
    return min((x for x in line if math.isfinite(line[x])), key=line.get), len(line) - 21


@pytest.mark.parametrize("name", SHAPES)
def test_the_lowest_point_is_found_whatever_the_shape(name):
    rng = random.Random(1)
    for at in [0, 1, 0.5, 0.001, 0.999, *(rng.random() for _ in range(200))]:
        assert searched(SHAPES[name], at)[0] == pytest.approx(at, abs=1.1e-4)


def test_a_smooth_curve_needs_few_more_values_and_a_level_one_none():
    assert max(searched(SHAPES["smooth"], at / 37)[1] for at in range(2, 36)) <= 5
    assert searched(lambda d: 1, 0.3)[1] == 0
