"""A day's times are those of all who arrive by its horizon."""

import math

import pytest
from pytest import approx

import qteach as qt
from qteach.live.day_run import DayRun
from qteach.model.figures.metrics import Address

LATE_RUSH = qt.Model.single_queue(qt.Schedule({0: 0.2, 90: 3}), 1)
CLOSING_EARLY = qt.Model.single_queue(1, 2, c=qt.Schedule({0: 1, 30: 0}))


def test_those_who_are_still_waiting_at_the_horizon_count():
    """A Poisson arrival waits 1/μ for each whom it finds, so Wq follows from the exact course of L."""
    course = qt.predict(LATE_RUSH, horizon=120).over_time(0.25).L
    rates = [0.2 if time <= 90 else 3 for time in course.index]
    exact = sum(course * rates) / sum(rates)
    assert exact == approx(25.6, abs=0.6)
    day = qt.simulate(LATE_RUSH, horizon=120, replications=400, seed=1)
    assert day.Wq.reliable and day.Wq.low < exact < day.Wq.high
    assert day.W.mean == approx(day.Wq.mean + 1, abs=0.03)
    assert day["queue"].Wq.mean == day["arrivals"].Wq.mean == approx(day.Wq.mean)


def test_each_class_is_followed_to_the_end():
    model = LATE_RUSH.copy()
    model.generator("urgent", rate=0.2, priority=1)
    model.connect("urgent", "queue")
    model.set("queue", discipline="priority")
    day = qt.simulate(model, horizon=120, seed=1)
    assert day["urgent"].Wq.mean < 1 and day["arrivals"].Wq.mean > 26
    assert day.Wq.mean == approx((24 * day["urgent"].Wq.mean + 108 * day["arrivals"].Wq.mean) / 132, rel=0.02)


def test_one_who_is_never_served_waits_for_ever():
    day = qt.simulate(CLOSING_EARLY, horizon=120, seed=1)
    for estimate in (day.W, day.Wq, day["queue"].Wq, day.wait_percentile(90), day.percentile(50)):
        assert (estimate.mean, estimate.reliable, estimate.note) == (math.inf, False, "some are never served")
    assert day["server"].W.mean == approx(0.5, rel=0.05)
    assert day.service_level(1e6).mean == approx(29 / 120, rel=0.05)
    assert day.service_level(day.wait_percentile(20).mean).mean == approx(0.2, abs=0.005)


def test_with_patience_they_are_lost_instead():
    model = CLOSING_EARLY.copy()
    model.set("queue", patience=qt.Fixed(5))
    assert qt.simulate(model, horizon=120, seed=1).wait_percentile(90).mean < 5


@pytest.mark.parametrize("model", [LATE_RUSH, CLOSING_EARLY])
def test_a_labs_day_ends_on_the_same_figure(model):
    run = DayRun("", model, seed=1, horizon=120, number=0)
    run.advance(60)
    run.advance(120)
    expected = qt.simulate(model, horizon=120, replications=1, seed=1).Wq.mean
    assert run.measured(Address(None, "Wq")) == approx(expected)
    assert run.sim.now == 120 and run.sim.inside > 30
