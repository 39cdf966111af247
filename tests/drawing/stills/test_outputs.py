"""What stands in for widgets where they cannot run: in nbconvert, on GitHub and on paper."""

import sys
from types import SimpleNamespace

import nbformat
import pytest
from nbclient import NotebookClient
from nbconvert import MarkdownExporter
from nbconvert.filters import clean_html

import qteach as qt

expect = pytest.importorskip("playwright.sync_api").expect

CELLS = [
    "import sys\nimport qteach as qt\nlab = qt.BufferLab(views=['loss-load', 'trace'])\nlab",
    "qt.Challenge(lab, 'Lose less.', lambda lab: lab.K > 20, hint='SECRET', solution={'K': 4242})",
    "qt.Question('Which?', {'this': 'SECRET', 'that': 'SECRET'}, answer='that', explain='SECRET')",
    "q = qt.Question('How long?', answer=4242, unit='s', mistakes={1: 'SECRET'})\nq",
    "qt.Sketch('Draw it.', lambda rho: qt.Model.single_queue(rho, 1), x=(0, 0.9), explain='SECRET')",
    "qt.MM1Lab(after=q)",
    "qt.Sandbox()",
    "qt.Answers()",
]
LOADED = "print('matplotlib', 'matplotlib' in sys.modules)"


def test_nbconvert_shows_a_picture_and_the_prompts_but_no_answer(tmp_path, write_notebook):
    notebook = nbformat.read(write_notebook(tmp_path / "lesson.ipynb", CELLS), as_version=4)
    NotebookClient(notebook).execute()
    text, resources = MarkdownExporter(exclude_input=True).from_notebook_node(notebook)
    assert len(resources["outputs"]) == 1  # The covered lab has none.
    for words in [
        "Challenge: Lose less.",
        "○ this",
        "○ that",
        "How long?",
        "Draw it.",
        "prediction",
        "M/M/1",
    ]:
        assert words in text
    assert not any(words in text for words in ["SECRET", "4242", "object at", "children="])


@pytest.mark.slow
def test_a_page_never_draws_the_picture(page, servers, tmp_path, write_notebook, free_port):
    path = write_notebook(tmp_path / "lesson.ipynb", [CELLS[0], LOADED])
    voila = [
        sys.executable,
        "-m",
        "voila",
        path,
        "--no-browser",
        "--Voila.ip=127.0.0.1",
        f"--port={free_port()}",
    ]
    for url in (servers.serve(tmp_path) + path.name, servers.start(voila, r"http://127\.0\.0\.1:\d+/")):
        sent = page.request.get(url).text()
        assert "matplotlib False" in sent and "image/png" not in sent.split("<body")[1]


@pytest.mark.slow
def test_on_paper_charts_keep_their_titles_and_buttons_go(new_page, serve, tmp_path, write_notebook):
    write_notebook(tmp_path / "lesson.ipynb", CELLS[:3])
    page = new_page(color_scheme="dark")
    page.goto(serve(tmp_path) + "lesson.ipynb")
    expect(page.locator(".qt-chart path.line[d]").first).to_be_attached()
    expect(page.get_by_role("button", name="Lock in my answer")).to_be_visible()
    page.emulate_media(media="print")
    expect(page.get_by_role("button")).to_have_count(0)
    expect(page.get_by_role("slider")).to_have_count(0)
    expect(page.get_by_role("textbox", name="Room K")).to_have_value("10")
    panel = page.get_by_role("region", name="Blocking against load")
    expect(panel).to_have_css("break-inside", "avoid")
    expect(panel.get_by_role("heading")).to_have_css("color", "rgb(31, 35, 40)")
    expect(panel.locator(".bqplot")).to_be_visible()


def test_a_sanitised_export_prints_no_markup_of_the_checks(monkeypatch):
    monkeypatch.setattr("qteach.widgets.checks.run_checks", lambda seed: [])
    checks = qt.Checks()
    checks.results = [SimpleNamespace(name="A", method="B", measured=1, expected=1, tolerance=0, passed=True)]
    assert "&lt;" not in clean_html(checks._repr_html_())
