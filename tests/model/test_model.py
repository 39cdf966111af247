import ast
import math
import subprocess
import sys
from pathlib import Path

import pytest

import qteach as qt


@pytest.fixture
def model():
    model = qt.Model()
    model.generator("in", rate=1)
    model.router("split", "weighted")
    for name in "ab":
        model.queue(name)
        model.server(name.upper(), rate=1)
        model.connect("split", name, name.upper())
    model.connect("in", "split")
    model.delay("wire", 1)
    model.sink("out")
    return model


def test_k_counts_those_in_service():
    assert qt.Model.single_queue(1, 1, c=3, K=7)["queue"].waiting_places == 4


@pytest.mark.parametrize(
    ("source", "target", "remedy"),
    [
        ("split", "A", "Give each server a queue"),
        ("in", "wire", "already feeds 'split'. Use a router"),
        ("wire", "A", "Put a queue between them"),
        ("a", "out", "only a server can take work"),
        ("a", "B", "exactly one queue"),
        ("out", "a", "nothing leaves a sink"),
        ("A", "in", "takes no input"),
        ("A", "wier", "Did you mean 'wire'"),
    ],
)
def test_a_wrong_link_gets_its_remedy(model, source, target, remedy):
    with pytest.raises(ValueError, match=remedy):
        model.connect(source, target)


def test_a_chain_that_fails_links_nothing(model):
    with pytest.raises(ValueError):
        model.connect("A", "wire", "out", "a")
    assert not model.links["A"]


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda m: m.generator("x", rate=-1), "Generator 'x': rate is -1.*0 or more"),
        (lambda m: m.generator("x", rate=math.nan), "'x': rate is nan"),
        (lambda m: m.generator("x", rate=math.inf), "at most"),
        (lambda m: m.generator("x", rate="fast"), "'fast', which is not a number"),
        (lambda m: m.generator("x", rate=True), "not a number"),
        (lambda m: m.generator("x"), "either rate= or interarrival="),
        (lambda m: m.generator("x", interarrival=qt.Fixed(0)), "takes no time"),
        (lambda m: m.server("x", rate=0), "more than 0"),
        (lambda m: m.server("x", service=5), "not a distribution"),
        (lambda m: m.server("x", rate=1, count=10_001), "at most 10,000"),
        (lambda m: m.queue("x", 2.5), "whole number"),
        (lambda m: m.queue("x", 10**7), "at most 1,000,000"),
        (lambda m: m.queue("x", discipline="FIFO "), "'fifo', 'lifo', 'random'"),
        (lambda m: m.router("x", "roundrobin"), "Did you mean 'round-robin'"),
        (lambda m: m.delay("x", -1), "Delay 'x': duration is -1"),
        (lambda m: m.sink("a"), "taken by a queue"),
        (lambda m: m.sink(3), "name in quotes"),
        (lambda m: m.set("a", rate=1), "Queue 'a': an option is 'rate'"),
        (lambda m: m.connect("A", "out", weight=2), "not a router"),
        (lambda m: [m.sink(str(i)) for i in range(500)], "holds 500 components"),
        (lambda m: m.queue("x") or m.checked(), "'x' has no server"),
        (lambda m: m.server("x", rate=1) or m.checked(), "'x' has no queue"),
        (lambda m: qt.Model().checked(), "no generator"),
        (lambda m: qt.Model.single_queue(1, 1, K=0), "1 or more"),
    ],
)
def test_bad_input_is_named(model, edit, message):
    with pytest.raises(ValueError, match=message):
        edit(model)


def test_a_loop_that_takes_no_time_is_refused(model):
    model.connect("split", "wire", "split")
    model.checked()
    model.set("wire", duration=0)
    with pytest.raises(ValueError, match=r"\['split', 'wire'\] takes no time"):
        model.checked()


def test_a_weight_is_one_unless_given(model):
    model.connect("split", "out", weight=3)
    model.connect("split", "wire")
    assert model.weights("split") == {"a": 1, "b": 1, "out": 3, "wire": 1}


@pytest.mark.parametrize(
    "weights", [[3, 1], (3.0, 1.0), {"a": 3}, "3 1", "3,1", " 3, 1 ", "[3, 1]", "3:1", "３ １", "6/2 1e0"]
)
def test_weights_are_read_as_people_write_them(model, weights):
    model.set("split", weights=weights)
    assert model.weights("split") == {"a": 3, "b": 1}


