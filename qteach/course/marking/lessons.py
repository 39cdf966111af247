"""Tabulates an ordinary lesson's hand-ins: a point for each thing attempted, right or wrong."""

from contextlib import suppress

from ...homework.problems import Marked
from ...homework.variation import student_id
from ...widgets.questions.challenge import Challenge
from ...widgets.questions.question import Question
from ...widgets.questions.sketch import Sketch
from .handins import LessonHandIn, NotMarked, SheetHandIn, StoredAnswer
from .register import MarkColumn, MarkedAnswer, StudentRow

AskingCard = Question | Sketch | Challenge


class LessonMarker:
    """`cards` are those of the teacher's notebook, whose file is called `name`."""

    is_homework = False

    def __init__(self, name: str, cards: list[AskingCard]) -> None:
        self.title = name
        self._cards = list({card.storage_keys[0]: card for card in cards}.values())
        self.columns: list[MarkColumn] = []
        for card in self._cards:
            kind = card.kind
            number = 1 + sum(column.kind == kind for column in self.columns)
            self.columns.append(MarkColumn(f"{kind} {number}", card.text, 1, kind))

    def row(self, file: str, handin: SheetHandIn | LessonHandIn) -> StudentRow:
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
        return StudentRow(file, student, "", handin.name, answers, results)


def _entries(cards: list[AskingCard], handin: LessonHandIn) -> list[StoredAnswer]:
    """Each card's. One left over goes by its wording, so that a mended answer takes no credit away."""
    claimed = {name for card in cards for name in card.storage_keys}
    left_over = {name: entry for name, entry in handin.answers.items() if name not in claimed}
    entries: list[StoredAnswer] = []
    for card in cards:
        found = [handin.answers[name] for name in card.storage_keys if name in handin.answers]
        alike = [name for name, entry in left_over.items() if entry.get("text") == card.text]
        # A challenge may have been solved under its earlier key, and its hint read under this one.
        if alike and (not found or isinstance(card, Challenge) and not any(map(_is_done, found))):
            found.append(left_over.pop(alike[0]))
        entries.append(max(found, key=_is_done, default=StoredAnswer()))
    return entries


def _is_done(entry: StoredAnswer) -> bool:
    return entry.get("status") in ("answered", "solved")


def _result(card: AskingCard, entry: StoredAnswer) -> MarkedAnswer:
    if isinstance(card, Challenge):
        return MarkedAnswer(Marked(float(entry.get("status") == "solved")))
    if entry.get("status") != "answered":
        return MarkedAnswer(Marked(0))
    if isinstance(card, Sketch):
        points = entry.get("points")
        return MarkedAnswer(Marked(float(isinstance(points, list) and len(points) > 1)))
    try:
        mark = card.mark(str(entry.get("response")))
    except ValueError:
        return MarkedAnswer(Marked(0))
    return MarkedAnswer(Marked(1, mark.given, is_wrong=not mark.correct))
