"""Reads a notebook that a teacher has named on the command line."""

import warnings
from pathlib import Path

import nbformat

from ..refusal import Refusal
from . import keys


def read(path: Path, name: object) -> nbformat.NotebookNode:
    """The notebook at `path`, or a refusal that speaks of it as `name`."""
    if path.is_dir() or not path.exists():
        raise Refusal(f"there is no notebook {name}")
    try:
        with warnings.catch_warnings(action="ignore"):  # Of such slips as a cell without an id.
            notebook = nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
        for cell in notebook.cells:
            if not (isinstance(cell.source, str) and cell.cell_type and isinstance(cell.metadata, dict)):
                raise ValueError("a cell is damaged")
    except Exception as error:  # nbformat has no one error for a file that is not a notebook
        cause = str(error).partition("\n")[0][:100]
        raise Refusal(f"{name} cannot be read as a notebook ({cause}); mend it, or move it away") from error
    return notebook


def read_for_students(path: Path, name: object) -> nbformat.NotebookNode:
    """The same, but refused if leaving out the cells tagged "key" would still leave a key in it."""
    notebook = read(path, name)
    if fault := keys.misplaced(notebook.cells):
        raise Refusal(f'{name} {fault}; put each key in a cell of its own, with the tag "{keys.KEY}"')
    return notebook
