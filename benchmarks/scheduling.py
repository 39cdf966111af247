"""Disciplines beside Ciw, and the cost of sharing among many.

docs/developer/performance.md explains the method.

python benchmarks/scheduling.py [--rounds N]
"""

import argparse
import statistics
import sys
import time
from collections.abc import Callable

import ciw
from speed import table

import qteach as qt

RATES, MU = {"a": 0.2, "b": 0.6, "c": 1.6}, 3  # In order of priority, for a load of 0.8.
CROWDS = (10, 100, 1000, 10_000)


def model(discipline: str) -> qt.Model:
    made = qt.Model()
    made.queue("queue", discipline=discipline)
    made.server("server", rate=MU)
    made.connect("queue", "server")
    for place, (name, rate) in enumerate(RATES.items()):
        made.generator(name, rate=rate, priority=place)
        made.connect(name, "queue")
    return made


def ours(discipline: str, customers: int, seed: int) -> float:
    """The time in the system of the middle class."""
    return qt.simulate(model(discipline), customers // 10, 10, seed, progress=False)["b"].W.mean


def with_ciw(discipline: str, customers: int, seed: int) -> float:
    ranks = {name: place for place, name in enumerate(RATES)}
    options = {"priority_classes": (ranks, ["resume" if discipline == "preemptive" else False])}
    network = ciw.create_network(
        arrival_distributions={name: [ciw.dists.Exponential(rate)] for name, rate in RATES.items()},
        service_distributions={name: [ciw.dists.Exponential(MU)] for name in RATES},
        number_of_servers=[float("inf") if discipline == "ps" else 1],
        **({} if discipline == "ps" else options),
    )
    ciw.seed(seed)
    sim = ciw.Simulation(network, node_class=ciw.PSNode if discipline == "ps" else ciw.Node)
    sim.simulate_until_max_time(customers / sum(RATES.values()))
    records = [one for one in sim.get_all_records(only=["service"]) if one.customer_class == "b"]
    return statistics.fmean(one.exit_date - one.arrival_date for one in records)


def speed(run: Callable[[str, int, int], float], discipline: str, customers: int, seed: int) -> float:
    """Customers per CPU-second, if the answer is right."""
    start = time.process_time()
    W = run(discipline, customers, seed)
    seconds, theory = time.process_time() - start, qt.predict(model(discipline))["b"].W
    if abs(W / theory - 1) > 50 / customers**0.5:  # Five standard errors of the noisiest, which is sharing.
        sys.exit(f"{run.__name__} gave W = {W:.4g} under {discipline}, against {theory:.4g}")
    return customers / seconds


def compared(pairs: list[tuple[float, float]]) -> list[str]:
    """From each round's speeds, ours and theirs: the two medians in thousands, and the ratio."""
    ratios = [we / they for we, they in pairs]
    medians = [f"{statistics.median(column) / 1000:.0f}" for column in zip(*pairs, strict=True)]
    return [*medians, f"{statistics.median(ratios):.3g} ({min(ratios):.3g} to {max(ratios):.3g})"]


def microseconds_among(crowd: int, seed: int) -> float:
    """For each event, while about `crowd` customers share one server and as many come as go."""
    shared = qt.Model.single_queue(lam=1, mu=1, K=crowd)
    shared.set("queue", discipline="ps")
    shared.set("arrivals", rate=1e6)
    sim = qt.Simulation(shared, seed)
    sim.run(until=2 * crowd / 1e6)
    sim.set("arrivals", rate=1.1)
    start, before = time.process_time(), sim.generated + sim.completed
    sim.run(until=60_000)
    return 1e6 * (time.process_time() - start) / (sim.generated + sim.completed - before)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=11)
    seeds = range(1, parser.parse_args().rounds + 1)
    ours("ps", 5000, 1)  # Late imports are not timed.
    rows = []
    for name in ("priority", "preemptive", "ps"):
        pairs = [(speed(ours, name, 100_000, seed), speed(with_ciw, name, 20_000, seed)) for seed in seeds]
        rows.append([name, *compared(pairs)])
    table(["Discipline", "Events", "Ciw", "Events ÷ Ciw"], rows)

    rounds = [[microseconds_among(crowd, seed) for crowd in CROWDS] for seed in seeds]
    costs = [f"{statistics.median(one[i] / one[0] for one in rounds):.2f}" for i in range(len(CROWDS))]
    table(["Customers sharing", *(f"{crowd:,}" for crowd in CROWDS)], [["Cost of an event", *costs]])


if __name__ == "__main__":
    main()
