"""All of a frame's changes to its figures, packed into the frame's own message.

Left to ipywidgets, each mark, scale and axis would send a message of its own: about 25 for one move of a
slider. That doubles the time to repaint, and the page would briefly show new theory beside old points.
"""

import base64
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


class Parcel:
    """While it is open, it takes the changes of its widgets. static/parcel.js hands them out."""

    def __init__(self) -> None:
        self.changes: dict[str, dict[str, Any]] | None = None  # By widget, and None while it is closed.

    @contextmanager
    def opened(self) -> Iterator[dict[str, dict[str, Any]]]:
        """Gives the changes, which are complete once the block has ended."""
        outer = self.changes
        self.changes = {} if outer is None else outer
        try:
            yield self.changes
        finally:
            self.changes = outer


class Packed:
    """Mixed into a widget's class. With its parcel closed, the widget syncs as any other does."""

    parcel: Parcel | None = None

    def send_state(self: Any, key: object = None) -> None:
        if self.parcel is None or self.parcel.changes is None:
            super().send_state(key)  # type: ignore[misc]
            return
        state = {name: _as_text(value) for name, value in self.get_state(key).items()}
        self.parcel.changes.setdefault(self.model_id, {}).update(state)


def _as_text(value: object) -> Any:
    """bqplot writes an array of numbers as a dict that holds its bytes."""
    if isinstance(value, dict) and isinstance(value.get("value"), memoryview):
        return value | {"value": None, "base64": base64.b64encode(value["value"].tobytes()).decode()}
    return value
