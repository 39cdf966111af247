"""Self-checks: each holds a part of the package against a witness that shares no code with it."""

import math
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from .. import theory
from ..engine.packets.simulation import NetworkSimulation
from ..engine.randomness import checked_seed
from ..engine.simulation import Simulation
from ..model.model import Model
from ..model.networks.network import ROUTINGS, Network, Node, Pair

CUSTOMERS = 300_000
ERRORS = 5  # Standard errors in a tolerance: by chance, a sound check fails about once in a million runs.
NETWORKS, NODES = 30, 9


@dataclass(frozen=True)
class Check:
    name: str
    measured: float
    expected: float
    tolerance: float
    method: str

    @property
    def passed(self) -> bool:
        return abs(self.measured - self.expected) <= self.tolerance


def run_checks(seed: int | None = 1) -> list[Check]:
    """Every check, computed now. With `seed=None` the random numbers are new too."""
    seed = checked_seed(seed)
    checks = (engine_delay, lindley_delay, blocking, routing_tables, conservation)
    return [check(seed) for check in checks]


def _delay(witness: str, measured: float, method: str) -> Check:
    lam, mu = 5, 10
    rho = lam / mu
    # The asymptotic variance of a mean of successive M/M/1 sojourns, which are far from independent.
    error = (1 + rho) / (mu * (1 - rho) ** 2) / math.sqrt(CUSTOMERS)
    method = f"{method}, against 1/(μ − λ), with λ = {lam}, μ = {mu} and {CUSTOMERS:,} customers."
    return Check(f"M/M/1 delay, {witness}", measured, theory.mm1(lam, mu).W, ERRORS * error, method)


def engine_delay(seed: int) -> Check:
    sim = Simulation(Model.single_queue(5, 10), seed)
    sim.run(until=CUSTOMERS / 5)
    return _delay("event engine", sim.exit.lived / sim.exit.completed, "The engine that the labs animate")


def lindley_delay(seed: int) -> Check:
    rng, stay, total = np.random.default_rng(seed), 0.0, 0.0
    gaps, services = (rng.exponential(1 / rate, CUSTOMERS).tolist() for rate in (5, 10))
    for gap, service in zip(gaps, services, strict=True):
        stay = max(stay - gap, 0) + service
        total += stay
    return _delay("Lindley recursion", total / CUSTOMERS, "A three-line loop with no event calendar")


def blocking(seed: int) -> Check:
    lam, mu, K = 9, 10, 5
    sim = Simulation(Model.single_queue(lam, mu, K=K), seed)
    sim.run(until=CUSTOMERS / lam)
    error = math.sqrt(_loss_variance(lam, mu, K) / CUSTOMERS)
    method = f"The engine’s share lost, against the closed form, with λ = {lam}, μ = {mu} and K = {K}."
    expected = theory.mm1k(lam, mu, K).blocking
    return Check("M/M/1/K blocking", sim.dropped / sim.generated, expected, ERRORS * error, method)


def _loss_variance(lam: float, mu: float, K: int) -> float:
    """Losses come in bursts. This is their variance per arrival, from the chain that arrivals see."""
    ends, steps = mu / (lam + mu), np.zeros((K + 1, K + 1))
    for seen in range(K + 1):
        after = min(seen + 1, K)
        steps[seen, : after + 1] = ends ** np.arange(after, -1, -1)
        steps[seen, 1:] *= 1 - ends
    shares = np.linalg.matrix_power(steps, 4096)[0]
    fundamental = np.linalg.inv(np.eye(K + 1) - steps + shares)
    return float(shares[K] * (2 * fundamental[K, K] - 1 - shares[K]))


def _random_network(rng: np.random.Generator, routing: str, load: float) -> Network:
    net = Network(routing)
    for node in range(NODES):
        net.node(node)
    for a, b in combinations(range(NODES), 2):
        if b == a + 1 or rng.random() < 0.35:
            net.link(a, b, mu=rng.uniform(15, 40), delay=rng.uniform(0, 0.1), K=int(rng.integers(1, 9)))
    for _ in range(4):
        source, destination = rng.choice(NODES, 2, replace=False).tolist()
        net.flow(source, destination, rate=load / 4)
    return net


def _bellman_ford(costs: dict[Pair, float], destination: Node) -> dict[Node, float]:
    distances = dict.fromkeys(range(NODES), math.inf) | {destination: 0.0}
    for _ in range(NODES - 1):
        for (a, b), cost in costs.items():
            distances[a] = min(distances[a], cost + distances[b])
    return distances


def routing_tables(seed: int) -> Check:
    rng, right, entries = np.random.default_rng(seed), 0, 0
    for i in range(NETWORKS):
        net = _random_network(rng, ROUTINGS[i % len(ROUTINGS)], load=5)
        sim, costs = NetworkSimulation(net, seed, replication=i), {}
        cut = [cable for cable in net.links if rng.random() < 0.3]
        for cable in cut:
            sim.cut(*cable)
        sim.run(until=1)
        if net.routing == "adaptive":
            for ends, link in net.directions().items():
                sim.channels[ends].estimate = rng.uniform(0, 0.95) * link.mu
            sim.reroute()
        for (a, b), link in net.directions().items():
            if (a, b) not in cut and (b, a) not in cut:
                spare = link.mu - sim.channels[a, b].estimate * (net.routing == "adaptive")
                costs[a, b] = 1 if net.routing == "fewest-hops" else link.delay + 1 / spare
        for destination in net.nodes:
            distances, table = _bellman_ford(costs, destination), sim.routes.towards(destination)
            for node in net.nodes.keys() - {destination}:
                hop, entries = table.get(node), entries + 1
                if hop is None or distances[node] == math.inf:
                    right += hop is None and distances[node] == math.inf
                else:
                    right += math.isclose(costs.get((node, hop), math.inf) + distances[hop], distances[node])
    method = (
        f"Next hops that Bellman–Ford agrees are best, out of all in {NETWORKS} random networks with "
        "random costs and cuts, under each policy in turn."
    )
    return Check("Routing tables, Bellman-Ford", right, entries, 0, method)


def conservation(seed: int) -> Check:
    rng = np.random.default_rng(seed)
    net = _random_network(rng, "adaptive", load=80)
    sim, cables = NetworkSimulation(net, seed), list(net.links)
    for _ in range(400):
        sim.run(until=sim.now + rng.exponential(0.3))
        (sim.cut if rng.random() < 0.35 else sim.repair)(*cables[rng.integers(len(cables))])
        # Those inside are found one by one, in the queues and on the calendar.
        found = sum(len(channel.queue.waiting) for channel in sim.channels.values())
        found += sum(map(len, sim.in_service().values()))
        counts = sim.dropped + sim.inside, sum(sim.dropped_by_cause.values()) + found
        accounted = max((sim.completed + count for count in counts), key=lambda n: abs(n - sim.generated))
        if accounted != sim.generated:
            break
    method = "Delivered + dropped + inside, against generated, after each of 400 random cuts and repairs."
    return Check("Conservation of packets", accounted, sim.generated, 0, method)
