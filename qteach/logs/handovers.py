"""A server that has a line takes the next customer as the last one leaves. That tells starts from arrivals.

Each test is set against chance: the same moments, with every length moved to another customer.
"""

import math
from collections.abc import Iterator

import numpy as np

SHIFTS = (2, 3, 5)  # Rows by which the lengths are moved.
WALK_UP = 0.1  # The share of a usual service that may pass before the next one begins.
EXACT = 1e-4  # The share of that, where a machine kept the log.
EVENLY = 1.7  # Real ends are spread more evenly than moved ones, so luck meets up to 1.6 times as many.
LIKELY, CERTAIN = 6, 9  # Chance would give as much once in e to this power.


def slack_of(services: np.ndarray) -> float:
    """How far apart two moments may be, and still be the same to someone with a watch."""
    return WALK_UP * float(np.median(services))


def meets(moments: np.ndarray, others: np.ndarray, slack: float) -> np.ndarray:
    """For each moment, whether another customer's, of `others`, is within `slack` of it."""
    ordered = np.sort(others)
    near = ordered.searchsorted(moments + slack, "right") - ordered.searchsorted(moments - slack)
    return near > (np.abs(others - moments) <= slack)


def waits_end_in_handovers(arrived: np.ndarray, waits: np.ndarray, services: np.ndarray) -> bool:
    """Whether somebody did not wait, and most who did began as another finished. Rows are by arrival."""
    slack = slack_of(services)
    waited = waits > slack
    if waited.all() or not waited.any():
        return False
    handovers = _handovers(arrived + waits, services, waited, slack, least=0.5)
    return any(
        seen > EVENLY * chance and _surprise(seen, chance, int(waited.sum())) > LIKELY
        for seen, chance in handovers
    )


def are_starts(moments: np.ndarray, lengths: np.ndarray) -> bool:
    """Whether these moments keep to the ends of the `lengths` before them, as no arrivals do.

    Either they fall on such an end, or they never come before it. The moments are in order.
    """
    count = len(moments)
    if count <= max(SHIFTS):
        return False
    slack = slack_of(lengths)
    for seen, chance in _handovers(moments, lengths, np.ones(count, bool), slack, least=0.25):
        if seen > 1.5 * EVENLY * chance and _surprise(seen, chance, count) > CERTAIN:
            return True
    gaps = np.diff(moments, append=math.inf) + slack
    overlaps = float(np.mean(gaps < lengths))
    if overlaps > 1 / 4:
        return False
    by_chance = float(np.mean([gaps < np.roll(lengths, shift) for shift in SHIFTS]))
    return overlaps <= by_chance / 4 and _surprise(1 - overlaps, 1 - by_chance, count) > CERTAIN


def are_ends(moments: np.ndarray, services: np.ndarray) -> bool:
    """The same, with time running backwards."""
    return are_starts(-moments[::-1], services[::-1])


def _handovers(
    starts: np.ndarray, lengths: np.ndarray, among: np.ndarray, slack: float, least: float
) -> Iterator[tuple[float, float]]:
    """The share of those starts that meet an end, if over `least`, and the share that would by chance.

    It looks first for those that do so nearly, and then exactly.
    """
    for own in (slack, slack * EXACT):
        seen = float(meets(starts, starts + lengths, own)[among].mean())
        if seen < least:
            return
        chance = np.array([meets(starts, starts + np.roll(lengths, shift), own)[among] for shift in SHIFTS])
        yield seen, float((chance.sum() + 1) / (chance.size + 1))


def _surprise(seen: float, chance: float, count: int) -> float:
    """Chernoff's bound on the odds against a share as high as that `seen`, as a logarithm."""
    if seen <= chance:
        return 0.0
    chance = max(chance, 1 / (3 * count + 1))
    rest = (1 - seen) * math.log((1 - seen) / (1 - chance)) if seen < 1 else 0.0
    return count * (seen * math.log(seen / chance) + rest)
