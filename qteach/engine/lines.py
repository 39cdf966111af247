"""Waiting lines. Each kind knows one thing: who goes next."""

from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import Protocol

from .entities import Entity


class Line(Protocol):
    def add(self, entity: Entity, /) -> None:
        """One more waits."""

    def take(self) -> Entity:
        """The next to be served leaves the line."""

    def remove(self, entity: Entity, /) -> None:
        """This one leaves it unserved."""

    def front(self, most: int) -> list[Entity]:
        """The first few, as they would stand."""

    def __len__(self) -> int: ...

    def __iter__(self) -> Iterator[Entity]:
        """All who wait, in no particular order."""


class FirstInFirstOut(deque[Entity]):
    __slots__ = ()
    add = deque.append
    take = deque.popleft

    def front(self, most: int) -> list[Entity]:
        return list(islice(self, most))


class LastInFirstOut(FirstInFirstOut):
    __slots__ = ()
    take = deque.pop


class AtRandom(list[Entity]):
    add = list.append

    def __init__(self, uniforms: Iterator[float]) -> None:
        super().__init__()
        self.uniforms = uniforms

    def take(self) -> Entity:
        return self.pop(int(next(self.uniforms) * len(self)))

    def front(self, most: int) -> list[Entity]:
        return self[:most]
