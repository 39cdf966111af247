"""Teachers' own labs: from a function, with their own curves, and up to four side by side."""

import math

import ipywidgets
import numpy as np
import pytest

import qteach as qt


def desk(lam=8.0, c=3):
    return qt.Model.single_queue(lam, mu=4, c=c)


def curve(function, against="c"):
    return qt.Curve(function, against=against, label="cost")


COST = curve(lambda figures, settings: 20 * settings["c"] + 50 * figures.L)


def slider(page, name):
    spec = page.control(name)
    return spec["low"], spec["high"], spec["step"], spec["value"]


def line(page, view="cost", label="theory"):
    drawn = page.series(view, label)
    return dict(zip(drawn["x"], drawn["y"], strict=True))


def test_a_function_s_arguments_become_sliders_that_rebuild_the_model(screen):
    lab = qt.Lab(desk, lam=(0, 12), c=range(1, 9))
    page = screen(lab)
    assert (slider(page, "lam"), slider(page, "c")) == ((0, 12, 0.1, 8), (1, 8, 1, 3))
    lab.advance(20)
    page.type(lam="2,5", c=1)
    assert lab.sim.now == 20 and pytest.approx(1 / 1.5) == lab.theory.W
    for name, text, cause in [
        ("c", "2.5", "whole"),
        ("c", "9", "from 1 to 8"),
        ("lam", "inf", "not a number"),
    ]:
        page.type(**{name: text})
        assert cause in page.control(name)["error"] and (lab.lam, lab.c) == (2.5, 1)


@pytest.mark.parametrize(
    "short",
    [
        (1, 9),
        (0, 10, 2),
        (-3, 4),
        (0.0, 1.0, 0.25),
        (2.0, 9.0),
        True,
        "a",
        ["x", "y"],
        {"x": 5},
        [("one", 1), ("two", 2)],
        4,
        0.5,
    ],
)
def test_short_forms_start_where_interact_starts_them(short):
    seen = []
    lab = qt.Lab(lambda x: seen.append(x) or desk(), x=short, views=[])
    expected = ipywidgets.interactive(lambda x: None, x=short).children[0].value
    assert lab.x == seen[0] == expected and type(seen[0]) is type(expected)


def test_menus_hold_any_objects_and_fixed_values_get_no_control(screen):
    def shop(service, lam, room=None):
        model = qt.Model.single_queue(lam, mu=1, K=room)
        model.set("server", service=service)
        return model

    times = {"random": qt.Exponential(1), "steady": qt.Fixed(1)}
    lab = qt.Lab(shop, service=times, lam=ipywidgets.fixed(0.5))
    page = screen(lab)
    page.type(service="steady")
    assert lab.service is times["steady"] and pytest.approx(0.5) == lab.theory.Wq
    assert page.control("service")["value"] == "steady" and not {"lam", "room"} & lab.settings.keys()
    lab.service = times["random"]
    assert pytest.approx(1) == lab.theory.Wq


def test_widgets_and_links_work_both_ways(screen):
    given, linked = ipywidgets.IntSlider(4, 1, 6, description="clerks"), ipywidgets.FloatSlider()
    lab = qt.Lab(desk, c=given)
    ipywidgets.link((lab, "lam"), (linked, "value"))
    page = screen(lab)
    assert page.control("c")["label"] == "clerks" and (lab.c, linked.value) == (4, 8)
    page.type(c=5, lam=3)
    assert (given.value, linked.value) == (5, 3)
    given.value, linked.value = 1, 2
    assert pytest.approx(0.5) == lab.theory.W


def test_a_function_may_change_the_model_s_shape_or_fail(screen):
    def stages(n=2):
        model = qt.Model()
        model.generator("in", rate=1)
        for i in range(n):
            model.queue(f"q{i}")
            model.server(f"s{i}", rate=[2, 2, 2][i])
        model.connect(*model.components)
        return model

    lab = qt.Lab(stages, n=(1, 4))
    page = screen(lab)
    page.type(n=3)
    assert line(page, "curve") == pytest.approx({1: 1, 2: 2, 3: 3})
    page.type(n=4)
    assert "IndexError" in page.control("n")["error"] and lab.n == 3


@pytest.mark.parametrize(
    ("function", "options", "cause"),
    [
        (lambda lam: desk(lam), {}, "needs lam"),
        (lambda speed=1: desk(), {}, "'speed', a name that labs use"),
        (lambda: None, {}, "must return a Model"),
        (desk, {"lam": (5, 1)}, "from 5.0 to 1.0"),
        (desk, {"lam": object()}, "makes no control"),
        (desk, {"c": []}, "from 1 to 1,000 options"),
        (desk, {"lamb": (0, 1)}, "Did you mean 'lam'"),
        (desk, {"views": [curve(lambda f, s: f.w)]}, "no figure 'w'.*W"),
        (desk, {"views": [curve(lambda f, s: s["C"])]}, "setting is 'C'.*'c'"),
        (desk, {"views": [curve(lambda f, s: None)]}, "must give a number"),
        (desk, {"views": [curve(lambda f, s: 1, "mu")]}, "against is 'mu'"),
        (desk, {"views": [COST, COST]}, "another label"),
    ],
)
def test_a_teacher_s_slip_is_named_at_once(function, options, cause):
    with pytest.raises(ValueError, match=cause):
        qt.Lab(function, **options)


