"""Ranges, ticks, legends and labels, which every renderer takes as they are."""

import itertools
import math
import random
from itertools import combinations, pairwise

import pytest

import qteach as qt
from qteach.drawing import charts
from qteach.drawing.charts import Axis, Chart, ChartMark
from qteach.drawing.plots import HEIGHT, LETTER, Size, fitted
from qteach.drawing.scales import scale


def chart(heights, y=None, marks=()):
    line = charts.theory_line(range(len(heights)), heights)
    return Chart("", Axis("x", 0, 1), y or Axis("y", 0), [line], marks)


def test_a_fitted_axis_holds_its_data_and_has_round_ticks_that_read_as_their_values():
    rng = random.Random(1)
    for _ in range(500):
        size = 10 ** rng.uniform(-3, 5)
        values = [rng.uniform(-size, size) for _ in range(2)]
        found = scale(Axis(""), values, 5)
        assert found.low <= min(values) and max(values) <= found.high and 2 <= len(found.ticks) <= 8
        for a, b in pairwise(found.ticks):
            assert f"{b - a:.3e}"[:5] in ("1.000", "2.000", "5.000")
        if found.high - found.low > 0.01:
            assert [float(label) for label in found.tick_labels] == pytest.approx(found.ticks)


def test_a_log_axis_runs_between_powers_of_ten_and_ignores_zero_and_infinity():
    y = fitted(chart([0, 0.0003, 0.4, math.inf], Axis("", log=True, percent=True)), Size()).y
    assert y.tick_labels == ("0.01 %", "0.1 %", "1 %", "10 %", "100 %") and (y.low, y.high) == (1e-4, 1)
    assert y.share(0.01) == pytest.approx(0.5) and y.value(0.25) == pytest.approx(0.001) and not y.holds(0)


@pytest.mark.parametrize("heights", [[], [math.nan], [0], [math.inf], [1e-300], [1e15, 1e15]])
@pytest.mark.parametrize("axis", [Axis(""), Axis("", 0), Axis("", log=True)])
def test_an_axis_has_a_range_whatever_its_data(heights, axis):
    y = fitted(chart(heights, axis), Size()).y
    assert y.low < y.high < math.inf and len(y.ticks) >= 2


@pytest.mark.parametrize("axis", [Axis("", 0), Axis("", log=True)])
def test_charts_side_by_side_share_a_scale_that_holds_them_all(axis):
    first, second = (
        fitted(one, Size()).y for one in charts.on_one_scale([chart([0.02], axis), chart([70], axis)])
    )
    assert first == second and first.holds(0.02) and first.holds(70)


def test_labels_stay_inside_the_axes_and_clear_of_each_other():
    rng = random.Random(2)
    for _ in range(100):
        marks = [
            ChartMark(rng.random(), rng.random(), "λ = 9" * rng.randint(1, 9), line=i > 0) for i in range(4)
        ]
        plot = fitted(chart([1], marks=marks), Size(300))
        boxes = []
        for label in plot.labels:
            length = LETTER * len(label.text)
            start = plot.x.share(label.x) * plot.width - (length if label.align == "end" else 0)
            assert start >= 0 and start + length <= plot.width + 1e-9 and plot.y.holds(label.y)
            boxes.append((start, start + length, HEIGHT * plot.y.share(label.y)))
        assert boxes
        for a, b in combinations(boxes, 2):
            assert abs(a[2] - b[2]) > 0.99 or a[1] < b[0] or b[1] < a[0]


def test_the_legend_and_the_tips_tell_hollow_points_and_bounds_apart():
    found = [
        qt.Estimate(1, 0.5, 1.5, True),
        qt.Estimate(2, 1, 3, False),
        qt.Estimate(0, 0, 0.123, False),
        None,
    ]
    plot = fitted(Chart("", Axis("", 0, 4), Axis("", 0), [charts.estimates(range(4), found)]), Size())
    assert [entry.label for entry in plot.legend] == ["simulated, 95 %", "unreliable", "upper bound"]
    assert plot.series[0].tips == ("0: 1 (0.5 to 1.5)", "1: 2 (1 to 3, unreliable)", "None seen: below 0.12")


@pytest.mark.parametrize("seed", range(20))
def test_the_labels_of_changes_stay_above_the_data_and_off_each_other(seed):
    rng = random.Random(seed)
    words = ["λ = 9", "leaf 1–spine 2 repaired", "shortest-queue", "build: μ = 7, test: μ = 3"]
    times = sorted(rng.uniform(0, 10) for _ in range(6))
    marks = [ChartMark(x, label=rng.choice(words), change=True) for x in times]
    line = charts.series("now", charts.SIMULATION, [0, 10], [8, 8])
    chart = Chart("", Axis("t", 0, 10), Axis("n", 0, headroom=True), [line], marks)
    plot = fitted(chart, Size(rng.choice([350, 600])))
    spans = []
    for label in plot.labels:
        assert HEIGHT * (plot.y.share(label.y) - plot.y.share(8)) >= 0.7
        length = LETTER * len(label.text)
        start = plot.width * plot.x.share(label.x) - (length if label.align == "end" else 0)
        spans += [start, start + length]
    assert [0, *spans, plot.width] == sorted([0, *spans, plot.width])
    assert plot.labels[-1].text[:5] == marks[-1].label[:5]


@pytest.mark.parametrize("moment", [1, 10, 14, 30, 58])
def test_other_labels_move_down_past_that_of_a_change(moment):
    rates = [ChartMark(time, label="λ = 3.75") for time in (5, 15, 45)]
    change = ChartMark(moment, label="variability scv = 1", change=True)
    plot = fitted(Chart("", Axis("t", 0, 60), Axis("n", 0, 40), [], [*rates, change]), Size(380))
    boxes = []
    for label in plot.labels:
        length = LETTER * len(label.text)
        start = plot.width * plot.x.share(label.x) - (length if label.align == "end" else 0)
        boxes.append((start, start + length, HEIGHT * plot.y.share(label.y)))
    assert len(boxes) == 4
    for (start, end, row), (other_start, other_end, other_row) in itertools.combinations(boxes, 2):
        assert abs(row - other_row) >= 1 or end <= other_start or other_end <= start
