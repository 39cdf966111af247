"""LaTeX between dollar signs, as MathML.

A browser draws MathML with no script or font of ours. So one method serves a lesson, a phone, the static
site and a downloaded file, where MathJax would serve only the first.
"""

import re
from html import escape, unescape
from typing import TypedDict
from xml.etree.ElementTree import Element

from ..model.inputs.values import warn


class MathNode(TypedDict):
    """A MathML element. It travels as data, so that no page has to trust markup."""

    tag: str
    attributes: dict[str, str]
    children: list["MathNode | str"]


Piece = MathNode | str

_BODY = r"(?:\\.|[^$\\])"
# As in Pandoc, a formula touches both its dollars and no digit follows it, which leaves prices alone.
# One that stands off from both must hold something that only LaTeX has.
FORMULA = re.compile(
    rf"""
    \\\$
    | \$\$ (?P<display>(?=[^$]*[^\s$]){_BODY}+) \$\$ (?!\$)
    | (?<![\d$]) \$ (?!(?<=[A-Z]\$)\d)  # but not 5$ or US$5
      (?P<inline>(?![\s,;:)]|\.\D){_BODY}+(?<![\s(]) | [ ](?=[^$]*[\\_^]){_BODY}+[ ])
      \$ (?![\d$])
    """,
    re.VERBOSE | re.DOTALL,
)


def typeset(*texts: str) -> dict[str, list[Piece]]:
    """The pieces of each text that is not plain. The widgets' maths.js draws them."""
    found = {text: pieces(text) for text in texts}
    return {text: some for text, some in found.items() if some != [text]}


def pieces(text: str) -> list[Piece]:
    """Plain text and formulas, in turn. A backslash before a dollar sign makes it plain.

    >>> pieces("$5 or $10")
    ['$5 or $10']
    """
    found: list[Piece] = []
    plain, done = "", 0
    for match in FORMULA.finditer(text):
        plain += text[done : match.start()]
        done = match.end()
        piece = _piece(match)
        if isinstance(piece, str):
            plain += piece
        else:
            found += [plain, piece]
            plain = ""
    return [*found, plain + text[done:]]


def _piece(match: re.Match[str]) -> Piece:
    latex = match["display"] or match["inline"]
    if not latex:
        return "$"
    from latex2mathml.converter import convert_to_element  # Late, because it reads a large table.

    latex = re.sub(r"(?<!\\)%", r"\\%", latex)  # LaTeX would take the rest for a comment.
    try:
        element = convert_to_element(latex, display="block" if match["display"] else "inline")
    except Exception as error:  # The library has no one error for what it cannot read.
        warn(f"{match[0]!r:.60} is not LaTeX that can be typeset ({type(error).__name__}), so it stays text.")
        return match[0]
    for token in element.iter("mi"):
        if re.fullmatch(r"\\[A-Za-z]+", token.text or ""):
            warn(f"{match[0]!r:.60} has the unknown command {token.text}.")
    return _node(element)


def _node(element: Element) -> MathNode:
    # The library writes symbols as character references.
    children: list[Piece] = [unescape(element.text)] if element.text else []
    attributes = {name: value for name, value in element.attrib.items() if name not in ("xmlns", "href")}
    return MathNode(
        tag=element.tag, attributes=attributes, children=children + [_node(one) for one in element]
    )


def as_html(text: str) -> str:
    """For a page that Python writes. All but the formulas is escaped."""
    return "".join(map(_markup, pieces(text)))


def _markup(piece: Piece) -> str:
    if isinstance(piece, str):
        return escape(piece)
    attributes = "".join(f' {name}="{escape(value)}"' for name, value in piece["attributes"].items())
    return f"<{piece['tag']}{attributes}>{''.join(map(_markup, piece['children']))}</{piece['tag']}>"
