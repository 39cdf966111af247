"""A Markdown cell as HTML for the site: links lead to pages, and the maths is typeset."""

import posixpath
import re
from collections.abc import Iterator
from html import escape
from itertools import chain
from urllib.parse import quote, unquote, urlsplit

from bs4 import BeautifulSoup, NavigableString

from ..notebooks.sources import Cell, Notebook, PublicCourse
from ..pages.page import prose_as_html
from .node_scripts import NodeScripts

_MAY_BE_MATHS = re.compile(r"\$|\\[(\[]|\\begin")
_NOT_TYPESET = ["code", "pre", "script", "style", "textarea", "noscript"]


class Prose:
    """`notes` names what will be missing or wrong on the site, or come from elsewhere."""

    def __init__(self, cell: Cell, notebook: Notebook, course: PublicCourse) -> None:
        self.soup = BeautifulSoup(prose_as_html(cell.source, cell.attachments), "html.parser")
        self.notes: list[str] = []
        self._folder = str(notebook.path.parent)
        self._course = course
        for link in self.soup.select("a[href]"):
            link["href"] = self._on_site(str(link["href"]))
        for element in self.soup.select("[src]"):
            address = str(element["src"])
            if re.match(r"(https?:)?//", address, re.IGNORECASE):
                self.notes.append(f"Each student's browser will ask another host for {address[:80]}.")
            element["src"] = self._on_site(address)

    def _on_site(self, address: str) -> str:
        """Addresses stay relative, so that the site works under any path."""
        if re.match(r"[a-z][a-z0-9+.-]*:|[/#?]|$", address, re.IGNORECASE):
            return address
        parts = urlsplit(address)
        target = posixpath.normpath(posixpath.join(self._folder, unquote(parts.path)))
        notebooks = [one.path for one in self._course.notebooks]
        if target in map(str, notebooks):
            page = unquote(parts.path).removesuffix(".ipynb") + ".html"
            return parts._replace(path=quote(page)).geturl()
        is_folder = any(target in map(str, path.parents) for path in notebooks)
        if target not in self._course.assets and not is_folder:
            self.notes.append(
                f"{unquote(parts.path)[:80]} is not on the site, which holds the notebooks, "
                "and the pictures and the files under a folder called data that they name."
            )
        return address

    def take_navigation(self) -> str:
        """Remove the links to other lessons, and give them."""
        return "".join(str(links.extract()) for links in self.soup.select(".qteach-nav"))

    def texts(self) -> Iterator[NavigableString]:
        """Those that may hold maths."""
        for text in self.soup.find_all(string=_MAY_BE_MATHS):
            if type(text) is NavigableString and not text.find_parent(_NOT_TYPESET):
                yield text


def typeset(notebooks: list[list[Prose]], node: NodeScripts) -> str:
    """Replace the maths in these notebooks' cells, and give the style sheet that it needs."""
    texts = [[text for cell in cells for text in cell.texts()] for cells in notebooks]
    result = node.run("typeset", texts=[list(map(str, some)) for some in texts])
    for text, pieces in zip(chain(*texts), chain(*result["pieces"]), strict=True):
        markup = "".join(piece.get("html") or escape(piece["text"]) for piece in pieces)
        text.replace_with(BeautifulSoup(markup, "html.parser"))
    for cell in chain(*notebooks):
        faults = cell.soup.select("[data-mjx-error]")
        cell.notes += [f"Its maths cannot be typeset: {fault['data-mjx-error']}." for fault in faults]
    return str(result["styles"])
