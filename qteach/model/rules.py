"""All that is known of each routing policy and each queue discipline, in one record apiece.

The engine has the code that carries a rule out. Everything else asks these records.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

Named = str | Callable[..., Any]  # What a user gives: a rule's name, or a function of their own.


@dataclass(frozen=True)
class Policy:
    """How a router chooses a branch."""

    name: str
    random: bool = False  # It draws random numbers.
    weighted: bool = False  # It reads the weights, and sends nothing to a weight of 0.
    reads_state: bool = False  # Its choice depends on more than chance and its own past.
    tokens: bool = False  # Its weights are whole numbers of tokens, and it can skip a full branch.

    @property
    def blind(self) -> bool:
        """Whether it never looks at the queues behind it."""
        return not self.reads_state and not self.tokens


ROUND_ROBIN = Policy("round-robin")
RANDOM = Policy("random", random=True)
WEIGHTED = Policy("weighted", random=True, weighted=True)
WRR = Policy("wrr", weighted=True, tokens=True)
SMOOTH_WRR = Policy("smooth-wrr", weighted=True)
SHORTEST_QUEUE = Policy("shortest-queue", random=True, reads_state=True)
TWO_CHOICES = Policy("two-choices", random=True, reads_state=True)
OWN_POLICY = Policy("own policy", random=True, reads_state=True)

_POLICIES = {
    policy.name: policy
    for policy in (ROUND_ROBIN, RANDOM, WEIGHTED, WRR, SMOOTH_WRR, SHORTEST_QUEUE, TWO_CHOICES)
}
POLICIES = tuple(_POLICIES)


def policy_of(given: Named) -> Policy:
    """The record of a policy that has been checked."""
    return OWN_POLICY if callable(given) else _POLICIES[given]


@dataclass(frozen=True)
class Discipline:
    """How a station chooses whom to serve."""

    name: str
    random: bool = False  # It draws random numbers.


FIFO = Discipline("fifo")
LIFO = Discipline("lifo")
RANDOM_ORDER = Discipline("random", random=True)

_DISCIPLINES = {discipline.name: discipline for discipline in (FIFO, LIFO, RANDOM_ORDER)}
DISCIPLINES = tuple(_DISCIPLINES)


def discipline_of(given: Named) -> Discipline:
    """The record of a discipline that has been checked."""
    return _DISCIPLINES[str(given)]
