"""What moves through a model, and the words for what happens to it."""

import math
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

ENTERS, COMPLETES, DROPPED = "enters", "completes", "dropped"
RETURNS = "returns"  # To the queue, when its service is interrupted.
HELD = "held"  # At the server or delay that has finished with it, since the next queue is full.
GONE = (COMPLETES, DROPPED)


class Cause(StrEnum):
    """Why an entity was dropped, or took a link for the lost."""

    BUFFER = "buffer"
    BALKED = "balked"
    ABANDONED = "abandoned"
    CUT = "cut"
    NO_ROUTE = "no route"
    HOP_LIMIT = "hop limit"


class Entity:
    """A customer or a packet. The parts that it meets fill its fields in."""

    __slots__ = (
        *("number", "source", "size", "born", "waited", "arrived", "started", "cause", "diverted"),
        *("turn", "length", "left", "earlier_wait", "earlier_work"),
        *("server", "ticket", "due", "goal", "served_mark", "waited_mark"),
        *("flow", "path"),
    )
    number: int
    source: Any  # Its generator, which stands for its class.
    size: float
    born: float
    waited: float  # In all queues so far.
    arrived: float  # At its present queue, or back in it.
    started: float  # Its present service or delay.
    cause: Cause  # Once it has been dropped or diverted.
    diverted: Any  # The queue whose link for the lost it has taken, until it comes to a queue. Else None.

    # At a station that has a scheduler.
    turn: int  # Its place in the order of arrival.
    length: float  # The service that it needs from the first server, or nan until a server takes it.
    left: float  # How much of that it still needs.
    earlier_wait: float  # At this station, before `arrived`.
    earlier_work: float  # The same, of service.
    server: Any  # While it is served. `ticket` and `due` are those of the event that will end that.
    ticket: int
    due: float

    # While it shares a server: the station's progress at which it is done, and at its last booking.
    goal: float
    served_mark: float
    waited_mark: float

    # In a network.
    flow: Any
    path: list[Any]  # The nodes that it has passed.


# A line of the journal: time, entity, what happened, and at which part. For a drop, that part lost it.
# When an entity takes a queue's link for the lost, what happened is the `Cause`.
Move = tuple[float, Entity, str, Any]


class Service(NamedTuple):
    """An entity at a server or in a delay, and when its time there will end if nothing changes."""

    entity: Entity
    started: float
    due: float


@dataclass(frozen=True)
class Customer:
    """What a user's own policy or discipline sees of an entity."""

    number: int
    source: str  # The name of its generator, and so of its class.
    priority: float  # Infinity if it has none.
    weight: float
    size: float
    born: float
    arrived: float  # At this router or queue.
    service: float  # What it needs at this station. It is nan at a router, or if the servers are unalike.


def as_customer(entity: Entity, arrived: float, service: float = math.nan) -> Customer:
    """A copy that the user cannot spoil the run with."""
    source = entity.source
    return Customer(
        entity.number, source.name, source.rank, source.weight, entity.size, entity.born, arrived, service
    )
