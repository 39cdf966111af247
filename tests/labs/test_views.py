"""What the panels show, against formulas written out here and against the run's own records."""

import math
import re

import numpy as np
import pytest

import qteach as qt
from qteach.drawing.text import shown_estimate
from qteach.live.refining import Worker
from qteach.model.figures.estimate import Estimate
from qteach.model.figures.metrics import Metric


def known(series):
    return [(x, y) for x, y in zip(series["x"], series["y"], strict=True) if y is not None]


def coverage(points, truth):
    rows = zip(points["x"], points["low"], points["high"], points["hollow"], strict=True)
    return [low <= truth(x) <= high for x, low, high, hollow in rows if not hollow]


def blocking(rho, K):
    return rho**K / sum(rho**n for n in range(K + 1))


def test_the_delay_curve_is_the_formula_and_its_points_tighten_around_it(screen):
    shown = screen(qt.MM1Lab(lam=3, mu=4, views=["delay"]))
    line = known(shown.series("delay", "theory"))
    assert len(line) > 20 and all(y == pytest.approx(1 / (4 - 4 * rho)) for rho, y in line)
    assert shown.panel("delay")["marks"][0] | {"x": 0.75, "y": 1} == shown.panel("delay")["marks"][0]
    while len(shown.series("delay", "simulated")["x"]) < 20:
        shown.lab._live.worker.work(0)
        shown.lab._refresh()
    first = shown.series("delay", "simulated")
    assert first["hollow"][-1]
    shown.lab.settle()
    last = shown.series("delay", "simulated")
    assert not any(last["hollow"]) and sum(coverage(last, lambda rho: 1 / (4 - 4 * rho))) >= 16
    assert all(last["high"][i] - last["low"][i] < first["high"][i] - first["low"][i] for i in range(16))


def test_buffer_curves_are_the_formulas_and_run_past_full_load(screen):
    shown = screen(qt.BufferLab(lam=12, mu=10, K=7))
    by_load, by_room = (known(shown.series(name, "theory")) for name in ("loss-load", "loss-room"))
    assert max(rho for rho, _ in by_load) == 2
    assert all(y == pytest.approx(blocking(rho, 7)) for rho, y in by_load)
    assert all(y == pytest.approx(blocking(1.2, int(K))) for K, y in by_room)
    assert all(y == pytest.approx(K / 10) for K, y in known(shown.series("delay-room", "K/μ")))
    assert shown.control("K")["note"] == "6 waiting + 1 in service"
    shown.type(log_scale=True)
    assert shown.panel("loss-room")["y"]["log"] and not shown.panel("delay-room")["y"]["log"]


def test_no_drops_seen_is_an_upper_bound_and_never_zero(screen):
    shown = screen(qt.BufferLab(lam=1, K=12, views=["readout", "loss-room"]))
    shown.lab.settle()
    points = shown.series("loss-room", "simulated")
    assert points["y"][-1] is None and points["high"][-1] > blocking(0.1, 20) and 0 not in points["y"]
    assert shown.row("readout", "Blocking")[1]["text"].startswith("< ")


def test_the_last_stage_of_refining_keeps_its_coverage():
    """Each study decides for itself when to stop, which could favour intervals that are narrow by luck."""
    worker, model = Worker(), qt.Model.single_queue(lam=0.5, mu=1)
    studies = [worker.study(model, seed) for seed in range(150)]
    for study in studies:
        study.estimate(Metric("W"))
    worker.work(math.inf)
    assert sum(s.result.W.low <= 2 <= s.result.W.high for s in studies) >= 133  # 95 % less 3.5 σ.


def test_a_written_interval_always_contains_the_computed_one():
    rng = np.random.default_rng(1)
    for mean, share in zip(10 ** rng.uniform(-3, 5, 500), 10 ** rng.uniform(-6, -0.3, 500), strict=True):
        estimate = Estimate(mean, mean * (1 - share), mean * (1 + share), True)
        middle, half = map(float, shown_estimate(estimate).split(" ± "))
        assert middle - half <= estimate.low * (1 + 1e-12) and estimate.high <= (middle + half) * (1 + 1e-12)
    for low, high in zip(rng.uniform(0, 0.5, 100), rng.uniform(2.5, 9, 100), strict=True):
        ends = re.fullmatch(r"1.00 \((.*) to (.*)\)", shown_estimate(Estimate(1, low, high, True)))
        assert float(ends[1]) <= low and high <= float(ends[2])
        assert float(shown_estimate(Estimate(0, 0, high, False, "none")).text[2:]) >= high


def test_the_readout_has_this_run_the_long_run_and_theory(screen):
    shown = screen(qt.MM1Lab(views=["readout"]))
    shown.press("skip")
    shown.lab.settle()
    mine, long_run, theory = shown.row("readout", "Number in system")
    mean, half = map(float, long_run.split(" ± "))
    assert theory == "4.00" and abs(mean - 4) < 2 * half < 0.2 and float(mine) == pytest.approx(4, rel=0.3)
    assert float(shown.row("readout", "Little")[0]) == pytest.approx(float(mine), abs=0.02)


