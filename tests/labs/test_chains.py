"""A lab's slow theory, its drawing of a chain, and its probabilities."""

import math

import pytest

import qteach as qt
from qteach.drawing import charts
from qteach.theory.chains import exploring


def two_lines(lam=1.6):
    model = qt.Model()
    model.generator("door", rate=lam)
    model.router("router", "shortest-queue")
    model.connect("door", "router")
    for name in "AB":
        model.queue(name)
        model.server(f"till {name}", rate=1)
        model.connect("router", name, f"till {name}")
    return model


def with_theory(lab):
    """Its panels, once all is there but the long runs."""
    live = lab._live
    while live.panels() and (
        tasks := [t for t in live.worker.wanted if not t.done and not hasattr(t, "watched")]
    ):
        for task in tasks:
            while not task.done:
                task.step()
    return {name: row[0] for name, row in live.panels().items()}


def test_no_slider_waits_for_a_chain_even_with_a_challenge_that_reads_it(monkeypatch):
    explored = []
    explore = exploring.Exploration._explore
    monkeypatch.setattr(exploring.Exploration, "_explore", lambda *a: explored.append(explore(*a)))
    lab = qt.Lab(two_lines(), views=["trace", "curve", "readout", "chain", "probabilities"], charts="svg")
    challenge = qt.Challenge(lab, "Get W under 2.", lambda lab: lab.theory.W < 2)
    lab.door_rate = 1.2
    assert lab._live.panels()["readout"][0].rows[0][3] == "…"
    assert not explored and not challenge._spell and not challenge._problem
    assert lab.theory.exact and explored
    lab.advance(0)
    assert challenge._spell and lab._live.panels()["readout"][0].rows[0][3] == "1.68"


def test_the_curve_and_the_trace_get_their_lines_and_never_those_of_earlier_settings():
    model = two_lines()
    for name in "AB":
        model.set(name, waiting_places=3)
    lab = qt.Lab(model, views=["trace", "curve"], charts="svg")
    with_theory(lab)
    lab.advance(5)
    lab.till_A_rate = 3
    assert all(one.role != charts.THEORY for one in lab._live.panels()["curve"][0].series)
    panels = with_theory(lab)
    (level,), (line,) = ([s for s in panels[n].series if s.role == charts.THEORY] for n in ("trace", "curve"))
    assert level.y[-1] == lab.theory.L and not line.dashed and len(line.x) >= 20
    changed = lab.model
    changed.set("door", rate=float(line.x[7]))
    assert line.y[7] == pytest.approx(qt.predict(changed).W)


def test_the_grid_has_each_states_share_and_the_balance_of_the_picked_one():
    lab = qt.Lab(two_lines(), views=["chain"], charts="svg")
    lab.advance(5000)
    lab._live.press("pick", 1, 1)
    grid = with_theory(lab)["chain"]
    assert grid.labels == ["number at A", "number at B"] and grid.now == (
        lab.sim["A"].length,
        lab.sim["B"].length,
    )
    empty = grid.states[0]
    assert (empty.name, empty.theory) == ("0, 0", "9.42 %") and float(empty.seen[:-2]) == pytest.approx(
        9.42, abs=2.5
    )
    equation = "3.6 × p(1, 1) = 1.6 × p(0, 1) + 1.6 × p(1, 0) + 1 × p(1, 2) + 1 × p(2, 1)"
    assert grid.balance.lead.replace("\u00a0", " ") == equation
    assert grid.balance.rows[-1][2] == grid.balance.rows[-2][2] == "0.350"
    lab.hide_theory = True
    assert not any(state.theory for state in with_theory(lab)["chain"].states)


def held_line():
    model = qt.Model()
    model.population("jobs", 9)
    for name in "ABC":
        model.queue(name, None if name == "A" else 1, when_full="drop" if name == "A" else "hold")
        model.server(name.lower(), rate=1)
    model.connect("jobs", *"AaBbCc")
    return model


def two_classes():
    model = qt.Model.single_queue(lam=0.3, mu=1)
    model.generator("urgent", rate=0.3, priority=1)
    model.connect("urgent", "queue")
    model.set("queue", discipline="preemptive")
    model.set("server", service={"arrivals": qt.Exponential(1), "urgent": qt.Exponential(2)})
    return model


def unequal():
    model = qt.Model.single_queue(lam=2, mu=3)
    model.server("slow", rate=1)
    model.connect("queue", "slow")
    return model


@pytest.mark.parametrize(
    "model", [held_line(), two_classes(), unequal(), qt.Model.single_queue(1, qt.ByNumber({0: 1, 3: 3}))]
)
def test_the_run_spends_in_each_drawn_state_what_theory_says(model):
    lab = qt.Lab(model, views=["chain"], charts="svg")
    lab.advance(8000)
    states = [one for one in with_theory(lab)["chain"].states if "<" not in one.seen + one.theory]
    pairs = [(float(one.seen[:-2]), float(one.theory[:-2])) for one in states]
    assert sum(theory for _, theory in pairs) > 95
    assert all(abs(seen - theory) < math.sqrt(theory) / 2 + 0.3 for seen, theory in pairs)


def test_an_unstable_chain_is_drawn_without_shares_and_a_deep_one_says_why_not(clinic):
    grid = with_theory(qt.Lab(two_lines(2.5), views=["chain"], charts="svg"))["chain"]
    assert grid.arrows and not any(state.theory for state in grid.states) and "No steady state" in grid.note
    model = two_lines()
    model.set("router", policy="round-robin")
    assert "more than two numbers" in with_theory(qt.Lab(model, views=["chain"], charts="svg"))["chain"].note
    assert "'walk'" in with_theory(qt.Lab(clinic, views=["chain"], charts="svg"))["chain"].note


def test_the_probabilities_stand_beside_theory_for_the_system_or_a_station():
    lab = qt.Lab(two_lines(1), views=["probabilities"], charts="svg")
    for place, part in (("the system", lab.theory), ("A", lab.theory["A"])):
        lab.number_at = place
        while lab.long_run is None:
            lab.advance(0)
        points, line = with_theory(lab)["probabilities"].series
        assert line.y == pytest.approx(part.probability(line.x))
        assert (abs(points.y - line.y) < points.high - points.low).all()
