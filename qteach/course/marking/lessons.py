"""Tabulates an ordinary lesson's hand-ins: a point for each thing attempted, right or wrong."""

from contextlib import suppress
from typing import Any

from ...homework.problems import Marked
from ...homework.variation import student_id
from ...widgets.questions.challenge import Challenge
from ...widgets.questions.question import Question
from ...widgets.questions.sketch import Sketch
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
    claimed = {name for card in cards for name in _names(card)}
    left_over = {name: entry for name, entry in handin.answers.items() if name not in claimed}
    entries = []
    for card in cards:
        found = [handin.answers[name] for name in _names(card) if name in handin.answers]
        alike = [name for name, entry in left_over.items() if entry.get("text") == card.text]
        # A challenge may have been solved under its earlier key, and its hint read under this one.
        if alike and (not found or isinstance(card, Challenge) and not any(map(_is_done, found))):
            found.append(left_over.pop(alike[0]))
        entries.append(max(found, key=_is_done, default={}))
    return entries


def _names(card: Card) -> list[str]:
    return [card._prompt[name] for name in ("id", "formerly") if name in card._prompt]


def _is_done(entry: dict[str, Any]) -> bool:
    return entry.get("status") in ("answered", "solved")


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
