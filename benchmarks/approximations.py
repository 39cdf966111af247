"""How far each approximation of `predict` is from simulation. See docs/developer/accuracy.md.

python benchmarks/approximations.py [FAMILY ...]

Each family is a grid of models that a course might set. Those that `predict` answers, but not exactly, are
simulated. The error is that of Wq, W or throughput, whichever is worst, as a share of the simulated figure.
"""

import argparse
import math
from collections.abc import Iterator
from itertools import product

from scipy import stats

import qteach as qt
from qteach.model.distributions import Distribution, distribution

Cases = Iterator[tuple[str, qt.Model | qt.Network]]

SHAPES = {
    "fixed": qt.Fixed(1),
    "Erlang-3": qt.Gamma(1, 1 / 3),
    "exponential": qt.Exponential(1),
    "gamma, scv 3": qt.Gamma(1, 3),
    "uniform": distribution(stats.uniform(0.5, 1), "A time"),
    "lognormal": distribution(stats.lognorm(1), "A time"),
}
FEW = ("fixed", "exponential", "gamma, scv 3")
LOADS = (0.3, 0.6, 0.75, 0.85, 0.92)


def timed(shape: str, mean: float) -> Distribution:
    return SHAPES[shape].with_mean(mean)


def station(gaps: str, service: str, load: float, c: int = 1, places: int | None = None) -> qt.Model:
    model = qt.Model()
    model.generator("arrivals", interarrival=timed(gaps, 1 / (load * c)))
    model.queue("queue", places)
    model.server("server", service=timed(service, 1), count=c)
    model.connect("arrivals", "queue", "server")
    return model


def then(model: qt.Model, service: Distribution, places: int | None = None) -> qt.Model:
    model.queue("second queue", places)
    model.server("second", service=service)
    model.connect("server", "second queue", "second")
    return model


def one_server() -> Cases:
    for gaps, service, load in product(SHAPES, SHAPES, LOADS):
        yield f"{gaps} gaps, {service} service, ρ = {load}", station(gaps, service, load)


def several_servers() -> Cases:
    for gaps, service, load, c in product(SHAPES, SHAPES, LOADS[1:], (3, 20)):
        yield f"{gaps} gaps, {service} service, c = {c}, ρ = {load}", station(gaps, service, load, c)


def finite_room() -> Cases:
    for gaps, service, load, places in product(FEW, FEW, (0.6, 1.2), (1, 8)):
        name = f"{gaps} gaps, {service} service, {places} places, ρ = {load}"
        yield name, station(gaps, service, load, places=places)


def in_line() -> Cases:
    for first, second, load, places in product(FEW, FEW, (0.6, 0.85), (None, 2)):
        name = f"{first} with {places} places, then {second}, ρ = {load}"
        yield name, then(station("exponential", first, load, places=places), timed(second, 1.05))


def unlike_servers() -> Cases:
    for second, load in product((0.1, 0.5, 2, 10), LOADS[:4]):
        model = station("exponential", "exponential", load * (1 + second))
        model.server("second", rate=second)
        model.connect("queue", "second")
        yield f"rates 1 and {second}, ρ = {load}", model


def dropped_later() -> Cases:
    for load, mean, places in product((0.3, 0.6, 0.9), (0.5, 1, 3, 10), (0, 1, 5)):
        name = f"ρ = {load}, then a mean of {mean} with {places} places"
        yield name, then(station("exponential", "exponential", load), timed("exponential", mean), places)


def closed() -> Cases:
    for first, second, members in product(FEW, FEW, (2, 8)):
        model = qt.Model()
        model.population("jobs", members)
        model.queue("queue")
        model.server("server", service=timed(first, 1))
        model.connect("jobs", "queue", "server")
        yield f"{members} at {first} and {second}", then(model, timed(second, 0.8))


def chain(load: float, hops: int, K: int | None, **options: object) -> qt.Network:
    net = qt.Network(**options)
    for node in range(hops):
        net.link(node, node + 1, mu=1, K=K)
    net.flow(0, hops, load)
    return net


def network_buffers() -> Cases:
    for load, hops, K in product((0.1, *LOADS), (2, 5), (2, 3, 5, 10, 20, 40)):
        yield f"{hops} links, K = {K}, ρ = {load}", chain(load, hops, K)


def network_fixed_sending() -> Cases:
    for load, hops in product(LOADS, (1, 3)):
        yield f"{hops} links, ρ = {load}", chain(load, hops, None, fixed_sending=True)


def network_adaptive() -> Cases:
    for load in LOADS:
        net = chain(load, 1, None, routing="adaptive")
        net.link(0, "detour", mu=1)
        net.link("detour", 1, mu=1)
        yield f"a link and a detour, ρ = {load}", net


FAMILIES = {
    family.__name__: family
    for family in (
        *(one_server, several_servers, finite_room, in_line, unlike_servers, dropped_later, closed),
        *(network_buffers, network_fixed_sending, network_adaptive),
    )
}


def error(system: qt.Model | qt.Network, theory: object) -> float:
    """Runs are lengthened until Wq is known to 4 %, or they have 270,000 customers each."""
    for customers in (10_000, 30_000, 90_000, 270_000):
        result = qt.simulate(system, customers, replications=5, seed=1, progress=False)
        if not result.Wq.high > 1.04 * result.Wq.mean + 1e-3:
            break
    pairs = [(getattr(theory, name), getattr(result, name).mean) for name in ("Wq", "W", "throughput")]
    return max(
        abs(ours / true - 1) if true > 1e-9 else math.inf if ours > 1e-9 else 0 for ours, true in pairs
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("families", nargs="*", metavar="FAMILY", help=f"{', '.join(FAMILIES)} (default: all)")
    print("| Family | Models | Exact | No formula | Approximate | Worst error | At |\n" + "| --- " * 7 + "|")
    for family in parser.parse_args().families or FAMILIES:
        found = [(name, system, qt.predict(system)) for name, system in FAMILIES[family]()]
        exact = sum(theory.exact for _, _, theory in found)
        rough = [case for case in found if not case[2].exact and math.isfinite(case[2].W)]
        worst, where = max(((error(system, theory), name) for name, system, theory in rough), default=(0, ""))
        counts = len(found), exact, len(found) - exact - len(rough), len(rough)
        print("|", " | ".join(map(str, [family, *counts, f"{100 * worst:.0f} %", where])), "|", flush=True)


if __name__ == "__main__":
    main()
