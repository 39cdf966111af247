"""Keeps a Markdown cell's prices from being set as maths, as in "$5 for a visit and $90 for a doctor"."""

import re

_STAND_IN = "\ue024"  # A character for private use, which Markdown ignores.
_STAND_IN_IN_LINK = "%EE%80%A4"
_PIECE = re.compile(
    r"""
    ^[ ]*(?P<fence>```|~~~).*?^[ ]*(?P=fence) | (?P<ticks>`+).+?(?P=ticks) | \\\$ | \$\$.+?\$\$
    # A sign beside a number is a price if the next sign is one too, or if that begins a formula.
    | (?P<price>
        \$ (?= \.?\d [^$\\]* (?: \$\.?\d | [\s(]\$[^\s.,;:)] ) )
        | (?<=\d) \$ (?= [\s.,;:)] [^$\\]* (?: \d\$ | [\s(]\$[^\s.,;:)] ) )
    )
    | \$ (?: \\. | (?!\n\n)[^$\\] )+ \$  # Any other pair is a formula, as in Jupyter.
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)


def hide_prices(markdown: str) -> str:
    """Before the Markdown is read."""
    return _PIECE.sub(lambda piece: _STAND_IN if piece["price"] else piece[0], markdown)


def show_prices(html: str) -> str:
    """After it. Each sign gets an element of its own, where MathJax leaves it alone.

    >>> show_prices(hide_prices("$5 or $90, and $2x$"))
    '<span>$</span>5 or <span>$</span>90, and $2x$'
    """
    html = html.replace(_STAND_IN_IN_LINK, "$")
    html = re.sub(r"<[^<>]*>", lambda tag: tag[0].replace(_STAND_IN, "$"), html)
    return html.replace(_STAND_IN, "<span>$</span>")
