"""Random small models, over every option that the chain takes. The chain, the engine and the formulas agree.

With QTEACH_RANDOM_CHAINS=3000 in the environment, the slow tests draw that many in place of the usual few.
"""

import math
import os
import random
from contextlib import suppress

import numpy as np
import pytest

import qteach as qt
from qteach.theory.chains import scope
from qteach.theory.solvers import models
from qteach.theory.solvers.markov_chain import MarkovChain
from qteach.theory.solvers.product_form import ProductForm
from qteach.theory.steps import finish

pytestmark = pytest.mark.filterwarnings("ignore:.*(has a priority|could hold|patience runs out)")

COUNT = int(os.environ.get("QTEACH_RANDOM_CHAINS", 48))
EFFORT = 0.04  # Of the usual limits, so that few models take long.
FAR = 5  # Half-widths, or 11 standard errors. With 9 degrees of freedom, |t| passes that once in a million.


def some_time(rng, mean):
    return qt.Gamma(mean * rng.uniform(0.6, 1.4), 1 / rng.choice([1, 1, 1, 1, 1, 2, 3]))


def add_classes(rng, model, names):
    for name in names:
        options = {"priority": rng.choice([None, 1, 2]), "size": rng.choice([1, qt.Exponential(mean=1)])}
        if rng.random() < 0.3:
            model.population(name, rng.randint(1, 3), think=rng.choice([0, some_time(rng, 2)]), **options)
        else:
            model.generator(name, interarrival=some_time(rng, 1.2 * len(names)), **options)


def add_station(rng, model, name, classes, rare):
    """`rare` is the chance of each option that closed forms do not have."""
    options = {"discipline": rng.choice([rule.name for rule in scope.KNOWN.disciplines] + ["fifo", "ps"])}
    if rng.random() < 2.5 * rare:
        by_class = {one: rng.choice([0, 1, 2, None]) for one in classes}
        options["waiting_places"] = by_class if rng.random() < 0.2 else rng.randint(0, 2)
        options["when_full"] = rng.choice(["drop", "hold"])
    if rng.random() < rare:
        options["patience"] = some_time(rng, 1)
    if rng.random() < rare:
        options["balking"] = rng.choice([qt.ByNumber({0: 0.1, 1: 0.6, 3: 0.3}), lambda n: n / (n + 2)])
    model.queue(name, **options)
    servers = [f"{name} server {i}" for i in range(2 if rng.random() < rare else 1)]
    for server in servers:
        counts = [1, 1, 1, 2, qt.ByNumber({0: 1, 2: 2}), qt.ByNumber({0: 0, 2: 3, 4: 1})]
        model.server(server, service=some_time(rng, 0.5), count=rng.choice(counts))
        pace = rng.random()
        if pace < 0.2:
            model.set(server, rate=qt.ByNumber({0: 1, 2: 4, 3: rng.choice([2, 5])}))
        elif pace < 0.4:
            model.set(server, service={one: some_time(rng, 0.5) for one in classes})
        elif pace < 0.5:
            model.set(server, speed=2)
        model.connect(name, server)
    return servers


def add_router(rng, model, name, targets, classes, rare):
    policy = rng.choice(scope.POLICIES).name if rng.random() < 3 * rare else "weighted"
    flags = {"skip_full": rng.random() < 0.7, "reverse_order": rng.random() < 0.3}
    model.router(name, policy, cutoffs=[0.7, 1.5, 2][: len(targets) - 1], **flags)
    even = rng.random() < 0.5
    for target in targets:
        by_class = {one: rng.randint(0, 2) for one in classes}
        weight = by_class if rng.random() < 0.3 else rng.randint(1, 2)
        model.connect(name, target, weight=1 if even else weight)