def test_an_approximation_is_dashed_and_says_why(screen):
    model = qt.Model.single_queue(lam=1.7, mu=1, c=2)
    model.set("server", service=qt.Gamma(mean=1, scv=3))
    shown = screen(qt.Lab(model))
    assert shown.series("curve", "theory (approximate)")["dashed"]
    assert shown.row("readout", "Time in system")[2].startswith("≈")
    assert "Kingman" in shown.panel("readout")["note"]
    shown.type(server_count=1, arrivals_rate=0.5)
    assert not shown.series("curve", "theory")["dashed"]


def test_hiding_theory_leaves_no_trace_of_it(screen):
    views = ["trace", "delay", "readout", "states", "chain", "sojourn", "percentiles", "warm-up", "scatter"]
    shown = screen(qt.MM1Lab(lam=7, mu=10, views=views))
    assert "0.333" in str(shown.parts) and "2.33" in str(shown.parts)
    shown.press("pin")
    shown.type(hide_theory=True)
    for chart in (shown.panel(name) for name in views if shown.panel(name)["kind"] == "chart"):
        assert {one["role"] for one in chart["series"]} <= {"simulation", "pinned", 6}
        assert all(mark["y"] is None and mark["role"] != "theory" for mark in chart["marks"])
    assert {row[-1] for name in ("readout", "percentiles") for row in shown.panel(name)["rows"]} == {"hidden"}
    assert not any(state["theory"] for state in shown.panel("chain")["states"])


def test_a_pinned_curve_stays_and_says_what_was_different(screen):
    shown = screen(qt.MM1Lab())
    before = shown.series("delay", "theory")["y"]
    shown.press("pin")
    shown.type(mu=20)
    assert shown.series("delay", "pinned: μ = 10")["y"] == before != shown.series("delay", "theory")["y"]
    shown.press("pin")
    assert len(shown.panel("delay")["series"]) == 2


def test_the_histogram_and_the_chain_share_out_the_run_s_time(screen):
    shown = screen(qt.BufferLab(lam=5, K=4, views=["states", "chain"]))
    shown.lab.advance(3000)
    bars, law = shown.series("states", "this run"), [0.5**n / 1.9375 for n in range(5)]
    assert sum(bars["y"]) == pytest.approx(1) and bars["y"] == pytest.approx(law, abs=0.02)
    assert np.dot(bars["x"], bars["y"]) == pytest.approx(shown.lab.this_run.L)
    assert shown.series("states", "theory")["y"] == pytest.approx(law)
    chain = shown.panel("chain")
    assert chain["now"] == shown.lab.sim.inside and not chain["more"]
    assert [state["up"] for state in chain["states"]] == ["λ"] * 4 + [""]


def test_the_chain_has_a_rate_for_each_busy_server_and_follows_the_state(screen):
    shown = screen(qt.Lab(qt.Model.single_queue(lam=9, mu=1, c=3), views=["chain"]))
    assert [state["down"] for state in shown.panel("chain")["states"][1:5]] == ["μ", "2μ", "3μ", "3μ"]
    shown.lab.advance(20)
    assert shown.lab.sim.inside in [state["n"] for state in shown.panel("chain")["states"][1:]]


def test_the_area_between_arrivals_and_departures_is_the_time_spent(screen):
    shown = screen(qt.BufferLab(lam=14, K=3, views=["little"]))
    shown.lab.advance(3)
    sim = qt.Simulation(shown.lab.model, seed=1, record=True)
    sim.run(until=3)
    visits = sim.records().fillna({"left": 3})
    spent = (visits.left - visits.arrived).sum()
    area = shown.series("little", "time spent")
    assert np.dot(np.diff(area["x"]), np.subtract(area["high"], area["low"])[:-1]) == pytest.approx(
        spent, rel=0.03
    )
    assert sim.dropped and area["high"][-1] == sim.generated - sim.dropped
    assert f"Area {spent:.3g}" in shown.panel("little")["note"]


def test_stepping_follows_the_calendar_and_tells_each_event(screen):
    model = qt.Model()
    model.generator("door", interarrival=qt.Replay([1, 1, 1]))
    model.queue("bench", waiting_places=1)
    model.server("desk", service=qt.Fixed(2.5))
    model.connect("door", "bench", "desk")
    shown, told = screen(qt.Lab(model, views=["calendar"])), []
    for _ in range(5):
        calendar = shown.panel("calendar")
        due = float(calendar["rows"][calendar["line"] + 1][0])
        shown.press("step")
        told.append((due, shown.lab.sim.now, shown.parts["status"]["account"]))
    assert told == [
        (1, 1, "No. 1 arrives and starts at “desk” at once."),
        (2, 2, "No. 2 arrives and waits in “bench”."),
        (3, 3, "No. 3 arrives, finds “bench” full and is lost."),
        (3.5, 3.5, "No. 1 is done and leaves. No. 2 steps up to “desk”."),
        (6, 6, "No. 2 is done and leaves."),
    ]


