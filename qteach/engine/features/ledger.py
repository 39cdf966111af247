"""Counters by class, and by the length of a job. A run with one class needs none of them."""

from bisect import bisect_right
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..entities import Cause, Entity


class SizeBin(NamedTuple):
    """It stands in the place of a part's name, for the counters of the jobs between two edges."""

    place: int


@dataclass(slots=True)
class Account:
    """Sums over the entities of one class or size that have left."""

    place: int = 0  # Among the classes.
    completed: int = 0
    lived: float = 0.0
    waited: float = 0.0
    lost: int = 0  # By refusal or balking.
    gave_up: int = 0
    lost_lived: float = 0.0
    lost_waited: float = 0.0
    worked: float = 0.0  # Service that is over, also of those who are still inside.

    def totals(self) -> dict[str, float]:
        return {"completed": self.completed, "lived": self.lived, "lived waiting": self.waited}


class Ledger:
    """A job's length is its time in the system less its waiting. `size_edges` sorts those into bins."""

    def __init__(self, classes: Iterable[Hashable], size_edges: Sequence[float]) -> None:
        self.classes = {name: Account(place) for place, name in enumerate(classes)}
        self.kinds: bytearray | None = None  # If kept: the class of each entity that completes.
        self.size_edges = size_edges
        self.sizes = [Account() for _ in size_edges]  # Each ends at its edge.

    def completes(self, entity: Entity, now: float) -> None:
        lived = now - entity.born
        account = entity.source.account
        account.completed += 1
        account.lived += lived
        account.waited += entity.waited
        if self.kinds is not None:
            self.kinds.append(account.place)
        if self.sizes and (place := bisect_right(self.size_edges, lived - entity.waited)) < len(self.sizes):
            self.sizes[place].completed += 1
            self.sizes[place].lived += lived
            self.sizes[place].waited += entity.waited

    def is_lost(self, entity: Entity, now: float, cause: Cause) -> None:
        account = entity.source.account
        if cause is Cause.ABANDONED:
            account.gave_up += 1
        else:
            account.lost += 1
        account.lost_lived += now - entity.born
        account.lost_waited += entity.waited

    def totals(
        self,
        now: float,
        waiting: Iterable[Entity],
        serving: Iterable[Entity],
        delayed: Iterable[Entity],
        pausing: Iterable[Entity],
    ) -> dict[tuple[Hashable, Any], float]:
        """The counters, with the times so far of those who are inside. The pausing are among the delayed."""
        area = {name: one.lived + one.lost_lived for name, one in self.classes.items()}
        waited = {name: one.waited + one.lost_waited for name, one in self.classes.items()}
        work = {name: one.worked for name, one in self.classes.items()}
        for entity in waiting:
            area[entity.source.name] += now - entity.born
            waited[entity.source.name] += entity.waited + (now - entity.arrived)
        for entity in serving:
            area[entity.source.name] += now - entity.born
            waited[entity.source.name] += entity.waited + (entity.started - entity.arrived)
            work[entity.source.name] += now - entity.started
        for entity in delayed:
            area[entity.source.name] += now - entity.born
            waited[entity.source.name] += entity.waited
        for entity in pausing:
            waited[entity.source.name] += now - entity.started

        totals: dict[tuple[Hashable, Any], float] = {}
        for name, account in self.classes.items():
            counters = account.totals() | {
                "lost": account.lost,
                "gave up": account.gave_up,
                "class area": area[name],
                "class waiting": waited[name],
                "class work": work[name],
                "lost waiting": account.lost_waited,
            }
            totals |= {(name, counter): value for counter, value in counters.items()}
        for place, account in enumerate(self.sizes):
            totals |= {(SizeBin(place), counter): value for counter, value in account.totals().items()}
        return totals
