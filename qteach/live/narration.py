"""One line of plain words for each event."""

from collections import deque
from typing import Any

from ..engine.delay import DelayPart
from ..engine.entities import COMPLETES, DROPPED, ENTERS, HELD, RETURNS, Cause, Move
from ..engine.generator import GeneratorPart
from ..engine.queue import QueuePart
from ..engine.server import ServerPart
from ..model import kinds
from ..model.networks.network import Network
from .run import Run

REASONS = {
    Cause.BUFFER: "finds {} full",
    Cause.BALKED: "will not join {}",
    Cause.ABANDONED: "gives up waiting in {}",
}


class Narrator:
    """Remembers a run's latest moves, and tells them by event."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.moves: deque[Move] = deque(maxlen=60)
        self._in_step = 0  # How many of them the latest step has made.
        run.listeners.append(self)

    def on_moves(self, moves: list[Move]) -> None:
        self.moves.extend(moves[-60:])
        self._in_step += len(moves)

    def on_theory(self) -> None:
        """It tells only of what happens."""

    def restart(self) -> None:
        pass

    def events(self) -> list[tuple[float, str]]:
        """The latest instants at which something happened, with an account of each."""
        instants: dict[float, list[Move]] = {}
        for move in self.moves:
            instants.setdefault(move[0], []).append(move)
        whole = list(instants.items())[len(self.moves) == self.moves.maxlen and len(instants) > 1 :]
        return [(time, self._account(moves)) for time, moves in whole]

    def _account(self, moves: list[Move]) -> str:
        by_entity: dict[int, list[Move]] = {}
        for move in moves:
            by_entity.setdefault(move[1].number, []).append(move)
        return " ".join(map(self._story, sorted(by_entity.values(), key=_steps_up)))

    def begin_step(self) -> None:
        """Several events may fall on one instant, and each step tells only its own."""
        self._in_step = 0

    def of_step(self) -> str:
        """What has happened since `begin_step`."""
        if self._in_step:
            return self._account(list(self.moves)[-self._in_step :])
        if isinstance(self.run.model, Network):
            return "The routers bring their routes up to date."
        return "A schedule moves on to its next period."

    def _story(self, moves: list[Move]) -> str:
        _, entity, what, first = moves[0]
        said = []
        gives_up = what is Cause.ABANDONED or (
            what is DROPPED and isinstance(first, QueuePart) and entity.cause is Cause.ABANDONED
        )
        if (
            what not in (COMPLETES, RETURNS, HELD)
            and not isinstance(first, GeneratorPart | ServerPart)
            and not gives_up
        ):
            said.append("moves on")
        for i, (_, _, what, part) in enumerate(moves):
            name = self._name(part.name)
            if what is DROPPED and isinstance(part, QueuePart) and entity.cause in REASONS:
                said += [REASONS[entity.cause].format(name), "is lost"]
            elif what is DROPPED and part.name is None:
                said.append("leaves unserved")
            elif what is DROPPED:
                said.append(f"is lost at {name}")
            elif isinstance(what, Cause):
                said.append(REASONS[what].format(name))
            elif what is HELD:
                said += ["finds no room ahead", f"stays at {name}"]
            elif what is RETURNS:
                said += ["is interrupted", f"goes back to {name}"]
            elif what is COMPLETES:
                said.append("leaves" if said else "is done and leaves")
            elif isinstance(part, GeneratorPart):
                said.append(f"arrives from {name}" if self._has_classes else "arrives")
            elif isinstance(part, ServerPart) and self._is_shared(part):
                said.append(f"gets a share of {name}")
            elif isinstance(part, ServerPart):
                said.append(f"starts at {name} at once" if i else f"steps up to {name}")
            elif isinstance(part, QueuePart) and i == len(moves) - 1:
                said.append(f"waits in {name}")
            elif isinstance(part, DelayPart):
                said.append(f"enters {name}")
            elif not isinstance(part, QueuePart):
                said.append(f"reaches {name}")
        return f"No. {moves[0][1].number} {', '.join(said[:-1])}{' and ' * (len(said) > 1)}{said[-1]}."

    @property
    def _has_classes(self) -> bool:
        return len(self.run.model.of(kinds.Generator)) > 1

    def _is_shared(self, server: ServerPart) -> bool:
        model = self.run.model
        return any(
            queue.rule.shares and server.name in model.links[queue.name] for queue in model.of(kinds.Queue)
        )

    def _name(self, name: Any) -> str:
        if not isinstance(self.run.model, Network):
            return f"the {name}" if name in ("queue", "server") else f"“{name}”"
        if name is None:
            return ""
        kind, *nodes = name
        place = " → ".join(self.run.model.nodes[node] for node in nodes)
        return place if kind == "node" else f"the {kind} {place}"


def _steps_up(moves: list[Move]) -> bool:
    """The engine starts the next customer before it passes the last one on, but cause reads better first."""
    _, _, what, part = moves[0]
    return what is ENTERS and isinstance(part, ServerPart)
