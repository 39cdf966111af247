"""Open Jackson networks."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...model.inputs.values import number
from .markov import MarkovStation, mmc
from .station import checked


@dataclass(frozen=True)
class JacksonNetwork:
    L: float
    W: float
    throughput: float
    stable: bool
    stations: list[MarkovStation]


def jackson(external: Any, mu: Any, routing: Any, c: Any = 1) -> JacksonNetwork:
    """Stations fed from outside at the rates `external`, where `routing[i][j]` goes from i on to j.

    What a row lacks of 1 leaves the network. A station's W is per visit.

    >>> jackson(external=[1], mu=[4], routing=[[0.5]]).W
    1.0
    """
    size = len(external) if np.ndim(external) == 1 else 0
    mu, c = ([value] * size if np.ndim(value) == 0 else value for value in (mu, c))
    if not size or len(mu) != size or len(c) != size or np.shape(np.array(routing, object)) != (size, size):
        raise ValueError(
            f"external lists {size} stations. mu and c each need one entry for each station, "
            "and routing one row and one column."
        )
    inputs = [checked(*station) for station in zip(external, mu, c, strict=True)]
    outside = np.array([lam for lam, *_ in inputs])
    capacity = np.array([mu * c for _, mu, c, _ in inputs])
    onward = np.array(
        [
            [number(p, f"routing[{i}][{j}]", most=1) for j, p in enumerate(row)]
            for i, row in enumerate(routing)
        ]
    )
    for i in np.flatnonzero(onward.sum(axis=1) > 1 + 1e-12):
        raise ValueError(f"Row {i} of routing adds up to {onward[i].sum():g}. It must be at most 1.")
    if np.abs(np.linalg.eigvals(onward)).max() > 1 - 1e-12:
        raise ValueError("routing has a loop that nobody leaves. Make one of its rows add up to less than 1.")

    # An overloaded station passes on only its capacity. Start with all of them so, and release those
    # that prove to have room (Goodman and Massey, 1984).
    full = np.ones(size, dtype=bool)
    while True:
        rates = np.linalg.solve(np.eye(size) - onward.T * ~full, outside + (capacity * full) @ onward)
        if not (full & (rates < capacity)).any():
            break
        full &= rates >= capacity
    stations = [mmc(max(float(rate), 0), mu, c) for rate, (_, mu, c, _) in zip(rates, inputs, strict=True)]
    L, total = sum(station.L for station in stations), float(outside.sum())
    leaving = float(np.minimum(rates, capacity) @ (1 - onward.sum(axis=1)))
    return JacksonNetwork(L, L / total if total else math.nan, leaving, not full.any(), stations)
