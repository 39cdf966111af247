"""The policies that look down a router's branches, or keep accounts of their own."""

import inspect
import math
from bisect import bisect_right
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Any

from ...model.kinds import rules
from ...model.structure.classes import no_branch_for
from ..entities import Entity
from ..router import RouterPart, upper_bounds
from .customers import as_customer
from .feature import Feature, ModelRun
from .ways import Way


class Chooser:
    """It carries out a policy. It is made afresh when the policy, the branches or their weights change."""

    ways: list[Way]  # One for each branch, if the policy looks.

    def __init__(self, router: RouterPart, weights: list[float]) -> None:
        self.router = router
        self.weights = weights
        self.uniforms = router.uniforms
        self.open = [i for i, weight in enumerate(weights) if weight]

    def choose(self, entity: Entity) -> int | None:
        """The index of a branch, or None if it will choose none."""
        raise NotImplementedError


class ByWeight(Chooser):
    """For one class of several. With weights for all, a router does this by itself."""

    def __init__(self, router: RouterPart, weights: list[float]) -> None:
        super().__init__(router, weights)
        self.bounds = upper_bounds(weights)

    def choose(self, entity: Entity) -> int:
        return bisect_right(self.bounds, next(self.uniforms))


class BySize(Chooser):
    def choose(self, entity: Entity) -> int:
        return self.router.settings.branch_for(entity.size)


class TokenChooser(Chooser):
    """The first branch that has a token and room spends the token. If none has both, all are refilled."""

    def __init__(self, router: RouterPart, weights: list[float]) -> None:
        super().__init__(router, weights)
        self.tokens = list(self.weights)

    def choose(self, entity: Entity) -> int | None:
        settings = self.router.settings
        scan: Sequence[int] = range(len(self.weights))
        if settings.reverse_order:
            scan = scan[::-1]
        if settings.skip_full:
            free = [i for i in scan if self.ways[i].has_room(entity)]
            if any(self.weights[i] for i in free):
                scan = free
            else:  # A full branch is better than none, if it holds the entity or sends it on.
                scan = free + [i for i in scan if self.ways[i].has_fallback(entity)]
        if scan and not any(self.tokens[i] for i in scan):
            self.tokens = list(self.weights)
        for i in scan:
            if self.tokens[i]:
                self.tokens[i] -= 1
                return i
        return None


class SmoothTurns(Chooser):
    """Every branch earns its weight, and the richest pays for the entity with the sum of them all."""

    def __init__(self, router: RouterPart, weights: list[float]) -> None:
        super().__init__(router, weights)
        self.earnings = as_whole_numbers(self.weights)
        self.credit = [0] * len(self.weights)

    def choose(self, entity: Entity) -> int:
        credit = self.credit = [a + b for a, b in zip(self.credit, self.earnings, strict=True)]
        richest = credit.index(max(credit))
        credit[richest] -= sum(self.earnings)
        return richest


def as_whole_numbers(weights: list[float]) -> list[int]:
    """The same ratios, in numbers that add up without rounding.

    >>> as_whole_numbers([0.1, 0.2, 0.3])
    [1, 2, 3]
    """
    ratios = [Fraction(weight / max(weights)).limit_denominator(10**9) for weight in weights]
    common = math.lcm(*(ratio.denominator for ratio in ratios))
    return [int(ratio * common) for ratio in ratios]


class ShortestQueue(Chooser):
    def choose(self, entity: Entity) -> int:
        lengths = [self.ways[i].length() for i in self.open]
        least = min(lengths)
        tied = [i for i, length in zip(self.open, lengths, strict=True) if length == least]
        return tied[int(next(self.uniforms) * len(tied))]


class TwoChoices(Chooser):
    def choose(self, entity: Entity) -> int:
        first = self.open[int(next(self.uniforms) * len(self.open))]
        second = self.open[int(next(self.uniforms) * len(self.open))]
        if self.ways[second].length() < self.ways[first].length():
            return second
        return first


@dataclass(frozen=True)
class Branch:
    """What a user's own policy sees of one branch."""

    name: Hashable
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


class OwnPolicy(Chooser):
    """A user's function is shown the branches, and returns one."""

    def __init__(self, router: RouterPart, weights: list[float]) -> None:
        super().__init__(router, weights)
        assert callable(router.settings.policy)
        self.function = router.settings.policy
        self.with_customer = wants_customer(self.function)

    def choose(self, entity: Entity) -> int:
        router = self.router
        branches = [
            Branch(part.name, weight, way.length(), not way.has_room(entity))
            for part, weight, way in zip(router.branches, self.weights, self.ways, strict=True)
        ]
        customer = [as_customer(entity, router.run.now)] if self.with_customer else []
        try:
            choice = self.function(list(branches), router.rng, *customer)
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


CHOOSERS: dict[rules.Policy, type[Chooser]] = {
    rules.WEIGHTED: ByWeight,
    rules.WRR: TokenChooser,
    rules.SMOOTH_WRR: SmoothTurns,
    rules.SHORTEST_QUEUE: ShortestQueue,
    rules.TWO_CHOICES: TwoChoices,
    rules.BY_SIZE: BySize,
    rules.OWN_POLICY: OwnPolicy,
}
Choosers = dict[str | None, Chooser]  # One for each class, or else one for all, under None.


class Policies(Feature):
    """With weights by class, each class has a chooser, and so tokens, of its own."""

    handles = {"skip_full", "reverse_order", "cutoffs", "weights_by_class"}

    def __init__(self, run: ModelRun) -> None:
        super().__init__(run)
        self.choosers: dict[RouterPart, Choosers] = {}
        self._made_for: dict[RouterPart, object] = {}

    def join(self) -> None:
        for router in self.run.of(RouterPart):
            signature = (
                router.settings.policy,
                list(self.run.model.given_weights(str(router.name)).values()),
            )
            if signature != self._made_for.get(router):
                self._made_for[router] = signature
                self.choosers[router] = self._new_choosers(router)
            choosers = self.choosers[router]
            router.choose = None
            if None in choosers:
                router.choose = choosers[None].choose
            elif router.settings.weights_by_class:
                router.choose = partial(_choose_by_class, router, choosers)
            if not router.settings.rule.blind:
                ways = [Way(self.run, router, branch) for branch in router.branches]
                for chooser in choosers.values():
                    chooser.ways = ways

    def _new_choosers(self, router: RouterPart) -> Choosers:
        rule = router.settings.rule
        if router.settings.weights_by_class:
            found: Choosers = {}
            for generator in self.run.model.classes_at():
                weights = list(self.run.model.weights(str(router.name), generator.name).values())
                if any(weights):
                    found[generator.name] = CHOOSERS[rule](router, weights)
            return found
        if rule in (rules.ROUND_ROBIN, rules.RANDOM, rules.WEIGHTED):
            return {}
        return {None: CHOOSERS[rule](router, router.weights)}


def _choose_by_class(router: RouterPart, choosers: Choosers, entity: Entity) -> int | None:
    name = str(entity.source.name)
    if name not in choosers:
        raise no_branch_for(router.settings.title, name)
    return choosers[name].choose(entity)
