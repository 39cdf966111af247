"""Sites to test: the bundled course, and a teacher's own folder."""

import os
import subprocess
import sys

import nbformat
import pytest
from playwright.sync_api import expect

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
PLAIN = "# Plain\n\n![Logo](logo%201.png) $$y \\label{one}$$ and $x^1^2$\n\n"
PLAIN += "A visit costs $5 and *a doctor* $90.\n\n## The end"
PRIVATE = ["marks.csv", "scans/exam.png", "office/data/marks.csv", "venv/pyvenv.cfg", "week 1/solutions.py"]
PRIVATE += ["week 1/lib/solutions.py", "week 1/random/exam.py"]


@pytest.fixture(scope="session")
def build(need):
    """`build(*arguments, **environment)` runs `qteach build`."""
    need("npm")

    def run(*arguments, **environment):
        command = [sys.executable, "-m", "qteach", "build", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, encoding="utf-8", env=os.environ | environment)

    return run


@pytest.fixture(scope="session")
def tag():
    """`tag(path, number, name)` tags a notebook's cell."""

    def add(path, number, name):
        notebook = nbformat.read(path, as_version=4)
        notebook.cells[number].metadata["tags"] = [name]
        nbformat.write(notebook, path)

    return add


@pytest.fixture(scope="session")
def own_folder(once, build, write_notebook, tag):
    """A teacher's folder. Its site is in site/, inside it, and what the build printed is in said.log."""

    def make(folder):
        week = folder / "week 1"
        lesson = write_notebook(
            week / "café #1.ipynb",
            [
                (
                    "markdown",
                    "# Tea & toast\n\nIt costs \\\\$5, `$x$` is code, and $a<b$ is maths. "
                    "[Back](../plain.ipynb#The-end), [marks](../marks.csv) and ![dot](attachment:dot.png)"
                    "\n\n$$x \\label{one}$$",
                ),
                "import qteach as qt\nfrom shop import counter\nprint('gaps:', open('data/gaps.txt').read())",
                "import random\nrandom.random()",
                "question = qt.Question('Is </script> text?', choices={'Yes': 'Good.', 'No': 'It is.'}, "
                "answer='Yes', explain='All of it.')\nquestion",
                "from ipywidgets import VBox\nlab = qt.Lab(counter, lam=(0, 9), after=question)\nVBox([lab])",
                "import pandas",
                "from IPython.display import HTML\ndisplay(HTML('<b>bold</b>'))\n'not shown';",
                "print(lab.lam)",
                "print(lab.lam)",
            ],
        )
        tag(lesson, 5, "skip-site")
        tag(lesson, 7, "skip-execution")
        tag(lesson, 8, "skip-execution")
        notebook = nbformat.read(lesson, as_version=4)
        notebook.cells[0].attachments = {"dot.png": {"image/png": PIXEL}}
        nbformat.write(notebook, lesson)
        write_notebook(folder / "plain.ipynb", [("markdown", PLAIN)])
        drawn = "import random, qteach as qt\nqt.Question(f'What is {random.random()}?', answer=1)"
        write_notebook(folder / "drawn.ipynb", [drawn, ("markdown", "It was that.")])
        numbers = [f"qt.Question('How much?', answer=0.5, unit='{unit}')" for unit in ("min", "%")]
        write_notebook(folder / "numbers.ipynb", ["import qteach as qt", *numbers, ("markdown", "A half.")])
        write_notebook(folder / "venv/lib/example.ipynb", ["import pandas"])
        write_notebook(folder / ".ipynb_checkpoints/plain-checkpoint.ipynb", ["import pandas"])
        (week / "shop.py").write_text(
            "import qteach as qt\nfrom lib import MU\n"
            "def counter(lam=5.0):\n    return qt.Model.single_queue(lam, MU)\n"
        )
        files = {"week 1/lib/__init__.py": "from .rates import MU", "week 1/lib/rates.py": "MU = 10"}
        files |= {"week 1/data/gaps.txt": "1 2 3", "logo 1.png": "", **dict.fromkeys(PRIVATE, "'SECRET'")}
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
        done = build(folder, "--out", folder / "site")
        assert done.returncode == 0, done.stderr
        (folder / "said.log").write_text(done.stdout, encoding="utf-8")

    return once("own-folder", make)


@pytest.fixture(scope="module")
def site(module_servers, course_site):
    return module_servers.host(course_site)


@pytest.fixture(scope="session")
def started():
    """`started(page)` waits until Python has run all the page's cells."""
    return lambda page: expect(page.locator("body")).to_have_attribute("data-python", "ready")


@pytest.fixture(scope="session")
def press():
    return lambda within, name: within.get_by_role("button", name=name, exact=True).first.click()


@pytest.fixture(scope="session")
def run_code(press):
    """`run_code(page, source)` runs it in the page's cell to change, and gives what that shows."""

    def run(page, source=None):
        if source is not None:
            page.get_by_label("Python code").fill(source)
        press(page, "Run")
        expect(page.get_by_role("button", name="Stop")).to_be_disabled(timeout=120_000)
        return page.locator(".qteach-editor-output").inner_text().strip()

    return run
