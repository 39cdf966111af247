"""Tables that fill when a button is pressed: a batch run, and a comparison of routing policies."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import replace
from typing import Any

from ...drawing.panels import Button, Cell, Doubtful, Table
from ...drawing.text import NO_VALUE, capital, shown_estimate, shown_theory
from ...experiments.batch import make_plan
from ...model.components import POLICIES, WEIGHTED_POLICIES, Router
from ...model.metrics import Metric
from ...model.model import Model
from ...theory.predict import predict
from ..refining import Task, in_pieces
from .misses import Compared, compared, with_misses
from .view import Actions, View

LENGTHS = (4000, 50_000)  # A first look, and then the real thing.


class OnRequest(View):
    """Runs `systems()` on the same arrivals. A change of the model empties the table."""

    button: Button

    def systems(self) -> dict[str, Model]:
        raise NotImplementedError

    def table(self) -> Table:
        raise NotImplementedError

    def restart(self) -> None:
        self.task: Task | None = None
        self.results: dict[str, Any] = {}
        self.length = 0
        self.beside_theory: list[Compared] = []  # `table` fills it.
        self._drawn: tuple[Any, Any] = (None, None)

    def actions(self) -> Actions:
        return {self.button.action: self._begin}

    def _begin(self) -> None:
        self.restart()
        self.task = Task(self._work(self.systems(), self.seed))
        self.task.rank = -2  # Somebody is waiting for it.

    def _work(self, systems: dict[str, Model], seed: int) -> Generator[float, None, None]:
        done, total = 0, len(systems) * sum(LENGTHS)
        for length in LENGTHS:
            results = {}
            for name, model in systems.items():
                job = in_pieces(make_plan(model, length, seed=seed, percentiles=False))
                try:
                    while True:
                        yield (done + next(job) * length) / total
                except StopIteration as end:
                    results[name], done = end.value, done + length
            self.results, self.length = results, length

    def draw(self) -> Table:
        task = self.task and self.lab.worker.keep(self.task)
        if self._drawn[0] != (key := (self.length, self.hide_theory)):
            self._drawn = key, self.table()
        table: Table = self._drawn[1]
        doubts = [cell.doubt for row in table.rows for cell in row if isinstance(cell, Doubtful)]
        notes = [
            f"Ten runs of {self.length:,}." if self.length else "",
            table.note,
            *(f"○ Unreliable: {d}." for d in doubts[:1]),
        ]
        progress = task.progress if task and not task.done else None
        note = task.error if task and task.error else " ".join(filter(None, notes))
        table = replace(table, note=note, button=self.button, progress=progress)
        return (
            table if self.hide_theory or self.length < LENGTHS[-1] else with_misses(table, self.beside_theory)
        )

    def cell(self, name: str, figure: Metric) -> Cell:
        return (
            shown_estimate(figure.of(self.results[name]), figure.percent)
            if name in self.results
            else NO_VALUE
        )


class Batch(OnRequest):
    button = Button("batch", "Run a batch")

    def __init__(self, figures: Callable[[Model], Sequence[Metric]]) -> None:
        self.figures = figures

    def systems(self) -> dict[str, Model]:
        return {"": self.run.model}

    def table(self) -> Table:
        rows = [
            [
                capital(f.label(self.unit)),
                self.cell("", f),
                shown_theory(f, self.run.theory, self.hide_theory),
            ]
            for f in self.figures(self.run.model)
        ]
        if result := self.results.get(""):
            figures = self.figures(self.run.model)
            self.beside_theory = [compared(f, f.of(result), self.run.theory) for f in figures]
        return Table("Batch run", ["", "mean ± 95 %", "theory"], rows)


class Comparison(OnRequest):
    """Every policy on the model's first router, and any `others` that the lab offers."""

    button = Button("compare", "Compare policies")

    def __init__(self, others: Callable[[], dict[str, Model]] = dict) -> None:
        self.others = others

    def systems(self) -> dict[str, Model]:
        router, systems = self.run.model.of(Router)[0].name, {}
        weights = self.run.model.weights(router).values()
        for policy in POLICIES:
            if policy != "wrr" or all(weight.is_integer() for weight in weights):
                model = self.run.model.copy()
                model.set(router, policy=policy)
                ratio = ":".join(f"{weight:g}" for weight in weights)
                systems[f"{policy} {ratio}" if policy in WEIGHTED_POLICIES else policy] = model
        return systems | self.others()

    def table(self) -> Table:
        systems, delay, loss = self.systems(), Metric("W"), Metric("blocking")
        lossy = not self.run.recipes[loss.address].zero
        rows = []
        self.beside_theory = []
        for name, model in systems.items():
            theory = predict(model) if self.results else None
            cell = self.cell(name, delay)
            if theory and not theory.stable and isinstance(cell, Doubtful):
                cell = replace(cell, text="grows")
            if theory and not lossy:
                self.beside_theory.append(compared(delay, self.results[name].W, theory))
            last = shown_theory(delay, theory, self.hide_theory) if theory else NO_VALUE
            rows.append([name, cell, self.cell(name, loss) if lossy else last])
        head = ["policy", f"W ({self.unit}) ± 95 %", "blocking" if lossy else "theory"]
        note = "Dropping work lowers W too." if lossy else ""
        return Table("Every policy on the same arrivals", head, rows, note)
