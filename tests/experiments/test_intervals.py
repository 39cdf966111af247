"""A quick version of benchmarks/coverage.py, and each reason for doubting an estimate."""

import math

import numpy as np
import pytest
from scipy import stats

import qteach as qt
from qteach.experiments.estimates import intervals


def mm1(rho, K=None, service=None):
    model = qt.Model.single_queue(rho, 1, K=K)
    if service:
        model.set("server", service=service)
    return model


def estimates(model, customers, seeds, figure="W"):
    return [getattr(qt.simulate(model, customers, seed=seed), figure) for seed in range(seeds)]


def test_an_interval_is_students():
    values = np.array([9.0, 10, 12, 13, 16])
    found = intervals.interval(values, intervals.PASSED)
    assert (found.low, found.high) == pytest.approx(stats.t.interval(0.95, 4, 12, stats.sem(values)))


def test_an_interval_widens_as_a_test_comes_near_to_failing():
    verdicts = [intervals.judged(value, (10, 20), "doubt") for value in (5, 10, 15, 20, 21)]
    found = [intervals.interval(np.array([9.0, 10, 11]), verdict) for verdict in verdicts]
    assert found[0].high == found[1].high < found[2].high < found[3].high
    assert [estimate.reliable for estimate in found] == [True, True, True, True, False]


@pytest.mark.parametrize(("rho", "customers"), [(0.5, 1000), (0.9, 20_000)])
def test_long_enough_runs_are_reliable_and_cover_the_truth(rho, customers, sized):
    """Coverage is near 95 %. Four standard errors below is 90 % of 300 runs, and 86 % of 100."""
    seeds = sized(100, 300) if rho == 0.9 else 300
    trusted = [e for e in estimates(mm1(rho), customers, seeds) if e.reliable]
    assert len(trusted) >= seeds * 29 // 30
    least = {100: 0.86, 300: 0.9}[seeds]
    assert least <= np.mean([e.low <= 1 / (1 - rho) <= e.high for e in trusted]) < 0.995


@pytest.mark.parametrize(
    ("model", "customers"),
    [(mm1(0.95), 1000), (mm1(0.99), 20_000), (mm1(1), 20_000), (mm1(1.2), 20_000)],
)
def test_short_or_unsteady_runs_are_unreliable(model, customers):
    assert not any(e.reliable for e in estimates(model, customers, 10))


@pytest.mark.parametrize("figure", ["W", "blocking", "throughput"])
def test_a_slowly_filling_buffer_is_unreliable(figure):
    assert {e.note for e in estimates(mm1(1.2, K=1000), 30_000, 3, figure)} == {"it is still growing"}


def test_a_calm_figure_behind_a_growing_queue_is_unreliable_but_not_one_beside_it():
    model = mm1(1.2)
    model.generator("others", rate=1)
    model.delay("walk", qt.Exponential(1))
    model.connect("others", "walk")
    found = qt.simulate(model, 5000, seed=1)
    assert (found["server"].throughput.reliable, found["walk"].L.reliable) == (False, True)


def test_w_is_unreliable_while_a_long_cable_is_still_filling():
    net = qt.Network()
    net.link("A", "B")
    net.link("A", "far", delay=1000)
    net.flow("A", "B", 3)
    net.flow("A", "far", 3)
    assert qt.simulate(net, until=300, seed=1).W.note == "it is still growing"


def test_w_is_unreliable_while_some_are_stuck_at_the_back():
    model = mm1(2, K=21)
    model.set("queue", discipline="lifo")
    found = qt.simulate(model, 5000, seed=1)
    assert found.W.high < qt.predict(model).W
    assert (found.W.reliable, found["queue"].Wq.reliable, found.L.reliable) == (False, False, True)


def test_a_server_never_seen_idle_is_not_certainly_always_busy():
    found = qt.simulate(mm1(1.5, K=35), 3000, seed=1)["server"].utilisation
    assert found.mean == pytest.approx(1, abs=1e-12)
    assert 0.98 < found.low < qt.theory.mm1k(1.5, 1, 35).utilisation


def test_runs_that_all_count_alike_still_allow_for_a_part_of_a_count():
    model = mm1(0.5)
    model.generator("ticks", interarrival=qt.Fixed(7))
    model.delay("walk", 3)
    model.connect("ticks", "walk")
    found = qt.simulate(model, until=2000, seed=1)["walk"]
    assert found.throughput.low < 1 / 7 < found.throughput.high
    assert found.L.low < 3 / 7 < found.L.high


def test_no_drops_seen_is_an_upper_bound():
    found = qt.simulate(mm1(0.5, K=25), 2000, seed=1).blocking
    assert (found.mean, found.low, found.reliable) == (0, 0, False)
    assert 3 / 18_000 <= found.high < 1e-3


