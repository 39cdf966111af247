"""The disciplines, against worked cases, invariants, a fluid model and Ciw."""

import math

import ciw
import numpy as np
import pytest

import qteach as qt
from qteach.model.kinds.rules import DISCIPLINES

NAMES = "abc"


def last_come(waiting, rng):
    return waiting[-1]


def traced(trace, discipline, count=1, places=None, weights=(1, 1, 1)):
    """One link of speed 1. For each class, `trace` has its times of arrival and its sizes."""
    model = qt.Model()
    model.queue("queue", places, discipline=discipline)
    model.server("link", speed=1, count=count)
    model.connect("queue", "link")
    for place, (name, (times, sizes)) in enumerate(zip(NAMES, trace, strict=False)):
        gaps = qt.Replay(np.diff(times, prepend=0))
        model.generator(name, interarrival=gaps, size=qt.Replay(sizes), priority=place, weight=weights[place])
        model.connect(name, "queue")
    return model


def random_trace(seed, each=40, load=0.95):
    rng = np.random.default_rng(seed)
    means = rng.uniform(0.2, 3, 3)
    gap = means.sum() / load
    return [(rng.exponential(gap, each).cumsum(), rng.gamma(0.7, mean / 0.7, each) + 1e-3) for mean in means]


def departures(model):
    """For each class, when its customers left, in their order of arrival. It is nan for the dropped."""
    sim = qt.Simulation(model, seed=1, record=True)
    sim.run()
    visits = sim.records().groupby("entity")
    left = visits.left.last().where(visits.outcome.last() == "left")
    return [left[visits.component.first() == name].to_numpy() for name in NAMES if name in model.components]


# Class b brings jobs of 4 and 2 at the times 1 and 2. The urgent class a brings 3 and 1 at 3 and 4.
WORKED = [([3, 4], [3, 1]), ([1, 2], [4, 2])]


@pytest.mark.parametrize(
    ("discipline", "a", "b"),
    [
        ("fifo", [10, 11], [5, 7]),
        ("lifo", [9, 6], [5, 11]),
        (last_come, [9, 6], [5, 11]),
        ("priority", [8, 9], [5, 11]),
        ("preemptive", [6, 7], [9, 11]),
        ("sjf", [11, 6], [5, 8]),
        ("srpt", [11, 5], [8, 4]),
        ("round-robin", [8, 11], [5, 10]),
        ("ps", [10 + 5 / 6 + 1 / 6, 8], [10.5, 8.5]),
    ],
)
def test_a_case_of_four_jobs(discipline, a, b):
    assert np.array(departures(traced(WORKED, discipline))) == pytest.approx(np.array([a, b]))


def test_two_servers_interrupt_the_latest_of_the_lowest_class():
    a, b = departures(traced([([3], [2]), ([1, 2], [5, 5])], "preemptive", count=2))
    assert (list(a), list(b)) == ([5], [6, 9])


def test_sharing_gives_nobody_more_than_one_server():
    (a,) = departures(traced([([1, 2, 3], [4, 4, 4])], "ps", count=2))
    assert a == pytest.approx([6, 7, 8])


@pytest.mark.parametrize("seed", range(4))
def test_the_work_in_the_system_is_the_same_under_every_discipline(seed):
    trace = random_trace(seed)
    times, sizes = (np.concatenate(column) for column in zip(*trace, strict=True))
    moments = np.sort(np.random.default_rng(seed).uniform(0, times.max(), 25))
    # It is the most by which what has come since any arrival exceeds the time since then.
    work = [
        max(
            [
                0,
                *(
                    sizes[(times >= since) & (times <= now)].sum() - (now - since)
                    for since in times[times <= now]
                ),
            ]
        )
        for now in moments
    ]
    for discipline in [*DISCIPLINES, last_come]:
        sim = qt.Simulation(traced(trace, discipline, weights=(1, 2, 3)), seed)
        for now, expected in zip(moments, work, strict=True):
            sim.run(until=now)
            scheduler = sim["queue"].scheduler
            left = sum(scheduler.left_of(one, now) for one in [*scheduler.line, *scheduler.serving])
            assert left == pytest.approx(expected, abs=1e-9), discipline
            assert sim.totals()["link", "busy area"] == pytest.approx(sizes[times <= now].sum() - expected)


