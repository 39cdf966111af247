"""The animated scene of a model: its diagram, and the moves that static/scene.js plays over it."""

from collections.abc import Hashable
from typing import Any

from ...drawing.diagram import Diagram
from ...engine.admission import Queue
from ...engine.entities import COMPLETES, DROPPED, ENTERS, RETURNS, Entity, Move
from ...engine.parts import Sink
from ...engine.router import Router
from ...engine.service import Holder
from ..controls import Spec
from .looks import Looks
from .view import Scene

MOST_MOVES = 240  # In a frame. With more, the eye could not follow, and only the outcome is shown.
MOST_DOTS = 48  # In one component.
ZOOMS, TALLEST_ZOOMED = (1.35, 1.2, 1), 170  # A small diagram is enlarged, up to this many pixels high.
COLUMNS = {1: 1, 2: 2, 3: 3, 4: 2}  # For each number of systems, as in static/lab.css.
CODES = {ENTERS: 0, COMPLETES: 1, DROPPED: 2, RETURNS: 3}


class DiagramScene(Scene):
    def start(self) -> None:
        self.index = {self.run.sim.parts[name]: i for i, name in enumerate(self.run.model.components)}
        self.moves: list[Move] | None = []
        self.drops: set[Any] = set()
        self.shown_until = 0.0
        self._drawn: tuple[Hashable, Spec] = (None, {})

    def restart(self) -> None:
        self.looks = Looks(self.run.model)

    def on_moves(self, moves: list[Move]) -> None:
        if self.moves is not None and len(self.moves) + len(moves) <= MOST_MOVES:
            self.moves += moves
        else:
            self.moves = None
            self.drops.update(part for _, _, what, part in moves[-MOST_MOVES:] if what is DROPPED)

    def draw(self) -> Spec:
        width = self.lab.scene_width
        columns = COLUMNS[len(self.lab.runs)] if width > 900 else 1
        width = (width - 16 * (columns - 1)) / columns
        if self._drawn[0] != (key := (self.run.key, width)):
            for zoom in ZOOMS if width > 900 else [1]:
                diagram = Diagram(self.run.model, (width - 2) / zoom)
                if len(diagram.layout.bands) == 1 and diagram.layout.height * zoom <= TALLEST_ZOOMED:
                    break
            spec = {"kind": "diagram", "title": self.run.name, "zoom": zoom, "svg": diagram.svg()}
            self._drawn = key, spec | diagram.geometry()
        return self._drawn[1]

    def motion(self) -> Spec:
        sim, start = self.run.sim, self.shown_until
        in_service = sim.in_service()
        places, captions = {}, {}
        seen: dict[Entity, Any] = {entity: None for _, entity, _, _ in self.moves or ()}  # And where each is.
        for part, i in self.index.items():
            if isinstance(part, Queue):
                front = part.waiting.front(MOST_DOTS)
                places[i] = [part.inside, [[entity.number] for entity in front]]
                seen |= dict.fromkeys(front, part)
            elif isinstance(part, Holder):
                services = in_service.get(part, [])[:MOST_DOTS]
                places[i] = [part.inside, [[one.entity.number, one.started, one.due] for one in services]]
                seen |= dict.fromkeys((one.entity for one in services), part)
            elif isinstance(part, Router | Sink):
                captions[i] = part.caption if isinstance(part, Router) else f"{part.completed:,}"
        moves = [
            [t, entity.number, CODES[what], self.index.get(p, -1)] for t, entity, what, p in self.moves or ()
        ]
        motion = {
            "from": start,
            "to": sim.now,
            "moves": moves,
            "drops": sorted(self.index[part] for part in self.drops),
            "places": places,
            "captions": captions,
            "looks": self.looks.of(seen, sim.now),
            "counts": [
                ["arrived", sim.generated],
                ["done", sim.completed],
                ["lost", sim.dropped],
                ["inside", sim.inside],
            ],
        }
        self.moves, self.drops, self.shown_until = [], set(), sim.now
        return motion
