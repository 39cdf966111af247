"""Replications of lone stations side by side, so that the engine can step them together.

A run has its own random numbers and its own sums, so its figures do not depend on the company that it keeps.
"""

import math
from collections.abc import Generator, Iterator, Sequence

from ...engine.arrays import lockstep
from ...engine.arrays.lanes import Lanes, Station, Stretch, lone_station
from ...model.model import Model
from .replication import Plan, Replication, Thinner, pieces_of, sampled
from .storage import Batches, SampleStore

GROUP = 10  # Runs whose sums are worked out together. More would spill out of the cache.
MOST_GROUPS = 24  # Under way at once. More gain little, and take memory.
MOST_PIECE = 8000  # Customers of each run at a time.


def station_of(plan: Plan) -> Station | None:
    """The station, if the plan's runs fit in lanes. Runs to a time cannot: they differ in length."""
    if plan.arrays and plan.until is None and not plan.census and isinstance(plan.system, Model):
        return lone_station(plan.system)
    return None


class Group:
    """Some of the replications of a plan, which `advance` takes a piece at a time."""

    def __init__(self, plan: Plan, indices: range, piece: int) -> None:
        self.plan = plan
        self._indices = indices
        self._pieces = pieces_of(plan, min(piece, MOST_PIECE))
        self._counted = 0
        self._is_in_a_piece = False

    def _start(self) -> None:
        """Put off until the first piece, so that a group that waits its turn takes no memory."""
        station = station_of(self.plan)
        assert station is not None
        self.lanes = Lanes(station, [(self.plan.seed, index) for index in self._indices])
        self._batches = Batches(len(self._indices))
        self._stores = [SampleStore(self.plan.expected_sample) for _ in self._indices]
        self._thinner = Thinner(self.plan, 0)  # It goes by birth times here, so one will do for all.
        self._counted = 0

    @property
    def done(self) -> float:
        """The fraction of its pieces that have been counted."""
        return self._counted / len(self._pieces)

    @property
    def has_ended(self) -> bool:
        """Whether its `replications` are ready."""
        return self._counted == len(self._pieces)

    def begin_piece(self) -> int:
        """How many arrivals it has. If the last was broken off, the runs start again, to the same end."""
        if self._is_in_a_piece or not self._counted:
            self._start()
        self._is_in_a_piece = True
        marks, _ = self._pieces[self._counted]
        return int(marks[-1]) - self.lanes.generated

    def end_piece(self, stretch: Stretch) -> None:
        """Count a stretch that has been served."""
        marks, slots = self._pieces[self._counted]
        counted = self.lanes.count(stretch, marks)
        self._batches.add(slots, counted.gains)
        if self.plan.share_kept and slots[-1]:
            for lane, store in enumerate(self._stores):
                completions = counted.visits.completions(lane)
                store.add(sampled([completions], self._batches.warm_until(lane), self._thinner))
        self._counted += 1
        self._is_in_a_piece = False

    def replications(self) -> list[Replication]:
        """Once they have ended."""
        return [
            Replication(self._batches.after_warm_up(lane), store.sample())
            for lane, store in enumerate(self._stores)
        ]


def advance(groups: Sequence[Group]) -> Iterator[None]:
    """Take each group one piece further, with a pause every few milliseconds."""
    arrivals = [group.begin_piece() for group in groups]
    stretches = yield from lockstep.serve([group.lanes for group in groups], arrivals)
    for place, (group, stretch) in enumerate(zip(groups, stretches, strict=True)):
        if place:
            yield
        group.end_piece(stretch)


def complete(groups: Sequence[Group]) -> Iterator[float]:
    """Take the groups to their ends, yielding the fraction done."""
    done = 0.0
    while unended := [group for group in groups if not group.has_ended]:
        for _ in advance(unended):
            yield done
        done = sum(group.done for group in groups) / len(groups)
        yield done


def run_in_lanes(plans: Sequence[Plan], piece: int) -> Generator[float, None, list[list[Replication]]]:
    """The replications of each of these plans, which all have a station. It yields the fraction done."""
    shares = [
        (place, range(plan.replications)[first : first + GROUP])
        for place, plan in enumerate(plans)
        for first in range(0, plan.replications, GROUP)
    ]
    # Even waves leave no stragglers to go one by one.
    size = math.ceil(len(shares) / math.ceil(len(shares) / MOST_GROUPS))
    runs: list[list[Replication]] = [[] for _ in plans]
    for first in range(0, len(shares), size):
        wave = shares[first : first + size]
        groups = [Group(plans[place], indices, piece) for place, indices in wave]
        for done in complete(groups):
            yield (first + done * len(wave)) / len(shares)
        for (place, _), group in zip(wave, groups, strict=True):
            runs[place] += group.replications()
    return runs
