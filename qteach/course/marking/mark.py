"""`qteach mark`: from a notebook and its hand-ins to files of marks and feedback."""

import hashlib
import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from ipywidgets import Widget

from ...widgets.homework.sheet import Homework
from ..refusal import Refusal
from . import reports, running
from .files import files_in
from .lessons import AskingCard, LessonMarker
from .register import Listed, Marker, Register, StudentRow, take_register
from .sheets import SheetMarker

Say = Callable[[str], object]


@dataclass(frozen=True)
class Outputs:
    """Where marking writes, all named after the spreadsheet."""

    marks: Path

    @property
    def summary(self) -> Path:
        """The teacher's page."""
        return self.marks.with_name(f"{self.marks.stem}-summary.html")

    @property
    def feedback(self) -> Path:
        """The folder of the students' pages."""
        return self.marks.with_name(f"{self.marks.stem}-feedback")

    def holds(self, path: Path) -> bool:
        """Whether `path` is one of them, or an earlier spreadsheet that was kept."""
        marks = self.marks.resolve()
        path = path.resolve()
        is_spreadsheet = path == marks or path.name.startswith(f"{marks.stem}-earlier-")
        is_beside = path.parent == marks.parent and (is_spreadsheet or path.name == self.summary.name)
        return is_beside or path.parent == self.feedback.resolve()


def mark(notebook: Path, export: Path, out: Path, say: Say) -> None:
    """Mark the hand-ins in the folder or zip `export`, and write `out` and the pages that go with it."""
    if out.suffix.lower() != ".csv" or out.is_dir():
        raise Refusal(f"--out is {out}; name a file that ends in .csv")
    if not export.exists():
        raise Refusal(f"there is no folder or zip {export}")
    files = files_in(export.resolve(), Outputs(out.resolve()).holds)
    with running.widgets_of(notebook) as widgets:
        register = take_register(_marker(notebook, widgets), files)
    _list("Not marked", register.unmarked, say)
    if not register.rows:
        raise Refusal(f"nothing was written, because {export} holds no hand-in for {notebook}")
    _list("Marked, but to be checked", register.doubtful, say)
    _list_wrong_answers(register, say)
    try:
        _write(register, Outputs(out), say)
    except OSError as error:
        raise Refusal(f"cannot write {error.filename or out}: {error.strerror or error}") from error


def _marker(notebook: Path, widgets: list[Widget]) -> Marker:
    sheets = [widget for widget in widgets if isinstance(widget, Homework)]
    cards = [widget for widget in widgets if isinstance(widget, AskingCard)]
    if len(sheets) > 1:
        raise Refusal(f"{notebook} has {len(sheets)} sheets; give each a notebook of its own")
    if sheets:
        return SheetMarker(sheets[0].title, sheets[0].tasks())
    if not cards:
        raise Refusal(f"{notebook} has no qt.Homework and no questions, so there is nothing to mark")
    return LessonMarker(notebook.name, cards)


def _printable(text: str) -> str:
    """A file's name or a student's text must not steer the terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def _list(heading: str, files: list[Listed], say: Say) -> None:
    if files:
        say(f"{heading}:")
    for file, reason in files:
        say(_printable(f"  {file}: {reason}"))


def _list_wrong_answers(register: Register, say: Say) -> None:
    lines = []
    for place, column in enumerate(register.marker.columns):
        for answer, numbers, students in register.wrong_answers(place)[:1]:
            case = f"{answer[:100]} (with {numbers})" if numbers else answer[:100]
            lines.append(Listed(f"{column.name}, from {students} of {len(register.rows)}", case))
    _list("The commonest wrong answers", lines, say)


def _write(register: Register, outputs: Outputs, say: Say) -> None:
    names = [_page_name(row) for row in register.rows] if register.marker.is_homework else []
    # With a byte order mark, or Excel would not take it for UTF-8.
    table = reports.spreadsheet(register, [f"{outputs.feedback.name}/{name}" for name in names])
    _save(outputs.marks, table.encode("utf-8-sig", errors="replace"), say)
    _save(outputs.summary, reports.summary_page(register).encode(errors="replace"), say)
    for page in outputs.feedback.glob("*.html"):
        if _is_our_page(page):  # It may be for a file that has since been taken out.
            page.unlink()
    for name, row in zip(names, register.rows, strict=False):
        _save(outputs.feedback / name, reports.feedback_page(register, row).encode(errors="replace"), say)
    say(f"Marked {len(register.rows)} of {len(register.rows) + len(register.unmarked)} files.")
    say(f"Wrote {outputs.marks} and {outputs.summary}.")
    if names:
        say(f"Each student's feedback is in {outputs.feedback}. It shows the right answers.")


def _page_name(row: StudentRow) -> str:
    """It rests on this hand-in alone, so that a page's name never passes to another when more come in."""
    # With a prefix, since Windows keeps such names as "con" for itself.
    stem = "-".join(["for", *re.findall(r"[^\W_]+", row.student)])[:50]
    whose = json.dumps([row.student, row.answers], sort_keys=True)
    return f"{stem}-{hashlib.sha256(whose.encode()).hexdigest()[:10]}.html"


def _is_our_page(path: Path) -> bool:
    return path.suffix == ".html" and reports.SIGNATURE.encode() in path.read_bytes()


def _save(path: Path, content: bytes, say: Say) -> None:
    """A teacher may have typed marks into an earlier spreadsheet, so that is kept."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.exists() and path.read_bytes() != content and not _is_our_page(path):
        names = (path.with_stem(f"{path.stem}-earlier-{n}") for n in count(1))
        kept = path.rename(next(name for name in names if not name.exists()))
        say(f"Kept the earlier {path.name} as {kept.name}.")
    path.write_bytes(content)
