"""The files that all of a site's pages share: scripts, style sheets, fonts and licences."""

import zipfile
from collections.abc import Iterator
from pathlib import Path

from ..serving import scripts
from . import pins
from .workshop import Workshop

_STATIC = Path(__file__).parent / "static"
_ONLY_WHEN_SERVED = {"lesson.js"}
_LICENCES = """\
This site is made with qteach, under the BSD 3-Clause licence. It also holds:

Pyodide {pyodide}, under the Mozilla Public License 2.0. Its source is at https://github.com/pyodide/pyodide
Python {python}, under the Python Software Foundation License: https://docs.python.org/3/license.html
JupyterLab's themes, under the BSD 3-Clause licence: https://github.com/jupyterlab/jupyterlab
MathJax's fonts and styles, and some Python libraries. Their licences follow.
"""


def shared_files(workshop: Workshop, maths_styles: str) -> dict[str, bytes]:
    """By their paths under a page's `static` address, which are those of a served page."""
    files = {f"site/{path.name}": path.read_bytes() for path in _STATIC.iterdir()}
    for path in (scripts.TEMPLATE / "static").iterdir():
        if path.name not in _ONLY_WHEN_SERVED:
            files[f"page/{path.name}"] = path.read_bytes()
    for theme in ("theme-light-extension", "theme-dark-extension"):
        files[f"themes/{theme}/index.css"] = (scripts.THEMES / theme / "index.css").read_bytes()
    for font in (workshop.modules / "mathjax/es5/output/chtml/fonts/woff-v2").iterdir():
        files[f"maths/fonts/{font.name}"] = font.read_bytes()
    return files | {"maths/maths.css": maths_styles.encode()}


def licences(workshop: Workshop) -> bytes:
    """A site passes other people's work on, and their licences ask to go with it."""
    versions = {pin.name: pin.version for pin in pins.NPM_PACKAGES}
    heading = _LICENCES.format(python=pins.PYTHON, **versions).encode()
    texts = [f"\n\n==== {name} ====\n\n".encode() + text for name, text in _licence_files(workshop)]
    return b"".join([heading, *texts])


def _licence_files(workshop: Workshop) -> Iterator[tuple[str, bytes]]:
    yield "MathJax", (workshop.modules / "mathjax/LICENSE").read_bytes()
    for pin in pins.WHEELS:
        with zipfile.ZipFile(workshop.cache / pin.file) as wheel:
            for name in wheel.namelist():
                if "licen" in name.partition(".dist-info/")[2].lower() and not name.endswith("/"):
                    yield name, wheel.read(name)
