"""Which of a teacher's files students get. `serve`, `assign` and `build` all ask here.

The rule: a file goes out only if the students' copy of a notebook refers to it.
"""

import html
import posixpath
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from nbformat import NotebookNode

from ..refusal import Refusal
from . import folders, keys, modules, reading

SITE_RECORD = "qteach-site.json"  # A folder that holds it is a built site.

Files = Mapping[PurePosixPath, Path]  # By their paths within the course.


@dataclass(frozen=True)
class References:
    """`assets` are the pictures and data that some cells name, and `modules` the files that they import."""

    assets: set[PurePosixPath]
    modules: dict[PurePosixPath, bytes]


def course_files(root: Path) -> dict[PurePosixPath, Path]:
    """Without what is hidden, leads out of the folder, or belongs to a site or to installed packages."""
    found = [PurePosixPath(name.as_posix()) for name in folders.files(root)]
    foreign = {name.parent for name in found if name.name in (SITE_RECORD, "pyvenv.cfg")} - {PurePosixPath()}
    files = {}
    for name in found:
        if "node_modules" in name.parts or foreign & set(name.parents):
            continue
        if path := folders.locate(root, str(name)):
            files[name] = path
    return files


def references(root: Path, files: Files, folder: PurePosixPath, cells: Sequence[NotebookNode]) -> References:
    """What these cells, of a notebook in `folder`, refer to among the `files` under `root`."""
    imported = modules.imported((cell.source for cell in cells if cell.cell_type == "code"), folder, files)
    shown = [cell.source for cell in cells if cell.cell_type != "raw"]
    written = "\n".join([*shown, *(source.decode(errors="replace") for source in imported.values())])
    text = "\n".join(_readings(written))
    assets = {
        name for name, path in files.items() if folders.is_asset(root, path) and _names(text, folder, name)
    }
    return References(assets, imported)


def _readings(text: str) -> set[str]:
    """A path may be escaped for a link, for HTML or for Markdown, or have the backslashes of Windows."""
    return {text, unquote(html.unescape(text)), re.sub(r"\\(?=[_()])", "", text), re.sub(r"\\+", "/", text)}


def _names(text: str, folder: PurePosixPath, name: PurePosixPath) -> bool:
    """By its path from the notebook or from the root, or in pieces, as `Path("data") / "gaps.txt"` does."""
    if name.name not in text:
        return False
    path = posixpath.relpath(f"/{name}", f"/{folder}")
    # As a whole, so that "blank-queue.png" is no mention of "queue.png".
    if re.search(rf"(?<![\w./-])((\./)?{re.escape(path)}|/{re.escape(str(name))})(?!\.?\w)", text):
        return True
    quoted = {
        piece for string in re.findall(r"""(?=["']([^"'\n]+)["'])""", text) for piece in string.split("/")
    }
    is_quoted_alone = f'"{name.name}"' in text or f"'{name.name}'" in text
    return is_quoted_alone and quoted >= set(path.split("/"))


def may_serve(root: Path, path: Path) -> bool:
    """Whether the students' copy of any notebook under `root` refers to the picture or data at `path`."""
    files = course_files(root)
    listing = tuple((name, found, found.stat().st_mtime_ns) for name, found in files.items())
    return path in _served(root, listing)


@lru_cache(maxsize=1)
def _served(root: Path, listing: tuple[tuple[PurePosixPath, Path, int], ...]) -> set[Path]:
    """The listing has each file's time, so that this is worked out again after any edit."""
    files = {name: path for name, path, _ in listing}
    served: set[Path] = set()
    for name in (name for name in files if name.suffix == ".ipynb"):
        with suppress(Refusal):  # Its own page says that it cannot be read.
            cells = keys.public(reading.read(files[name], name).cells)
            # A key that lacks its tag is still not shown on a served page.
            if keys.misplaced(cells):
                cells = [cell for cell in cells if not keys.gives_a_key(cell.source)]
            served |= {files[asset] for asset in references(root, files, name.parent, cells).assets}
    return served
