"""What a student does with a file on the page: see its first rows, say which column is which, and answer."""

import io
from typing import Any

from ..logs.log import Log
from ..logs.options import Ambiguity, ReadOptions
from ..logs.reading import Incomplete, log_of
from ..logs.roles.proposal import proposed, session_columns
from ..logs.tables.files import MB, Worksheet, sheets_of
from ..logs.tables.table import LogTable, table_in
from .controls import Choice, Control, Spec

LARGEST = 8 * MB  # A Jupyter server drops the line at a message of 10 MB.
ROWS_SHOWN, COLUMNS_SHOWN, LETTERS_SHOWN = 5, 30, 40
SERVERS = range(1, 101)
COLUMNS = {
    "arrived": "Arrived",
    "started": "Service started",
    "ended": "Service ended",
    "service": "Or its length",
    "session": "Date or session",
}
TYPED = {"start": ("Watching began", "such as 9:00"), "longest_gap": ("Longest idle gap", "such as 2 h")}
QUESTIONS = {
    "sheet": "Sheets to read",
    "format": "The times are",
    "clock_unit": "Unit of the times",
    "service_format": "The lengths are",
    "service_unit": "Unit of the lengths",
    "decimal": "That number is",
}
# An answer is about one column, and is asked for again if another takes its place.
ABOUT = {
    "arrived": ("format", "clock_unit", "decimal"),
    "service": ("service_format", "service_unit", "decimal"),
}


class TextBox(Control):
    """A box whose text the reader of the log checks."""

    def read(self, value: object, what: str) -> str | None:
        return str(value).strip()[:200] or None

    def text(self, value: Any) -> str:
        return value or ""


class LogForm:
    """`log` is what the file and the choices now make, or None while there is a `problem` with them."""

    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        """Drop the file, and all that came of it."""
        self.name = self.problem = self.refusal = self._open = ""
        self.log: Log | None = None
        self._sheets: list[Worksheet] = []
        self._table: LogTable | None = None
        self._choices: dict[str, Any] = {}
        self._questions: dict[str, Choice] = {}

    def take(self, name: str, content: bytes) -> None:
        """Read a file. One that holds no table is refused, and the file before it stays."""
        try:
            sheets = sheets_of(io.BytesIO(content), LARGEST)
            table_in(sheets, ReadOptions(sheet=True))
        except ValueError as error:
            self.refusal = f"“{name}” was not read. {error}"
            return
        self.forget()
        self.name, self._sheets = name, sheets
        self._read()

    def choose(self, name: str, value: object) -> None:
        """Take up what was entered in one control."""
        control = self._controls().get(name)
        if control is None:
            return
        try:
            self._choices[name] = control.read(value, str(control.label))
        except ValueError:  # The page was still showing another file's menu.
            return
        for option in ABOUT.get(name, ()):
            self._choices.pop(option, None)
            self._questions.pop(option, None)
        if name == "sheet":
            self._table = None
        self.refusal = ""
        self._read()

    def _read(self) -> None:
        self.log = None
        self.problem = ""
        self._open = ""
        try:
            if self._table is None:
                self._table = table_in(self._sheets, ReadOptions(sheet=self._choices.get("sheet")))
                self._choices |= _proposal(self._table)
            options = {name: value for name, value in self._choices.items() if name != "servers"}
            log = log_of(self._table, ReadOptions(**options), "min")
            self.log = Log(log._found, _unit_for(log), log.skipped, log.notes)
            self.log.servers = self.log.servers or self._choices.get("servers")
        except Ambiguity as question:
            self._ask(question)
        except Incomplete as error:
            self.problem = f"{error.need} Choose the columns above."
        except ValueError as error:
            self.problem = str(error)

    def _ask(self, question: Ambiguity) -> None:
        label = QUESTIONS.get(question.option) or COLUMNS[question.option]
        if question.option in QUESTIONS:
            known = self._questions.get(question.option)
            options = {None: "Choose…", **(known.options if known else {}), **question.readings}
            self._questions[question.option] = Choice(label, None, options)
        self.problem = f"{question.problem} Settle it under “{label}”, or choose other columns."
        self._open = question.option

    def _controls(self) -> dict[str, Control]:
        if self._table is None:
            return dict(self._questions)
        names: dict[Any, str] = {None: "none"} | {name: _cut(name) for name in self._table.names}
        controls: dict[str, Control] = {role: Choice(label, None, names) for role, label in COLUMNS.items()}
        found = ""
        if self._choices["session"] is None:
            found = " and ".join(self._session_columns(self._table))
        others = {
            None: f"{_cut(found)} (found)" if found else "work it out",
            False: "all is one session",
            True: "new when time goes back",
        }
        controls["session"] = Choice(COLUMNS["session"], None, names | others)
        controls |= {name: TextBox(label, None, note=note) for name, (label, note) in TYPED.items()}
        if self._choices["started"] is None and self._choices["ended"] is None:
            controls["servers"] = Choice(
                "Servers at work", None, {None: "not known"} | {n: str(n) for n in SERVERS}
            )
        return controls | self._questions

    def _session_columns(self, table: LogTable) -> list[str]:
        """Those that are used for the sessions, chosen or not."""
        if self._choices["session"] is not None:
            return [name for name in table.names if name == self._choices["session"]]
        return session_columns(table, ReadOptions(**{role: self._choices[role] for role in COLUMNS}))

    def draw(self) -> Spec:
        """What the widgets' logfile.js shows. Of the file it holds only the first rows."""
        controls = self._controls()
        values = {name: self._choices.get(name) for name in controls}
        specs = [one.draw(name, values) | {"error": ""} for name, one in controls.items()]
        return {
            "name": self.name,
            "refusal": self.refusal,
            "preview": None if self._table is None else self._preview(self._table),
            "controls": specs,
            "open": self._open,
            "problem": self.problem,
            "summary": "" if self.log is None else f"Read: {self.log._in_words}.",
            "notes": [] if self.log is None else self.log.notes,
        }

    def _preview(self, table: LogTable) -> Spec:
        roles = {self._choices.get(role): label.removeprefix("Or its ") for role, label in COLUMNS.items()}
        roles |= dict.fromkeys(self._session_columns(table), COLUMNS["session"])
        columns = [table.column(name, most=ROWS_SHOWN) for name in table.names[:COLUMNS_SHOWN]]
        return {
            "count": len(table.rows),
            "places": [str(place) for place in table.places[:ROWS_SHOWN]],
            "columns": [
                {
                    "name": _cut(one.name),
                    "role": roles.get(one.name, "").lower(),
                    "cells": list(map(_cut, one.cells)),
                }
                for one in columns
            ],
        }


def _proposal(table: LogTable) -> dict[str, Any]:
    options = proposed(table, ReadOptions())
    return {role: getattr(options, role) for role in COLUMNS}


def _unit_for(log: Log) -> str:
    """One in which a service is neither tiny nor huge."""
    minutes = 1 / log.mu
    fewest_minutes = {"h": 120, "min": 0.1, "s": 0.001}
    return next((unit for unit, fewest in fewest_minutes.items() if minutes > fewest), "ms")


def _cut(text: str) -> str:
    return text if len(text) <= LETTERS_SHOWN else f"{text[: LETTERS_SHOWN - 1]}…"
