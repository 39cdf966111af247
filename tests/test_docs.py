"""The README and the docs: their examples run, their links lead somewhere, and the reference is whole."""

import inspect
import re
from pathlib import Path

import pytest

import qteach as qt

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
REFERENCE = (ROOT / "docs/reference.md").read_text(encoding="utf-8")


def examples(page):
    """The JupyterHub settings in the publishing page are run by the tests of publishing."""
    blocks = re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)
    return [block for block in blocks if not block.startswith("c.")]


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_the_examples_run_from_top_to_bottom(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "example"}
    for number, block in enumerate(examples(page), 1):
        exec(compile(block, f"{page.name}, example {number}", "exec"), namespace)


def test_the_guides_cells_bear_being_run_twice(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace, cells = {}, examples(ROOT / "docs/guide.md")[:-1]  # The last only draws, and takes long.
    for cell in [*(cell for cell in cells for _ in range(2)), *reversed(cells[3:-3]), cells[-2]]:
        exec(cell, namespace)
    assert [mark.labels for mark in namespace["lab"].figures["cost"].marks].count(["budget"]) == 1


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors(target)), link


def test_the_reference_lists_exactly_the_public_names():
    public = {*qt.__all__, *(f"theory.{name}" for name in qt.theory.__all__)} - {"theory"}
    assert set(re.findall(r"^\| `qt\.([\w.]+)\(", REFERENCE, re.MULTILINE)) == public


@pytest.mark.parametrize(
    ("name", "listed"), re.findall(r"^\| `qt\.([\w.]+)\((.+)\)`", REFERENCE, re.MULTILINE)
)
def test_the_arguments_in_the_reference_exist(name, listed):
    thing = eval(f"qt.{name}")
    parameters = inspect.signature(thing.__init__ if inspect.isclass(thing) else thing).parameters
    assert {argument.split("=")[0] for argument in listed.split(", ")} <= parameters.keys()