@pytest.mark.parametrize("discipline", [name for name in DISCIPLINES if name not in ("lifo", "random")])
def test_drawn_times_also_go_to_the_same_customers_as_under_fifo(discipline):
    def busy(discipline):
        model = qt.Model.single_queue(lam=0.5, mu=1)
        model.generator("more", rate=0.4, priority=1)
        model.connect("more", "queue")
        model.set("queue", discipline=discipline)
        sim = qt.Simulation(model, seed=3)
        return [sim.run(until=now) or sim.totals()["server", "busy area"] for now in range(50, 400, 50)]

    assert busy(discipline) == pytest.approx(busy("fifo"))


@pytest.mark.parametrize("seed", range(6))
def test_no_discipline_has_finished_more_than_srpt_at_any_moment(seed):
    trace = random_trace(seed)
    best = np.sort(np.concatenate(departures(traced(trace, "srpt"))))
    for discipline in [*DISCIPLINES, last_come]:
        assert (best <= np.sort(np.concatenate(departures(traced(trace, discipline)))) + 1e-9).all(), (
            discipline
        )


def bit_by_bit(trace, weights):
    """When each packet would be done if the classes' first packets shared the link by weight."""
    coming = sorted((t, k, size) for k, flow in enumerate(trace) for t, size in zip(*flow, strict=True))
    lines, done, now = [[] for _ in trace], [[] for _ in trace], 0.0
    while coming or any(lines):
        rates = {k: weights[k] for k, line in enumerate(lines) if line}
        rates = {k: weight / sum(rates.values()) for k, weight in rates.items()}
        until_done, first = min(((lines[k][0] / rate, k) for k, rate in rates.items()), default=(math.inf, 0))
        step = min(until_done, coming[0][0] - now if coming else math.inf)
        now += step
        for k, rate in rates.items():
            lines[k][0] -= rate * step
        if step == until_done:
            lines[first].pop(0)
            done[first].append(now)
        else:
            _, k, size = coming.pop(0)
            lines[k].append(size)
    return done


@pytest.mark.parametrize("seed", range(12))
def test_wfq_is_never_more_than_one_longest_packet_behind_sharing_bit_by_bit(seed):
    trace, weights = random_trace(seed, 80, load=[0.8, 1.5][seed % 2]), (1, 5, 0.3)
    longest = max(sizes.max() for _, sizes in trace)

    def lateness(discipline):
        real = np.concatenate(departures(traced(trace, discipline, weights=weights)))
        return (real - np.concatenate(bit_by_bit(trace, weights))).max()

    assert lateness("wfq") <= longest + 1e-9
    if seed % 2:
        assert lateness("fifo") > longest


@pytest.mark.parametrize("seed", range(5))
def test_backlogged_flows_share_a_wfq_link_by_weight_whatever_their_sizes(seed):
    rng = np.random.default_rng(seed)
    weights, means = rng.uniform(0.5, 4, 3), rng.permutation([0.1, 0.6, 3])
    trace = [(np.zeros(n := int(400 / mean)), rng.uniform(0.5, 1.5, n) * mean) for mean in means]
    sim = qt.Simulation(traced(trace, "wfq", weights=weights))
    sim.run(until=300)
    work = [sim.totals()[name, "class work"] for name in NAMES]
    assert work == pytest.approx(300 * weights / weights.sum(), abs=2 * 4.5)  # Two longest packets.


