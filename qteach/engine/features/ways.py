"""What a router sees when it looks down a branch."""

from ..entities import Entity
from ..parts import Part, Stage
from ..queue import QueuePart
from ..router import RouterPart
from ..sink import SinkPart
from .feature import ModelRun
from .holding import Holding


def open_branches(router: RouterPart) -> list[int]:
    """Those that its policy may choose."""
    closes = router.settings.rule.closes_branches
    return [i for i, weight in enumerate(router.weights) if weight or not closes]


class Way:
    """A branch as far as its first stations, through any delays and further routers."""

    def __init__(self, run: ModelRun, router: RouterPart, branch: Part) -> None:
        holding = run.feature(Holding)
        parts = _ahead(router, branch, open_only=False)
        self.stations = [part for part in parts if isinstance(part, QueuePart)]
        self.awaiting = [holding.awaiting[queue] for queue in self.stations if queue in holding.awaiting]
        self.delays = [(part, holding.kept_by(part)) for part in parts if isinstance(part, Stage)]
        open_parts = _ahead(router, branch, open_only=True)
        self.open_ends = [part for part in open_parts if isinstance(part, QueuePart | SinkPart)]
        # Whether one who is sent though it is full may yet be held, be sent on, or find room on arrival.
        self.has_fallback = bool(self.delays) or any(_has_fallback(run, end) for end in self.open_ends)

    def length(self) -> int:
        """Those at its stations, and those on their way: in a delay, or held until there is room."""
        length = 0
        for queue in self.stations:
            length += queue.length
        for entities in self.awaiting:
            length += len(entities)
        for delay, kept in self.delays:
            length += delay.inside - len(kept)  # Those count at the station that they wait for.
        return length

    def has_room(self, entity: Entity) -> bool:
        """Whether a station or exit that it leads to would take this entity in now."""
        return any(end.has_room(entity) for end in self.open_ends)


def _has_fallback(run: ModelRun, end: QueuePart | SinkPart) -> bool:
    if isinstance(end, SinkPart):
        return False
    return end.settings.holds or not isinstance(run.parts.get(end.settings.lost_to), SinkPart | None)


def _onward(part: Part, open_only: bool) -> list[Part]:
    if isinstance(part, QueuePart | SinkPart):
        return []
    if not isinstance(part, RouterPart) or not part.branches:
        return [part.output]
    if open_only:
        return [part.branches[i] for i in open_branches(part)]
    return part.branches


def _ahead(router: RouterPart, branch: Part, open_only: bool) -> list[Part]:
    """Each part counts once, however many paths lead there. A loop ends where it is back at the router."""
    found = [branch]
    seen = {router, branch}
    for part in found:
        for following in _onward(part, open_only):
            if following not in seen:
                seen.add(following)
                found.append(following)
    return found
