"""The question widgets in Chromium, used as a student would."""

import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

KEY = "qteach-answers:/lesson.ipynb"
SAMPLE = (Path(__file__).parent / "stored-v1.json").read_text(encoding="utf-8")
MARKUP = "<img src=x onerror=alert(1)>"

# The stored sample belongs to these questions. A lab of one slider keeps the pages light.
CHOICE = f"""
import ipywidgets, qteach as qt
choices = {{"Doubles": "Mind the spare.", "Fivefold": "From 5 to 1."}}
guess = qt.Question("Delay? {MARKUP}", choices, answer="Fivefold")
guess"""
NUMBER = 'share = qt.Question("Loss?", answer=0.05, unit="%", explain="One in twenty."); share'
SKETCH = 'curve = qt.Sketch("Draw W.", lambda rho: qt.Model.single_queue(rho, 1), x=(0, 0.9)); curve'
BENCH = """
def tell(_=None):
    status.value = f"Kernel: {sum(q.done for q in (guess, share, curve))} done"

status, cover = ipywidgets.Label(), ipywidgets.Button(description="Uncover")
cover.on_click(lambda _: [q.skip() for q in (guess, share, curve)])
for q in (guess, share, curve):
    q.observe(tell, "done")
tell()
lab = qt.BufferLab(K=10, controls=["K"], views=[], playing=False, charts="svg")
ipywidgets.VBox([lab, status, cover], layout={"height": "900px"})"""
CHALLENGE = 'qt.Challenge(lab, "Make K five.", lambda lab: lab.settings["K"] == 5, hint="Count down.")'
ENDING = 'The end.\n\n<nav class="qteach-nav">\n\n[Next](lesson.ipynb)\n\n</nav>'
CELLS = [("markdown", "# Delay"), CHOICE, ("markdown", "A spoiler."), NUMBER, SKETCH, BENCH, CHALLENGE]
CELLS += ["qt.Answers()", ("markdown", ENDING)]