def test_a_dict_changes_only_the_branches_that_it_names(model):
    model.set("split", weights=[3, 2])
    model.set("split", weights={"b": 5})
    assert model.weights("split") == {"a": 3, "b": 5}


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ("1", "too few"),
        ("1 2 3", "too many"),
        ("1 -2", "negative"),
        ("1 2.5", "fractional"),
        ("0 0", "all weights are zero"),
        ("1 101", "at most 100"),
        ("1 two", "'two', which is not a number"),
        ("1,,2", "missing"),
        ("1,5 2", "decimal comma"),
        ({"c": 1}, "'c'"),
    ],
)
def test_bad_weights_say_what_is_wrong(model, weights, message):
    with pytest.raises(ValueError, match=f"Router 'split'.*{message}"):
        model.set("split", policy="wrr", weights=weights)
        model.checked()


def test_a_copy_is_independent_and_its_key_follows_its_behaviour(model):
    other = model.copy()
    assert other.key() == model.key()
    other.set("split", weights=[2, 1])
    assert other.key() != model.key()
    assert model.weights("split") == {"a": 1, "b": 1}


def test_heavy_libraries_load_only_when_used():
    script = (
        "import sys, qteach as qt; model = qt.Model.single_queue(1, 2); qt.predict(model);"
        "qt.Simulation(model).run(10); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "numpy" in loaded
    assert not {"pandas", "scipy", "networkx", "ipywidgets", "anywidget", "IPython"} & set(loaded)


@pytest.mark.parametrize(
    ("layer", "allowed"), [("model", set()), ("engine", {"model"}), ("theory", {"model"})]
)
def test_engine_and_theory_are_independent_witnesses(layer, allowed):
    files = Path(qt.__file__).with_name(layer).glob("*.py")
    nodes = [node for file in files for node in ast.walk(ast.parse(file.read_text(encoding="utf-8")))]
    imports = [node for node in nodes if isinstance(node, ast.ImportFrom) and node.level == 2]
    assert {node.module.split(".")[0] for node in imports} == allowed


def ward():
    model = qt.Model.single_queue(lam=0.3, mu=1)
    model.generator("urgent", rate=0.2, priority=1)
    model.connect("urgent", "queue")
    return model


def with_second(discipline, **options):
    def edit(model):
        model.server("second", **options)
        model.connect("queue", "second")
        model.set("queue", discipline=discipline)

    return edit


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda m: m.set("urgent", priority="high"), "Generator 'urgent': priority is 'high'"),
        (lambda m: m.set("urgent", weight=0), "weight is 0. It must be more than 0"),
        (lambda m: m.set("queue", discipline="pre-emptive"), "Did you mean 'preemptive'"),
        (lambda m: m.set("queue", waiting_places={}), "empty dict"),
        (lambda m: m.set("queue", waiting_places={"urgent": -1}), "waiting_places for 'urgent' is -1"),
        (lambda m: m.set("queue", waiting_places={"urgent": 5}), "no value for the class 'arrivals'"),
        (lambda m: m.set("server", service={"Urgent": qt.Fixed(1)}), "Did you mean 'urgent'"),
        (lambda m: m.set("server", service={"urgent": 5}), "service for 'urgent' is 5, which is not a dist"),
        (lambda m: m.set("server", speed=0), "speed is 0"),
        (lambda m: m.set("server", speed=2, rate=1), "only one of them"),
        (lambda m: m.server("x", rate=1, speed=2), "only one of them"),
        (lambda m: [m.set("server", speed=2), m.set("server", rate=1)], "no one rate"),
        (with_second("ps", rate=1), "one server with count="),
        (with_second("sjf", service=qt.Fixed(1)), "differ in more than speed"),
        (with_second("preemptive", speed=1), "differ in more than speed"),
        (
            lambda m: [m.set("server", speed=1), m.set("urgent", size=0), m.connect("server", "queue")],
            "no time",
        ),
    ],
)
def test_bad_options_for_classes_name_their_cause(edit, words):
    model = ward()
    with pytest.raises(ValueError, match=words):
        edit(model)
        model.checked()


def test_a_dict_changes_only_the_classes_that_it_names():
    model = ward()
    model.set("queue", waiting_places={"urgent": 1, "arrivals": None})
    model.set("queue", waiting_places={"urgent": 2})
    assert model["queue"].waiting_places == {"urgent": 2, "arrivals": None}


def test_measured_times_by_class_are_converted_to_the_models_unit():
    model = ward()
    model.set("server", service={"urgent": qt.Empirical([30, 90], unit="s"), "arrivals": qt.Fixed(1)})
    model.time_unit = "min"
    assert pytest.approx(1) == qt.predict(model)["server"].W


def test_priorities_that_nobody_has_are_pointed_out():
    model = ward()
    model.set("queue", discipline="priority")
    model.set("urgent", priority=None)
    with pytest.warns(UserWarning, match="none of its classes has a priority"):
        qt.Simulation(model)
