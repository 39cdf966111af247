"""What a student does with a file on the page: see its first rows, say which column is which, and answer."""

import io
from collections.abc import Mapping, Sequence
from typing import Any

from ..drawing.text import shown
from ..logs.counts import Counts
from ..logs.log import Log
from ..logs.options import LEFT, ROLES, SERVED, ReadOptions
from ..logs.questions import Ambiguity, Incomplete, WhichColumns
from ..logs.reading import log_of
from ..logs.roles.choice import with_columns
from ..logs.roles.events import by_customer
from ..logs.roles.session_columns import session_columns
from ..logs.tables.files import MB, Worksheet, sheets_of
from ..logs.tables.sheets import table_in
from ..logs.tables.table import LogTable
from .controls import Choice, Control, Spec
from .views.logs.first_rows import first_customers, first_periods

LARGEST = 8 * MB  # A Jupyter server drops the line at a message of 10 MB.
ROWS_SHOWN, COLUMNS_SHOWN, LETTERS_SHOWN = 5, 30, 40
SERVERS = range(1, 101)
COLUMNS = {
    "arrived": "Arrived",
    "gap": "Length of gap",
    "period": "Period",
    "count": "Count of arrivals",
    "started": "Service started",
    "ended": "Service ended",
    "service": "Length of service",
    "wait": "Length of wait",
    "left": "Gave up at",
    "session": "Date or session",
}
USUAL = ("arrived", "started", "ended", "service")  # The other roles are folded away until they are in use.
ARRIVALS = [("arrived",), ("gap",), ("period", "count")]  # Each is a way to tell when people came.
TYPED = {"start": ("Watching began", "such as 9:00"), "longest_gap": ("Longest idle gap", "such as 2 h")}
QUESTIONS = {
    "reading": "Which columns",
    "format": "The times are",
    "clock_unit": "Unit of the times",
    "service_format": "The lengths are",
    "service_unit": "Unit of the lengths",
    "decimal": "That number is",
}
LABELS = (
    COLUMNS | QUESTIONS | {"sheet": "Sheet", "servers": "Servers at work", "unserved": "No service means"}
)
# An answer is about one column, and is asked for again if another takes its place.
ABOUT = dict.fromkeys(["arrived", "gap", "period"], ("format", "clock_unit", "decimal"))
ABOUT["service"] = ("service_format", "service_unit", "decimal")
ONLY_COUNTS = (
    "Counts give the arrival rate, but no waits. For a replay, note each customer’s arrival and service."
)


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
        self.log: Log | Counts | None = None
        self._sheets: list[Worksheet] = []
        self._table: LogTable | None = None
        self._choices: dict[str, Any] = {}
        self._questions: dict[str, Choice] = {}
        self._readings: Sequence[Mapping[str, str]] = []  # Those that the question "reading" offers.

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
            chosen = control.read(value, str(control.label))
        except ValueError:  # The page was still showing another file's menu.
            return
        if name == "sheet":
            self._table = None
        elif name == "reading" and chosen is not None:
            self._set_columns(self._readings[chosen])
        elif name in ROLES:
            self._choices["reading"] = None
            self._set_columns(self._columns_with(name, chosen))
        self._choices[name] = chosen
        self.refusal = ""
        self._read()

    @property
    def _columns(self) -> dict[str, str]:
        return {role: name for role in ROLES if (name := self._choices.get(role)) is not None}

    def _columns_with(self, role: str, name: str | None) -> dict[str, str]:
        """A column has one role, and one way to tell the arrivals takes the place of another."""
        dropped = {role}
        if name is not None and any(role in way for way in ARRIVALS):
            dropped |= {other for way in ARRIVALS if role not in way for other in way}
        kept = {own: column for own, column in self._columns.items() if own not in dropped and column != name}
        return kept if name is None else kept | {role: name}

    def _set_columns(self, columns: Mapping[str, str]) -> None:
        for role in ROLES:
            if self._choices.get(role) != columns.get(role):
                for option in ABOUT.get(role, ()):
                    self._choices.pop(option, None)
                    self._questions.pop(option, None)
            self._choices[role] = columns.get(role)

    def _read(self) -> None:
        self.log = None
        self.problem = ""
        self._open = ""
        try:
            table = self._table or self._open_table()
            options = {name: value for name, value in self._choices.items() if name != "reading"}
            self.log = log_of(table, ReadOptions(**options), "min")
            if isinstance(self.log, Log):
                self.log = Log(self.log._customers, _unit_for(self.log), self.log.skipped, self.log.notes)
        except Ambiguity as question:
            self._ask(question.problem, question.option, question.readings)
        except WhichColumns as question:
            self._readings = question.readings
            self._questions.pop("reading", None)
            self._choices["reading"] = None
            self._ask(question.problem, "reading", dict(enumerate(map(_in_words, question.readings))))
        except Incomplete as error:
            self.problem = f"{error.need} Choose the columns above."
        except ValueError as error:
            self.problem = str(error)

    def _open_table(self) -> LogTable:
        """Take the table from the chosen sheets, and then work out its columns."""
        options = ReadOptions(sheet=self._choices.get("sheet"))
        self._table = table = by_customer(table_in(self._sheets, options), options)
        self._questions.pop("reading", None)
        if self._choices.get("session") not in (True, False, *table.names):
            self._choices["session"] = None
        columns: Mapping[str, str] = {}
        try:
            columns = with_columns(table, options).roles
        finally:
            self._set_columns(columns)
        return table

    def _ask(self, problem: str, option: str, readings: Mapping[Any, str]) -> None:
        if option in QUESTIONS:
            known = self._questions.get(option)
            options = {None: "Choose…", **(known.options if known else {}), **readings}
            self._questions[option] = Choice(LABELS[option], None, options)
        self.problem = f"{problem} Settle it under “{LABELS[option]}”."
        self._open = option

    def _controls(self) -> dict[str, Control]:
        controls: dict[str, Control] = {}
        if len(sheets := [sheet.name for sheet in self._sheets if sheet.rows]) > 1:
            unchosen = "Choose…" if self._table is None else f"{_cut(self._table.sheets[0])} (found)"
            menu: dict[Any, str] = {None: unchosen, True: "all of them"}
            if self._choices.get("sheet") is not None:
                menu[None] = "work it out"
            controls["sheet"] = Choice(LABELS["sheet"], None, menu | {name: _cut(name) for name in sheets})
        if self._table is None:
            return controls
        names: dict[Any, str] = {None: "none"} | {name: _cut(name) for name in self._table.names}
        controls |= {role: Choice(COLUMNS[role], None, names) for role in ROLES}
        usual = ["period", "count"]
        if not self._columns.keys() & usual:
            controls |= self._other_controls(self._table, names)
            usual = [*USUAL, "session", "servers", "start"]
        if "gap" in self._columns:
            usual = ["service", "session", "servers"]
        if self.log is not None and any("longest gap" in note for note in self.log.notes):
            usual.append("longest_gap")
        controls |= self._questions
        for name, control in controls.items():
            is_in_use = self._choices.get(name) is not None or name in (self._open, "sheet", *self._questions)
            control.is_folded = not is_in_use and name not in usual
        return dict(sorted(controls.items(), key=lambda item: item[1].is_folded))

    def _other_controls(self, table: LogTable, names: dict[Any, str]) -> dict[str, Control]:
        def unchosen(option: str, found: object) -> dict[Any, str]:
            is_found = found and self._choices.get(option) is None
            return {None: f"{_cut(str(found))} (found)" if is_found else "work it out"}

        sessions = names | unchosen("session", " and ".join(self._session_columns(table)))
        sessions |= {False: "all is one session", True: "new when time goes back"}
        servers = unchosen("servers", isinstance(self.log, Log) and self.log.servers)
        if not self._columns.keys() & {"started", "ended", "wait"}:
            servers = {None: "not known"}
        unserved = {None: "work it out", LEFT: "they gave up", SERVED: "served, not timed"}
        return {
            "session": Choice(LABELS["session"], None, sessions),
            "servers": Choice(LABELS["servers"], None, servers | {n: str(n) for n in SERVERS}),
            "unserved": Choice(LABELS["unserved"], None, unserved),
        } | {name: TextBox(label, None, note=note) for name, (label, note) in TYPED.items()}

    def _session_columns(self, table: LogTable) -> list[str]:
        """Those that are used for the sessions, chosen or not."""
        if self._choices.get("session") is not None:
            return [name for name in table.names if name == self._choices["session"]]
        return session_columns(table, list(self._columns.values()), is_in_order=True)

    def draw(self) -> Spec:
        """What the widgets' logfile.js shows. Of the file it holds only the first rows."""
        controls = self._controls()
        values = {name: self._choices.get(name) for name in controls}
        specs = [one.draw(name, values) | {"error": ""} for name, one in controls.items()]
        timeline, notes = None, []
        if isinstance(self.log, Log):
            timeline, notes = first_customers(self.log), self.log.notes
        elif self.log is not None:
            timeline, notes = first_periods(self.log), [ONLY_COUNTS, *self.log.notes]
        return {
            "name": self.name,
            "refusal": self.refusal,
            "preview": None if self._table is None else self._preview(self._table),
            "controls": specs,
            "open": self._open,
            "problem": self.problem,
            "summary": "" if self.log is None else f"Read: {self.log.in_words}. {_figures(self.log)}",
            "timeline": timeline,
            "notes": notes,
        }

    def _preview(self, table: LogTable) -> Spec:
        roles = {name: COLUMNS[role] for role, name in self._columns.items()}
        roles |= dict.fromkeys(self._session_columns(table), COLUMNS["session"])
        columns = [table.column(name, most=ROWS_SHOWN) for name in table.names]
        columns = [one for one in columns if any(one.cells) or one.name in roles][:COLUMNS_SHOWN]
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


def _in_words(columns: Mapping[str, str]) -> str:
    return " · ".join(f"{COLUMNS[role]}: {_cut(name)}" for role, name in columns.items())


def _figures(log: Log | Counts) -> str:
    words = f"They came at {shown(log.lam)} per {log.time_unit}"
    if isinstance(log, Log) and log.abandonment:
        share = shown(log.abandonment, True).replace(" ", "\N{NO-BREAK SPACE}")
        words += f", and {share} gave up"
    return f"{words}."


def _unit_for(log: Log) -> str:
    """One in which a service is neither tiny nor huge."""
    minutes = 1 / log.mu
    fewest_minutes = {"h": 120, "min": 0.1, "s": 0.001}
    return next((unit for unit, fewest in fewest_minutes.items() if minutes > fewest), "ms")


def _cut(text: str) -> str:
    return text if len(text) <= LETTERS_SHOWN else f"{text[: LETTERS_SHOWN - 1]}…"
