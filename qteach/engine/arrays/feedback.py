"""Who comes back round a loop, and when.

Arrays take one station at a time, and so cannot follow a loop. Here a plain loop over the customers goes
ahead of them, with the same random numbers, and counts nothing. It hands them what crosses each feedback
link, which to them is then one more source.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from heapq import heappop, heappush, heapreplace
from itertools import chain, count, cycle, repeat

import numpy as np

from ...model.kinds import Delay, Generator, Queue, Router, Server, Timed, rules
from ...model.model import Model
from ...model.structure.graph import flow_order, reachable, reverse
from ..randomness import Seed, Variates, stream
from ..router import upper_bounds
from .batches import Batch

Link = tuple[str, str]
COLUMNS = 4  # Of a crossing: its time, and the customer's birth, waiting and class.


def before_feedback(model: Model) -> set[str]:
    """The components from which a feedback link can be reached."""
    sources = reverse(model.links)
    return {name for source, _ in flow_order(model.links)[1] for name in reachable(sources, source)}


@dataclass(slots=True)
class Hop:
    """A link, and the station, delay or router that it leads to."""

    crossings: list[float] | None = None  # If it is a feedback link.
    waits_its_turn: bool = False  # Whether one who crosses it later may have set out earlier.
    times: Iterator[float] = repeat(0.0)
    free: list[float] | None = None  # When each of a station's servers is next free, as a heap.
    onward: Iterator["Hop | None"] = field(init=False)  # None for one who can meet no feedback link any more.


class Feedback:
    """For a model that has no `obstacle`."""

    def __init__(self, model: Model, seed: Seed) -> None:
        self.has_classes = len(model.of(Generator)) > 1
        self.crossings: dict[Link, list[float]] = {link: [] for link in sorted(flow_order(model.links)[1])}
        self.calendar: list[tuple[float, int, Hop, float, float, int]] = []
        self.tickets = count()
        needed = before_feedback(model)
        sources = reverse(model.links)
        hops: dict[Link, Hop] = {}
        for source in needed:
            for target in model.links[source]:
                if target in needed and not isinstance(model[source], Queue):
                    merges = len(sources[target]) > 1 and not isinstance(model[source], Generator)
                    hops[source, target] = Hop(
                        self.crossings.get((source, target)), merges or _overtakes(model, source)
                    )
        for target in {target for _, target in hops}:
            times, free, onward = _behaviour(model, target, hops, seed)
            for source in sources[target]:
                hop = hops[source, target]
                hop.times = times
                hop.free = free
                hop.onward = onward
        self.first_hops = [
            hops.get((one.name, next(iter(model.links[one.name]), ""))) for one in model.of(Generator)
        ]

    def advance(self, births: list[np.ndarray], end: float) -> dict[Link, Batch]:
        """Given each generator's births up to the time `end`, those who cross each feedback link by then."""
        times = np.concatenate(births)
        order = times.argsort(kind="stable")
        kinds = np.repeat(np.arange(len(births)), list(map(len, births)))[order]
        self._follow(times[order].tolist(), kinds.tolist(), end)
        return {link: self._taken(crossings) for link, crossings in self.crossings.items()}

    def _follow(self, births: list[float], kinds: list[int], end: float) -> None:
        """Each customer is taken as far as nobody else could get there first, and then joins the calendar."""
        calendar = self.calendar
        tickets = self.tickets
        coming = zip(births, kinds, strict=True)
        nobody = (math.nextafter(end, math.inf), -1)
        birth, next_kind = next(coming, nobody)
        hop: Hop | None
        while True:
            if calendar and calendar[0][0] < birth:
                time, _, hop, born, waited, kind = heappop(calendar)
            elif next_kind >= 0:
                time = born = birth
                waited = 0.0
                kind = next_kind
                hop = self.first_hops[kind]
                birth, next_kind = next(coming, nobody)
            else:
                return
            while hop is not None:
                if hop.crossings is not None:
                    hop.crossings += (time, born, waited, kind)
                if (free := hop.free) is None:
                    time += next(hop.times)
                else:
                    if free[0] > time:
                        waited += free[0] - time
                        time = free[0]
                    time += next(hop.times)
                    heapreplace(free, time)
                hop = next(hop.onward)
                if hop is not None and hop.waits_its_turn:
                    heappush(calendar, (time, next(tickets), hop, born, waited, kind))
                    break

    def _taken(self, crossings: list[float]) -> Batch:
        """They are in order of time, since a feedback link merges with another."""
        time, born, waited, kinds = np.array(crossings, float).reshape(-1, COLUMNS).T.copy()
        crossings.clear()
        return Batch(time, born, waited, kinds.astype(np.intp) if self.has_classes else None)


def _overtakes(model: Model, name: str) -> bool:
    """Whether customers can leave a component in another order than they came."""
    part = model[name]
    return (isinstance(part, Server) and part.count > 1) or (isinstance(part, Delay) and part.time.random)


def _behaviour(
    model: Model, name: str, hops: dict[Link, Hop], seed: Seed
) -> tuple[Iterator[float], list[float] | None, Iterator[Hop | None]]:
    """The `times`, `free` and `onward` that all hops to one component share."""
    part = model[name]
    free = None
    if isinstance(part, Queue):
        (part,) = model.servers(name)
        free = [0.0] * part.count
    following = [hops.get((part.name, target)) for target in model.links[part.name]]
    rng = stream(seed, part.name)
    if isinstance(part, Timed):
        draws = Variates(part.time, rng, part.title)
        return chain.from_iterable(draws.take(2048).data for _ in count()), free, repeat(following[0])
    assert isinstance(part, Router)
    if part.rule is rules.ROUND_ROBIN:
        return repeat(0.0), None, cycle(following)
    weights = list(model.weights(name).values())
    choices = chain.from_iterable(by_chance(part.rule, weights, rng.random(2048)).tolist() for _ in count())
    return repeat(0.0), None, map(following.__getitem__, choices)


def by_chance(policy: rules.Policy, weights: list[float], draws: np.ndarray) -> np.ndarray:
    """The branch that a router gives to each uniform draw."""
    if policy is rules.RANDOM:
        return (draws * len(weights)).astype(int)
    choice = np.zeros(len(draws), np.uint16)
    for bound in upper_bounds(weights)[:-1]:
        choice += draws >= bound
    return choice
