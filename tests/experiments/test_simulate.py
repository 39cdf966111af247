import math
import multiprocessing
import pickle
import sys
import tracemalloc
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest
from jupyter_client import run_kernel

import qteach as qt
from qteach.experiments import progress
from qteach.experiments import simulate as batch
from qteach.experiments.runs import replication

MM1 = qt.Model.single_queue(5, 10)


def agrees(estimate, truth):
    """Within five standard errors: the half-width of ten runs is 2.26 of them."""
    return abs(estimate.mean - truth) <= 2.2 * (estimate.high - estimate.mean)


def replayed(gaps, services, places=None):
    model = qt.Model()
    model.generator("arrivals", interarrival=qt.Replay(gaps))
    model.queue("queue", places)
    model.server("server", service=qt.Replay(services))
    model.connect("arrivals", "queue", "server")
    return model


@pytest.mark.parametrize("engine", ["events", "arrays"])
@pytest.mark.parametrize(("lam", "c", "K"), [(7, 1, None), (12, 1, 10), (24, 3, None), (28, 3, 6)])
def test_each_engine_agrees_with_the_formulas(engine, lam, c, K):
    found = qt.simulate(qt.Model.single_queue(lam, 10, c, K), 6000, seed=1, engine=engine)
    theory = qt.theory.mmck(lam, 10, c, K)
    for figure in ("W", "Wq", "L", "Lq", "blocking", "throughput"):
        assert agrees(getattr(found, figure), getattr(theory, figure)), figure
        assert getattr(found, figure).reliable, figure
    assert agrees(found["server"].utilisation, theory.utilisation)


def test_percentiles_agree_with_the_formula():
    found = qt.simulate(qt.Model.single_queue(2, 1, c=3), 30_000, seed=1)
    for percent in (10, 50, 99):
        assert agrees(found.percentile(percent), qt.theory.mmc(2, 1, 3).percentile(percent))


def test_a_full_replay_runs_once_to_the_end_and_claims_no_interval():
    found = qt.simulate(replayed([1, 1, 1, 7], [4, 2, 9, 1], places=1))  # In at 1, 2, 10, out at 5, 7, 11.
    means = {name: estimate.mean for name, estimate in found.figures.items()}
    expected = {"W": 10 / 3, "Wq": 1, "L": 10 / 11, "Lq": 3 / 11, "blocking": 1 / 4, "throughput": 3 / 11}
    assert means == pytest.approx(expected)
    assert (found.replications, found.percentile(50).mean) == (1, 4)
    assert math.isnan(found.W.low) and math.isnan(found.W.high)


def test_a_run_ends_at_the_last_birth():
    found = qt.simulate(replayed([1, 1, 8, 5], [4, 2, 1, 1]), customers=3)
    assert (found.W.mean, found.throughput.mean) == (4.5, 0.2)


def test_the_warm_up_is_left_out():
    model = qt.Model()
    model.generator("arrivals", rate=100)
    model.delay("walk", 40)
    model.connect("arrivals", "walk")
    assert agrees(qt.simulate(model, until=100, warmup_fraction=0.4, seed=1).L, 4000)
    assert agrees(qt.simulate(model, until=100, warmup_fraction=0, seed=1).L, 3200)


def test_with_no_completions_w_is_nan():
    found = qt.simulate(qt.Model.single_queue(0, 1), 1000, seed=1)
    assert math.isnan(found.W.mean) and math.isnan(found.percentile(50).mean)
    assert (found.L.mean, found.W.reliable) == (0, False)


def test_the_seed_decides_the_figures():
    fresh = qt.simulate(MM1, 1000)
    assert fresh.W == qt.simulate(MM1, 1000, seed=fresh.seed).W != qt.simulate(MM1, 1000).W


def test_the_fast_path_is_taken_only_where_it_applies():
    model = MM1.copy()
    assert qt.simulate(model, 10).engine == "arrays"
    model.set("queue", discipline="lifo")
    assert qt.simulate(model, 10).engine == "events"
    with pytest.raises(ValueError, match="Queue 'queue' is not FIFO"):
        qt.simulate(model, 10, engine="arrays")


def test_results_become_tables_and_survive_pickling():
    results = qt.sweep(lambda lam: qt.Model.single_queue(lam, 10), [2, 5], 1000, seed=1)
    alone = qt.simulate(MM1, 1000, seed=1)
    assert results[1].W == alone.W == pickle.loads(pickle.dumps(alone)).W
    assert results.to_frame().set_index("value").W_low[5] == alone.W.low
    rows = alone.to_frame().set_index(["component", "figure"])
    assert rows.high["server", "utilisation"] == alone["server"].utilisation.high


