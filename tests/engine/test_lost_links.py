"""Whoever ends unserved by a link for the lost is lost, and whoever pauses to try again is waiting."""

import pytest

import qteach as qt


def leaving_by(way, **queue_options):
    model = qt.Model.single_queue(2, 1, K=3)
    model.set("queue", **queue_options)
    model.sink("gone")
    model.delay("walk", 0.5)
    model.router("door", "random")
    model.connect("queue", *way, when="lost")
    return model


WAYS = [["gone"], ["walk"], ["walk", "gone"], ["door", "gone"], ["door"]]
LOSSES = [{}, {"balking": lambda n: n / 4}, {"patience": qt.Exponential(1), "waiting_places": None}]


def test_a_link_to_a_sink_leaves_the_formulas_as_they_are():
    theory = qt.predict(leaving_by(["gone"]))
    assert theory.exact
    assert (theory.blocking, theory.W) == pytest.approx((8 / 15, 17 / 7))
    assert theory["gone"].throughput == pytest.approx(2 * 8 / 15)
    result = qt.simulate(leaving_by(["gone"]), customers=20_000, seed=1)
    assert result.blocking.reliable and result.blocking.mean == pytest.approx(8 / 15, rel=0.02)
    assert result.W.mean == pytest.approx(17 / 7, rel=0.03)
    assert result["gone"].throughput.mean == pytest.approx(2 * 8 / 15, rel=0.03)


@pytest.mark.parametrize("way", WAYS, ids=str)
@pytest.mark.parametrize("options", LOSSES, ids=["full", "balking", "patience"])
def test_however_the_lost_leave_the_run_counts_as_one_with_no_link(way, options):
    linked, plain = leaving_by(way, **options), qt.Model.single_queue(2, 1, K=3)
    plain.set("queue", **options)
    runs = [qt.Simulation(model, seed=2) for model in (linked, plain)]
    for run in runs:
        run.run(until=300)
        run.set("arrivals", rate=0)
        run.run(until=400)
        assert run.generated == run.completed + run.dropped
    assert runs[0].completed == runs[1].completed
    assert runs[0].dropped_by_cause == runs[1].dropped_by_cause

    ours, theory = qt.simulate(linked, customers=4000, seed=1), qt.predict(plain)
    for figure in ("W", "Wq", "Lq", "blocking", "abandonment", "throughput"):
        assert getattr(ours, figure).mean == pytest.approx(getattr(theory, figure), rel=0.06), figure
    assert ours.service_level(1).mean == pytest.approx(theory.service_level(1), rel=0.08)


def test_the_lost_of_each_class_are_its_own():
    model = leaving_by(["walk", "gone"])
    model.generator("others", rate=1)
    model.connect("others", "queue")
    result, blocking = (
        qt.simulate(model, customers=6000, seed=1),
        qt.predict(qt.Model.single_queue(3, 1, K=3)).blocking,
    )
    for name in ("arrivals", "others"):
        assert result[name].blocking.mean == pytest.approx(blocking, rel=0.03)


def test_records_show_the_lost_as_dropped_at_their_sink():
    run = qt.Simulation(leaving_by(["walk", "gone"]), seed=1, record=True)
    run.run(until=50)
    rows = run.records()
    dropped = rows[rows.outcome == "dropped"]
    assert len(dropped) == run.dropped > 0
    assert set(dropped.component) == {"gone"}


def test_a_member_who_is_lost_at_a_sink_comes_again():
    model = qt.Model()
    model.population("users", count=3, think=1)
    model.queue("line", 0)
    model.server("desk", rate=1)
    model.sink("gone")
    model.connect("users", "line", "desk")
    model.connect("line", "gone", when="lost")
    blocking = qt.simulate(model, customers=5000, seed=1).blocking
    assert blocking.mean == pytest.approx(2 / 3, rel=0.03)  # Engset's formula.


def retrying():
    model = qt.Model.single_queue(0.6, 1, K=1)
    model.delay("pause", qt.Exponential(mean=2))
    model.connect("queue", "pause", "queue", when="lost")
    return model


def test_the_pause_before_a_retry_is_waiting():
    """In the M/M/1 retrial queue Wq = ρ(1/μ + pause)/(1 − ρ), and the share 1 − ρ is served at once."""
    result = qt.simulate(retrying(), customers=20_000, seed=1)
    assert result.Wq.reliable and result.Wq.low < 4.5 < result.Wq.high
    assert result.W.mean - result.Wq.mean == pytest.approx(1, rel=0.02)
    assert result.Lq.mean == pytest.approx(0.6 * result.Wq.mean, rel=0.02)
    assert result.L.mean - result.Lq.mean == pytest.approx(0.6, rel=0.02)
    assert result.service_level(0).mean == pytest.approx(0.4, rel=0.03)
    assert result["queue"].Wq.mean == 0


def test_the_same_delay_is_no_waiting_for_those_whose_ordinary_way_it_is():
    model = retrying()
    model.set("arrivals", rate=0.3)
    model.generator("walkers", rate=0.3)
    model.connect("walkers", "pause")
    result = qt.simulate(model, customers=20_000, seed=1)
    for name, own in [("arrivals", 1), ("walkers", 3)]:
        part = result[name]
        assert part.W.mean - part.Wq.mean == pytest.approx(own, rel=0.02)
        assert part.Lq.mean == pytest.approx(0.3 * part.Wq.mean, rel=0.03)
    assert result.Lq.mean == pytest.approx(result["arrivals"].Lq.mean + result["walkers"].Lq.mean)


def test_a_days_line_counts_those_who_pause():
    course = qt.simulate(retrying(), horizon=100, replications=100, seed=1).over_time(100)
    assert course.L[100] - course.Lq[100] == pytest.approx(0.6, abs=0.15)
