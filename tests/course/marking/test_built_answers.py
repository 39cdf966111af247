"""Homework that asks for a system. handin-build-v1.html is frozen: every release must mark it."""

from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import expect

import qteach as qt

POSED = """pool = sheet.problem("With λ = {lam} and servers of rate 1, get W under 1.5 s.",
    vary={"lam": [2, 2.5]}, build=qt.Builder)
pool"""
KEY = """def is_good(model, lam):
    rates = [part.get("rate") for part in model.to_dict()["components"] if part["kind"] == "server"]
    theory = qt.predict(model)
    return set(rates) == {1} and abs(theory.throughput - lam) < 1e-6 and theory.W < 1.5
pool.key(is_good)"""
OPENING = 'import qteach as qt\nsheet = qt.Homework("Sheet 5")\nsheet'


@pytest.fixture
def sheet(tmp_path, write_notebook):
    path = write_notebook(tmp_path / "built/sheet.ipynb", [OPENING, POSED, KEY, "sheet"])
    notebook = nbformat.read(path, as_version=4)
    notebook.cells[2].metadata["tags"] = ["key"]
    nbformat.write(notebook, path)
    return path


@pytest.fixture
def pool():
    names = {}
    exec("\n".join([OPENING, POSED, KEY]), names)
    return names["pool"]


def test_the_key_judges_the_model_that_runs_with_the_students_own_numbers(pool):
    lam = pool.numbers("a")["lam"]
    model = qt.Model.single_queue(lam, 1, c=4)
    assert pool.mark("a", model).points == pool.mark("a", model.to_dict()).points == 1
    for wrong in [qt.Model.single_queue(*numbers) for numbers in [(lam, 1, 2), (1, 1, 4), (lam, 9)]]:
        assert pool.mark("a", wrong).points == 0
    model.server("spare", rate=9)  # Nobody comes to it, so the student's figures left it out too.
    marked = pool.mark("a", model)
    assert marked.points == 1 and "server (server, rate 1, count 4); spare (server, rate 9)" in marked.given
    model.remove("server")
    marked = pool.mark("a", model)
    assert marked.points == 0 and "queue: It needs a server" in marked.feedback


@pytest.mark.parametrize("answer", ["4 servers", [1], {}, {"version": 1, "components": [{"kind": "eval"}]}])
def test_what_is_no_model_earns_nothing(pool, answer):
    marked = pool.mark("a", answer)
    assert marked.points == 0 and "cannot be read" in marked.feedback


def test_a_teachers_slip_is_refused_when_the_sheet_is_set(pool):
    with pytest.raises(ValueError, match="Add it to vary"):
        pool.key(lambda model, mu: True)
    with pytest.raises(ValueError, match="must make a new builder"):
        qt.Homework("Sheet").problem("Build it.", build=lambda: qt.MM1Lab())


def test_a_hand_in_of_version_1_is_marked(sheet, mark):
    (row,) = mark({"a.html": Path(__file__).with_name("handin-build-v1.html").read_bytes()}, sheet)
    assert row["total"] == "1"


def test_a_student_draws_reloads_and_hands_in_an_edit_that_is_still_on_its_way(
    page, serve, sheet, mark, pool, tmp_path, slow_line
):
    def fill(label, text):
        page.get_by_role("textbox", name=label).fill(text)
        page.keyboard.press("Enter")

    line = slow_line(page)
    page.goto(serve(sheet.parent) + "sheet.ipynb")
    fill("Your student id", "AB123")
    page.get_by_role("button", name="Add a generator").click()
    fill("Arrival rate λ", str(pool.numbers("AB123")["lam"]))
    page.get_by_role("button", name="Add a station", exact=True).click()
    expect(page.locator(".qt-load:visible")).to_contain_text("overloaded")
    expect(page.get_by_role("button", name="Copy link")).to_have_count(0)

    page.reload()
    page.locator('.qt-handle[data-name="server"] .qt-grip').click()
    page.get_by_role("textbox", name="Number of servers").fill("4")
    with page.expect_download() as download:
        with line.hold_from("count 4"):
            page.get_by_role("button", name="Download my answers").dispatch_event("click")
        line.release()
    download.value.save_as(tmp_path / "in/handin.html")
    (row,) = mark(tmp_path / "in", sheet)
    assert row["total"] == "1"

    page.get_by_role("button", name="Erase my answers").click()
    page.get_by_role("button", name="Erase", exact=True).click()
    expect(page.locator(".qt-builder")).to_have_count(0)
    assert page.evaluate("localStorage.length + sessionStorage.length") == 0
    page.set_input_files(".qt-sheet input[type=file]", tmp_path / "in/handin.html")
    expect(page.locator(".qt-builder")).to_contain_text("c = 4")
