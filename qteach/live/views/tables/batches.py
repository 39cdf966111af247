"""Tables that fill when a button is pressed: a batch run, and comparisons of policies or disciplines."""

from collections.abc import Callable, Sequence
from collections.abc import Generator as Steps
from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import Any

from ....drawing.panels import Button, Cell, Doubtful, Table
from ....drawing.text import NO_VALUE, capital, doubt_note, shown_estimate, shown_theory
from ....experiments.results import Result
from ....experiments.simulate import make_plan
from ....model.figures.metrics import Metric, of_class
from ....model.kinds import Generator, Queue, Router
from ....model.kinds.rules import DISCIPLINES, POLICIES, Discipline, discipline_of, policy_of
from ....model.model import Model
from ....model.structure.classes import classes_at
from ....theory.predict import predict
from ....theory.prediction import Prediction
from ...refining import BackgroundTask, in_pieces
from ..view import Actions, View, coming_of
from .misses import Compared, compared, with_misses

LENGTHS = (1000, 8000, 50_000)  # A first look, a better one, and the real thing.
MOST_COLUMNS = 3  # Of classes.


class BatchRuns(BackgroundTask):
    """Several systems on the same arrivals. `results` are those of the latest finished `length`."""

    def __init__(self, systems: dict[str, Model], seed: int) -> None:
        super().__init__(self._work(systems, seed))
        self.rank = -2  # Somebody has asked for it.
        self.results: dict[str, Result] = {}
        self.length = 0

    @property
    def has_figures(self) -> bool:
        return bool(self.results)

    def _work(self, systems: dict[str, Model], seed: int) -> Steps[float, None, None]:
        done, total = 0, len(systems) * sum(LENGTHS)
        for length in LENGTHS:
            results = {}
            for name, model in systems.items():
                job = in_pieces(make_plan(model, length, seed=seed, percentiles=False))
                try:
                    while True:
                        yield (done + next(job) * length) / total
                except StopIteration as end:
                    results[name] = end.value
                    done += length
            self.results, self.length = results, length


class OnRequest(View):
    """A table of `systems()`, once its button is pressed. It stays for as long as they are the same."""

    button: Button

    def systems(self) -> dict[str, Model]:
        raise NotImplementedError

    def table(self) -> Table:
        raise NotImplementedError

    def restart(self) -> None:
        self._systems = self.systems()
        keys = tuple((name, model.key()) for name, model in self._systems.items())
        self._key = (self.button.action, self.seed, keys)
        self.results: dict[str, Result] = {}
        self.beside_theory: list[Compared] = []  # `table` fills it.
        self._drawn: tuple[Any, Any] = (None, None)

    def actions(self) -> Actions:
        return {self.button.action: self._begin}

    def _begin(self) -> None:
        self.lab.worker.task(self._key, lambda: BatchRuns(self._systems, self.seed))

    def coming(self) -> str:
        return coming_of(self.lab.worker.existing(self._key))

    def draw(self) -> Table:
        runs: BatchRuns | None = self.lab.worker.existing(self._key)
        length = runs.length if runs else 0
        if self._drawn[0] != (key := (length, self.hide_theory)):
            self.results = runs.results if runs else {}
            self._drawn = key, self.table()
        table: Table = self._drawn[1]
        notes = [f"Ten runs of {length:,}." if length else "", table.note, doubt_note(table.rows)]
        progress = runs.progress if runs and not runs.done else None
        note = runs.error if runs and runs.error else " ".join(filter(None, notes))
        table = replace(table, note=note, button=self.button, progress=progress)
        return table if self.hide_theory or length < LENGTHS[-1] else with_misses(table, self.beside_theory)

    def cell(self, name: str, figure: Metric) -> Cell:
        if name not in self.results:
            return NO_VALUE
        return shown_estimate(figure.of(self.results[name]), figure.percent)

    def growing_cell(self, name: str, figure: Metric, theory: Prediction | None) -> Cell:
        """The cell, which says so if its figure has no steady state."""
        cell = self.cell(name, figure)
        if theory and not figure.part(theory).stable and isinstance(cell, Doubtful):
            return replace(cell, text="grows")
        return cell


class BatchTable(OnRequest):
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


class PolicyComparison(OnRequest):
    """Every policy on the model's first router, and any `others` that the lab offers."""

    button = Button("compare", "Compare policies")

    def __init__(self, others: Callable[[], dict[str, Model]] = dict) -> None:
        self.others = others

    def systems(self) -> dict[str, Model]:
        router, systems = self.run.model.of(Router)[0].name, {}
        weights = self.run.model.weights(router).values()
        for policy in POLICIES:
            if not policy_of(policy).tokens or all(weight.is_integer() for weight in weights):
                model = self.run.model.copy()
                model.set(router, policy=policy)
                ratio = ":".join(f"{weight:g}" for weight in weights)
                systems[f"{policy} {ratio}" if policy_of(policy).weighted else policy] = model
        return systems | self.others()

    def table(self) -> Table:
        systems, delay, loss = self._systems, Metric("W"), Metric("blocking")
        lossy = not self.run.estimators[loss.address].zero
        rows = []
        self.beside_theory = []
        for name, model in systems.items():
            theory = predict(model) if self.results else None
            cell = self.growing_cell(name, delay, theory)
            if theory and not lossy:
                self.beside_theory.append(compared(delay, self.results[name].W, theory))
            last = shown_theory(delay, theory, self.hide_theory) if theory else NO_VALUE
            rows.append([name, cell, self.cell(name, loss) if lossy else last])
        head = ["policy", f"W ({self.unit}) ± 95 %", "blocking" if lossy else "theory"]
        note = "Dropping work lowers W too." if lossy else ""
        return Table("Every policy on the same arrivals", head, rows, note)


class DisciplineComparison(OnRequest):
    """Every discipline that has a meaning at the model's first queue."""

    button = Button("disciplines", "Compare disciplines")

    def systems(self) -> dict[str, Model]:
        model, systems = self.run.model, {}
        for queue, discipline in product(model.of(Queue)[:1], DISCIPLINES):
            if _has_a_say(discipline_of(discipline), classes_at(model, queue.name)):
                other = model.copy()
                other.set(queue.name, discipline=discipline)
                with suppress(ValueError):
                    systems[discipline] = other.checked()
        return systems

    def table(self) -> Table:
        names = [generator.name for generator in self.run.model.of(Generator)]
        classes = [of_class("W", name) for name in names] if 1 < len(names) <= MOST_COLUMNS else []
        delay, loss = Metric("W"), Metric("blocking")
        lossy = not self.run.estimators[loss.address].zero
        rows = []
        self.beside_theory = []
        for name, model in self._systems.items():
            theory = predict(model) if self.results else None
            row: list[Cell] = [name, *(self.growing_cell(name, one, theory) for one in [*classes, delay])]
            if lossy:
                row.append(self.cell(name, loss))
            elif theory is None:
                row.append(NO_VALUE)
            else:
                row.append(shown_theory(delay, theory, self.hide_theory))
                self.beside_theory.append(compared(delay, self.results[name].W, theory))
            rows.append(row)
        head = ["discipline", *(str(one.owner) for one in classes), "all", "blocking" if lossy else "theory"]
        note = f"The time in the system W ({self.unit}) ± 95 %."
        return Table("Every discipline on the same arrivals", head, rows, note)


def _has_a_say(rule: Discipline, classes: Sequence[Generator]) -> bool:
    """One that has nothing to choose by would only repeat FIFO's row."""
    if rule.reads_priority:
        return len({generator.rank for generator in classes}) > 1
    return len(classes) > 1 or not rule.reads_class
