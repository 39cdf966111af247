"""`Result`: the figures of a set of replications, each worked out when it is first asked for."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from ..model import components
from ..model.estimate import Estimate
from ..model.figures import Figures
from ..model.metrics import Address, Metric
from ..model.model import Model
from ..model.values import number
from .evidence import Evidence, SizePoint
from .replication import Plan, Replication

if TYPE_CHECKING:
    import pandas


class _Lazy(Mapping[str, Any]):
    def __init__(self) -> None:
        self.makers: dict[str, Callable[[], Any]] = {}
        self.known: dict[str, Any] = {}

    def __getitem__(self, figure: str) -> Any:
        if figure not in self.known:
            self.known[figure] = self.makers[figure]()
        return self.known[figure]

    def __contains__(self, figure: object) -> bool:
        return figure in self.makers

    def __iter__(self) -> Iterator[str]:
        return iter(self.makers)

    def __len__(self) -> int:
        return len(self.makers)


def _shares(evidence: Evidence, router: str, branches: list[str]) -> dict[str, Estimate]:
    return {branch: evidence.estimate(Address(router, "shares", branch)) for branch in branches}


class Part(Figures):
    """The estimates for one component or flow."""

    figures: _Lazy
    components: dict[Hashable, Any]
    flows: dict[Hashable, Any]

    def __init__(self) -> None:
        super().__init__(_Lazy())

    def __repr__(self) -> str:
        return "\n".join(f"{name:<14}{value}" for name, value in self.figures.items())


class Result(Part):
    """What `simulate` measured. Each figure is an `Estimate`."""

    def __init__(self, plan: Plan, runs: list[Replication]) -> None:
        super().__init__()
        self._evidence = evidence = Evidence(plan, runs)
        self.seed, self.replications = plan.seed, plan.replications
        self.engine = "arrays" if plan.arrays else "events"
        if isinstance(plan.system, Model):
            self.components = {name: Part() for name in plan.system.components}
            for name in (router.name for router in plan.system.of(components.Router)):
                branches = list(plan.system.links[name])
                self.components[name].figures.makers["shares"] = partial(_shares, evidence, name, branches)
        for address in evidence.recipes:
            if address.figure != "shares":
                self._owner(address).figures.makers[address.figure] = partial(evidence.estimate, address)

    def _owner(self, address: Address) -> Part:
        if address.owner is not None:
            return self.components.setdefault(address.owner, Part())
        return self if address.detail is None else self.flows.setdefault(address.detail, Part())

    def percentile(self, percent: float) -> Estimate:
        """The time in the system that `percent` out of 100 completed entities stayed within."""
        return self._evidence.percentile(number(percent, "The percentile", most=100))

    def to_frame(self) -> "pandas.DataFrame":
        """One row per figure: component, figure, mean, low, high, reliable."""
        import pandas

        rows = [(owner, figure, e.mean, e.low, e.high, e.reliable) for owner, figure, e in self.rows()]
        return pandas.DataFrame(rows, columns=["component", "figure", "mean", "low", "high", "reliable"])


def on_each_run(result: Result, metric: Metric) -> np.ndarray:
    """A figure's value in each replication."""
    evidence = result._evidence
    return np.asarray(evidence.recipes[metric.address].value(evidence.totals))


def by_size(result: Result) -> list[SizePoint]:
    """The time in the system against the length of a job, if the plan had edges for that."""
    return result._evidence.by_size()


class Sweep(Sequence[Result]):
    """One `Result` for each of `values`, from the `systems` that `build` made of them."""

    plot: Callable[..., Any]  # See stills/sweeps.py.

    def __init__(
        self, values: list[Any], results: list[Result], build: Callable[[Any], Any] | None = None
    ) -> None:
        self.values = values
        self.systems = [result._evidence.plan.system for result in results]
        self.build = build
        self._results = results

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"build": None}  # A lambda cannot be pickled.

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
