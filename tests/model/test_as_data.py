"""A model as JSON: it comes back with the same runs, and a damaged one is refused with its cause."""

import copy
import json
import math
import random
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import qteach as qt
from qteach.model import saving
from qteach.model.distributions.sessions import Sessions

FROZEN = json.loads((Path(__file__).parent / "model-v1.json").read_text(encoding="utf-8"))


def through_json(model):
    return qt.Model.from_dict(json.loads(json.dumps(model.to_dict(), allow_nan=False)))


def run_of(model):
    sim = qt.Simulation(model, seed=3, record=True)
    sim.run(until=60)
    return [(time, entity.number, entity.size, part.name) for time, entity, _, part in sim.journal]


def clinic():
    """It has every form of value that version 1 has."""
    model = qt.Model(time_unit="min")
    model.generator("walk-in", interarrival=qt.Gamma(1, 0.5), priority=2, size=stats.lognorm(0.5, scale=2))
    model.set("walk-in", rate=qt.Schedule({0: 0.5, 20: 1.5}, period=40))
    model.generator("ambulance 🚑", rate=0.1, priority=1, weight=2)
    model.population("staff", 3, think=7)
    model.router("triage", weights={"line": 3})
    model.queue(
        "line", {"walk-in": 4, "ambulance 🚑": None, "staff": 1}, discipline="wfq", patience=qt.Fixed(9)
    )
    times = {
        "walk-in": qt.Empirical([30, 90], unit="s"),
        "ambulance 🚑": qt.Fixed(2),
        "staff": qt.Exponential(1),
    }
    model.server("doctor", service=times, count=qt.Schedule({0: 1, 20: 2}))
    model.queue("desk", 1, when_full="hold")
    model.server("clerk", speed=3)
    model.delay("walk", qt.Exponential(mean=7 / 3))
    model.sink("home")
    for source in ("walk-in", "ambulance 🚑", "staff"):
        model.connect(source, "triage")
    model.connect("triage", "line", "doctor", "desk", "clerk", "home")
    model.connect("triage", "home", weight=0.5)
    model.connect("line", "walk", "line", when="lost")
    return model


def test_the_frozen_sample_of_version_1_opens_whole():
    model = qt.Model.from_dict(FROZEN)
    assert model.key() == clinic().key() and model.time_unit == "min"
    assert run_of(model) == run_of(clinic()) and len(run_of(model)) > 200


def test_so_does_the_sample_with_values_by_number_by_class_and_by_size():
    text = (Path(__file__).parent / "model-v1-routing.json").read_text(encoding="utf-8")
    model = qt.Model.from_dict(json.loads(text))
    assert model["till"].given() == {"rate": qt.ByNumber({0: 1, 3: 2}), "count": qt.ByNumber({0: 1, 5: 2})}
    assert model["line"].balking == qt.ByNumber({0: 0, 8: 0.5}) and model["scale"].cutoffs == (2.5,)
    assert model.given_weights("door") == {"scale": {"web": 3, "batch": 0}, "line": 1}


def test_a_checked_model_and_a_saved_one_save_alike():
    data = clinic().to_dict()
    assert through_json(clinic()).to_dict() == data
    assert run_of(through_json(clinic().checked())) == run_of(clinic())


@pytest.mark.parametrize(
    "times",
    [
        qt.Exponential(3),
        qt.Exponential(mean=0.7),
        qt.Exponential(0),
        qt.Exponential(1e-20),
        qt.Fixed(0.3).with_rate(7),
        qt.Fixed(1).with_rate(0),
        qt.Gamma(1, 4).with_rate(3),
        qt.Empirical([1, 2, 4]).with_mean(0.3),
        qt.Replay([30, 0, 45.5], unit="s"),
        Sessions(np.array([0, 1, 2, 0, 1.5]), np.array([0, 3]), np.array([0, 1, 1, 0, 1], bool)),
        stats.weibull_min(1.5, scale=0.4),
        stats.truncnorm(-1, math.inf, 1, 0.5),
        stats.binom(5, 0.3),
        stats.randint(1, 4),
    ],
)
def test_every_distribution_gives_the_very_same_times(times):
    model = qt.Model.single_queue(1, 4)
    model.set("arrivals", interarrival=times)
    back = through_json(model)
    assert run_of(back) == run_of(model) and back.time_unit == model.time_unit
    assert back["arrivals"].time == model["arrivals"].time


