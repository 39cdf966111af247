"""A station gets a new scheduler, at the start or in mid-run. Nobody leaves, and no service is lost."""

import math
from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass
from statistics import fmean

from ...model import kinds
from ...model.kinds import rules
from ...model.model import Model
from ...model.structure.classes import Paces, classes_at, no_value_for, paces
from ..entities import RETURNS, Entity
from ..lines import (
    ClassTurns,
    FairFinish,
    FirstInUnlessGone,
    LastInUnlessGone,
    Line,
    OwnChoice,
    Ranked,
    by_length,
    by_priority,
)
from ..queue import Queue
from ..server import Server
from .scheduling import Preempting, Scheduler
from .sharing import Sharing


@dataclass(frozen=True)
class Station:
    """All of a model that a scheduler depends on."""

    queue: kinds.Queue
    servers: list[kinds.Server]
    classes: list[kinds.Generator]

    @classmethod
    def of(cls, model: Model, queue: kinds.Queue) -> "Station":
        return cls(queue, model.servers(queue.name), classes_at(model, queue.name))

    @property
    def signature(self) -> Hashable:
        """While it stays the same, so may the scheduler."""
        servers = []
        for server in self.servers:
            times = [] if server.speed else [server.time_for(generator) for generator in self.classes]
            laws = tuple(time and (time.source, time.scale) for time in times)
            servers.append((server.name, server.count, server.speed, laws))
        classes = tuple((generator.name, generator.rank, generator.weight) for generator in self.classes)
        room_by_class = isinstance(self.queue.waiting_places, kinds.ByClass)
        return self.queue.discipline, room_by_class, self.queue.patience is None, tuple(servers), classes


@dataclass
class Crowd:
    """Those at a station between two schedulers, in order of arrival."""

    entities: list[Entity]
    servers: dict[Entity, Server]  # Of those who were being served. Their `left` is in that server's time.
    settings: dict[Server, kinds.Server]  # As they were.


def refuse_shortage(queue: Queue, station: Station) -> None:
    """Raise ValueError if the servers could not give a length to everyone who is waiting without one."""
    if paces(station.servers, station.classes) is None:
        return
    first, classes = station.servers[0], {generator.name: generator for generator in station.classes}
    lacking = [
        entity
        for entity in queue.waiting
        if queue.scheduler is None
        or _needs_length(entity, queue.servers[0].settings, first, classes[entity.source.name])
    ]
    if first.class_times is not None:
        for name, count in Counter(entity.source.name for entity in lacking).items():
            if name not in first.class_times:
                raise no_value_for(first.title, "service", name)
            if count > first.class_times[name].supply:
                raise shortage(first, count, first.class_times[name].supply)
    elif lacking and first.speed is None and len(lacking) > (left := queue.servers[0].times_left(first.time)):
        raise shortage(first, len(lacking), left)


def shortage(server: kinds.Server, needed: float, left: float) -> ValueError:
    return ValueError(
        f"{server.title} would run out: {needed:,} services would start now, and its Replay "
        f"has {left:,} left. Give it more values, or use Empirical to resample them."
    )


def pause(queue: Queue, now: float) -> Crowd:
    """Stop all service at a station, before its settings change."""
    scheduler = queue.scheduler or _in_place_of_none(queue)
    servers = {entity: entity.server for entity in scheduler.serving}
    scheduler.interrupt_all(now)
    for entity, server in servers.items():
        entity.left *= scheduler.pace(server, entity)
    entities = sorted([*servers, *queue.waiting], key=lambda entity: entity.turn)
    queue.set_scheduler(scheduler)
    return Crowd(entities, servers, {one: one.settings for one in queue.servers if hasattr(one, "settings")})


