"""The rules of a live run, on models simple enough to follow by hand."""

import math

import ciw
import numpy as np
import pytest

import qteach as qt
from qteach.engine import assembly


def station(gaps, service, places=None, count=1, discipline="fifo"):
    model = qt.Model()
    model.generator("arrivals", interarrival=gaps)
    model.queue("queue", places, discipline=discipline)
    model.server("server", service=service, count=count)
    model.connect("arrivals", "queue", "server")
    return model


def run(model, until=None, seed=1):
    sim = qt.Simulation(model, seed, record=True)
    sim.run(until)
    return sim


def visits(sim, component):
    table = sim.records()
    return table[table.component == component]


def test_the_first_birth_comes_one_gap_after_zero_and_until_is_included():
    sim = run(station(qt.Fixed(2), qt.Fixed(1)), until=6)
    assert visits(sim, "arrivals").arrived.tolist() == [2, 4, 6]
    assert (sim.now, sim.generated, sim.completed, sim.inside) == (6, 3, 2, 1)


@pytest.mark.parametrize(("gap", "service", "count"), [(1, 1, 1), (1, 3, 3), (0.1, 0.3, 3), (0.3, 2.1, 7)])
def test_a_departure_goes_before_an_arrival_at_the_same_instant(gap, service, count):
    sim = run(station(qt.Fixed(gap), qt.Fixed(service), places=0, count=count), until=50.05)
    assert (sim.dropped, sim.inside) == (0, count)


def test_a_step_is_one_event():
    sim = qt.Simulation(station(qt.Replay([1, 1]), qt.Fixed(1.5)))
    seen = []
    while sim.step():
        seen.append((sim.now, sim.inside))
    assert seen == [(1, 1), (2, 2), (2.5, 1), (4, 0)]


def test_records_have_a_row_for_every_visit():
    sim = run(station(qt.Replay([1, 1, 1]), qt.Fixed(4), places=1), until=6)
    assert sim.records().fillna(-1).values.tolist() == [
        [1, "arrivals", 1, 1, "left"],
        [1, "queue", 1, 1, "left"],
        [1, "server", 1, 5, "left"],
        [2, "arrivals", 2, 2, "left"],
        [2, "queue", 2, 5, "left"],
        [3, "arrivals", 3, 3, "dropped"],
        [2, "server", 5, -1, "inside"],
    ]


def test_a_drop_counts_against_the_component_that_offered_it():
    model = station(qt.Replay([1, 1, 1]), qt.Fixed(1))
    model.queue("hall", 0)
    model.server("slow", service=qt.Fixed(10))
    model.connect("server", "hall", "slow")
    sim = run(model)
    assert (sim.dropped, sim["server"].dropped, sim["arrivals"].dropped, sim["hall"].dropped) == (2, 2, 0, 0)
    assert (sim["hall"].refused, sim["hall"].offered) == (2, 3)


@pytest.mark.parametrize(("discipline", "order"), [("fifo", [1, 2, 3, 4]), ("lifo", [1, 4, 3, 2])])
def test_the_discipline_sets_the_order_of_service(discipline, order):
    sim = run(station(qt.Replay([1] * 4), qt.Fixed(9), discipline=discipline))
    assert visits(sim, "server").entity.tolist() == order


def test_the_random_discipline_favours_nobody():
    rounds = 600
    sim = run(station(qt.Replay([100, 1, 1, 1] * rounds), qt.Fixed(9), discipline="random"))
    picked = np.bincount((visits(sim, "server").entity.to_numpy()[1::4] - 1) % 4)[1:]
    assert picked == pytest.approx([rounds / 3] * 3, abs=5 * math.sqrt(rounds * 2 / 9))


def test_the_first_idle_server_in_order_of_connection_takes_the_work():
    model = station(qt.Replay([1, 1, 10, 10]), qt.Fixed(3))
    model.server("spare", service=qt.Fixed(1))
    model.connect("queue", "spare")
    assert visits(run(model), "spare").entity.tolist() == [2]


def test_a_delay_holds_everyone_at_once_and_lets_them_overtake():
    model = qt.Model()
    model.generator("arrivals", interarrival=qt.Replay([1, 1]))
    model.delay("walk", qt.Replay([5, 1]))
    model.sink("done")
    model.connect("arrivals", "walk", "done")
    assert visits(run(model), "done")[["entity", "left"]].values.tolist() == [[2, 3], [1, 6]]


def test_a_new_rate_rescales_the_pending_times():
    sim = run(station(qt.Fixed(10), qt.Fixed(8)), until=14)
    sim.set("arrivals", rate=0.2)
    sim.set("server", rate=0.5)
    sim.run(until=22)
    assert visits(sim, "arrivals").arrived.tolist() == [10, 17, 22]
    assert visits(sim, "server").left.tolist()[:2] == [15, 19]


def test_a_rate_of_zero_pauses_the_gap():
    sim = run(station(qt.Fixed(10), qt.Fixed(1)), until=4)
    sim.set("arrivals", rate=0)
    sim.run(until=100)
    sim.set("arrivals", rate=0.1)
    sim.run(until=110)
    assert visits(sim, "arrivals").arrived.tolist() == [106]


def test_a_rate_takes_hold_on_the_way_up_from_zero():
    sim = run(qt.Model.single_queue(0, 1), until=50)
    assert not sim.step()
    sim.set("arrivals", rate=100)
    sim.run(until=54)
    assert sim.generated == pytest.approx(400, abs=5 * 20)


