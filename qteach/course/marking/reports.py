"""A register as a spreadsheet, a summary, and a feedback page for each student."""

import csv
import io
import re
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from ...drawing.maths import as_html
from ...widgets.shared.assets import styles
from .register import Register, StudentRow

SIGNATURE = '<meta name="generator" content="qteach mark">'
# Where the list separator is a semicolon, a spreadsheet starts a new cell after one, quoted or not.
_FORMULA_START = re.compile(r"(^|[;\t\r\n])(?=[\s\"]*[=+\-@＝＋－＠])")

_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent / "template"), autoescape=True, trim_blocks=True
)
_TEMPLATES.filters.update(maths=lambda text: Markup(as_html(text)), points=lambda points: f"{points:g}")
_TEMPLATES.globals.update(signature=Markup(SIGNATURE), css=Markup(styles("shared/static/card.css")))


def as_text(text: str) -> str:
    """A spreadsheet would run what starts like a formula.

    >>> as_text("=1+1")
    "'=1+1"
    """
    return _FORMULA_START.sub(r"\1'", text.replace("\0", ""))


def total(register: Register, row: StudentRow) -> float | None:
    """Without free text. There is none if a key has failed."""
    pairs = zip(register.marker.columns, row.results, strict=True)
    points = [result.marked.points for column, result in pairs if column.kind != "text"]
    return None if None in points else round(sum(filter(None, points)), 9)


def out_of(register: Register) -> float:
    """All the points, with those for free text."""
    return round(sum(column.points for column in register.marker.columns), 9)


def spreadsheet(register: Register, feedback: list[str]) -> str:
    """`feedback` has the path of each row's page, if there are any."""
    pages = feedback or [""] * len(register.rows)
    records = [_record(register, row, page) for row, page in zip(register.rows, pages, strict=True)]
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(records[0])
    writer.writerows([_cell(value) for value in record.values()] for record in records)
    return text.getvalue()


def _cell(value: str | float | None) -> str:
    if isinstance(value, str):
        return as_text(value)
    return "" if value is None else f"{value:.10g}"


def _record(register: Register, row: StudentRow, page: str) -> dict[str, Any]:
    pairs = list(zip(register.marker.columns, row.results, strict=True))
    texts = {f"{one.name} text": result.marked.given for one, result in pairs if one.kind == "text"}
    record: dict[str, Any] = {"id": row.typed} if register.marker.is_homework else {}
    record |= {"file": row.file, "name": row.name}
    record |= {column.name: result.marked.points for column, result in pairs}
    record["total without free text" if texts else "total"] = total(register, row)
    record |= {"out of": out_of(register), "note": " ".join(row.notes)}
    record |= {f"{column.name} numbers": result.numbers for column, result in pairs if column.varies}
    return record | texts | ({"feedback": page} if page else {})


def feedback_page(register: Register, row: StudentRow) -> str:
    """It says nothing of any other student."""
    return _TEMPLATES.get_template("feedback.html.j2").render(
        title=register.marker.title,
        row=row,
        pairs=list(zip(register.marker.columns, row.results, strict=True)),
        total=total(register, row),
        out_of=out_of(register),
    )


def summary_page(register: Register) -> str:
    """For the teacher alone."""
    return _TEMPLATES.get_template("summary.html.j2").render(title=register.marker.title, register=register)
