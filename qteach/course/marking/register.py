"""A class's marks, and how files become its rows."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from ...homework.problems import Marked
from . import handins
from .files import File
from .handins import LessonHandIn, NotMarked, SheetHandIn

MOST_WRONG = 5  # Wrong answers that are listed for a problem.


class MarkColumn(NamedTuple):
    """A problem, or a lesson's question. `text` is as the teacher wrote it."""

    name: str
    text: str
    points: float
    kind: str
    varies: bool = False


class MarkedAnswer(NamedTuple):
    """One student's answer to one problem. `text` and `numbers` are those that they got."""

    marked: Marked
    text: str = ""
    numbers: str = ""


@dataclass
class StudentRow:
    """`student` is the id in its one spelling, by which duplicates are found, and `answers` is raw."""

    file: str
    student: str
    typed: str
    name: str
    answers: Any
    results: list[MarkedAnswer]
    notes: list[str] = field(default_factory=list)


class Listed(NamedTuple):
    """A file that the teacher should look at, and why."""

    file: str
    reason: str


class WrongAnswer(NamedTuple):
    """`numbers` is empty if the answer is described in words that hold for everybody."""

    answer: str
    numbers: str
    students: int


class Marker(Protocol):
    """For a sheet, or for a lesson."""

    title: str
    columns: list[MarkColumn]
    is_homework: bool

    def row(self, file: str, handin: SheetHandIn | LessonHandIn) -> StudentRow:
        """It raises `NotMarked` for a hand-in that is not for this notebook."""


@dataclass
class Register:
    """`unmarked` files have no row."""

    marker: Marker
    rows: list[StudentRow]
    unmarked: list[Listed]

    @property
    def doubtful(self) -> list[Listed]:
        """The files that have a row, with a note that the teacher must read."""
        return [Listed(row.file, note) for row in self.rows for note in row.notes]

    def wrong_answers(self, column: int) -> list[WrongAnswer]:
        """The commonest first."""
        wrong = [row.results[column] for row in self.rows if row.results[column].marked.is_wrong]
        counts = Counter(
            (one.marked.mistake, "") if one.marked.mistake else (one.marked.given, one.numbers)
            for one in wrong
        )
        return [WrongAnswer(*answer, count) for answer, count in counts.most_common(MOST_WRONG)]


def take_register(marker: Marker, files: Iterable[File]) -> Register:
    """No file stops the others."""
    by_student: dict[str, list[StudentRow]] = defaultdict(list)
    by_answers: dict[tuple[str, str], StudentRow] = {}
    unmarked = []
    for file in files:
        try:
            row = marker.row(file.name, handins.read(file))
        except NotMarked as reason:
            unmarked.append(Listed(file.name, str(reason)))
            continue
        twin = by_answers.setdefault((row.student, json.dumps(row.answers, sort_keys=True)), row)
        if twin is row:
            by_student[row.student].append(row)
        else:
            unmarked.append(Listed(file.name, f"It is a duplicate of {twin.file}, with the same answers."))
            twin.notes.append(f"Duplicate: {file.name} has the same answers. Check who sent each.")
    for student, rows in by_student.items():
        if student and len(rows) > 1:
            _note_rivals(rows, "id" if marker.is_homework else "name")
    in_order = [row for student in sorted(by_student) for row in by_student[student]]
    # A platform may add a receipt for each student, and those must not bury the rest.
    unmarked.sort(key=lambda one: one.reason == handins.NOT_A_HAND_IN)
    return Register(marker, in_order, unmarked)


def _note_rivals(rows: list[StudentRow], what: str) -> None:
    """Each keeps its row. To choose by a file's own date would let one student displace another."""
    for row in rows:
        others = [one.file for one in rows[:5] if one is not row]
        named = ", ".join(others[:3]) + (" and others" if len(others) > 3 else "")
        row.notes.append(f"Duplicate: the same {what}, with other answers, is in {named}. Keep one row.")
