"""Puts a student's numbers into a teacher's text, where LaTeX has braces of its own."""

import re

from ..drawing.maths import FORMULA
from ..model.inputs.values import refusal
from .variation import Numbers, written

_BLANK = re.compile(r"\{(?P<name>[^\W\d]\w*)(?::(?P<format>[^{}\s]+))?\}")
_BEFORE_AN_ARGUMENT = re.compile(r"([_^{}\]]|\\[A-Za-z]+)\s*$")  # As in W_{q} and \frac{a}{b}.


def filled(text: str, numbers: Numbers) -> str:
    r"""Each `{name}` or `{name:format}` gives way to its value. In a formula the braces stay around it.

    >>> filled(r"With K = {K}, find $\rho^{K} W_{q}$.", {"K": 10})
    'With K = 10, find $\\rho^{10} W_{q}$.'
    """
    # Whether "${low}-${high}" holds a formula shows only when its blanks are digits.
    masked = _BLANK.sub(lambda blank: "0" * len(blank[0]) if blank["name"] in numbers else blank[0], text)
    formulas = [range(*match.span()) for match in FORMULA.finditer(masked)]

    def fill(blank: re.Match[str]) -> str:
        is_in_formula = any(blank.start() in formula for formula in formulas)
        if blank["name"] not in numbers:
            if is_in_formula and _BEFORE_AN_ARGUMENT.search(text[: blank.start()]):
                return blank[0]
            raise ValueError(refusal(blank["name"], "A name in braces", numbers) + " Add it to vary.")
        value = _formatted(blank, numbers)
        return "{" + value + "}" if is_in_formula else value

    return _BLANK.sub(fill, text)


def with_blanks(text: str, numbers: Numbers) -> str:
    r"""The text for no student in particular. A formula would hide the braces of its blanks.

    >>> print(with_blanks(r"With {K} places, $K = {K}$ and $W_{q}$.", {"K": 10}))
    With {K} places, $K = {\{K\}}$ and $W_{q}$.
    """

    def shown(blank: re.Match[str]) -> str:
        return r"{\{" + blank["name"] + r"\}}" if blank["name"] in numbers else blank[0]

    return FORMULA.sub(lambda formula: _BLANK.sub(shown, formula[0]), text)


def _formatted(blank: re.Match[str], numbers: Numbers) -> str:
    value = numbers[blank["name"]]
    if not blank["format"]:
        return written(value)
    try:
        return format(value, blank["format"])
    except ValueError as error:
        raise ValueError(f"{blank[0]} cannot show the value {value!r}: {error}.") from None