def test_those_inside_stay_when_the_limit_is_lowered():
    sim = run(station(qt.Fixed(1), qt.Fixed(100)), until=6)
    sim.set("queue", waiting_places=2)
    sim.run(until=8)
    assert (sim.inside, sim.dropped) == (6, 2)


def test_servers_join_at_once_and_leave_when_their_work_is_done():
    sim = run(station(qt.Replay([1] * 6), qt.Fixed(10)), until=6)
    sim.set("server", count=3)
    sim.set("server", count=1)
    sim.run()
    assert visits(sim, "server").arrived.tolist() == [1, 6, 6, 16, 26, 36]


def test_a_bad_edit_changes_nothing_and_a_good_one_leaves_the_model_alone():
    model = qt.Model.single_queue(1, 2)
    sim = run(model, until=5)
    with pytest.raises(ValueError, match="count"):
        sim.set("server", rate=9, count=0)
    sim.set("arrivals", rate=3)
    assert (sim.model["server"].time.rate, model["arrivals"].time.rate) == (2, 1)


def test_a_replay_that_runs_out_anywhere_but_a_generator_is_an_error():
    with pytest.raises(ValueError, match="Server 'server' has run out.*only 2 values.*Empirical"):
        run(station(qt.Fixed(1), qt.Replay([1, 1])), until=10)


def test_changing_one_component_leaves_the_others_draws_alone():
    plain = run(qt.Model.single_queue(1, 2), until=200)
    model = qt.Model()
    model.generator("others", rate=5)
    model.generator("arrivals", rate=1, size=qt.Exponential(mean=100))
    births = visits(plain, "arrivals").arrived.tolist()
    assert visits(run(model, until=200), "arrivals").arrived.tolist() == births
    assert visits(run(model, until=200, seed=2), "arrivals").arrived.tolist() != births


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda sim: sim.run(), "never end"),
        (lambda sim: sim.run(until=1), "clock is at 5"),
        (lambda sim: sim.run(until=math.nan), "nan"),
        (lambda sim: sim.run(until=1e12), "Stop earlier"),
        (lambda sim: sim.records(), "record=True"),
        (lambda sim: qt.Simulation(sim.model, seed=-1), "seed is -1"),
        (lambda sim: qt.Simulation(qt.Network()), "NetworkSimulation"),
    ],
)
def test_bad_input_is_named(call, message):
    sim = qt.Simulation(qt.Model.single_queue(1, 2), seed=1)
    sim.run(until=5)
    with pytest.raises(ValueError, match=message):
        call(sim)


@pytest.mark.parametrize(
    ("limit", "message"), [("MAX_INSIDE", "overloaded"), ("MAX_RECORDS", "record=False")]
)
def test_memory_is_bounded_in_overload(monkeypatch, limit, message):
    monkeypatch.setattr(assembly, limit, 1000)
    sim = qt.Simulation(qt.Model.single_queue(100, 1), seed=1, record=True)
    with pytest.raises(ValueError, match=message):
        sim.run(until=1e5)
    assert sim.generated == sim.completed + sim.inside < 60_000


def test_ciw_agrees_customer_by_customer():
    class Listed(ciw.dists.Distribution):  # Ciw cannot copy its own Sequential on Python 3.14.
        def __init__(self, values):
            self.values = iter(values)

        def sample(self, t=None, ind=None):
            return next(self.values)

    rng = np.random.default_rng(1)
    gaps, services = rng.exponential(1, 2000), rng.gamma(2, 1.4, 2000)
    network = ciw.create_network(
        arrival_distributions=[Listed([*gaps.tolist(), math.inf])],
        service_distributions=[Listed(services.tolist())],
        number_of_servers=[3],
        queue_capacities=[4],
    )
    peer = ciw.Simulation(network)
    peer.simulate_until_max_time(gaps.sum() + 1000)
    theirs = sorted(peer.get_all_records())
    served = [(r.id_number, r.service_start_date, r.exit_date) for r in theirs if r.record_type == "service"]
    refused = [r.id_number for r in theirs if r.record_type == "rejection"]

    times = np.zeros(2000)  # Ciw draws a time only for those whom it serves.
    times[[number - 1 for number, _, _ in served]] = services[: len(served)]
    sim = run(station(qt.Replay(gaps), qt.Replay(times), places=4, count=3))
    assert len(refused) > 50
    assert sim.records().query("outcome == 'dropped'").entity.tolist() == refused
    np.testing.assert_allclose(visits(sim, "server")[["entity", "arrived", "left"]], served, rtol=1e-12)


@pytest.mark.parametrize("change", [{"count": 3}, {"count": 3, "service": qt.Replay([1])}])
def test_a_change_that_would_exhaust_a_replay_changes_nothing(change):
    sim = run(station(qt.Fixed(1), qt.Replay([10, 10])), until=3)
    sim.set("arrivals", rate=0)
    with pytest.raises(ValueError, match="Server 'server' would run out"):
        sim.set("server", **change)
    assert (sim.model["server"].count, sim["server"].inside, sim["queue"].inside) == (1, 1, 2)
    sim.set("server", service=qt.Fixed(10))
    sim.run()
    assert (sim.completed, sim.now) == (3, 31)
