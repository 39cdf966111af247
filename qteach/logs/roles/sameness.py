"""Whether two readings give the same figures, as a start and an end do beside the length between them."""

from collections.abc import Sequence

import numpy as np

from .candidates import FEWEST_TO_TELL, correlation
from .readings import SCALES, Reading

AGREE = 0.9  # The correlation of two columns that hold the same lengths.


def different(readings: Sequence[Reading]) -> list[Reading]:
    """One of each that give other figures: that which has the waits, and the fewest roundings."""

    def merit(one: Reading) -> tuple[bool, bool, bool, int]:
        has_moments = {"started", "ended"} <= one.columns.keys()
        return "gap" not in one.columns, "wait" in one.values, has_moments, one.named_roles

    kept: list[Reading] = []
    for one in sorted(readings, key=merit, reverse=True):
        if not any(is_same(one, other) for other in kept):
            kept.append(one)
    return kept


def is_same(one: Reading, other: Reading) -> bool:
    """Whether they give the same figures, as far as both give any."""
    if not one.values or not other.values:
        return one.columns.get("count") is other.columns.get("count")
    if not _same_arrivals(one, other) or not same_lengths(one.values["service"], other.values["service"]):
        return False
    if "wait" not in one.values or "wait" not in other.values:
        return True
    served = (one.values["service"] > 0) & (other.values["service"] > 0)  # The others may be 0 in one only.
    if not served.any():
        return False
    mine, theirs = (own.values["wait"][served] / own.values["service"][served].mean() for own in (one, other))
    return not np.mean(np.abs(mine - theirs) > 0.2) > 0.2


def _same_arrivals(one: Reading, other: Reading) -> bool:
    if ("gap" in one.columns) == ("gap" in other.columns):
        return one.first is other.first
    gap, arrived = (one.first, other.first) if "gap" in one.columns else (other.first, one.first)
    steps = np.diff(arrived.on_a_line, prepend=np.nan)
    agree = any(np.mean(np.isclose(scale * gap.values, steps, rtol=0.05)) > 0.5 for scale in SCALES)
    return "gap" in gap.roles and ("arrived" in arrived.roles or agree)


def same_lengths(one: np.ndarray, other: np.ndarray) -> bool:
    """In whatever units, and however they were rounded."""
    rows = (one > 0) & (other > 0)
    if rows.sum() >= FEWEST_TO_TELL and correlation(one, other) > AGREE:
        return True
    return any(np.allclose(scale * one[rows], other[rows], rtol=0.05) for scale in SCALES)
