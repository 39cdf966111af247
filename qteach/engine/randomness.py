"""One stream of random numbers for each component, drawn in blocks."""

import hashlib
import math
from collections.abc import Hashable, Iterator
from itertools import chain
from typing import Any

import numpy as np

from ..model.distributions import Distribution, Gamma
from ..model.inputs.values import whole

Seed = tuple[int, int]  # The user's seed, and the number of the replication.


def checked_seed(seed: Any) -> int:
    """The user's seed, or a fresh one for None."""
    if seed is None:
        return int(np.random.default_rng().integers(2**32))
    return whole(seed, "The seed", most=2**128)


def stream(seed: Seed, name: Hashable, purpose: str = "") -> np.random.Generator:
    """It depends on the name, not on a position, so adding a component leaves the others' draws alone."""
    digest = hashlib.sha256(repr((seed, name, purpose)).encode()).digest()
    return np.random.default_rng(int.from_bytes(digest[:16]))


def uniforms(rng: np.random.Generator) -> Iterator[float]:
    return chain.from_iterable(iter(lambda: rng.random(512).data, None))


def remainders(law: Distribution, rng: np.random.Generator, count: int) -> np.ndarray:
    """What is left of so many times, seen at a random moment. That falls more often in a long one."""
    if not law.random:
        lengths = np.full(count, law.mean)
    elif law.is_gamma:
        lengths = rng.gamma(1 / law.scv + 1, law.scv * law.mean, count)
    else:
        atoms = law.atoms()
        lengths = rng.choice(atoms.values, count, p=atoms.weights * atoms.values / atoms.mean)
    return lengths * rng.random(count)


class Variates:
    """Unit variates from a distribution. Both engines see the same values in the same order."""

    def __init__(
        self, law: Distribution, rng: np.random.Generator, owner: str, may_end: bool = False
    ) -> None:
        self.law, self.rng, self.owner, self.may_end = law, rng, owner, may_end
        self.drawn = 0
        self._ahead = np.empty(0)

    def block(self, wanted: int = 0) -> np.ndarray:
        # numpy's gamma draws come out the same however they are grouped. Others might not.
        size = wanted if wanted and isinstance(self.law, Gamma) else min(max(self.drawn, 256), 2048)
        values = self.law.draw(self.rng, self.drawn, size)
        self.drawn += len(values)
        if not len(values):
            if self.may_end:
                return np.array([math.inf])
            raise ValueError(
                f"{self.owner} has run out: its Replay holds only {self.drawn:,} values. "
                "Give it more, or use Empirical to resample them."
            )
        return values

    def one_by_one(self) -> Iterator[float]:
        return chain.from_iterable(iter(lambda: self.block().data, None))

    def peek(self, count: int) -> np.ndarray:
        """The next `count` values, scaled, without using them up."""
        have = len(self._ahead)
        blocks = [self._ahead] if have else []
        while have < count:
            blocks.append(self.block(count - have))
            have += len(blocks[-1])
        if blocks:
            self._ahead = np.concatenate(blocks) if len(blocks) > 1 else blocks[0]
        return self._ahead[:count] * self.law.scale

    def skip(self, count: int) -> None:
        rest = self._ahead[count:]
        self._ahead = rest.copy() if len(rest) < count else rest  # A view would keep the used ones in memory.

    def take(self, count: int) -> np.ndarray:
        if count and not len(self._ahead) and isinstance(self.law, Gamma):
            values = self.block(count)
            values *= self.law.scale
            return values
        values = self.peek(count)
        self.skip(count)
        return values
