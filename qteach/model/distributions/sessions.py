"""`Sessions`: the arrivals of a log that was kept in several sessions."""

import hashlib
import math
from functools import cached_property

import numpy as np

from .families import Replay


class Sessions(Replay):
    """Replayed gaps, in which each session begins only once those of the one before have all left.

    No fixed gap could do that, since how long they stay depends on the servers. `firsts` are the places of
    the sessions' first gaps, which count from that moment. Only the gaps that were `measured` make up the
    mean and the scv: a session that begins with an arrival has a first gap of 0, which nobody saw.
    """

    def __init__(self, gaps: np.ndarray, firsts: np.ndarray, measured: np.ndarray) -> None:
        super().__init__(gaps)
        self.firsts = firsts
        self.measured = measured
        self.unit_mean = float(gaps[measured].mean())
        self.scv = float(gaps[measured].var() / self.unit_mean**2)
        self._with_rests = np.insert(self.values, firsts[1:], math.inf)

    def draw(self, rng: np.random.Generator, start: int, count: int) -> np.ndarray:
        """An endless gap follows each session but the last. The generator cuts it short."""
        return self._with_rests[start : start + count]

    @cached_property
    def _digest(self) -> bytes:
        return hashlib.sha256((self._with_rests / self.unit_mean).astype(np.float32).tobytes()).digest()

    def __repr__(self) -> str:
        return f"Replay({len(self.values):,} values, mean {self.mean:g})"
