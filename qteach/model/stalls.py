"""Who can be stalled by a full queue that holds."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .components import Delay, Queue, Router, Server

if TYPE_CHECKING:
    from .model import Model


def next_queues(model: Model, name: str) -> list[Queue]:
    """The queues that a component's entities can meet next, directly or through routers."""
    targets = model.paths[name]
    ends = set(targets)
    for target in targets:
        if isinstance(model.components[target], Router):
            ends |= model.behind_routers(target)
    return [queue for queue in model.of(Queue) if queue.name in ends]


def can_stall(model: Model) -> set[str]:
    """The servers and delays that may have to keep an entity with which they have finished."""
    if not any(queue.holds for queue in model.of(Queue)):
        return set()
    holders = [part.name for part in model.components.values() if isinstance(part, Server | Delay)]
    return {name for name in holders if any(queue.holds for queue in next_queues(model, name))}


def refuses(model: Model, queue: Queue) -> bool:
    """Whether any arrival can be turned away. None is where all who find no room are held."""
    if queue.balking is not None or not queue.holds:
        return queue.can_refuse
    others = [part for part in model.components.values() if not isinstance(part, Server | Delay | Router)]
    return any(queue in next_queues(model, part.name) for part in others)
