"""Replays in a run: which row of a table an entity is, and what an edit may do. See model/replays.py."""

from __future__ import annotations

from bisect import bisect_left
from dataclasses import replace
from typing import TYPE_CHECKING

from ...model import kinds
from ...model.distributions import Distribution, Replay
from ...model.kinds import ByClass, Component
from ...model.model import Model
from ...model.structure.classes import classes_at
from ...model.structure.replays import columns, is_replayed

if TYPE_CHECKING:
    from ..entities import Entity
    from ..generator import Generator
    from ..simulation import Simulation


def own_time(entity: Entity, times: Distribution, sources: list[Generator]) -> float:
    """The value in an entity's row. The rows are the arrivals of all the `sources`, in order."""
    assert isinstance(times, Replay)
    row = sum(bisect_left(source.replayed, entity.number) for source in sources)
    return times.scale * float(times.values[row])


def hand_out(run: Simulation, model: Model) -> None:
    """Tell each part whose times it is to look up, and not draw."""
    for part in run.parts.values():
        part.rows = {}
    for column in columns(model):
        sources = [run[source.name] for source in column.sources]
        run[column.part.name].rows |= dict.fromkeys(sources, sources)


def strays(run: Simulation, model: Model) -> list[kinds.Generator]:
    """The generators with entities inside that would have no row in this model's Replays."""
    sources = [source for column in columns(model) for source in column.sources]
    return [source for source in sources if run[source.name].has_strays_under(source.time)]


def refuse_missing_rows(run: Simulation, model: Model) -> None:
    """Raise ValueError if, after this edit, someone would be left without a replayed time."""
    for source in strays(run, model):
        raise ValueError(
            f"{source.title} has customers inside who are no rows of its Replay, so the other replayed "
            "times hold none for them. Start a new run, or use Empirical, which ties no time to a row."
        )
    for queue in model.of(kinds.Queue):
        before, patience = run[queue.name].settings.patience, queue.patience
        if patience is None or not patience.runs_out or (before and before.source == patience.source):
            continue
        if not all(map(is_replayed, classes_at(model, queue.name))):
            raise ValueError(
                f"{queue.title}: patience would run out, as its Replay holds {patience.supply:,} values and "
                "the arrivals never end. Use Empirical to resample them."
            )


def with_replays_of(old: Component, new: Component) -> Component:
    """`new`, in which each Replay that equals the old one is that very one, and so keeps its place."""

    def kept(before: Distribution | None, after: Distribution) -> Distribution:
        return before if before is not None and after.runs_out and after == before else after

    if isinstance(new, kinds.Generator) and isinstance(old, kinds.Generator):
        new = replace(new, size=kept(old.size, new.size))
    if isinstance(new, kinds.Server) and isinstance(old, kinds.Server):
        before = dict(old.class_times or {})
        if new.class_times is not None:
            times = {name: kept(before.get(name), time) for name, time in new.class_times.items()}
            new = replace(new, class_times=ByClass(times))
    if isinstance(new, kinds.Queue) and isinstance(old, kinds.Queue) and new.patience is not None:
        new = replace(new, patience=kept(old.patience, new.patience))
    if isinstance(new, kinds.Timed) and isinstance(old, kinds.Timed):
        new = replace(new, time=kept(old.time, new.time))
    return new
