"""Pre-emption: nobody is served while one of a lower rank waits."""

from ...calendar import ROUNDING
from ...entities import RETURNS, Entity
from .disciplines import Ranked, by_priority
from .scheduler import Scheduler


class Preempting(Scheduler):
    """An interrupted service resumes where it stopped."""

    cuts_services_short = True
    line: Ranked

    def has_room(self, entity: Entity | None) -> bool:
        if Scheduler.has_room(self, entity):
            return True
        # A class with room of its own is not shut out by another's. The one displaced gets back in.
        if entity is None or self.placed is None or self.line.rank is not by_priority:
            return False
        return self._outranked(by_priority(entity), self.queue.run.now) is not None

    def arrange(self, now: float) -> None:
        for server in self.servers:
            while self.waiting and server.idle > 0:
                self.serve_next(server, now)
        while self.waiting and (worst := self._outranked(self.line.heap[0][0], now)) is not None:
            self.interrupt(worst, now)
            self.wait(worst, now)
            if self.journal is not None:
                self.journal.append((now, worst, RETURNS, self.queue))
            self.serve_next(worst.server, now)

    def _outranked(self, rank: float, now: float) -> Entity | None:
        """Of those in service with a rank above this one, the highest, and among equals the latest."""
        worst: Entity | None = None
        for entity in self.serving:
            own = entity.source.rank if self.line.rank is by_priority else self.left_of(entity, now)
            is_worse = own > rank or (own == rank and worst is not None and entity.turn > worst.turn)
            if not is_worse or entity.due <= now * ROUNDING:  # One who is just finishing is left to finish.
                continue
            if entity.server.idle >= 0 or not self._is_the_last_for_its_server(entity):
                worst = entity
                rank = own
        return worst

    def _is_the_last_for_its_server(self, entity: Entity) -> bool:
        """Where there are servers too many, those that will be free first take nobody new."""
        server = entity.server
        end = (entity.due, entity.ticket)
        sooner = sum(one.server is server and (one.due, one.ticket) < end for one in self.serving)
        return bool(sooner < -server.idle)
