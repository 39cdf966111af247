"""Markov chains beside a plain scipy solve, and how soon one is refused. See docs/developer/performance.md.

python benchmarks/chains.py [--rounds N]
"""

import argparse
import math
import statistics
import sys
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from typing import Any

import networkx
import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve
from speed import table

import qteach as qt


def line(stations: int, places: int) -> qt.Model:
    """Stations that hold, of which the first is never short of work. Each further one is a dimension."""
    model = qt.Model()
    model.population("jobs", stations * (places + 1))
    for i in range(stations):
        model.queue(f"before {i}", places if i else None, when_full="hold" if i else "drop")
        model.server(f"machine {i}", rate=1)
        model.connect(f"machine {i - 1}" if i else "jobs", f"before {i}", f"machine {i}")
    return model


def shortest(lam: float, rates: list[float]) -> qt.Model:
    model = qt.Model()
    model.generator("door", rate=lam)
    model.router("router", "shortest-queue")
    model.connect("door", "router")
    for i, rate in enumerate(rates):
        model.queue(f"line {i}")
        model.server(f"till {i}", rate=rate)
        model.connect("router", f"line {i}", f"till {i}")
    return model


SOLVED = {
    "One queue": [qt.Model.single_queue(1, 1, K=4999), qt.Model.single_queue(1, 1, K=49_999)],
    "A line of 3": [line(3, 68), line(3, 221)],
    "A line of 4": [line(4, 14), line(4, 34)],
    "A line of 5": [line(5, 6)],  # With 50,000 states, the plain solve takes too long to wait for.
}
REFUSED = {
    "A line of 8, with 20 places": line(8, 20),
    "A line of 200": line(200, 2),
    "Shortest of 2, at a load of 0.9999": shortest(1.9998, [1, 1]),
    "Shortest of 8 unequal": shortest(9, np.linspace(1, 1.7, 8).tolist()),
    "Shortest of 20": shortest(18, [1] * 20),
}


def timed(job: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = job()
    return time.perf_counter() - start, result


def plain_solve(rates: Any) -> np.ndarray:
    """The balance equations, with the first state's weight set to 1."""
    balance = (rates - sparse.diags(np.ravel(rates.sum(axis=1)))).T.tocsc()
    weights = np.append(1, spsolve(balance[1:, 1:], -balance[1:, [0]].toarray().ravel()))
    return np.asarray(weights / weights.sum())


def beside_scipy(name: str, model: qt.Model, rounds: int) -> list[str]:
    rates = networkx.to_scipy_sparse_array(qt.theory.chain(model).to_networkx(), weight="rate")
    ours, theirs = [], []
    for _ in range(rounds):
        seconds, solved = timed(partial(qt.theory.chain, model))
        ours.append(seconds)
        seconds, expected = timed(partial(plain_solve, rates))
        theirs.append(seconds)
        if np.abs(solved.probabilities - expected).sum() > 1e-6:
            sys.exit(f"{name}: the two solutions differ")
        if seconds > 10:
            break
    ratio = statistics.median(a / b for a, b in zip(ours, theirs, strict=True))
    medians = (f"{statistics.median(times):.3g}" for times in (ours, theirs))
    return [name, f"{rates.shape[0]:,}", *medians, f"{ratio:.3g}"]


def refusal(name: str, model: qt.Model, rounds: int) -> list[str]:
    seconds = statistics.median(timed(partial(qt.predict, model))[0] for _ in range(rounds))
    tracemalloc.start()
    if not math.isnan(qt.predict(model).W):
        sys.exit(f"{name} was not refused")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return [name, f"{seconds:.2f}", f"{peak / 1e6:.0f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    rounds = parser.parse_args().rounds
    rows = [beside_scipy(name, model, rounds) for name, models in SOLVED.items() for model in models]
    table(["Model", "States", "Built and solved, s", "spsolve alone, s", "Ratio"], rows)
    table(["Refused", "Seconds", "Peak MB"], [refusal(*pair, rounds) for pair in REFUSED.items()])


if __name__ == "__main__":
    main()
