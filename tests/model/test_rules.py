"""Theory and the array path accept only what they recognise."""

import math
from dataclasses import dataclass

import pytest

import qteach as qt
from qteach.engine.arrays.run import obstacle
from qteach.model import kinds
from qteach.model.kinds import rules


def test_a_new_discipline_gets_neither_fifos_formula_nor_its_arrays(monkeypatch):
    monkeypatch.setitem(rules._DISCIPLINES, "new", rules.Discipline("new"))
    model = qt.Model.single_queue(lam=0.5, mu=1)
    model.components["queue"] = kinds.Queue("queue", discipline="new")
    found = qt.predict(model)
    assert not found.exact and math.isnan(found.W) and "'new'" in found.note
    assert obstacle(model)


def test_a_new_policy_gets_no_shares(monkeypatch):
    monkeypatch.setitem(rules._POLICIES, "new", rules.Policy("new", random=True))
    model = qt.RouterLab("random", lam=1).model
    model.components["router"] = kinds.Router("router", policy="new")
    assert not qt.predict(model).exact and math.isnan(qt.predict(model).W)
    assert obstacle(model)


@pytest.mark.parametrize("mood", [None, "grumpy"])
def test_a_new_option_counts_only_once_it_is_given(mood):
    @dataclass(frozen=True)
    class Queue(kinds.Queue):
        mood: str | None = None

    model = qt.Model.single_queue(lam=0.5, mu=1)
    model.components["queue"] = Queue("queue", mood=mood)
    assert qt.predict(model).exact == (mood is None) == (obstacle(model) is None)
