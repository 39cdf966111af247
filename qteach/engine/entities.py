"""What moves through a model, and the words for what happens to it."""

from enum import StrEnum
from typing import Any, NamedTuple

ENTERS, COMPLETES, DROPPED = "enters", "completes", "dropped"


class Cause(StrEnum):
    """Why an entity was dropped."""

    BUFFER = "buffer"
    CUT = "cut"
    NO_ROUTE = "no route"
    HOP_LIMIT = "hop limit"


class Entity:
    """A customer or a packet. The parts that it meets fill its fields in."""

    __slots__ = ("arrived", "born", "cause", "flow", "number", "path", "size", "started", "waited")
    number: int
    size: float
    born: float
    waited: float  # In all queues so far.
    arrived: float  # At its present queue.
    started: float  # Its present service or delay.
    cause: Cause  # Once it has been dropped.

    # In a network.
    flow: Any
    path: list[Any]  # The nodes that it has passed.


# A line of the journal: time, entity, what happened, and at which part. For a drop, that part refused it.
Move = tuple[float, Entity, str, Any]


class Service(NamedTuple):
    """An entity at a server or in a delay, and when its time there will end if nothing changes."""

    entity: Entity
    started: float
    due: float
