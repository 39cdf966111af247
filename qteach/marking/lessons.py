"""Tabulates an ordinary lesson's hand-ins: a point for each thing attempted, right or wrong."""

from contextlib import suppress
from typing import Any

from ..homework.problems import Marked
from ..homework.variation import student_id
from ..widgets.questions.challenge import Challenge
from ..widgets.questions.question import Question
from ..widgets.questions.sketch import Sketch
from .handins import LessonHandIn, NotMarked, SheetHandIn
from .register import Column, Result, Row

Card = Question | Sketch | Challenge


class LessonMarker:
    """`cards` are those of the teacher's notebook, whose file is called `name`."""

    is_homework = False

    def __init__(self, name: str, cards: list[Card]) -> None:
        self.title = name
        self._cards = list({card._prompt["id"]: card for card in cards}.values())
        self.columns: list[Column] = []
        for card in self._cards:
            kind = card._prompt["kind"]
            number = 1 + sum(column.kind == kind for column in self.columns)
            self.columns.append(Column(f"{kind} {number}", card.text, 1, kind))

    def row(self, file: str, handin: SheetHandIn | LessonHandIn) -> Row:
        """See `Marker`."""
        if isinstance(handin, SheetHandIn):
            raise NotMarked(f"It is homework, for the sheet “{handin.sheet[:80]}”.")
        entries = _entries(self._cards, handin)
        if not any(entries) and handin.lesson != self.title:
            raise NotMarked(f"It is for another lesson, {handin.lesson[:80]}.")
        if not any(entries) and handin.answers:
            raise NotMarked("It is from an older or another version of the lesson: no question is the same.")
        student = ""
        with suppress(ValueError):  # A name is optional.
            student = student_id(handin.name)
        # The answers' times tell a copied file from a classmate's same choices. Empty files have none.
        answers = handin.answers or file
        results = [_result(card, entry) for card, entry in zip(self._cards, entries, strict=True)]
        return Row(file, student, "", handin.name, answers, results)


def _entries(cards: list[Card], handin: LessonHandIn) -> list[dict[str, Any]]:
    """Each card's. One left over goes by its wording, so that a mended answer takes no credit away."""
    unused = dict(handin.answers)
    entries = [unused.pop(card._prompt["id"], {}) for card in cards]
    for place, card in enumerate(cards):
        alike = [name for name, entry in unused.items() if entry.get("text") == card.text]
        if alike and not entries[place]:
            entries[place] = unused.pop(alike[0])
    return entries


def _result(card: Card, entry: dict[str, Any]) -> Result:
    if isinstance(card, Challenge):
        return Result(Marked(float(entry.get("status") == "solved")))
    if entry.get("status") != "answered":
        return Result(Marked(0))
    if isinstance(card, Sketch):
        return Result(Marked(float(isinstance(entry.get("points"), list) and len(entry["points"]) > 1)))
    try:
        mark = card.mark(str(entry.get("response")))
    except ValueError:
        return Result(Marked(0))
    return Result(Marked(1, mark.given, is_wrong=not mark.correct))
