"""The animated scene of a model: its diagram, and the moves that the widgets' scene.js plays over it."""

import math
from collections.abc import Hashable
from itertools import islice
from typing import Any

from ....drawing.diagram import Diagram
from ....drawing.layout import DiagramLayout, Layout
from ....engine.delay import DelayPart
from ....engine.entities import COMPLETES, DROPPED, ENTERS, HELD, RETURNS, Cause, Entity, Move, Service
from ....engine.features.holding import Holding
from ....engine.features.lost_links import LostLinks
from ....engine.features.populations import PopulationPart
from ....engine.features.router_statistics import RouterWithStatistics
from ....engine.generator import GeneratorPart
from ....engine.parts import Part, Stage
from ....engine.queue import QueuePart
from ....engine.server import ServerPart
from ....engine.sink import SinkPart
from ....model.figures.digits import plain
from ...controls import Spec
from ..view import Scene
from .looks import Looks

MOST_MOVES = 240  # In a frame. With more, the eye could not follow, and only the outcome is shown.
MOST_DOTS = 48  # In one component.
MOST_IN_A_DELAY = 4  # With more, their dots overlap, and so their number is written.
ZOOMS, TALLEST_ZOOMED = (1.35, 1.2, 1), 170  # A small diagram is enlarged, up to this many pixels high.
COLUMNS = {1: 1, 2: 2, 3: 3, 4: 2}  # For each number of systems, as in the widgets' lab.css.
CODES = {ENTERS: 0, COMPLETES: 1, DROPPED: 2, RETURNS: 3, HELD: 4, Cause.BUFFER: 5, Cause.BALKED: 5}
CODES[Cause.ABANDONED] = 6
WALKS_OUT = 7  # Dropped by its own choice.


class DiagramScene(Scene):
    def start(self) -> None:
        self.index = {self.run.sim.parts[name]: i for i, name in enumerate(self.run.model.components)}
        self.moves: list[Move] | None = []
        self.drops: set[tuple[int, int]] = set()  # Where and how, in frames with too many moves to show.
        self.shown_until = 0.0
        self._drawn: tuple[Hashable, Spec] = (None, {})

    def restart(self) -> None:
        self.looks = Looks(self.run.model)

    def on_moves(self, moves: list[Move]) -> None:
        if self.moves is not None and len(self.moves) + len(moves) <= MOST_MOVES:
            self.moves += moves
        else:
            self.moves = None
            for move in moves[-MOST_MOVES:]:
                _, _, what, part = move
                if what is DROPPED and part in self.index:
                    self.drops.add((self.index[part], _code(move)))

    def draw(self) -> Spec:
        width = self.lab.scene_width
        columns = COLUMNS[len(self.lab.runs)] if width > 900 else 1
        width = (width - 16 * (columns - 1)) / columns
        if self._drawn[0] != (key := (self.run.key, width)):
            layout, zoom = self._layout(width)
            diagram = Diagram(layout)
            spec = {"kind": "diagram", "title": self.run.name, "zoom": zoom, "svg": diagram.svg()}
            self._drawn = key, spec | diagram.geometry()
        return self._drawn[1]

    def _layout(self, width: float) -> tuple[Layout, float]:
        """With the most by which it may be enlarged."""
        for zoom in ZOOMS if width > 900 else [1]:
            layout = DiagramLayout(self.run.model, (width - 2) / zoom)
            if len(layout.bands) == 1 and layout.height * zoom <= TALLEST_ZOOMED:
                break
        return layout, zoom

    def motion(self) -> Spec:
        sim = self.run.sim
        start = self.shown_until
        kept_by = sim.feature(Holding).kept_by
        in_service = sim.in_service()
        places: dict[int, list[Any]] = {}
        seen: dict[Entity, Any] = {entity: None for _, entity, _, _ in self.moves or ()}  # And where each is.
        for part, i in self.index.items():
            if isinstance(part, QueuePart):
                front = part.waiting.front(MOST_DOTS)
                places[i] = [part.inside, [[entity.number] for entity in front]]
                seen |= dict.fromkeys(front, part)
            elif isinstance(part, Stage):
                kept = list(islice(kept_by(part), MOST_DOTS))
                services = in_service.get(part, [])[: MOST_DOTS - len(kept)]
                spans = [[one.entity.number, *_span(one)] for one in services]
                places[i] = [part.inside, [*spans, *([entity.number] for entity in kept)]]
                seen |= dict.fromkeys([*kept, *(one.entity for one in services)], part)
        moves = [
            [move[0], move[1].number, _code(move), self.index.get(move[3], -1)] for move in self.moves or ()
        ]
        held = {i: kept_by(part) for part, i in self.index.items() if kept_by(part)}
        motion = {
            "from": start,
            "to": sim.now,
            "moves": moves,
            "drops": sorted(self.drops),
            "places": places,
            "captions": {i: words for part, i in self.index.items() if (words := self._caption(part))},
            "held": {i: [entity.number for entity in islice(kept, MOST_DOTS)] for i, kept in held.items()},
            "staff": {i: part.count for part, i in self.index.items() if isinstance(part, ServerPart)},
            "thinking": {
                i: part.thinking for part, i in self.index.items() if isinstance(part, PopulationPart)
            },
            "looks": self.looks.of(seen, sim),
            "counts": [
                ["arrived", sim.generated],
                ["done", sim.completed],
                ["lost", sim.dropped],
                ["inside", sim.inside],
            ],
        }
        self.moves, self.drops, self.shown_until = [], set(), sim.now
        return motion

    def _caption(self, part: Part) -> str:
        """What is written under a component, where that changes as the run goes on."""
        if isinstance(part, RouterWithStatistics):
            return part.caption
        if isinstance(part, SinkPart):
            return f"{part.completed + self.run.sim.feature(LostLinks).unserved.get(part, 0):,}"
        if isinstance(part, PopulationPart) and part.law.mean:
            return f"{part.thinking:,} thinking"
        if isinstance(part, GeneratorPart) and part.settings.schedule is not None:
            return f"λ = {plain(part.law.rate, 4)} now"
        if kept := self.run.sim.feature(Holding).kept_by(part):
            return "stalled" if isinstance(part, ServerPart) and part.count == 1 else f"{len(kept):,} held"
        if isinstance(part, ServerPart) and part.settings.varying_count is not None:
            return f"{part.count:,} on duty"
        if isinstance(part, ServerPart) and part.settings.rate_by_number is not None:
            return f"μ = {plain(part.law.rate / part.slowness, 4)} now"
        if isinstance(part, DelayPart) and part.inside > MOST_IN_A_DELAY:
            return f"{part.inside:,} here"
        return ""


def _code(move: Move) -> int:
    _, entity, what, _ = move
    return WALKS_OUT if what is DROPPED and entity.cause is not Cause.BUFFER else CODES[what]


def _span(service: Service) -> list[float]:
    """A shared service has no end in sight while no server is at work."""
    return [service.started, service.due] if service.due < math.inf else []
