"""What a lab shows just after a slider has moved, and beside a pin from before."""

import math

import numpy as np
import pytest

import qteach as qt


def test_servers_that_are_taken_away_do_not_count_towards_utilisation():
    lab = qt.Lab(qt.Model.single_queue(8, 1, c=10))
    lab.advance(50)
    assert lab.sim["server"].inside > 2
    lab.server_count = 1
    lab.advance(1)
    assert lab.this_run["server"].utilisation == pytest.approx(1)
    assert lab.this_run["queue"].utilisation == pytest.approx(1)


def test_a_share_stays_between_0_and_1_through_any_changes():
    rng = np.random.default_rng(1)
    lab = qt.Lab(qt.Model.single_queue(8, 1, c=10, K=14), views=["trace"])
    for _ in range(60):
        lab.server_count = int(rng.integers(1, 11))
        lab.advance(rng.exponential(0.5))
        for share in (lab.this_run["server"].utilisation, lab.this_run.blocking):
            assert not share < 0 and not share > 1 + 1e-9


def test_those_who_came_before_a_change_are_not_lost_after_it():
    model = qt.Model()
    model.generator("door", rate=20)
    model.delay("walk", 5)
    model.queue("line", waiting_places=0)
    model.server("desk", rate=0.1)
    model.connect("door", "walk", "line", "desk")
    lab = qt.Lab(model)
    lab.advance(10)
    lab.door_rate = 2
    lab.advance(4)  # Nobody who came after the change has reached the line yet.
    assert lab.this_run["line"].blocking > 0.9 and lab.this_run.blocking == 0


@pytest.mark.parametrize("hide_theory", [False, True])
def test_a_pinned_histogram_is_counted_again_into_the_present_bars(screen, hide_theory):
    model = qt.Model.single_queue(0.9, 1)
    lab = qt.Lab({"A": model, "B": model}, views=["sojourn"], hide_theory=hide_theory)
    shown = screen(lab)
    lab.settle()
    before = shown.panel("sojourn")["x"]["high"]
    shown.press("pin")
    shown.type(arrivals_rate=0.5)
    lab.settle()
    pin, bars = shown.series("sojourn", "pinned"), shown.series("sojourn", "long run")
    assert shown.panel("sojourn")["x"]["high"] < before / 2 and pin["x"] == bars["x"]
    assert shown.panel("sojourn")["y"]["high"] < 2 * max(bars["y"])
    half = bars["width"] / 2
    shares = [math.exp(-0.1 * (x - half)) - math.exp(-0.1 * (x + half)) for x in pin["x"]]
    assert pin["y"] == pytest.approx(shares, rel=0.15 if hide_theory else 1e-4)


def test_each_panel_says_what_is_still_to_come_and_the_lab_is_ready_once_all_have_figures(screen):
    shown = screen(qt.MM1Lab(views=["delay", "scatter", "readout", "trace"]))
    shown.lab.mu = 11
    assert shown.parts["coming"] == {
        "delay": ["20 of 20 points to come"],
        "scatter": ["1,000 runs to come"],
        "readout": ["first figures to come"],
        "trace": [""],
    }
    while not shown.lab.ready:
        shown.ask()
    shown.ask()
    assert "Nine runs in ten" in shown.panel("scatter")["note"]
    assert shown.parts["coming"]["delay"] == ["longer runs to come"]
    shown.lab.settle()
    assert not any(words for (words,) in shown.parts["coming"].values())


@pytest.mark.parametrize("lam", [0.5, 0.95, 1.2])
def test_the_chart_of_many_runs_has_its_scale_before_any_run_is_in(screen, lam):
    shown = screen(qt.MM1Lab(lam=0.9, mu=1, views=["warm-up"]))
    shown.lab.lam = lam
    first = shown.panel("warm-up")["y"]
    assert first["high"] >= max(shown.series("warm-up", "theory")["y"])
    shown.lab.settle()
    assert shown.panel("warm-up")["y"] == first


def test_the_comparison_outlasts_a_change_of_policy_and_a_reset_but_not_of_a_rate(screen, monkeypatch):
    monkeypatch.setattr("qteach.live.views.tables.batches.LENGTHS", (300,))
    shown = screen(qt.RouterLab(views=["policies"]))
    shown.press("compare")
    shown.lab.settle()
    rows = shown.panel("policies")["rows"]
    assert rows[0][1] != "–"
    shown.type(policy="shortest-queue")
    shown.press("reset")
    assert shown.panel("policies")["rows"] == rows
    shown.type(lam=1)
    assert shown.panel("policies")["rows"][0][1] == "–"


def test_a_table_of_percentiles_explains_its_unreliable_figures(screen):
    shown = screen(qt.MM1Lab(lam=9.9, views=["percentiles"]))
    while not shown.lab.ready:
        shown.ask()
    shown.lab._refresh()
    assert "doubt" in shown.row("percentiles", "99th")[0]
    assert shown.panel("percentiles")["note"].startswith("○ Unreliable: ")
