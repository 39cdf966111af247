import json
import math

import pytest

import qteach as qt
from qteach.widgets.questions import sketch as sketch_module


def by_load(rho):
    return qt.Model.single_queue(rho, mu=1)


def test_nothing_is_simulated_or_sent_until_the_curves_are_asked_for(ask, monkeypatch):
    monkeypatch.setattr(sketch_module, "simulate", lambda *_, **__: pytest.fail("it simulated"))
    sketch = qt.Sketch("Draw W.", by_load, x=(0, 0.98), explain="A wall.")
    sketch.skip()
    assert sketch.done
    assert ask(sketch, ask="explain") == {"explain": "A wall."}
    assert set(sketch._prompt) == {"id", "kind", "text", "context", "axes"}


def test_delay_against_load_follows_the_formula(ask):
    sketch = qt.Sketch("Draw W.", by_load, x=(0, 0.98))
    x, y = sketch._prompt["axes"].values()
    assert (x["label"], x["high"], y["low"], y["high"]) == ("ρ", 1, 0, 50)
    theory, simulation = map(ask(sketch, ask="curves").get, ["theory", "simulation"])
    assert theory["y"] == pytest.approx([1 / (1 - rho) for rho in theory["x"]])
    # Up to ρ = 0.6, the standard error of 45,000 customers' mean is under 2.5 %.
    assert simulation["y"][:6] == pytest.approx([1 / (1 - rho) for rho in simulation["x"][:6]], rel=0.1)
    assert (simulation["hollow"][0], simulation["hollow"][-1]) == (False, True)


def test_loss_against_whole_buffers_gives_a_bound_where_nothing_was_dropped(ask):
    sketch = qt.Sketch(
        "Draw loss.", lambda K: qt.Model.single_queue(5, 10, K=K), x=range(1, 41), figure="blocking", log=True
    )
    y = sketch._prompt["axes"]["y"]
    assert (y["low"], y["high"], y["percent"]) == (1e-6, 1, True)
    assert list(sketch.theory) == list(range(1, 41))
    simulation = ask(sketch, ask="curves")["simulation"]
    assert simulation["y"][0] == pytest.approx(1 / 3, abs=0.02)
    assert simulation["y"][-1] is None
    assert simulation["high"][-1] > 0


def test_overload_leaves_a_gap_in_the_theory(ask):
    sketch = qt.Sketch("Draw W.", by_load, x=(0.5, 1.5), y=(0, 20))
    assert sketch.theory[1.5] == math.inf
    assert json.loads(json.dumps(ask(sketch, ask="curves"), allow_nan=False))["theory"]["y"][-1] is None


def test_a_function_picks_a_figure_of_one_component():
    sketch = qt.Sketch("Draw it.", by_load, x=(0, 0.5), figure=lambda r: r["server"].utilisation)
    assert sketch.theory[0.5] == pytest.approx(0.5)
    assert sketch.simulation[0.5].mean == pytest.approx(0.5, abs=0.02)


def test_another_curve_on_the_same_axes_is_another_sketch():
    names = [
        qt.Sketch(
            "Draw it.", lambda rho, c=c: qt.Model.single_queue(rho, 1, c), x=(0, 0.9), y=(0, 10)
        )._prompt["id"]
        for c in (1, 1, 2)
    ]
    assert names[0] == names[1] != names[2]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"build": by_load(0.5)}, "Give a function"),
        ({"build": lambda rho: rho}, "must give a Model"),
        ({"x": (1, 0)}, "must be the lower"),
        ({"x": [0, 0.5, 0.9]}, "two ends"),
        ({"x": range(1, 2)}, "two values or more"),
        ({"figure": "delay"}, "figure is 'delay'"),
        ({"figure": "blocking"}, "Give y="),
        ({"y": (0, 1), "log": True}, "start above 0"),
    ],
)
def test_a_badly_written_sketch_names_its_fault(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        qt.Sketch(**{"text": "Draw it.", "build": by_load, "x": (0, 0.9), **arguments})
