"""What the lectern draws of a poll, and the table that it saves of them all."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from . import sketches
from .prompts import Prompt
from .room import Poll, Round
from .spread import median, spread

HEADINGS = [
    *["poll", "lesson", "question", "round", "answered", "choice", "number", "unit"],
    *["x", "count", "lower quartile", "median", "upper quartile"],
]

Cell = str | float | None


def tally(poll: Poll) -> dict[str, Any]:
    """The last two rounds that have answers, for static/results.js."""
    numbered = [(number, one) for number, one in enumerate(poll.rounds, 1) if one.count][-2:]
    rounds = [one for _, one in numbered]
    prompt = poll.prompt
    shared: dict[str, Any] = {}
    if prompt.kind == "choice":
        drawn = [{"counts": _counts(prompt, one)} for one in rounds]
    elif prompt.kind == "number":
        shared = asdict(spread([one.answers for one in rounds], prompt.unit, poll.truth))
        drawn = shared.pop("rounds")
    else:
        drawn = [_overlay(prompt, one) for one in rounds]
    labels = [{"number": number, "answered": one.count} for number, one in numbered]
    return {**shared, "rounds": [label | one for label, one in zip(labels, drawn, strict=True)]}


def _counts(prompt: Prompt, one: Round) -> list[int]:
    counts = Counter(one.answers)
    return [counts[place] for place in range(len(prompt.choices))]


def _overlay(prompt: Prompt, one: Round) -> dict[str, Any]:
    curves = one.answers
    columns = sketches.columns(curves, *prompt.axes)
    middle = sketches.SketchLine([column.x for column in columns], [column.median for column in columns])
    return {
        "sketches": [vars(sketches.line(curve, *prompt.axes)) for curve in curves],
        "median": vars(middle),
    }


def table(polls: Sequence[Poll]) -> list[Sequence[Cell]]:
    """The headings, and then a row for each choice, each different number and each column of the sketches."""
    rows: list[Sequence[Cell]] = [HEADINGS]
    for place, poll in enumerate(polls, 1):
        about = {"poll": place, "lesson": poll.prompt.lesson, "question": poll.prompt.text}
        for number, one in enumerate(poll.rounds, 1):
            for cells in _rows(poll.prompt, one) if one.count else ():
                row: dict[str, Any] = {**about, "round": number, "answered": one.count, **cells}
                rows.append([row.get(heading) for heading in HEADINGS])
    return rows


def _rows(prompt: Prompt, one: Round) -> Iterator[dict[str, Cell]]:
    if prompt.kind == "choice":
        for choice, count in zip(prompt.choices, _counts(prompt, one), strict=True):
            yield {"choice": choice, "count": count}
    elif prompt.kind == "number":
        unit = "fraction" if prompt.unit == "%" else prompt.unit
        middle = _cell(median(one.answers))
        for value, count in Counter(one.answers).items():
            yield {"number": _cell(value), "unit": unit, "count": count, "median": middle}
    else:
        y = prompt.axes[1]
        unit = f"{y.label} (fraction)" if y.percent else y.label
        for column in sketches.columns(one.answers, *prompt.axes):
            yield {
                "unit": unit,
                **{name.replace("_", " "): _cell(cell) for name, cell in vars(column).items()},
            }


def _cell(value: float) -> Cell:
    """Without the noise of arithmetic. Neither JSON nor a spreadsheet has a number for infinity."""
    return float(f"{value:.15g}") if math.isfinite(value) else str(value)
