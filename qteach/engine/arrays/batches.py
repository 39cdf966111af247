"""The entities that the fast path moves about, as an array for each thing that is known of them.

Until they have waited anywhere, their `born` is the very array that is their `time`, and their `waited` is
a slice of shared zeros. So the first station, which is often the only one, handles one array and not three.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

ZEROS = np.zeros(2**16)
ZEROS.flags.writeable = False


class Batch(NamedTuple):
    """Entities on a link, in order of time."""

    time: np.ndarray  # When they pass.
    born: np.ndarray
    waited: np.ndarray
    kinds: np.ndarray | None  # The number of each one's class, if there are several.

    @property
    def is_newborn(self) -> bool:
        """Whether they come straight from their generators."""
        return self.born is self.time

    def part(self, index: Any, time: np.ndarray | None = None) -> "Batch":
        """Those that a slice, a mask or an array of places picks. Give their `time` if it is at hand."""
        if time is None:
            time = self.time[index]
        kinds = None if self.kinds is None else self.kinds[index]
        if self.is_newborn:
            return newborn(time, kinds)
        return Batch(time, self.born[index], self.waited[index], kinds)


class Stays(NamedTuple):
    """Entities at a station or in a delay, in order of arrival."""

    came: Batch
    start: np.ndarray
    leave: np.ndarray


def newborn(time: np.ndarray, kinds: np.ndarray | None) -> Batch:
    """Entities that are born at these times."""
    count = len(time)
    return Batch(time, time, ZEROS[:count] if count <= len(ZEROS) else np.zeros(count), kinds)


def joined(batches: Sequence[Batch]) -> Batch:
    """One after another."""
    time, born, waited, kinds = zip(*batches, strict=True)
    all_kinds = None if kinds[0] is None else np.concatenate(kinds)
    if all(batch.is_newborn for batch in batches):
        return newborn(np.concatenate(time), all_kinds)
    return Batch(np.concatenate(time), np.concatenate(born), np.concatenate(waited), all_kinds)
