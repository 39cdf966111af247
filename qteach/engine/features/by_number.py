"""Servers whose rate or count follows the number at their station."""

from functools import partial

from ...model import kinds
from ..entities import Entity
from ..queue import QueuePart
from ..server import ServerPart
from .feature import Feature, ModelRun
from .stations.scheduler import scheduler_of


class FollowingTheNumber(Feature):
    """A station that has once done so stays watched, so that its servers get their plain rate back."""

    handles = {"rate_by_number", "count_by_number"}

    def __init__(self, run: ModelRun) -> None:
        super().__init__(run)
        self.numbers: dict[QueuePart, int] = {}  # At each watched station, when the model was last edited.

    def pause(self) -> None:
        model = self.run.model
        for settings in model.of(kinds.Queue):
            queue = self.run[settings.name]
            if queue in self.numbers or any(one.follows_number for one in model.servers(settings.name)):
                self.numbers[queue] = queue.length

    def join(self) -> None:
        for queue, number in self.numbers.items():
            for server in queue.servers:
                _set_count(server, number)
            queue.points.recount += (partial(_follow, queue),)
            queue.points.leaving_the_line += (partial(_settle, queue),)
            queue.points.vacancy += (_frees_nothing,)  # A station settles only if it has one of these.


def _follow(queue: QueuePart, now: float) -> None:
    number = queue.length
    scheduler = scheduler_of(queue)
    for server in queue.servers:
        _set_count(server, number)
        slowness = 1 / server.settings.speed_at(number)
        if slowness != server.slowness:
            scheduler.set_slowness(server, slowness, now)
    scheduler.retune(now)


def _set_count(server: ServerPart, number: int) -> None:
    settings = server.settings
    if settings.count_by_number is not None:
        server.set_count(settings.count_at(number))
    server.on_call = settings.count_at(number + 1) - settings.count_at(number)


def _settle(queue: QueuePart, entity: Entity, now: float) -> None:
    scheduler_of(queue).settle(now)


def _frees_nothing(now: float) -> list[QueuePart]:
    return []
