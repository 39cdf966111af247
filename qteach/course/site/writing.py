"""Writes a site into a folder, over nothing but an earlier site."""

import json
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath

from ..notebooks.references import SITE_RECORD
from ..refusal import Refusal

VERSION = 1  # Of the site's record. That lists the files that a build wrote, which the next may replace.


def earlier_files(out: Path) -> set[str]:
    """The files of the site in `out`. A folder that holds something else, and no site, is refused."""
    if os.path.lexists(out) and not out.is_dir():
        raise Refusal(f"{out} is a file; name a folder for the site")
    if not (out / SITE_RECORD).exists():
        # Such as .git, in a clone of the branch that a host publishes.
        if out.exists() and any(not name.startswith(".") for name in os.listdir(out)):
            raise Refusal(f"{out} is not empty, and is not a site that qteach built; name another folder")
        return set()
    try:
        record = json.loads((out / SITE_RECORD).read_bytes())
        if record["version"] == VERSION and all(_is_within(out, name) for name in record["files"]):
            return set(record["files"])
    except (ValueError, LookupError, TypeError):
        pass
    raise Refusal(f"{out / SITE_RECORD} is damaged, or is from a newer qteach; name another folder")


def _is_within(out: Path, name: str) -> bool:
    return out.resolve() in (out / name).resolve().parents


def write(out: Path, files: Mapping[str, bytes]) -> None:
    """Make `files` the site in `out`. What somebody else put there, such as a CNAME, stays."""
    earlier = earlier_files(out)
    for name in files.keys() - earlier:
        if not _is_within(out, name) or not _may_replace(out / name, files[name], out, earlier):
            raise Refusal(f"{out / name} is not from an earlier build; move it away, or name another folder")
    out.mkdir(parents=True, exist_ok=True)
    _record(out, earlier | files.keys())  # First, so that a build that is cut short can be repeated.
    for name in earlier - files.keys():
        (out / name).unlink(missing_ok=True)
        for folder in PurePosixPath(name).parents[:-1]:
            with suppress(OSError):  # It is not empty.
                (out / folder).rmdir()
    for name, content in files.items():
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        (out / name).write_bytes(content)
    _record(out, files)


def _may_replace(path: Path, content: bytes, out: Path, earlier: set[str]) -> bool:
    if not path.is_file():
        return not os.path.lexists(path)
    # Where names ignore case, it may be an earlier file under a new spelling.
    is_earlier = any((out / name).exists() and path.samefile(out / name) for name in earlier)
    return is_earlier or path.read_bytes() == content


def _record(out: Path, names: Iterable[str]) -> None:
    text = json.dumps({"version": VERSION, "files": sorted(names)}, indent=1)
    (out / SITE_RECORD).write_text(text + "\n", encoding="utf-8")
