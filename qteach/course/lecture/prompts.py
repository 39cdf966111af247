"""A question as the room sees it: a card's prompt, checked. It has no answer in it."""

import math
from dataclasses import dataclass
from typing import Any, Literal

from ...drawing.maths import typeset
from ...drawing.scales import Scale
from ...model.inputs.values import flag, number, one_of
from . import limits


@dataclass(frozen=True)
class SketchAxis:
    """An axis of a `Sketch`."""

    label: str
    low: float
    high: float
    log: bool
    whole: bool
    percent: bool

    def value(self, share: float) -> float:
        """What lies that far along it, from 0 to 1. As on the pad, a log axis ends on powers of ten."""
        low = self.low
        high = self.high
        if self.log:
            top = math.ceil(math.log10(high) - 1e-9)
            bottom = min(math.floor(math.log10(low) + 1e-9), top - 1)
            low = 10.0**bottom
            high = 10.0**top
        return Scale(self.label, low, high, self.log, self.percent, (), (), ()).value(share)


@dataclass(frozen=True)
class Prompt:
    """`id` is the card's. It is a hash that covers the answer, so no phone may see it."""

    id: str
    lesson: str
    kind: Literal["choice", "number", "sketch"]
    text: str
    context: str
    maths: dict[str, Any]
    choices: tuple[str, ...] = ()
    unit: str = ""
    axes: tuple[SketchAxis, ...] = ()  # x and y, for a sketch

    def for_phones(self) -> dict[str, Any]:
        """All that a phone is told of the question."""
        axes = {name: vars(axis) for name, axis in zip("xy", self.axes, strict=False)}
        return {
            "kind": self.kind,
            "text": self.text,
            "context": self.context,
            "maths": self.maths,
            "choices": self.choices,
            "unit": self.unit,
            "axes": axes,
        }


def read_prompt(card: object, lesson: object) -> Prompt:
    """The `_prompt` of a card in the lesson with that title. A ValueError says why it cannot be asked."""
    if not isinstance(card, dict):
        raise ValueError("The request holds no question.")
    name = _text(card.get("id"), "The question's id", 64)
    title = _text(lesson, "The lesson's title", limits.TEXT_LENGTH)[: limits.LABEL_LENGTH]
    text = _text(card.get("text"), "The question", limits.TEXT_LENGTH)
    context = _text(card.get("context", ""), "The question's context", limits.TEXT_LENGTH)
    if one_of(card.get("kind"), "The kind of card", ["question", "sketch"]) == "sketch":
        axes = (_axis(card.get("axes"), "x"), _axis(card.get("axes"), "y"))
        return Prompt(name, title, "sketch", text, context, typeset(text, context), axes=axes)
    if card.get("choices"):
        choices = _choices(card["choices"])
        return Prompt(name, title, "choice", text, context, typeset(text, context, *choices), choices=choices)
    unit = _text(card.get("unit"), "The unit", limits.LABEL_LENGTH)
    return Prompt(name, title, "number", text, context, typeset(text, context, unit), unit=unit)


def _text(value: object, what: str, longest: int) -> str:
    if not isinstance(value, str):
        raise ValueError(f"{what} is {value!r:.60}. It must be text.")
    if len(value) > longest:
        raise ValueError(f"{what} has {len(value):,} characters. The room takes at most {longest:,}.")
    return value


def _choices(choices: object) -> tuple[str, ...]:
    if not isinstance(choices, list):
        raise ValueError(f"The choices are {choices!r:.60}. They must be a list.")
    if len(choices) > limits.CHOICES:
        raise ValueError(f"The question has {len(choices)} choices. The room takes at most {limits.CHOICES}.")
    return tuple(_text(choice, "A choice", limits.LABEL_LENGTH) for choice in choices)


def _axis(axes: object, name: str) -> SketchAxis:
    axis = axes.get(name) if isinstance(axes, dict) else None
    if not isinstance(axis, dict):
        raise ValueError(f"The sketch has no {name} axis.")
    low, high = (_end(axis.get(end), name) for end in ("low", "high"))
    log, whole, percent = (flag(axis.get(option, False), option) for option in ("log", "whole", "percent"))
    if low >= high or (log and low <= 0):
        raise ValueError(f"The {name} axis cannot run from {low:g} to {high:g}.")
    label = _text(axis.get("label"), f"The label of {name}", limits.LABEL_LENGTH)
    return SketchAxis(label, low, high, log, whole, percent)


def _end(value: object, name: str) -> float:
    what = f"An end of the {name} axis"
    if isinstance(value, int | float) and value < 0:  # A range of whole numbers may start below 0.
        return -number(-value, what)
    return number(value, what)
