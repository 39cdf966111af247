"""Snapshots of labs, and plots of sweeps."""

import pickle
import subprocess
import sys

import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure

import qteach as qt


def line(axes, label):
    (found,) = [one for one in axes.lines if one.get_label().startswith(label)]
    return found


def caption(figure):
    return " ".join(figure.get_supxlabel().split())


def axes():
    return Figure().add_subplot()


def test_a_snapshot_has_the_chart_its_settled_points_and_every_parameter():
    lab = qt.BufferLab(lam=7, K=1, controls=["lam"], seed=5)
    figure = lab.snapshot("loss-load")
    (chart,) = figure.axes
    assert isinstance(figure, Figure) and chart.get_title() == "Blocking against load"
    x, y = line(chart, "theory").get_data()
    assert y == pytest.approx(x / (1 + x))
    x, y = line(chart, "simulated").get_data()
    assert len(x) == 20 and y == pytest.approx(x / (1 + x), rel=0.15)
    assert caption(figure) == "Arrival rate λ = 7 per s; Service rate μ = 10 per s; Room K = 1; seed 5."
    assert [text.get_text() for text in chart.get_yticklabels()][:2] == ["0 %", "20 %"]


@pytest.mark.parametrize("name", ["MM1Lab", "BufferLab", "RouterLab", "ClassifierLab", "NetworkLab"])
def test_every_lab_s_output_has_a_picture_and_its_run_is_left_alone(name):
    lab, untouched = getattr(qt, name)(), getattr(qt, name)()
    data, _ = lab._repr_mimebundle_()
    assert data["image/png"].startswith("iVBOR") and len(data["image/png"]) > 30_000
    assert data["text/plain"].startswith(f"<{name}: ") and lab.sim.now == 0
    for one in (lab, untouched):
        one.advance(5)
    assert lab.this_run.figures == pytest.approx(untouched.this_run.figures, nan_ok=True)


def test_all_words_fit_on_the_sheet_and_stay_text(tmp_path):
    names = ["$1 a day, $2 a night", r"$\nonsense$", "W" * 60]
    models = {name: qt.Model.single_queue(12, 10) for name in names}
    figure = qt.Lab(models, views=["trace", "states"]).snapshot()
    assert len(figure.axes) == 6 and "No steady state" in caption(figure)
    assert all(np.nanmax(line(chart, "running mean").get_ydata()) > 0 for chart in figure.axes[:3])
    drawn = figure.get_tightbbox()
    assert figure.bbox_inches.containsx(drawn.x0) and figure.bbox_inches.containsx(drawn.x1)
    assert figure.bbox_inches.containsy(drawn.y0) and figure.bbox_inches.containsy(drawn.y1)
    for suffix, start in [("pdf", b"%PDF"), ("svg", b"<?xml")]:
        figure.savefig(tmp_path / f"lab.{suffix}")
        assert (tmp_path / f"lab.{suffix}").read_bytes().startswith(start)


def test_a_snapshot_keeps_hidden_theory_hidden_and_cut_cables_cut():
    lab = qt.NetworkLab(hide_theory=True)
    lab.cut("A", "B")
    (chart,) = (figure := lab.snapshot("delay")).axes
    assert not [one for one in chart.lines if "theory" in one.get_label()]
    assert "A–B is cut" in caption(figure) and "A–B cut" in [text.get_text() for text in chart.texts]


def test_what_is_no_chart_is_refused():
    with pytest.raises(ValueError, match="Did you mean 'loss-load'"):
        qt.BufferLab().snapshot("loss_load")
    lab = qt.MM1Lab(views=["readout"])
    with pytest.raises(ValueError, match="no chart"):
        lab.snapshot()
    assert "image/png" not in lab._repr_mimebundle_()[0]


def test_a_sweep_s_plot_has_points_intervals_and_theory_between_the_values():
    results = qt.sweep(lambda lam: qt.Model.single_queue(lam, 10), [2, 5, 7], customers=5000, seed=1)
    chart = results.plot("W", ax=axes())
    x, y = line(chart, "theory").get_data()
    assert len(x) > 50 and y == pytest.approx(1 / (10 - x))
    assert list(line(chart, "simulated").get_ydata()) == [result.W.mean for result in results]
    whiskers = np.array(chart.collections[0].get_segments())[:, :, 1]
    assert whiskers == pytest.approx(np.array([[result.W.low, result.W.high] for result in results]))
    assert (chart.get_xlabel(), chart.get_ylabel()) == ("λ", "time in system W (s)")
    made = results.plot("server.utilisation")
    assert line(made, "theory").get_ydata()[-1] == pytest.approx(0.7)
    pyplot.close(made.figure)
    with pytest.raises(ValueError, match="Did you mean 'Wq'"):
        results.plot("Wqq")


def test_theory_is_of_the_systems_that_were_simulated():
    mu = 10
    results = qt.sweep(lambda lam: qt.Model.single_queue(lam, mu), [2, 5], customers=500, seed=1)
    mu = 20
    for sweep in (results, pickle.loads(pickle.dumps(results))):
        assert np.unique(line(sweep.plot(ax=axes()), "theory").get_ydata()) == pytest.approx([1 / 8, 1 / 5])


def test_values_that_are_no_numbers_become_names_and_doubts_show():
    results = qt.sweep(lambda K: qt.Model.single_queue(2, 10, K=K), [1, 30, None], customers=2000, seed=1)
    chart = results.plot("blocking", axes())
    assert [text.get_text() for text in chart.get_xticklabels()] == ["1", "30", "None"]
    assert list(line(chart, "upper bound").get_data()) == [[1], [results[1].blocking.high]]


def test_importing_qteach_loads_no_plotting_library():
    code = "import sys, qteach; print(*{'matplotlib', 'bqplot', 'pandas'} & sys.modules.keys())"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout.strip() == b""
