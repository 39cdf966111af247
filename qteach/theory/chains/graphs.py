"""A chain's jumps as arrays, and the walks over them that need no scipy."""

from typing import NamedTuple

import numpy as np


class Jumps(NamedTuple):
    """For each jump, where it is from, where to, and its chance. Chance that is missing leaks away."""

    size: int
    sources: np.ndarray
    targets: np.ndarray
    chances: np.ndarray

    def backwards(self) -> "Jumps":
        """The transposed matrix."""
        return Jumps(self.size, self.targets, self.sources, self.chances)

    def both_ways(self) -> "Jumps":
        """Each jump, and its reverse."""
        ends = np.append(self.sources, self.targets), np.append(self.targets, self.sources)
        return Jumps(self.size, *ends, np.tile(self.chances, 2))


def layers(jumps: Jumps, starts: range) -> list[list[int]]:
    """The states by their distance from the first start, and then from the next that was not met."""
    order = jumps.sources.argsort(kind="stable")
    targets = jumps.targets[order].tolist()
    firsts = jumps.sources[order].searchsorted(np.arange(jumps.size + 1)).tolist()
    seen = [False] * jumps.size
    found = []
    for start in starts:
        layer = [] if seen[start] else [start]
        seen[start] = True
        while layer:
            found.append(layer)
            layer = []
            for state in found[-1]:
                for target in targets[firsts[state] : firsts[state + 1]]:
                    if not seen[target]:
                        seen[target] = True
                        layer.append(target)
    return found