def test_a_curve_needs_a_function_of_figures_and_settings():
    with pytest.raises(ValueError, match="two arguments"):
        qt.Curve(lambda figures: figures.L, against="c")


def test_a_cost_curve_has_theory_s_line_and_points_that_agree_with_it(screen):
    lab = qt.Lab(desk, c=range(1, 9), views=["trace", COST])
    page = screen(lab)
    lab.settle()
    exact = {c: 20 * c + 50 * qt.predict(desk(c=c)).L for c in range(3, 9)}
    assert line(page) == pytest.approx(exact) and "no steady state" in page.panel("cost")["note"]
    points = page.series("cost", "simulated")
    assert points["x"] == list(exact) and not any(points["hollow"])
    margins = np.subtract(points["high"], points["low"])  # Each is about 4.5 standard errors.
    assert (abs(np.subtract(points["y"], list(exact.values()))) < margins).all() and (margins < 20).all()
    assert page.panel("cost")["title"] == "Cost against c" and list(lab.figures) == ["trace", "cost"]


def test_a_curve_follows_a_setting_that_leaves_the_model_alone(screen):
    wages = curve(lambda figures, settings: settings["wage"] * settings["c"])
    page = screen(qt.Lab(lambda c=3, wage=20: desk(c=c), c=range(2, 9, 2), views=wages))
    page.type(wage=7)
    assert line(page) == {2: 14, 4: 28, 6: 42, 8: 56}


def test_a_curve_is_only_as_sure_as_the_theory_that_it_reads(screen):
    def general(c=3):
        model = desk(c=c)
        model.set("server", service=qt.Gamma(0.25, 1.2))
        return model

    def legend(function, build):
        return [
            one["label"] for one in screen(qt.Lab(build, views=[curve(function)])).panel("cost")["series"]
        ]

    def unknown(c=3):
        model = qt.Model()
        model.generator("in", rate=1)
        model.router("choice", policy="shortest-queue")
        model.connect("in", "choice")
        for name, count in {"A": 1, "B": c}.items():
            model.queue(name)
            model.server(f"{name} server", service=qt.Fixed(1), count=count)
            model.connect("choice", name, f"{name} server")
        return model

    assert "theory (approximate)" in legend(lambda f, s: f.W, general)
    assert math.isnan(qt.predict(unknown()).W)
    assert legend(lambda f, s: 100 * (f.W > 1), unknown) == ["simulated, 95 %"]


def test_curves_suit_the_named_labs_and_read_components_and_flows(screen):
    idle = curve(lambda figures, settings: 1 - figures["queue"].utilisation, "lam")
    assert line(screen(qt.MM1Lab(mu=10, views=[idle])))[4] == pytest.approx(0.6)
    net = qt.Network()
    net.link("A", "B", mu=10, delay=0)
    net.flow("A", "B", rate=4)
    delay = curve(lambda figures, settings: 1000 * figures.flows["A", "B"].W, "lam")
    assert line(screen(qt.Lab(net, views=[delay])))[5] == pytest.approx(200, rel=1e-3)
    with pytest.raises(ValueError, match="against is 'mu'"):
        qt.Lab(net, views=[curve(lambda f, s: f.W, "mu")])


def test_four_systems_share_only_what_all_have_alike(screen):
    models = {name: desk(lam=3, c=c) for name, c in {"A": 1, "B": 2, "C": 2, "D": 4}.items()}
    lab = qt.Lab(models)
    lab.set(arrivals_rate=2, B_server_count=1)
    assert [model["server"].count for model in lab.model.values()] == [1, 1, 2, 4]
    lab.advance(50)
    assert len({sim.generated for sim in lab.sim.values()}) == 1
    page = screen(lab)
    assert len({page.panel("curve", i)["y"]["high"] for i in range(4)}) == 1
    with pytest.raises(ValueError, match="at most 4"):
        qt.Lab(models | {"E": desk()})


def test_a_function_may_give_several_systems():
    lab = qt.Lab(lambda lam=2.0: {"one": desk(lam, 1), "two": desk(lam, 2), "three": desk(lam, 3)})
    lab.lam = 3
    assert pytest.approx(1) == lab.theory["one"].W and list(lab.figures["curve"]) == ["one", "two", "three"]