def spawned(workers):
    return ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"))


@pytest.mark.parametrize("pool", [ThreadPoolExecutor, spawned])
def test_an_executor_gives_the_same_figures(pool):
    def build(discipline):
        model = qt.Model.single_queue(9, 10, K=8)
        model.set("queue", discipline=discipline)
        return model

    with pool(2) as executor:
        shared = qt.sweep(build, ["fifo", "lifo"], 1000, 5, seed=1, executor=executor)
        one = qt.simulate(build("fifo"), 1000, 5, seed=1, executor=executor)
    alone = qt.sweep(build, ["fifo", "lifo"], 1000, 5, seed=1)
    assert shared.to_frame().equals(alone.to_frame())
    assert one.percentile(90) == alone[0].percentile(90)


def test_progress_rises_to_one():
    seen = []
    qt.sweep(lambda lam: qt.Model.single_queue(lam, 10), [2, 5], 100_000, 2, seed=1, progress=seen.append)
    assert seen == sorted(set(seen))
    assert len(seen) > 4 and seen[-1] == 1


def test_only_a_long_run_in_a_terminal_shows_progress(monkeypatch, capsys):
    monkeypatch.setattr(progress, "PATIENCE", 0)
    qt.simulate(MM1, 100)  # into a pipe
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    qt.simulate(MM1, 100, progress=False)
    monkeypatch.setattr(progress, "PATIENCE", 1e9)
    qt.simulate(MM1, 100)
    assert not capsys.readouterr().err
    monkeypatch.setattr(progress, "PATIENCE", 0)
    qt.simulate(MM1, 100)
    assert "Simulating" in capsys.readouterr().err


def test_a_notebook_shows_progress_only_while_a_person_runs_it():
    code = "import qteach as qt; qt.experiments.progress.PATIENCE = 0\n"
    code += "result = qt.simulate(qt.Model.single_queue(1, 2), 100)"
    with run_kernel() as kernel:
        for by_hand in (True, False):
            messages = []
            reply = kernel.execute_interactive(code, allow_stdin=by_hand, output_hook=messages.append)
            assert reply["content"]["status"] == "ok"
            assert any("Simulating" in one["content"].get("text", "") for one in messages) == by_hand


def interrupt(done):
    raise KeyboardInterrupt


def test_an_interrupt_stops_a_long_run():
    with pytest.raises(KeyboardInterrupt):
        qt.simulate(MM1, 10**9, progress=interrupt)


def test_an_interrupt_abandons_the_executors_remaining_work(monkeypatch):
    finished = []

    def watched(plan, index, piece):
        while index:  # Every replication but the first runs until it is stopped.
            yield 0.0
        finished.append(index)
        return (yield from replication.replicate(plan, index, piece))

    monkeypatch.setattr(batch, "replicate", watched)
    with ThreadPoolExecutor(2) as executor, pytest.raises(KeyboardInterrupt):
        qt.simulate(MM1, 100, executor=executor, progress=interrupt)
    assert finished == [0]


@pytest.mark.parametrize(("engine", "customers"), [("arrays", 100_000), ("events", 8_000)])
def test_memory_does_not_grow_with_the_run(monkeypatch, engine, customers):
    monkeypatch.setattr(batch, "SAMPLE", 1000)

    def peak(customers):
        tracemalloc.start()
        try:
            qt.simulate(MM1, customers, 1, seed=1, engine=engine)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(5 * customers) < 1.5 * peak(customers)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"customers": 0}, "customers is 0"),
        ({"customers": 10**10}, "at most 1,000,000,000"),
        ({"customers": 10**9, "replications": 100}, "shorter or fewer"),
        ({"until": 1e12}, "shorter or fewer"),
        ({"customers": 10, "until": 10}, "Give one of them"),
        ({"replications": 2.5}, "whole number"),
        ({"warmup_fraction": 1}, "at most 0.9"),
        ({"engine": "fast"}, "'auto', 'events', 'arrays'"),
        ({"seed": "one"}, "seed is 'one'"),
        ({"executor": 4}, "ProcessPoolExecutor"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        qt.simulate(MM1, **options)


def test_an_endless_sweep_is_refused():
    with pytest.raises(ValueError, match="at most 1,000 values"):
        qt.sweep(lambda lam: MM1, range(10**12))


def test_a_hopeless_overload_is_stopped():
    with pytest.raises(ValueError, match="overloaded"):
        qt.simulate(qt.Model.single_queue(100, 1), 10**8, seed=1)
