"""Units of time, and the ways in which people spell them."""

import unicodedata

from ..inputs.values import one_of

SECONDS = {"μs": 1e-6, "ms": 1e-3, "s": 1.0, "min": 60.0, "h": 3600.0, "d": 86400.0}
DAY = SECONDS["d"]
# Lengths that are round on a clock, in seconds.
CLOCK_STEPS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10_800, 21_600, 43_200, 86_400)
_SPELLINGS = {
    "us": "μs",
    "microsecond": "μs",
    "msec": "ms",
    "millisecond": "ms",
    "sec": "s",
    "second": "s",
    "minute": "min",
    "hr": "h",
    "hour": "h",
    "day": "d",
}


def short_form(unit: str) -> str:
    """The symbol of a unit of time. Any other unit comes back in the singular and in lower case.

    >>> [short_form(unit) for unit in ["Hours", "ms", "mins.", "Packets"]]
    ['h', 'ms', 'min', 'packet']
    """
    name = " ".join(unicodedata.normalize("NFKC", unit).lower().split()).removesuffix(".")
    if name not in SECONDS and name not in _SPELLINGS:
        name = name.removesuffix("s")
    return _SPELLINGS.get(name, name)


def symbol_of(unit: str) -> str:
    """The symbol of a unit of time, however it is spelled. Any other unit is refused."""
    symbol = short_form(str(unit))
    return str(one_of(symbol if symbol in SECONDS else unit, "The unit", SECONDS))


def seconds_in(unit: str) -> float:
    """The length of a unit of time."""
    return SECONDS[symbol_of(unit)]


def in_words(time: float, unit: str) -> str:
    """A time with its unit. Part of a minute, hour or day is told in the next smaller unit.

    >>> in_words(1 / 3, "min"), in_words(0.5, "s")
    ('20 s', '0.5 s')
    """
    smaller = {"min": "s", "h": "min", "d": "h"}.get(short_form(unit))
    if smaller is not None and 0 < time < 1:
        return in_words(time * seconds_in(unit) / SECONDS[smaller], smaller)
    return f"{float(f'{time:.4g}'):.15g} {unit}"


def length_in_words(seconds: float) -> str:
    """In the largest unit of which it holds one.

    >>> length_in_words(90), length_in_words(7200), length_in_words(0.25)
    ('1.5 min', '2 h', '250 ms')
    """
    unit = next((unit for unit in reversed(SECONDS) if SECONDS[unit] <= seconds), "s")
    return in_words(float(f"{seconds / SECONDS[unit]:.3g}"), unit)


def on_the_clock(seconds: float) -> str:
    """The time of day, this long after a midnight.

    >>> on_the_clock(9.5 * 3600), on_the_clock(25 * 3600)
    ('9:30', '1:00')
    """
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours % 24}:{minutes:02}"
