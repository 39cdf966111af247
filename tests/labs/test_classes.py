"""Labs of models with classes."""

import math
import random

import pytest

import qteach as qt
from qteach.model.kinds.rules import DISCIPLINES

VIEWS = ["classes", "class-waits", "class-trace", "class-shares", "sizes", "calendar", "curve", "little"]


def ward(discipline="priority", places=None):
    model = qt.Model()
    model.generator("urgent", rate=0.2, priority=1)
    model.generator("routine", rate=0.2, priority=2)
    model.queue("line", places, discipline=discipline)
    model.server("doctor", service={"urgent": qt.Exponential(1), "routine": qt.Fixed(2)})
    model.connect("urgent", "line", "doctor")
    model.connect("routine", "line")
    return model


def first_figures(shown):
    shown.lab._live.worker.work(math.inf, only_awaited=True)
    shown.ask()


def test_every_option_of_a_class_gets_a_control_that_changes_the_model(screen):
    shown = screen(qt.Lab(ward(places={"urgent": 2, "routine": None})))
    shown.type(doctor_rate_routine=4, line_waiting_places_routine="7", urgent_priority="∞", routine_weight=3)
    model = shown.lab.model
    assert model["doctor"].class_times == {"urgent": qt.Exponential(1), "routine": qt.Fixed(0.25)}
    assert model["line"].waiting_places == {"urgent": 2, "routine": 7}
    assert (model["urgent"].priority, model["routine"].weight) == (None, 3)
    assert shown.control("urgent_priority")["enabled"] and shown.panel("classes")["title"] == "By class"
    shown.type(line_discipline="sjf")
    assert not shown.control("urgent_priority")["enabled"]


def test_a_discipline_with_no_meaning_is_refused_beside_its_menu_and_the_run_goes_on(screen):
    model = ward()
    model.server("nurse", rate=1)
    model.connect("line", "nurse")
    shown = screen(qt.Lab(model, views=["disciplines"]))
    shown.lab.advance(50)
    shown.type(line_discipline="srpt")
    assert "differ in more than speed" in shown.control("line_discipline")["error"]
    assert (shown.lab.line_discipline, shown.lab.sim.now) == ("priority", 50)
    assert [row[0] for row in shown.panel("disciplines")["rows"]] == [*DISCIPLINES[:4], "round-robin"]


def test_the_table_the_bars_and_the_curve_give_each_class_its_own_theory(screen):
    shown = screen(qt.Lab(ward(), views=VIEWS, plot="routine.Wq", against="urgent_rate"))
    first_figures(shown)
    urgent, routine = 0.6 / 0.8, 0.6 / (0.8 * 0.4)  # Cobham, with 0.2 + 0.4 left of the service in progress.
    assert [shown.row("classes", f"Wq of {name}")[2] for name in ("urgent", "routine")] == ["0.750", "1.88"]
    heights = shown.series("class-waits", "theory")["y"]
    assert heights[::3] == pytest.approx([urgent, routine, (urgent + routine) / 2], rel=1e-3)
    assert shown.panel("curve")["marks"][0]["y"] == pytest.approx(routine, rel=1e-3)
    shown.type(hide_theory=True)
    assert all(
        one["role"] != "theory" for view in ("class-waits", "sizes") for one in shown.panel(view)["series"]
    )


@pytest.mark.parametrize("discipline", ["fifo", "preemptive", "srpt", "ps"])
def test_the_points_by_size_lie_on_theorys_line(screen, discipline):
    shown = screen(qt.Lab(ward(discipline), views=["sizes"]))
    study = shown.lab._live.long_runs(shown.lab._live.runs[0])
    while study.customers < 4000:
        study.step()
    shown.ask()
    points, line = shown.series("sizes", "simulated"), shown.series("sizes", "theory")
    for i in range(4):
        assert not points["hollow"][i] and points["x"][i] == pytest.approx(line["x"][i], rel=0.03)
        assert abs(points["y"][i] - line["y"][i]) < 2.2 * (points["high"][i] - points["y"][i]) + 1e-3


def test_the_comparison_gives_every_discipline_the_same_work(screen):
    shown = screen(qt.Lab(ward(), views=["disciplines"]))
    shown.press("disciplines")
    first_figures(shown)
    assert [row[0] for row in shown.panel("disciplines")["rows"]] == list(DISCIPLINES)
    assert shown.row("disciplines", "ps")[-1] == "3.75" and shown.row("disciplines", "wfq")[-1] == "–"
    results = shown.lab._live.rows["disciplines"].views[0].results.values()
    busy = [result["doctor"].utilisation.mean for result in results]
    assert busy == pytest.approx([busy[0]] * len(busy))


@pytest.mark.parametrize("places", [None, 3, {"urgent": 0, "routine": 4}])
def test_the_screen_keeps_count_through_any_changes(screen, places, sized):
    shown, rng = screen(qt.Lab(ward(places=places), views=VIEWS[:5], urgent_rate=0.7)), random.Random(1)
    for _ in range(sized(10, 20)):
        shown.type(line_discipline=rng.choice(DISCIPLINES), doctor_count=rng.choice([1, 1, 2]))
        shown.lab._live.watch_for(2)
        shown.press("step")
        sim, run = shown.lab.sim, shown.lab.this_run
        assert sum(shown.series("class-trace", name)["y"][-1] for name in ("urgent", "routine")) == sim.inside
        assert pytest.approx(run.L) == run["urgent"].L + run["routine"].L
        assert not any(run[name].blocking > 1 for name in ("urgent", "routine"))


def test_a_narrow_lab_shows_the_class_that_a_challenge_asks_about():
    lab = qt.Lab(ward(), views=["classes"])
    qt.Challenge(lab, "Shorten it.", lambda lab: False, figures="urgent.Wq")
    lab._live.width = 390
    assert lab._live.glance().rows == [["Wq of urgent (s)", "…", "0.750"]]
    with pytest.raises(ValueError, match="Did you mean 'urgent.Wq'"):
        qt.Challenge(lab, "Shorten it.", lambda lab: False, figures="urgnet.Wq")
