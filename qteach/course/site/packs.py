"""Packs: the files of the browser's Python, in a few compressed bundles. static/python.js opens them.

A pack is gzip of one line of JSON, which lists each file's path and length, and then the files. So a browser
inflates it natively, which Python there could not do as fast, and no host has to compress anything.
"""

import gzip
import hashlib
import io
import json
import zipfile
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import NamedTuple

from . import pins
from .node_scripts import SCRIPTS, NodeScripts

Files = Mapping[str, bytes]

PACKAGE = Path(__file__).parents[2]
SITE_PACKAGES = f"/lib/python{pins.PYTHON}/site-packages"
_STANDARD_LIBRARY = f"/lib/python{pins.PYTHON.replace('.', '')}.zip"
_RUNTIME = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "pyodide-lock.json")
_FOR_TEACHER = ("lessons/", "course/", "cli.py", "__main__.py", "serving.py")
_FOR_BROWSER = ("course/__init__.py", "course/site/__init__.py", "course/site/browser/")
_UNUSED_FOLDERS = {"tests", "f2py", "_pyinstaller", "_examples"}
_READ_BY_CODE = {"METADATA", "unimathsymbols.txt"}  # A library's own version, and the symbols of LaTeX.


class Pack(NamedTuple):
    """Files for the browser's Python, as one download."""

    name: str
    content: bytes

    @property
    def file(self) -> str:
        """It changes with the content, so a browser may keep the file for good."""
        return f"{self.name}-{hashlib.sha256(self.content).hexdigest()[:12]}.pack"


def pack(name: str, files: Files) -> Pack:
    """The same files always give the same bytes."""
    paths = sorted(files)
    index = json.dumps([[path, len(files[path])] for path in paths]).encode()
    whole = b"".join([index, b"\n", *(files[path] for path in paths)])
    return Pack(name, gzip.compress(whole, compresslevel=6, mtime=0))


def python_packs(node: NodeScripts, say: Callable[[str], object]) -> list[Pack]:
    """Pyodide, the libraries and qteach. Each is compiled once, and then found in the cache."""
    recipe = Path(__file__).read_bytes() + (SCRIPTS / "compile.js").read_bytes()
    pinned = Path(pins.__file__).read_bytes()
    own = dict(_own_files())
    makers: dict[str, tuple[bytes, Callable[[], Files]]] = {
        "python": (b"", lambda: _runtime(node)),
        "libraries": (b"", lambda: _installed(node, dict(_library_files(node.cache)))),
        "qteach": (repr(sorted(own.items())).encode(), lambda: _installed(node, own)),
    }
    packs = []
    for name, (sources, make) in makers.items():
        kept = node.cache / f"{name}-{hashlib.sha256(recipe + pinned + sources).hexdigest()[:16]}.pack"
        if not _is_whole(kept):
            say(f"Compiling {name} for the browser.")
            with TemporaryDirectory(dir=node.cache) as folder:  # Another build must not see half of it.
                Path(folder, name).write_bytes(pack(name, make()).content)
                Path(folder, name).replace(kept)
        packs.append(Pack(name, kept.read_bytes()))
    return packs


def _is_whole(path: Path) -> bool:
    try:
        return bool(gzip.decompress(path.read_bytes()))
    except Exception:  # gzip has no one error for a damaged file
        return False


def _runtime(node: NodeScripts) -> Files:
    pyodide = node.modules / "pyodide"
    with zipfile.ZipFile(pyodide / "python_stdlib.zip") as sources:
        files = {name: sources.read(name) for name in sources.namelist() if not name.endswith("/")}
    library = io.BytesIO()
    with zipfile.ZipFile(library, "w") as archive:  # Stored, since the pack is compressed as a whole.
        for name, content in sorted(_compiled(node, files, _STANDARD_LIBRARY).items()):
            archive.writestr(zipfile.ZipInfo(name), content)
    runtime = {name: (pyodide / name).read_bytes() for name in _RUNTIME}
    return runtime | {"python_stdlib.zip": library.getvalue()}


def _library_files(cache: Path) -> Iterator[tuple[str, bytes]]:
    for pin in pins.WHEELS:
        with zipfile.ZipFile(cache / pin.file) as wheel:
            for path in map(PurePosixPath, wheel.namelist()):
                is_code = path.suffix in (".py", ".so") and not _UNUSED_FOLDERS & set(path.parts)
                if is_code or path.name in _READ_BY_CODE:
                    yield str(path), wheel.read(str(path))


def _own_files() -> Iterator[tuple[str, bytes]]:
    for path in PACKAGE.rglob("*"):
        name = path.relative_to(PACKAGE).as_posix()
        is_needed = name.startswith(_FOR_BROWSER) or not name.startswith(_FOR_TEACHER)
        if is_needed and path.suffix in (".py", ".js", ".css"):
            yield f"qteach/{name}", path.read_bytes()


def _installed(node: NodeScripts, files: Files) -> Files:
    compiled = _compiled(node, files, SITE_PACKAGES)
    return {f"{SITE_PACKAGES}/{name}": content for name, content in compiled.items()}


def _compiled(node: NodeScripts, files: Files, home: str) -> Files:
    """With bytecode in place of source, or Pyodide would compile it again on every page."""
    with TemporaryDirectory(dir=node.folder) as name:
        folder = Path(name)
        for path, content in files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(content)
        node.run("compile", folder=name, home=home)
        paths = [f"{path}c" if path.endswith(".py") else path for path in files]
        return {path: (folder / path).read_bytes() for path in paths}
