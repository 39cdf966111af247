"""The files in a folder or a zip of hand-ins, in whatever folders and inner zips a platform has put them."""

import io
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from ..serving import course
from ..serving.options import Refusal

LARGEST = 5_000_000  # Bytes in a hand-in.
LARGEST_ZIP = 50_000_000  # In a zip within the export.
MOST_FILES = 10_000
DEEPEST = 3  # A student's zip, in a platform's, in a teacher's.
_CLUTTER = {"__macosx", "thumbs.db", "desktop.ini"}


class File(NamedTuple):
    """`name` is the path within the export. One that cannot be had has a `fault`, and no content."""

    name: str
    content: bytes = b""
    fault: str = ""


def files_in(export: Path, is_ours: Callable[[Path], bool]) -> Iterator[File]:
    """Nothing is unpacked to disk. `is_ours(path)` tells what an earlier marking has left in a folder."""
    for count, file in enumerate(_all_files(export, is_ours), 1):
        if count > MOST_FILES:
            raise Refusal(f"{export} holds over {MOST_FILES:,} files; name a folder with only the hand-ins")
        yield file


def _all_files(export: Path, is_ours: Callable[[Path], bool]) -> Iterator[File]:
    if export.is_dir():
        for name in course.files(export):
            path = export / name
            if path.is_file() and not is_ours(path) and not _is_clutter(name.as_posix()):
                yield from _opened(name.as_posix(), partial(io.FileIO, path), depth=0)
    elif not export.is_file():
        raise Refusal(f"there is no folder or zip {export}")
    elif export.suffix.lower() == ".zip":
        try:
            archive = zipfile.ZipFile(export)
        except Exception as error:  # zipfile has no one error for a damaged file
            raise Refusal(f"{export} is damaged, or is not a zip ({error}); download it again") from error
        with archive:
            yield from _members(archive, "", depth=1)
    else:
        yield from _opened(export.name, partial(io.FileIO, export), depth=0)


def _is_clutter(name: str) -> bool:
    parts = PurePosixPath(name.replace("\\", "/")).parts
    return any(part.lower() in _CLUTTER or part.startswith("._") or part == ".DS_Store" for part in parts)


def _members(archive: zipfile.ZipFile, prefix: str, depth: int) -> Iterator[File]:
    members = [one for one in archive.infolist() if not one.is_dir() and not _is_clutter(one.filename)]
    # Or one student's zip could use up the limit, and stop the marking of the others.
    if prefix and depth > 1 and len(members) > MOST_FILES // 5:
        yield File(prefix.rstrip("/"), fault=f"It is a zip of over {MOST_FILES // 5:,} files.")
        return
    for member in sorted(members, key=lambda one: one.filename):
        if member.flag_bits & 1:
            yield File(prefix + member.filename, fault="It is locked with a password.")
        else:
            yield from _opened(prefix + member.filename, partial(archive.open, member), depth)


def _opened(name: str, open_it: Callable[[], IO[bytes]], depth: int) -> Iterator[File]:
    is_zip = name.lower().endswith(".zip") and depth < DEEPEST
    limit = LARGEST_ZIP if is_zip else LARGEST
    try:
        with open_it() as stream:
            content = stream.read(limit + 1)
        archive = zipfile.ZipFile(io.BytesIO(content)) if is_zip and len(content) <= limit else None
    except Exception as error:  # zipfile has no one error for a damaged file
        yield File(
            name, fault=f"It is damaged, or cannot be opened: {getattr(error, 'strerror', None) or error}."
        )
        return
    if archive is not None:
        yield from _members(archive, f"{name}/", depth + 1)
    elif len(content) > limit:
        yield File(name, fault=f"It is over {limit // 1_000_000} MB, and so is not a hand-in.")
    else:
        yield File(name, content)
