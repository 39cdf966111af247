"""What a panel shows when it is not a chart, and any such record as JSON for the page."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, is_dataclass
from typing import Any

import numpy as np

from .charts import Chart


@dataclass(frozen=True)
class Doubtful:
    """A table's cell that is not to be trusted, and why."""

    text: str
    doubt: str


Cell = str | Doubtful


@dataclass(frozen=True)
class Button:
    action: str
    label: str


@dataclass(frozen=True)
class Table:
    """Rows of text that is ready to show."""

    title: str
    head: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    note: str = ""
    style: str = "figures"  # Or "calendar" or "ladder".
    line: int | None = None  # The row that stands out.
    button: Button | None = None
    progress: float | None = None  # Of the work that the button began.
    offer: Button | None = None  # It follows the note.
    lead: str = ""  # What the figures come to, in words.


@dataclass(frozen=True)
class ChainState:
    """A number in the system, the rates at which it is left, and its share of the time."""

    n: int
    up: str
    down: str
    seen: str
    theory: str


@dataclass(frozen=True)
class ChainPanel:
    title: str
    states: Sequence[ChainState]
    now: int
    more: bool  # Whether the chain goes on past the last of `states`.
    note: str


@dataclass(frozen=True)
class GridState:
    """A state of a chain of two dimensions, and its share of the time."""

    x: int
    y: int
    name: str
    seen: str
    theory: str


@dataclass(frozen=True)
class GridArrow:
    """One of its ends may lie beyond the states that are drawn."""

    x: int
    y: int
    to_x: int
    to_y: int
    rate: str


@dataclass(frozen=True)
class GridPanel:
    title: str
    labels: Sequence[str]  # Of its one or two axes.
    states: Sequence[GridState]
    arrows: Sequence[GridArrow]
    now: tuple[int, int] | None
    picked: tuple[int, int]
    beyond: str  # Where the run is, if that is not drawn.
    balance: Table  # Of the picked state. Its `lead` is the equation.
    note: str


@dataclass(frozen=True)
class Bucket:
    name: str
    tokens: int
    weight: int
    full: bool  # Whether its queue is.


@dataclass(frozen=True)
class TokensPanel:
    title: str
    buckets: Sequence[Bucket]
    choices: Sequence[int | None]  # The branches of the latest packets, with None for a drop.
    note: str


Panel = Chart | Table | ChainPanel | GridPanel | TokensPanel


def as_json(record: object) -> Any:
    """A record as dicts and lists. JSON has no nan, so a gap becomes None."""
    if isinstance(record, str):
        return record
    if isinstance(record, np.ndarray):
        gaps = np.isnan(record)
        return (np.where(gaps, None, record) if gaps.any() else record).tolist()  # type: ignore[call-overload]
    if isinstance(record, list | tuple):
        return [as_json(item) for item in record]
    if isinstance(record, float):
        return record if math.isfinite(record) else None
    if is_dataclass(record):
        return {name: as_json(value) for name, value in vars(record).items()}
    return record
