"""One replication, run in small pieces so that memory stays flat and it can be paused."""

import math
from collections.abc import Generator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..engine.arrays import ArrayRun
from ..engine.clock import END_OF_TIME, Totals
from ..engine.network import NetworkSimulation
from ..engine.simulation import Simulation
from ..model import components
from ..model.distributions import Distribution, Exponential
from ..model.model import Model
from ..model.network import Network

BATCHES = 100
SAMPLE = 2_000_000  # The most times in the system that are kept for percentiles, over all replications.


@dataclass(frozen=True)
class Plan:
    """Everything that a replication needs. It can be sent to another process."""

    system: Model | Network
    customers: int | None
    until: float | None
    warmup_fraction: float
    replications: int
    seed: int
    arrays: bool
    percentiles: bool = True

    @cached_property
    def arrivals(self) -> list[Distribution]:
        if isinstance(self.system, Network):
            return [Exponential(rate) for rate in self.system.flows.values()]
        return [generator.time for generator in self.system.of(components.Generator)]

    @cached_property
    def supply(self) -> float:
        """How many can ever be born."""
        return sum(len(law.values) if law.runs_out else law.rate and math.inf for law in self.arrivals)  # type: ignore[attr-defined]

    @cached_property
    def expected(self) -> float:
        """About how many will be born."""
        if self.until is None:
            return min(self.customers or math.inf, self.supply)
        return min(self.until * sum(law.rate for law in self.arrivals), self.supply)


@dataclass
class Replication:
    batches: Totals  # Each counter's gain in each batch after the warm-up.
    sojourns: np.ndarray


class EventRun:
    """The event engine, behind the same two methods as `ArrayRun`."""

    def __init__(self, plan: Plan, index: int) -> None:
        system = plan.system
        self.sim: Simulation | NetworkSimulation
        if isinstance(system, Network):
            self.sim = NetworkSimulation(system, plan.seed, replication=index)
        else:
            self.sim = Simulation(system, plan.seed, replication=index)
        self.keep, self.last = plan.percentiles, self.sim.totals()
        # Replays that end before the count is reached are seen through, so that nobody is left out.
        self.drain_at = plan.supply if plan.supply < (plan.customers or math.inf) else None

    def advance(self, marks: np.ndarray, by_births: bool) -> Totals:
        sim, rows = self.sim, [list(self.last.values())]
        sim.lifetimes = [] if self.keep else None
        for mark in marks.tolist():
            if not by_births:
                sim.run(mark)
            elif mark == self.drain_at and sim.empties():
                sim.run()
            else:
                sim.advance(END_OF_TIME, births=mark)
            self.last = sim.totals()
            rows.append(list(self.last.values()))
        return dict(zip(self.last, np.diff(rows, axis=0).T, strict=True))

    def lifetimes(self) -> list[tuple[np.ndarray, np.ndarray]]:
        times = np.array(self.sim.lifetimes)
        return [(times[::2].copy(), times[1::2])]


def replicate(plan: Plan, index: int, piece: int) -> Generator[float, None, Replication]:
    """Run about `piece` customers at a time, yielding the fraction done after each."""
    run: ArrayRun | EventRun
    run = ArrayRun(plan.system, (plan.seed, index)) if plan.arrays else EventRun(plan, index)  # type: ignore[arg-type]
    by_births = plan.until is None and plan.supply > 0
    end = plan.expected if by_births else plan.until or 1.0
    warm = end * plan.warmup_fraction
    edges = np.linspace(warm, end, BATCHES + 1)
    pieces = np.linspace(0, end, math.ceil(plan.expected / piece) + 1)[1:]
    if by_births:
        edges, pieces = np.floor(edges), np.floor(pieces)
    marks = np.union1d(edges, pieces)
    slots = edges.searchsorted(marks)  # 0 is the warm-up.
    stops = np.union1d(marks.searchsorted(pieces), [len(marks) - 1]) + 1
    keep = min(SAMPLE / plan.replications / max(plan.expected, 1), 1.0)

    batches: Totals = {}
    sojourns, warm_until = [np.empty(0)], 0.0
    for first, stop in zip([0, *stops], stops, strict=False):
        gains = run.advance(marks[first:stop], by_births)
        for counter, values in gains.items():
            batches[counter] = batches.get(counter, 0) + np.bincount(slots[first:stop], values, BATCHES + 1)
        warm_until = batches[None, "time"][0] * (1 + 1e-12) if edges[0] else -1.0
        if plan.percentiles and slots[stop - 1]:
            sojourns += [_sample(born, done, warm_until, keep) for born, done in run.lifetimes()]
        yield float(marks[stop - 1] / end)
    if not edges[0]:  # With no warm-up, what happens at the very start counts too.
        for values in batches.values():
            values[1] += values[0]
    return Replication({key: values[1:] for key, values in batches.items()}, np.concatenate(sojourns))


def _sample(born: np.ndarray, done: np.ndarray, after: float, keep: float) -> np.ndarray:
    """Times in the system, thinned by a hash of the birth time so that both engines keep the same ones."""
    first = done.searchsorted(after, "right")
    born, done = born[first:], done[first:]
    if keep < 1:
        mixed = np.ascontiguousarray(born).view(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
        chosen = np.flatnonzero(mixed < np.uint64(keep * 2**64))
        born, done = born[chosen], done[chosen]
    return done - born
