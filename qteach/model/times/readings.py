"""Columns that can be read in two ways. `gaps` refuses them, and names the format that settles it."""

import numpy as np

from .dates import dates
from .stamps import stamp

IF_NOT = "If they are plain numbers, give format='number'."
SPREADSHEET_DAYS = (30_000, 60_000)  # The years 1982 to 2064.


def refuse_doubtful_numbers(numbers: np.ndarray, unit: str, has_start: bool) -> None:
    """A file that has lost its formats shows clock times as numbers. `numbers` begin with any start."""
    first, last = numbers[0], numbers[-1]
    if first < 0 or (has_start and first == 0):  # They count from 0, as no clock does.
        return
    if _like_days(numbers, unit, has_start):
        looks, format = "a spreadsheet's dates or fractions of a day", "days"
    elif _like_dotted_times(numbers):
        looks, format = "hours and minutes", "h.mm"
    elif _like_packed_times(numbers, unit):
        looks, format = "hours and minutes", "hhmm"
    else:
        return
    raise ValueError(
        f"gaps: the times {first:.15g} to {last:.15g} look like {looks}. "
        f"If so, give format={format!r}. {IF_NOT}"
    )


def _like_days(numbers: np.ndarray, unit: str, has_start: bool) -> bool:
    first, last = numbers[0], numbers[-1]
    if unit == "d" or _whole(numbers):
        return False
    if SPREADSHEET_DAYS[0] < first and last < SPREADSHEET_DAYS[1]:
        return bool(last - first < len(numbers) - 1 or (last - first < 366 and not has_start))
    if last >= 1 or _whole(1000 * numbers):
        return False
    return _whole(86_400 * numbers, within=0.05) or bool(first > 0.2 and unit in ("min", "h"))


def _like_dotted_times(numbers: np.ndarray) -> bool:
    """Such as 8.55. Tenths and quarters are more likely plain numbers, as is a pair in the small hours."""
    if not _are_hours_and_minutes(100 * numbers) or _whole(10 * numbers) or _whole(4 * numbers):
        return False
    return bool(numbers[0] >= (1 if len(numbers) > 2 else 5))


def _like_packed_times(numbers: np.ndarray, unit: str) -> bool:
    """Such as 855. Within one hour, both readings give the same minutes."""
    agree = unit == "min" and numbers[0] // 100 == numbers[-1] // 100
    return _are_hours_and_minutes(numbers) and numbers[0] >= 500 and unit not in ("μs", "ms") and not agree


def _whole(numbers: np.ndarray, within: float = 1e-6) -> bool:
    return bool(np.all(np.abs(numbers - numbers.round()) < within))


def _are_hours_and_minutes(digits: np.ndarray) -> bool:
    return _whole(digits) and digits[-1] < 2400 and bool(np.all(digits.round() % 100 < 60))


def refuse_doubtful_texts(texts: list[str]) -> None:
    """Of plain texts that all read as 24-hour times."""
    stamps = [found for text in texts if (found := stamp(text))]
    seen = f"gaps: times such as {texts[0]}"
    if all(one.is_short for one in stamps) and min(one.first for one in stamps) < 2:
        raise ValueError(
            f"{seen} may be a stopwatch's minutes and seconds. If so, give format='m:ss'. If they are hours "
            "and minutes, give format='h.mm'."
        )
    different = set(texts)
    in_one_year = len({one.last for one in stamps}) == 1 and len(different) > 1
    if in_one_year and any(len(dates(different, order).days) == len(different) for order in (True, False)):
        raise ValueError(
            f"{seen} may be dates. If so, convert the column with pandas.to_datetime. If they are times of "
            "day, give format='h.mm'."
        )
