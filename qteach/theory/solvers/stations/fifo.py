"""Which formula fits one first-in-first-out station, given the traffic that it is offered."""

import math
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise

from ....model.distributions import Distribution, Exponential
from ....model.inputs.values import MAX_SERVERS
from ....model.kinds import Queue, Server
from ...formulas.finite_room import gm1k, mg1k
from ...formulas.general import checked_gm1, kingman_holds, two_moments
from ...formulas.leaving import Solved
from ...formulas.lengths import BySize
from ...formulas.markov import birth_death, erlang_b
from ...formulas.station import Station, spare
from ...prediction import BirthDeath
from ..flows.streams import Stream, is_exponential


@dataclass(frozen=True)
class Fit:
    station: Station
    exact: bool
    note: str
    chain: BirthDeath | None = None  # If the number inside moves as in M/M/c/K.
    keeps_poisson: bool = False  # Whether Poisson traffic leaves it as Poisson traffic, if none is lost.

    # What disciplines.py adds.
    servers: list[Server] = field(default_factory=list)  # With the times of the classes that come.
    by_class: dict[str, "Fit"] = field(default_factory=dict)
    by_size: BySize | None = None
    solved: Solved | None = None  # The chain of a station at which customers balk or give up.
    in_order: bool = False  # Whether it serves in order of arrival.
    makes_dependent: bool = True  # Whether it leaves a customer's class or size tied to the gaps around it.

    @property
    def steady_chain(self) -> BirthDeath | None:
        """The chain, if it has a steady state."""
        return self.chain if self.station.stable else None


def fit(places: int | None, servers: list[Server], arrivals: Stream) -> Fit:
    """The station under FIFO."""
    service = servers[0].time
    burke = is_exponential(service) and all(server.time == service for server in servers)
    return replace(_fit(places, servers, arrivals), keeps_poisson=burke)


def _fit(places: int | None, servers: list[Server], arrivals: Stream) -> Fit:
    lam, c = arrivals.rate, sum(server.count for server in servers)
    K = None if places is None else places + c
    mu = sum(server.count * server.time.rate for server in servers) / c
    service = servers[0].time
    doubt = f"its arrivals {arrivals.flaw}" if arrivals.flaw else ""
    if any(server.time.runs_out for server in servers):
        doubt, independent = doubt or "its service times are one given sequence", False
    elif any(server.time != service for server in servers):
        doubt, independent = doubt or "its servers differ", False
    else:
        independent = True
    memoryless = independent and is_exponential(service)
    name = f"{'G' if arrivals.flaw else 'M'}/{'M' if memoryless else 'G'}/{c}{f'/{K}' if K else ''}"
    chain = BirthDeath(lam, mu, c, K) if memoryless and not doubt else None

    gaps = arrivals.gaps
    if not arrivals.flaw and lam >= 0:
        gaps = Exponential(1).with_rate(lam)
    unknown = Station.from_wait(lam, mu, c, math.nan, math.nan if K else 0.0)

    if math.isinf(mu):
        return Fit(Station.from_wait(lam, mu, c, 0.0), not doubt, "Service takes no time, so nobody waits")
    if math.isnan(lam):
        return Fit(unknown, False, no_formula(doubt))
    if independent and gaps and gaps.scv == service.scv == 0 and lam <= c * mu * (1 + 1e-14):
        return Fit(Station.from_wait(lam, mu, c, 0.0), True, f"D/D/{c}: like clockwork, so nobody waits")
    if K is None and (spare(lam, mu, c) <= 0 or lam > c * mu * (1 - 1e-15)):  # To the rounding of a mean.
        note = (
            f"No steady state: the load ρ = {lam / (c * mu):.3g} is not below 1, so the queue keeps growing"
        )
        return Fit(Station.overloaded(mu, c), not doubt or arrivals.gaps is not None, note, chain)
    if chain:
        return Fit(birth_death(lam, mu, c, K), True, name, chain)
    if not doubt and c == K:
        return Fit(birth_death(lam, mu, c, K), True, f"{name}, by Erlang B, which holds for any service")
    if lam == 0:
        return Fit(Station.from_wait(0, mu, c, 0.0), not doubt, f"{name}, to which nobody comes")
    found = None
    if independent and gaps is not None and K is None:
        found = _unlimited(gaps, service, c, name, arrivals.in_turns)
    elif independent and gaps is not None and K is not None and c == 1:
        found = _limited(gaps, service, K, name)
    return found or Fit(unknown, False, no_formula(f"it is {name}: {doubt or 'service is not exponential'}"))


