"""The course's notebooks, read and run without a browser."""

import ast
import contextlib
import re
from functools import cached_property
from pathlib import Path

import ipywidgets
import nbformat
import pytest

import qteach as qt
from qteach.widgets.questions.challenge_keys import begin_notebook

LESSONS = Path(__file__).parents[2] / "lessons"
NUMBER = r"\d+(?:,\d{3})*(?:\.\d+)?"


def pytest_generate_tests(metafunc):
    for name, pattern in {"lesson_name": "[0-9]*.ipynb", "page_name": "*.ipynb"}.items():
        if name in metafunc.fixturenames:
            metafunc.parametrize(name, sorted(path.stem for path in LESSONS.glob(pattern)))


class Notebook:
    def __init__(self, path):
        self.path, self.names = path, {}
        self.cells = nbformat.read(path, as_version=4).cells
        self.code = [cell for cell in self.cells if cell.cell_type == "code"]
        self.prose = "\n\n".join(cell.source for cell in self.cells if cell.cell_type == "markdown")
        self.links = re.findall(r"\]\(([^)\s]+)\)", self.prose) + re.findall(r'href="([^"]+)"', self.prose)

    def run(self, cell):
        """Run a code cell as a kernel would, and return what it shows. Its variables go into `names`."""
        body = ast.parse(cell.source).body
        last = body.pop().value if body and isinstance(body[-1], ast.Expr) else ast.Constant(None)
        with contextlib.chdir(self.path.parent):
            exec(compile(ast.Module(body, []), self.path.name, "exec"), self.names)
            shown = ast.fix_missing_locations(ast.Expression(last))
            return eval(compile(shown, self.path.name, "eval"), self.names)

    @cached_property
    def shown(self):
        """What the cells of the served page show."""
        begin_notebook()
        return [self.run(cell) for cell in self.code if "skip-execution" not in cell.metadata.get("tags", ())]

    def widgets(self, *kinds):
        return [widget for widget in self.shown if isinstance(widget, kinds)]

    @property
    def text(self):
        """All that a student can read: the prose, and the questions with their feedback."""
        words = [self.prose]
        for card in self.widgets(qt.Question, qt.Sketch, qt.Challenge):
            choices, mistakes = getattr(card, "choices", {}), getattr(card, "mistakes", {})
            words += [card.text, *choices, *choices.values(), *mistakes.values()]
            words += [getattr(card, "explain", ""), getattr(card, "hint", "")]
        return re.sub(r"\s+", " ", " ¶ ".join(words))

    def close(self):
        for widget in self.__dict__.get("shown", ()):
            if isinstance(widget, ipywidgets.Widget):
                widget.close()


class Figures:
    """Holds a text to what the package computes. See test_figures.py."""

    def __init__(self, text):
        self.text, self.checked = re.sub(r"\s+", " ", text), set()

    def __call__(self, phrase, *values, within=0):
        """The text has `phrase`, and each `{}` in it is its value, rounded as printed.

        `{} %` takes a share. A simulated value may also be off by the fraction `within`.
        """
        pieces = phrase.split("{}")
        found = list(re.finditer(f"(?<![\\d.])({NUMBER})".join(map(re.escape, pieces)), self.text))
        assert found, f"the text does not say {phrase!r}"
        for match in found:
            for printed, value, after in zip(match.groups(), values, pieces[1:], strict=True):
                value = float(value) * (100 if after.startswith(" %") else 1)
                slack = 0.5001 * 10.0 ** -len(printed.partition(".")[2]) + within * value
                assert abs(float(printed.replace(",", "")) - value) <= slack, f"{match[0]!r}: {value:.6g}"
            self.checked |= set(re.findall(NUMBER, match[0]))

    def given(self, numbers):
        """Numbers that the text chooses, rather than works out."""
        self.checked |= set(numbers.split())

    def unchecked(self):
        """Whole numbers up to 14 are left out, as they count steps, and so are the numbers of lessons."""
        text = re.sub(r"\]\([^)]*\)|about \d+ minutes\*|[Ll]esson \d+( of \d+)?|\[(← )?\d+\. ", "", self.text)
        return {n for n in re.findall(NUMBER, text) if not (n.isdigit() and int(n) <= 14)} - self.checked


@pytest.fixture(scope="session")
def lessons_folder():
    return LESSONS


@pytest.fixture
def notebook(monkeypatch):
    """`notebook("02")` is the notebook whose name starts so."""
    monkeypatch.setenv("QTEACH_CHARTS", "svg")  # It is quicker, and nobody looks.
    opened = []

    def read(start):
        (path,) = LESSONS.glob(f"{start}*.ipynb")
        opened.append(Notebook(path))
        return opened[-1]

    yield read
    for one in opened:
        one.close()


@pytest.fixture
def lesson(notebook, lesson_name):
    """Each numbered lesson in turn."""
    return notebook(lesson_name)


@pytest.fixture
def figures(notebook):
    """`figures("02")` checks that lesson's text. The test fails if it leaves a number there unchecked."""
    made = []

    def read(start=None, text=None):
        lesson = start and notebook(start)
        made.append(Figures(text or lesson.text))
        made[-1].lesson = lesson
        return made[-1]

    yield read
    for says in made:
        assert not says.unchecked(), "the text quotes numbers that nothing checks"
