"""A page of the site before Python has started, and when it cannot."""

import contextlib
import re

import pytest
from playwright.sync_api import Error, expect

LESSON = "02-delay-and-load.html"
PACKS = "**/*.pack"


def test_a_student_reads_and_answers_before_python_is_there_and_loses_nothing(
    page, site, started, press, wait_for
):
    held = []
    page.context.route(PACKS, lambda route: held.append(route))
    page.goto(site + LESSON)
    expect(page.get_by_text("Fetching Python")).to_be_visible()
    page.get_by_label("It grows fivefold").check()
    press(page, "Lock in my answer")
    expect(page.get_by_text("will be marked when Python has started")).to_be_visible()
    expect(page.get_by_role("button", name="Lock in my sketch")).to_be_visible()

    page.goto("about:blank")
    while held:
        with contextlib.suppress(Error):  # The browser may have dropped it already.
            held.pop().abort()
    page.goto(site + LESSON)
    expect(page.get_by_label("It grows fivefold")).to_be_checked()
    press(page, "Skip all questions")
    expect(page.locator(".qt-answers")).to_contain_text("Waiting to be marked: 1.")
    press(page, "Go to the lab")
    expect(page.locator(".qteach-later")).to_be_in_viewport()
    expect(page.locator("mjx-container[display=true]")).to_be_visible()
    expect(page.get_by_text("This appears when Python has started.")).to_be_visible()
    press(page, "Show the curve")
    page.get_by_label("Your name").fill("Ad")
    page.locator(".qt-card").evaluate_all("(cards) => cards.forEach((card) => (card.dataset.early = 1))")
    wait_for(lambda: page.wait_for_timeout(10) or len(held) == 4, "the requests for Python")
    for route in held:
        route.continue_()
    started(page)
    expect(page.locator(".qt-card[data-early]")).to_have_count(5)  # None has been drawn afresh.
    page.keyboard.type("a")
    expect(page.get_by_label("Your name")).to_have_value("Ada")
    expect(page.locator(".qt-outcome").first).to_contain_text("Right.")
    expect(page.locator(".qt-sketch .qt-outcome")).to_contain_text("and then a wall")
    expect(page.locator(".qt-lab .qt-panel").first).to_be_visible()
    expect(page.locator(".qteach-progress")).to_be_hidden()

    # A route turns the browser's ordinary cache off, as a host's headers may.
    held.clear()
    page.get_by_role("link", name="3. Little").click()
    page.wait_for_url("**/03-*")
    started(page)
    assert not held


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (lambda route: route.abort(), "Check your connection"),
        (
            lambda route: route.fulfill(status=404, body="Not found"),
            "404 for libraries.*may have been updated",
        ),
        (lambda route: route.fulfill(body="<h1>Sign in to this network</h1>"), "arrived damaged"),
    ],
    ids=["cut off", "missing", "damaged"],
)
def test_a_failed_start_says_why_and_keeps_the_answer(page, site, press, allowed_errors, answer, words):
    allowed_errors.append("Failed to load resource")
    page.context.route("**/libraries-*.pack", answer)
    page.goto(site + LESSON)
    expect(page.locator("#kernel-notice")).to_contain_text(re.compile(f"Python could not start.*{words}"))
    expect(page.locator(".qteach-progress")).to_be_hidden()
    page.get_by_label("It grows fivefold").check()
    press(page, "Lock in my answer")
    expect(page.get_by_text("will be marked when Python is running again")).to_be_visible()
    press(page, "Reload")
    expect(page.get_by_label("It grows fivefold")).to_be_checked()


@pytest.mark.parametrize(
    ("sabotage", "words"),
    [
        ("delete self.WebAssembly;", "WebAssembly is turned off"),
        ("WebAssembly.instantiateStreaming = async () => { throw Error('bad opcode'); };", "bad opcode"),
    ],
)
def test_a_browser_that_cannot_run_python_is_told_so(page, site, course_site, sabotage, words):
    (worker,) = course_site.rglob("worker.js")
    script = sabotage + worker.read_text(encoding="utf-8")
    page.context.route(
        "**/worker.js", lambda route: route.fulfill(body=script, content_type="text/javascript")
    )
    page.goto(site + LESSON)
    expect(page.locator("#kernel-notice")).to_contain_text(words)


def test_a_page_opened_as_a_file_can_be_read_and_says_what_to_do(page, course_site, allowed_errors):
    allowed_errors.append("CORS|Failed to load resource")
    page.goto((course_site / LESSON).as_uri())
    expect(page.locator("#kernel-notice")).to_contain_text("cannot start from a file")
    expect(page.get_by_role("heading", name="Explain")).to_be_visible()
