"""Leaving, schedules, populations and holding, event by event: worked out on paper, and beside Ciw."""

import math

import ciw
import numpy as np
import pytest

import qteach as qt
from qteach.model.kinds.rules import DISCIPLINES


def desk(arrivals, service, count=1, **queue):
    """Arrivals at these times, at one station."""
    model = qt.Model()
    model.generator("in", interarrival=qt.Replay(np.diff(arrivals, prepend=0)))
    model.queue("line", **queue)
    model.server("desk", service=service, count=count)
    model.connect("in", "line", "desk")
    return model


def then(model, service, count=1, before="desk", name="ward", **queue):
    model.queue(f"to {name}", **queue)
    model.server(name, service=service, count=count)
    model.connect(before, f"to {name}", name)
    return model


def ran(model, until=1e4):
    sim = qt.Simulation(model, 1, record=True)
    sim.run(until)
    return sim


def exits(sim):
    """When each entity left the model, negated if it was dropped."""
    last = sim.records().groupby("entity").last()
    return np.where(last.outcome == "dropped", -last.left, last.left).tolist()


# Leaving.


def test_patience_runs_out_only_before_service():
    sim = ran(desk([1, 2, 4], qt.Fixed(5), patience=qt.Fixed(3)))
    assert exits(sim) == [6, -5, 11]
    assert sim.dropped_by_cause == {"buffer": 0, "abandoned": 1}


def test_one_whose_turn_comes_at_the_last_instant_is_served():
    assert exits(ran(desk([1, 2], qt.Fixed(5), patience=qt.Fixed(4)))) == [6, 11]


@pytest.mark.parametrize(
    "discipline", [*(name for name in DISCIPLINES if name not in ("ps", "las")), lambda line, _: line[0]]
)
def test_under_every_discipline_the_one_who_gives_up_is_the_one_who_goes(discipline):
    model = desk([1, 2, 3, 4], qt.Fixed(10), patience=qt.Replay([1, 50, 2, 3]), discipline=discipline)
    assert exits(ran(model)) == [11, 21, -5, -7]


def test_one_who_has_been_interrupted_does_not_give_up():
    model = desk([1, 2], qt.Replay([10, 5]), patience=qt.Fixed(1), discipline="srpt")
    assert exits(ran(model)) == [16, 7]


def test_balking_counts_those_in_service():
    sim = ran(desk([1, 2, 3, 7], qt.Fixed(5), balking=lambda n: n >= 2))
    assert exits(sim) == [6, 11, -3, 16]
    assert sim.dropped_by_cause == {"buffer": 0, "balked": 1}


@pytest.mark.parametrize(
    ("options", "left"),
    [({"waiting_places": 0}, 13), ({"balking": lambda n: n}, 13), ({"patience": qt.Fixed(1)}, 11)],
)
def test_the_lost_take_their_link_and_have_not_left(options, left):
    model = desk([1, 2], qt.Fixed(5), **options)
    model.delay("later", 3)
    model.connect("line", "later", "line", when="lost")
    sim = ran(model, 4)
    assert (sim.dropped, sim.inside, sim["later"].inside) == (0, 2, 1)
    sim.run()
    assert exits(sim) == [6, left]


def test_one_who_gives_up_may_go_straight_to_the_back_of_a_line():
    model = desk([1, 2, 3.5], qt.Fixed(5), patience=qt.Fixed(3))
    model.connect("line", "line", when="lost")
    assert exits(ran(model)) == [6, 16, 11]


def test_retries_that_get_out_of_hand_end_the_run(monkeypatch):
    monkeypatch.setattr("qteach.engine.features.lost_links.FREE_RETRIES", 0)
    model = desk([1, 2], qt.Fixed(50), waiting_places=0)
    model.delay("later", 0.01)
    model.connect("line", "later", "line", when="lost")
    with pytest.raises(ValueError, match="over 1,000 times for each arrival"):
        qt.Simulation(model).run()


def test_patience_can_be_given_changed_and_taken_away_in_mid_run():
    sim = ran(desk([1, 2, 9], qt.Fixed(20)), 4)
    sim.set("line", patience=qt.Fixed(2))
    sim.run(5)
    sim.set("line", patience=qt.Fixed(4))  # Half of it was left.
    sim.run(10)
    sim.set("line", patience=None)
    sim.run()
    assert exits(sim) == [21, -7, 41]


# Schedules.


