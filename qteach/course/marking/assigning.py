"""`qteach assign`: the students' copy of a sheet."""

from pathlib import Path, PurePosixPath
from typing import NamedTuple

import nbformat

from ..notebooks import keys, reading, sources
from ..refusal import Refusal

# The rest may repeat a key: saved widgets hold outputs, and some extensions keep a cell's past.
_NOTEBOOK_METADATA = ("kernelspec", "language_info")
_CELL_METADATA = ("tags", "jupyter", "editable", "deletable")


class Assigned(NamedTuple):
    """`others` are the pictures, data and modules that went with it, and `held_back` those that did not."""

    path: Path
    cells_left_out: int
    others: list[str]
    held_back: list[str]


def assign(sheet: Path, out: Path) -> Assigned:
    """Write the sheet into the folder `out`, with no key and no saved output."""
    notebook = reading.read_for_students(sheet, sheet)
    target = out / sheet.name
    if out.exists() and not out.is_dir():
        raise Refusal(f"{out} is a file; name a folder for the students' copy")
    if target.exists() and (target.samefile(sheet) or _has_key(target)):
        raise Refusal(f"{target} is a teacher's copy, and would be lost; name another folder")
    if target.exists() and _is_sheet(notebook) and not _is_sheet(reading.read(target, target)):
        raise Refusal(f"{target} is no sheet, and would be lost; rename your sheet")
    copy = students_copy(notebook)
    try:
        root = sheet.resolve().parent
        course = sources.gather(root, {PurePosixPath(sheet.name): notebook}, keep_all=True)
        others = course.assets | course.modules
        _refuse_to_replace(out, others)
        for name, content in (others | {sheet.name: f"{nbformat.writes(copy)}\n".encode()}).items():
            (out / name).parent.mkdir(parents=True, exist_ok=True)
            (out / name).write_bytes(content)
    except OSError as error:
        raise Refusal(f"cannot use {error.filename or out}: {error.strerror or error}") from error
    return Assigned(target, len(notebook.cells) - len(copy.cells), list(others), course.held_back)


def _refuse_to_replace(out: Path, files: dict[str, bytes]) -> None:
    """Another lesson may use a file of the same name."""
    for name, content in files.items():
        if (out / name).exists() and (out / name).read_bytes() != content:
            raise Refusal(
                f"{out / name} differs from the sheet's {name}, and would be lost; "
                "delete it if it is out of date, or rename the sheet's"
            )


def _is_sheet(notebook: nbformat.NotebookNode) -> bool:
    return keys.is_sheet(cell.source for cell in notebook.cells)


def _has_key(path: Path) -> bool:
    cells = reading.read(path, path).cells
    return any(map(keys.is_key, cells)) or bool(keys.misplaced(cells))


def students_copy(notebook: nbformat.NotebookNode) -> nbformat.NotebookNode:
    """Every output goes, since a cell that ran after a key may have shown it."""
    copy = nbformat.from_dict(notebook)
    copy.metadata = {name: value for name, value in copy.metadata.items() if name in _NOTEBOOK_METADATA}
    copy.cells = keys.public(copy.cells)
    for cell in copy.cells:
        cell.metadata = {name: value for name, value in cell.metadata.items() if name in _CELL_METADATA}
        if cell.cell_type == "code":
            cell.outputs = []
            cell.execution_count = None
    return copy
