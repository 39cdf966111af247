"""Replays: which row of a table an entity is, when a log's next session begins, and what an edit may do.

model/structure/replays.py has the rule for rows.
"""

import math
from bisect import bisect_left
from collections import defaultdict
from dataclasses import replace
from functools import partial

from ...model import kinds
from ...model.distributions import Distribution, Replay
from ...model.distributions.sessions import Sessions
from ...model.model import Model
from ...model.structure.replays import ReplayedColumn, columns, is_replayed
from ..calendar import Event
from ..entities import Entity
from ..generator import GeneratorPart
from .feature import Feature, ModelRun
from .ledger import Ledger


class Replays(Feature):
    def __init__(self, run: ModelRun) -> None:
        super().__init__(run)
        # For each generator, the numbers of the entities that its present Replay has given.
        self.rows: dict[str, list[int]] = defaultdict(list)
        self.left_strays: set[str] = set()  # Those with entities inside from before their present gaps.

    def strays(self, model: Model) -> list[kinds.Generator]:
        """The generators with entities inside that would have no row in this model's Replays."""
        found = []
        for column in columns(model):
            for source in column.sources:
                generator = self.run[source.name]
                is_new = source.time.source != generator.law.source
                if (is_new or source.name in self.left_strays) and self._has_entities(generator):
                    found.append(source)
        return found

    def _has_entities(self, generator: GeneratorPart) -> bool:
        return self.run.feature(Ledger).inside_of(generator) > 0

    def refuse(self, model: Model) -> None:
        for source in self.strays(model):
            raise ValueError(
                f"{source.title} has customers inside who are no rows of its Replay, so the other replayed "
                "times hold none for them. Start a new run, or use Empirical, which ties no time to a row."
            )
        for queue in model.of(kinds.Queue):
            before = self.run[queue.name].settings.patience
            patience = queue.patience
            if patience is None or not patience.runs_out or (before and before.source == patience.source):
                continue
            if not all(map(is_replayed, model.classes_at(queue.name))):
                raise ValueError(
                    f"{queue.title}: patience would run out, as its Replay holds {patience.supply:,} values "
                    "and the arrivals never end. Use Empirical to resample them."
                )

    def pause(self) -> None:
        for settings in self.run.model.of(kinds.Generator):
            generator = self.run[settings.name]
            if generator.generated and settings.time.source != generator.law.source:
                self.rows[settings.name] = []
                self.left_strays.discard(settings.name)
                if self._has_entities(generator):
                    self.left_strays.add(settings.name)

    def join(self) -> None:
        for settings in filter(is_replayed, self.run.model.of(kinds.Generator)):
            generator = self.run[settings.name]
            rows = self.rows[settings.name]
            generator.points.birth += (partial(_note_row, rows),)
            if settings.size.runs_out:
                generator.set_size(settings.size, start=len(rows))
            if isinstance(settings.time, Sessions):
                generator.points.departure += (partial(self._end_session, generator),)
        by_part: dict[str, dict[object, ReplayedColumn]] = defaultdict(dict)
        for column in columns(self.run.model):
            by_part[column.part.name] |= dict.fromkeys((source.name for source in column.sources), column)
        for name, by_class in by_part.items():
            self.run[name].points.own_time = partial(self._own_time, by_class)

    def resume(self) -> None:
        for generator in self.run.of(GeneratorPart):
            if isinstance(generator.law, Sessions):  # A session may have ended while the rate was 0.
                self._end_session(generator, None, self.run.now)

    def _own_time(self, by_class: dict[object, ReplayedColumn], entity: Entity) -> float | None:
        """The value in an entity's row. The rows are the arrivals of all a column's sources, in order."""
        column = by_class.get(entity.source.name)
        if column is None:
            return None
        assert isinstance(column.times, Replay)
        row = sum(bisect_left(self.rows[source.name], entity.number) for source in column.sources)
        return column.times.scale * float(column.times.values[row])

    def _end_session(self, generator: GeneratorPart, entity: Entity | None, now: float) -> None:
        """An endless gap follows each session. Once the last of that session has left, it is cut short."""
        is_resting = generator.next_birth is not None and Event(*generator.next_birth).time == math.inf
        if is_resting and not self._has_entities(generator):
            generator.stop()
            generator.plan_birth(now + generator.scale * next(generator.draws))


def _note_row(rows: list[int], entity: Entity, now: float) -> None:
    rows.append(entity.number)


def with_replays_of(old: kinds.Component, new: kinds.Component) -> kinds.Component:
    """`new`, in which each Replay that equals the old one is that very one, and so keeps its place."""

    def kept(before: object, after: object) -> object:
        if isinstance(after, kinds.ByClass) and isinstance(before, kinds.ByClass):
            return kinds.ByClass({name: kept(before.get(name), own) for name, own in after.items()})
        if isinstance(after, Distribution) and after.runs_out and after == before:
            return before
        return after

    return replace(new, **{field: kept(getattr(old, field), value) for field, value in vars(new).items()})  # type: ignore[arg-type]
