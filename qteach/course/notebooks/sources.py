"""Reads a folder of notebooks, and chooses what of it goes on the site. All of that is public."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Literal

import nbformat

from ..refusal import Refusal
from . import folders, keys, reading
from .references import course_files, references

# Tags of cells.
EDITABLE = "skip-execution"
LEFT_OUT = "skip-site"
_READABLE = folders.DOWNLOADS - {".pdf"}


@dataclass(frozen=True)
class Cell:
    """`number` counts all the notebook's cells from 0."""

    number: int
    kind: Literal["prose", "code", "editable"]
    source: str
    attachments: dict[str, dict[str, str]]


@dataclass(frozen=True)
class Notebook:
    """What students may receive of a notebook."""

    path: PurePosixPath  # Within the folder.
    title: str
    cells: list[Cell]

    @property
    def page(self) -> PurePosixPath:
        """Its place on a site."""
        return self.path.with_suffix(".html")

    @property
    def code(self) -> list[Cell]:
        """The cells that are not prose."""
        return [cell for cell in self.cells if cell.kind != "prose"]


@dataclass(frozen=True)
class PublicCourse:
    """`assets` are pictures and data, and `modules` the Python files that the notebooks import.

    `held_back` names the files that a teacher might expect there: those in a data folder, or in a key.
    """

    notebooks: list[Notebook]
    assets: dict[str, bytes]
    modules: dict[str, bytes]
    held_back: list[str]

    def files_for_python(self) -> dict[str, bytes]:
        """By their paths in the browser: see browser/kernel.py."""
        data = {name: content for name, content in self.assets.items() if _is_readable(name)}
        cells = {str(one.path): {cell.number: cell.source for cell in one.code} for one in self.notebooks}
        files = {f"/course/{name}": content for name, content in (data | self.modules).items()}
        return files | {"/lessons/cells.json": json.dumps(cells).encode()}


def _is_readable(name: str) -> bool:
    return PurePosixPath(name).suffix.lower() in _READABLE


def read(root: Path) -> PublicCourse:
    """The notebooks under `root`, and the files that they use."""
    paths = {name: path for name, path in course_files(root).items() if name.suffix == ".ipynb"}
    if not paths:
        raise Refusal(f"there are no notebooks in {root}")
    return gather(root, {name: reading.read_for_students(path, name) for name, path in paths.items()})


def gather(
    root: Path, originals: Mapping[PurePosixPath, nbformat.NotebookNode], keep_all: bool = False
) -> PublicCourse:
    """These notebooks without their keys, and the files under `root` that they use.

    `keep_all` keeps the cells that are tagged to stay off the site.
    """
    files = course_files(root)
    chosen = [
        Notebook(name, folders.title(original, name.stem), list(_cells(original, keep_all)))
        for name, original in originals.items()
    ]
    used: dict[PurePosixPath, bytes] = {}
    named: set[PurePosixPath] = set()
    expected: set[PurePosixPath] = set()
    for notebook in chosen:
        folder = notebook.path.parent
        cells = originals[notebook.path].cells
        public = references(root, files, folder, [cells[cell.number] for cell in notebook.cells])
        _refuse_keys(notebook, public.modules)
        used |= public.modules
        named |= public.assets

        expected |= references(root, files, folder, [cell for cell in cells if keys.is_key(cell)]).assets
        data = {name for name in files if name.is_relative_to(folder / "data")}
        expected |= {name for name in data if folders.is_asset(root, files[name])}
    assets = {str(name): path.read_bytes() for name, path in files.items() if name in named}
    for address in map(str, [*assets, *originals]):
        if address != (legible := address.encode(errors="replace").decode()):
            raise Refusal(f"the name of {legible} is not in UTF-8; rename it")
    sources = {str(name): source for name, source in used.items()}
    return PublicCourse(chosen, assets, sources, held_back=sorted(map(str, expected - named)))


def _refuse_keys(notebook: Notebook, imported: dict[PurePosixPath, bytes]) -> None:
    sources = {name: source.decode(errors="replace") for name, source in imported.items()}
    if keys.is_sheet([*sources.values(), *(cell.source for cell in notebook.code)]):
        for name in (name for name, source in sources.items() if keys.gives_a_key(source)):
            raise Refusal(
                f"{name} calls .key(), and students would receive it with {notebook.path}; "
                f'import it only in a cell tagged "{keys.KEY}"'
            )


def _cells(notebook: nbformat.NotebookNode, keep_all: bool) -> Iterator[Cell]:
    for number, cell in enumerate(notebook.cells):
        tags = cell.metadata.get("tags") or []
        if keys.is_key(cell) or (LEFT_OUT in tags and not keep_all):
            continue
        if cell.cell_type == "markdown":
            yield Cell(number, "prose", cell.source, cell.get("attachments", {}))
        elif cell.cell_type == "code" and EDITABLE in tags:
            yield Cell(number, "editable", cell.source, {})
        elif cell.cell_type == "code" and cell.source.strip():
            yield Cell(number, "code", cell.source, {})
