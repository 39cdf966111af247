"""Mean value analysis of a closed network with one class.

MVA's usual recursion subtracts, and with several servers it soon loses every digit. The same figures
follow from the normalising constants G(n), by Buzen's convolution, which only adds. It is done in logarithms.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ...model.inputs.values import MAX_COMPONENTS, MAX_MEMBERS, limit, number, whole


class Demand(NamedTuple):
    """The service that a member needs from one station in a round. A delay has infinitely many servers."""

    time: float
    servers: float


@dataclass(frozen=True)
class ClosedStation:
    """W and Wq are the times there in a whole round, over all its visits."""

    L: Any
    Lq: Any
    W: Any
    Wq: Any
    utilisation: Any


@dataclass(frozen=True)
class ClosedNetwork:
    """`throughput` is in rounds. W and L leave the thinking out."""

    throughput: Any
    W: Any
    L: Any
    stations: list[ClosedStation]


def mva(
    demands: Iterable[Any], N: Any, think: Any = 0, *, servers: Iterable[Any] | None = None
) -> ClosedNetwork:
    """N members, each of whom thinks and then needs `demands[i]` of service in all from station i.

    `servers` gives each station's number, with infinity for a delay. N may be an array.

    >>> round(mva([10, 16, 8], N=8).W, 4)
    130.5526
    """
    times = [number(time, f"demands[{i}]") for i, time in enumerate(_listed(demands, "demands"))]
    counts = [1] * len(times) if servers is None else _listed(servers, "servers")
    if len(counts) != len(times):
        raise ValueError(
            f"There are {len(times)} demands and {len(counts)} numbers of servers. Give one each."
        )
    limits = [limit(count, f"servers[{i}]", least=1) or math.inf for i, count in enumerate(counts)]
    think = number(think, "The mean time to think")
    if not (think or any(times)):
        raise ValueError("All demands are 0 and so is think, so a round would take no time.")
    sizes = [whole(n, "The number of members N", least=1, most=MAX_MEMBERS) for n in np.ravel(N).tolist()]
    if not sizes:
        raise ValueError("An array of inputs is empty. Give at least one value.")
    found = solve(list(map(Demand, times, limits)), sizes, think)
    if not np.ndim(N):
        return found[0]

    def stacked(records: Sequence[Any], *names: str) -> list[np.ndarray]:
        return [np.reshape([getattr(one, name) for one in records], np.shape(N)) for name in names]

    by_station = zip(*(network.stations for network in found), strict=True)
    stations = [ClosedStation(*stacked(same, *vars(same[0]))) for same in by_station]
    throughput, W, L = stacked(found, "throughput", "W", "L")
    return ClosedNetwork(throughput, W, L, stations)


def _listed(values: Any, what: str) -> list[Any]:
    if np.ndim(values) != 1 or not 0 < len(values) <= MAX_COMPONENTS:
        raise ValueError(
            f"{what} is {values!r:.60}. Give a list of 1 to {MAX_COMPONENTS}, one for each station."
        )
    return list(values)


def solve(demands: Sequence[Demand], sizes: Sequence[int], think: float) -> list[ClosedNetwork]:
    """For checked inputs: the network with each of these numbers of members."""
    most = max(sizes)
    queues = {i: one for i, one in enumerate(demands) if one.time and one.servers < most}
    unqueued = think + sum(one.time for i, one in enumerate(demands) if i not in queues)
    constants = _constants(unqueued, queues.values(), most)
    without = {
        i: _constants(unqueued, [other for j, other in queues.items() if j != i], most)
        for i, one in queues.items()
        if one.servers > 1
    }
    found = []
    for N in sizes:
        throughput = math.exp(constants[N - 1] - constants[N])
        stations = []
        for i, demand in enumerate(demands):
            Lq = _waiting(demand, constants, without.get(i), N) if i in queues else 0.0
            busy = throughput * demand.time
            L, utilisation = busy + Lq, min(busy / demand.servers, 1.0)
            stations.append(ClosedStation(L, Lq, L / throughput, Lq / throughput, utilisation))
        L = min(sum(station.L for station in stations), N)
        found.append(ClosedNetwork(throughput, L / throughput, L, stations))
    return found


def _weights(demand: Demand, most: int) -> np.ndarray:
    """The logarithm of a station's own factor in the product form, with 0 to `most` members there."""
    if not demand.time:
        return np.append(0, np.full(most, -math.inf))
    busy = np.minimum(np.arange(1, most + 1), demand.servers)
    return np.append(0, np.log(demand.time / busy).cumsum())


def _constants(unqueued: float, queues: Iterable[Demand], most: int) -> np.ndarray:
    """log G(0) to log G(most), with the stations folded in one by one."""
    constants = _weights(Demand(unqueued, math.inf), most)
    for demand in queues:
        weights, c = _weights(demand, most), int(demand.servers)
        # From c − 1 on the factors are geometric, so all those terms are one running sum.
        slope = np.arange(most + 2 - c) * math.log(demand.time / c)
        folded = np.full(most + 1, -math.inf)
        folded[c - 1 :] = weights[c - 1] + slope + np.logaddexp.accumulate(constants[: len(slope)] - slope)
        for k in range(c - 1):
            folded[k:] = np.logaddexp(folded[k:], weights[k] + constants[: most + 1 - k])
        constants = folded
    return constants


def _waiting(demand: Demand, constants: np.ndarray, without: np.ndarray | None, N: int) -> float:
    """Lq, from the chance of k or more at a single server, or of just k at several."""
    weights = _weights(demand, N)
    if without is None:
        return float(np.exp(weights + constants[N::-1] - constants[N])[2:].sum())
    chances = np.exp(weights + without[N::-1] - constants[N])
    return float(chances @ np.maximum(np.arange(N + 1) - demand.servers, 0))


def clockwork(demands: Sequence[Demand], N: int, think: float) -> ClosedNetwork:
    """A cycle of fixed times. It goes as fast as its members, or else as its slowest station, allow."""
    slowest = max(demand.time / demand.servers for demand in demands)
    unhindered = think + sum(demand.time for demand in demands)
    waiting = max(N - unhindered / slowest, 0.0)
    rate = 1 / slowest if waiting else N / unhindered
    bottlenecks = [one for one in demands if math.isclose(one.time / one.servers, slowest)]
    # One server spaces the members out, so that they wait nowhere else. Several can send them on in bunches.
    is_clear = len(bottlenecks) == 1 and bottlenecks[0].servers == 1
    stations = []
    for demand in demands:
        Lq = 0.0
        if waiting and math.isfinite(demand.servers) and demand.time and not is_clear:
            Lq = math.nan
        elif demand in bottlenecks:
            Lq = waiting
        busy = rate * demand.time
        stations.append(ClosedStation(busy + Lq, Lq, (busy + Lq) / rate, Lq / rate, busy / demand.servers))
    L = N - rate * think
    return ClosedNetwork(rate, L / rate, L, stations)
