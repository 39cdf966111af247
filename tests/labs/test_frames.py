"""The kernel's side of the frame clock, and labs under any treatment."""

import random

import pytest

import qteach as qt
from qteach.labs.sandbox import LABS
from qteach.live import lab as machinery
from qteach.live.run import MAX_INSIDE

EVERY_VIEW = ["trace", "readout", "states", "chain", "calendar", "little", "sojourn", "percentiles"]
EVERY_VIEW += ["warm-up", "scatter", "classes", "class-waits", "class-trace", "class-shares", "sizes"]


@pytest.fixture
def tick(monkeypatch):
    """`tick(shown, seconds)` asks for a frame that much later by the wall clock."""
    now = [0.0]
    monkeypatch.setattr(machinery, "monotonic", lambda: now[0])

    def later(shown, seconds=0.2):
        now[0] += seconds
        return shown.ask()

    return later


def test_time_moves_with_the_wall_clock_and_stands_still_while_nobody_looks(screen, tick):
    shown = screen(qt.MM1Lab(speed=4))
    shown.type(playing=True)
    start = shown.lab.sim.now
    tick(shown, 0.2)
    one_frame = shown.lab.sim.now - start
    tick(shown, 0.1)  # Two views of one lab ask twice as often, and must not double its speed.
    tick(shown, 0.1)
    assert shown.lab.sim.now - start == pytest.approx(2 * one_frame) and one_frame > 0
    tick(shown, 3600)
    assert shown.lab.sim.now - start <= 3 * one_frame


def test_a_paused_and_settled_lab_sends_nothing_and_says_so(screen, tick):
    shown = screen(qt.MM1Lab(views=["trace", "readout"], lam=2))
    shown.lab.settle()
    assert tick(shown)["parts"] == {}
    assert not shown.parts["state"]["busy"] and not shown.parts["state"]["playing"]


def test_a_fault_in_a_view_still_gets_an_answer(screen, monkeypatch):
    shown = screen(qt.MM1Lab())
    monkeypatch.setattr(shown.lab._live.rows["trace"].views[0], "draw", lambda: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        shown.lab._answer(None, {"id": "mine"}, [])
    assert shown.messages[-1]["answers"] == "mine"


def test_the_browser_can_name_only_controls_and_listed_actions(screen):
    shown = screen(qt.MM1Lab())
    shown.ask(set={"_width": 1, "layout": None}, do=[["close"], ["_start", {}]])
    assert shown.lab.comm is not None and shown.lab._live.width == 1200 and not shown.lab.errors


def test_an_option_is_named_for_as_long_as_it_has_no_effect(screen):
    model = qt.Model()
    model.generator("door", rate=1)
    model.router("split")
    for name in ("a", "b"):
        model.sink(name)
        model.connect("door", "split", name)
    shown = screen(qt.Lab(model))
    assert shown.parts["status"]["account"] == ""
    shown.type(split_weight_a=9)
    assert "the weights have no effect under 'round-robin'" in shown.parts["status"]["account"]
    shown.type(split_policy="weighted")
    assert shown.parts["status"]["account"] == ""


def test_overload_is_told_in_words_and_pauses_before_memory_grows(screen):
    shown = screen(qt.MM1Lab(lam=20, mu=10))
    assert "No steady state" in shown.warning
    assert shown.row("readout", "Time in system")[2] == "∞"
    shown.lab.playing = True
    shown.lab.advance(10_000)
    assert MAX_INSIDE < shown.lab.sim.inside < 1.1 * MAX_INSIDE
    assert not shown.lab.playing and "Press Reset" in shown.warning
    assert shown.lab.sim.journal == []
    shown.press("reset")
    assert shown.lab.sim.inside == 0 and "Press Reset" not in shown.warning


def test_a_duration_past_the_limit_is_refused():
    with pytest.raises(ValueError, match="Use simulate"):
        qt.MM1Lab().advance(1e12)


@pytest.mark.parametrize("lam", [0, 1e-9, 10, 15, 1e6])
@pytest.mark.parametrize("K", [None, 1, 10_000])
def test_no_chart_is_blank_at_the_edges(screen, lam, K):
    shown = screen(qt.MM1Lab() if K is None else qt.BufferLab(K=K))
    shown.type(lam=lam)
    shown.lab.advance(min(50 / (lam or 1), 1e6))
    charts = [part for part in shown.parts.values() if isinstance(part, dict) and part.get("kind") == "chart"]
    assert len(charts) >= 3
    for chart in charts:
        assert any(y is not None for one in chart["series"] for y in one["y"]), chart["title"]
        assert chart["x"]["low"] < chart["x"]["high"]


def test_a_replay_ends_and_its_averages_end_with_it(screen):
    model = qt.Model()
    model.generator("in", interarrival=qt.Replay([1, 1, 1]))
    model.queue("line")
    model.server("desk", service=qt.Replay([2, 2, 2]))
    model.connect("in", "line", "desk")
    shown = screen(qt.Lab(model))
    shown.lab.advance(1000)
    shown.lab.settle()
    assert (shown.lab.sim.now, shown.lab.this_run.W, shown.lab.long_run.W.mean) == (7, 3, 3)
    assert "replay has ended" in shown.warning


def test_a_model_that_fails_in_mid_run_pauses_the_lab_with_the_reason(screen):
    model = qt.Model.single_queue(lam=1, mu=2)
    model.set("server", service=qt.Replay([0.1, 0.2]))
    shown = screen(qt.Lab(model))
    shown.lab.advance(100)
    shown.lab.settle()
    assert "Replay" in shown.warning and "Replay" in shown.panel("readout")["note"]


def shake(shown, tick, rng, times):
    """Random edits and presses. The screen refuses any frame that is not strict JSON."""
    for _ in range(times):
        spec = rng.choice(shown.parts["controls"])
        if "options" in spec:
            value = rng.choice(spec["options"])[0]
        elif spec["kind"] == "slider":
            steps = round((spec["high"] - spec["low"]) / spec["step"])
            value = rng.choice(
                [spec["low"], spec["high"], spec["low"] + rng.randint(0, steps) * spec["step"]]
            )
        else:
            value = rng.choice([True, False, "3", "0", "2 0 1", "x"])
        answered = len(shown.messages)
        shown.lab._answer(None, {"id": 0, "set": {spec["name"]: value}, "width": rng.choice([374, 1200])}, [])
        action = rng.choice(["step", "step", "pin", "reset", "batch", "compare", "none"])
        shown.lab._answer(None, {"id": 0, "do": [[action]]}, [])
        shown.lab.advance(rng.random() * 20 * shown.lab._live.playback.pace)
        tick(shown)
        assert len(shown.messages) == answered + 4
        for run in shown.lab._live.runs:
            assert run.sim.generated == run.sim.completed + run.sim.dropped + run._inside


@pytest.mark.parametrize("key", LABS)
def test_every_lab_survives_random_use(screen, tick, key, sized):
    shake(screen(LABS[key].build()), tick, random.Random(key), sized(6, 14))


def test_every_view_survives_random_use_on_any_model(screen, tick, clinic, sized):
    for model in (clinic, qt.Model.single_queue(lam=3, mu=2, c=2, K=6)):
        shake(screen(qt.Lab(model, views=[*EVERY_VIEW, "curve"])), tick, random.Random(1), sized(6, 14))