def _in_place_of_none(queue: Queue) -> Scheduler:
    """A scheduler that takes over a plain station as it stands."""
    scheduler = Scheduler(queue, queue.waiting, paces=None)
    for server in queue.servers:
        for event in queue.clock.calendar.events(server):
            scheduler.take_over(event)
    everyone = sorted([*scheduler.serving, *queue.waiting], key=lambda entity: entity.arrived)
    for turn, entity in enumerate(everyone, -len(everyone)):
        entity.turn = turn
        entity.earlier_wait = entity.earlier_work = 0.0
        entity.left = entity.length = math.nan
    for entity in scheduler.serving:
        entity.length = entity.due - entity.started
    return scheduler


def resume(queue: Queue, station: Station, crowd: Crowd, now: float) -> None:
    """Go on under the new settings. Those who were being served stay so, as far as there are servers."""
    scheduler = _scheduler(queue, station)
    was_shared = isinstance(queue.scheduler, Sharing)
    queue.set_scheduler(scheduler)
    first, classes = queue.servers[0], {generator.name: generator for generator in station.classes}
    for entity in crowd.entities:
        server = crowd.servers.get(entity, first)
        old, generator = crowd.settings[server], classes[entity.source.name]
        if entity in crowd.servers or not _needs_length(entity, old, first.settings, generator):
            stretch = _stretch(old, server.settings, generator)
            entity.left *= stretch / scheduler.pace(server, entity)
            entity.length = max(entity.length * stretch, entity.left)
        else:
            entity.left = entity.length = math.nan if scheduler.paces is None else first.length_for(entity)

        # A server too many finishes its customer, unless services may be cut short.
        may_stay = isinstance(scheduler, Sharing) or server.inside < server.count
        if entity in crowd.servers and (may_stay or not (was_shared or isinstance(scheduler, Preempting))):
            scheduler.seat(entity, server, now)
        else:
            scheduler.wait(entity, now)
            if entity in crowd.servers and queue.journal is not None:
                queue.journal.append((now, entity, RETURNS, queue))
    scheduler.arrange(now)


def _needs_length(entity: Entity, old: kinds.Server, new: kinds.Server, generator: kinds.Generator) -> bool:
    """Of one who waits. As at a plain station, a new kind of time applies to all who have not begun."""
    if math.isnan(entity.left):
        return True
    before, after = old.time_for(generator), new.time_for(generator)
    if entity.earlier_work or before is None or after is None or (old.speed and new.speed):
        return False
    return old.speed != new.speed or before.source != after.source or not before.mean


def _stretch(old: kinds.Server, new: kinds.Server, generator: kinds.Generator) -> float:
    """A new rate applies at once, also to the lengths that have been drawn."""
    before, after = old.time_for(generator), new.time_for(generator)
    return after.mean / before.mean if before and after and before.mean else 1.0


def _scheduler(queue: Queue, station: Station) -> Scheduler:
    rule = station.queue.rule
    if rule.shares:
        return Sharing(queue)
    found = paces(station.servers, station.classes)
    kind = Preempting if rule.preempts else Scheduler
    return kind(queue, _line(queue, station, found), found)


def _line(queue: Queue, station: Station, found: Paces | None) -> Line:
    rule = station.queue.rule
    if callable(station.queue.discipline):
        return OwnChoice(station.queue.discipline, queue.rng, station.queue.title)
    if rule in (rules.PRIORITY, rules.PREEMPTIVE):
        return Ranked(by_priority)
    if rule in (rules.SJF, rules.SRPT):
        return Ranked(by_length)
    if rule is rules.CLASS_TURNS:
        return ClassTurns([generator.name for generator in station.classes])
    if rule is rules.WFQ:
        slowness = {name: fmean(by_class.values() or [1]) for name, by_class in (found or {}).items()}

        def speed() -> float:
            return sum(server.working / slowness.get(str(server.name), 1) for server in queue.servers)

        return Ranked(FairFinish(queue.clock, speed))
    if station.queue.patience is not None and not rule.random:
        return FirstInUnlessGone() if rule is rules.FIFO else LastInUnlessGone()
    return queue.blind_line(rule)
