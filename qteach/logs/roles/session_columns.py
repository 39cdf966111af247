"""The columns that tell one session from another."""

from collections import Counter
from itertools import pairwise

import numpy as np

from ...model.times.dates import dates
from ...model.times.stamps import date_and_time, stamp
from ..tables.table import LogColumn, LogTable, plain
from ..words import names_sessions, speaks_of

LOOKED_AT = 300  # Rows.
MOST = 0.7  # The share of them of which a thing must hold.


def session_columns(table: LogTable, taken: list[str], is_in_order: bool) -> list[str]:
    """Of the columns that are not `taken`: one of dates, and any with a name such as Day or Shift.

    If the arrivals are in order, dates that come and go are those of something else, such as a booking.
    """
    free = sorted((name for name in table.names if name not in taken), key=names_sessions, reverse=True)
    found: list[str] = []
    has_dates = False
    for name in free:
        first = table.column(name, most=LOOKED_AT)
        is_dates = holds_dates(first)
        if is_dates and (has_dates or (is_in_order and not names_sessions(name) and _alternates(first))):
            continue
        if (is_dates or names_sessions(name)) and _is_shared(first):
            found.append(name)
            has_dates = has_dates or is_dates
    return found


def holds_dates(column: LogColumn) -> bool:
    """Whether its first cells are dates, with no time of day that changes from row to row."""
    cells = column.cells[:LOOKED_AT]
    texts = [plain(cell[:80]) for cell in cells if cell]
    different = set(texts)
    if not texts or (texts[0].isdigit() and not speaks_of(column.name, "date")):  # 46000 may be a price.
        return False
    times = {date_and_time(text)[1] for text in different if date_and_time(text)[0]}
    # Such as 07.01.14. Dates come again, and lie in a year or two.
    endings = {found.last for text in different if (found := stamp(text))}
    is_like_time = endings and (len(different) > len(texts) * MOST or len(endings) > 3)
    if is_like_time or len(times) > 1:
        return False
    return len(dates(different, None).days) > MOST * len(different)


def numbered(values: np.ndarray) -> np.ndarray:
    """A number for each different value or row, in the order in which they first come."""
    _, firsts, codes = np.unique(values, axis=0, return_index=True, return_inverse=True)
    return firsts.argsort().argsort()[codes.ravel()]


def _is_shared(column: LogColumn) -> bool:
    """Whether most of its values hold for more than one row."""
    rows = Counter(column.filled_down())
    return 2 * sum(count == 1 for count in rows.values()) <= len(rows)


def _alternates(column: LogColumn) -> bool:
    cells = column.filled_down()
    changes = sum(before != after for before, after in pairwise(cells))
    return changes > max(len(set(cells)), len(cells) / 4)
