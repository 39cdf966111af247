"""What cards and problems share: their notebook's name for the browser's storage, and their formulas."""

import os
from dataclasses import asdict
from typing import Any

import anywidget
import traitlets

from ...drawing.maths import typeset
from .hosting import hosting


def with_maths(fields: dict[str, Any]) -> dict[str, Any]:
    """A prompt or a reply, with the formulas of its own texts, if it has any."""
    texts = [value for value in [*fields.values(), *fields.get("choices", ())] if isinstance(value, str)]
    maths = typeset(*texts)
    return fields | {"maths": maths} if maths else fields


class Hosted(anywidget.AnyWidget):
    """It tells static/host.js what that needs to name the notebook."""

    _hosting = traitlets.Dict().tag(sync=True)
    _notebook = traitlets.Unicode().tag(sync=True)

    def __init__(self, **traits: Any) -> None:
        notebook = os.environ.get("JPY_SESSION_NAME", "")  # For a front end that cannot tell it to the page.
        super().__init__(_hosting=asdict(hosting()), _notebook=notebook, **traits)
