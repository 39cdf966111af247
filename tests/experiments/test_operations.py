"""What `simulate` measures of waits, leaving, days, closed systems and holding, against exact answers."""

import math
from dataclasses import replace

import numpy as np
import pytest

import qteach as qt
from qteach.experiments.runs.replication import finish
from qteach.experiments.simulate import make_plan, work


def station(lam, mu, c=1, K=None, **queue):
    model = qt.Model.single_queue(lam, mu, c, K)
    model.set("queue", **queue)
    return model


def near(estimate, exact):
    """Reliable, and within two half-widths, which is over four standard errors."""
    assert estimate.reliable, estimate
    assert abs(estimate.mean - exact) <= estimate.high - estimate.low < 0.4 * exact, (estimate, exact)
    return True


def test_the_waits_of_a_call_centre():
    result = qt.simulate(station(48, 1, 50), 300_000, seed=1)
    assert near(result.service_level(1 / 3), 0.643455) and near(60 * result.wait_percentile(90), 58.139)
    assert result.wait_percentile(10) == qt.Estimate(0, 0, 0, True)


def test_both_engines_keep_the_same_waits_by_class():
    model = station(1, 1, 2, K=6)
    model.generator("others", rate=0.8)
    model.connect("others", "queue")
    events, arrays = (qt.simulate(model, 20_000, seed=1, engine=engine) for engine in ("events", "arrays"))
    for part, other in [(events, arrays), (events["others"], arrays["others"])]:
        assert part.service_level(1).mean == pytest.approx(other.service_level(1).mean)
        assert near(part.service_level(1), qt.predict(model)["others"].service_level(1))


def test_a_class_has_waits_of_its_own():
    """A top priority waits for one service at most, beyond those of its own kind."""
    model = station(0.5, 1, discipline="priority")
    model.generator("urgent", rate=0.2, priority=1)
    model.connect("urgent", "queue")
    assert near(qt.simulate(model, 20_000, seed=1)["urgent"].service_level(1), 1 - 0.7 * math.exp(-0.8))


def test_a_service_level_that_nobody_missed_is_not_called_certain():
    found = qt.simulate(station(1, 1, 12), 5000, seed=1).service_level(5)
    assert found.mean == 1 and found.low < 0.9999 and not found.reliable


@pytest.mark.parametrize(("lam", "mu", "c", "gone"), [(5, 0.5, 10, 0.125110), (48, 1, 50, 0.030912)])
def test_erlang_a(lam, mu, c, gone, sized):
    result = qt.simulate(station(lam, mu, c, patience=qt.Exponential(0.5)), sized(20_000, 40_000), seed=1)
    exact = qt.theory.erlang_a(lam, mu, c, 0.5)
    assert near(result.abandonment, gone) and near(result.Lq, exact.Lq) and near(result.Wq, exact.Wq)
    assert near(result.service_level(0.2), exact.service_level(0.2)) and result.blocking.high == 0
    assert near(result.wait_percentile(90), exact.wait_percentile(90))


def test_balking():
    result = qt.simulate(station(2, 1, balking=lambda n: n / (n + 1)), 10_000, seed=1)
    assert near(result.L, 2) and near(result.blocking, 0.567668)
    assert result.abandonment.mean == 0 and "abandonment" not in result.figures


def retrial(lam):
    model = station(lam, 1, K=1)
    model.delay("later", qt.Exponential(mean=2))
    model.connect("queue", "later", "queue", when="lost")
    return model


def test_retries():
    result = qt.simulate(retrial(0.6), 20_000, seed=1)
    assert near(result["later"].L, 2.7) and near(result.W, 3.3 / 0.6)
    assert result.blocking.high == 0 and result["queue"].blocking.low > 0.5


def test_endless_retries_are_refused_before_they_are_run():
    with pytest.raises(ValueError, match="try again until they are served"):
        qt.simulate(retrial(2), 1_000_000)


def test_so_are_those_that_go_round_several_queues():
    model = station(3, 1, K=1)
    model.queue("spare", 0)
    model.server("helper", rate=1)
    model.delay("later", 1)
    model.connect("queue", "spare", "helper", when="lost")
    model.connect("spare", "later", "queue", when="lost")
    assert not qt.predict(model).stable
    with pytest.raises(ValueError, match="try again until they are served"):
        qt.simulate(model)


def pair(count, means, **second):
    model = qt.Model()
    model.population("users", count)
    for i, mean in enumerate(means):
        model.queue(f"queue {i}", **(second if i else {}))
        model.server(f"server {i}", rate=1 / mean)
        model.connect(f"server {i - 1}" if i else "users", f"queue {i}", f"server {i}")
    return model


def test_a_closed_line():
    result = qt.simulate(pair(8, [10, 16, 8]), 10_000, seed=1)
    assert near(result.throughput, 0.061278) and near(result.W, 130.5526)


def test_members_must_come_round_many_times():
    assert not qt.simulate(pair(400, [1]), 4000, seed=1).W.reliable


def test_members_who_are_still_in_step_are_not_a_steady_state():
    model = pair(30, [2])
    model.set("users", think=qt.Fixed(3600))
    assert "to drift" in qt.simulate(model, 5000, seed=1).Wq.note
    model.set("users", think=qt.Fixed(30))
    assert near(qt.simulate(model, 10_000, seed=1).Wq, qt.predict(model).Wq)


