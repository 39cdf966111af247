"""A rate, a count or a chance of balking that follows the number at the station."""

import random

import numpy as np
import pytest

import qteach as qt


def shares(births, deaths, states=200):
    """Of a birth-death chain, by hand."""
    weights = np.cumprod([1.0] + [births(n) / deaths(n + 1) for n in range(states)])
    return weights / weights.sum()


def covers(estimate, exact):
    return estimate.reliable and abs(estimate.mean - exact) < 2 * (estimate.high - estimate.mean)


def replayed(gaps, lengths, **queue):
    model = qt.Model()
    model.generator("door", interarrival=qt.Replay(gaps))
    model.queue("line", **queue)
    model.server("till", service=qt.Replay(lengths))
    model.connect("door", "line", "till")
    return model


def departures(model):
    sim = qt.Simulation(model, record=True)
    sim.run()
    return [time for time, _, what, _ in sim.journal if what == "completes"]


@pytest.mark.parametrize("discipline", ["fifo", "lifo", "ps", "preemptive", "wfq"])
def test_a_rate_by_number_gives_the_birth_death_chain(discipline, sized):
    rates = qt.ByNumber({0: 1.5, 3: 3})
    model = qt.Model.single_queue(lam=2, mu=rates)
    model.set("queue", discipline=discipline)
    p = shares(lambda n: 2, rates.at)
    result = qt.simulate(model, customers=sized(2500, 5000), seed=1)
    assert p @ np.arange(len(p)) == pytest.approx(2.956522, abs=1e-6)
    assert covers(result.L, 2.956522) and covers(result["server"].utilisation, 1 - p[0])


@pytest.mark.parametrize("discipline", ["fifo", "ps", "las"])
def test_a_count_by_number_gives_the_chain_and_utilisation_is_of_those_on_duty(discipline, sized):
    counts = qt.ByNumber({0: 1, 3: 2, 6: 3})
    model = qt.Model.single_queue(lam=2, mu=1, c=counts)
    model.set("queue", discipline=discipline)
    p = shares(lambda n: 2, counts.at)
    on_duty = p @ [counts.at(n) for n in range(len(p))]
    result = qt.simulate(model, customers=sized(2500, 5000), seed=1)
    assert covers(result.L, p @ np.arange(len(p))) and covers(result["server"].utilisation, 2 / on_duty)


def test_balking_by_number_is_the_same_as_by_its_function():
    steps = qt.ByNumber({0: 0, 2: 0.5, 4: 1})
    models = [qt.Model.single_queue(lam=2, mu=1) for _ in range(2)]
    models[0].set("queue", balking=steps)
    models[1].set("queue", balking=steps.at)
    first, second = (qt.simulate(model, customers=1000, seed=1).blocking for model in models)
    assert first == second
    p = shares(lambda n: 2 * (1 - steps.at(n)), lambda n: 1)
    assert abs(qt.predict(models[0]).L - p @ np.arange(len(p))) < 1e-12


@pytest.mark.parametrize(("discipline", "ends"), [("fifo", [3, 7]), ("ps", [4, 6])])
def test_a_new_rate_applies_at_once_to_the_work_under_way(discipline, ends):
    """Each needs 4. The first is half done when the second comes, and the rate doubles while both stay."""
    model = replayed([0, 2], [4, 4], discipline=discipline)
    model.set("till", rate=qt.ByNumber({0: 0.25, 2: 0.5}))
    assert departures(model) == pytest.approx(ends)


def test_a_server_that_is_no_longer_wanted_first_finishes_its_customer():
    model = replayed([0, 0, 0], [1, 5, 9])
    model.set("till", count=qt.ByNumber({0: 1, 3: 3}))
    assert departures(model) == [1, 5, 9]


def test_a_server_that_an_arrival_would_call_up_counts_as_room():
    model = replayed([0, 1, 1], [5, 5, 5], waiting_places=0)
    model.set("till", count=qt.ByNumber({0: 0, 1: 1, 2: 2}))
    assert departures(model) == [5, 6]


@pytest.mark.parametrize("seed", range(20))
def test_it_can_come_and_go_in_mid_run(seed):
    rng = random.Random(seed)
    sim = qt.Simulation(qt.Model.single_queue(lam=2, mu=1.5), seed)
    edits = [
        ("server", {"rate": qt.ByNumber({0: 0.5, 2: 3})}),
        ("server", {"rate": 1.5}),
        ("server", {"count": qt.ByNumber({0: 1, 3: 3})}),
        ("server", {"count": 1}),
        *(("queue", {"discipline": name}) for name in ("fifo", "ps", "srpt", "wfq")),
    ]
    for _ in range(30):
        name, options = rng.choice(edits)
        sim.set(name, **options)
        server, queue = sim["server"], sim["queue"]
        for _ in range(10):
            assert server.count == server.settings.count_at(queue.length)
            assert server.slowness == 1 / server.settings.speed_at(queue.length)
            assert not (server.idle > 0 and queue.inside)
            assert sim.generated == sim.completed + sim.inside
            sim.step()


def test_a_second_level_that_runs_from_empty_never_reach_makes_them_unreliable():
    model = qt.Model.single_queue(lam=1, mu=qt.ByNumber({0: 3, 500: 0.5}))
    assert "stays crowded" in qt.simulate(model, customers=3000, seed=1).L.note


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda m: qt.ByNumber({1: 2}), "begins at 1"),
        (lambda m: qt.ByNumber({0: 1, 1.5: 2}), "whole number"),
        (lambda m: qt.ByNumber([1, 2]), "Give a dict"),
        (lambda m: m.set("server", rate=qt.ByNumber({0: 0, 2: 1})), "rate is 0 from the number 0"),
        (lambda m: m.set("server", count=qt.ByNumber({0: 1.5})), "count from the number 0"),
        (lambda m: m.set("queue", balking=qt.ByNumber({0: 0, 3: 50})), "balking from the number 3 is 50"),
        (lambda m: m.set("arrivals", rate=qt.ByNumber({0: 1})), "rate cannot be a ByNumber"),
    ],
)
def test_bad_values_are_refused_with_the_cause(edit, words):
    with pytest.raises(ValueError, match=words):
        edit(qt.Model.single_queue(1, 2))


def test_times_keep_their_shape_through_json():
    model = qt.Model.single_queue(1, 2)
    model.set("server", service=qt.Gamma(1, 0.5))
    model.set("server", rate=qt.ByNumber({0: 2, 4: 3}))
    assert qt.Model.from_dict(model.to_dict()).key() == model.key()


def test_a_lab_has_a_slider_for_each_step():
    lab = qt.Lab(qt.Model.single_queue(2, qt.ByNumber({0: 1.5, 3: 3})), views=["trace"])
    lab.server_rate_3 = 4
    assert lab.model["server"].rate_by_number == qt.ByNumber({0: 1.5, 3: 4})
