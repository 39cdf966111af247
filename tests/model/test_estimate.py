"""Arithmetic on estimates."""

import math
import operator

import numpy as np
import pytest

import qteach as qt

W = qt.Estimate(0.5, 0.4, 0.8, reliable=False, note="too short")


@pytest.mark.parametrize(
    ("found", "expected"),
    [
        (60 * W, (30, 24, 48)),
        (np.float64(60) * W, (30, 24, 48)),
        (W * np.int64(-10), (-5, -8, -4)),
        (W / 2, (0.25, 0.2, 0.4)),
        (2 / W, (4, 2.5, 5)),
        (1 + W - 2, (-0.5, -0.6, -0.2)),
        (1 - W, (0.5, 0.2, 0.6)),
        (-W, (-0.5, -0.8, -0.4)),
    ],
)
def test_a_number_moves_the_whole_interval_and_keeps_the_doubt(found, expected):
    assert (found.mean, found.low, found.high) == pytest.approx(expected)
    assert (found.reliable, found.note) == (False, "too short")


def test_a_bound_stays_a_bound_and_no_interval_stays_none():
    assert (100 * qt.Estimate(0, 0, 0.01, False)).is_bound
    assert math.isnan((-2 * qt.Estimate(1, math.nan, math.nan, False)).high)


@pytest.mark.parametrize("compare", [operator.lt, operator.le, operator.gt, operator.ge])
def test_comparing_says_what_to_compare(compare):
    for pair in [(W, 1), (1.5, W), (np.float64(1), W), (W, W)]:
        with pytest.raises(TypeError, match=r"\.mean, \.low or \.high"):
            compare(*pair)


def test_equality_with_a_number_is_false_and_warns():
    with pytest.warns(UserWarning, match=r"\.mean, \.low or \.high"):
        assert W != 0.5
    assert W == 1 * W and len({W, 1 * W, 2 * W}) == 2 and W not in [None, "W"]


def test_what_has_no_honest_interval_is_refused():
    with pytest.raises(TypeError, match="may be related"):
        W / W
    with pytest.raises(ZeroDivisionError, match="holds 0"):
        1 / (W - 0.45)
    with pytest.raises(TypeError):
        W + "1"
