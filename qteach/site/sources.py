"""Reads a folder of notebooks, and chooses what of it goes on the site. All of that is public."""

import ast
import json
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Literal

import nbformat

from ..serving import course
from ..serving.options import Refusal
from .writing import RECORD

EDITABLE, LEFT_OUT = "skip-execution", "skip-site"  # Tags of cells.
_READABLE = course.DOWNLOADS - {".pdf"}


@dataclass(frozen=True)
class Cell:
    """`number` counts all the notebook's cells from 0."""

    number: int
    kind: Literal["prose", "code", "editable"]
    source: str
    attachments: dict[str, dict[str, str]]


@dataclass(frozen=True)
class Notebook:
    path: PurePosixPath  # Within the folder.
    title: str
    cells: list[Cell]

    @property
    def page(self) -> PurePosixPath:
        return self.path.with_suffix(".html")

    @property
    def code(self) -> list[Cell]:
        return [cell for cell in self.cells if cell.kind != "prose"]


@dataclass(frozen=True)
class Course:
    """`assets` are pictures and data, and `modules` the Python files that the notebooks import."""

    notebooks: list[Notebook]
    assets: dict[str, bytes]
    modules: dict[str, bytes]

    def files_for_python(self) -> dict[str, bytes]:
        """By their paths in the browser: see browser/kernel.py."""
        data = {name: content for name, content in self.assets.items() if _is_readable(name)}
        cells = {str(one.path): {cell.number: cell.source for cell in one.code} for one in self.notebooks}
        files = {f"/course/{name}": content for name, content in (data | self.modules).items()}
        return files | {"/lessons/cells.json": json.dumps(cells).encode()}


def _is_readable(name: str) -> bool:
    return PurePosixPath(name).suffix.lower() in _READABLE


def read(root: Path) -> Course:
    """What a served course would show of `root`, leaving out any site that was built inside it."""
    found = list(course.files(root))
    sites = [folder for folder in {name.parent for name in found} if (root / folder / RECORD).exists()]
    notebooks, assets, sources = [], {}, {}
    for name in found:
        path = course.locate(root, name.as_posix())
        if path is None or any(name.is_relative_to(site) for site in sites):
            continue
        if name.suffix == ".ipynb":
            notebooks.append(_notebook(path, PurePosixPath(name.as_posix())))
        elif name.suffix == ".py":
            sources[PurePosixPath(name.as_posix())] = path
        elif course.is_asset(root, path):
            assets[name.as_posix()] = path.read_bytes()
    if not notebooks:
        raise Refusal(f"there are no notebooks in {root}")
    modules = {str(name): sources[name].read_bytes() for one in notebooks for name in _imported(one, sources)}
    return Course(notebooks, assets, modules)


def _notebook(path: Path, name: PurePosixPath) -> Notebook:
    try:
        with warnings.catch_warnings(action="ignore"):  # Of such slips as a cell without an id.
            notebook = nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
        return Notebook(name, course.title(notebook, name.stem), list(_cells(notebook)))
    except Exception as error:  # nbformat has no one error for a file that is not a notebook
        cause = str(error).partition("\n")[0][:100]
        raise Refusal(f"{name} cannot be read as a notebook ({cause})") from error


def _cells(notebook: nbformat.NotebookNode) -> Iterator[Cell]:
    for number, cell in enumerate(notebook.cells):
        tags = cell.metadata.get("tags", [])
        if LEFT_OUT in tags:
            continue
        if cell.cell_type == "markdown":
            yield Cell(number, "prose", cell.source, cell.get("attachments", {}))
        elif cell.cell_type == "code" and EDITABLE in tags:
            yield Cell(number, "editable", cell.source, {})
        elif cell.cell_type == "code" and cell.source.strip():
            yield Cell(number, "code", cell.source, {})


def _imported(notebook: Notebook, sources: dict[PurePosixPath, Path]) -> list[PurePosixPath]:
    """The modules and packages beside a notebook that it imports, directly or not. No others go out."""
    found: list[PurePosixPath] = []
    texts: list[str | bytes] = [cell.source for cell in notebook.code]
    for text in texts:
        for package in _packages_in(text):
            stem = notebook.path.parent / package
            own = [name for name in sources if name == stem.with_suffix(".py") or name.is_relative_to(stem)]
            texts += [sources[name].read_bytes() for name in own if name not in found]
            found += own
    return found


def _packages_in(source: str | bytes) -> Iterator[str]:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source)
    except (SyntaxError, ValueError):  # The rehearsal reports it.
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module.partition(".")[0]
