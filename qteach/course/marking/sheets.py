"""Marks a sheet's hand-ins afresh, from the id and the raw answers alone."""

from ...homework.problems import HomeworkTask, Marked
from ...homework.variation import in_words, student_id
from ...homework.wording import filled, with_blanks
from ..refusal import Refusal
from .handins import LessonHandIn, NotMarked, SheetHandIn
from .register import MarkColumn, MarkedAnswer, StudentRow


class SheetMarker:
    """`tasks` are the problems of the teacher's notebook, in order."""

    is_homework = True

    def __init__(self, title: str, tasks: list[HomeworkTask]) -> None:
        if not tasks:
            raise Refusal(f"the sheet {title!r} has no problems")
        for number, task in enumerate(tasks, 1):
            if task.needs_key and not task.has_key:
                raise Refusal(
                    f"problem {number} has no key; mark with your own notebook, not the students' copy, "
                    'and give each problem its .key() in a cell tagged "key"'
                )
        self.title = title
        self._tasks = tasks
        self.columns = [_column(number, task) for number, task in enumerate(tasks, 1)]

    def row(self, file: str, handin: SheetHandIn | LessonHandIn) -> StudentRow:
        """See `Marker`."""
        if isinstance(handin, LessonHandIn):
            raise NotMarked(
                f"It holds the answers to the lesson {handin.lesson[:80]}, and not to this sheet."
            )
        if handin.sheet != self.title:
            raise NotMarked(f"It is for another sheet, “{handin.sheet[:80]}”.")
        try:
            student = student_id(handin.student)
        except ValueError as fault:
            raise NotMarked(f"It is damaged. {fault}") from None
        answers = [handin.answers.get(task.id) for task in self._tasks]
        row = StudentRow(
            file, student, handin.student.strip(), handin.name, answers, [], self._version_notes(handin)
        )
        row.results = [self._result(row, task, one) for task, one in zip(self._tasks, answers, strict=True)]
        return row

    def _version_notes(self, handin: SheetHandIn) -> list[str]:
        """A file that only lacks problems, or only has others too, can still be marked."""
        lacking = [str(n) for n, task in enumerate(self._tasks, 1) if task.id not in handin.problems]
        named = f"problem{'s' if len(lacking) > 1 else ''} {', '.join(lacking)}"
        has_others = bool(set(handin.problems) - {task.id for task in self._tasks})
        if lacking and has_others:
            raise NotMarked(
                f"It is from an older or another version of the sheet: {named} changed. "
                f"Its id is {handin.student.strip()}. "
                "Mark it with the notebook that it was set from, and another --out."
            )
        if lacking:
            return [f"It lacks {named}: it is from an older version of the sheet, or not every cell was run."]
        if has_others:
            return ["It is from an older version of the sheet, with a problem that has been removed."]
        return []

    def _result(self, row: StudentRow, task: HomeworkTask, answer: object) -> MarkedAnswer:
        numbers = task.numbers(row.student)
        try:
            marked = task.mark(row.student, answer)
        except Exception as error:  # A teacher's key may fail in any way for some numbers or settings.
            number = self._tasks.index(task) + 1
            row.notes.append(
                f"Problem {number} is not marked. Its key fails: {type(error).__name__}: {error}"
            )
            marked = Marked(None, str(answer or "")[:200])
        return MarkedAnswer(marked, filled(task.text, numbers), in_words(numbers))


def _column(number: int, task: HomeworkTask) -> MarkColumn:
    text = with_blanks(task.text, task.variation.first)
    return MarkColumn(f"problem {number}", text, task.points, task.kind, bool(task.variation.draws))
