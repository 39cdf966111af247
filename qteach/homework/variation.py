"""From a student's id to their numbers.

Sheets that are out with students rest on this rule, so it must give the same numbers in every release.
"""

import hashlib
import json
import math
import unicodedata
from collections.abc import Iterable, Mapping
from itertools import islice, product
from numbers import Integral, Real
from typing import Any

Value = int | float | str
Numbers = dict[str, Value]

LONGEST_ID = 100
MOST_VALUES = 10_000
_EXAMPLE = 'Give a list of values for each name, such as {"lam": [6, 7, 8]}.'


def student_id(typed: object) -> str:
    """An id in one spelling, whatever its letter case, its spaces, or what a paste brought along unseen.

    >>> student_id("  AB 1234 ")
    'ab 1234'
    """
    if not isinstance(typed, str):
        raise ValueError(f"The id is {typed!r:.40}. It must be some text.")
    if len(typed.strip()) > LONGEST_ID:
        raise ValueError(f"An id can have at most {LONGEST_ID} characters.")
    spaced = " ".join(typed.split())
    seen = "".join(letter for letter in spaced if unicodedata.category(letter) not in ("Cc", "Cf", "Cs"))
    student = " ".join(unicodedata.normalize("NFKC", seen).casefold().split())
    if not student:
        raise ValueError("The id is empty.")
    return student


class Variation:
    """What `vary` allows. Each of `draws` is a list of rows, of which a student gets one."""

    def __init__(self, vary: object) -> None:
        self.draws: list[list[Numbers]]
        if vary is None:
            self.draws = []
        elif isinstance(vary, Mapping):
            self.draws = [_rows_of(name, values) for name, values in vary.items()]
        else:
            self.draws = [_given_rows(vary)]
        self.draws.sort(key=lambda rows: sorted(rows[0]))
        self.first: Numbers = {name: value for rows in self.draws for name, value in rows[0].items()}

    def corners(self) -> list[Numbers]:
        """A few combinations of the lists' ends, where a key is likeliest to fail."""
        ends = islice(product(*((rows[0], rows[-1]) for rows in self.draws)), 16)
        return [{name: value for row in rows for name, value in row.items()} for rows in ends]

    def numbers(self, sheet: str, student: str) -> Numbers:
        """A draw depends on its own names and values, so problems that vary alike describe one system."""
        numbers: Numbers = {}
        for rows in self.draws:
            digest = hashlib.sha256(json.dumps([sheet, student, rows], sort_keys=True).encode()).digest()
            numbers |= rows[int.from_bytes(digest) % len(rows)]
        return numbers


def _rows_of(name: object, values: object) -> list[Numbers]:
    return [_row({name: value}) for value in _listed(values, f"vary[{name!r}]")]


def _given_rows(vary: object) -> list[Numbers]:
    rows = _listed(vary, "vary")
    if not all(isinstance(row, Mapping) and row.keys() == rows[0].keys() for row in rows):
        raise ValueError(f"vary is {vary!r:.60}. As a list, it must hold dicts that have the same names.")
    return [_row(row) for row in rows]


def _listed(values: object, what: str) -> list[Any]:
    # A set has another order in each run of Python, and so would give other numbers.
    if isinstance(values, str | set | frozenset | Mapping) or not isinstance(values, Iterable):
        raise ValueError(f"{what} is {values!r:.60}. {_EXAMPLE}")
    listed = list(islice(values, MOST_VALUES + 1))
    if not 1 <= len(listed) <= MOST_VALUES:
        raise ValueError(f"{what} must have from 1 to {MOST_VALUES:,} values.")
    return listed


def _row(row: Mapping[Any, Any]) -> Numbers:
    for name in row:
        if not (isinstance(name, str) and name.isidentifier()):
            raise ValueError(f"vary has the name {name!r:.40}, which no function could take. {_EXAMPLE}")
    return {name: _value(value, name) for name, value in row.items()}


def _value(value: object, name: str) -> Value:
    if isinstance(value, str):
        return str(value)
    if isinstance(value, bool) or not isinstance(value, Real) or not math.isfinite(value):
        raise ValueError(f"vary gives {name} the value {value!r:.40}. Give finite numbers, or words.")
    if isinstance(value, Integral):
        return int(value)
    return float(f"{float(value):.12g}")  # The last bits of a computed value differ between machines.


def in_words(numbers: Numbers) -> str:
    """Such as "lam = 8, mu = 10"."""
    return ", ".join(f"{name} = {written(value)}" for name, value in numbers.items())


def written(value: Value) -> str:
    """A value as a problem's text shows it."""
    return f"{value:.12g}" if isinstance(value, float) else str(value)