def test_a_half_built_model_goes_on_as_it_would_have():
    model = qt.Model()
    model.router("fork")
    model.router("dealer", weights=[3, 1])
    model.sink("out")
    back = through_json(model)
    back.connect("fork", "out", weight=2)
    assert back["fork"].policy == "weighted" and qt.Model.from_dict(qt.Model().to_dict()).components == {}
    back.connect("dealer", "out")
    back.connect("dealer", "fork")
    assert back.weights("dealer") == {"out": 3, "fork": 1}


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("queue", {"balking": lambda n: 0.5}, "Queue 'queue': balking is a function"),
        ("queue", {"discipline": lambda waiting, rng: waiting[0]}, "Queue 'queue': discipline is a function"),
        ("server", {"service": stats.rayleigh()}, "Server 'server': service is scipy.stats.rayleigh"),
        ("server", {"service": qt.Empirical(np.ones(300_000))}, "at most 250,000 values"),
    ],
)
def test_what_has_no_json_form_is_refused_by_its_option(name, options, message):
    model = qt.Model.single_queue(1, 2)
    model.set(name, **options)
    with pytest.raises(ValueError, match=message):
        model.to_dict()


def test_unclear_units_are_not_settled_by_saving():
    model = qt.Model.single_queue(1, 2)
    model.set("arrivals", interarrival=qt.Empirical([1, 2], unit="min"))
    model.delay("walk", qt.Empirical([1, 2], unit="s"))
    with pytest.raises(ValueError, match="no unit for its times"):
        model.to_dict()


def saved(**component):
    return {"version": 1, "components": [{"kind": "server", "name": "s", **component}]}


def nested(depth):
    return [nested(depth - 1)] if depth else 1


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("{}", "json.loads"),
        ([], "not a saved model"),
        ({"version": 2, "components": []}, "version 2.*upgrade"),
        ({"version": 1}, 'no "components"'),
        ({"version": 1, "components": [], "link": []}, "Did you mean 'links'"),
        (saved(kind="oven"), "kind of component is 'oven'"),
        (saved(), "needs either rate="),
        (saved(rate=-1), "Server 's': rate is -1"),
        (saved(rate="2"), "not a number"),
        (saved(rate=1, speed=1), "only one of them"),
        (saved(rate=1, cuont=2), "Did you mean 'count'"),
        (saved(rate=1, self=2), "an option is 'self'"),
        (saved(rate=lambda: 1), "only JSON's types"),
        (saved(rate=1, count={"schedule": [[0, 1], [0, 2]]}), "each time once"),
        (saved(service={"distribution": "gamma", "mean": 1}), "service: The scv of Gamma is None"),
        (saved(service={"distribution": "scipy", "name": "kstest", "parameters": {}}), "'kstest'"),
        (saved(service={"distribution": "scipy", "name": "gamma", "parameters": {}}), "parameters"),
        (saved(service={"__class__": "os.system"}), 'no "distribution"'),
        (saved(rate=1, name="s" * 1001), "1,000 letters"),
        (saved(rate=nested(20)), "nested"),
        (saved(rate=10**400), "300 digits"),
        (saved(rate=[[0] * 1000] * 10**6), "250,000 values"),
        ({"version": 1, "components": [{"kind": "sink", "name": str(i)} for i in range(501)]}, "holds 500"),
        (saved(rate=1) | {"links": [{"from": "s", "to": "t"}]}, "name is 't'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_model_is_refused_with_its_cause(data, message):
    with pytest.raises(ValueError, match=message):
        qt.Model.from_dict(data)


def places_in(data):
    keys = list(data) if isinstance(data, dict) else range(len(data))
    for key in keys:
        yield data, key
        if isinstance(data[key], dict | list):
            yield from places_in(data[key])


@pytest.mark.filterwarnings("ignore")
def test_whatever_is_put_in_any_place_is_read_or_raises_a_value_error():
    junk = [None, True, -1, 0, 1e300, math.nan, math.inf, "", "line", [], [[]], [1, "a"], {}, {"by_name": {}}]
    junk += [
        {"distribution": []},
        {"by_name": {"staff": [1]}},
        {"schedule": [[0, []]]},
        {"schedule": [[0, 1]]},
    ]
    rng, refused = random.Random(1), 0
    for index in range(len(list(places_in(FROZEN)))):
        for value in rng.sample(junk, 8):
            data = copy.deepcopy(FROZEN)
            holder, key = list(places_in(data))[index]
            holder[key] = value
            try:
                qt.Model.from_dict(data).checked()
            except ValueError:
                refused += 1
    assert refused > 700 and FROZEN["version"] == saving.VERSION


def test_reading_leaves_the_data_alone():
    data = copy.deepcopy(FROZEN)
    qt.Model.from_dict(data).remove("staff")
    assert data == FROZEN
