"""What a user's own policy or discipline sees of an entity."""

import math
from dataclasses import dataclass

from ..entities import Entity


@dataclass(frozen=True)
class Customer:
    """A copy, with which the user cannot spoil the run."""

    number: int
    source: str  # The name of its generator, and so of its class.
    priority: float  # Infinity if it has none.
    weight: float
    size: float
    born: float
    arrived: float  # At this router or queue.
    service: float  # What it needs at this station. It is nan at a router, or if the servers are unalike.


def as_customer(entity: Entity, arrived: float, service: float = math.nan) -> Customer:
    """The entity, as of its arrival at a router or queue."""
    source = entity.source
    return Customer(
        entity.number,
        str(source.name),
        source.rank,
        source.weight,
        entity.size,
        entity.born,
        arrived,
        service,
    )
