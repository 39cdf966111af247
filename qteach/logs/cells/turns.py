"""Times of day with no date: where the clock has come round, and where it has gone back."""

from itertools import pairwise

import numpy as np

RUN = 4  # Rows in order on each side of a step back, before it looks like a new beginning.


def is_mostly_in_order(seconds: np.ndarray) -> bool:
    """As a log is that was written as things happened, with a late entry here and there."""
    steps = np.diff(seconds)
    return bool(np.count_nonzero(steps < 0) <= np.count_nonzero(steps > 0) / 3)


def unwrapped(seconds: np.ndarray, turn: float) -> np.ndarray:
    """With a `turn` of the clock added to the times after it came round, in whatever order the rows are.

    Nobody was watching during the longest gap on the clock's face, so the log begins after that.
    """
    ordered = np.sort(seconds)
    if len(ordered) < 2 or ordered[-1] - ordered[0] >= turn:
        return seconds
    gaps, long = np.diff(ordered), turn / 8
    longest = int(gaps.argmax())
    if ordered[0] + turn - ordered[-1] >= long:
        return seconds
    if gaps[longest] >= long:
        return np.where(seconds <= ordered[longest], seconds + turn, seconds)
    # It was kept round the clock, so only the order of its rows can tell.
    if not is_mostly_in_order(seconds):
        return seconds
    return seconds + turn * ((np.unwrap(seconds, period=turn) - seconds) / turn).round()


def restarts(seconds: np.ndarray, is_sure: bool = False) -> list[int]:
    """The rows at which a log that is in order goes back, and runs through the same times again.

    If it `is_sure` to have some, they are wherever it goes back by more than one misplaced row.
    """
    if not is_mostly_in_order(seconds) and is_mostly_in_order(-seconds):  # The newest row is at the top.
        seconds = -seconds
    back = (np.flatnonzero(np.diff(seconds) < 0) + 1).tolist()
    if is_sure:
        last = len(seconds) - 1
        return [
            row
            for row in back
            if seconds[row] <= seconds[max(row - 2, 0)] and seconds[min(row + 1, last)] <= seconds[row - 1]
        ]
    if not is_mostly_in_order(seconds):
        return []
    found = [0]
    for row in back:
        before, after = seconds[max(row - RUN, found[-1]) : row], seconds[row : row + RUN]
        if len(before) == len(after) == RUN and after.max() < before.min():
            found.append(row)
    overlaps = (
        np.count_nonzero((earlier.min() <= later) & (later <= earlier.max())) >= RUN
        for earlier, later in pairwise(np.split(seconds, found[1:]))
    )
    return found[1:] if any(overlaps) else []
