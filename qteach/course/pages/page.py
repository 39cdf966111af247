"""What template/page.html.j2 is given. Served lessons, the site's lessons and notices all extend it."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

import jinja2
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from voila.utils import get_data_dir

from .prices import hide_prices, show_prices

STATIC = Path(__file__).parent / "static"
TEMPLATE = Path(__file__).parent / "template"
THEMES = Path(get_data_dir(), "themes", "@jupyterlab")

TEMPLATES = jinja2.Environment(loader=jinja2.FileSystemLoader(TEMPLATE), autoescape=True)
# A site's page compares an early output with Python's as text, so their keys must stay in one order.
TEMPLATES.policies["json.dumps_kwargs"] = {"sort_keys": False}


class LecternScript(NamedTuple):
    """What a teacher's page holds besides, in a lecture."""

    settings: dict[str, str]
    script: str
    styles: str


@dataclass(frozen=True)
class Page:
    """`static` is the address of the scripts and styles, and `contents` that of the nearest index."""

    title: str
    static: str
    contents: str
    hosting: str
    theme: str = ""
    lectern: LecternScript | None = None


class Block(NamedTuple):
    """A part of the essay. `text` is the HTML of "prose", what was "printed", or "editable" code.

    An "output" of a served page is Jupyter's record of it. The site fills in the "place" of a `cell` later.
    """

    kind: Literal["prose", "printed", "failure", "output", "place", "editable"]
    text: str = ""
    cell: int = -1
    output: Mapping[str, object] | None = None
    is_wide: bool = False


def prose_as_html(markdown: str, attachments: dict[str, dict[str, str]]) -> str:
    """A Markdown cell as Jupyter shows it, with its maths left for MathJax."""
    renderer = IPythonRenderer(escape=False, attachments=attachments, anchor_link_text="#")
    return show_prices(MarkdownWithMath(renderer=renderer).render(hide_prices(markdown)))
