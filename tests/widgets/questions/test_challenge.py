import math

import pytest

import qteach as qt
from qteach.widgets.questions import challenge_keys
from qteach.widgets.shared.cells import CellRun


def bench():
    return qt.BufferLab(lam=9, K=10, views=[], charts="svg")


def small(lab):
    return lab.settings["K"] <= 5


@pytest.mark.parametrize("solution", [{"K": 5}, lambda lab: lab.set(K=5)])
def test_a_solution_proves_that_the_goal_can_be_met(solution):
    challenge = qt.Challenge(bench(), "Shrink it.", small, solution=solution)
    assert not challenge.met
    assert challenge.solve()
    assert not qt.Challenge(bench(), "Shrink it.", small, solution={"K": 6}).solve()


def test_the_goal_must_have_held_throughout_with_no_setting_changed(ask):
    lab = bench()
    challenge = qt.Challenge(lab, "Shrink it.", small)
    assert ask(challenge, spell=0) == {}
    for detour in (9, 4):
        lab.set(K=5)
        first = challenge._spell
        lab.set(K=detour)
        lab.set(K=5)
        assert ask(challenge, spell=first) == {}
    last = challenge._spell
    lab.set(playing=False)
    assert ask(challenge, spell=last) == {"settings": {"λ": "9", "μ": "10", "K": "5"}}


@pytest.mark.parametrize(
    ("goal", "problem"),
    [
        (lambda lab: math.nan, ""),
        (lambda lab: lab.long_run.W.mean < 1, ""),
        (lambda lab: lab.settings["k"] < 1, "KeyError: 'k'"),
        (lambda lab: lab.theroy, "AttributeError: 'BufferLab' object has no attribute 'theroy'"),
    ],
)
def test_a_goal_with_no_verdict_is_not_met_and_a_faulty_one_says_why(goal, problem):
    challenge = qt.Challenge(bench(), "Do it.", goal)
    assert (challenge.met, challenge._spell, challenge._problem) == (False, 0, problem)


def test_a_key_rests_on_the_words_and_the_place_among_twins_alone():
    for goal in (lambda lab: lab.K < 5, lambda lab: [2 * K for K in lab.K[1:]], small):
        challenge_keys.begin_notebook()
        keys = [qt.Challenge(bench(), text, goal).key for text in ("Do it.", "And this.", "Do it.")]
        # Students' browsers hold these, so never edit them.
        assert keys == ["2-2264995f92ce5432", "2-696378b7c17ffc04", "2-6aa4206fc37effbf"]


def test_a_cell_that_is_run_again_keeps_its_keys(monkeypatch):
    def run(cell, number, challenges):
        monkeypatch.setattr(challenge_keys, "running_cell", lambda: CellRun(cell, str(number)))
        return [qt.Challenge(bench(), "Again.", small).key for _ in range(challenges)]

    above, below = run("above", 1, 2), run("below", 2, 1)
    assert len({*above, *below}) == 3
    assert (run("below", 3, 1), run("above", 4, 2)) == (below, above)


@pytest.mark.parametrize("key", ["821fb6acc575659c", "2-821fb6acc575659c"])
def test_a_text_can_be_mended_without_losing_what_students_have_stored(key):
    assert qt.Challenge(bench(), "Do it well.", small, stored_as=key)._prompt["id"] == key
    with pytest.raises(ValueError, match="stored_as is 'first'"):
        qt.Challenge(bench(), "Do it.", small, stored_as="first")


def test_a_narrow_lab_shows_the_figures_that_its_challenges_ask_about():
    lab = qt.BufferLab(lam=5, mu=10, K=1, views=["trace"])
    qt.Challenge(lab, "Lose less.", lambda lab: lab.theory.blocking < 0.1)
    own = {"Spare": lambda lab: lab.mu - lab.lam, "Bad": lambda lab: 1 / 0}
    qt.Challenge(lab, "Spare.", small, figures=own)
    assert lab._live.glance() is None
    lab._live.width = 374
    rows = [[row[0], row[2]] for row in lab._live.glance().rows]
    assert rows == [["Blocking", "33.3 %"], ["Spare", "5.00"], ["Bad", "–"]]
    lab.hide_theory = True
    assert {row[2] for row in lab._live.glance().rows} == {"hidden"}
    for figures in ("delay", 3, {"W": 3}):
        with pytest.raises(ValueError, match="figure"):
            qt.Challenge(lab, "Do it.", small, figures=figures)


def test_starting_over_restores_a_network_as_the_student_first_saw_it(ask):
    lab = qt.NetworkLab(views=[], playing=False)
    challenge = qt.Challenge(lab, "Do it.", lambda lab: lab.lam == 1)
    lab.set(cable="A–C", mu=5)
    lab.cut("C", "B")
    lab._handle_custom_msg({"id": 1}, [])
    settings, model = dict(lab.settings), lab.model.key()
    for changes in ({"cable": "A–B", "delay": 1}, {"scene": "backbone", "seed": 5}):
        lab.set(**changes)
        lab.advance(3)
        ask(challenge, ask="start over")
        assert (lab.settings, lab.model.key(), lab.cuts, lab.sim.now) == (settings, model, [("C", "B")], 0)


def test_a_badly_written_challenge_names_its_fault():
    with pytest.raises(ValueError, match="needs a lab first"):
        qt.Challenge("Do it.", bench(), small)
    with pytest.raises(ValueError, match="goal is False"):
        qt.Challenge(bench(), "Do it.", False)
    with pytest.raises(ValueError, match="solution is 5"):
        qt.Challenge(bench(), "Do it.", small, solution=5)
    with pytest.raises(ValueError, match="has no solution"):
        qt.Challenge(bench(), "Do it.", small).solve()
