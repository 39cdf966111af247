"""Reads a folder of notebooks, and chooses what of it goes on the site. All of that is public."""

import json
import posixpath
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Literal
from urllib.parse import unquote

import nbformat

from ..serving import course, keys, notebooks
from ..serving.options import Refusal
from . import modules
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
    """The notebooks under `root`, and the files that they use."""
    paths = {name: path for name, path in _public_files(root).items() if name.suffix == ".ipynb"}
    if not paths:
        raise Refusal(f"there are no notebooks in {root}")
    return gather(root, [as_notebook(notebooks.read_for_students(paths[name], name), name) for name in paths])


def gather(root: Path, chosen: list[Notebook]) -> Course:
    """These notebooks, and the files under `root` that they use."""
    files = _public_files(root)
    used: dict[PurePosixPath, bytes] = {}
    assets: dict[str, bytes] = {}
    allowed = [name for name, path in files.items() if course.is_asset(root, path)]
    for notebook in chosen:
        imported = modules.imported((cell.source for cell in notebook.code), notebook.path.parent, files)
        _refuse_keys(notebook, imported)
        used |= imported
        for name in _within_reach(notebook, imported.values(), allowed):
            if str(name) not in assets:
                assets[str(name)] = files[name].read_bytes()
    for address in map(str, [*assets, *(notebook.path for notebook in chosen)]):
        if address != (legible := address.encode(errors="replace").decode()):
            raise Refusal(f"the name of {legible} is not in UTF-8; rename it")
    return Course(chosen, assets, {str(name): source for name, source in used.items()})


def _refuse_keys(notebook: Notebook, imported: dict[PurePosixPath, bytes]) -> None:
    sources = {name: source.decode(errors="replace") for name, source in imported.items()}
    if keys.is_sheet([*sources.values(), *(cell.source for cell in notebook.code)]):
        for name in (name for name, source in sources.items() if keys.gives_a_key(source)):
            raise Refusal(
                f"{name} calls .key(), and students would receive it with {notebook.path}; "
                f'import it only in a cell tagged "{keys.KEY}"'
            )


def _within_reach(
    notebook: Notebook, imported: Iterable[bytes], names: list[PurePosixPath]
) -> Iterator[PurePosixPath]:
    """Those that it names, and all in a data folder beside or above it, since it may compute a name."""
    texts = [cell.source for cell in notebook.cells] + [one.decode(errors="replace") for one in imported]
    written = unquote("\n".join(texts))
    folder = f"/{notebook.path.parent}"
    data_folders = {above / "data" for above in notebook.path.parents}
    for name in names:
        if data_folders & set(name.parents) or posixpath.relpath(f"/{name}", folder) in written:
            yield name


def _public_files(root: Path) -> dict[PurePosixPath, Path]:
    """Without what is hidden, leads out of the folder, or belongs to a site or to installed packages."""
    found = [PurePosixPath(name.as_posix()) for name in course.files(root)]
    foreign = {name.parent for name in found if name.name in (RECORD, "pyvenv.cfg")} - {PurePosixPath()}
    files = {}
    for name in found:
        if "node_modules" in name.parts or foreign & set(name.parents):
            continue
        if path := course.locate(root, str(name)):
            files[name] = path
    return files


def as_notebook(notebook: nbformat.NotebookNode, name: PurePosixPath, keep_all: bool = False) -> Notebook:
    """Never with its keys. `keep_all` keeps the cells that are tagged to stay off the site."""
    return Notebook(name, course.title(notebook, name.stem), list(_cells(notebook, keep_all)))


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
