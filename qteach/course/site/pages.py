"""A site's pages: one for each notebook, and listings."""

import posixpath
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import quote

from ..notebooks.sources import Cell, Notebook, PublicCourse
from ..pages.page import TEMPLATES, Block, Page
from .prose import Prose

_LONG_TEXTS = ("_esm", "_css")  # Each kind of card has one of each, however many cards there are.

Outputs = list[dict[str, Any]]  # As browser/rehearsal.py gives them.


@dataclass
class BuiltLesson:
    """A notebook, with what the build has made of each of its cells, by their numbers."""

    notebook: Notebook
    prose: dict[int, Prose] = field(default_factory=dict)
    outputs: dict[int, Outputs] = field(default_factory=dict)


@dataclass(frozen=True)
class SiteLayout:
    """Where things are, from the site's root. `packs` gives each one's length in bytes."""

    course: PublicCourse
    static: str
    packs: dict[str, int]

    def page(self, path: PurePosixPath, title: str) -> Page:
        """The page at `path`, with addresses that are relative to it."""
        indexes = {one.path.parent for one in self.course.notebooks if one.path.name == "index.ipynb"}
        contents = next((folder for folder in path.parents if folder in indexes), PurePosixPath())
        return Page(title, _address(self.static, path), _address(str(contents / "index.html"), path), "site")


def _address(target: str, page: PurePosixPath) -> str:
    return quote(posixpath.relpath(f"/{target}", f"/{page.parent}"))


def lesson_page(lesson: BuiltLesson, layout: SiteLayout) -> str:
    """All that can be shown before Python has started, and what static/site.js needs to start it."""
    notebook = lesson.notebook
    texts: list[str] = []
    plan = {
        "lesson": str(notebook.path),
        "packs": [
            {"url": _address(name, notebook.page), "size": size} for name, size in layout.packs.items()
        ],
        "early": {cell: [_shortened(one, texts) for one in shown] for cell, shown in lesson.outputs.items()},
        "texts": texts,
    }
    return TEMPLATES.get_template("site.html.j2").render(
        page=layout.page(notebook.page, notebook.title),
        blocks=_blocks(lesson),
        plan=plan if notebook.code else None,
    )


def _shortened(output: dict[str, Any], texts: list[str]) -> dict[str, Any]:
    """With its place in `texts` for each long text."""
    if output["kind"] != "card":
        return output
    state = dict(output["state"])
    for name in _LONG_TEXTS:
        if state[name] not in texts:
            texts.append(state[name])
        state[name] = texts.index(state[name])
    return output | {"state": state}


def _blocks(lesson: BuiltLesson) -> list[Block]:
    cells = list(lesson.notebook.cells)
    # A notebook ends with its cell to change and run, but a page ends with its links to other lessons.
    closing: list[Cell] = []
    while cells and cells[-1].kind == "editable":
        closing.insert(0, cells.pop())
    navigation = ""
    if closing and cells and cells[-1].kind == "prose":
        navigation = lesson.prose[cells[-1].number].take_navigation()
    blocks = []
    for cell in cells + closing:
        if cell.kind == "prose":
            blocks.append(Block("prose", str(lesson.prose[cell.number].soup)))
        elif cell.kind == "editable":
            blocks.append(Block("editable", cell.source, cell.number))
        else:
            is_wide = any(output["kind"] in ("card", "widget") for output in lesson.outputs[cell.number])
            blocks.append(Block("place", cell=cell.number, is_wide=is_wide))
    if navigation:
        blocks.append(Block("prose", navigation))
    return blocks


def listing_pages(layout: SiteLayout) -> dict[str, str]:
    """An index.html for each folder of notebooks that has no index.ipynb, and for the root."""
    notebooks = layout.course.notebooks
    pages = {}
    for folder in sorted({folder for one in notebooks for folder in one.path.parents}):
        path = folder / "index.html"
        if not any(one.page == path for one in notebooks):
            within = [one for one in notebooks if one.path.is_relative_to(folder)]
            entries = [(str(one.page.relative_to(folder)), one.title) for one in within]
            template = TEMPLATES.get_template("notice.html.j2")
            pages[str(path)] = template.render(
                page=layout.page(path, "Lessons"), kind="listing", entries=entries
            )
    return pages
