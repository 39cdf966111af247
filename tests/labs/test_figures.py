"""A lab's bqplot figures, and what a teacher does to them."""

import re
from pathlib import Path

import bqplot
import numpy as np
import pytest
from ipywidgets.widgets import widget

import qteach as qt
from qteach.drawing import pens


def mark(figure, label):
    (found,) = [one for one in figure.marks if one.labels[0].startswith(label)]
    return found


def target(figure):
    """A teacher's own line."""
    scales = {"x": figure.axes[0].scale, "y": figure.axes[1].scale}
    line = bqplot.Lines(x=[0, 2], y=[0.05, 0.05], scales=scales, labels=["target"])
    figure.marks = [*figure.marks, line]
    return line


def test_a_figure_is_live_and_holds_theory_and_the_long_runs():
    lab = qt.BufferLab(K=4, views=["loss-load", "readout"])
    figure = lab.figures["loss-load"]
    assert isinstance(figure, bqplot.Figure) and list(lab.figures) == ["loss-load"]
    lab.K = 1
    lab.settle()
    assert lab.figures["loss-load"] is figure
    theory, points = mark(figure, "theory"), mark(figure, "simulated")
    assert theory.y == pytest.approx(theory.x / (1 + theory.x))
    assert len(points.x) == 20 and points.y == pytest.approx(points.x / (1 + points.x), rel=0.15)
    lab.hide_theory = True
    assert len(theory.y) == 0


def test_a_teacher_s_mark_and_style_outlast_frames_changes_and_a_reset(screen):
    lab = qt.BufferLab(views=["loss-load"])
    page, figure = screen(lab), lab.figures["loss-load"]
    own, theory = target(figure), mark(figure, "theory")
    theory.colors = ["black"]
    theory.stroke_width = 5
    figure.axes[0].label = "offered load"
    figure.axes[1].scale.max = 0.2
    page.type(K=3, seed=2)
    page.press("pin")
    page.press("reset")
    lab.settle()
    assert figure.marks[-1] is own and list(own.y) == [0.05, 0.05]
    assert (theory.colors, theory.stroke_width, figure.axes[0].label) == (["black"], 5, "offered load")
    assert figure.axes[1].scale.max == max(figure.axes[1].tick_values) == 0.2
    assert [e["colour"] for e in page.panel("loss-load")["legend"] if e["label"] == "theory"] == ["black"]


def test_a_teacher_s_mark_follows_the_axis_to_a_log_scale_and_back():
    lab = qt.BufferLab(views=["loss-load"])
    figure = lab.figures["loss-load"]
    own = target(figure)
    for log, kind in [(True, bqplot.LogScale), (False, bqplot.LinearScale)]:
        lab.log_scale = log
        assert isinstance(own.scales["y"], kind) and own.scales["y"] is figure.axes[1].scale


def test_a_covered_lab_s_figures_can_be_styled_but_hold_no_answer():
    question = qt.Question("How many?", answer=3)
    lab = qt.BufferLab(views=["loss-load"], after=question)
    figure = lab.figures["loss-load"]
    assert not any(np.size(one.y) for one in figure.marks)
    mark(figure, "theory").colors = ["black"]
    question.skip()
    assert len(mark(figure, "theory").y) >= 20 and mark(figure, "theory").colors == ["black"]


def test_side_by_side_each_system_has_its_figure():
    models = {"one": qt.Model.single_queue(lam=8, mu=10), "two": qt.Model.single_queue(lam=8, mu=5, c=2)}
    figures = qt.Lab(models).figures["curve"]
    assert list(figures) == ["one", "two"] and figures["one"] is not figures["two"]


def test_mistakes_are_explained(monkeypatch):
    with pytest.raises(KeyError, match="loss-load"):
        qt.BufferLab().figures["loss_load"]
    with pytest.raises(ValueError, match='charts="bqplot"'):
        qt.BufferLab(charts="svg").figures["loss-load"]
    with pytest.raises(ValueError, match=r"charts.*'bqplot'"):
        qt.MM1Lab(charts="plotly")
    monkeypatch.setenv("QTEACH_CHARTS", "svg")
    assert (qt.MM1Lab().charts, qt.MM1Lab(charts="bqplot").charts) == ("svg", "bqplot")


def test_closing_a_lab_frees_its_figures():
    before = set(widget._instances)
    lab = qt.BufferLab(log_scale=True)
    lab.advance(10)
    lab.close()
    left = [type(one).__name__ for key, one in widget._instances.items() if key not in before]
    assert set(left) <= {"Layout"} and len(left) <= 1


def test_python_s_colours_are_the_page_s():
    theme = (Path(qt.__file__).parent / "widgets/shared/static/theme.css").read_text(encoding="utf-8")
    for name, colour in pens.COLOURS.items():
        assert re.search(rf"--qt-{name}: .*?(#\w+)", theme)[1] in (colour, colour[:4])
