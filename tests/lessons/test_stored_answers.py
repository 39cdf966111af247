"""What a student stored and downloaded in lesson 15 with release 0.1.0 comes back whole."""

import csv
import json
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from playwright.sync_api import expect

from qteach.cli import main

HERE = Path(__file__).parent
# Both goals have been edited since, so the keys from their bytecode no longer match. Never edit these.
(STORED,) = json.loads((HERE / "stored-v1.json").read_text(encoding="utf-8")).values()
DOWNLOAD = HERE / "download-v1.html"


@pytest.fixture(params=["served", "static"])
def course(request, servers):
    if request.param == "served":
        return request.getfixturevalue("light_course")
    return servers.host(request.getfixturevalue("course_site"))


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def check(page):
    expect(page.locator(".qt-answers")).to_contain_text(
        "2 of 2 questions answered, 1 of 2 challenges solved."
    )
    solved, hinted = page.locator(".qt-challenge").all()
    expect(solved).to_contain_text("urgent = 0.61")
    expect(hinted).to_contain_text("Hint: Under FIFO")
    expect(page.get_by_label("Your name")).to_have_value("Zoë")


def test_from_storage_and_from_a_file(page, course, lessons_folder, tmp_path):
    page.goto(course)
    key = f"qteach-answers:{unquote(urlsplit(course).path)}15-priorities.ipynb"
    page.evaluate("(stored) => Object.assign(localStorage, stored)", {key: STORED})
    page.goto(f"{course}15-priorities{course.suffix}")
    check(page)
    expect(page.locator("body")).not_to_have_attribute("data-python", "starting", timeout=120_000)
    press(page, "Start over")
    press(page, "Erase")
    expect(page.locator(".qt-challenge[data-status=open]")).to_have_count(2)
    page.locator(".qt-answers input[type=file]").set_input_files(DOWNLOAD)
    check(page)

    # The student goes on, with a right answer that lies between two steps of the slider.
    press(page.locator(".qt-challenge").last, "Go to the lab")
    expect(page.locator(".qt-lab .qt-panel").first).to_be_visible()
    page.get_by_label("Discipline", exact=True).select_option(index=1)
    box = page.get_by_role("textbox", name="Arrival rate")
    box.fill("0.807")
    box.press("Enter")
    expect(page.locator(".qt-challenge").last).to_contain_text("λ = 0.807")
    with page.expect_download() as download:
        press(page, "Download my answers")
    download.value.save_as(tmp_path / "in/later.html")
    assert "Earlier answers" not in (tmp_path / "in/later.html").read_text(encoding="utf-8")

    (tmp_path / "in/earlier.html").write_bytes(DOWNLOAD.read_bytes())
    marks = tmp_path / "marks.csv"
    assert (
        main(["mark", str(lessons_folder / "15-priorities.ipynb"), str(tmp_path / "in"), "--out", str(marks)])
        == 0
    )
    rows = csv.DictReader(marks.read_text(encoding="utf-8-sig").splitlines())
    assert {row["file"]: row["total"] for row in rows} == {"earlier.html": "3", "later.html": "4"}
