"""Erlang A beside Ciw. docs/developer/performance.md explains the method.

python benchmarks/leaving.py [--rounds N]
"""

import argparse
import statistics
import sys
import time
from collections.abc import Callable
from typing import NamedTuple

import ciw
from scheduling import compared
from speed import table

import qteach as qt


class Centre(NamedTuple):
    lam: float
    mu: float
    c: int
    theta: float


CENTRES = (Centre(1, 1, 1, 0.5), Centre(5, 0.5, 10, 0.5), Centre(48, 1, 50, 0.5))


def ours(centre: Centre, customers: int, seed: int) -> float:
    """The abandonment."""
    model = qt.Model.single_queue(centre.lam, centre.mu, centre.c)
    model.set("queue", patience=qt.Exponential(centre.theta))
    return qt.simulate(model, customers // 10, 10, seed, progress=False).abandonment.mean


def with_ciw(centre: Centre, customers: int, seed: int) -> float:
    network = ciw.create_network(
        arrival_distributions=[ciw.dists.Exponential(centre.lam)],
        service_distributions=[ciw.dists.Exponential(centre.mu)],
        reneging_time_distributions=[ciw.dists.Exponential(centre.theta)],
        number_of_servers=[centre.c],
    )
    ciw.seed(seed)
    sim = ciw.Simulation(network)
    sim.simulate_until_max_time(customers / centre.lam)
    return statistics.fmean(one.record_type == "renege" for one in sim.get_all_records())


def speed(run: Callable[[Centre, int, int], float], centre: Centre, customers: int, seed: int) -> float:
    """Customers per CPU-second, if the answer is right."""
    start = time.process_time()
    found, exact = run(centre, customers, seed), qt.theory.erlang_a(*centre).abandonment
    seconds = time.process_time() - start
    if abs(found - exact) > 4 / customers**0.5:  # About five standard errors.
        sys.exit(f"{run.__name__} gave an abandonment of {found:.4g} for {centre}, against {exact:.4g}")
    return customers / seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=11)
    seeds = range(1, parser.parse_args().rounds + 1)
    ours(CENTRES[0], 5000, 1)  # Late imports are not timed.
    rows = []
    for centre in CENTRES:
        pairs = [(speed(ours, centre, 100_000, s), speed(with_ciw, centre, 20_000, s)) for s in seeds]
        rows.append([f"{centre.lam:g}, {centre.mu:g}, {centre.c}", *compared(pairs)])
    table(["λ, μ, c", "Events", "Ciw", "Events ÷ Ciw"], rows)


if __name__ == "__main__":
    main()