# Notes whether the spoiler could be seen in any frame.
WATCH_SPOILER = """(function look() {
  const text = [...document.querySelectorAll(".qteach-prose p")].find((p) => p.textContent === "A spoiler.");
  window.spoiled ||= text?.checkVisibility({ visibilityProperty: true, opacityProperty: true });
  requestAnimationFrame(look);
})()"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory, write_notebook):
    return write_notebook(tmp_path_factory.mktemp("lesson") / "lesson.ipynb", CELLS).parent


@pytest.fixture(scope="module")
def site(module_servers, folder):
    return module_servers.serve(folder)


def visit(page, site, stored=None):
    if stored is not None:
        page.add_init_script(f"if (location.port) localStorage[{KEY!r}] ??= {json.dumps(stored)}")
    page.goto(f"{site}lesson.ipynb")
    expect(page.locator(".qt-card")).to_have_count(5)
    expect(page.locator(".qteach-loading")).to_have_count(0)


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def stored(page, key=KEY):
    return page.evaluate("key => localStorage.getItem(key)", key)


def entries(page):
    return list(json.loads(stored(page))["answers"].values())


def hand_in(page, tmp_path):
    """The downloaded file, open in a new tab."""
    with page.expect_download() as download:
        press(page, "Download my answers")
    download.value.save_as(tmp_path / "answers.html")
    tab = page.context.new_page()
    tab.goto((tmp_path / "answers.html").as_uri())
    return tab


@pytest.mark.with_motion
def test_a_student_works_the_lesson_and_hands_it_in_after_the_kernel_dies(
    page, site, tmp_path, allowed_errors
):
    page.add_init_script(WATCH_SPOILER)
    others = site.program.kernels()
    visit(page, site)
    expect(page.get_by_role("link", name="Next")).to_be_visible()
    expect(page.get_by_text("The end.")).to_be_hidden()
    press(page, "Lock in my answer")
    expect(page.get_by_text("Choose one first.")).to_be_visible()
    assert not page.evaluate("window.spoiled")
    assert "From 5 to 1" not in page.content()

    page.get_by_label("Doubles").check()
    press(page, "Lock in my answer")
    expect(page.get_by_text("Not quite. Mind the spare.")).to_be_visible()
    expect(page.get_by_label("Fivefold")).to_be_disabled()
    expect(page.get_by_text("A spoiler.")).to_be_visible()

    box = page.get_by_role("textbox", name="Your answer")
    box.fill("1,000")
    box.press("Enter")
    expect(page.get_by_text("can be read in two ways")).to_be_visible()
    assert len(entries(page)) == 1
    box.fill("1/20")
    expect(page.get_by_text("read as 5 %")).to_be_visible()
    box.press("Enter")
    expect(page.get_by_text("Right. You said 5 %.")).to_be_visible()

    pad = page.get_by_role("application")
    pad.click()
    press(page, "Lock in my sketch")
    expect(page.get_by_text("all the way across")).to_be_visible()
    expect(page.locator("[data-role=theory]")).to_have_count(0)
    area = pad.bounding_box()
    page.mouse.move(area["x"] + 5, area["y"] + area["height"] - 5)
    page.mouse.down()
    page.mouse.move(area["x"] + area["width"] + 50, area["y"] + 5, steps=8)
    page.mouse.up()
    press(page, "Lock in my sketch")
    expect(page.locator("[data-role=simulation] circle")).to_have_count(10)
    points = entries(page)[2]["points"]
    assert (points[0], points[-1]) == ([0, 0], [0.9, 10])
    assert [y for _, y in points] == sorted(y for _, y in points)
    expect(page.get_by_text("Kernel: 3 done")).to_be_visible()

    press(page, "Hint")
    expect(page.get_by_text("Hint: Count down.")).to_be_visible()
    press(page, "Go to the lab")
    room = page.get_by_role("slider", name="Room K")
    expect(room).to_be_focused()
    page.clock.install()
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 5)
    for value, state in [("5", "Hold it there"), ("4", "Not met yet")]:  # passing through is not enough
        room.fill(value)
        expect(page.locator(".qt-goal")).to_contain_text(state)
    page.clock.run_for(1000)
    page.clock.resume()
    assert entries(page)[3]["status"] == "hinted"
    room.fill("5")
    expect(page.locator(".qt-banner")).to_contain_text("Solved: Make K five.")
    room.fill("6")
    press(page, "Show the challenge")
    expect(page.locator(".qt-celebrate")).to_contain_text("Solved with K = 5.")

    allowed_errors.append("api/kernels|[Kk]ernel")
    (kernel,) = set(site.program.kernels()) - set(others)
    kernel.kill()
    page.get_by_label("Your name").fill(MARKUP)
    tab = hand_in(page, tmp_path)
    for text in [
        f"Delay? {MARKUP}",
        f"{MARKUP},",
        "Doubles",
        "1/20",
        "Solved, with the hint",
        "K = 5",
        "3 of 3",
    ]:
        expect(tab.locator("body")).to_contain_text(text)
    expect(tab.locator("[data-label='your sketch']")).to_be_visible()
    expect(tab.locator("img, script")).to_have_count(0)
    tab.close()

    visit(page, site)
    for text in ["Mind the spare.", "You said 5 %.", "Kernel: 3 done", "Solved with K = 5.", "The end."]:
        expect(page.get_by_text(text)).to_be_visible()


def test_version_1_is_restored_and_starting_over_erases_this_lesson_alone(page, site, tmp_path):
    record = json.loads(SAMPLE)
    choice, number, *_ = record["answers"]
    record["answers"][choice]["feedback"] = "Older wording."
    record["answers"]["before an edit"] = record["answers"].pop(number)
    record["answers"]["damaged"] = {"kind": "sketch", "text": "Draw.", "status": "answered", "points": 3}
    visit(page, site, json.dumps(record))
    expect(page.get_by_text("Mind the spare.")).to_be_visible()
    expect(page.get_by_role("textbox", name="Your answer")).to_be_empty()
    press(page, "Skip")
    expect(page.locator("[data-label='your sketch']")).to_be_visible()
    expect(page.locator("[data-role=simulation] circle")).to_have_count(10)
    expect(page.get_by_text("Solved with K = 5.")).to_be_visible()
    expect(page.get_by_label("Your name")).to_have_value(record["name"])
    assert json.loads(stored(page))["answers"]["damaged"] == record["answers"]["damaged"]
    tab = hand_in(page, tmp_path)
    expect(tab.locator("h2:text('Earlier answers') ~ section")).to_contain_text("1/20")
    tab.close()

    page.evaluate("localStorage.setItem('qteach-answers:/other.ipynb', 'kept')")
    press(page, "Start over")
    press(page, "Keep them")
    assert entries(page)
    press(page, "Start over")
    press(page, "Erase")
    expect(page.get_by_text("Kernel: 0 done")).to_be_attached()
    expect(page.get_by_text("A spoiler.")).to_be_hidden()
    expect(page.get_by_label("Doubles")).not_to_be_checked()
    assert (entries(page), stored(page, "qteach-answers:/other.ipynb")) == ([], "kept")


@pytest.mark.parametrize("where", ["this tab", "another tab"])
def test_a_mark_that_comes_after_starting_over_is_not_stored(page, site, slow_line, where):
    line = slow_line(page)
    visit(page, site)
    eraser = page
    if where == "another tab":
        eraser = page.context.new_page()
        visit(eraser, site)
    page.get_by_label("Doubles").check()
    with line.hold_from("Mind the spare."):
        press(page, "Lock in my answer")
    # The button is held back with the rest of the lesson, since the first question is open.
    eraser.locator(".qt-answers button", has_text="Erase").dispatch_event("click")
    page.wait_for_function("key => !localStorage[key].includes('locked')", arg=KEY)
    line.release()
    expect(page.get_by_label("Doubles")).not_to_be_checked()
    press(page.locator(".qt-question").first, "Skip")
    expect(page.get_by_text("Kernel: 1 done")).to_be_attached()
    assert [entry["status"] for entry in entries(page)] == ["skipped"]


@pytest.mark.parametrize("foreign", ['{"version": 2, "answers": {}}', '{"version": 1, "answ'])
def test_stored_data_that_cannot_be_read_is_left_alone(page, site, foreign):
    visit(page, site, foreign)
    press(page, "Skip all questions")
    expect(page.get_by_text("The end.")).to_be_visible()
    assert len(json.loads(stored(page, f"{KEY}#1"))["answers"]) == 3
    press(page, "Start over")
    press(page, "Erase")
    assert stored(page) == foreign


def test_on_a_phone_with_no_storage_a_student_skips_then_draws_by_touch(new_page, site, tmp_path):
    page = new_page(
        viewport={"width": 390, "height": 800}, has_touch=True, is_mobile=True, color_scheme="dark"
    )
    page.add_init_script("""for (const name of ["getItem", "setItem"]) {
      const real = Storage.prototype[name];
      Storage.prototype[name] = function (key, value) {
        if (key.startsWith("qteach")) throw new DOMException("Denied", "SecurityError");
        return real.call(this, key, value);
      };
    }""")
    visit(page, site)
    press(page, "Skip all questions")
    prompt = page.get_by_role("alert").filter(has_text="cannot keep your answers")
    expect(prompt).to_be_in_viewport()
    with page.expect_download():
        press(prompt, "Download now")
    press(prompt, "Close")
    assert "From 5 to 1" not in page.content()
    press(page.locator(".qt-question").first, "Show the answer")
    expect(page.get_by_text("From 5 to 1.")).to_be_visible()

    page.get_by_role("application").scroll_into_view_if_needed()
    area = page.get_by_role("application").bounding_box()
    finger = page.context.new_cdp_session(page)
    for step in range(7):
        place = {"x": area["x"] + 40 + 45 * step, "y": area["y"] + 250 - 30 * step}
        finger.send(
            "Input.dispatchTouchEvent",
            {"type": "touchMove" if step else "touchStart", "touchPoints": [place]},
        )
    finger.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    press(page, "Lock in my sketch")
    expect(page.locator("[data-role=theory]")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    expect(hand_in(page, tmp_path).get_by_text("Drawn, after skipping ahead")).to_be_visible()


@pytest.mark.slow
def test_jupyterlab_by_keyboard(page, jupyterlab, folder):
    # The first release kept JupyterLab's answers under the notebook's path on the disk.
    earlier = json.dumps(f"qteach-answers:{folder / 'lesson.ipynb'}")
    record = json.dumps(json.dumps({"version": 1, "name": "Ada", "answers": {}}))
    page.add_init_script(f"if (location.port) localStorage[{earlier}] = {record}")
    page.goto(f"{jupyterlab(folder)}lab/tree/lesson.ipynb")
    page.wait_for_function(
        "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"
    )
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
    expect(page.locator(".qt-card")).to_have_count(5)

    page.get_by_label("Doubles").press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Right. From 5 to 1.")).to_be_visible()
    page.get_by_role("application").focus()
    for key in ["ArrowUp", "ArrowRight", "PageUp", "End", "Shift+ArrowDown", "Enter"]:
        page.keyboard.press(key)
    expect(page.locator("[data-role=theory]")).to_be_visible()
    press(page, "Uncover")
    # JupyterLab 4.3 hides the cells that are out of view.
    page.evaluate("cell => jupyterapp.shell.currentWidget.content.scrollToItem(cell)", CELLS.index(NUMBER))
    expect(page.get_by_text("Skipped. You can still answer.").last).to_be_visible()

    (key,) = [key for key in page.evaluate("Object.keys(localStorage)") if key.startswith("qteach-answers:")]
    assert key == KEY and json.loads(stored(page))["name"] == "Ada"
    _, sketch, skipped = json.loads(stored(page, key))["answers"].values()
    assert (sketch["points"], skipped["status"]) == ([[0, 0.5], [0.09, 3], [0.9, 2.9]], "skipped")
