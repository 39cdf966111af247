"""Students get the files that their copy of a notebook refers to, and no others, by whichever way."""

import gzip
import subprocess
import sys
from pathlib import PurePosixPath

import nbformat
import pytest

from qteach.cli import main
from qteach.course.notebooks.references import course_files, references

CANARY = b"c4n4ry"
SHEET = [
    ("markdown", "# Sheet\n\n![](figures/link.svg)"),
    "import qteach as qt\nopen('data/calls.csv').read()\nsheet = qt.Homework('Sheet')\nsheet",
    "delay = sheet.problem('What is the delay?')\ndelay",
    f"import solver  # {CANARY.decode()}\nopen('data/answers.csv')\ndelay.key(lambda: 1)",
    ("markdown", f"{CANARY.decode()} ![](figures/solution.png)"),
]
PUBLIC = ["figures/link.svg", "data/calls.csv"]
SECRET = ["figures/solution.png", "data/answers.csv", "data/worked.csv", "data/solutions.pdf", "scan.jpg"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory, write_notebook):
    folder = tmp_path_factory.mktemp("course")
    notebook = nbformat.read(write_notebook(folder / "sheet.ipynb", SHEET), as_version=4)
    for cell in notebook.cells[3:]:
        cell.metadata["tags"] = ["key"]
    nbformat.write(notebook, folder / "sheet.ipynb")
    for name in PUBLIC + SECRET:
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(CANARY if name in SECRET else b"for everyone")
    (folder / "solver.py").write_bytes(b"open('data/worked.csv')  # " + CANARY)
    return folder


def check_given_out(out):
    for path in (path for path in out.rglob("*") if path.is_file()):
        content = gzip.decompress(path.read_bytes()) if path.suffix == ".pack" else path.read_bytes()
        assert CANARY not in content, path
    assert all((out / name).read_bytes() == b"for everyone" for name in PUBLIC)


def test_assign_gives_out_no_canary(folder, tmp_path):
    assert main(["assign", str(folder / "sheet.ipynb"), "--out", str(tmp_path)]) == 0
    check_given_out(tmp_path)


def test_build_gives_out_no_canary(folder, tmp_path, need):
    need("npm")
    subprocess.run([sys.executable, "-m", "qteach", "build", folder, "--out", tmp_path], check=True)
    check_given_out(tmp_path)


def test_serve_gives_out_no_canary_until_a_students_cell_names_its_file(folder, serve, fetch, write_notebook):
    url = serve(folder)
    answers = {name: fetch(url + name) for name in ["", "sheet.ipynb", "solver.py", *PUBLIC, *SECRET]}
    assert [name for name, answer in answers.items() if answer.status == 200] == ["", "sheet.ipynb", *PUBLIC]
    assert not any(CANARY.decode() in answer.text for answer in answers.values())

    later = write_notebook(folder / "week 2/later.ipynb", [("markdown", "[Solved](../data/solutions.pdf)")])
    assert fetch(url + "data/solutions.pdf").status == 200
    later.unlink()
    assert fetch(url + "data/solutions.pdf").status == 404


@pytest.mark.parametrize(
    ("source", "is_named"),
    [
        ("open('data/my_calls & co.csv')", True),
        ("[log](./data/my_calls%20%26%20co.csv)", True),
        (r"[log](<data/my\_calls & co.csv>)", True),
        ('<a href="/week/data/my_calls &amp; co.csv">', True),
        (r"open('data\\my_calls & co.csv')", True),
        ('DATA = Path("data")\nopen(DATA / "my_calls & co.csv")', True),
        ("os.path.join('data', 'my_calls & co.csv')", True),
        ("open('my_calls & co.csv', 'w')", False),
        ("open('old/data/my_calls & co.csv')", False),
        ("open('data/my_calls & co.csv.bak')", False),
        ("glob('data/*.csv')", False),
    ],
)
def test_a_file_is_named_however_its_path_is_written(tmp_path, source, is_named):
    (tmp_path / "week/data").mkdir(parents=True)
    (tmp_path / "week/data/my_calls & co.csv").touch()
    cells = [nbformat.v4.new_markdown_cell(source)]
    assert bool(references(tmp_path, course_files(tmp_path), PurePosixPath("week"), cells).assets) == is_named
