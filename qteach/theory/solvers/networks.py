"""Theory for a packet network: each flow's rate follows its route, and each link is one queue."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import replace
from itertools import pairwise

from ...model.distributions import Fixed
from ...model.networks.network import Link, Network, Pair
from ...model.networks.routes import Routes
from ..formulas.finite_room import mg1k
from ..formulas.general import mg1
from ..formulas.markov import birth_death
from ..formulas.station import StationFigures
from ..prediction import STATION_FIGURES, Prediction

MAX_LOAD = 0.95
MOST_LOST = 0.01  # A link that drops no more than this passes on nearly the Poisson traffic that it gets.


def predict_network(net: Network, routes: Routes | None = None) -> Prediction:
    """Along `routes` as they stand, which are by default those of an idle network."""
    links, paths = net.directions(), routes or Routes(net)
    hops = {flow: list(pairwise(paths.path(*flow))) for flow in net.flows}
    rates = dict.fromkeys(links, 0.0)
    for flow, path in hops.items():
        for hop in path:
            rates[hop] += net.flows[flow]
    passed_on = {hop for flow, path in hops.items() if net.flows[flow] for hop in path[1:]}
    components = _links(net, rates, passed_on)
    flows = {flow: _flow(net.flows[flow], path, components, links) for flow, path in hops.items()}
    whole = _whole(net, hops, rates, flows, components)
    whole.components.update(components.items())
    whole.flows.update(flows.items())

    # One link past the limit spoils every figure: what it holds back never reaches the links after it.
    loads = {hop: rate / links[hop].mu for hop, rate in rates.items()}
    if routes is None and net.routing == "adaptive":
        _withhold(whole, hops, "No formula: the routes adapt to the traffic.", set())
    elif loads and max(loads.values()) >= MAX_LOAD - 1e-12:
        a, b = busiest = max(loads, key=loads.__getitem__)
        note = f"No prediction: link {net.nodes[a]} → {net.nodes[b]} is offered {loads[busiest]:.0%}"
        growing = {hop for hop, load in loads.items() if load >= 1 and links[hop].K is None}
        _withhold(whole, hops, f"{note} of its capacity, and the limit is 95%.", growing)
    elif net.routing == "adaptive":
        for part in [whole, *components.values(), *flows.values()]:
            part.exact = False
            part.note += " The routes adapt, and it takes them as they stand."
    return whole


def _alone(link: Link, rate: float, fixed_sending: bool) -> StationFigures:
    """A link whose packets come as a Poisson process."""
    if not fixed_sending or not rate:
        return birth_death(rate, link.mu, 1, link.K)
    if link.K is None:
        return mg1(rate, link.mu, scv=0)
    return mg1k(rate, Fixed(1 / link.mu), link.K) or StationFigures.unknown()


def _links(net: Network, rates: dict[Pair, float], passed_on: set[Pair]) -> dict[Pair, Prediction]:
    """Those that are `passed_on` packets by another link get Poisson traffic only in a Jackson network."""
    links = net.directions()
    stations = {hop: _alone(links[hop], rate, net.fixed_sending) for hop, rate in rates.items()}
    most_lost = max((station.blocking for station in stations.values()), default=0.0)
    found = {}
    for hop, station in stations.items():
        exact = not math.isnan(station.W)
        note = f"Each link as M/{'D' if net.fixed_sending else 'M'}/1"
        note += "/K, plus its delay." if most_lost else ", plus its delay."
        if hop in passed_on and net.fixed_sending:
            station = station.without_waits()
            exact, note = False, "No formula: after one fixed sending time, packets are not Poisson."
        if hop in passed_on and most_lost:
            station = replace(station, blocking=math.nan if links[hop].K else 0.0)
            exact = False
            if most_lost > MOST_LOST:
                station = StationFigures.unknown()
                note = "No formula: after a link that drops, packets are not Poisson."
            elif not net.fixed_sending:
                note = "Each link as M/M/1/K, approximately: it ignores the few drops before that link."
        found[hop] = Prediction({name: getattr(station, name) for name in STATION_FIGURES}, exact, note)
    return found


def _added(figures: dict[str, float], parts: list[Prediction]) -> Prediction:
    """It is as sure as the least sure of its parts."""
    worst = min(parts, key=lambda part: (not math.isnan(part.W), part.exact))
    return Prediction(figures, worst.exact, worst.note)


def _flow(
    rate: float, path: list[Pair], found: dict[Pair, Prediction], links: dict[Pair, Link]
) -> Prediction:
    if not path:
        return Prediction({"W": math.nan, "throughput": 0.0}, True, "No route: every packet is dropped.")
    parts = [found[hop] for hop in path]
    # Where a link has a throughput and no figure for its drops, they are too few to matter.
    carried = rate * math.prod(1 - part.blocking for part in parts if not math.isnan(part.blocking))
    if any(math.isnan(part.throughput) for part in parts):
        carried = math.nan
    return _added({"W": sum(links[hop].delay + found[hop].W for hop in path), "throughput": carried}, parts)


def _whole(
    net: Network,
    hops: dict[Pair, list[Pair]],
    rates: dict[Pair, float],
    flows: dict[Pair, Prediction],
    found: dict[Pair, Prediction],
) -> Prediction:
    links = net.directions()
    used = {hop: part for hop, part in found.items() if rates[hop]} or found
    offered = sum(net.flows.values())
    routed = sum(net.flows[flow] for flow in hops if hops[flow])
    carried = sum(flow.throughput for name, flow in flows.items() if net.flows[name])
    L = sum(part.L + part.throughput * links[hop].delay for hop, part in used.items())
    Lq = sum(part.Lq for part in used.values())
    dropped = sum(rates[hop] * part.blocking for hop, part in used.items())
    figures = {
        "W": L / carried if carried else math.nan,
        "Wq": Lq / carried if carried else math.nan,
        "L": L,
        "Lq": Lq,
        "blocking": (offered - routed + dropped) / offered if offered else 0.0,
        "throughput": carried,
    }
    whole = _added(figures, list(used.values())) if used else Prediction(figures, True, "No links.")
    if routed < offered or not routed:
        whole.note += " Flows with no route are left out of W." if routed else " Nothing flows, so W is nan."
    return whole


def _withhold(whole: Prediction, hops: dict[Pair, list[Pair]], note: str, growing: set[Pair]) -> None:
    """Make every figure nan, but those of a flow that has no route."""
    ways: list[tuple[Prediction, Sequence[Hashable]]] = [(whole, list(whole.components))]
    ways += [(part, [hop]) for hop, part in whole.components.items()]
    ways += [(whole.flows[flow], path) for flow, path in hops.items() if path]
    for part, path in ways:
        part.figures = dict.fromkeys(part.figures, math.nan)
        part.exact = False
        part.note = note
        part.stable = growing.isdisjoint(path)


def predict_running(net: Network, routes: Routes) -> Prediction:
    """For a network in mid-run, on the routes that it has at this moment."""
    prediction = predict_network(net, routes)
    if net.routing == "adaptive":
        # An overloaded path is no sign of endless growth if the routes will leave it.
        prediction.stable = True
    elif not prediction.stable:
        prediction.note += " With no limit on the queue, there is no steady state."
    return prediction
