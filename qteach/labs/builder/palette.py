"""What can be added to a drawing: a station, and every kind of component."""

from typing import Any, NamedTuple

from ...drawing.diagram import icon
from ...model.kinds import KINDS


class Piece(NamedTuple):
    """Its `kinds` come linked in a row."""

    kinds: tuple[str, ...]
    about: str


def pieces() -> dict[str, Piece]:
    """By their names."""
    found = {}
    for name, kind in KINDS.items():
        if name == "queue":
            found["station"] = Piece(("queue", "server"), "A queue with its server.")
        found[name] = Piece((name,), kind.summary().replace("`", ""))
    return found


def usual_options(name: str) -> dict[str, Any]:
    """What a new component of this kind is given."""
    kind = KINDS[name]
    if kind.usual or not kind.either:
        return dict(kind.usual)
    needed = kind.option(kind.either[0])
    return {needed.name: needed.takes.examples[0]}


def draw_palette() -> list[dict[str, str]]:
    """What the page's palette.js needs."""
    drawn = []
    for name, piece in pieces().items():
        parts = [KINDS[kind].made(kind, usual_options(kind)) for kind in piece.kinds]
        drawn.append({"name": name, "about": piece.about, "icon": icon(parts)})
    return drawn
