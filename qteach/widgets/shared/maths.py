"""Sends a text's formulas along with it, for static/maths.js."""

from typing import Any

from ...drawing.maths import typeset


def with_maths(fields: dict[str, Any]) -> dict[str, Any]:
    """A prompt or a reply, with the formulas of its own texts, if it has any."""
    texts = [value for value in [*fields.values(), *fields.get("choices", ())] if isinstance(value, str)]
    maths = typeset(*texts)
    return fields | {"maths": maths} if maths else fields
