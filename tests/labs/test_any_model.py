"""`Lab(model)`: its controls, its chooser, and its diagram."""

import random
import xml.etree.ElementTree as ElementTree
from itertools import combinations, pairwise

import pytest

import qteach as qt
from qteach.drawing.layout import DiagramLayout


def test_every_parameter_gets_a_control_whose_range_holds_its_value(screen, clinic):
    shown = screen(qt.Lab(clinic))
    top = {spec["name"]: spec for spec in shown.parts["controls"] if spec["place"] in ("top", "more")}
    assert {"patients_rate", "doctor_count", "lab_queue_waiting_places", "verdict_weight_home"} < top.keys()
    for spec in (spec for spec in top.values() if spec["kind"] == "slider"):
        assert spec["value"] is None or spec["low"] <= spec["value"] < spec["high"]
    shown.type(doctor_count=5, walk_duration=2, verdict_weight_home=1, triage_queue_waiting_places="4")
    model = shown.lab.model
    assert (model["doctor"].count, model["walk"].time.mean, model["triage queue"].waiting_places) == (5, 2, 4)
    assert model.weights("verdict") == {"home": 1, "lab queue": 1}
    assert clinic["doctor"].count == 3


def test_a_lab_opens_with_the_arrivals_and_the_busiest_servers_and_folds_the_rest(screen, clinic):
    def opened(lab):
        return [spec["label"] for spec in screen(lab).parts["controls"] if spec["place"] == "top"]

    assert opened(qt.Lab(clinic)) == [
        "patients: rate λ (per min)",
        *(f"{name}: rate μ (per min)" for name in ("triage", "doctor", "lab")),
    ]
    line, last = qt.Model(), "in"
    line.generator(last, rate=1)
    for rate in (9, 2, 8, 3, 7, 4, 6, 5):
        line.queue(f"to {rate}")
        line.server(f"{rate}", rate=rate)
        line.connect(last, f"to {rate}", last := f"{rate}")
    assert [label.partition(":")[0] for label in opened(qt.Lab(line))] == ["in", "2", "3", "4", "6", "5"]
    assert len(opened(qt.Lab(qt.Model.single_queue(1, 2)))) == 4


def test_controls_exposes_only_some_by_component_or_by_trait(screen, clinic):
    shown = screen(qt.Lab(clinic, controls=["doctor", "lab_queue_discipline"]))
    top = [spec["name"] for spec in shown.parts["controls"] if spec["place"] == "top"]
    assert top == ["doctor_rate", "doctor_count", "lab_queue_discipline"]
    assert screen(qt.Lab(clinic, controls=[])).parts["state"]["panels"] == ["trace 0", "readout 0"]
    with pytest.raises(ValueError, match="Did you mean 'doctor'"):
        qt.Lab(clinic, controls=["docter"])


def test_the_chooser_plots_any_figure_against_any_slider(screen):
    shown = screen(qt.Lab(qt.Model.single_queue(lam=8, mu=1, c=10, K=10)))
    shown.type(plot="blocking", against="server_count")
    line = shown.series("curve", "theory")
    assert line["y"] == pytest.approx([qt.theory.erlang_b(8, int(c)) for c in line["x"]])
    assert shown.panel("curve")["x"]["label"] == "server: servers c"


def test_a_rate_slider_keeps_the_shape_of_its_distribution():
    model = qt.Model.single_queue(lam=0.9, mu=1)
    model.set("server", service=qt.Gamma(mean=1, scv=4))
    lab = qt.Lab(model, server_rate=2, arrivals_rate=1.8)
    assert lab.theory.Wq == pytest.approx(22.5 / 2)
    lab.server_scv = 0
    assert lab.theory.Wq == pytest.approx(4.5 / 2)


def test_side_by_side_a_parameter_that_differs_has_a_control_each():
    lab = qt.Lab({"fast": qt.Model.single_queue(1.6, 2), "two": qt.Model.single_queue(1.6, 1, c=2)})
    assert {"arrivals_rate", "fast_server_rate", "two_server_count"} < lab.settings.keys()
    lab.set(arrivals_rate=1, two_server_count=1, two_server_rate=3)
    assert [lab.theory[name].W for name in ("fast", "two")] == pytest.approx([1, 0.5])


