"""Networks of several classes, against the test cases of GNU Octave's queueing package."""

import json
import math
from pathlib import Path

import numpy as np
import pytest

import qteach as qt

CASES = json.loads((Path(__file__).parent / "product-form.json").read_text(encoding="utf-8"))


def network(case):
    """A hub sends each class to the centres as often as it visits them, and out once, after a first visit."""
    model = qt.Model()
    classes = [f"class {r}" for r in range(len(case["rates"]))]
    visits = np.array(case["visits"], float)
    model.router("door", "weighted")
    model.router("hub", "weighted")
    model.sink("out")
    for name, rate, members, think in zip(
        classes, case["rates"], case["members"], case["think"], strict=True
    ):
        if members:
            model.population(name, members, think)
        else:
            model.generator(name, rate)
        model.connect(name, "door")
    model.connect("hub", "out", weight=dict(zip(classes, 1 / visits.sum(axis=1), strict=True)))
    model.connect("hub", "door", weight=dict(zip(classes, 1 - 1 / visits.sum(axis=1), strict=True)))
    for k, servers in enumerate(case["servers"]):
        means = {name: own[k] for name, own in zip(classes, case["service"], strict=True) if own[k]}
        model.queue(f"centre {k}", discipline="ps")
        times = {name: qt.Gamma(mean, 2) for name, mean in means.items()}
        model.server(f"server {k}", service=times, count=servers if servers > 0 else 1000)
        model.connect("door", f"centre {k}", weight=dict(zip(classes, visits[:, k], strict=True)))
        model.connect(f"centre {k}", f"server {k}", "hub")
    return model


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["source"].split()[-1])
def test_it_agrees_with_octave(case):
    theory = qt.predict(network(case))
    L, throughput, visits = (np.array(case[name], float) for name in ("L", "throughput", "visits"))
    centres = [theory[f"centre {k}"] for k in range(L.shape[1])]
    classes = [theory[f"class {r}"] for r in range(L.shape[0])]
    assert theory.exact and all(part.exact for part in [*centres, *classes])
    assert [one.L for one in centres] == pytest.approx(L.sum(axis=0), rel=1e-9)
    assert [one.throughput for one in centres] == pytest.approx(throughput.sum(axis=0), rel=1e-9)
    assert [one.L for one in classes] == pytest.approx(L.sum(axis=1), rel=1e-9)
    assert [one.throughput for one in classes] == pytest.approx(throughput.sum(axis=1) / visits.sum(axis=1))


def test_a_run_of_a_mixed_network_with_other_times_covers_it():
    model = network(CASES[-3])
    for name in ("class 0", "class 1"):
        model.set(name, rate=0.3)
    theory, result = qt.predict(model), qt.simulate(model, customers=6000, seed=1)
    pairs = [(result[name].W, theory[name].W) for name in ("class 0", "class 2")]
    pairs.append((result["centre 0"].probability(1), theory["centre 0"].probability(1)))
    assert "Mixed product-form" in theory.note
    assert all(abs(found.mean - exact) < found.high - found.low < 0.3 * exact for found, exact in pairs)


def test_large_populations_neither_overflow_nor_lose_digits():
    """Two classes that are alike are one of their joint size."""
    case = {"rates": [0, 0], "members": [70, 50], "think": [30, 30], "servers": [1, 8]}
    theory = qt.predict(network(case | {"service": [[0.3, 2.5]] * 2, "visits": [[1, 1]] * 2}))
    exact = qt.theory.mva([0.3, 2.5], 120, think=30, servers=[1, 8])
    assert [theory.L, theory.throughput] == pytest.approx([exact.L, exact.throughput], rel=1e-10)
    assert theory.probability(range(121)) @ np.arange(121) == pytest.approx(exact.L)


def test_too_many_terms_or_an_overload_give_the_reason():
    huge = qt.predict(network(CASES[7] | {"members": [900, 900, 900]}))
    assert math.isnan(huge.W) and "too many terms" in huge.note
    overloaded = qt.predict(network(CASES[-1] | {"rates": [4, 0]}))
    assert not overloaded.stable and "ρ = 1 at 'centre 0'" in overloaded.note


def test_first_come_first_served_with_times_by_class_has_no_product_form():
    model = network(CASES[0])
    model.set("centre 0", discipline="fifo")
    assert math.isnan(qt.predict(model).throughput)
