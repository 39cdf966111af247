"""A field of a form, and the plain ones: a number, a list of numbers, a menu, a switch, a text, a button."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ....live.controls import Choice, Control, Duration, Number, Slider, Spec, Switch
from ....model.inputs.typed import parse_number
from ....model.inputs.values import MAX_VALUE
from ....model.model import Model

Change = Callable[[Model, Any], object]  # It puts a value into a model.
MOST_LISTED = 5000  # Numbers in one box.


@dataclass(frozen=True)
class Field:
    """`spec` is for the page's form.js, and `change` takes what that sends."""

    spec: Spec
    change: Change


@dataclass(frozen=True)
class Slot:
    """Where a value stands in a model. `key` tells its field from the others of the form."""

    key: str
    label: str
    put: Change
    unit: str = ""
    within: str = ""  # What a screen reader says before the label.

    def part(self, key: object, label: str, whole: Callable[[Any], Any], unit: str = "") -> "Slot":
        """For a part of its value. `whole` makes the value from a new part."""

        def put(model: Model, new: Any) -> None:
            self.put(model, whole(new))

        return Slot(f"{self.key}/{key}", label, put, unit, self.title)

    @property
    def title(self) -> str:
        """Its whole name."""
        return ", ".join(filter(None, [self.within, self.label]))


def _field(slot: Slot, control: Control, shown: Control | None = None) -> Field:
    """The `control` reads what is sent."""
    spec = (shown or control).draw(slot.key, {slot.key: control.default})
    spec["label"] = f"{slot.label} ({slot.unit})" if slot.unit else slot.label
    spec["group"] = slot.within
    return Field(spec | {"error": ""}, lambda model, sent: slot.put(model, control.read(sent, slot.title)))


def with_spec(field: Field, **more: Any) -> Field:
    """Such as with a `note`, a `picture`, or the `row` that it shares with others."""
    return replace(field, spec=field.spec | more)


def number_field(
    slot: Slot, value: float | None, slider: Slider | None = None, no_limit: bool = False
) -> Field:
    """The model checks its range. With `no_limit`, it may be None."""
    field = _field(slot, Number(slot.label, value, most=MAX_VALUE, unlimited=no_limit), slider)
    return with_spec(field, text="∞" if value is None else f"{value:.10g}")


def time_field(slot: Slot, value: float, slider: Slider | None = None) -> Field:
    """It may be typed in another unit than the slot's, as in "20 s"."""
    field = _field(slot, Duration(slot.label, value, slot.unit), slider)
    if value == math.inf:
        return with_spec(field, value=None, text="∞")
    return with_spec(field, text=f"{value:.5g}")


def menu_field(
    slot: Slot, value: str, options: Mapping[str, str], explained: Mapping[str, str] = {}
) -> Field:
    """`options` has the words for each value."""
    return _field(slot, Choice(slot.label, value, options, explained=explained))


def switch_field(slot: Slot, value: bool) -> Field:
    return _field(slot, Switch(slot.label, value))


class _Text(Control):
    def read(self, value: object, what: str) -> str:
        if not isinstance(value, str):
            raise ValueError(f"{what} is {value!r:.60}. It must be text.")
        return value


def text_field(slot: Slot, value: str) -> Field:
    return _field(slot, _Text(slot.label, value))


def button_field(slot: Slot, words: str) -> Field:
    """Its slot's label says what it does, and `put` does that."""
    return Field({"name": slot.key, "kind": "button", "label": slot.title, "text": words}, slot.put)


def heading_field(key: str, words: str) -> Field:
    """It names the fields after it."""

    def refuse(*_: object) -> None:
        raise ValueError("A heading takes no value.")

    return Field({"name": key, "kind": "heading", "text": words}, refuse)


def numbers_field(slot: Slot, values: Sequence[float]) -> Field:
    """Several numbers in one box."""
    reading = replace(slot, put=lambda model, text: slot.put(model, typed_numbers(text, slot.title)))
    if len(values) > MOST_LISTED:
        return with_spec(text_field(reading, ""), note=f"{len(values):,} values, too many to show")
    field = text_field(reading, " ".join(f"{value:.10g}" for value in values))
    return with_spec(field, note="with spaces between")


def typed_numbers(text: str, what: str) -> list[float]:
    """Numbers as people list them, or paste them from a column.

    >>> typed_numbers("1,5; 2,5", ""), typed_numbers("1,2,3", ""), typed_numbers("[0.5, 2]", "")
    ([1.5, 2.5], [1.0, 2.0, 3.0], [0.5, 2.0])
    """
    bare = text.strip().strip("[]()")
    if re.fullmatch(r"\d+,\d+", bare) or re.search(r"\d,\d{3}\.\d", bare):
        raise ValueError(
            f"{what}: {bare:.30} can be read in two ways. Put spaces between numbers, and no comma."
        )
    commas_divide = "." in bare or not re.search(r"[\s;]", bare)
    words = [word.rstrip(",") for word in re.split(r"[\s;,]+" if commas_divide else r"[\s;]+", bare)]
    if len(words) > MOST_LISTED:
        raise ValueError(f"{what}: that is {len(words):,} values, and the box takes {MOST_LISTED:,}.")
    numbers = []
    for word in filter(None, words):
        try:
            numbers.append(parse_number(word))
        except ValueError as hint:
            raise ValueError(f"{what}: {word[:30]!r} cannot be read. {hint}") from None
    return numbers
