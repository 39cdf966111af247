"""`simulate` and `sweep`."""

from collections.abc import Callable, Generator, Iterable
from concurrent.futures import CancelledError, Executor
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Any, TypeVar

from ..engine.arrays import obstacle
from ..engine.randomness import checked_seed
from ..model import components
from ..model.caveats import caveats
from ..model.effort import refuse_endless_circling
from ..model.model import Model
from ..model.network import Network
from ..model.values import MAX_CUSTOMERS, number, one_of, warn, whole
from .progress import reporter
from .replication import SAMPLE, Plan, Replication, replicate
from .results import Result, Sweep

MAX_REPLICATIONS, MAX_VALUES, MAX_TOTAL = 10_000, 1000, 10 * MAX_CUSTOMERS
PIECE = 32_768  # Customers at a time: enough to hide numpy's overhead, few enough to stay in the cache.

T = TypeVar("T")


def make_plan(
    system: Model | Network,
    customers: int | None = None,
    replications: int = 10,
    seed: int | None = None,
    until: float | None = None,
    warmup_fraction: float = 0.1,
    engine: str = "auto",
    percentiles: bool = True,
) -> Plan:
    if not isinstance(system, Model | Network):
        raise ValueError(f"simulate needs a Model or a Network, not {system!r:.60}.")
    system = system.checked()
    if customers is not None and until is not None:
        raise ValueError("Both customers and until were given. Give one of them.")
    if until is not None:
        until = number(until, "until", positive=True)
    elif customers is not None:
        customers = whole(customers, "customers", least=1, most=MAX_CUSTOMERS)
    elif not only_replays(system):
        customers = 100_000
    replications = whole(replications, "replications", least=1, most=MAX_REPLICATIONS)
    warmup_fraction = number(warmup_fraction, "warmup_fraction", most=0.9)
    reason = "it is a network" if isinstance(system, Network) else obstacle(system)
    if one_of(engine, "engine", ("auto", "events", "arrays")) == "arrays" and reason:
        raise ValueError(f"engine='arrays' cannot run this: {reason}. Use engine='auto'.")
    if not _is_random(system):
        replications, warmup_fraction = 1, 0.0
    arrays, sample = not reason and engine != "events", SAMPLE if percentiles else 0
    plan = Plan(system, customers, until, warmup_fraction, replications, checked_seed(seed), arrays, sample)
    _refuse_long([plan])
    if isinstance(system, Model):
        refuse_endless_circling(system, plan.duration, replications)
    return plan


def only_replays(system: Model | Network) -> bool:
    return isinstance(system, Model) and all(g.time.runs_out for g in system.of(components.Generator))


def _is_random(system: Model | Network) -> bool:
    if isinstance(system, Network):
        return True
    return (
        any(part.time.random for part in system.of(components.Timed))
        or any(queue.rule.random for queue in system.of(components.Queue))
        or any(r.rule.random and len(system.links[r.name]) > 1 for r in system.of(components.Router))
    )


def _refuse_long(plans: list[Plan]) -> None:
    total = sum(plan.effort * plan.replications for plan in plans)
    if total > MAX_TOTAL or any(plan.effort > MAX_CUSTOMERS for plan in plans):
        raise ValueError(
            f"That would be the work of {total:.3g} customers. The limits are {MAX_CUSTOMERS:,} in a run "
            f"and {MAX_TOTAL:,} in all. Ask for shorter or fewer runs."
        )


def work(plan: Plan, piece: int = PIECE) -> Generator[float, None, Result]:
    """Carry out a plan bit by bit, yielding the fraction done. Labs do this between frames."""
    runs = []
    for index in range(plan.replications):
        run = replicate(plan, index, piece)
        try:
            while True:
                yield (index + next(run)) / plan.replications
        except StopIteration as end:
            runs.append(end.value)
    return Result(plan, runs)