def _unlimited(gaps: Distribution, service: Distribution, c: int, name: str, in_turns: bool) -> Fit | None:
    """A stable station whose gaps and services are all independent."""
    if c == 1 and is_exponential(service):
        station, is_exact = checked_gm1(gaps, service.rate)
        if not is_exact:
            return Fit(station, False, "G/M/1, but the integral over its gaps missed its tolerance")
        return Fit(station, True, f"G/M/1 (E_{1 / gaps.scv:.3g}/M/1)" if in_turns and gaps.scv else "G/M/1")
    station = two_moments(gaps.rate, service.rate, c, (gaps.scv + service.scv) / 2)
    if c == 1 and is_exponential(gaps):
        return Fit(station, True, "M/G/1, by the Pollaczek-Khinchine formula")
    if kingman_holds(gaps, service, c):
        return Fit(station, False, f"{name}, approximated by Kingman's formula")
    note = no_formula(f"it is {name}, and Kingman's approximation is too rough at this load")
    return Fit(Station.from_wait(gaps.rate, service.rate, c, math.nan), False, note)


def _limited(gaps: Distribution, service: Distribution, K: int, name: str) -> Fit | None:
    """The same, with one server and a limit."""
    station = None
    if is_exponential(gaps):
        station = mg1k(gaps.rate, service, K)
    elif is_exponential(service):
        station = gm1k(gaps, service.rate, K)
    return None if station is None else Fit(station, True, name)


def server_shares(servers: list[Server], lam: float, station: Station) -> dict[str, float]:
    """Each server's share of the work, when the first idle one in order takes it. Exact for M/M/c/K.

    While nobody waits the station is a loss system, in which the first n servers carry what n lines
    would by Erlang B. While anybody waits, all of them are busy.
    """
    c, capacity = sum(s.count for s in servers), sum(s.count * s.time.rate for s in servers)
    if len(servers) == 1 or not 0 < station.throughput < math.inf or math.isinf(capacity):
        return {server.name: 1 / len(servers) for server in servers}
    load = min(lam * c / capacity, 1e6)
    lost = [erlang_b(load, min(n, MAX_SERVERS)) for n in accumulate((s.count for s in servers), initial=0)]
    carried = [load * (before - after) for before, after in pairwise(lost)]
    queueing = min(max((station.utilisation * c - sum(carried)) / (c - sum(carried) or 1), 0), 1)
    work = [
        ((1 - queueing) * busy + queueing * server.count) * server.time.rate
        for server, busy in zip(servers, carried, strict=True)
    ]
    return {server.name: rate / sum(work) for server, rate in zip(servers, work, strict=True)}


def departures(queue: Queue, found: Fit, arrivals: Stream, merged: bool) -> Stream:
    """The traffic that leaves a station. By Burke's theorem a stable M/M/c keeps it Poisson, as sharing does.

    That holds for all its servers together, and so only if their outputs are `merged`.
    """
    station, flaw = found.station, arrivals.flaw
    if math.isfinite(arrivals.rate):
        if queue.can_lose:
            flaw = f"have passed the lossy queue {queue.name!r}, so they are not Poisson"
        elif not station.stable:
            flaw = f"come from the overloaded queue {queue.name!r}"
        elif not (merged and found.keeps_poisson and found.exact):
            flaw = flaw or f"come from the servers of {queue.name!r}, so they are not Poisson"
    like_clockwork = arrivals.gaps is not None and arrivals.gaps.scv == found.servers[0].time.scv == 0
    gaps = (
        arrivals.gaps
        if like_clockwork and merged and found.exact and station.Wq == station.blocking == 0
        else None
    )
    dependence = arrivals.dependence
    if found.makes_dependent and not dependence:
        dependence = (
            f"have passed {queue.name!r}, which ties a customer's size or class to the gaps around it"
        )
    mix = arrivals.mix
    if not station.stable and len(mix) > 1 and station.throughput > 0:  # Some classes may be starved.
        mix = {name: one.station.throughput / station.throughput for name, one in found.by_class.items()}
        if not all(map(math.isfinite, mix.values())):
            return Stream(math.nan, flaw)
    by_timing = queue.can_lose or not merged  # Who is lost, or goes which way, depends on when they come.
    is_biased = (
        arrivals.is_biased or (by_timing and arrivals.has_pattern) or (not merged and not queue.rule.blind)
    )
    if queue.patience is not None and not queue.rule.blind:  # Those who are put last give up most.
        is_biased = True
    if queue.rule.shares and not station.stable:  # The long jobs are the ones that pile up.
        is_biased = True
    return Stream(station.throughput, flaw, gaps, mix=mix, dependence=dependence, is_biased=is_biased)


def no_formula(doubt: str) -> str:
    """A note that says why there is none."""
    return f"No formula: {doubt}"
