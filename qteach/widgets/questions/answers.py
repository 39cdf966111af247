"""`Answers`: the bar that ends a lesson."""

from ..shared.assets import script, styles
from .card import Card


class Answers(Card):
    """Lets the student download this lesson's answers as one file, load such a file, or start over.

    It works in the browser alone, so it still does when the kernel has gone.
    """

    _esm = script("questions/static/answers.js")
    _css = styles("shared/static/card.css")

    def __init__(self) -> None:
        super().__init__(kind="answers")

    def __repr__(self) -> str:
        return "In the running lesson, you can download your answers here."