def test_what_cannot_be_a_lab_is_refused_with_the_reason(clinic):
    single = qt.Model.single_queue(1, 2)
    for bad, cause in [("x", "needs a Model"), (qt.Model(), "no generator"), ({"a": single}, "two named")]:
        with pytest.raises(ValueError, match=cause):
            qt.Lab(bad)
    with pytest.raises(ValueError, match="same names"):
        qt.Lab({"a": single, "b": clinic})


def test_awkward_names_get_distinct_traits_and_stay_text():
    model, names = qt.Model(time_unit="<s>"), ["a b", "a-b", "1", '<img src="x">', "λ"]
    model.router("r", policy=lambda branches, rng: branches[0])
    for name in names:
        model.generator(name, rate=1)
        model.connect(name, "r")
    lab = qt.Lab(model)
    assert sum(name.endswith(("rate", "rate_")) and name.isidentifier() for name in lab.settings) == 5
    page = ElementTree.fromstring(model._repr_svg_())
    assert not list(page.iterfind(".//{*}img")) and any(
        names[3] in title.text for title in page.iterfind(".//{*}title")
    )


def test_an_unfinished_model_still_shows_its_diagram():
    model = qt.Model()
    assert "<svg" in model._repr_svg_()
    model.server("desk", rate=1)
    model.router("fork", weights=[1, 2, 3])
    model.queue("line")
    assert all(name in model._repr_svg_() for name in ("desk", "fork", "line"))


def random_model(rng, size):
    """Stations, delays and routers, with forks, joins and loops."""
    model = qt.Model()
    model.generator("source", rate=1)
    model.sink("out")
    open_ends, inputs, routers = ["source"], ["out"], []
    while len(model.components) < size:
        name, kind = f"part {len(model.components)}", rng.choice(["station", "station", "delay", "router"])
        end = rng.choice(open_ends + routers)
        if kind == "station":
            model.queue(name, waiting_places=rng.choice([None, 0, 3, 50]))
            model.server(f"{name}s", rate=9, count=rng.choice([1, 1, 3, 40]))
            model.connect(name, f"{name}s")
        else:
            model.delay(name, 1) if kind == "delay" else model.router(name)
        model.connect(end, name)
        open_ends = [other for other in open_ends if other != end]
        (routers if kind == "router" else open_ends).append(f"{name}s" if kind == "station" else name)
        inputs += [name] * (kind != "router")
    for end in open_ends + routers:
        model.connect(end, rng.choice(inputs))
    return model


@pytest.mark.parametrize("width", [374, 780, 1200])
def test_no_component_is_covered_by_another_or_crossed_by_a_link(width):
    rng = random.Random(width)
    for size in [4, 8, 15, 30, 30, 30, 60] * 4:
        layout = DiagramLayout(random_model(rng, size), width)
        assert layout.width <= 1.16 * width
        for a, b in combinations(layout.boxes.values(), 2):
            assert abs(a.y - b.y) > 60 or a.right < b.left or b.right < a.left
        for ends, route in layout.routes.items():
            assert all(0 <= x <= layout.width and 0 <= y <= layout.height for x, y in route)
            for box in (box for name, box in layout.boxes.items() if name not in ends):
                for (x0, y0), (x1, y1) in pairwise(route):
                    beside = max(x0, x1) < box.left or min(x0, x1) > box.right
                    assert beside or max(y0, y1) < box.y - 16 or min(y0, y1) > box.y + 16


def test_a_model_reads_from_left_to_right(clinic):
    boxes = DiagramLayout(clinic, 1200).boxes
    path = ["patients", "triage queue", "triage", "doctor queue", "doctor", "verdict", "lab queue", "walk"]
    assert all(boxes[a].right < boxes[b].left for a, b in pairwise(path))


def test_a_teacher_can_subclass_a_lab(screen, clinic):
    class Mine(qt.Lab):
        def __init__(self, system):
            super().__init__(system, views=["readout"])

    shown = screen(Mine(clinic))
    shown.type(doctor_count=5)
    assert isinstance(shown.lab, Mine) and shown.lab.model["doctor"].count == 5
    assert repr(shown.lab).startswith("<Mine: ")
    with pytest.raises(ValueError, match="no cables"):
        shown.lab.cut("triage", "doctor")

    network = Mine(qt.NetworkLab().model)
    network.cut("A", "B")
    assert isinstance(network, Mine) and network.cuts == [("A", "B")]
