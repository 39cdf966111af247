"""The hand-in holds what the screen shows, and reaches the teacher from wherever the page is."""

import pytest
from playwright.sync_api import expect

from qteach.cli import main

SANDBOX = "allow-scripts allow-same-origin"  # As a strict learning platform: no downloads, and no forms.


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def begin(page):
    page.get_by_role("textbox", name="Your student id").fill("AB123")
    page.get_by_role("textbox", name="Your student id").press("Enter")
    room = page.get_by_role("textbox", name="Room K")
    room.scroll_into_view_if_needed()
    return room


@pytest.fixture
def marked(page, mark, tmp_path):
    """`marked()` taps "Download", which on iOS leaves the focus where it was, and gives the file's K."""

    def download_and_mark():
        with page.expect_download() as download:
            page.get_by_role("button", name="Download my answers").dispatch_event("click")
        download.value.save_as(tmp_path / "in/handin.html")
        (row,) = mark(tmp_path / "in")
        feedback = (tmp_path / row["feedback"]).read_text(encoding="utf-8")
        return feedback.partition("<dd>K = ")[2].partition("<")[0]

    return download_and_mark


def test_a_value_that_the_kernel_has_not_heard_is_handed_in_and_kept(
    page, serve, teachers_sheet, marked, allowed_errors
):
    allowed_errors.append("WebSocket|Failed to load resource|Cannot send")
    page.goto(serve(teachers_sheet.parent) + "sheet.ipynb")
    room = begin(page)
    room.fill("15")
    assert marked() == "15"
    room.press("Enter")
    expect(page.locator('[data-name="K"] .qt-note')).to_contain_text("14 waiting")
    expect(page.get_by_text("Download again")).to_have_count(0)

    room.fill("many")
    room.press("Enter")  # It is refused, and the box goes back.
    expect(room).to_have_value("15")
    assert marked() == "15"

    page.evaluate("WebSocket.prototype.send = () => {}")  # The line goes dead.
    room.fill("16")
    room.press("Enter")
    assert marked() == "16"
    page.get_by_role("slider", name="Room K").press("ArrowRight")
    assert marked() == room.input_value()
    room.fill("18")
    page.reload()
    room.scroll_into_view_if_needed()
    expect(page.locator('[data-name="K"] .qt-note')).to_contain_text("17 waiting")

    room.fill("1e")
    page.reload()
    expect(page.get_by_text("Look again at problem 4")).to_be_visible()


def test_erasing_leaves_nothing_of_the_student_though_the_kernel_answers_late(
    page, serve, teachers_sheet, slow_line
):
    def move_the_lab_and_erase():
        room = begin(page)
        expect(room).to_have_value("2")
        with line.hold_from("moved_by"):
            room.fill("15")
            room.press("Enter")
        press(page, "Erase my answers")
        press(page, "Erase")

    line = slow_line(page)
    page.goto(serve(teachers_sheet.parent) + "sheet.ipynb")
    move_the_lab_and_erase()
    line.release()
    expect(page.get_by_role("textbox", name="Your student id")).to_have_value("")
    expect(page.locator(".qt-lab")).to_have_count(0)
    assert page.evaluate("Object.keys(localStorage)") == [] and "AB123" not in page.inner_text("body")

    # The next student does not wait for the kernel, and finds no box that is still the last one's.
    move_the_lab_and_erase()
    expect(page.locator(".qt-problem :is(input, textarea)")).to_have_count(0)
    expect(page.get_by_label("Your name")).to_have_count(0)
    page.get_by_role("textbox", name="Your student id").fill("CD456")
    press(page, "Show my problems")
    line.release()
    expect(page.get_by_text("These are the problems for CD456.")).to_be_visible()
    assert page.evaluate("Object.values(localStorage)") == ["CD456"]


def test_in_a_frame_that_blocks_downloads_the_answers_go_as_text(
    page, servers, teachers_sheet, mark, tmp_path, need, allowed_errors
):
    allowed_errors.append("Download is disallowed")
    need("npm")
    assert main(["build", str(teachers_sheet.parent), "--out", str(tmp_path / "www/site")]) == 0
    site = servers.host(tmp_path / "www/site")
    (tmp_path / "platform").mkdir()
    (tmp_path / "platform/index.html").write_text(
        f'<iframe sandbox="{SANDBOX}" src="{site}sheet.html" width=900 height=760>'
    )
    page.goto(servers.host(tmp_path / "platform"))
    sheet = page.frame_locator("iframe")
    begin(sheet).fill("30")
    expect(sheet.get_by_role("alert").filter(has_text="inside another site")).to_be_visible()
    press(sheet, "Download my answers")
    press(sheet, "Copy the text")
    expect(sheet.get_by_text("Copied.")).to_be_visible()
    assert "Downloaded" not in sheet.locator("body").inner_text()
    (row,) = mark(
        {"text.txt": sheet.get_by_role("textbox", name="Your answers as text").input_value().encode()}
    )
    assert (row["id"], row["problem 4"]) == ("AB123", "3")