def test_many_short_runs_follow_the_transient_curve_and_mostly_read_low(screen):
    shown = screen(qt.MM1Lab(lam=0.9, mu=1, views=["warm-up", "scatter"], horizon=50))
    shown.lab.settle()
    band, theory = shown.series("warm-up", "mean of 400"), shown.series("warm-up", "theory")
    assert theory["y"] == pytest.approx(qt.theory.transient(0.9, 1, theory["x"]))
    assert all(
        abs(m - y) <= 2 * (h - m) for m, h, y in zip(band["y"], band["high"], theory["y"], strict=True)
    )
    below = int(re.search(r"(\d+) % read below", shown.panel("scatter")["note"])[1])
    assert below == pytest.approx(71, abs=6)  # 4 σ for 1,000 runs.


def test_two_systems_get_the_same_arrivals_and_the_same_scales(screen):
    first, last = qt.Model.single_queue(lam=0.7, mu=1), qt.Model.single_queue(lam=0.7, mu=1)
    last.set("queue", discipline="lifo")
    shown = screen(qt.Lab({"FIFO": first, "LIFO": last}, views=["sojourn", "percentiles"]))
    shown.type(arrivals_rate=0.5)
    shown.press("skip")
    shown.lab.settle()
    sims = shown.lab.sim
    assert (sims["FIFO"].generated, sims["FIFO"].now) == (sims["LIFO"].generated, sims["LIFO"].now)
    assert all(shown.panel("sojourn", 0)[axis] == shown.panel("sojourn", 1)[axis] for axis in "xy")
    assert shown.series("sojourn", "long run")["y"] == pytest.approx(
        shown.series("sojourn", "theory")["y"], abs=0.005
    )
    fifo, lifo = (shown.row("percentiles", "99th", system) for system in (0, 1))
    assert fifo[1] == f"{math.log(100) / 0.5:.2f}" and lifo[1] == "–"
    assert float(lifo[0].split()[0]) > 1.3 * float(fifo[0].split()[0])


def test_a_curve_over_servers_starts_at_the_first_stable_count_and_fills_its_axis(screen):
    shown = screen(qt.Lab(qt.Model.single_queue(47, 1, 50), plot="Wq", against="server_count"))
    shown.lab._live.worker.work(math.inf, only_awaited=True)
    shown.ask()
    line, axis = dict(known(shown.series("curve", "theory"))), shown.panel("curve")["x"]
    assert min(line) == 48 and shown.series("curve", "simulated")["x"][:3] == [48, 49, 50]
    assert [line[c] for c in (48, 49)] == pytest.approx([qt.theory.mmc(47, 1, c).Wq for c in (48, 49)])
    assert line[48] <= shown.panel("curve")["y"]["high"]
    assert (48 - axis["low"]) / (axis["high"] - axis["low"]) < 0.25


@pytest.mark.parametrize("K", [1, 3, 9, 150])
def test_theory_has_no_state_beyond_the_room(screen, K):
    shown = screen(qt.BufferLab(lam=9.9, K=K, views=["states"]))
    assert max(shown.series("states", "theory")["x"]) == K
    shown.type(lam=1, K=3)
    assert shown.series("states", "theory")["x"] == [0, 1, 2, 3]


def test_a_tiny_share_is_written_as_a_power_of_ten(screen):
    shown = screen(qt.BufferLab(lam=1, mu=10, K=11, views=["readout"]))
    assert shown.row("readout", "Blocking")[2] == "9.00×10⁻¹⁰ %"
    shown.type(lam=0.0004)
    assert shown.control("lam")["note"].startswith("mean gap 2500 s")


def test_an_interval_that_misses_theory_is_explained_and_offers_another_seed(screen):
    shown, told = screen(qt.MM1Lab(lam=5, views=["readout"])), []
    while not (any(told) and not all(told)):
        assert len(told) < 100
        shown.lab.settle()
        result, theory = (
            shown.lab._live.long_runs(shown.lab._live.runs[0]).result,
            qt.predict(shown.lab.model),
        )
        pairs = [
            (figure.of(result), figure.of(theory))
            for figure in shown.lab._live.rows["readout"].views[0].figures
        ]
        misses = any(not found.low <= exact <= found.high for found, exact in pairs)
        table = shown.panel("readout")
        assert ("one in twenty" in table["note"]) == bool(table["offer"]) == misses
        if misses:
            shown.type(hide_theory=True)
            assert "twenty" not in shown.panel("readout")["note"]
            shown.type(hide_theory=False)
        told.append(misses)
        shown.press("reseed")
        assert shown.lab.seed == len(told) + 1
