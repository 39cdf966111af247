"""The README and the docs: their examples run, their links lead somewhere, and the reference is whole."""

import inspect
import re
import runpy
from pathlib import Path

import pytest

import qteach as qt

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(DOCS.rglob("*.md"))]


def read(page):
    return page.read_text(encoding="utf-8")


def name_of(page):
    return page.relative_to(ROOT).as_posix()


REFERENCE = read(DOCS / "reference/names.md") + read(DOCS / "reference/theory.md")


def examples(page):
    """The JupyterHub settings in the page on hosting are run by the tests of publishing."""
    blocks = re.findall(r"^```python\n(.*?)^```", read(page), re.DOTALL | re.MULTILINE)
    return [block for block in blocks if not block.startswith("c.")]


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=name_of)
def test_the_examples_run_from_top_to_bottom(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "example"}
    for number, block in enumerate(examples(page), 1):
        exec(compile(block, f"{name_of(page)}, example {number}", "exec"), namespace)


def test_the_cells_of_your_own_lab_bear_being_run_again():
    namespace, cells = {}, examples(DOCS / "manual/own-lab.md")
    for cell in [*(cell for cell in cells for _ in range(2)), *reversed(cells)]:
        exec(cell, namespace)
    theory = namespace["theory"]
    assert (round(100 * theory.blocking, 2), round(60 * theory.W, 1)) == (3.71, 43.8)
    salon = namespace["salon"]
    assert "Markov chain" in qt.predict(salon).note
    salon.set("barber", service=qt.Gamma(mean=0.25, scv=0.3))
    assert not qt.predict(salon).exact


def test_the_cell_that_adds_a_mark_adds_it_once():
    namespace, (lab, budget, *_) = {}, examples(DOCS / "manual/own-chart.md")
    for cell in (lab, budget, budget):
        exec(cell, namespace)
    assert [mark.labels for mark in namespace["lab"].figures["cost"].marks].count(["budget"]) == 1


def prose(page):
    return re.sub(r"```.*?```", "", read(page), flags=re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    """The file and the anchor of each link within the repository."""
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", re.sub(r"`[^`\n]*`", "", prose(page))):
        path, _, anchor = link.partition("#")
        yield (page.parent / path if path else page).resolve(), anchor


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_to_files_and_headings(page):
    for target, anchor in links(page):
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{target}#{anchor}"


def test_the_index_lists_every_page():
    assert {target for target, _ in links(DOCS / "README.md")} >= set(DOCS.resolve().glob("*/*.md"))


def test_every_picture_is_shown():
    shown = {target for page in PAGES for target, _ in links(page)}
    assert set(DOCS.resolve().glob("pictures/*")) <= shown


def test_the_pages_that_the_source_names_exist():
    missing = [
        f"{name_of(file)}: {page}"
        for folder in ("qteach", "benchmarks", "lessons", ".github")
        for file in (ROOT / folder).rglob("*")
        if file.suffix in (".py", ".js", ".css", ".j2", ".ipynb", ".yml")
        for page in re.findall(r"\bdocs/[\w/-]+\.md", read(file))
        if not (ROOT / page).exists()
    ]
    assert not missing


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


def documented_columns(heading):
    """The names in the first column of that section's table. `*_low` stands for one of each figure."""
    section = read(DOCS / "reference/tables.md").partition(f"## {heading}\n")[2].partition("\n## ")[0]
    names = re.findall(r"`(.+?)`", " ".join(re.findall(r"^\|(.+?)\|", section, re.MULTILINE)))
    plain = [name for name in names if not name.startswith("*")]
    endings = [name[1:] for name in names if name.startswith("*")]
    return {*plain, *(name + ending for name in plain if name != "value" for ending in endings)}


def test_the_tables_have_the_documented_columns():
    model = qt.Model()
    model.generator("arrivals", rate=1)
    model.router("router")
    model.queue("BRANCH", patience=qt.Exponential(mean=1))
    model.server("server", rate=2)
    model.connect("arrivals", "router", "BRANCH", "server")
    day = qt.simulate(model, horizon=10, replications=5, seed=1)
    sim = qt.Simulation(model, seed=1, record=True)
    sim.run(until=10)
    tables = {
        "`Result.to_frame()`": day.to_frame(),
        "`Sweep.to_frame()`": qt.sweep(lambda _: model, [1], customers=100, seed=1).to_frame(),
        "`Result.over_time(interval)`": day.over_time(5),
        "`Simulation.records()`": sim.records(),
        "A router's history": sim["router"].over_time(),
    }
    assert list(tables) == re.findall(r"^## (.*)", read(DOCS / "reference/tables.md"), re.MULTILINE)
    for heading, table in tables.items():
        assert set(table.columns) == documented_columns(heading), heading


def test_every_to_frame_is_documented():
    sources = "".join(read(file) for file in (ROOT / "qteach").rglob("*.py"))
    assert sources.count("def to_frame(") == read(DOCS / "reference/tables.md").count(".to_frame()`\n")


def test_the_tables_of_components_are_those_of_the_declarations():
    written = runpy.run_path(str(DOCS / "components.py"))["page"]()
    assert read(DOCS / "reference/components.md") == written, "Run python docs/components.py"
