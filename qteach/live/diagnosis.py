"""Which assumption of the textbook's queue fails for a log, in plain words.

docs/reference/logs.md has the rules.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

from ..drawing.text import shown
from ..experiments.shuffles import Outcomes, Shuffle

MATTERS = 0.2  # Two waits differ if by this share of the greater,
SLIGHT = 0.02  # and by this share of a mean service.
SURE = 0.99  # The share of shuffles that a replay must lie beyond.
FEWEST = 20  # Customers, for anything to be said.
SETTLING = 5  # A queue forgets its start in about this many times (sum of scvs) / (1 − ρ)² customers.
ERRORS = 3  # Standard errors by which an scv must miss 1,
LIKE_ONE = 1.4  # and the factor by which it must.


class Variability(NamedTuple):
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
    session: float  # The mean number of customers in one.
    gaps: Variability
    services: Variability
    formula: float
    shuffled: dict[Shuffle, Outcomes]
    replayed: float
    observed: float  # Or nan.
    abandonment: float  # As logged. If there is any, the Markov model is Erlang A.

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


RUSHES = "a steady arrival rate"


class Finding(NamedTuple):
    weight: float  # How far it moves the wait.
    assumption: str
    why: str


def diagnosis(ladder: Ladder) -> str:
    """How the real waits compare, the assumption that moves the wait most, and any others that fail."""
    words = _of_assumptions(ladder)
    if ladder.abandonment:
        share = shown(ladder.abandonment, True)
        words = f"{share} gave up, and of the formulas only Erlang A allows for that. {words}"
    if math.isnan(ladder.observed):
        return words
    if not ladder.differ(ladder.observed, ladder.replayed):
        return f"{words} The replay agrees with the observed waits."
    if ladder.observed > ladder.replayed:
        how = "longer"
        causes = "separate lines, breaks, fewer servers for part of the time, or pauses between customers"
    else:
        how, causes = "less", "more servers at times, or short jobs that went first"
    return (
        f"Even the replay misses: people really waited {how}, so its what-ifs may be off too. "
        f"Look for {causes}. {words}"
    )


def _of_assumptions(ladder: Ladder) -> str:
    if ladder.services.size < FEWEST:
        counted = "services" if ladder.abandonment else "customers"
        return f"{ladder.services.size} {counted} are too few to tell which assumptions hold."
    order = _order(ladder)
    found = [order, _steady_state(ladder)]
    found.append(_shape(ladder.services, ladder.gaps, "services", "exponential services"))
    if order is None or order.assumption != RUSHES:  # A rush makes the gaps erratic too.
        found.append(_shape(ladder.gaps, ladder.services, "gaps", "Poisson arrivals"))
    failing = sorted(filter(None, found), reverse=True)
    if failing:
        first, *others = failing
        words = f"The assumption of {first.assumption} fails: {first.why}."
        words += "".join(f" Also, {one.why}." for one in others)
    else:
        low, high = ladder.shuffled[Shuffle.EXPONENTIAL].range()
        words = (
            f"No assumption of {ladder.name} about arrivals or services is shown to fail. By luck alone, its "
            f"wait in a log of this size and load would be {shown(low, digits=2)} to {ladder.wait(high)}."
        )
    return words


def _order(ladder: Ladder) -> Finding | None:
    whole = ladder.shuffled[Shuffle.WHOLE]
    by_period = ladder.shuffled[Shuffle.BY_PERIOD]
    low, high = whole.range(SURE)
    if low <= ladder.replayed <= high or not ladder.differ(whole.Wq, ladder.replayed):
        return None
    weight = ladder.apart(whole.Wq, ladder.replayed)
    if ladder.replayed < low:
        why = "the real order of the gaps and services is more even than a shuffle, and gives shorter waits"
        return Finding(weight, "independent customers", why)
    if by_period.Wq > whole.Wq and ladder.apart(whole.Wq, by_period.Wq) > weight / 2:
        rise = f"from {shown(whole.Wq, digits=2)} to {ladder.wait(by_period.Wq)}"
        why = f"people come in rushes, which take the wait {rise}"
        return Finding(weight, RUSHES, why)
    why = "short gaps or long services come together, beyond what the time of day explains"
    return Finding(weight, "independent customers", why)


def _steady_state(ladder: Ladder) -> Finding | None:
    if math.isinf(ladder.formula):
        why = f"the load is {shown(ladder.load)}, so only the end of the log keeps the queue from growing"
        return Finding(math.inf, "a steady state", why)
    if ladder.session * (1 - ladder.load) ** 2 > SETTLING * (ladder.gaps.scv + ladder.services.scv):
        return None
    alike = ladder.shuffled[Shuffle.EXPONENTIAL]
    if ladder.formula <= alike.range()[1] or not ladder.differ(ladder.formula, alike.Wq):
        return None
    why = (
        f"a session starts empty, and at a load of {shown(ladder.load)} it ends before the queue has built up"
    )
    return Finding(ladder.apart(ladder.formula, alike.Wq), "a steady state", why)


def _shape(spread: Variability, other: Variability, what: str, assumption: str) -> Finding | None:
    """For n exponential times, the logarithm of the scv has a standard error of about 2 / √n."""
    margin = max(LIKE_ONE, math.exp(min(ERRORS * 2 / math.sqrt(spread.size), 50)))
    if 1 / margin <= spread.scv <= margin + spread.rounding:
        return None
    how = "steadier" if spread.scv < 1 else "more erratic"
    why = f"the {what} are {how} than exponential ones, with an scv of {shown(spread.scv, digits=2)}"
    if what == "gaps" and spread.scv > 1:
        why += ", as when people come in groups or in rushes"
    # By Kingman, the wait goes with the sum of the two scvs.
    weight = abs(math.log((spread.scv + other.scv + SLIGHT) / (1 + other.scv)))
    return Finding(weight, assumption, why)