def test_the_bound_on_rare_drops_covers_the_truth():
    found, truth = estimates(mm1(0.5, K=10), 1000, 60, "blocking"), qt.theory.mm1k(0.5, 1, 10).blocking
    assert not any(e.reliable for e in found)
    assert sum(e.low <= truth <= e.high for e in found) >= 54


def test_a_queue_that_cannot_drop_has_no_blocking_for_certain():
    assert qt.simulate(mm1(0.5), 1000, seed=1).blocking == qt.Estimate(0, 0, 0, True)


def test_a_far_percentile_needs_longer_runs_than_the_median():
    found = qt.simulate(mm1(0.9), 20_000, seed=1)
    assert (found.percentile(50).reliable, found.percentile(99.5).reliable) == (True, False)


@pytest.mark.parametrize(
    ("model", "options", "note"),
    [
        (mm1(0.5), {"replications": 1}, "single run"),
        (mm1(0.5), {"replications": 3}, "5 runs or more"),
        (mm1(0.1), {"customers": 100}, "too short"),
        (mm1(0.1, service=stats.pareto(1.5)), {}, "infinite variance"),
        (mm1(0.5, service=stats.lognorm(1.5, scale=math.exp(-1.125))), {}, "rare long times"),
        (mm1(0.5, service=qt.Replay([1, 2] * 3000)), {}, "replays the same times"),
        (mm1(1e3, K=4), {}, "too few were served"),
        (mm1(1e-12), {}, "clock is too coarse"),
    ],
)
def test_each_doubt_is_put_into_words(model, options, note):
    found = qt.simulate(model, **{"customers": 5000, "seed": 1, **options}).W
    assert not found.reliable
    assert note in found.note and note in repr(found)


def with_a_side_branch(share, service=None, load=0.3, delay=None):
    """M/M/1 at ρ = 0.5, with a share of the arrivals sent to another server, or to a delay."""
    model = qt.Model()
    model.generator("arrivals", rate=1)
    model.router("split", policy="weighted")
    model.queue("queue")
    model.server("server", rate=2)
    model.connect("arrivals", "split")
    model.connect("split", "queue", "server", weight=1 - share)
    if delay is None:
        model.queue("side")
        model.server("rare", service=service)
        model.set("rare", rate=share / load)
        model.connect("split", "side", "rare", weight=share)
    else:
        model.delay("rare", delay)
        model.connect("split", "rare", weight=share)
    return model


@pytest.mark.parametrize(
    ("model", "customers"),
    [
        (with_a_side_branch(0.002, stats.lognorm(1.5)), 100_000),
        (with_a_side_branch(0.05, qt.Empirical([1] * 99 + [100])), 30_000),
        (with_a_side_branch(1e-5, delay=1000), 100_000),
        (with_a_side_branch(0.02, delay=stats.lognorm(2)), 30_000),
    ],
)
def test_a_slow_part_that_few_reach_makes_the_whole_unreliable_but_not_its_neighbour(model, customers):
    for seed in range(5):
        found = qt.simulate(model, customers, seed=seed)
        assert not found.W.reliable and found["queue"].W.reliable
    assert "'rare'" in found.W.note


def test_a_quick_part_that_few_reach_does_no_harm():
    model = with_a_side_branch(0.002, qt.Exponential(1), load=0.001)
    trusted, truth = [e for e in estimates(model, 5000, 100) if e.reliable], qt.predict(model).W
    assert len(trusted) >= 90 and np.mean([e.low <= truth <= e.high for e in trusted]) >= 0.87


def with_a_rare_class(discipline):
    model = qt.Model.single_queue(0.495, 1)
    model.generator("rare", rate=0.005, priority=1)
    model.connect("rare", "queue")
    model.set("queue", discipline=discipline)
    return model


def test_a_class_is_judged_by_its_own_customers():
    result = qt.simulate(with_a_rare_class("priority"), 4000, seed=1)
    assert result.W.reliable and result["arrivals"].W.reliable
    assert not result["rare"].W.reliable and result["rare"].W.note == "too few came from 'rare'"


def test_reliable_intervals_cover_a_class_of_one_per_cent():
    results = [qt.simulate(with_a_rare_class("fifo"), 52_000, 5, seed) for seed in range(30)]
    found = [result["rare"].Wq for result in results if result["rare"].Wq.reliable]
    assert len(found) > 25 and sum(not e.low <= 1 <= e.high for e in found) <= 5  # Over 5: one time in 300.


def test_a_class_that_has_not_had_to_wait_is_not_sure_of_that():
    model = with_a_rare_class("preemptive")
    model.set("arrivals", rate=0.001)
    model.set("server", service={"rare": qt.Fixed(1e-4), "arrivals": qt.Exponential(1)})
    found = qt.simulate(model, 1000, seed=1)["rare"].Wq
    assert found.mean == 0 and not found.reliable
