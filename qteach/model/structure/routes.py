"""Routers that tell customers apart, by their class or their size, and where each of those can go."""

import math
from typing import NamedTuple

from ..kinds import ByClass, Generator, Router
from .structure import Structure


class CustomerType(NamedTuple):
    """The customers of one class whom every router treats alike, with the largest size among them."""

    source: str
    size: float


def cutoffs_of(model: Structure) -> list[float]:
    """All that any router goes by, in rising order."""
    return sorted({size for one in model.of(Router) if one.rule.reads_size for size in one.cutoffs or ()})


def reads_class(model: Structure, router: Router) -> bool:
    """Whether it has weights by class, and a policy that looks at them."""
    has_them = any(isinstance(weight, ByClass) for weight in model.given_weights(router.name).values())
    return has_them and router.rule.reads_weights


def type_of(source: str, size: float, cutoffs: list[float]) -> CustomerType:
    """That of one customer, under these cut-offs."""
    return CustomerType(source, next((cutoff for cutoff in cutoffs if size <= cutoff), math.inf))


def customer_types(model: Structure) -> list[CustomerType]:
    """There are none if no router tells customers apart."""
    cutoffs = cutoffs_of(model)
    if not cutoffs and not any(reads_class(model, router) for router in model.of(Router)):
        return []
    found = []
    for generator in model.of(Generator):
        is_fixed = not generator.size.random and not generator.size.runs_out
        sizes = [generator.size.mean] if is_fixed else [*cutoffs, math.inf]
        found += [type_of(generator.name, size, cutoffs) for size in sizes]
    return found


def weights_for(model: Structure, router: Router, who: CustomerType | None) -> dict[str, float]:
    """As its policy reads them, for these customers or for any: 0 for a branch that they never take."""
    weights = model.weights(router.name, None if who is None else who.source)
    if who is not None and router.rule.reads_size:
        return {branch: float(place == router.branch_for(who.size)) for place, branch in enumerate(weights)}
    return router.rule.in_effect(weights)


def paths_for(model: Structure, who: CustomerType) -> dict[str, list[str]]:
    """The model's paths, without those that are closed to these customers for their class or size."""
    paths = model.paths
    for router in model.of(Router):
        if router.rule.reads_size or reads_class(model, router):
            paths[router.name] = [branch for branch, w in weights_for(model, router, who).items() if w]
    return paths
