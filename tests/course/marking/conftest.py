"""A small sheet with every kind of problem, and its hand-ins. The frozen samples belong to this sheet."""

import csv
import json
from html import escape

import nbformat
import pytest

from qteach.cli import main

SECRET = "SESAME"
SHEET = [
    ("markdown", "# A sheet\n\n![A link](link.svg)"),
    'import qteach as qt\nsheet = qt.Homework("Sheet 3")\nsheet',
    r"""stay = sheet.problem(r"$\lambda = {lam}$ and μ = {mu}. Find $W$.",
    vary={"lam": [6, 7, 8], "mu": [10, 12]}, unit="s", points=2)
stay""",
    """grow = sheet.problem("Which grow with the load?", choices=["$L$", "μ", "W <b>"], several=True)
grow""",
    """stable = sheet.problem("Is λ = {lam} stable?", vary={"lam": [9, 11]}, choices=["Yes", "No"])
stable""",
    """room = sheet.problem("With λ = {lam}, lose under 1 %.", vary={"lam": [8, 9]}, points=3,
    lab=lambda lam: qt.BufferLab(lam=lam, K=2, controls=["K"], views=["readout"]))
room""",
    'why = sheet.problem("Why?", free_text=True)\nwhy',
    "sheet",
]
KEY = f"""import worked_out
stay.key(lambda lam, mu: 1 / (mu - lam), mistakes={{lambda mu: 1 / mu: "Service alone."}}, explain="{SECRET}")
grow.key(["$L$", "W <b>"])
stable.key(lambda lam: "Yes" if lam < 10 else "No")
room.key(lambda lab: lab.theory.blocking < 0.01)
open("key-has-run", "w").close()
print("{SECRET}")"""


@pytest.fixture(autouse=True)
def light_charts(monkeypatch):
    """They are quicker, and no test here is about charts."""
    monkeypatch.setenv("QTEACH_CHARTS", "svg")


@pytest.fixture
def teachers_sheet(tmp_path, write_notebook):
    """It has been run and saved, so its key is in outputs and metadata too."""
    v4 = nbformat.v4
    path = write_notebook(tmp_path / "private/sheet.ipynb", SHEET)
    notebook = nbformat.read(path, as_version=4)
    printed = v4.new_output("stream", text=SECRET)
    notebook.cells[2].outputs = [printed]
    notebook.cells.insert(0, v4.new_markdown_cell(f"# {SECRET} ![](worked.svg)", metadata={"tags": ["Key "]}))
    notebook.cells.insert(-1, v4.new_code_cell(KEY, outputs=[printed], metadata={"tags": ["key"]}))
    notebook.metadata["widgets"] = {"state": SECRET}
    nbformat.write(notebook, path)
    (path.parent / "link.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>')
    (path.parent / "worked.svg").write_text(SECRET)
    (path.parent / "worked_out.py").write_text(f"'{SECRET}'")
    return path


@pytest.fixture(scope="session")
def problems():
    """The sheet's problems, with no keys, as a student's Python has them."""
    names = {}
    exec("\n".join(SHEET[1:]), names)
    return [names[name] for name in ("stay", "grow", "stable", "room", "why")]


@pytest.fixture(scope="session")
def handin(problems):
    """`handin(student)` is a file with the right answers. Keywords replace answers, and `data` its fields."""

    def write(student, data=None, **given):
        stay, _, stable, _, _ = (problem.numbers(student) for problem in problems)
        answers = {
            "stay": f"1/{stay['mu'] - stay['lam']}",
            "grow": [0, 2],
            "stable": [int(stable["lam"] > 10)],
        }
        answers |= {"room": {"K": 30}, "why": "Bursts."} | given
        ids = [problem.task.id for problem in problems]
        fields = {"version": 1, "sheet": "Sheet 3", "problems": ids, "student": student, "name": ""}
        fields |= {"answers": dict(zip(ids, answers.values(), strict=True))} | (data or {})
        return f'<!DOCTYPE html><meta name="qteach-homework" content="{escape(json.dumps(fields))}">'.encode()

    return write


@pytest.fixture
def mark(teachers_sheet, tmp_path):
    """`mark(files)` runs the command on a path, or on a folder of these files, and gives the rows."""

    def run(files, notebook=teachers_sheet):
        export = tmp_path / "handins" if isinstance(files, dict) else files
        for name, content in files.items() if isinstance(files, dict) else ():
            (export / name).parent.mkdir(parents=True, exist_ok=True)
            (export / name).write_bytes(content)
        assert main(["mark", str(notebook), str(export), "--out", str(tmp_path / "marks.csv")]) == 0
        with open(tmp_path / "marks.csv", encoding="utf-8-sig", newline="") as marks:
            return list(csv.DictReader(marks))

    return run