@pytest.mark.parametrize(("count", "places"), [(1, None), (3, None), (2, 4)])
@pytest.mark.parametrize("discipline", ["priority", "preemptive"])
def test_priorities_agree_with_ciw_customer_by_customer(discipline, count, places):
    trace = random_trace(count, each=150, load=0.95 * count)

    class OwnTime(ciw.dists.Distribution):
        def __init__(self, times, sizes):
            self.times, self.sizes = times, sizes

        def sample(self, t=None, ind=None):
            return float(self.sizes[np.abs(self.times - ind.arrival_date).argmin()])

    gaps = [ciw.dists.Sequential([*np.diff(times, prepend=0).tolist(), 1e9]) for times, _ in trace]
    ranks = {name: place for place, name in enumerate(NAMES)}
    network = ciw.create_network(
        arrival_distributions={name: [one] for name, one in zip(NAMES, gaps, strict=True)},
        service_distributions={name: [OwnTime(*flow)] for name, flow in zip(NAMES, trace, strict=True)},
        number_of_servers=[count],
        queue_capacities=[math.inf if places is None else places],
        priority_classes=(ranks, ["resume" if discipline == "preemptive" else False]),
    )
    theirs = ciw.Simulation(network)
    theirs.simulate_until_max_time(1e8)
    records = sorted(theirs.get_all_records(only=["service", "rejection"]), key=lambda one: one.arrival_date)
    for name, ours in zip(NAMES, departures(traced(trace, discipline, count, places)), strict=True):
        own = [one for one in records if one.customer_class == name]
        left = [one.exit_date if one.record_type == "service" else math.nan for one in own]
        assert ours == pytest.approx(left, nan_ok=True)


@pytest.mark.parametrize("discipline", DISCIPLINES)
def test_a_class_fills_only_its_own_places(discipline):
    flood = [([5.5, 5.6, 5.7], [1, 1, 1]), (np.arange(1, 6), [50] * 5)]
    a, b = departures(traced(flood, discipline, places={"a": 2, "b": 1}))
    assert np.isfinite(a[:2]).all() and np.isfinite(b).tolist() == [True, True, False, False, False]
    first_takes_no_place = discipline in ("preemptive", "ps", "srpt", "las")
    assert np.isfinite(a[2]) == first_takes_no_place


def test_an_urgent_class_with_no_places_can_still_interrupt():
    trace = [([2, 2.5], [1, 1]), ([1], [5])]
    a, b = departures(traced(trace, "preemptive", places={"a": 0, "b": 0}))
    assert a == pytest.approx([3, math.nan], nan_ok=True) and list(b) == [7]


def test_a_customer_keeps_its_length_from_hop_to_hop():
    model = traced([([1, 20], [2, 6])], "fifo")
    model.queue("next")
    model.server("slow", speed=0.5)
    model.connect("link", "next", "slow")
    assert list(departures(model)[0]) == [1 + 2 + 4, 20 + 6 + 12]


def test_an_interrupted_job_resumes_on_a_server_of_another_speed():
    model = traced([([2, 3], [10, 1]), ([1], [4])], "preemptive")
    model.server("slow", speed=0.5)
    model.connect("queue", "slow")
    a, b = departures(model)
    assert (list(a), list(b)) == ([22, 4], [6])


def test_a_change_of_discipline_keeps_the_service_that_was_given():
    sim = qt.Simulation(traced([([1, 2], [4, 1])], "fifo"), record=True)
    sim.run(until=3)
    sim.set("queue", discipline="ps")
    sim.run(until=4)
    sim.set("queue", discipline="srpt")
    sim.set("link", speed=0.5)
    sim.run()
    assert sim.records().groupby("entity").left.last().tolist() == [8, 5]
    assert sim.totals()[None, "lived waiting"] == pytest.approx(1.5 + 1.5)


