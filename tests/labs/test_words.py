"""What labs say: labels that name their station, and hints that can be followed."""

import re
from itertools import product

import pytest

import qteach as qt
from qteach.labs.sandbox import LABS
from qteach.live.controls import Number


def test_a_pin_and_a_marker_name_the_station_where_there_are_several(screen):
    shown = screen(LABS["feedback"].build())
    shown.press("pin")
    shown.lab.advance(1)
    shown.lab.set(test_rate=9, mend_rate=4)
    assert shown.series("curve", "pinned")["label"] == "pinned"
    assert shown.panel("curve")["note"].startswith("Pinned at test: μ = 7, mend: μ = 3.")
    assert shown.panel("trace")["marks"][-1]["label"] == "test: μ = 9, mend: μ = 4"
    assert shown.control("verdict_weight_to_mend")["label"] == "verdict: weight to mend"
    assert not re.search(r"\b(to|at) to\b", str(shown.parts))


def test_a_marker_names_the_cable_or_branch_but_not_a_lone_station(screen):
    cases = [
        (qt.NetworkLab(views=["trace"], cable="A–C"), {"mu": 5}, "A–C: μ = 5"),
        (qt.RouterLab(views=["trace"]), {"mu_B": 2}, "queue B: μ = 2"),
        (qt.Lab(qt.Model.single_queue(1, 2), views=["trace"]), {"server_rate": 3}, "μ = 3"),
    ]
    for lab, change, label in cases:
        shown = screen(lab)
        lab.set(**change)
        assert shown.panel("trace")["marks"][-1]["label"] == label


@pytest.mark.parametrize("key", LABS)
def test_every_box_accepts_what_its_hint_suggests(key):
    live = LABS[key].build(charts="svg")._live
    for name, typed in product(live.shown_controls(), ["many", "10²", "1,500", "50,000"]):
        control = live.controls[name]
        if isinstance(control, Number):
            with pytest.raises(ValueError, match="Type ") as refusal:
                control.read(typed, name)
            suggested = re.findall(r"\d+(?:\.\d+)?(?: %|/\d+)?|∞", str(refusal.value).partition("Type ")[2])
            assert suggested
            for text in suggested:
                control.read(text, name)


@pytest.mark.parametrize("unit", ["", "s", "%"])
@pytest.mark.parametrize("typed", ["many", "12,500"])
def test_a_question_accepts_what_its_hint_suggests(unit, typed):
    question = qt.Question("How much?", answer=0.5, unit=unit)
    with pytest.raises(ValueError, match="Type ") as refusal:
        question.mark(typed)
    suggested = re.findall(r"\d+(?:\.\d+)?(?: %|/\d+)?", str(refusal.value).partition("Type ")[2])
    assert suggested and all(question.mark(text).given for text in suggested)


def test_a_bad_weight_is_named_as_the_lab_names_its_branch():
    with pytest.raises(ValueError, match="branch 1 is 'x'.*such as 2\\.$"):
        qt.ClassifierLab("3 x 2")
    with pytest.raises(ValueError, match="branch 'B' is negative"):
        qt.RouterLab(weights=[3, -1])


def test_a_menu_spells_out_the_short_names_of_disciplines(screen):
    def desk(order=("fifo", "ps")):
        return qt.Model.single_queue(1, 2)

    for shown, name in [
        (screen(qt.Lab(desk)), "order"),
        (screen(LABS["classes"].build()), "queue_discipline"),
    ]:
        assert ["ps", "ps", "processor sharing"] in shown.control(name)["options"]


def test_a_step_tells_each_thing_once(screen):
    def accounts(lab, steps):
        shown = screen(lab)
        return [shown.press("step") and shown.parts["status"]["account"] for _ in range(steps)]

    together = qt.Model.single_queue(1, 1)
    together.set("arrivals", interarrival=qt.Replay([1, 0, 0]))
    assert [account.count("No.") for account in accounts(qt.Lab(together), 3)] == [1, 1, 1]
    assert accounts(LABS["order"].build(), 1) == ["Both: No. 1 arrives and starts at the server at once."]
    assert "no effect" not in accounts(qt.ClassifierLab(), 1)[0]


@pytest.mark.parametrize(
    ("views", "figures"),
    [(["loss-room", "readout"], ["Blocking"]), (["trace", "readout"], ["W (s)"]), (["readout"], [])],
)
def test_a_phone_repeats_the_first_charts_figure_and_no_table(screen, views, figures):
    shown = screen(qt.BufferLab(views=views))
    shown.ask(width=390)
    assert [row[0] for row in (shown.parts["glance"] or {"rows": []})["rows"]] == figures
