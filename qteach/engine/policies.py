"""How a router chooses. A policy gives the index of a branch, or None if it will choose none."""

from __future__ import annotations

import inspect
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from ..model.kinds import rules
from .entities import Entity, as_customer

if TYPE_CHECKING:
    from .router import Router

Chooser = Callable[["Router", Entity], int | None]


def round_robin(router: Router, entity: Entity) -> int:
    router.turn = (router.turn + 1) % len(router.branches)
    return router.turn


def random(router: Router, entity: Entity) -> int:
    return int(next(router.uniforms) * len(router.branches))


def weighted(router: Router) -> Iterator[int]:
    """All its choices to come. It is the commonest policy, and this spares it a Python call for each."""
    return map(partial(bisect_right, router.bounds), router.uniforms)


def wrr(router: Router, entity: Entity) -> int | None:
    """The first branch that has a token and room spends the token. If none has both, refill them all."""
    scan: Sequence[int] = range(len(router.branches))[:: -1 if router.settings.reverse_order else 1]
    if router.settings.skip_full:
        free = [i for i in scan if router.ways[i].has_room(entity)]
        if any(router.weights[i] for i in free):
            scan = free
        else:  # A full branch is better than none, if it holds the entity or sends it on.
            scan = free + [i for i in scan if router.ways[i].has_fallback]
    if scan and not any(router.tokens[i] for i in scan):
        router.tokens = list(router.weights)
    for i in scan:
        if router.tokens[i]:
            router.tokens[i] -= 1
            return i
    return None


def smooth_wrr(router: Router, entity: Entity) -> int:
    """Every branch earns its weight, and the richest pays for the entity with the sum of them all."""
    credit = router.credit = [a + b for a, b in zip(router.credit, router.whole_weights, strict=True)]
    richest = credit.index(max(credit))
    credit[richest] -= sum(router.whole_weights)
    return richest


def shortest_queue(router: Router, entity: Entity) -> int:
    lengths = [router.ways[i].length for i in router.open]
    least = min(lengths)
    tied = [i for i, length in zip(router.open, lengths, strict=True) if length == least]
    return tied[int(next(router.uniforms) * len(tied))]


def two_choices(router: Router, entity: Entity) -> int:
    first = router.open[int(next(router.uniforms) * len(router.open))]
    second = router.open[int(next(router.uniforms) * len(router.open))]
    return second if router.ways[second].length < router.ways[first].length else first


CHOOSERS: dict[rules.Policy, Chooser | None] = {
    rules.ROUND_ROBIN: round_robin,
    rules.RANDOM: random,
    rules.WEIGHTED: None,  # The router takes the next of `weighted`.
    rules.WRR: wrr,
    rules.SMOOTH_WRR: smooth_wrr,
    rules.SHORTEST_QUEUE: shortest_queue,
    rules.TWO_CHOICES: two_choices,
}


def chooser(policy: rules.Named) -> Chooser | None:
    """The function that carries a policy out."""
    return own_policy(policy) if callable(policy) else CHOOSERS[rules.policy_of(policy)]


@dataclass(frozen=True)
class Branch:
    """What a user's own policy sees of one branch."""

    name: Any
    weight: float
    length: int  # Those in service and on their way included.
    full: bool


def wants_customer(function: Callable[..., Any]) -> bool:
    """A third argument that has a default is left to it, unless it is called `customer`."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:  # Some functions that are written in C do not say.
        return False
    positional = [one for one in parameters if one.kind in (one.POSITIONAL_ONLY, one.POSITIONAL_OR_KEYWORD)]
    return any(third.default is third.empty or third.name == "customer" for third in positional[2:3])


def own_policy(function: Callable[..., Any]) -> Chooser:
    with_customer = wants_customer(function)

    def choose(router: Router, entity: Entity) -> int:
        branches = [
            Branch(part.name, weight, way.length, not way.has_room(entity))
            for part, weight, way in zip(router.branches, router.weights, router.ways, strict=True)
        ]
        customer = [as_customer(entity, router.clock.now)] if with_customer else []
        try:
            choice = function(list(branches), router.rng, *customer)
        except Exception as error:
            raise ValueError(
                f"Router {router.name!r}: its policy failed with {error!r}. "
                "A policy is called as policy(branches, rng) or policy(branches, rng, customer), "
                "and returns one of the branches."
            ) from error
        for i, branch in enumerate(branches):
            if choice is branch or (isinstance(choice, str) and choice == branch.name):
                return i
        raise ValueError(
            f"Router {router.name!r}: its policy returned {choice!r}. It must return one of the "
            f"branches that it was given, or one of their names: {[branch.name for branch in branches]}."
        )

    return choose
