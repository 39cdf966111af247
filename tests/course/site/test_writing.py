"""A build writes over nothing but an earlier site."""

import pytest

from qteach.course.notebooks.references import SITE_RECORD
from qteach.course.refusal import Refusal
from qteach.course.site.writing import write

VERSION_1 = '{"version": 1, "files": ["index.html", "old/lesson.html"]}'  # Frozen: sites have this.


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != SITE_RECORD)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


@pytest.fixture
def earlier(tmp_path):
    (tmp_path / "site/old").mkdir(parents=True)
    for name in ("index.html", "old/lesson.html", "CNAME"):
        (tmp_path / "site" / name).write_bytes(b"before")
    (tmp_path / "site" / SITE_RECORD).write_text(VERSION_1)
    return tmp_path / "site"


def test_an_earlier_site_is_replaced_and_what_was_added_to_it_stays(earlier):
    write(earlier, {"index.html": b"first", "week/one.html": b"first"})
    write(earlier, {"index.html": b"second"})
    assert contents(earlier) == {"index.html": b"second", "CNAME": b"before"}
    assert not (earlier / "old").exists() and not (earlier / "week").exists()


def test_an_added_file_is_not_written_over(earlier):
    before = contents(earlier)
    with pytest.raises(Refusal, match="CNAME is not from an earlier build"):
        write(earlier, {"index.html": b"new", "CNAME": b"new"})
    assert contents(earlier) == before


def test_a_folder_that_is_no_site_is_refused_unless_all_in_it_is_hidden(tmp_path):
    (tmp_path / ".git").mkdir()
    (tmp_path / "thesis.tex").write_bytes(b"years of work")
    with pytest.raises(Refusal, match="is not empty"):
        write(tmp_path, {"index.html": b"new"})
    with pytest.raises(Refusal, match="is a file"):
        write(tmp_path / "thesis.tex", {"index.html": b"new"})
    assert contents(tmp_path) == {"thesis.tex": b"years of work"}
    (tmp_path / "thesis.tex").unlink()
    write(tmp_path, {"index.html": b"new"})
    assert (tmp_path / ".git").is_dir()


@pytest.mark.parametrize(
    "record",
    ["", "[]", '{"version": 2, "files": []}', '{"version": 1, "files": ["../thesis.tex"]}', '{"version": 1}'],
)
def test_a_record_that_cannot_be_trusted_removes_nothing(earlier, record):
    (earlier.parent / "thesis.tex").write_bytes(b"years of work")
    (earlier / SITE_RECORD).write_text(record)
    before = contents(earlier.parent)
    with pytest.raises(Refusal, match="damaged"):
        write(earlier, {"new.html": b"new"})
    assert contents(earlier.parent) == before
