"""The means and rates of a solved chain, by component and by kind of customer."""

from collections import defaultdict
from collections.abc import Hashable
from typing import Any

import numpy as np

from ..steps import Steps
from .places.base import Contents
from .places.station import Station
from .solving import Solved

NUMBER, WAITING, BUSY, STALLED, ON_DUTY = "number", "waiting", "busy", "stalled", "on duty"


class Totals:
    """Each is keyed by what is counted: a `What` for a rate, or one of the words above for a mean number."""

    def __init__(self, solved: Solved) -> None:
        self.moves, self.chain = solved
        self.parts: dict[tuple[str | None, Hashable], float] = defaultdict(float)
        self.kinds: dict[tuple[int, Hashable], float] = defaultdict(float)
        self.shares: dict[
            str | None, np.ndarray
        ] = {}  # Of the time with each number: at a station, or inside.

    def add_up(self) -> Steps[None]:
        """Fill it in."""
        probabilities = self.chain.probabilities
        for story, rate in self.chain.story_rates():
            for event in story:
                self.parts[event.owner, (event.what, event.router) if event.router else event.what] += rate
                if event.owner is None:
                    self.kinds[event.job.kind, event.what] += rate
        self.shares[None] = np.bincount(self.chain.inside, probabilities)
        for place in self.moves.holders:
            yield
            chances: dict[Contents, float] = defaultdict(float)
            for state, probability in zip(self.chain.states, probabilities.tolist(), strict=True):
                chances[state[place.slot]] += probability
            for count, (own, chance) in enumerate(chances.items()):
                self._add(place, own, chance)
                if count % 1000 == 999:
                    yield
            if isinstance(place, Station):
                self.shares[place.name] = np.bincount([own.number for own in chances], list(chances.values()))
        self._share_among_like_branches()

    def _add(self, place: Any, own: Contents, chance: float) -> None:
        parts, kinds = self.parts, self.kinds
        for one in place.occupants(own):
            for word, amount in ((NUMBER, one.size), (WAITING, one.waiting), (BUSY, one.busy)):
                if amount:
                    parts[one.place, word] += chance * amount
                    kinds[one.job.kind, word] += chance * amount
            if one.server is not None:
                parts[one.server, STALLED if one.is_held else BUSY] += chance * (
                    one.size if one.is_held else one.busy
                )
        for index, server in enumerate(place.servers if isinstance(place, Station) else ()):
            parts[server.name, ON_DUTY] += chance * (
                place.on_duty(own, index) if server.count_by_number else server.count
            )

    def _share_among_like_branches(self) -> None:
        """In the chain the first of them is always the fullest. In truth each is as often."""
        for group in self.moves.like_branches:
            for names in zip(*group, strict=True):
                for counted in {counted for name, counted in self.parts if name in names}:
                    mean = sum(self.parts[name, counted] for name in names) / len(names)
                    self.parts.update({(name, counted): mean for name in names})
                if names[0] in self.shares:
                    shares = np.zeros(max(len(self.shares[name]) for name in names))
                    for name in names:
                        shares[: len(self.shares[name])] += self.shares[name] / len(names)
                    self.shares.update(dict.fromkeys(names, shares))
