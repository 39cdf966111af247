"""Balking: one who finds a crowd may choose not to join it."""

from collections.abc import Iterator
from functools import partial

from ..entities import Cause, Entity
from ..queue import QueuePart
from ..randomness import stream, uniforms
from .feature import Feature, ModelRun


class Balking(Feature):
    handles = {"balking"}

    def __init__(self, run: ModelRun) -> None:
        super().__init__(run)
        self.draws: dict[QueuePart, Iterator[float]] = {}

    def join(self) -> None:
        for queue in self.run.of(QueuePart):
            if queue.settings.balking is None:
                continue
            if queue not in self.draws:
                self.draws[queue] = uniforms(stream(self.run.streams, queue.name, "balking"))
            self.run.dropped_by_cause.setdefault(Cause.BALKED.value, 0)
            queue.points.admission += (partial(_decide, queue, self.draws[queue]),)


def _decide(queue: QueuePart, draws: Iterator[float], entity: Entity) -> Cause | None:
    if next(draws) < queue.settings.chance_of_balking(queue.length):
        return Cause.BALKED
    return None
