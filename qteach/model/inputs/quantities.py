"""A typed number with its unit."""

import math
import re
import unicodedata

from ..times.units import SECONDS, short_form
from .typed import LONGEST, parse_number, with_hints

SHARE = "%"
_TRAILING_WORDS = re.compile(r"(.*[\d.,∞]|[+-]?inf(?:inity|inite)?\b) ?((?:[^\W\d¹²³⁰⁴-⁹]|/\D)\D*)")


def read(text: str, unit: str) -> float:
    """What `text` means in `unit`. A share, whose unit is "%", comes back from 0 to 1."""
    examples = "2.5 or 1/4" if unit and unit != SHARE else "0.05, 5 % or 1/20"
    return with_hints(lambda typed: _read(typed, unit), text, f"Type a number, such as {examples}.")


def _read(text: str, unit: str) -> float:
    if len(text) > LONGEST:
        return parse_number(text)  # which refuses it
    number, typed_unit = _split(text)
    if _plain(typed_unit) in ("percent", "per cent"):
        number, typed_unit = number + SHARE, ""
    value, in_percent = parse_number(number), _plain(number).endswith(SHARE)
    if unit == SHARE and not typed_unit:
        return _share(value, bare=not in_percent and is_bare(number))
    if in_percent and unit:
        raise ValueError(f"This is not a percentage. Its unit is “{unit}”.")
    return value * _factor(typed_unit, unit) if typed_unit else value


def is_bare(text: str) -> bool:
    """Whether `text` is a number that does not say if it is a percentage."""
    return not re.search("[%٪/⁄∕]|cent", _plain(text))


def is_near(value: float, target: float, tolerance: float) -> bool:
    """Whether `value` is within the fraction `tolerance` of `target`."""
    if math.isinf(target):
        return value == target
    return abs(value - target) <= (tolerance + 1e-9) * abs(target)


def show(value: float, unit: str, digits: int = 3) -> str:
    """To so many significant digits, with its unit. A share becomes a percentage."""
    if unit == SHARE:
        value *= 100
    rounded = float(f"{value:.{digits}g}") if abs(value) < 10**digits else round(value, 0)
    number = "∞" if value == math.inf else f"{rounded:.12g}".replace("inf", "∞")
    return number if math.isinf(value) else f"{number} {unit}".strip()


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).lower().split())


def _split(text: str) -> tuple[str, str]:
    match = _TRAILING_WORDS.fullmatch(" ".join(text.lower().split()))
    return (match[1], match[2]) if match else (text, "")


def _share(value: float, bare: bool) -> float:
    if bare and value == 1:
        raise ValueError("1 can be read in two ways. Type 1 % or 100 %.")
    if bare and value > 1:  # No share is above 1, so this can only be a percentage.
        value /= 100
    if not 0 <= value <= 1:
        raise ValueError("Give a share from 0 % to 100 %.")
    return value


def _factor(typed_unit: str, unit: str) -> float:
    typed = short_form(typed_unit)
    wanted = short_form(unit)
    if typed == wanted:
        return 1
    if typed in SECONDS and wanted in SECONDS:
        return SECONDS[typed] / SECONDS[wanted]
    raise ValueError("Type the number alone." + (f" Its unit is “{unit}”." if unit else ""))
