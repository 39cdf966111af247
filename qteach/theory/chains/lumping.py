"""Like branches of a router can trade places and nothing changes, so one order of them stands for all."""

from collections.abc import Hashable
from dataclasses import replace

from ...model.kinds import Delay, Queue, Router, Sink, rules
from ...model.model import Model
from ...model.structure.graph import reverse
from ...model.structure.stalls import can_stall

IMPARTIAL = (rules.RANDOM, rules.WEIGHTED, rules.SHORTEST_QUEUE, rules.TWO_CHOICES)
Branch = list[str]  # The components that belong to it alone, in order.


def like_branches(model: Model) -> list[list[Branch]]:
    """Each group of two or more."""
    sources = reverse(model.paths)
    stalling = can_stall(model)
    groups: dict[Hashable, list[Branch]] = {}
    for router in model.of(Router):
        for first, weight in model.given_weights(router.name).items() if router.rule in IMPARTIAL else ():
            branch, shape = _branch(model, first, sources)
            if branch and stalling.isdisjoint(branch):  # Whoever it holds is known elsewhere by its name.
                groups.setdefault((router.name, weight, shape), []).append(branch)
    return [group for group in groups.values() if len(group) > 1]


def _branch(model: Model, name: str | None, sources: dict[str, list[str]]) -> tuple[Branch, Hashable]:
    """With something that is equal for two that behave alike."""
    branch: Branch = []
    shape: list[Hashable] = []
    while (
        name is not None and len(sources[name]) == 1 and isinstance(part := model[name], Queue | Delay | Sink)
    ):
        own = [part, *model.servers(name)] if isinstance(part, Queue) else [part]
        onward = [next(iter(model.links[one.name]), None) for one in own[1:] or own]
        branch += [one.name for one in own]
        shape += [replace(one, name="") for one in own]
        if len(set(onward)) > 1:
            return branch, (*shape, *onward)
        name = onward[0]
    return branch, (*shape, name)
