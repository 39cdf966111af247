"""Where the arrivals are replayed, a replayed time belongs to its customer."""

import numpy as np
import pytest

import qteach as qt

GAPS, SERVICES = [1, 1, 8], [5, 100, 1]


def log(gaps=GAPS, services=SERVICES, count=1, **queue):
    model = qt.Model()
    model.generator("door", interarrival=qt.Replay(gaps))
    model.queue("line", **queue)
    model.server("desk", service=qt.Replay(services), count=count)
    model.connect("door", "line", "desk")
    return model


def two_desks():
    model = log()
    model.server("second", service=model["desk"].time)
    model.connect("line", "second")
    return model


def after_a_walk(walk):
    model = qt.Model()
    model.generator("door", interarrival=qt.Replay(GAPS))
    model.delay("walk", walk)
    model.queue("line")
    model.server("desk", service=qt.Replay(SERVICES))
    model.connect("door", "walk", "line", "desk")
    return model


def stays(sim, component):
    """For how long each entity was at a component, by its row."""
    visits = sim.records().query("component == @component")
    return dict(zip(visits.entity - 1, visits.left - visits.arrived, strict=True))


def test_the_time_of_one_who_is_refused_goes_unused():
    result = qt.simulate(log([1, 1, 20], [10, 100, 1], waiting_places=0))
    assert result.W.mean == 5.5


@pytest.mark.parametrize("model", [log(discipline="lifo"), two_desks(), after_a_walk(qt.Exponential(0.1))])
def test_overtaking_moves_no_time(model):
    for seed in range(5):
        sim = qt.Simulation(model, seed=seed, record=True)
        sim.run()
        found = stays(sim, "desk") | (stays(sim, "second") if "second" in model.components else {})
        assert found == pytest.approx(dict(enumerate(SERVICES)))


def test_everyone_gets_their_own_time_under_any_options_and_edits():
    rng = np.random.default_rng(1)
    for _ in range(60):
        services, walks = rng.uniform(1, 9, (2, 12))
        model = log(rng.uniform(0, 2, 12), services, count=rng.integers(1, 4))
        model.delay("walk", qt.Replay(walks))
        model.connect("desk", "walk")
        sim = qt.Simulation(model, seed=1, record=True)
        for until in (0, 4, 8):
            sim.run(until=until)
            sim.set(
                "line",
                waiting_places=rng.choice([None, 1, 6]),
                discipline=rng.choice(["fifo", "lifo", "random", "sjf"]),
                patience=rng.choice([None, qt.Exponential(0.2)]),
            )
        sim.run()
        for component, column in [("desk", services), ("walk", walks)]:
            found = stays(sim, component)
            assert len(found) == sim.completed > 0
            assert list(found.values()) == pytest.approx(column[list(found)])


def test_patience_is_a_column_too():
    model = log([1, 1, 1, 1], [50, 1, 1, 1], waiting_places=1, patience=qt.Replay([9, 1.5, 30, 4]))
    sim = qt.Simulation(model, record=True)
    sim.run()
    found = stays(sim, "line")
    assert (found[1], found[3]) == (1.5, 4)  # The one between them is refused.


def test_the_rows_of_two_generators_are_in_order_of_arrival_unless_each_has_its_own():
    model = log([1, 10], [1, 2, 3])
    model.generator("side door", interarrival=qt.Replay([5]))
    model.connect("side door", "line")
    assert qt.simulate(model)["side door"].W.mean == 2
    model.set("desk", service={"door": qt.Replay([1, 2]), "side door": qt.Replay([3])})
    result = qt.simulate(model)
    assert (result["door"].W.mean, result["side door"].W.mean) == (1.5, 3)


def test_a_column_that_is_given_in_mid_run_goes_on_at_the_row_that_has_been_reached():
    sim = qt.Simulation(log([1, 10, 10], [1, 1, 1]), record=True)
    sim.run(until=5)
    sim.set("desk", service=qt.Replay([9, 2, 9]))
    sim.run(until=15)
    sim.set("door", size=qt.Replay([9, 9, 3]))
    sim.set("desk", speed=1)
    sim.run()
    assert stays(sim, "desk") == {0: 1, 1: 2, 2: 3}


@pytest.mark.parametrize("reader", [qt.simulate, qt.Simulation, qt.predict, qt.Lab])
def test_columns_of_two_lengths_are_refused(reader):
    with pytest.raises(ValueError, match="service has 3 values for 2 replayed arrivals.*start="):
        reader(log(gaps=qt.gaps([1, 2, 10], unit="s")))


def test_so_are_sizes_of_another_length_and_arrivals_that_have_no_row():
    model = log()
    model.set("door", size=qt.Replay([1, 2]))
    with pytest.raises(ValueError, match="size has 2 values for 3"):
        qt.simulate(model)
    model = log()
    model.generator("walk-ins", rate=1)
    model.connect("walk-ins", "line")
    with pytest.raises(ValueError, match="no row for the arrivals of 'walk-ins'"):
        qt.simulate(model)


def test_new_gaps_must_wait_until_those_of_the_old_have_left():
    sim = qt.Simulation(log())
    sim.run(until=3)
    assert not sim.fits(log(gaps=[2, 2, 2])) and sim.fits(log(count=2))
    with pytest.raises(ValueError, match="customers inside who are no rows"):
        sim.set("door", interarrival=qt.Replay([2, 2, 2]))
    sim.run()
    sim.set("door", interarrival=qt.Replay([2, 2, 2]))
    sim.run()
    assert (sim.completed, sim.now) == (6, 107 + 2 + 106)


def test_patience_that_must_run_out_is_refused_and_the_run_goes_on():
    sim = qt.Simulation(qt.Model.single_queue(2, 1), seed=1)
    sim.run(until=10)
    with pytest.raises(ValueError, match="patience would run out"):
        sim.set("queue", patience=qt.Replay([1]))
    sim.run(until=20)
    assert sim.model["queue"].patience is None and sim.dropped == 0