@pytest.mark.parametrize("discipline", ["sjf", "ps", "preemptive"])
def test_a_replay_too_short_for_those_waiting_refuses_the_change(discipline):
    model = qt.Model.single_queue(lam=1, mu=1)
    model.set("arrivals", interarrival=qt.Fixed(1))
    model.set("server", service=qt.Replay([100, 1, 1]))
    sim = qt.Simulation(model)
    sim.run(until=9.5)
    with pytest.raises(ValueError, match="would run out"):
        sim.set("queue", discipline=discipline)
    assert sim.model["queue"].discipline == "fifo" and sim.step()


def test_a_discipline_of_ones_own_sees_each_customer():
    seen = []
    model = traced(
        WORKED, lambda waiting, rng: seen.append(waiting) or max(waiting, key=lambda one: one.service)
    )
    assert np.array(departures(model)).tolist() == [[8, 11], [5, 10]]
    one = seen[1][1]
    assert (one.number, one.source, one.priority, one.size, one.arrived, one.service) == (3, "a", 0, 3, 3, 3)


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (lambda waiting, rng: 0, "returned 0.*waiting.0."),
        (lambda waiting: waiting[0], "discipline.waiting, rng."),
    ],
)
def test_a_faulty_discipline_is_told_what_to_do(function, words):
    with pytest.raises(ValueError, match=f"Queue 'queue'.*{words}"):
        departures(traced(WORKED, function))


@pytest.mark.parametrize(
    ("policy", "long_jobs"),
    [
        (lambda branches, rng, customer: branches[customer.size > 2], 2),
        (lambda branches, rng, one: "long" if one.source == "a" else "queue", 2),
        (lambda branches, rng, which=1: branches[which], 4),
        (lambda *given: given[0][len(given) - 1], 4),
    ],
)
def test_a_routers_policy_is_given_the_customer_only_if_it_asks(policy, long_jobs):
    model = traced(WORKED, "fifo")
    model.links["a"] = model.links["b"] = {}
    model.router("sort", policy)
    model.sink("long")
    model.connect("a", "sort", "queue")
    model.connect("b", "sort", "long")
    sim = qt.Simulation(model)
    sim.run()
    assert sim["long"].completed == long_jobs


def test_a_class_that_a_policy_should_have_kept_away_is_named():
    model = qt.Model.single_queue(lam=1, mu=1)
    model.set("server", service={"arrivals": qt.Fixed(0.1)})
    model.generator("strangers", rate=1)
    model.router("door", lambda branches, rng, customer: branches[0])
    model.connect("strangers", "door", "queue")
    with pytest.raises(ValueError, match="service has no value for the class 'strangers'"):
        qt.simulate(model, 100)


def test_replays_by_class_stay_with_their_customers_under_priorities():
    model = traced(WORKED, "preemptive")
    model.set("link", service={"a": qt.Replay([3, 1]), "b": qt.Replay([4, 2])})
    assert np.array(departures(model)).tolist() == [[6, 7], [9, 11]]


def test_sharing_among_a_thousand_keeps_one_event_on_the_calendar():
    sizes = np.random.default_rng(1).uniform(1, 2, 1000)
    sim = qt.Simulation(traced([(np.arange(1000) / 1e4, sizes)], "ps"))
    sim.run(until=1)
    assert len(sim.in_service()[sim["link"]]) == 1000 and len(sim.calendar.heap) < 40


@pytest.mark.parametrize("discipline", ["fifo", "priority", "sjf"])
def test_a_new_distribution_applies_to_all_who_have_not_begun(discipline):
    model = qt.Model.single_queue(lam=20, mu=1)
    model.set("queue", discipline=discipline)
    sim = qt.Simulation(model, seed=1, record=True)
    sim.run(until=1)
    sim.set("arrivals", rate=0)
    for time in (0, 2):
        sim.set("server", service=qt.Fixed(time))
    sim.run()
    later = sim.records().query("component == 'server'").sort_values("left").tail(8)
    assert (later.left - later.arrived).tolist() == pytest.approx([2] * 8)
