"""A solver is given only what it declares, and a new one is one entry in a list."""

import math
from dataclasses import dataclass

import pytest

import qteach as qt
from qteach.model.kinds import Component, Queue, Server
from qteach.model.kinds.rules import DISCIPLINES, Discipline, discipline_of
from qteach.theory.solvers import models, stations
from qteach.theory.solvers.open import OpenNetwork
from qteach.theory.solvers.unknown import unknown_model


@dataclass(frozen=True)
class Turnstile(Component):
    pass


@dataclass(frozen=True)
class WarmingServer(Server):
    kind = "server"
    warming: float = 0.0


@dataclass(frozen=True)
class OddQueue(Queue):
    kind = "queue"
    rule = Discipline("odd", preempts=True, shares=True)


def station(source="steady"):
    model = qt.Model()
    if source == "closed":
        model.population("arrivals", 3, think=2)
    else:
        model.generator("arrivals", rate=qt.Schedule({0: 0.5, 1: 0.2}) if source == "scheduled" else 0.5)
    model.queue("queue")
    model.server("server", rate=1)
    model.delay("gate", 1)
    model.sink("exit")
    model.connect("arrivals", "queue", "server", "gate", "exit")
    return model


STRANGERS = [
    (Turnstile("gate"), "kind of 'gate'"),
    (WarmingServer("server", warming=1), "warming of 'server'"),
    (OddQueue("queue"), "discipline 'odd' of 'queue'"),
]


@pytest.mark.parametrize("source", ["steady", "closed", "scheduled"])
@pytest.mark.parametrize(("part", "words"), STRANGERS)
def test_what_no_solver_declares_is_named_and_meets_no_formula(part, words, source, monkeypatch):
    for solver in models.SOLVERS:
        monkeypatch.setattr(solver, "solve", lambda model: pytest.fail("a formula was run"))
    model = station(source)
    model.components[part.name] = part
    theory = qt.predict(model)
    assert theory.note.startswith("No formula") and words in theory.note and not theory.exact
    assert all(math.isnan(value) for owner, _, value in theory.rows() if owner != "arrivals")
    assert list(theory["gate"].figures) == ["throughput", "W", "L"]


@pytest.mark.parametrize("part", [WarmingServer("server", warming=1), OddQueue("queue")])
def test_nor_has_it_a_course_through_a_day(part):
    model = qt.Model.single_queue(0.5, 1)
    assert qt.predict(model, horizon=5).exact
    model.components[part.name] = part
    theory = qt.predict(model, horizon=5)
    assert theory.note.startswith("No formula") and math.isnan(theory.L)


def test_an_unknown_option_at_its_default_changes_nothing():
    model = station()
    model.components["server"] = WarmingServer("server")
    assert pytest.approx(3) == qt.predict(model).W


def test_every_discipline_is_declared_by_a_solver_for_one_station():
    assert {discipline_of(name) for name in DISCIPLINES} <= stations.DISCIPLINES


class LastResort(OpenNetwork):
    def __init__(self, exact):
        self.exact = exact

    def solve(self, model):
        answer = unknown_model(model, "The last resort.")
        answer.exact = self.exact
        return answer


@pytest.mark.parametrize("exact", [True, False])
def test_a_later_solver_answers_only_if_it_is_exact_and_no_earlier_one_is(exact, monkeypatch):
    monkeypatch.setattr(models, "SOLVERS", [*models.SOLVERS, LastResort(exact)])
    model = station()
    assert qt.predict(model).note.startswith("M/M/1")
    model.server("other", rate=2)
    model.connect("queue", "other")
    assert ("last resort" if exact else "its servers differ") in qt.predict(model).note
