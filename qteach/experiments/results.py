"""`Result`: the figures of a set of replications, each worked out when it is first asked for."""

import math
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ..model import components
from ..model.figures import Figures
from ..model.model import Model
from ..model.values import number
from . import intervals
from .intervals import Estimate, interval, rare_bound, unsettled
from .recipes import Address, Ratio, add, recipes
from .replication import BATCHES, Plan, Replication

if TYPE_CHECKING:
    import pandas


class Evidence:
    """The batches of every replication, and the estimates that they support."""

    def __init__(self, plan: Plan, runs: list[Replication]) -> None:
        self.plan, self.recipes = plan, recipes(plan.system)
        counters = {counter for run in runs for counter in run.batches}
        nothing = np.zeros(BATCHES)
        self.batches = {c: np.array([run.batches.get(c, nothing) for run in runs]) for c in counters}
        self.totals = {counter: values.sum(axis=1) for counter, values in self.batches.items()}

    @cached_property
    def doubt(self) -> str:
        """A reason to distrust every figure. One that looks calm still depends on queues that are not."""
        plan = self.plan
        if plan.replications == 1:
            return "a single run gives no interval"
        if plan.replications < intervals.MIN_REPLICATIONS:
            return f"it takes {intervals.MIN_REPLICATIONS} runs or more to judge them"
        if plan.expected * (1 - plan.warmup_fraction) < intervals.MIN_CUSTOMERS:
            return "the runs are too short"
        if isinstance(plan.system, Model):
            for part in plan.system.of(components.Timed):
                if part.time.runs_out:
                    return f"every run replays the same times at {part.name!r}"
                if math.isinf(part.time.scv):
                    return f"the times of {part.name!r} have infinite variance"
        lengths = [ratio for (_, figure, _), ratio in self.recipes.items() if figure == "L"]
        stations = [ratio for ratio in lengths[1:] if ratio.top[0][1] == "waiting area"]
        watched = lengths[:1] + (stations if len(lengths[0].top) > 2 else [])
        return next(filter(None, (unsettled(ratio.value(self.batches)) for ratio in watched)), "")

    def estimate(self, address: Address) -> Estimate:
        ratio = self.recipes[address]
        values, most = ratio.value(self.totals), 1.0 if ratio.fraction else math.inf
        top = add(self.batches, ratio.top)
        bottom = float(add(self.totals, ratio.bottom).sum()) * ratio.per
        if ratio.zero and not top.any():
            return interval(values, self.doubt if self.plan.replications == 1 else "")
        rare = np.count_nonzero(top > 1e-9 * top.max()) < intervals.MIN_OCCURRENCES
        doubt = self.doubt or unsettled(ratio.value(self.batches))
        if rare and ratio.refusers:
            doubt = doubt or ("too few drops were seen" if top.any() else "no drops were seen")
            found = interval(values, doubt, most=most)
            bound = min(rare_bound(float(top.sum()), self._burst(ratio)) / bottom, most) if bottom else 0
            return found if math.isnan(found.high) else replace(found, high=max(found.high, bound))
        # Exact turns give the same count in every run, but it is still off by the part of a turn.
        grain = self.plan.replications / bottom if address[1] == "shares" and bottom and top.any() else 0
        return interval(values, doubt or ("it happened too seldom" if rare else ""), grain, most)

    def _burst(self, ratio: Ratio) -> float:
        """Drops come in bursts, which last about as long as the queue is long."""
        time = self.totals[None, "time"].sum()
        areas = [np.sum(self.totals.get((queue, "waiting area"), 0)) for queue in ratio.refusers]
        return 2 + float(max(areas) / time)


class _Lazy(Mapping[str, Any]):
    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        self.addresses: dict[str, Any] = {}
        self.known: dict[str, Any] = {}

    def __getitem__(self, figure: str) -> Any:
        if figure not in self.known:
            address, estimate = self.addresses[figure], self.evidence.estimate
            many = isinstance(address, list)
            self.known[figure] = {a[2]: estimate(a) for a in address} if many else estimate(address)
        return self.known[figure]

    def __contains__(self, figure: object) -> bool:
        return figure in self.addresses

    def __iter__(self) -> Iterator[str]:
        return iter(self.addresses)

    def __len__(self) -> int:
        return len(self.addresses)


class Part(Figures):
    """One component's estimates."""

    def __repr__(self) -> str:
        return "\n".join(f"{name:<12}{value}" for name, value in self.figures.items())


class Result(Part):
    """What `simulate` measured. Each figure is an `Estimate`."""

    def __init__(self, plan: Plan, runs: list[Replication]) -> None:
        self._evidence = evidence = Evidence(plan, runs)
        super().__init__(_Lazy(evidence))
        self.seed, self.replications = plan.seed, plan.replications
        self.engine = "arrays" if plan.arrays else "events"
        self._sojourns = [run.sojourns for run in runs]
        if isinstance(plan.system, Model):
            self.components = {name: Part(_Lazy(evidence)) for name in plan.system.components}  # type: ignore[misc]
            for router in plan.system.of(components.Router):
                self.components[router.name].figures.addresses["shares"] = []  # type: ignore[attr-defined]
        for address in evidence.recipes:
            owner, figure, detail = address
            group: dict[Hashable, Any] = self.flows if owner is None else self.components
            key = detail if owner is None else owner
            part = self if key is None else group.setdefault(key, Part(_Lazy(evidence)))
            addresses = part.figures.addresses  # type: ignore[attr-defined]
            addresses[figure] = [*addresses[figure], address] if figure == "shares" else address

    def percentile(self, percent: float) -> Estimate:
        """The time in the system that `percent` out of 100 completed entities stayed within."""
        percent = number(percent, "The percentile", most=100)
        values = np.array([np.percentile(s, percent) if len(s) else np.nan for s in self._sojourns])
        doubt = self.W.note
        for times, value in zip(self._sojourns, values, strict=True):
            # Long stays come in clumps, so the tail has to be met at many separate moments of each run.
            tail = times >= value if percent >= 50 else times <= value
            visits = len(np.unique(np.flatnonzero(tail) * BATCHES // max(len(times), 1)))
            if visits < 3 or len(times) * min(percent, 100 - percent) < 2000:
                doubt = doubt or "the runs are too short for this percentile"
        return interval(values, doubt)

    def to_frame(self) -> "pandas.DataFrame":
        """One row per figure: component, figure, mean, low, high, reliable."""
        import pandas

        rows = [(owner, figure, e.mean, e.low, e.high, e.reliable) for owner, figure, e in self.rows()]
        return pandas.DataFrame(rows, columns=["component", "figure", "mean", "low", "high", "reliable"])


class Sweep(Sequence[Result]):
    """One `Result` for each of `values`."""

    def __init__(self, values: list[Any], results: list[Result]) -> None:
        self.values, self._results = values, results

    def __getitem__(self, index: Any) -> Any:
        return self._results[index]

    def __len__(self) -> int:
        return len(self._results)

    def to_frame(self) -> "pandas.DataFrame":
        """One row per value: the whole system's figures, each with _low, _high and _reliable."""
        import pandas

        rows = [{"value": value} for value in self.values]
        for row, result in zip(rows, self._results, strict=True):
            for name, e in result.figures.items():
                row |= {
                    name: e.mean,
                    f"{name}_low": e.low,
                    f"{name}_high": e.high,
                    f"{name}_reliable": e.reliable,
                }
        return pandas.DataFrame(rows)

    def __repr__(self) -> str:
        return "\n".join(f"{value}: W = {result.W}" for value, result in zip(self.values, self, strict=True))
