"""Waiting lines. Each kind knows one thing: who goes next."""

from collections import deque
from collections.abc import Iterator
from typing import Protocol

from .entities import Entity


class Line(Protocol):
    def add(self, entity: Entity, /) -> None:
        """One more waits."""

    def take(self) -> Entity:
        """The next to be served leaves the line."""

    def __len__(self) -> int: ...

    def __iter__(self) -> Iterator[Entity]:
        """All who wait, in no particular order."""


class FirstInFirstOut(deque[Entity]):
    add = deque.append
    take = deque.popleft


class LastInFirstOut(deque[Entity]):
    add = deque.append
    take = deque.pop


class AtRandom(deque[Entity]):
    add = deque.append

    def __init__(self, uniforms: Iterator[float]) -> None:
        super().__init__()
        self.uniforms = uniforms

    def take(self) -> Entity:
        index = int(next(self.uniforms) * len(self))
        entity = self[index]
        del self[index]
        return entity
