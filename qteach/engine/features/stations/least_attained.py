"""Least attained service: the servers go to those who have had least so far, and equals share them."""

import math
from bisect import bisect_left
from collections.abc import Mapping
from heapq import heappop, heappush
from typing import NamedTuple

from ...entities import Entity, Service
from ...queue import QueuePart
from ...server import ServerPart
from .sharing import Pool
from .station import ServiceTimes, StationSettings

Job = tuple[float, int, Entity]  # The service at which it is done, its turn, and the entity.


class Cohort(NamedTuple):
    """Those who have had the same service. Once two cohorts have met, they stay together."""

    level: float
    size: int
    first: Job  # The next of them to be done.
    heaps: tuple[list[Job], ...]  # Of the cohorts that it was made from.


def advance(cohorts: list[Cohort], servers: int, duration: float) -> tuple[list[Cohort], float]:
    """The cohorts after this long, or when the first job is done, and how long that was.

    They are in rising order of level. Those given are left as they are.
    """
    cohorts = list(cohorts)
    elapsed = 0.0
    is_over = not servers or any(cohort.level >= cohort.first[0] for cohort in cohorts)
    while cohorts and not is_over:
        shares = _shares(cohorts, servers)
        step, place, meets = duration - elapsed, None, False
        for i, share in enumerate(shares[:-1]):
            level = cohorts[i].level
            if (until_done := (cohorts[i].first[0] - level) / share) <= step:
                step, place, meets = until_done, i, False
            gain = share - shares[i + 1]
            if gain and i + 1 < len(cohorts) and (until_met := (cohorts[i + 1].level - level) / gain) < step:
                step, place, meets = until_met, i, True
        step = max(step, 0.0)  # Rounding may have taken a cohort past its mark.
        for i, share in enumerate(shares[:-1]):
            cohorts[i] = cohorts[i]._replace(level=cohorts[i].level + step * share)
        elapsed += step
        is_over = not meets
        if place is not None and meets:
            low, high = cohorts[place : place + 2]
            met = Cohort(high.level, low.size + high.size, min(low.first, high.first), low.heaps + high.heaps)
            cohorts[place : place + 2] = [met]
        elif place is not None:
            cohorts[place] = cohorts[place]._replace(level=cohorts[place].first[0])
    return cohorts, elapsed


def _shares(cohorts: list[Cohort], servers: int) -> list[float]:
    """Of a server, for each member of the cohorts that get any, and then 0 for the rest."""
    shares = []
    for cohort in cohorts:
        if servers <= 0:
            break
        shares.append(min(servers / cohort.size, 1.0))
        servers -= cohort.size
    return [*shares, 0.0]


class LeastAttained(Pool):
    """Cohorts meet between events, which needs no event: it is worked out when the next one comes."""

    def __init__(
        self, queue: QueuePart, settings: StationSettings, times: Mapping[ServerPart, ServiceTimes]
    ) -> None:
        super().__init__(queue, settings, times)
        self.cohorts: list[Cohort] = []  # As of `since`. `serving` has the service at which each is done.
        self.since = 0.0
        self.working = 0  # The servers since then.
        self.at_next_end: list[Cohort] = []
        self._levels: tuple[float, dict[Entity, float]] | None = None

    def _catch_up(self, now: float) -> None:
        if now > self.since:
            self._take_up(advance(self.cohorts, self.working, now - self.since)[0], now)

    def _take_up(self, cohorts: list[Cohort], now: float) -> None:
        """Each cohort's jobs go into the largest of its heaps."""
        for place, cohort in enumerate(cohorts):
            if len(cohort.heaps) > 1:
                *others, largest = sorted(cohort.heaps, key=len)
                for heap in others:
                    for job in heap:
                        heappush(largest, job)
                cohorts[place] = cohort._replace(heaps=(largest,))
        self.cohorts = cohorts
        self.since = now

    def add(self, entity: Entity, now: float) -> None:
        self._catch_up(now)
        level = entity.earlier_work
        self.serving[entity] = level + entity.left
        job = (level + entity.left, entity.turn, entity)
        place = bisect_left(self.cohorts, level, key=lambda cohort: cohort.level)
        if place < len(self.cohorts) and self.cohorts[place].level == level:
            (heap,) = self.cohorts[place].heaps
            heappush(heap, job)
            self.cohorts[place] = Cohort(level, len(heap), heap[0], (heap,))
        else:
            self.cohorts.insert(place, Cohort(level, 1, job, ([job],)))

    def remove(self, entity: Entity, now: float) -> None:
        self._take_up(self.at_next_end, now)
        place = next(i for i, cohort in enumerate(self.cohorts) if cohort.first[2] is entity)
        level, _, _, (heap,) = self.cohorts[place]
        heappop(heap)
        self.cohorts[place : place + 1] = [Cohort(level, len(heap), heap[0], (heap,))] if heap else []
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
        if self.cohorts and self.working:
            self.at_next_end, duration = advance(self.cohorts, self.working, math.inf)
            _, _, entity = min(cohort.first for cohort in self.at_next_end if cohort.level >= cohort.first[0])
            self.ticket = next(self.server.tickets)
            self.calendar.add((now + duration, self.ticket, self, entity))

    def set_slowness(self, server: ServerPart, slowness: float, now: float) -> None:
        """Only back to 1, by the edit that brought this discipline in. It has never read the old value."""
        server.slowness = slowness

    def _level_of(self, entity: Entity, now: float) -> float:
        """The service that an entity has had. Asking moves no event."""
        if self._levels is None or self._levels[0] != now:
            cohorts, _ = advance(self.cohorts, self.working, now - self.since)
            self._levels = now, {job[2]: one.level for one in cohorts for heap in one.heaps for job in heap}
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
