"""What a phone sends, turned into numbers. Nothing that was typed is kept."""

import math
from typing import Any

from ...model.inputs.quantities import read, show
from ...model.inputs.values import MAX_VALUE
from .prompts import Prompt

# As in widgets/questions/static/sketch/sketchpad.js.
COLUMNS = 100  # gaps between the places where a sketch has a height
LEAST_SPAN = 70  # columns

Curve = tuple[tuple[int, float], ...]  # A column and a height from 0 to 1, from left to right.
Answer = int | float | Curve  # The place of a choice, a number in the question's unit, or a sketch.


def read_answer(prompt: Prompt, response: object) -> Answer:
    """The answer that a phone's response means. A ValueError tells the student why it has none."""
    if prompt.kind == "choice":
        if type(response) is not int or not 0 <= response < len(prompt.choices):
            raise ValueError("That is not one of the choices.")
        return response
    if prompt.kind == "number":
        return _number(response, prompt.unit)
    return _curve(response)


def echo(prompt: Prompt, answer: Answer) -> Any:
    """An answer as its own phone shows it: a number is in words, as it was understood."""
    if isinstance(answer, float):
        return show(answer, prompt.unit, digits=6)
    return answer


def _number(response: object, unit: str) -> float:
    if not isinstance(response, str):
        raise ValueError("A number must be sent as it was typed.")
    value = float(read(response, unit))
    if math.isfinite(value) and abs(value) > MAX_VALUE:
        raise ValueError("That number is too large. For no limit, type inf.")
    # Rounded, so that 700 ms is the same answer as 0.7 s. The sum turns -0 into 0.
    return float(f"{value:.15g}") + 0.0


def _curve(response: object) -> Curve:
    if not isinstance(response, list) or not 2 <= len(response) <= COLUMNS + 1:
        raise ValueError(f"A sketch must have from 2 to {COLUMNS + 1} points.")
    curve = tuple(map(_point, response))
    columns = [column for column, _ in curve]
    if columns != sorted(set(columns)):
        raise ValueError("A sketch must run from left to right.")
    if columns[-1] - columns[0] < LEAST_SPAN:
        raise ValueError("Draw your curve all the way across first.")
    return curve


def _point(point: Any) -> tuple[int, float]:
    match point:
        case [column, height] if type(column) is int and type(height) in (int, float):
            if 0 <= column <= COLUMNS and 0 <= height <= 1:  # which nan is not
                return column, round(float(height), 4)
            raise ValueError("A sketch must stay inside its axes.")
    raise ValueError("Each point of a sketch must be a column and a height.")
