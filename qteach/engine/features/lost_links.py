"""Links for the lost: those whom a queue would drop go somewhere else, and perhaps try again.

One who takes such a link is diverted until it comes to a queue. If an exit comes first, it is dropped.
"""

from collections import Counter
from functools import partial

from ...model.structure.loops import pauses
from .. import counters
from ..counters import Totals
from ..entities import Cause, Entity
from ..generator import GeneratorPart
from ..parts import Held, Part
from ..queue import QueuePart
from ..router import RouterPart
from ..sink import SinkPart
from .feature import Feature, ModelRun

FREE_RETRIES, MOST_RETRIES = 1_000_000, 1000  # In a run, and beyond that for each arrival.

Diverted = dict[Entity, QueuePart]  # With the queue that lost each.


class Detour:
    """A link for the lost that does not lead straight to a sink."""

    def __init__(self, queue: QueuePart, target: Part, diverted: Diverted) -> None:
        self.queue = queue
        self.target = target
        self.diverted = diverted
        self.taken = 0

    def send(self, entity: Entity, now: float, sender: Part, cause: Cause) -> bool:
        """The entity stays inside the model."""
        queue = self.queue
        entity.cause = cause
        if queue.journal is not None:
            queue.journal.append((now, entity, cause, queue))
        self.taken += 1
        if self.taken > FREE_RETRIES and self.taken > FREE_RETRIES + MOST_RETRIES * queue.run.generated:
            raise ValueError(
                f"{queue.settings.title} has sent on the lost over {MOST_RETRIES:,} times for each arrival, "
                "which is the limit. Lower the load, or lengthen the delay before they try again."
            )
        self.diverted[entity] = queue
        self.target.accept(entity, now, queue)
        return True


class Pause:
    """A delay between such a link and a queue. The diverted are waiting while they are in it."""

    def __init__(self, diverted: Diverted) -> None:
        self.diverted = diverted
        self.pausing: dict[Entity, None] = {}
        self.paused = 0.0  # Summed over those who have left.

    def begin(self, entity: Entity, now: float) -> bool:
        """An entity enters the delay."""
        if entity in self.diverted:
            self.pausing[entity] = None
        return False

    def end(self, entity: Entity, now: float) -> None:
        """An entity leaves it."""
        if entity in self.pausing:
            del self.pausing[entity]
            wait = now - entity.started
            entity.waited += wait
            self.paused += wait


class LostLinks(Feature):
    handles = {"lost_to"}

    def __init__(self, run: ModelRun) -> None:
        super().__init__(run)
        self.diverted: Diverted = {}
        self.unserved = Counter[Part]()  # At each exit.
        self.pauses: dict[str, Pause] = {}

    def join(self) -> None:
        run = self.run
        linked = [queue for queue in run.of(QueuePart) if queue.settings.lost_to is not None]
        if not linked:
            return
        for queue in linked:
            target = run.parts[queue.settings.lost_to]
            if isinstance(target, SinkPart):
                queue.points.diversion = partial(self._send_out, queue, target)
            else:
                queue.points.diversion = Detour(queue, target, self.diverted).send
        for queue in run.of(QueuePart):
            queue.points.arrival = self._forget
        for sink in (run.exit, *run.of(SinkPart)):
            self.unserved.setdefault(sink, 0)
            sink.points.arrival = partial(self._reach_exit, sink)
        if any(
            router.settings.rule.tokens for router in run.of(RouterPart)
        ):  # It may have no branch for one.
            for generator in run.of(GeneratorPart):
                generator.points.departure += (self._forget,)
        for name in sorted(pauses(run.model)):
            self.pauses.setdefault(name, Pause(self.diverted))
        for name, pause in self.pauses.items():
            run[name].points.arrival = pause.begin
            run[name].points.leaving += (pause.end,)

    def _send_out(
        self, queue: QueuePart, sink: SinkPart, entity: Entity, now: float, sender: Part, cause: Cause
    ) -> bool:
        if queue.journal is not None:
            queue.journal.append((now, entity, cause, queue))
        self._write_off(queue, sink, entity, now, sender, cause)
        return False

    def _reach_exit(self, sink: SinkPart, entity: Entity, now: float) -> bool:
        if entity not in self.diverted:
            return False
        queue = self.diverted.pop(entity)
        self._write_off(queue, sink, entity, now, queue, entity.cause)
        return True

    def _write_off(
        self, queue: QueuePart, sink: SinkPart, entity: Entity, now: float, sender: Part, cause: Cause
    ) -> None:
        self.unserved[sink] += 1
        queue.written_off[cause] += 1
        sender.drop(entity, now, cause, sink)

    def _forget(self, entity: Entity, now: float) -> bool:
        self.diverted.pop(entity, None)
        return False

    def keeps_accounts(self) -> bool:
        return bool(self.unserved)

    def waiting_elsewhere(self) -> dict[Entity, float]:
        return {entity: entity.started for pause in self.pauses.values() for entity in pause.pausing}

    def count(self, totals: Totals, held: Held) -> None:
        for sink, count in self.unserved.items():
            totals[sink.name, counters.UNSERVED] = count
        for name, pause in self.pauses.items():
            so_far = sum(self.run.now - entity.started for entity in pause.pausing)
            totals[name, counters.PAUSED_AREA] = pause.paused + so_far
