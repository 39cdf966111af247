"""The key is in nothing that a student receives. test_browser.py looks at the served page and the site."""

import nbformat
import pytest

from qteach.cli import main
from qteach.course.notebooks import folders, sources


def test_the_students_copy_has_the_problems_and_their_picture_and_no_key(teachers_sheet, tmp_path):
    before, out = teachers_sheet.read_bytes(), tmp_path / "students"
    for _ in range(2):  # It replaces its own earlier copy.
        assert main(["assign", str(teachers_sheet), "--out", str(out)]) == 0
    assert sorted(path.name for path in out.iterdir()) == ["link.svg", "sheet.ipynb"]
    copy = (out / "sheet.ipynb").read_text(encoding="utf-8")
    nbformat.validate(nbformat.reads(copy, as_version=4))
    assert copy.count(".problem(") == 5 and "SESAME" not in copy and ".key(" not in copy
    assert teachers_sheet.read_bytes() == before and not list(tmp_path.rglob("key-has-run"))


def test_neither_a_listing_nor_a_sites_sources_show_a_key(teachers_sheet):
    folder = teachers_sheet.parent
    assert folders.contents(folder, folder) == [("sheet.ipynb", "A sheet")]
    assert "SESAME" not in repr(sources.read(folder))


@pytest.mark.parametrize("command", ["assign", "build"])
@pytest.mark.parametrize(
    ("source", "tags", "cause"),
    [
        ("stay.key(\n  0.5)", [], "calls .key() in cell 9"),
        ("# stay.key(0.5)", ["keep"], "calls .key() in cell 9"),
        ("import answers", [], "answers.py calls .key()"),
        ("late = sheet.problem('W?')\nlate.key(1)", ["key"], "sets a problem in cell 9"),
    ],
)
def test_a_slip_in_the_tags_is_refused(command, source, tags, cause, teachers_sheet, tmp_path, capsys):
    notebook = nbformat.read(teachers_sheet, as_version=4)
    notebook.cells[-2].update(source=source, metadata={"tags": tags})
    nbformat.write(notebook, teachers_sheet)
    teachers_sheet.with_name("answers.py").write_text("def give(stay):\n    stay.key(0.5)")
    named = teachers_sheet if command == "assign" else teachers_sheet.parent
    assert main([command, str(named), "--out", str(tmp_path / "out")]) == 1
    assert cause in capsys.readouterr().err and not (tmp_path / "out").exists()


def test_no_teachers_copy_is_written_over(teachers_sheet, tmp_path, capsys):
    backup = tmp_path / "sheet.ipynb"
    backup.write_bytes(teachers_sheet.read_bytes())
    for out in (teachers_sheet.parent, tmp_path):
        assert main(["assign", str(teachers_sheet), "--out", str(out)]) == 1
        assert "would be lost" in capsys.readouterr().err
    assert backup.read_bytes() == teachers_sheet.read_bytes() and b"SESAME" in backup.read_bytes()


def test_a_file_that_only_a_key_names_stays_with_the_teacher(write_notebook, tmp_path, capsys):
    folder, out = tmp_path / "private", tmp_path / "students"
    cells = [
        ("markdown", "![](./blank-queue.png) and data/both.csv."),
        "%matplotlib inline\nimport helper",
        "import solver\nopen(Path('data') / 'answers.csv'), open('data/both.csv'), 'queue.png'",
    ]
    sheet = write_notebook(folder / "sheet.ipynb", cells)
    notebook = nbformat.read(sheet, as_version=4)
    notebook.cells[2].metadata["tags"] = ["key"]
    nbformat.write(notebook, sheet)
    write_notebook(folder / "a lesson.ipynb", ["if unfinished:\n    1\n  2"])
    public = {"blank-queue.png", "data/both.csv", "helper.py"}
    (folder / "data").mkdir()
    for name in public | {"queue.png", "data/answers.csv", "data/worked.csv", "data/solutions.pdf"}:
        (folder / name).touch()
    (folder / "solver.py").write_text("open('data/worked.csv')")

    assert main(["assign", str(sheet), "--out", str(out)]) == 0
    assert {path.relative_to(out).as_posix() for path in out.rglob("*.*")} == public | {"sheet.ipynb"}
    left_out = "data/answers.csv, data/solutions.pdf, data/worked.csv, queue.png"
    assert f"no student's cell names them: {left_out}." in capsys.readouterr().out
    site = sources.read(folder)
    assert {*site.assets, *site.modules} == public


@pytest.mark.parametrize("name", ["link.svg", "sheet.ipynb"])
def test_none_of_the_courses_own_files_is_written_over(
    name, teachers_sheet, write_notebook, tmp_path, capsys
):
    theirs = write_notebook(tmp_path / "course" / name, ["'a lesson'"])
    before = theirs.read_bytes()
    assert main(["assign", str(teachers_sheet), "--out", str(theirs.parent)]) == 1
    assert "would be lost" in capsys.readouterr().err
    assert list(theirs.parent.iterdir()) == [theirs] and theirs.read_bytes() == before