def test_a_server_that_goes_off_duty_first_finishes_its_customer():
    staff = qt.Schedule({0: 2, 3: 0, 20: 1})
    sim = ran(desk([1, 2, 4, 5], qt.Fixed(5), staff), 40)
    assert exits(sim) == [6, 7, 25, 30]
    assert sim.totals()["desk", "duty area"] == 2 * 3 + 3 + 4 + 20


def test_a_server_that_is_going_off_duty_is_not_taken_over_by_the_urgent():
    model = desk([0, 0], qt.Replay([10, 11, 50, 50]), qt.Schedule({0: 2, 5: 1}), discipline="preemptive")
    model.generator("urgent", interarrival=qt.Replay([6, 1]), priority=1)
    model.connect("urgent", "line")
    assert exits(ran(model)) == [10, 111, 56, 106]


def test_a_value_holds_from_its_own_time():
    assert exits(ran(desk([1, 2], qt.Fixed(5), qt.Schedule({0: 1, 6: 0, 8: 1})))) == [6, 13]


def test_sharing_stands_still_while_nobody_is_on_duty():
    model = desk([1, 1], qt.Fixed(2), qt.Schedule({0: 1, 3: 0, 10: 2}), discipline="ps")
    assert exits(ran(model)) == [11, 11]


def test_a_scheduled_rate_gives_poisson_counts_in_every_period():
    model = qt.Model()
    model.generator("in", rate=qt.Schedule({0: 4, 1: 0, 2: 0.5, 4: 9}, period=5))
    times = ran(model, 5 * 2000).records().arrived
    for start, end, mean in [(0, 1, 4), (1, 2, 0), (2, 4, 1), (4, 5, 9)]:
        counts = np.bincount((times[(times % 5).between(start, end)] // 5).astype(int), minlength=2000)
        assert counts.mean() == pytest.approx(mean, abs=5 * math.sqrt(mean / 2000))
        assert counts.var() == pytest.approx(mean, abs=5 * math.sqrt((mean + 2 * mean**2) / 2000))


def test_a_schedule_given_in_mid_run_is_read_by_the_clock():
    sim = ran(desk([1, 2, 3], qt.Fixed(5)), 4)
    sim.set("desk", count=qt.Schedule({0: 3, 2: 0, 10: 1}))
    sim.run(11)
    sim.set("desk", count=2)
    sim.run()
    assert exits(sim) == [6, 15, 16]


# Populations.


def club(count, think, **queue):
    model = qt.Model()
    model.population("users", count, think)
    return then(model, qt.Fixed(1), before="users", **queue)


def test_a_member_thinks_again_after_completing_or_being_dropped():
    assert exits(ran(club(2, qt.Fixed(3), waiting_places=0), 8.5)) == [4, -3, 7, 8]


def test_the_number_of_members_can_change_in_mid_run():
    sim = qt.Simulation(club(10, 2), 1)
    for count in (3, 30, 1):
        sim.set("users", count=count)
        sim.run(sim.now + 100)
        assert sim.inside + sim["users"].thinking == count


# Holding.

HOLD = {"waiting_places": 0, "when_full": "hold"}


def test_a_held_customer_stalls_its_server_and_counts_there():
    sim = ran(then(desk([1, 1, 1], qt.Fixed(1)), qt.Fixed(5), **HOLD), 5)
    assert [sim[name].inside for name in ("line", "desk", "to ward", "ward")] == [1, 1, 0, 1]
    sim.run()
    assert exits(sim) == [7, 12, 17]
    at_desk = sim.records().query("component == 'desk'")
    assert (at_desk.arrived.tolist(), at_desk.left.tolist()) == ([1, 2, 7], [2, 7, 12])
    assert sim.totals()["desk", "stalled area"] == 8


def test_those_held_enter_in_the_order_in_which_they_were_held():
    assert exits(ran(then(desk([1, 1, 1], qt.Replay([1, 4, 2]), 3), qt.Fixed(5), **HOLD))) == [7, 17, 12]


@pytest.mark.parametrize("policy", ["random", "wrr", None])
def test_a_router_passes_the_hold_back_and_a_delay_holds_too(policy):
    model = desk([1, 1, 1], qt.Fixed(1))
    model.router("way", policy) if policy else model.delay("way", 0)
    model.connect("desk", "way")
    assert exits(ran(then(model, qt.Fixed(5), before="way", **HOLD))) == [7, 12, 17]


def test_a_generator_cannot_hold():
    with pytest.warns(UserWarning, match="no server or delay before it could hold"):
        assert exits(ran(desk([1, 2], qt.Fixed(5), **HOLD))) == [6, -2]


def test_one_who_gives_up_makes_room_for_one_who_is_held():
    model = then(desk([1, 1, 1], qt.Fixed(1)), qt.Fixed(9), waiting_places=1, when_full="hold")
    model.set("to ward", patience=qt.Fixed(5))
    assert exits(ran(model)) == [11, -8, 20]


def ring(**queue):
    model = then(desk([1, 2.5], qt.Fixed(1), **HOLD), qt.Fixed(3), **(HOLD | queue))
    model.connect("ward", "line")
    return model


def test_a_deadlock_is_told_with_its_loop_and_can_be_mended():
    sim = qt.Simulation(ring())
    for _ in range(2):
        with pytest.raises(
            ValueError,
            match="Deadlock at time 5, in the loop .*'line' → 'to ward'",
        ):
            sim.run(100)
    assert (sim.now, sim.generated, sim.inside) == (5, 2, 2)
    sim.set("line", waiting_places=1)
    sim.run(100)
    assert sim["ward"].served > 30


def test_it_is_no_deadlock_if_another_server_is_still_to_come():
    model = ring()
    model.set("ward", count=qt.Schedule({0: 1, 50: 2}))
    assert ran(model, 100)["ward"].served > 10


# Beside Ciw, on the same arrivals, services and patience.

COUNT = 400


class ByCustomer(ciw.dists.Distribution):
    def __init__(self, values):
        self.values = values

    def sample(self, t=None, ind=None):
        return float(self.values[ind.id_number - 1])


def ciw_exits(times, **network):
    gaps = ciw.dists.Sequential([*np.diff(times, prepend=0).tolist(), 1e9])
    nodes = len(network["number_of_servers"])
    sim = ciw.Simulation(ciw.create_network(arrival_distributions=[gaps, *[None] * (nodes - 1)], **network))
    sim.simulate_until_max_time(1e4)
    records = sorted(sim.get_all_records(), key=lambda one: one.exit_date)
    last = {one.id_number: one.exit_date * (1 if one.record_type == "service" else -1) for one in records}
    return [last[number] for number in sorted(last)]


def trace(seed, load):
    rng = np.random.default_rng(seed)
    return rng.exponential(1 / load, COUNT).cumsum(), *rng.exponential(1, (2, COUNT))


@pytest.mark.parametrize("count", [1, 4])
def test_abandonment_agrees_with_ciw(count):
    times, services, patience = trace(count, 1.1 * count)
    ours = exits(ran(desk(times, qt.Replay(services), count, patience=qt.Replay(patience))))
    options = {"service_distributions": [ByCustomer(services)], "number_of_servers": [count]}
    assert ours == pytest.approx(
        ciw_exits(times, reneging_time_distributions=[ByCustomer(patience)], **options)
    )
    assert sum(time < 0 for time in ours) > 50


def test_shifts_agree_with_ciw():
    """In Ciw a whole new crew comes at each change, which here is a server component for each shift."""
    times, services, _ = trace(5, 1.5)
    model = desk(times, qt.Fixed(1), qt.Schedule({0: 2, 20: 0}, period=60))
    model.server("late", speed=1, count=qt.Schedule({0: 0, 20: 3, 50: 0}, period=60))
    model.connect("line", "late")
    model.set("desk", speed=1)
    model.set("in", size=qt.Replay(services))
    shifts = ciw.Schedule([2, 3, 0], [20, 50, 60])
    theirs = ciw_exits(times, service_distributions=[ByCustomer(services)], number_of_servers=[shifts])
    assert exits(ran(model)) == pytest.approx(theirs)


@pytest.mark.parametrize(("count", "places"), [(1, 0), (1, 2), (3, 1)])
def test_blocking_agrees_with_ciw(count, places):
    times, sizes, _ = trace(places, 0.7 * count)
    model = desk(times, qt.Fixed(1), count)
    for before, name, speed in [("desk", "ward", 1.2), ("ward", "home", 0.9)]:
        then(model, qt.Fixed(1), count, before, name, waiting_places=places, when_full="hold")
        model.set(name, speed=speed)
    model.set("desk", speed=1)
    model.set("in", size=qt.Replay(sizes))
    theirs = ciw_exits(
        times,
        service_distributions=[ByCustomer(sizes / speed) for speed in (1, 1.2, 0.9)],
        number_of_servers=[count] * 3,
        queue_capacities=[math.inf, places, places],
        routing=np.eye(3, k=1).tolist(),
    )
    sim = ran(model)
    assert exits(sim) == pytest.approx(theirs)
    assert sim.totals()["desk", "stalled area"] > 50
