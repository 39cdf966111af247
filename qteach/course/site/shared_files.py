"""The files that all of a site's pages share: scripts, style sheets, fonts and licences."""

import zipfile
from collections.abc import Iterator
from pathlib import Path

from ..pages import page
from . import pins
from .node_scripts import NodeScripts

_STATIC = Path(__file__).parent / "static"
_ONLY_WHEN_SERVED = {"lesson.js"}
_LICENCES = """\
This site is made with qteach, under the BSD 3-Clause licence. It also holds:

Pyodide {pyodide}, under the Mozilla Public License 2.0. Its source is at https://github.com/pyodide/pyodide
Python {python}, under the Python Software Foundation License: https://docs.python.org/3/license.html
JupyterLab's themes, under the BSD 3-Clause licence: https://github.com/jupyterlab/jupyterlab
MathJax's fonts and styles, and some Python libraries. Their licences follow.
"""


def for_pages(node: NodeScripts, maths_styles: str) -> dict[str, bytes]:
    """By their paths under a page's `static` address, which are those of a served page."""
    files = {f"site/{path.name}": path.read_bytes() for path in _STATIC.iterdir()}
    for path in page.STATIC.iterdir():
        if path.name not in _ONLY_WHEN_SERVED:
            files[f"page/{path.name}"] = path.read_bytes()
    for theme in ("theme-light-extension", "theme-dark-extension"):
        files[f"themes/{theme}/index.css"] = (page.THEMES / theme / "index.css").read_bytes()
    for font in (node.modules / "mathjax/es5/output/chtml/fonts/woff-v2").iterdir():
        files[f"maths/fonts/{font.name}"] = font.read_bytes()
    return files | {"maths/maths.css": maths_styles.encode()}


def licences(node: NodeScripts) -> bytes:
    """A site passes other people's work on, and their licences ask to go with it."""
    versions = {pin.name: pin.version for pin in pins.NPM_PACKAGES}
    heading = _LICENCES.format(python=pins.PYTHON, **versions).encode()
    texts = [f"\n\n==== {name} ====\n\n".encode() + text for name, text in _licence_files(node)]
    return b"".join([heading, *texts])


def _licence_files(node: NodeScripts) -> Iterator[tuple[str, bytes]]:
    yield "MathJax", (node.modules / "mathjax/LICENSE").read_bytes()
    for pin in pins.WHEELS:
        with zipfile.ZipFile(node.cache / pin.file) as wheel:
            for name in wheel.namelist():
                if "licen" in name.partition(".dist-info/")[2].lower() and not name.endswith("/"):
                    yield name, wheel.read(name)
