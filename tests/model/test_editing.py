"""`remove`, `disconnect` and `rename`, and the size of a model."""

import pytest

import qteach as qt


def shop(**router):
    model = qt.Model()
    model.generator("a", rate=1)
    model.generator("b", rate=1)
    model.router("door", **router)
    model.sink("out")
    for name in ("x", "y", "z"):
        model.queue(name, {"a": 1, "b": 2})
        model.server(f"till {name}", service={"a": qt.Exponential(2), "b": qt.Fixed(1)})
        model.connect("door", name, f"till {name}")
    model.connect("a", "door")
    model.connect("b", "door")
    model.connect("x", "out", when="lost")
    return model


@pytest.mark.parametrize("weights", [[1, 2, 3], {"x": 1, "y": 2, "z": 3}])
def test_the_other_branches_keep_their_weights(weights):
    model = shop(weights=weights)
    model.remove("y")
    model.remove("till y")
    assert model.checked().weights("door") == {"x": 1, "z": 3}
    model.disconnect("door", "x")
    assert model.checked().weights("door") == {"z": 3}


def test_removing_takes_the_links_into_it_and_a_copy_is_left_alone():
    model = shop()
    before = model.copy()
    model.remove("out")
    model.remove("door")
    assert model["x"].lost_to is None and model.links["a"] == {} and "door" not in model.links
    assert before.key() == shop().key()
    model.router("door", weights=[1])
    model.connect("a", "door", "x")
    assert model.checked()["door"].policy == "weighted"


def test_removing_a_class_takes_its_values_and_the_last_leaves_its_own_for_all():
    model = shop()
    model.remove("a")
    assert dict(model.checked()["x"].waiting_places) == {"b": 2}
    model.remove("b")
    assert model["x"].waiting_places == 2 and model["till x"].given() == {"service": qt.Fixed(1)}


def test_disconnecting_a_chain_or_a_link_for_the_lost():
    model = shop()
    model.disconnect("a", "door", "z")
    model.disconnect("x", "out")
    assert (model.links["a"], list(model.links["door"]), model["x"].lost_to) == ({}, ["x", "y"], None)


def test_renaming_reaches_everywhere_and_keeps_the_order():
    model = shop(weights={"x": 5})
    theory = qt.predict(model)
    for old, new in [("a", "web"), ("x", "fast"), ("out", "gone"), ("door", "gate"), ("gate", "gate")]:
        model.rename(old, new)
    assert list(model.components)[:5] == ["web", "b", "gate", "gone", "fast"]
    assert model.weights("gate") == {"fast": 5, "y": 1, "z": 1} and model["fast"].lost_to == "gone"
    assert dict(model["y"].waiting_places) == {"web": 1, "b": 2} and "web" in model["till y"].class_times
    assert qt.predict(model)["web"].throughput == theory["a"].throughput
    for new, old in [("web", "a"), ("fast", "x"), ("gone", "out"), ("gate", "door")]:
        model.rename(new, old)
    assert model.to_dict() == shop(weights={"x": 5}).to_dict()


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda m: m.remove("dor"), "Did you mean 'door'"),
        (lambda m: m.rename("x", "y"), "taken by a queue"),
        (lambda m: m.rename("x", " "), "name in quotes"),
        (lambda m: m.disconnect("a"), "two components or more"),
        (lambda m: m.disconnect("a", "door", "out"), "Router 'door' has no link to 'out'. It leads to 'x', "),
    ],
)
def test_a_bad_edit_names_its_cause_and_changes_nothing(edit, message):
    model = shop()
    with pytest.raises(ValueError, match=message):
        edit(model)
    assert model.to_dict() == shop().to_dict()


def test_a_hundred_queues_in_a_row_are_solved_run_drawn_and_saved():
    model = qt.Model()
    model.generator(last := "arrivals", rate=1)
    for i in range(100):
        model.queue(f"queue {i}")
        model.server(f"server {i}", rate=3)
        model.connect(last, f"queue {i}", last := f"server {i}")
    assert pytest.approx(50) == qt.predict(qt.Model.from_dict(model.to_dict())).W
    assert qt.simulate(model, 4000, 3, seed=1).W.mean == pytest.approx(50, rel=0.05)
    assert "server 99" in model._repr_svg_()


@pytest.mark.parametrize("engine", ["arrays", "events"])
def test_more_classes_and_branches_than_a_byte_can_number(engine):
    fan, crowd = qt.Model(), qt.Model.single_queue(1e-9, 1000)
    fan.generator("arrivals", rate=1)
    fan.router("fan", "weighted")
    fan.connect("arrivals", "fan")
    for i in range(300):
        fan.sink(f"exit {i}")
        fan.connect("fan", f"exit {i}", weight=100 if i == 299 else 1)
        crowd.generator(f"class {i}", rate=100 if i == 299 else 0.01)
        crowd.connect(f"class {i}", "queue")
    share = qt.simulate(fan, 3000, 2, seed=1, engine=engine)["fan"].shares["exit 299"]
    assert share.mean == pytest.approx(100 / 399, abs=0.03)
    on_time = qt.simulate(crowd, 3000, 2, seed=1, engine=engine)["class 299"].service_level(0)
    assert on_time.mean == pytest.approx(1 - 0.103, abs=0.03)


def test_the_longest_chain_of_routers_is_no_deeper_than_python_allows():
    model = qt.Model.single_queue(1, 2, K=3)
    model.disconnect(last := "arrivals", "queue")
    for i in range(497):
        model.router(f"router {i}")
        model.connect(last, last := f"router {i}")
    model.connect(last, "queue")
    assert qt.predict(model).blocking == pytest.approx(1 / 15)
    assert qt.simulate(model, 50, 1, seed=1).throughput.mean > 0


def test_the_classes_at_a_station_follow_every_edit():
    model = shop()

    def classes():
        return [one.name for one in model.classes_at("out")]

    assert classes() == ["a", "b"]
    model.rename("a", "web")
    assert classes() == ["web", "b"]
    model.disconnect("b", "door")
    assert classes() == ["web"]
    model.disconnect("x", "out")
    assert classes() == []