def test_members_who_come_at_one_instant_are_sampled_like_the_rest():
    plan = make_plan(pair(100, [1]), replications=100, seed=1, horizon=200)
    everyone, some = (finish(work(replace(plan, sample=size))).service_level(50) for size in (10**6, 2000))
    assert near(some, everyone.mean)


def test_being_held_in_a_delay_is_waiting():
    model = qt.Model.single_queue(0.6, 1, K=1)
    model.set("queue", when_full="hold")
    model.links["arrivals"] = {}
    model.delay("walk", 1)
    model.connect("arrivals", "walk", "queue")
    result, exact = qt.simulate(model, 10_000, seed=1), qt.theory.mm1(0.6, 1)
    assert near(result.Wq, exact.Wq) and near(result.Lq, exact.Lq) and near(result.service_level(0), 0.4)
    assert near(result.L, exact.L + 0.6) and near(result["walk"].W, exact.Wq + 1)


@pytest.mark.parametrize(("places", "rate"), [(0, 2 / 3), (2, 4 / 5)])
def test_a_line_with_little_room(places, rate, sized):
    result = qt.simulate(
        pair(8, [1, 1], waiting_places=places, when_full="hold"), sized(3000, 10_000), seed=1
    )
    first = result["server 0"]
    assert near(result.throughput, rate) and near(first.utilisation, rate) and near(first.stalled, 1 - rate)
    assert first.L.mean == pytest.approx(1) and result["queue 1"].blocking == qt.Estimate(0, 0, 0, True)


# Days.

RUSH = qt.Schedule({0: 0.5, 60: 1.5, 90: 0.5})


def test_the_rush_hour(sized):
    day = qt.simulate(station(RUSH, 1), horizon=240, replications=sized(200, 400), seed=1)
    assert near(day.L, 3.652)
    table = day.over_time(interval=10)
    assert table.index.tolist() == list(range(10, 250, 10))
    for minute, inside in [(90, 17.445), (120, 5.7868)]:
        assert near(qt.Estimate(*table.loc[minute, ["L", "L_low", "L_high", "L_reliable"]]), inside)
    assert day.over_time(0.5).L.mean() == pytest.approx(day.L.mean, rel=0.01)  # They are the same days.


def test_a_day_is_judged_as_a_day():
    model = station(0.9, 1)
    assert near(qt.simulate(model, horizon=60, replications=400, seed=1).L, qt.predict(model, horizon=60).L)
    assert "20 runs or more" in qt.simulate(model, horizon=60, replications=10, seed=1).L.note


def test_every_exact_figure_of_a_day_with_changing_staff():
    model = station(qt.Schedule({0: 2, 10: 5}, period=25), 1, waiting_places=6, patience=qt.Exponential(0.3))
    model.set("server", count=qt.Schedule({0: 4, 8: 1, 15: 0, 18: 5}, period=20))
    day, exact = qt.simulate(model, horizon=50, seed=1), qt.predict(model, horizon=50)
    for figure in ("L", "Lq", "blocking", "abandonment", "throughput", "utilisation"):
        assert near(getattr(day["queue"], figure), getattr(exact["queue"], figure)), figure
    table = day.over_time(2)
    assert ((table.Lq - exact.over_time(2).Lq).abs() <= table.Lq_high - table.Lq_low).all()


def test_a_days_service_level_follows_its_arrivals_past_the_horizon():
    model = station(1, 1)
    model.set("arrivals", interarrival=qt.Fixed(1))
    model.set("server", service=qt.Fixed(2))
    day = qt.simulate(model, horizon=10)  # The waits are 0, 1, ..., 9, and four are done in time.
    assert (day.service_level(3).mean, day.wait_percentile(100).mean, day.Wq.mean) == (0.4, 9, 4.5)


def test_a_sweep_of_days_is_drawn_beside_the_days_theory():
    days = qt.sweep(lambda lam: station(lam, 1), [0.5, 1.5], horizon=10, replications=30, seed=1)
    line = max(days.plot("L").lines, key=lambda one: len(one.get_xdata()))
    assert np.nanmax(line.get_ydata()) == pytest.approx(qt.predict(station(1.5, 1), horizon=10).L)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({}, "follows a schedule.*horizon="),
        ({"horizon": 9, "customers": 9}, "Both horizon and customers"),
        ({"horizon": 9, "warmup_fraction": 0.1}, "Both horizon and warmup_fraction"),
        ({"horizon": 0}, "horizon is 0"),
        ({"horizon": 1e12}, "limits"),
    ],
)
def test_a_bad_day_is_refused(options, words):
    with pytest.raises(ValueError, match=words):
        qt.simulate(station(RUSH, 1), **options)


def test_members_whose_only_way_out_is_never_taken_do_not_hang_a_run(monkeypatch):
    monkeypatch.setattr("qteach.experiments.runs.replication.MOST_WITHOUT_A_BIRTH", 5000)
    model = qt.Model()
    model.population("members", 2, think=1)
    model.queue("line", patience=qt.Exponential(1))
    model.server("pair", rate=1, count=2)
    model.sink("out")
    model.connect("members", "line", "pair", "line")
    model.connect("line", "out", when="lost")
    with pytest.raises(ValueError, match="all circle in a loop"):
        qt.simulate(model, customers=100)
