"""A column of plain numbers, with a decimal point or a decimal comma."""

import math
import re
from collections.abc import Iterable

import numpy as np

from ...model.inputs.values import MAX_VALUE
from ..questions import Ambiguity
from ..tables.table import LogColumn

FEWEST_TO_TELL = 8  # Different numbers such as 2.45, none past .59, that would hardly be so by chance.
NUMBER = re.compile(r"[+-]?(?:(?:\d+|\d{1,3}(?:[ .,]\d{3})+)(?:[.,]\d*)?|[.,]\d+)(?:e[+-]?\d{1,3})?")
_EITHER = re.compile(r"[+-]?(?!0)\d{1,3}[.,]\d{3}")  # Its mark may set off decimals or thousands.


def decimal_mark(column: LogColumn, numbers: Iterable[tuple[str, str]], given: str | None) -> str | None:
    """The mark for such numbers as 1,250, if there are any. Each number comes with the text of its cell."""
    if given:
        return given
    doubtful: dict[str, tuple[str, str]] = {}  # The first, by its mark.
    sure = set()
    for cell, number in numbers:
        if _EITHER.fullmatch(number):
            doubtful.setdefault(number[-4], (cell, number))
        else:
            sure.add(_own_mark(number))
    sure.discard(None)
    marks = sure or {"," if column.table.separator == ";" else "."}
    for mark, (cell, number) in doubtful.items():
        if marks != {mark}:
            as_decimals = f"{float(number.replace(',', '.')):g}"
            readings = {mark: as_decimals, ",."[mark == ","]: number.replace(mark, "")}
            raise Ambiguity(f"{column.where(cell)} can be read in two ways.", "decimal", readings)
    return next(iter(doubtful), None)


def _own_mark(number: str) -> str | None:
    last = max(".,", key=number.rfind)
    return last if number.count(last) == 1 else None


def value_of(number: str, mark: str | None) -> float:
    """Of text that matches `NUMBER`. It is nan if it is too large to be a time.

    >>> value_of("1.234,5", None), value_of("1,250", "."), value_of("1,250", ",")
    (1234.5, 1250.0, 1.25)
    """
    if not _EITHER.fullmatch(number):
        mark = _own_mark(number)
    for other in " .,":
        number = number.replace(other, "." if other == mark else "")
    value = float(number)
    return value if abs(value) <= MAX_VALUE else math.nan


def like_sixtieths(values: np.ndarray) -> bool:
    """Whether these different numbers show that 2.45 stands for 2:45. Halves and quarters show nothing."""
    hundredths = (100 * values).round(6) % 100
    telling = hundredths[(hundredths % 25 != 0) & (values > 1)]
    return len(telling) >= FEWEST_TO_TELL and bool((hundredths % 1 == 0).all() and hundredths.max() < 60)
