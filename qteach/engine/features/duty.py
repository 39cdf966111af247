"""Where servers come and go, utilisation is a share of the time for which they are on duty."""

from dataclasses import dataclass
from functools import partial

from .. import counters
from ..counters import Totals
from ..parts import Held
from ..queue import QueuePart
from ..server import ServerPart
from .feature import Feature, ModelRun


@dataclass
class Duty:
    """The time for which a component's servers have been on duty, or have stayed on to finish."""

    area: float = 0.0  # Until `since`. From then, `level` have been there.
    since: float = 0.0
    level: int = 0

    def at(self, now: float) -> float:
        """The area up to now."""
        return self.area + self.level * (now - self.since)


class Duties(Feature):
    def __init__(self, run: ModelRun) -> None:
        super().__init__(run)
        self.duties = {server: Duty() for server in run.of(ServerPart)}
        self.staffed: set[QueuePart] = set()  # The stations whose servers have ever had a schedule.

    def join(self) -> None:
        for queue in self.run.of(QueuePart):
            if any(server.settings.schedule for server in queue.servers):
                self.staffed.add(queue)
            if queue in self.staffed or queue.points.vacancy:
                queue.points.vacancy += (partial(self._note, queue),)
            if queue.points.recount:
                queue.points.recount += (partial(self._note, queue),)

    def resume(self) -> None:
        for queue in self.run.of(QueuePart):
            self._note(queue, self.run.now)

    def _note(self, queue: QueuePart, now: float) -> list[QueuePart]:
        for server in queue.servers:
            duty = self.duties[server]
            duty.area = duty.at(now)
            duty.since = now
            duty.level = server.count
            if server.idle < 0:
                duty.level = max(server.count, sum(queue.states(server).values()))
        return []

    def keeps_accounts(self) -> bool:
        return self.run.model.counts_duty

    def count(self, totals: Totals, held: Held) -> None:
        for server, duty in self.duties.items():
            totals[server.name, counters.DUTY_AREA] = duty.at(self.run.now)