def _finish(job: Generator[float, None, T], report: Callable[[float], object]) -> T:
    while True:
        try:
            done = next(job)
        except StopIteration as end:
            return end.value
        report(done)


@dataclass
class _Brake:
    """Threads share it, and so stop within a piece. Another process has a copy, and ends its replication."""

    on: bool = False

    def __call__(self, _: float) -> None:
        if self.on:
            raise CancelledError


def _one_replication(plan: Plan, index: int, brake: _Brake) -> Replication:
    return _finish(replicate(plan, index, PIECE), brake)


def _carry_out(plans: list[Plan], executor: Executor | None, show: Any) -> list[Result]:
    if executor is not None and not hasattr(executor, "submit"):
        raise ValueError(
            f"executor is {executor!r}. Give one such as concurrent.futures.ProcessPoolExecutor()."
        )
    models = [plan.system for plan in plans if isinstance(plan.system, Model)]
    for caveat in dict.fromkeys(caveat for model in models for caveat in caveats(model)):
        warn(caveat)
    results: list[Result] = []
    with reporter(show) as progress:

        def report(done: float) -> None:
            progress((len(results) + done) / len(plans))

        if executor is None:
            for plan in plans:
                results.append(_finish(work(plan), report))
            return results
        brake = _Brake()
        jobs = [
            [executor.submit(_one_replication, p, i, brake) for i in range(p.replications)] for p in plans
        ]
        try:
            for plan, futures in zip(plans, jobs, strict=True):
                runs = []
                for future in futures:
                    runs.append(future.result())
                    report(len(runs) / len(futures))
                results.append(Result(plan, runs))
            return results
        finally:  # After an interrupt or an error, the rest is not wanted.
            brake.on = True
            for future in chain.from_iterable(jobs):
                future.cancel()


def simulate(
    model: Model | Network,
    customers: int | None = None,
    replications: int = 10,
    seed: int | None = None,
    *,
    until: float | None = None,
    warmup_fraction: float = 0.1,
    engine: str = "auto",
    executor: Executor | None = None,
    progress: bool | Callable[[float], object] = True,
) -> Result:
    """Independent runs of `customers` each (100,000 unless told), or each up to the time `until`.

    >>> result = simulate(Model.single_queue(lam=5, mu=10), customers=20_000, seed=1)
    >>> abs(result.W.mean - 0.2) < 0.01, result.W.reliable
    (True, True)
    """
    plan = make_plan(model, customers, replications, seed, until, warmup_fraction, engine)
    return _carry_out([plan], executor, progress)[0]


def sweep(
    build: Callable[[Any], Model | Network],
    values: Iterable[Any],
    customers: int | None = None,
    replications: int = 10,
    seed: int | None = None,
    *,
    until: float | None = None,
    warmup_fraction: float = 0.1,
    engine: str = "auto",
    executor: Executor | None = None,
    progress: bool | Callable[[float], object] = True,
) -> Sweep:
    """`simulate(build(value))` for each value, all from the same seed.

    >>> results = sweep(lambda lam: Model.single_queue(lam, mu=10), [2, 8], customers=5_000, seed=1)
    >>> results[0].W.high < results[1].W.low
    True
    """
    if not callable(build) or not isinstance(values, Iterable):
        raise ValueError("sweep needs a function that builds a model from a value, and then the values.")
    values, seed = list(islice(values, MAX_VALUES + 1)), checked_seed(seed)
    if len(values) > MAX_VALUES:
        raise ValueError(f"sweep takes at most {MAX_VALUES:,} values. Give fewer.")
    plans = [
        make_plan(build(v), customers, replications, seed, until, warmup_fraction, engine) for v in values
    ]
    _refuse_long(plans)
    # A long sweep keeps no more times for its percentiles than ten single results would.
    plans = [replace(plan, sample=min(SAMPLE, 10 * SAMPLE // len(plans))) for plan in plans]
    return Sweep(values, _carry_out(plans, executor, progress), build)
