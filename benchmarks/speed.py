"""Customers per CPU-second, beside other simulators. docs/developer/performance.md explains the method.

python benchmarks/speed.py [peers] [scaling] [small] [sweep] [settling] [--rounds N]
"""

import argparse
import math
import resource
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial

from workloads import WORKLOADS, Station, Workload

import qteach as qt
from qteach.engine.arrays.run import obstacle
from qteach.experiments.simulate import make_plan, work

# Ours, theirs, and how many times as fast ours should be.
TARGETS = [
    ("Events", "Usual SimPy", 5),
    ("Events", "Ciw", 8),
    ("Events", "Tuned SimPy", 1),
    ("Arrays", "LDES", 1.5),
]
ARRAYS_TARGETS = {"M/M/1": 10, "Feedback": 1}  # In place of the usual one.
SWEEP_TARGET = 6
SETTLING_TARGET = 5  # CPU-seconds for BufferLab.


def cpu_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def ours(engine: str, load: Workload, customers: int, seed: int) -> tuple[float, float]:
    """As a user calls it: ten replications, every counter kept, and times kept for percentiles."""
    result = qt.simulate(load.model(), customers // 10, 10, seed, engine=engine, progress=False)
    return result.W.mean, result.blocking.mean


def check(who: str, load: Workload, answer: tuple[float, float], customers: int) -> None:
    """Five standard errors of the noisiest workload, M/M/1 at ρ = 0.9, whose W has 20/√n of its mean."""
    theory, (W, blocking) = qt.predict(load.model()), answer
    noise = 5 / math.sqrt(customers)
    spread = 3 if load.stations[0].K else 20
    if abs(W / theory.W - 1) > spread * noise or abs(blocking - theory.blocking) > 1.2 * noise:
        sys.exit(f"{who} on {load.name} gave W = {W:.4g} and blocking = {blocking:.4g}, against {theory}")


def table(header: list[str], rows: list[list[str]]) -> None:
    for row in [header, ["---"] * len(header), *rows]:
        print("|", " | ".join(row), "|")
    print(flush=True)


def compare(rounds: int) -> None:
    import peers

    # Each gets enough customers for about a second, so that its start-up hardly counts.
    runners: dict[str, tuple[Callable[..., tuple[float, float]], int]] = {
        "Events": (partial(ours, "events"), 600_000),
        "Usual SimPy": (peers.usual_simpy, 100_000),
        "Tuned SimPy": (peers.tuned_simpy, 400_000),
        "Ciw": (peers.with_ciw, 40_000),
        "Arrays": (partial(ours, "arrays"), 5_000_000),
        "LDES": (peers.ldes, 2_000_000),
    }
    for run, _ in runners.values():  # Late imports and cold caches are not timed.
        run(WORKLOADS[0], 5_000, 1)
    speeds = defaultdict(list)
    for seed in range(1, rounds + 1):
        for load in WORKLOADS:
            for who, (run, customers) in runners.items():
                if who == "Arrays" and obstacle(load.model()):
                    continue
                start = cpu_seconds()
                answer = run(load, customers, seed)
                speeds[load.name, who].append(customers / (cpu_seconds() - start))
                check(who, load, answer, customers)

    def speed(name: str, who: str) -> str:
        return f"{statistics.median(speeds[name, who]) / 1000:,.0f}" if speeds[name, who] else "–"

    def ratio(name: str, we: str, they: str, target: float) -> str:
        if not speeds[name, we]:
            return "–"
        ratios = [a / b for a, b in zip(speeds[name, we], speeds[name, they], strict=True)]
        median = statistics.median(ratios)
        if we == "Arrays":
            target = ARRAYS_TARGETS.get(name, target)
        verdict = "" if median >= target else f", short of {target:g}"
        return f"{median:.3g} ({min(ratios):.3g} to {max(ratios):.3g}){verdict}"

    names = [load.name for load in WORKLOADS]
    print(f"Thousands of customers per CPU-second, median of {rounds} rounds\n")
    table(["Workload", *runners], [[name, *(speed(name, who) for who in runners)] for name in names])
    print("Times as fast, median and range over the rounds\n")
    table(
        ["Workload", *(f"{we} ÷ {they}" for we, they, _ in TARGETS)],
        [[name, *(ratio(name, *target) for target in TARGETS)] for name in names],
    )


def spread(values: list[float]) -> str:
    return f"{statistics.median(values):.3g} ({min(values):.3g} to {max(values):.3g})"


def sweep(rounds: int) -> None:
    """M/M/1/K at ρ = 0.95 for K from 1 to 20, with a million customers for each K."""
    import peers

    loads = [Workload(f"M/M/1/{K}", 0.95, (Station(1, K=K),)) for K in range(1, 21)]

    def with_arrays(customers: int, seed: int) -> list[tuple[float, float]]:
        results = qt.sweep(Workload.model, loads, customers // 10, 10, seed, progress=False)
        return [(result.W.mean, result.blocking.mean) for result in results]

    def with_ldes(customers: int, seed: int) -> list[tuple[float, float]]:
        return [peers.ldes(load, customers, seed) for load in loads]

    runners = {"Arrays": with_arrays, "LDES": with_ldes}
    with_arrays(5_000, 1)  # Late imports and cold caches are not timed.
    peers.ldes(loads[0], 5_000, 1)
    seconds = defaultdict(list)
    for seed in range(1, rounds + 1):
        for who, run in runners.items():
            start = cpu_seconds()
            answers = run(1_000_000, seed)
            seconds[who].append(cpu_seconds() - start)
            for load, answer in zip(loads, answers, strict=True):
                check(who, load, answer, 1_000_000)
    ratios = [theirs / own for own, theirs in zip(seconds["Arrays"], seconds["LDES"], strict=True)]
    table(
        ["Arrays, CPU-seconds", "LDES, CPU-seconds", "Times as fast", "Target"],
        [[spread(seconds["Arrays"]), spread(seconds["LDES"]), spread(ratios), str(SWEEP_TARGET)]],
    )


SETTLING = """
import time, psutil, qteach as qt
lab = qt.BufferLab(charts="svg")
start = time.process_time()
lab.settle()
print(time.process_time() - start, psutil.Process().memory_info().rss)
"""


def settling(rounds: int) -> None:
    """BufferLab from its first frame until no interval will narrow further, each time in a new process."""
    found = [subprocess.check_output([sys.executable, "-c", SETTLING]).split() for _ in range(rounds)]
    seconds = [float(time) for time, _ in found]
    megabytes = max(float(size) for _, size in found) / 1e6
    table(
        ["Lab", "CPU-seconds", "Target", "Resident MB"],
        [["`BufferLab`", spread(seconds), str(SETTLING_TARGET), f"{megabytes:.0f}"]],
    )


SCALING = """
import resource, sys, time, qteach as qt
model = qt.Model.single_queue(0.9, 1)
qt.simulate(model, 1000).W
start = time.process_time()
qt.simulate(model, int(sys.argv[2]), 1, 1, engine=sys.argv[1], progress=False).W
print(time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""


def scaling(rounds: int) -> None:
    """One run of M/M/1, each in a new process so that its peak memory is its own."""
    rows = []
    for engine, millions in [("events", 1), ("events", 10), ("arrays", 1), ("arrays", 10), ("arrays", 100)]:
        command = [sys.executable, "-c", SCALING, engine, str(millions * 10**6)]
        seconds, peak = map(float, subprocess.check_output(command).split())
        megabytes = peak / (2**20 if sys.platform == "darwin" else 2**10)
        rows.append([engine, f"{millions} million", f"{seconds:.3g}", f"{megabytes:.0f}"])
    table(["Engine", "Customers", "CPU-seconds", "Peak MB"], rows)


def small(rounds: int) -> None:
    """What a lab pays for one point of a curve: a plan of ten runs, and one estimate."""

    def milliseconds(load: Workload, customers: int) -> float:
        start = cpu_seconds()
        job = work(make_plan(load.model(), customers, 10, seed=1, percentiles=False))
        try:
            while True:
                next(job)
        except StopIteration as end:
            float(end.value.W)
        return 1000 * (cpu_seconds() - start)

    def median(load: Workload, customers: int) -> str:
        return f"{statistics.median(milliseconds(load, customers) for _ in range(2 * rounds + 1)):.1f}"

    rows = [[load.name, median(load, 1_000), median(load, 10_000)] for load in WORKLOADS]
    table(["Workload", "10 runs of 1,000 (ms)", "10 runs of 10,000 (ms)"], rows)


def main() -> None:
    # Scaling goes first, because a child's peak memory starts from that of its parent.
    parts = {"scaling": scaling, "small": small, "settling": settling, "sweep": sweep, "peers": compare}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(parts)} (default: all)")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    if set(options.parts) - set(parts) or options.rounds < 1:
        parser.error(f"the parts are {', '.join(parts)}, and there must be a round or more")
    for name, measure in parts.items():
        if name in (options.parts or parts):
            measure(options.rounds)


if __name__ == "__main__":
    main()
