"""One server and finite room: every way through it gives the same times and the same totals."""

import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import qteach as qt
from qteach.engine.arrays import lockstep
from qteach.engine.arrays.finite import FiniteRecursion
from qteach.engine.arrays.lanes import MOST_ROOM, Lanes, lone_station
from qteach.engine.arrays.recursions import Recursion
from qteach.engine.randomness import Variates
from qteach.experiments.runs import lane_groups
from qteach.experiments.runs.replication import finish, replicate
from qteach.experiments.simulate import make_plan, work

COUNTS = ("generated", "dropped", "offered", "refused", "served", "completed")


def station(seed):
    rng = random.Random(seed)
    model = qt.Model()
    model.generator("in", interarrival=qt.Gamma(rng.choice([0.02, 0.6, 1.05, 30]), rng.choice([0.3, 1])))
    model.queue("line", rng.choice([0, 1, 4, 30, MOST_ROOM - 1]))
    model.server("desk", service=qt.Gamma(1, rng.choice([0, 0.5, 1])))
    model.connect("in", "line", "desk")
    if rng.random() < 0.5:
        model.sink("out")
        model.connect("desk", "out")
    return model.checked()


@pytest.mark.parametrize("room", [1, 2, 7, 100, 10_000])
@pytest.mark.parametrize("gap", [0.1, 1, 5])
def test_a_finite_line_gives_the_times_of_the_general_recursion_even_when_they_tie(room, gap):
    rng = np.random.default_rng(room)
    arrivals = rng.poisson(3 * gap, 600).cumsum().astype(float)
    services = qt.Replay(rng.poisson(3, 600).tolist())
    lines = [(line, Variates(services, rng, "")) for line in (FiniteRecursion(room), Recursion(1, room - 1))]
    for part in np.split(arrivals, [0, 1, 3, 3, 200, 210]):
        quick, general = (line.serve(part, times) for line, times in lines)
        for one, other in zip(quick, general, strict=True):
            assert np.array_equal(one, other)


@pytest.mark.parametrize("seed", range(5))
def test_lock_step_agrees_with_one_by_one_to_the_last_bit(seed, monkeypatch):
    def completions(fewest_lanes):
        monkeypatch.setattr(lockstep, "FEWEST_LANES", fewest_lanes)
        rng, found = random.Random(seed), []
        stations = [lone_station(station(10 * seed + i)) for i in range(4)]
        groups = [Lanes(one, [(seed, i) for i in range(rng.randint(1, 3))]) for one in stations]
        for _ in range(4):
            arrivals = [rng.choice([1, 40, lockstep.STEPS, lockstep.STEPS + 77]) for _ in groups]
            stretches = finish(lockstep.serve(groups, arrivals), lambda _: None)
            for lanes, stretch, count in zip(groups, stretches, arrivals, strict=True):
                visits = lanes.count(stretch, np.array([lanes.generated + count])).visits
                found.append(stretch.is_admitted.tolist())
                found += [visits.completions(lane).time.tolist() for lane in range(lanes.size)]
        return found

    assert completions(0) == completions(1000)


@pytest.mark.parametrize("seed", range(30))
def test_lanes_keep_what_a_run_of_its_own_keeps(seed):
    rng = random.Random(seed)
    customers, warm_up = rng.choice([1, 7, 150, 2501]), rng.choice([0, 0.1, 0.9])
    plan = make_plan(station(seed), customers, 3, seed, warmup_fraction=warm_up)
    [lanes] = finish(lane_groups.run_in_lanes([plan], piece=rng.choice([90, 700])))
    for index, lane in enumerate(lanes):
        own = finish(replicate(plan, index, 1000))
        assert lane.batches.keys() >= own.batches.keys()
        for counter, values in lane.batches.items():
            expected = own.batches.get(counter, np.zeros(len(values)))
            if counter[1] in COUNTS:
                assert np.array_equal(values, expected), counter
            else:
                assert np.allclose(values, expected, rtol=1e-9, atol=1e-8), counter
        assert np.array_equal(lane.sample.sojourns, own.sample.sojourns)
        assert np.array_equal(lane.sample.waits, own.sample.waits)


def test_a_sweep_in_lock_step_agrees_with_the_event_engine():
    fast, events = (
        qt.sweep(station, range(8), 600, 5, seed=3, engine=engine) for engine in ("arrays", "events")
    )
    for one, other in zip(fast, events, strict=True):
        for (*address, found), (*_, expected) in zip(one.rows(), other.rows(), strict=True):
            assert found.mean == pytest.approx(expected.mean, rel=1e-8, abs=1e-10, nan_ok=True), address


def test_a_figure_does_not_depend_on_its_company(monkeypatch):
    def build(K):
        return qt.Model.single_queue(9, 10, K=K)

    monkeypatch.setattr(lane_groups, "MOST_GROUPS", 6)
    rooms, seen = [1, 2, 3, 5, None, 8, MOST_ROOM + 1, 13], []
    together = qt.sweep(build, rooms, 9000, 12, seed=1, progress=seen.append)
    assert seen == sorted(seen) and seen[-1] == 1
    with ThreadPoolExecutor(2) as executor:
        apart = qt.sweep(build, rooms, 9000, 12, seed=1, executor=executor)
    assert together.to_frame().equals(apart.to_frame())
    assert together[3].percentile(90) == finish(work(make_plan(build(5), 9000, 12, 1))).percentile(90)


def test_an_interrupt_stops_a_long_sweep():
    def interrupt(done):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        qt.sweep(station, range(20), 10**6, progress=interrupt)


def test_lanes_take_only_what_they_recognise():
    two_classes = qt.Model.single_queue(9, 10, K=5)
    two_classes.generator("more", rate=1)
    two_classes.connect("more", "queue")
    resampled = qt.Model.single_queue(9, 10, K=5)
    resampled.set("server", service=qt.Empirical([0.05, 0.1]))
    others = [qt.Model.single_queue(9, 10), qt.Model.single_queue(9, 5, c=2, K=5), two_classes, resampled]
    assert not any(lone_station(model.checked()) for model in others)
    assert lone_station(qt.Model.single_queue(9, 10, K=5).checked()).room == 5
