"""What a lab shows just after a slider has moved, and beside a pin from before."""

import math

import numpy as np
import pytest

import qteach as qt


def test_servers_that_are_taken_away_do_not_count_towards_utilisation():
    lab = qt.Lab(qt.Model.single_queue(8, 1, c=10))
    lab.advance(50)
    assert lab.sim["server"].inside > 2
    lab.server_count = 1
    lab.advance(1)
    assert lab.this_run["server"].utilisation == pytest.approx(1)
    assert lab.this_run["queue"].utilisation == pytest.approx(1)


def test_a_share_stays_between_0_and_1_through_any_changes():
    rng = np.random.default_rng(1)
    lab = qt.Lab(qt.Model.single_queue(8, 1, c=10, K=14), views=["trace"])
    for _ in range(60):
        lab.server_count = int(rng.integers(1, 11))
        lab.advance(rng.exponential(0.5))
        for share in (lab.this_run["server"].utilisation, lab.this_run.blocking):
            assert not share < 0 and not share > 1 + 1e-9


def test_those_who_came_before_a_change_are_not_lost_after_it():
    model = qt.Model()
    model.generator("door", rate=20)
    model.delay("walk", 5)
    model.queue("line", waiting_places=0)
    model.server("desk", rate=0.1)
    model.connect("door", "walk", "line", "desk")
    lab = qt.Lab(model)
    lab.advance(10)
    lab.door_rate = 2
    lab.advance(4)  # Nobody who came after the change has reached the line yet.
    assert lab.this_run["line"].blocking > 0.9 and lab.this_run.blocking == 0


@pytest.mark.parametrize("hide_theory", [False, True])
def test_a_pinned_histogram_is_counted_again_into_the_present_bars(screen, hide_theory):
    first, last = qt.Model.single_queue(0.9, 1), qt.Model.single_queue(0.9, 1)
    last.set("queue", discipline="lifo")
    lab = qt.Lab({"FIFO": first, "LIFO": last}, views=["sojourn"], hide_theory=hide_theory)
    shown = screen(lab)
    lab.settle()
    before = shown.panel("sojourn")["x"]["high"]
    shown.press("pin")
    shown.type(arrivals_rate=0.5)
    lab.settle()
    pin, bars = shown.series("sojourn", "pinned"), shown.series("sojourn", "long run")
    assert shown.panel("sojourn")["x"]["high"] < before / 2 and pin["x"] == bars["x"]
    assert shown.panel("sojourn")["y"]["high"] < 2 * max(bars["y"])
    half = bars["width"] / 2
    shares = [math.exp(-0.1 * (x - half)) - math.exp(-0.1 * (x + half)) for x in pin["x"]]
    assert pin["y"] == pytest.approx(shares, rel=0.15 if hide_theory else 1e-4)
