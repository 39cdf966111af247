"""Stations whose servers can be stalled or go off duty: what follows from a change, and deadlock."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable
from typing import TYPE_CHECKING

from ..entities import Entity

if TYPE_CHECKING:
    from ..queue import Queue
    from ..server import Server


class Deadlock(ValueError):
    """Stations wait for each other. Unlike other errors, it comes when an event is complete."""


def end_service(server: Server, entity: Entity, now: float) -> None:
    """A server that may be stalled takes nobody new until it is rid of this one."""
    assert server.scheduler is not None
    reserved = 1 if server.stops.may_stall else 0
    server.inside += reserved
    server.scheduler.finish(entity, now)
    server.inside -= reserved
    server.output.accept(entity, now, server)
    settle(server.queue, now)


def settle(queue: Queue, now: float) -> None:
    """Fill a station's free servers and places. Each that is let in frees a server further back."""
    refuse_deadlock(fill([queue], now), now)


def fill(queues: Iterable[Queue], now: float) -> list[Queue]:
    """Do that for several stations, and list all that it touched."""
    due = deque(queues)
    touched: dict[Queue, None] = {}
    while due:
        queue = due.popleft()
        touched[queue] = None
        assert queue.scheduler is not None
        queue.scheduler.rearrange(now)
        while (entity := _next_in(queue)) is not None:
            freed = queue.held.pop(entity).release(entity, now)
            queue.let_in(entity, now)
            if freed is not None:
                due.appendleft(freed)
        for server in queue.servers:
            server.note_duty(now)
    return list(touched)


def _next_in(queue: Queue) -> Entity | None:
    """The first to have been held, of those for whom there is room."""
    for entity in queue.held:
        if queue.has_room(entity):
            return entity
        if queue.class_places is None:
            break
    return None


def refuse_deadlock(queues: Iterable[Queue], now: float) -> None:
    """Raise Deadlock if any of these stations can never move again."""
    for queue in queues:
        if queue.clock.has_loops and (loop := _deadly_loop(queue, now)):
            names = " → ".join(repr(station.name) for station in [*loop, loop[0]])
            raise Deadlock(
                f"Deadlock at time {now:.6g}, in the loop {names}. Each of these is full, and its servers "
                "hold customers who wait for room in the next, so none can move again. Give one of them "
                "more waiting places, or when_full='drop'."
            )


def _is_stalled(queue: Queue, now: float) -> bool:
    """Whether nothing will happen at a station until a customer that it holds is let in elsewhere."""
    if queue.deadlines or not any(server.kept for server in queue.servers):
        return False
    return all(server.is_stuck(now) for server in queue.servers)


def _awaited(queue: Queue) -> list[Queue]:
    return [target for server in queue.servers for target in server.kept.values()]


def _deadly_loop(queue: Queue, now: float) -> list[Queue]:
    """One loop, if the station waits only for others that are stalled too, and so on from them."""
    seen, frontier = {queue}, [queue]
    while frontier:
        station = frontier.pop()
        if not _is_stalled(station, now):
            return []
        frontier += set(_awaited(station)) - seen
        seen.update(frontier)
    path = [queue]
    while (following := _awaited(path[-1])[0]) not in path:
        path.append(following)
    return path[path.index(following) :]
