"""The workloads in other simulators: pip install 'qteach[peers]'.

Each function simulates about `customers` arrivals, and returns the mean time in the system and the
share of arrivals that were turned away.
"""

import contextlib
import io
import random
from bisect import bisect
from collections import deque
from collections.abc import Callable
from itertools import accumulate, chain

import ciw
import line_solver as line
import numpy as np
import simpy
from workloads import Workload

import qteach as qt

Answer = tuple[float, float]


def _picker(chances: tuple[float, ...], size: int, uniform: Callable[[], float]) -> Callable[[], int]:
    """A function that gives the next station's number, or `size` to leave. Sure things draw nothing."""
    if not any(chances) or 1 in chances:
        certain = chances.index(1) if any(chances) else size
        return lambda: certain
    bounds = list(accumulate(chances))
    return lambda: bisect(bounds, uniform())


def usual_simpy(load: Workload, customers: int, seed: int) -> Answer:
    """A process for each customer and a Resource for each station, as in SimPy's tutorial."""
    env, rng, size = simpy.Environment(), random.Random(seed), len(load.stations)
    resources = [simpy.Resource(env, station.c) for station in load.stations]
    first = _picker(load.entry, size, rng.random)
    onward = [_picker(station.onward, size, rng.random) for station in load.stations]
    times, lost = [], []

    def customer():
        born, i = env.now, first()
        while i < size:
            station, resource = load.stations[i], resources[i]
            if station.K and resource.count + len(resource.queue) >= station.K:
                lost.append(born)
                return
            with resource.request() as turn:
                yield turn
                yield env.timeout(rng.expovariate(station.mu))
            i = onward[i]()
        times.append(env.now - born)

    def source():
        for _ in range(customers):
            yield env.timeout(rng.expovariate(load.lam))
            env.process(customer())

    env.run(env.process(source()))
    return sum(times) / len(times), len(lost) / customers


def tuned_simpy(load: Workload, customers: int, seed: int) -> Answer:
    """No Resource, one process for each server, and variates drawn in blocks."""
    env, rng, size = simpy.Environment(), np.random.default_rng(seed), len(load.stations)

    def blocks(draw):
        return chain.from_iterable(iter(lambda: draw().tolist(), None)).__next__

    uniform = blocks(lambda: rng.random(4096))
    lines, idle = [deque() for _ in range(size)], [[] for _ in range(size)]
    inside, room = [0] * size, [station.K or 2**29 for station in load.stations]
    total, done, lost = 0.0, 0, 0

    def send(born, i):
        nonlocal total, done, lost
        if i == size:
            total, done = total + env.now - born, done + 1
        elif inside[i] >= room[i]:
            lost += 1
        else:
            inside[i] += 1
            if idle[i]:
                idle[i].pop().succeed(born)
            else:
                lines[i].append(born)

    def server(i, station):
        service = blocks(lambda: rng.exponential(1 / station.mu, 4096))
        onward, waiting, timeout = _picker(station.onward, size, uniform), lines[i], env.timeout
        while True:
            if waiting:
                born = waiting.popleft()
            else:
                idle[i].append(call := env.event())
                born = yield call
            yield timeout(service())
            inside[i] -= 1
            send(born, onward())

    def source():
        gap = blocks(lambda: rng.exponential(1 / load.lam, 4096))
        first, timeout = _picker(load.entry, size, uniform), env.timeout
        for _ in range(customers):
            yield timeout(gap())
            send(env.now, first())

    for i, station in enumerate(load.stations):
        for _ in range(station.c):
            env.process(server(i, station))
    env.run(env.process(source()))
    return total / done, lost / customers


def with_ciw(load: Workload, customers: int, seed: int) -> Answer:
    """Ciw has no router at the entrance, so each station gets its own share of the Poisson arrivals."""
    size = len(load.stations)
    network = ciw.create_network(
        arrival_distributions=[ciw.dists.Exponential(load.lam * p) if p else None for p in load.entry],
        service_distributions=[ciw.dists.Exponential(station.mu) for station in load.stations],
        number_of_servers=[station.c for station in load.stations],
        queue_capacities=[s.K - s.c if s.K else float("inf") for s in load.stations],
        routing=[[float(p) for p in s.onward or [0] * size] for s in load.stations],
    )
    ciw.seed(seed)
    sim = ciw.Simulation(network)
    sim.simulate_until_max_time(customers / load.lam)
    trips = [person.data_records for person in sim.nodes[-1].all_individuals]
    times = [t[-1].exit_date - t[0].arrival_date for t in trips if t[-1].record_type == "service"]
    return sum(times) / len(times), 1 - len(times) / len(trips)


def ldes(load: Workload, customers: int, seed: int) -> Answer:
    """line-solver's compiled simulator, which runs as a child process and counts completed services."""
    net = line.Network("workload")
    source, sink = line.Source(net, "source"), line.Sink(net, "sink")
    queues = [line.Queue(net, f"queue{i}", line.SchedStrategy.FCFS) for i in range(len(load.stations))]
    jobs = line.OpenClass(net, "jobs")
    source.setArrival(jobs, line.Exp(load.lam))
    routes = net.initRoutingMatrix()
    for queue, station, chance in zip(queues, load.stations, load.entry, strict=True):
        queue.setService(jobs, line.Exp(station.mu))
        queue.setNumberOfServers(station.c)
        if station.K:
            queue.setCapacity(station.K)
        routes.set(jobs, jobs, source, queue, chance)
        routes.set(jobs, jobs, queue, sink, 1 - sum(station.onward))
        for target, p in zip(queues, station.onward, strict=False):
            routes.set(jobs, jobs, queue, target, p)
    net.link(routes)
    theory = qt.predict(load.model())
    services = sum(theory[f"queue {i}"].throughput for i in range(len(queues))) / load.lam
    with contextlib.redirect_stdout(io.StringIO()):
        solver = line.SolverLDES(net, samples=round(customers * services), seed=seed, verbose=False)
        L, rates = (np.ravel(figure)[-len(queues) :] for figure in (solver.getAvgQLen(), solver.getAvgTput()))
    leaving = sum(
        rate * (1 - sum(station.onward)) for rate, station in zip(rates, load.stations, strict=True)
    )
    return L.sum() / leaving, 1 - leaving / load.lam
