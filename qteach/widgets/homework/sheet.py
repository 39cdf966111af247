"""`Homework`: a sheet of problems, with the student's id and the hand-in."""

from collections.abc import Callable, Sequence
from typing import Any

import traitlets

from ...homework.kinds import ChoiceTask, NumberTask, TextTask
from ...homework.problems import HomeworkTask, Statement
from ...homework.variation import student_id
from ...model.inputs.values import flag, words
from ..shared.assets import script, styles
from ..shared.cells import CellRun, running_cell
from ..shared.hosted import Hosted
from .build_task import BuildTask
from .lab_task import LabTask
from .problem import Problem

MOST_PROBLEMS = 100


class Homework(Hosted):
    """A sheet whose numbers differ by student. It asks for the student's id, and holds the hand-in.

    Show it above the problems. Show it again below them, and the hand-in moves there.

    >>> sheet = Homework("Sheet 3")
    >>> stay = sheet.problem("λ = {lam} and μ = 10. Find W.", vary={"lam": [6, 8]}, unit="s", points=2)
    >>> stay.key(lambda lam: 1 / (10 - lam))  # in a cell tagged "key"
    >>> stay.mark("ab123", f"1/{10 - stay.numbers('AB123')['lam']}").points
    2.0
    """

    _esm = script("homework/static/sheet.js")
    _css = styles("shared/static/card.css", "homework/static/homework.css")

    _title = traitlets.Unicode().tag(sync=True)
    _typed = traitlets.Unicode().tag(sync=True)  # From the page.
    # The id as it was typed and as it is understood, or its fault, and the problems as they are posed.
    _issued = traitlets.Dict().tag(sync=True)

    def __init__(self, title: str) -> None:
        self.title = words(title, "The title")
        self._problems: dict[str, Problem] = {}
        self._set_in: dict[str, CellRun] = {}
        super().__init__(_title=self.title, _issued={"typed": "", "student": "", "fault": "", "problems": []})

    def __repr__(self) -> str:
        return f"Homework: {self.title}. The running sheet asks for your id here."

    def tasks(self) -> list[HomeworkTask]:
        """The problems without their widgets, in order. It is for marking, and not public."""
        return [problem.task for problem in self._problems.values()]

    def problem(
        self,
        text: str,
        *,
        vary: object = None,
        unit: str = "",
        points: float = 1,
        choices: Sequence[str] | None = None,
        several: bool = False,
        lab: Callable[..., Any] | None = None,
        build: Callable[..., Any] | None = None,
        free_text: bool = False,
    ) -> Problem:
        """Add a problem. Its answer is a number, unless it has `choices`, a `lab`, `build` or `free_text`.

        `vary` gives a list of values for each `{name}` in the text, or is a list of dicts of values that
        go together. With `several`, any number of choices can be ticked. `lab` is a function of the varied
        names that makes a lab, whose main controls are the answer. `build` is one that makes a `Builder`,
        whose model is the answer.
        """
        statement = Statement(self.title, text, vary, points)
        several, free_text = flag(several, "several"), flag(free_text, "free_text")
        task = _task(statement, unit, choices, several, lab, build, free_text)
        if task.id in self._problems and not running_cell().repeats(self._set_in[task.id]):
            raise ValueError(
                f"The sheet already has the problem {task.text!r:.60}. Word this one otherwise. "
                "If you have only moved its cell, run the notebook again from the top."
            )
        if task.id not in self._problems and len(self._problems) == MOST_PROBLEMS:
            raise ValueError(f"A sheet can have at most {MOST_PROBLEMS} problems.")
        number = [*self._problems, task.id].index(task.id) + 1
        if task.id in self._problems:
            self._problems[task.id].close()
        self._problems[task.id] = Problem(task, number)
        self._set_in[task.id] = running_cell()
        self._problems[task.id]._pose(self._issued["student"], self._issued["typed"])
        self._issued = self._issued | {"problems": [one._card.posed for one in self._problems.values()]}
        return self._problems[task.id]

    @traitlets.observe("_typed")
    def _issue(self, change: traitlets.Bunch) -> None:
        student = ""
        fault = ""
        try:
            student = student_id(change.new) if change.new else ""
            problems = [one._pose(student, change.new) for one in self._problems.values()]
        except Exception as error:  # A teacher's lab may fail in any way for these numbers.
            fault = str(error)
            if student:
                fault = f"This sheet has a fault for your numbers. Tell your teacher: {error}"
            student = ""
            problems = [one._pose("") for one in self._problems.values()]
        self._issued = {"typed": change.new, "student": student, "fault": fault, "problems": problems}


def _task(
    statement: Statement, unit: str, choices: Any, several: bool, lab: Any, build: Any, free_text: bool
) -> HomeworkTask:
    given = {
        "unit": unit != "",
        "choices": choices is not None,
        "lab": lab is not None,
        "build": build is not None,
        "free_text": free_text,
    }
    named = [name for name, is_given in given.items() if is_given]
    if len(named) > 1:
        raise ValueError(f"A problem takes one kind of answer. Leave out {named[0]} or {named[1]}.")
    if several and choices is None:
        raise ValueError("several is for a problem with choices. Give choices=[...], or leave it out.")
    if choices is not None:
        return ChoiceTask(statement, choices, several)
    if lab is not None:
        return LabTask(statement, lab)
    if build is not None:
        return BuildTask(statement, build)
    return TextTask(statement) if free_text else NumberTask(statement, unit)
