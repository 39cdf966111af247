"""A pin keeps what is on the screen, and its button tells the truth. A day's line belongs to its settings."""

import pytest

import qteach as qt
from qteach.labs.sandbox import LABS


def pins(shown):
    charts = [part for part in shown.parts.values() if isinstance(part, dict) and part.get("kind") == "chart"]
    return [one for chart in charts for one in chart["series"] if one["role"] == "pinned"]


def work_until(shown, condition):
    while shown.ask() and not condition():
        assert shown.lab._live.worker.busy
        shown.lab._live.worker.work(0.02)


@pytest.mark.parametrize("key", LABS)
def test_every_tab_can_pin_with_theory_and_without(screen, key):
    shown = screen(LABS[key].build(charts="svg"))
    shown.press("pin")  # Before anything has run.
    assert shown.parts["state"]["pinned"] == bool(pins(shown))
    shown.lab._start_over()
    shown.lab._live.watch_for(5)
    for hidden in (False, True):
        shown.type(hide_theory=hidden)
        work_until(shown, lambda: shown.parts["state"]["pinnable"])
        shown.press("pin")
        assert shown.parts["state"]["pinned"] and pins(shown)
        # The first point of a curve to come in may be only an upper bound, where no loss was seen.
        assert all(any(one["y"]) or any(one["high"] or ()) for one in pins(shown))
        shown.press("pin")
        assert not shown.parts["state"]["pinned"] and not pins(shown)


def test_with_theory_hidden_a_day_keeps_its_mean(screen):
    shown = screen(LABS["rush"].build(charts="svg", hide_theory=True))
    shown.lab.advance(100)
    work_until(shown, lambda: shown.parts["state"]["pinnable"])
    shown.lab._live.worker.work = lambda *_, **__: None  # So that the mean stays as it is now.
    mean = shown.ask() and shown.series("day", "mean of")["y"]
    shown.press("pin")
    shown.type(staff_count_60=2)
    assert shown.series("day", "pinned: on duty 60–90 = 1")["y"] == mean


def test_a_pin_that_shows_nothing_gives_way_to_the_next(screen):
    shown = screen(LABS["servers"].build(charts="svg"))
    shown.press("pin")
    shown.type(plot="L")
    assert not shown.parts["state"]["pinned"]
    shown.press("pin")
    assert shown.series("curve", "pinned")["y"] == shown.series("curve", "theory")["y"]


@pytest.mark.parametrize("now", [100, 240])
def test_a_change_to_a_period_that_is_past_runs_the_day_again(screen, now):
    changed, fresh = (screen(LABS["rush"].build(charts="svg", staff_count_60=count)) for count in (1, 2))
    for shown in (changed, fresh):
        shown.lab.advance(now)
    changed.type(staff_count_60=2)
    assert changed.series("day", "this day") == fresh.series("day", "this day")
    assert pytest.approx(fresh.lab.this_run.L) == changed.lab.this_run.L


def test_the_axis_holds_every_day(screen):
    shown, peaks = screen(LABS["rush"].build(charts="svg", views=["day"])), []
    for seed in range(40):
        shown.type(seed=seed)
        shown.lab.advance(240)
        peaks.append(max(shown.series("day", "this day")["y"]))
        assert peaks[-1] <= shown.panel("day")["y"]["high"]
    assert max(peaks) > 30


def test_the_routers_axis_is_filled_and_no_line_crosses_a_label(screen):
    shown = screen(qt.RouterLab(views=["delay"], charts="svg"))
    shown.ask(chart_width=590, chart_em=14)
    for weight in range(30, 100, 3):
        shown.type(weight_A=weight, weight_B=100 - weight)
        chart = shown.panel("delay")
        assert min(weight / 100 - 0.11, 0.39) < chart["x"]["low"] < weight / 100
        (least,) = (label for label in chart["labels"] if label["text"].startswith("least"))
        length = 0.58 * len(least["text"]) * (1 - chart["x"]["low"]) / chart["width"]
        assert not least["x"] < weight / 100 < least["x"] + length