def draw(rng):
    model = qt.Model()
    rare = rng.choice([0, 0.15, 0.3, 0.3])
    classes = ["a", "b", "c"][: rng.choice([1, 1, 2, 2, 3])]
    add_classes(rng, model, classes)
    model.sink("out")
    stations = {name: add_station(rng, model, name, classes, rare) for name in "PQR"[: rng.randint(1, 3)]}
    places, twins = list(stations), []
    if rng.random() < 0.25:  # Like branches, which only a router of their own leads to.
        seed, twins = rng.random(), ["twin 1", "twin 2", "twin 3"][: rng.randint(2, 3)]
        stations = dict(list(stations.items())[: rng.randint(0, 1)])
        for name in set(places) - stations.keys():
            for part in (*model.links[name], name):
                model.remove(part)
        for name in twins:
            stations[name] = add_station(random.Random(seed), model, name, classes, rare)
        add_router(rng, model, "dealer", twins, classes, 0.3)
        places = ["dealer", *(name for name in stations if name not in twins)]
    if rng.random() < 0.4:
        model.delay("delay", some_time(rng, 0.8))
        places.append("delay")
    if rng.random() < 0.6:
        targets = [*rng.sample(places, min(len(places), rng.randint(1, 2))), "out"]
        add_router(rng, model, "router", targets[: rng.randint(2, 3)], classes, rare)
        places.append("router")
    for name in classes:
        model.connect(name, places[0] if rng.random() < 0.7 else rng.choice(places))

    def onward(name):
        later = places[places.index(name) + 1 :]
        return rng.choice([*later[:1], *later[:1], *later, "out", None])

    after_twins, twins_lost = onward(places[0]), rng.choice([None, None, "out", places[-1]])
    for name, outputs in [*stations.items(), *([("delay", ["delay"])] if "delay" in places else [])]:
        for output in outputs:
            if target := after_twins if name in twins else onward(name):
                model.connect(output, target)
        if name in stations and (lost := twins_lost if name in twins else rng.choice([None, "out", *places])):
            model.connect(name, lost, when="lost")
    return model


def random_model(seed):
    rng = random.Random(seed)
    while True:
        with suppress(ValueError):
            model = draw(rng).checked()
            if not scope.obstacle(model):
                return model


def by_chain(model):
    return models._finished(model, finish(MarkovChain().solve(model, EFFORT)))


def numbers_of(whole, model):
    """Each figure, and the first probabilities, by where it is found."""
    found = {(owner, figure): value for owner, figure, value in whole.rows()}
    for name in ["(whole system)", *(name for name in model.components if model[name].kind == "queue")]:
        part = whole.components.get(name, whole)
        if getattr(part, "states", True):
            found |= {(name, n): part.probability(n) for n in range(3)}
    return found


def compare_with_formulas(model, chain):
    """How many figures were compared."""
    others = [models._finished(model, models._best_answer(model))]
    if ProductForm().accepts(model):
        others.append(finish(ProductForm().solve(model, 1)))
    count, mine = 0, numbers_of(chain, model)
    for other in others:
        assert other.stable, other.note
        for (owner, figure), value in numbers_of(other, model).items():
            is_exact = other.components.get(owner, other).exact
            if is_exact and math.isfinite(value + mine[owner, figure]) and mine.get((owner, "throughput"), 1):
                assert value == pytest.approx(mine[owner, figure], abs=1e-6), (owner, figure, other.note)
                count += 1
    return count


def compare_with_runs(model, chain, seed):
    """For each reliable interval, whether it covers the chain's figure."""
    mine = numbers_of(chain, model)
    covered = []
    for key, estimate in numbers_of(qt.simulate(model, customers=2000, seed=seed), model).items():
        if estimate.reliable and math.isfinite(mine[key]):
            half = max(estimate.high - estimate.mean, estimate.mean - estimate.low)
            assert abs(estimate.mean - mine[key]) <= FAR * half + 1e-6, (key, estimate, mine[key])
            if half > 1e-6:
                covered.append(estimate.low <= mine[key] <= estimate.high)
    return covered


def check(seed):
    """Whether it was solved, how many figures met a formula, and which intervals covered."""
    model = random_model(seed)
    chain = by_chain(model)
    if not chain.stable:
        formulas = models.by_formulas(model)
        assert not (formulas.stable and formulas.exact), (chain.note, formulas.note)
    if not chain.throughput > 0:
        return False, 0, []
    return True, compare_with_formulas(model, chain), compare_with_runs(model, chain, seed)


@pytest.mark.parametrize(
    "first", [0, *(pytest.param(first, marks=pytest.mark.slow) for first in range(24, COUNT, 24))]
)
def test_runs_and_formulas_agree_with_the_chain(first):
    solved, compared, covered = zip(*map(check, range(first, first + 24)), strict=True)
    assert sum(solved) >= 6 and sum(compared) > 0
    assert np.concatenate(covered).mean() > 0.85
