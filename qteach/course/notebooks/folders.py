"""A course is a folder of notebooks. This module finds, copies and lists one."""

import json
import os
import re
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ..refusal import Refusal, command
from . import keys

PICTURES = {".gif", ".jpeg", ".jpg", ".png", ".svg", ".webp"}
# Only under a folder called "data", because the marks of the class may lie beside the notebooks.
DOWNLOADS = {".csv", ".json", ".pdf", ".tsv", ".txt"}

_FENCED_CODE = re.compile(r"^(```|~~~).*?^\1", re.MULTILINE | re.DOTALL)
_HEADING = re.compile(r"^ {0,3}#{1,6}[ \t]+(.+?)(?:[ \t]+#+)?[ \t]*$", re.MULTILINE)
_LINK = re.compile(r"\[([^]]*)\]\([^)]*\)")
_MARKUP = re.compile(r"</?[a-z][^>]*>|[*`\\]")
_FORMULA = re.compile(r"\$([^$]*[^$\s])\$(?!\d)")  # But not the signs of two prices.


def bundled() -> Path:
    """The course that comes with qteach: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).resolve().parents[2]
    for folder in (package / "lessons", package.parent / "lessons"):
        if folder.is_dir():
            return folder
    raise Refusal("this installation has no lessons; install qteach again")


def existing(folder: Path) -> Path:
    """`folder` as an absolute path, if it is a folder."""
    if os.path.isfile(folder):
        raise Refusal(f"{folder} is a file; name the folder that holds the notebooks")
    if not os.path.isdir(folder):
        remedy = f"`{command()} lessons {folder}` makes one with the course"
        raise Refusal(f"there is no folder {folder}; {remedy}")
    return folder.resolve()


def _hidden(name: str) -> bool:
    return name.startswith(".") or name == "__pycache__"


def files(folder: Path) -> Iterator[Path]:
    """The visible files under `folder`, relative to it, with each folder's own files first."""
    for parent, within, names in os.walk(folder):
        within[:] = sorted(name for name in within if not _hidden(name))
        yield from (Path(parent, name).relative_to(folder) for name in sorted(names) if not _hidden(name))


def copy(source: Path, target: Path) -> tuple[list[str], list[str]]:
    """Copy a course without overwriting anything. Returns the names copied and the names kept."""
    if os.path.isfile(target):
        raise Refusal(f"{target} is a file; name a folder")
    copied = []
    kept = []
    for name in list(files(source)):
        if os.path.lexists(target / name):
            kept.append(name.as_posix())
            continue
        try:
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            # Contents only: an installed course may be read-only, and the copy is for editing.
            shutil.copyfile(source / name, target / name)
        except OSError as error:
            raise Refusal(f"cannot write {target / name}: {error.strerror}") from error
        copied.append(name.as_posix())
    return copied, kept


def locate(root: Path, address: str) -> Path | None:
    """The file or folder that a URL path names, unless it is missing, hidden or outside `root`."""
    parts = [part for part in address.split("/") if part]
    # On Windows a backslash or a colon could name a drive or another machine.
    if any(_hidden(part) or "\\" in part or (":" in part and os.name == "nt") for part in parts):
        return None
    try:
        path = root.joinpath(*parts).resolve(strict=True)
        # Checked again after links are followed, since one may lead anywhere.
        return None if any(map(_hidden, path.relative_to(root).parts)) else path
    except (OSError, RuntimeError, ValueError):
        return None


def is_asset(root: Path, path: Path) -> bool:
    """Whether `path` is of a kind that students may get: a picture, or data in a folder called "data"."""
    suffix = path.suffix.lower()
    return suffix in PICTURES or (suffix in DOWNLOADS and "data" in path.relative_to(root).parts[:-1])


def title(notebook: Mapping[str, Any], default: str) -> str:
    """The notebook's first heading as plain text.

    >>> title({"cells": [{"cell_type": "markdown", "source": "# The *M/M/1* queue"}]}, "lesson")
    'The M/M/1 queue'
    """
    for cell in keys.public(notebook["cells"]):
        if cell["cell_type"] == "markdown":
            heading = _HEADING.search(_FENCED_CODE.sub("", "".join(cell["source"])))
            if heading:
                words = _FORMULA.sub(r"\1", _LINK.sub(r"\1", heading[1]))
                return _MARKUP.sub("", words).strip() or default
    return default


def contents(root: Path, folder: Path) -> list[tuple[str, str]]:
    """The relative address and title of every notebook under `folder` that a visitor may open."""
    entries = []
    for name in files(folder):
        if name.suffix == ".ipynb" and locate(root, (folder / name).relative_to(root).as_posix()):
            try:
                heading = title(json.loads((folder / name).read_bytes()), name.stem)
            except (OSError, ValueError, KeyError, TypeError, AttributeError):
                heading = name.stem  # opening it will say what is wrong
            entries.append((name.as_posix(), heading))
    return entries
