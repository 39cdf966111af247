"""Numbers as people type them: in a box, in a list of weights or in a column of measurements."""

import math
import re
import unicodedata
from collections.abc import Callable
from typing import TypeVar

LONGEST = 100  # characters
NO_NUMBER = "Type a number, such as 0.05, 5 % or 1/20."

_MARKS = str.maketrans({"−": "-", "–": "-", "‐": "-", "⁄": "/", "∕": "/", "٫": ".", "٪": "%"})
_INFINITY = re.compile(r"[+-]?(∞|inf|infinity|infinite)")
_DECIMAL = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?")
_SPACED_THOUSANDS = re.compile(r"[+-]?\d{1,3}( \d{3})+([.,]\d+)?")
_COMMA_OR_THOUSANDS = re.compile(r"[+-]?(?!0)\d{1,3},\d{3}")

T = TypeVar("T")


class NoNumber(ValueError):
    """Text that is no number at all. `why` may say what is wrong with it."""

    def __init__(self, why: str = "") -> None:
        super().__init__(f"{why} {NO_NUMBER}".strip())
        self.why = why


class TwoReadings(ValueError):
    """A comma that may be a decimal mark or may set off thousands."""

    def __init__(self, text: str, readings: list[str]) -> None:
        advice = f" Type {' or '.join(readings)}." if readings else ""
        super().__init__(f"{text} can be read in two ways.{advice}")
        self.text = text
        self.readings = readings


def with_hints(read: Callable[[str], T], text: str, hint: str, check: Callable[[T], object] = bool) -> T:
    """`read(text)`, but an error suggests only what `read` and `check` accept. `hint` says what to type."""
    try:
        return read(text)
    except NoNumber as error:
        raise ValueError(f"{error.why} {hint}".strip()) from None
    except TwoReadings as error:
        readings = [reading for reading in error.readings if _accepts(read, check, reading)]
        raise ValueError(f"{TwoReadings(error.text, readings)} {'' if readings else hint}".strip()) from None


def _accepts(read: Callable[[str], T], check: Callable[[T], object], text: str) -> bool:
    try:
        check(read(text))
    except ValueError:
        return False
    return True


def parse_number(text: str) -> float:
    """The number that `text` means, or a ValueError whose message is a hint for the typist.

    >>> [parse_number(text) for text in ["0,05", "5 %", "1/20", "5e-2", "∞"]]
    [0.05, 0.05, 0.05, 0.05, inf]
    """
    text = _tidied(text)
    if _INFINITY.fullmatch(text):
        return -math.inf if text.startswith("-") else math.inf

    top, slash, bottom = text.removesuffix("%").partition("/")
    value = _decimal(top)
    if slash:
        divisor = _decimal(bottom)
        if divisor == 0:
            raise ValueError("A fraction cannot have 0 below the line.")
        value /= divisor
    if not math.isfinite(value):
        raise ValueError("That number is too large.")
    # Rounding makes 0.7 % exactly 0.007.
    return float(f"{value / 100:.15g}") if text.endswith("%") else value


def parse_decimal(text: str) -> float:
    """As `parse_number`, but with no fraction, percentage or infinity. In a table, 3/4 may be a date."""
    return _decimal(_tidied(text))


def _tidied(text: str) -> str:
    if len(text) > LONGEST:
        raise NoNumber("That is too long.")
    # Normalising would turn 10² into 102, and 1½ into 11/2.
    if not text.isascii() and len(text.strip()) > 1 and "No" in map(unicodedata.category, text):
        raise NoNumber("Use plain digits.")
    return " ".join(unicodedata.normalize("NFKC", text).translate(_MARKS).lower().split())


def _decimal(text: str) -> float:
    text = re.sub(r"^([+-]) ", r"\1", text.strip())
    if _COMMA_OR_THOUSANDS.fullmatch(text):
        whole, rest = text.split(",")
        fraction = f"{whole}.{rest}".rstrip("0").rstrip(".")
        raise TwoReadings(text, [whole + rest, fraction])
    if _SPACED_THOUSANDS.fullmatch(text):
        text = text.replace(" ", "")
    if _DECIMAL.fullmatch(text):
        value = float(text.replace(",", "."))
        if math.isinf(value):
            raise ValueError("That number is too large.")
        return value
    if re.fullmatch(r"[+-]?\d+([.,]\d+){2,}", text):
        raise ValueError("Use one decimal mark, and none between thousands.")
    raise NoNumber
