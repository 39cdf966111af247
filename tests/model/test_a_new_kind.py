"""A kind of component that the package has never heard of, declared here and nowhere else."""

import json
import math
from dataclasses import dataclass

import pytest

import qteach as qt
from qteach.engine.entities import ENTERS
from qteach.engine.features.catalogue import PARTS
from qteach.engine.parts import Stage
from qteach.model.kinds import KINDS, Component
from qteach.model.kinds.options import Option, a_number


@dataclass(frozen=True)
class Ferry(Component):
    """It leaves at every multiple of `every`, with all who have come."""

    every: float = 1.0
    options = (Option("every", "The time between two ferries.", a_number(2, least=1e-6), unit="{time}"),)


class FerryPart(Stage):
    handles = {"every"}
    inside = 0

    def configure(self, settings):
        self.every = settings.every

    def accept(self, entity, now, sender):
        self.inside += 1
        entity.started = now
        leaves = (now // self.every + 1) * self.every
        self.calendar.add((leaves, next(self.calendar.delay_tickets), self, entity))
        if self.journal is not None:
            self.journal.append((now, entity, ENTERS, self))
        return True

    def fire(self, entity, now):
        self.inside -= 1
        self.served += 1
        self.worked += now - entity.started
        self.output.accept(entity, now, self)


@pytest.fixture
def model(monkeypatch):
    monkeypatch.setitem(KINDS, "ferry", Ferry)
    monkeypatch.setitem(PARTS, Ferry, FerryPart)
    model = qt.Model.single_queue(lam=1, mu=2)
    model.add("ferry", "boat", every=3)
    model.connect("server", "boat")
    return model


def test_it_is_checked(model):
    with pytest.raises(ValueError, match="Ferry 'boat': every is -1"):
        model.set("boat", every=-1)
    with pytest.raises(ValueError, match="already feeds"):
        model.connect("boat", "queue")
        model.connect("boat", "boat")


def test_it_simulates(model):
    """By Burke's theorem people reach it at random, and so wait half the time between two."""
    result = qt.simulate(model, 20_000, seed=1)
    for estimate, exact in [
        (result["boat"].W, 1.5),
        (result["boat"].L, 1.5),
        (result.W, 2.5),
        (result.L, 2.5),
    ]:
        assert estimate.reliable and abs(estimate.mean - exact) < 3 * (estimate.high - estimate.mean) < 0.1


def test_theory_says_that_it_has_no_formula(model):
    theory = qt.predict(model)
    assert math.isnan(theory.W) and math.isnan(theory["boat"].W) and not theory.exact
    assert theory.note.startswith("No formula") and "'boat'" in theory.note


def test_it_gets_a_slider_that_changes_the_run(model):
    lab = qt.Lab(model, seed=1)
    assert lab.boat_every == 3 and lab._live.controls["boat_every"].label == "boat: every (s)"
    lab.boat_every = 8
    lab.advance(4000)
    assert pytest.approx(4, rel=0.1) == lab.this_run["boat"].W


def test_it_is_drawn(model):
    assert ">boat</text>" in model._repr_svg_() and ">every 3</text>" in model._repr_svg_()


def test_it_survives_json(model):
    data = json.loads(json.dumps(model.to_dict()))
    assert data["components"][-1] == {"kind": "ferry", "name": "boat", "every": 3}
    assert qt.Model.from_dict(data).key() == model.key()
