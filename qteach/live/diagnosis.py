"""Which assumption of the textbook's queue fails for a log, in plain words. docs/logs.md has the rules."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from ..drawing.text import shown
from ..experiments.shuffles import Outcomes, Shuffle

MATTERS = 0.2  # Two waits differ if by this share of the greater,
SLIGHT = 0.02  # and by this share of a mean service.
SURE = 0.99  # The share of shuffles that a replay must lie beyond.
ERRORS = 3  # Standard errors by which an scv must miss 1,
LIKE_ONE = 1.4  # and the factor by which it must.


class Spread(NamedTuple):
    """Of gaps or services. `rounding` is the most that the log's coarse times can have added to the scv."""

    scv: float
    size: int
    rounding: float


@dataclass(frozen=True)
class Ladder:
    """The mean wait by each model of one log, in `unit`."""

    name: str  # Of the Markov model, such as M/M/2.
    unit: str
    load: float
    service: float  # The mean.
    gaps: Spread
    services: Spread
    formula: float
    shuffled: dict[Shuffle, Outcomes]
    replayed: float
    observed: float  # It is nan unless the sliders stand as the log was.

    def differ(self, one: float, other: float) -> bool:
        """By enough to matter."""
        return abs(one - other) > max(MATTERS * max(one, other), SLIGHT * self.service)

    def apart(self, one: float, other: float) -> float:
        """How far, by their ratio."""
        slight = SLIGHT * self.service
        return abs(math.log((one + slight) / (other + slight)))

    def wait(self, value: float) -> str:
        """With its unit, and no more digits than the shuffles can give."""
        return f"{shown(value, digits=2)} {self.unit}"


class Finding(NamedTuple):
    weight: float  # How far it moves the wait.
    assumption: str
    why: str


def diagnosis(ladder: Ladder) -> str:
    """The assumption that moves the wait most, any others that fail, and how the real waits compare."""
    order = _order(ladder)
    found = [order, _steady_state(ladder), _shape(ladder.services, "services", "exponential services")]
    if order is None:  # A rush makes the gaps erratic too.
        found.append(_shape(ladder.gaps, "gaps", "Poisson arrivals"))
    failing = sorted(filter(None, found), reverse=True)
    if failing:
        first, *others = failing
        words = f"The assumption of {first.assumption} fails: {first.why}."
        words += "".join(f" Also, {one.why}." for one in others)
    else:
        low, high = ladder.shuffled[Shuffle.EXPONENTIAL].range()
        words = (
            f"No assumption of {ladder.name} is shown to fail. By luck alone, its mean wait in a log of "
            f"this size and load would be anywhere from {shown(low, digits=2)} to {ladder.wait(high)}."
        )
    return f"{words} {_against_the_facts(ladder)}".strip()


def _order(ladder: Ladder) -> Finding | None:
    whole, by_period = ladder.shuffled[Shuffle.WHOLE], ladder.shuffled[Shuffle.BY_PERIOD]
    low, high = whole.range(SURE)
    if low <= ladder.replayed <= high or not ladder.differ(whole.Wq, ladder.replayed):
        return None
    weight = ladder.apart(whole.Wq, ladder.replayed)
    if ladder.replayed < low:
        why = "the real order gives shorter waits than a shuffle, as when people come by appointment"
        return Finding(weight, "independent customers", f"{why} or servers hurry in a rush")
    if by_period.Wq > whole.Wq and ladder.apart(whole.Wq, by_period.Wq) > weight / 2:
        rise = f"from {shown(whole.Wq, digits=2)} to {ladder.wait(by_period.Wq)}"
        why = f"people come in rushes, which take the wait {rise}"
        return Finding(weight, "a steady arrival rate", why)
    why = "short gaps or long services come together, beyond what the time of day explains"
    return Finding(weight, "independent customers", why)


def _steady_state(ladder: Ladder) -> Finding | None:
    if math.isinf(ladder.formula):
        why = f"the load is {shown(ladder.load)}, so only the end of the log keeps the queue from growing"
        return Finding(math.inf, "a steady state", why)
    alike = ladder.shuffled[Shuffle.EXPONENTIAL]
    if ladder.formula <= alike.range()[1] or not ladder.differ(ladder.formula, alike.Wq):
        return None
    why = (
        f"a session starts empty, and at a load of {shown(ladder.load)} it ends before the queue has built up"
    )
    return Finding(ladder.apart(ladder.formula, alike.Wq), "a steady state", why)


def _shape(spread: Spread, what: str, assumption: str) -> Finding | None:
    """For n exponential times, the logarithm of the scv has a standard error of about 2 / √n."""
    margin = max(LIKE_ONE, math.exp(min(ERRORS * 2 / math.sqrt(spread.size), 50)))
    if 1 / margin <= spread.scv <= margin + spread.rounding or spread.size < 10:
        return None
    how = "steadier" if spread.scv < 1 else "more erratic"
    why = f"the {what} are {how} than exponential ones, with an scv of {shown(spread.scv, digits=2)}"
    return Finding(abs(math.log((1 + spread.scv) / 2)), assumption, why)


def _against_the_facts(ladder: Ladder) -> str:
    if math.isnan(ladder.observed):
        return ""
    if not ladder.differ(ladder.observed, ladder.replayed):
        return "The replay agrees with the observed waits."
    if ladder.observed > ladder.replayed:
        return (
            "People really waited longer than in the replay, so servers were not always serving while "
            "someone waited. Think of breaks, separate lines, and the time between two customers."
        )
    return (
        "People really waited less than in the replay, so at times there were more servers, "
        "or short jobs went first."
    )
