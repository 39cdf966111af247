"""In real Chromium: from a file to a what-if."""

import sys

import pytest
from playwright.sync_api import expect

MARKUP = "<img src=x onerror=alert(1)>"
DROP = """([name, text]) => {
    const data = new DataTransfer();
    data.items.add(new File([text], name));
    return data;
}"""


def give(page, name, content):
    page.locator(".qt-logfile input[type=file]").set_input_files(
        {"name": name, "mimeType": "", "buffer": content}
    )


def rung(page, name):
    return page.locator(".qt-ladder").get_by_role("row", name=name).get_by_role("cell").nth(1)


def enter(lab, name, value):
    lab.locator(f'[data-name="{name}"] input[type=text]').fill(value)
    lab.page.keyboard.press("Enter")


def test_a_student_goes_from_a_file_to_a_what_if_in_lesson_14(page, light_course, truth, csv_file, workbook):
    page.goto(light_course + "14-your-own-system.ipynb")
    page.get_by_label("About 6 minutes").check()
    page.get_by_role("button", name="Lock in my answer").click()
    card = page.locator(".qt-logfile")

    real = truth(["2026-03-02 13:00", "2026-03-03 08:00"], servers=2, step=60)
    rows = real.times(lambda t: f"{t.hour}{t:%M}", before=lambda one: [f"{one.arrived:%d.%m.%Y}", MARKUP])
    text = (
        csv_file(["Mensa", "", ["Datum", MARKUP, "Ankunft", "Beginn", "Ende"], *rows], ";")
        .getvalue()
        .decode()
    )
    card.dispatch_event("drop", {"dataTransfer": page.evaluate_handle(DROP, [f"{MARKUP}.csv", text])})
    expect(card).to_contain_text("Column 'Ankunft', row 4: '1300' can be read in two ways.")
    expect(card.get_by_role("cell", name=MARKUP)).to_have_count(5)
    expect(card.locator("img")).to_have_count(0)
    card.get_by_label("The times are").select_option("the time 13:00")
    expect(card).to_contain_text("120 customers in 2 sessions")
    expect(card.get_by_role("figure").get_by_role("img")).to_have_count(10)

    lab = page.locator(".qt-lab").last
    lab.scroll_into_view_if_needed()
    expect(rung(page, "Replayed")).to_have_text(f"{real.figures()[0]:#.3g}")
    expect(rung(page, "Observed")).to_have_text(f"{real.figures()[0]:#.3g}")
    expect(lab).to_contain_text("The replay agrees with the observed waits.")
    enter(lab, "servers", "3")
    enter(lab, "service_speed", "0,5")
    expect(rung(page, "Replayed")).to_have_text(f"{real.figures(3, speed=0.5)[0]:#.3g}")

    # The challenges mark the coffee bar, whatever the student's own lab shows.
    expect(page.get_by_text("0 of 2 challenges solved")).to_be_visible()
    page.locator(".qt-challenge").first.get_by_role("button", name="Go to the lab").click()
    coffee = page.locator(".qt-lab:not(.qt-builder)").first
    enter(coffee, "servers", "2")
    expect(page.get_by_text("1 of 2 challenges solved")).to_be_visible()

    give(page, "huge.csv", b"9:00,1\n" * 1_300_000)
    expect(card).to_contain_text("“huge.csv” was not read. It is 8.7 MB, and the limit here is 8 MB.")
    expect(card).to_contain_text("120 customers")
    card.get_by_label("Service ended").select_option("none")
    expect(card).to_contain_text("Choose the columns above.")
    expect(page.locator(".qt-ladder")).to_have_count(0)

    day = [["In", "Begin", "Out"], *truth().times(lambda t: t)]
    give(page, "log.xlsx", workbook(Mon=day, Tue=day[:30]).getvalue())
    card.get_by_label("Sheet").select_option("Mon")
    expect(card).to_contain_text("60 customers in one session")
    card.get_by_role("button", name="Forget this file").click()
    expect(card).to_contain_text("Drop your log here")
    expect(page.locator(".qt-lab:not(.qt-builder)")).to_have_count(1)


@pytest.mark.parametrize("host", ["jupyterlab", "voila"])
@pytest.mark.slow
def test_a_file_at_the_limit_gets_through(
    page, servers, host, truth, csv_file, write_notebook, tmp_path, free_port, allowed_errors
):
    notebook = write_notebook(tmp_path / "mine.ipynb", ["import qteach as qt\nqt.LogLab()"])
    if host == "voila":
        allowed_errors.append("font|favicon|404")
        command = [sys.executable, "-m", "voila", notebook, "--no-browser", "--Voila.ip=127.0.0.1"]
        page.goto(servers.start([*command, f"--port={free_port()}"], r"http://127\.0\.0\.1:\d+/"))
    else:
        page.goto(servers.jupyterlab(tmp_path) + "lab/tree/mine.ipynb")
        page.get_by_text("| Idle").wait_for()
        page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
    real = truth(count=1000)
    rows = real.times(before=lambda one: ["x" * 8350])
    content = csv_file([["Remark", "In", "Begin", "Out"], *rows]).getvalue()
    assert 7.9 * 2**20 < len(content) < 8 * 2**20
    give(page, "log.csv", content)
    expect(page.locator(".qt-logfile")).to_contain_text("1,000 customers")
    page.locator(".qt-ladder").scroll_into_view_if_needed()
    expect(rung(page, "Replayed")).to_have_text(f"{real.figures()[0]:#.3g}")
