"""Least attained service: the servers go to those who have had least so far, and equals share them."""

import math
from bisect import bisect_left
from collections.abc import Mapping
from heapq import heappop, heappush
from typing import NamedTuple

from ...entities import Entity, Service
from ...queue import Queue
from ...server import Server
from .sharing import Pool
from .station import ServiceTimes, StationSettings

Job = tuple[float, int, Entity]  # The service at which it is done, its turn, and the entity.


class Group(NamedTuple):
    """Those who have had the same service. Once two groups have met, they stay together."""

    level: float
    size: int
    first: Job  # The next of them to be done.
    heaps: tuple[list[Job], ...]  # Of the groups that it was made from.


def advance(groups: list[Group], servers: int, duration: float) -> tuple[list[Group], float]:
    """The groups after this long, or when the first job is done, and how long that was.

    They are in rising order of level. Those given are left as they are.
    """
    groups = list(groups)
    elapsed = 0.0
    is_over = not servers or any(group.level >= group.first[0] for group in groups)
    while groups and not is_over:
        shares = _shares(groups, servers)
        step, place, meets = duration - elapsed, None, False
        for i, share in enumerate(shares[:-1]):
            level = groups[i].level
            if (until_done := (groups[i].first[0] - level) / share) <= step:
                step, place, meets = until_done, i, False
            gain = share - shares[i + 1]
            if gain and i + 1 < len(groups) and (until_met := (groups[i + 1].level - level) / gain) < step:
                step, place, meets = until_met, i, True
        step = max(step, 0.0)  # Rounding may have taken a group past its mark.
        for i, share in enumerate(shares[:-1]):
            groups[i] = groups[i]._replace(level=groups[i].level + step * share)
        elapsed += step
        is_over = not meets
        if place is not None and meets:
            low, high = groups[place : place + 2]
            met = Group(high.level, low.size + high.size, min(low.first, high.first), low.heaps + high.heaps)
            groups[place : place + 2] = [met]
        elif place is not None:
            groups[place] = groups[place]._replace(level=groups[place].first[0])
    return groups, elapsed


def _shares(groups: list[Group], servers: int) -> list[float]:
    """Of a server, for each member of the groups that get any, and then 0 for the rest."""
    shares = []
    for group in groups:
        if servers <= 0:
            break
        shares.append(min(servers / group.size, 1.0))
        servers -= group.size
    return [*shares, 0.0]


class LeastAttained(Pool):
    """Groups meet between events, which needs no event: it is worked out when the next one comes."""

    def __init__(self, queue: Queue, settings: StationSettings, times: Mapping[Server, ServiceTimes]) -> None:
        super().__init__(queue, settings, times)
        self.groups: list[Group] = []  # As of `since`. `serving` has the service at which each is done.
        self.since = 0.0
        self.working = 0  # The servers since then.
        self.at_next_end: list[Group] = []
        self._levels: tuple[float, dict[Entity, float]] | None = None

    def _catch_up(self, now: float) -> None:
        if now > self.since:
            self._take_up(advance(self.groups, self.working, now - self.since)[0], now)

    def _take_up(self, groups: list[Group], now: float) -> None:
        """Each group's jobs go into the largest of its heaps."""
        for place, group in enumerate(groups):
            if len(group.heaps) > 1:
                *others, largest = sorted(group.heaps, key=len)
                for heap in others:
                    for job in heap:
                        heappush(largest, job)
                groups[place] = group._replace(heaps=(largest,))
        self.groups = groups
        self.since = now

    def add(self, entity: Entity, now: float) -> None:
        self._catch_up(now)
        level = entity.earlier_work
        self.serving[entity] = level + entity.left
        job = (level + entity.left, entity.turn, entity)
        place = bisect_left(self.groups, level, key=lambda group: group.level)
        if place < len(self.groups) and self.groups[place].level == level:
            (heap,) = self.groups[place].heaps
            heappush(heap, job)
            self.groups[place] = Group(level, len(heap), heap[0], (heap,))
        else:
            self.groups.insert(place, Group(level, 1, job, ([job],)))

    def remove(self, entity: Entity, now: float) -> None:
        self._take_up(self.at_next_end, now)
        place = next(i for i, group in enumerate(self.groups) if group.first[2] is entity)
        level, _, _, (heap,) = self.groups[place]
        heappop(heap)
        self.groups[place : place + 1] = [Group(level, len(heap), heap[0], (heap,))] if heap else []
        work = self.serving.pop(entity) - entity.earlier_work
        self.close_visit(entity, max(now - entity.started - work, 0.0), work)

    def arrange(self, now: float) -> None:
        """Put the next to finish on the calendar, in place of whoever was there."""
        self._catch_up(now)
        self.working = self.server.working
        self._levels = None
        if self.ticket is not None:
            self.calendar.cancel(self.ticket)
            self.ticket = None
        if self.groups and self.working:
            self.at_next_end, duration = advance(self.groups, self.working, math.inf)
            _, _, entity = min(group.first for group in self.at_next_end if group.level >= group.first[0])
            self.ticket = next(self.server.tickets)
            self.calendar.add((now + duration, self.ticket, self, entity))

    def _level_of(self, entity: Entity, now: float) -> float:
        """The service that an entity has had. Asking moves no event."""
        if self._levels is None or self._levels[0] != now:
            groups, _ = advance(self.groups, self.working, now - self.since)
            self._levels = now, {job[2]: one.level for one in groups for heap in one.heaps for job in heap}
        return self._levels[1][entity]

    def left_of(self, entity: Entity, now: float) -> float:
        return float(max(self.serving[entity] - self._level_of(entity, now), 0.0))

    def services(self, now: float) -> list[Service]:
        """Any arrival puts them off, so none has an end in sight."""
        return [Service(entity, entity.started, math.inf) for entity in self.serving]

    def book_all(self, now: float) -> None:
        for entity in self.serving:
            work = self._level_of(entity, now) - entity.earlier_work
            self.book(entity, max(now - entity.started - work, 0.0), work, now)
