"""`Problem`: one problem of a sheet, with its lab if it has one."""

from collections.abc import Mapping
from typing import Any

import traitlets
from ipywidgets import VBox

from ...homework.kinds import LONGEST_TEXT
from ...homework.problems import HomeworkTask, Marked, Unreadable
from ...homework.variation import Numbers
from ...homework.wording import filled
from ..shared.assets import script, styles
from ..shared.hosted import Hosted, with_maths
from .build_task import BuildTask
from .lab_task import LabTask


class ProblemCard(Hosted):
    """static/problem.js keeps the answer, in the browser.

    It has `told` the kernel a typed number to get its `reading`, or stored settings to put the lab back
    there. Each has the student's id, since another may have been typed while it was on its way.
    """

    _esm = script("homework/static/problem.js")
    _css = styles("shared/static/card.css", "homework/static/homework.css")

    posed = traitlets.Dict().tag(sync=True)  # The problem in the student's own numbers.
    told = traitlets.Dict().tag(sync=True)  # student, answer
    reading = traitlets.Dict().tag(sync=True)  # student, answer, words, fault
    standing = traitlets.Dict().tag(sync=True)  # The lab now: answer, words, fault, and whom it was moved_by.


class Problem(VBox):
    """What `Homework.problem` gives. Show it as a cell's last line, and give it a `key` in another cell."""

    def __init__(self, task: HomeworkTask, number: int) -> None:
        self.task = task
        self._number = number
        self._lab: Any = None
        self._is_restoring = False
        self._numbers: Numbers = {}
        self._card = ProblemCard()
        self._card.observe(self._read, "told")
        super().__init__([self._card], _dom_classes=["qt-problem-holder"])

    def __repr__(self) -> str:
        return f"Problem {self._number}: {self.task.text}"

    def key(
        self,
        answer: object = None,
        *,
        tolerance: float | None = None,
        mistakes: Mapping[Any, str] | None = None,
        explain: object = "",
    ) -> None:
        """Say what is right. Call it in a cell tagged "key", which no student receives.

        `answer` is a number, a choice or a list of choices, or a function of the varied names that gives
        one. For a lab or a builder it is a goal: a function of the lab or of the model, and then of any of
        those names. A number is right within the fraction `tolerance`, 0.02 unless given, and `mistakes`
        maps wrong numbers, or functions that give them, to feedback. `explain` goes on each student's
        feedback page.
        """
        options = {"tolerance": tolerance, "mistakes": mistakes}
        self.task.set_key(answer, explain, **{name: one for name, one in options.items() if one is not None})

    def numbers(self, student: str) -> Numbers:
        """The numbers of the student with this id."""
        return self.task.numbers(student)

    def mark(self, student: str, answer: object) -> Marked:
        """Try the key on typed text, a list of the places of choices from 0, settings or a model."""
        return self.task.mark(student, answer)

    def close(self) -> None:
        """Free the problem's widgets."""
        for child in self.children:
            child.close()
        super().close()

    def _pose(self, student: str, typed: str = "") -> dict[str, Any]:
        """Show it to the student who `typed` that id, or to nobody yet. Gives what the page now knows."""
        task = self.task
        posed = {"sheet": task.sheet, "id": task.id, "number": self._number, "kind": task.kind}
        posed |= {"points": task.points, "unit": task.unit, "longest": LONGEST_TEXT, "student": student}
        if student:
            self._numbers = task.numbers(student)
            posed["typed"] = typed
            posed["text"] = filled(task.text, self._numbers)
            posed["choices"] = [filled(choice, self._numbers) for choice in task.choices]
        if isinstance(task, LabTask | BuildTask):
            self._replace_lab(task.new_lab(self._numbers) if student else None)
        self._card.posed = with_maths(posed)
        return self._card.posed

    def _replace_lab(self, lab: Any) -> None:
        earlier = self._lab
        self._lab = lab
        self.children = [self._card] if lab is None else [self._card, lab]
        if earlier is not None:
            earlier.close()
        if lab is not None:
            self._report_lab(moved_by="")
            lab.watch(self._follow_lab)

    def _follow_lab(self) -> None:
        now = self._standing()
        before = self._card.standing
        if not self._is_restoring and any(now[part] != before[part] for part in now):
            self._report_lab(moved_by=self._card.posed["student"])

    def _report_lab(self, moved_by: str) -> None:
        self._card.standing = self._standing() | {"moved_by": moved_by}

    def _standing(self) -> dict[str, Any]:
        assert isinstance(self.task, LabTask | BuildTask)
        return self.task.standing(self._lab)._asdict()

    def _restore_lab(self, told: dict[str, Any]) -> None:
        assert isinstance(self.task, LabTask | BuildTask)
        self._is_restoring = True
        try:
            self.task.restore(self._lab, told["answer"])
        except Unreadable as fault:
            self._card.reading = told | {"words": "", "fault": str(fault)}
        finally:
            self._is_restoring = False
        self._report_lab(moved_by="")

    def _read(self, change: traitlets.Bunch) -> None:
        told = change.new
        if told.get("student") != self._card.posed["student"] or told.get("answer") is None:
            return
        if self._lab is not None:
            self._restore_lab(told)
            return
        try:
            self._card.reading = told | {"words": self.task.read(told["answer"], self._numbers), "fault": ""}
        except Unreadable as fault:
            self._card.reading = told | {"words": "", "fault": str(fault)}
