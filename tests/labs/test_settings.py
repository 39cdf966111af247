"""Controls: what they accept, what they refuse, and what a change does to the run."""

import math

import ipywidgets
import pytest

import qteach as qt


def test_a_slider_is_a_trait_that_can_be_observed_and_linked():
    lab, heard, outside = qt.MM1Lab(), [], ipywidgets.FloatSlider(max=20)
    lab.observe(lambda change: heard.append((change.old, change.new)), "lam")
    ipywidgets.link((lab, "lam"), (outside, "value"))
    lab.lam = 9.5
    assert (heard, outside.value, lab.theory.W) == ([(8, 9.5)], 9.5, pytest.approx(2))
    outside.value = 5
    assert pytest.approx(0.2) == lab.theory.W


def test_two_labs_keep_their_own_settings():
    first, second = qt.MM1Lab(), qt.MM1Lab(lam=3, mu=4)
    first.mu = 12
    assert (first.lam, first.mu, second.lam, second.mu) == (8, 12, 3, 4)


@pytest.mark.parametrize("text", ["9.5", "9,5", " 9.5 ", "19/2", "95e-1", "９.５"])
def test_a_typed_value_means_the_same_however_it_is_written(screen, text):
    shown = screen(qt.MM1Lab())
    shown.type(lam=text)
    assert (shown.lab.lam, shown.control("lam")["text"], shown.control("lam")["error"]) == (9.5, "9.5", "")


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("lam", -1, "0 or more"),
        ("lam", "nan", "cannot be 'nan'"),
        ("lam", "fast", "cannot be 'fast'"),
        ("lam", "", "Type a number"),
        ("lam", "1,000", "1,000"),
        ("lam", "1e300", "at most"),
        ("lam", "∞", "at most"),
        ("lam", [1], "not a number"),
        ("mu", 0, "more than 0"),
        ("mu", "1e-200", "at least"),
        ("K", 0, "1 or more"),
        ("K", "2.5", "whole number"),
        ("K", None, "not a number"),
        ("seed", "-3", "0 or more"),
        ("speed", 7, "one of"),
    ],
)
def test_bad_input_is_a_line_beside_its_control_and_changes_nothing(screen, name, value, cause):
    shown = screen(qt.BufferLab(charts="svg"))
    shown.lab.advance(5)
    before, sim = dict(shown.lab.settings), shown.lab.sim
    shown.type(**{name: value})
    assert cause in shown.control(name)["error"]
    assert (dict(shown.lab.settings), shown.lab.sim, sim.now) == (before, sim, 5)
    shown.type(lam=7)
    assert not shown.control(name)["error"]


def test_assigning_a_bad_value_warns_but_set_and_the_constructor_raise():
    lab = qt.MM1Lab()
    with pytest.warns(UserWarning, match="Arrival rate λ .* is nan"):
        lab.lam = math.nan
    assert lab.lam == 8 and "nan" in lab.errors["lam"]
    with pytest.raises(ValueError, match="Service rate μ"):
        lab.set(lam=3, mu=-1)
    assert (lab.lam, lab.mu) == (8, 10)
    for options, cause in [
        ({"mu": 0}, "μ"),
        ({"lamb": 3}, "Did you mean 'lam'"),
        ({"views": ["x"]}, "A view"),
        ({"views": True}, "views is True"),
        ({"controls": 0}, "controls is 0"),
    ]:
        with pytest.raises(ValueError, match=cause):
            qt.MM1Lab(**options)


def test_a_slider_keeps_the_queue_marks_the_moment_and_restarts_the_averages(screen):
    shown = screen(qt.MM1Lab(lam=15))
    lab = shown.lab
    lab.advance(8)
    inside, generated = lab.sim.inside, lab.sim.generated
    shown.type(lam=0)
    assert inside > 10 and (lab.sim.inside, lab.sim.now) == (inside, 8)
    assert [(mark["x"], mark["label"]) for mark in shown.panel("trace")["marks"]] == [(8, "λ = 0")]
    assert math.isnan(lab.this_run.L)
    lab.advance(100)
    assert lab.sim.generated == generated
    assert lab.this_run.throughput == pytest.approx(inside / 100)


def test_settings_that_leave_the_model_alone_leave_the_averages_alone():
    lab = qt.BufferLab()
    lab.advance(20)
    before = lab.this_run.W
    lab.set(speed=100, hide_theory=True, log_scale=True, lam=9)
    assert before == lab.this_run.W


def test_the_run_is_the_simulation_of_its_seed_however_it_is_cut(screen):
    shown = screen(qt.BufferLab(seed=7))
    for _ in range(25):
        shown.press("step")
    shown.lab.advance(50 - shown.lab.sim.now)
    alone = qt.Simulation(shown.lab.model, seed=7)
    alone.run(until=50)
    assert (shown.lab.sim.completed, shown.lab.sim.dropped) == (alone.completed, alone.dropped)
    shown.type(seed=8)
    assert (shown.lab.sim.now, shown.lab.sim.seed) == (0, 8)


def test_a_lab_is_covered_until_its_predictions_are_done(screen):
    first, second = qt.Question("How long?", answer=1), qt.Question("How many?", answer=2)
    shown = screen(qt.MM1Lab(after=[first, second]))
    first.skip()
    shown.type(playing=True)
    assert shown.parts == shown.lab._first == {"state": {"covered": True}}
    assert shown.lab.sim.now == 0
    shown.press("uncover")
    assert second.done and shown.panel("readout")
