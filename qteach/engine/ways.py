"""What a router sees when it looks down a branch."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .entities import Entity
from .parts import Part
from .queue import Queue

if TYPE_CHECKING:
    from .router import Router


class Way:
    """A branch as far as its first stations, through any delays and further routers."""

    def __init__(self, router: Router, branch: Part) -> None:
        parts = _ahead(router, branch, open_only=False)
        self.stations = [part for part in parts if isinstance(part, Queue)]
        self.delays = [part for part in parts if part.takes_time]
        self.open_ends = [part for part in _ahead(router, branch, open_only=True) if not part.onward(True)]

    @property
    def length(self) -> int:
        """Those at its stations, and those on their way: in a delay, or held until there is room."""
        length = 0
        for queue in self.stations:
            length += queue.length + len(queue.held)
        for delay in self.delays:
            length += delay.length
        return length

    def has_room(self, entity: Entity) -> bool:
        """Whether a station or exit that it leads to would take this entity in now."""
        return any(end.has_room(entity) for end in self.open_ends)

    @property
    def has_fallback(self) -> bool:
        """Whether one who is sent though it is full may yet be held, be sent on, or find room on arrival."""
        return bool(self.delays) or any(end.has_fallback for end in self.open_ends)


def _ahead(router: Router, branch: Part, open_only: bool) -> list[Part]:
    """Each part counts once, however many paths lead there. A loop ends where it is back at the router."""
    found, seen = [branch], {router, branch}
    for part in found:
        for following in part.onward(open_only):
            if following not in seen:
                seen.add(following)
                found.append(following)
    return found
