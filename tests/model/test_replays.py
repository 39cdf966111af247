"""A replayed server can give a customer someone else's time. Whoever runs such a model is told."""

import warnings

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


@pytest.mark.parametrize("reader", [qt.simulate, qt.Simulation, qt.Lab])
@pytest.mark.parametrize(
    ("model", "remedy"),
    [
        (log(waiting_places=0), "waiting_places=None"),
        (log(discipline="lifo"), "discipline='fifo'"),
        (two_desks(), "one server with count="),
        (log(gaps=qt.gaps([1, 2, 10], unit="s")), "3 times for 2 arrivals.*start="),
        (after_a_walk(qt.Exponential(1)), "overtake each other at 'walk'"),
    ],
)
def test_rows_that_can_slip_get_one_warning_with_its_remedy(reader, model, remedy):
    with pytest.warns(UserWarning, match=remedy) as caught:
        reader(model)
    assert [one.filename for one in caught if one.category is UserWarning] == [__file__]


def test_times_are_still_handed_out_in_order_of_service():
    with pytest.warns(UserWarning):
        assert qt.simulate(log(waiting_places=0)).W.mean == 52.5


def test_a_change_in_mid_run_warns_too():
    sim = qt.Simulation(log())
    with pytest.warns(UserWarning, match="can slip"):
        sim.set("line", discipline="random")


def test_where_there_is_no_warning_everyone_gets_their_own_time():
    rng, quiet = np.random.default_rng(1), 0
    for _ in range(200):
        services = rng.uniform(1, 9, 8)
        queue = {"waiting_places": rng.choice([None, 1, 6]), "discipline": rng.choice(["fifo", "lifo"])}
        model = log(rng.uniform(0, 2, 8), services, count=rng.integers(1, 4), **queue)
        with warnings.catch_warnings(record=True, action="always") as caught:
            sim = qt.Simulation(model, seed=1, record=True)
        if not caught:
            quiet += 1
            sim.run()
            visits = sim.records().query("component == 'desk'").sort_values("entity")
            assert (visits.left - visits.arrived).tolist() == pytest.approx(services)
    assert quiet > 30
