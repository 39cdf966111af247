"""The fluid + M/M/1 prediction for a packet network."""

import math
from itertools import pairwise

from ..model.network import Network, Pair
from ..model.routes import Routes
from .prediction import Prediction

# The prediction ignores buffer drops, which stop being negligible about here.
MAX_LOAD = 0.95


def predict_network(net: Network, routes: Routes | None = None) -> Prediction:
    """Route each flow's mean rate along `routes` (by default those of an idle network) and add M/M/1s."""
    routes, links = routes or Routes(net), net.directions()
    hops = {flow: list(pairwise(routes.path(*flow))) for flow in net.flows}
    rates = dict.fromkeys(links, 0.0)
    for flow, path in hops.items():
        for hop in path:
            rates[hop] += net.flows[flow]
    loads = {hop: rate / links[hop].mu for hop, rate in rates.items()}
    finite = any(links[hop].K is not None for path in hops.values() for hop in path)
    reasons = {
        "buffers are finite, and it ignores their drops": finite,
        "sending times are fixed": net.fixed_sending,
        "routes adapt, and it takes them as they stand": net.routing == "adaptive",
    }
    doubts = [reason for reason, applies in reasons.items() if applies]
    method = "Each link as M/M/1" + (
        f", approximately: {'; '.join(doubts)}." if doubts else ", plus its delay."
    )

    # One link past the limit spoils every figure: what it holds back never reaches the links after it.
    a, b = busiest = max(loads, key=loads.__getitem__, default=(None, None))

    def over(path: list[Pair], figures: dict[str, float]) -> Prediction:
        if loads and loads[busiest] >= MAX_LOAD - 1e-12:
            note = f"No prediction: link {net.nodes[a]} → {net.nodes[b]} is offered {loads[busiest]:.0%}"
            unknown = dict.fromkeys(figures, math.nan)
            stable = all(loads[hop] < 1 or links[hop].K is not None for hop in path)
            return Prediction(unknown, False, f"{note} of its capacity, and the limit is 95%.", stable)
        if "blocking" in figures and any(rates[hop] and links[hop].K is not None for hop in path):
            figures = figures | {"blocking": math.nan}  # To ignore drops is not to predict none.
        return Prediction(figures, not doubts, method)

    stay = {hop: 1 / (link.mu - rates[hop]) if loads[hop] < 1 else math.nan for hop, link in links.items()}
    components, flows = {}, {}
    for hop, rate in rates.items():
        W, Wq = stay[hop], stay[hop] * loads[hop]
        figures = {"W": W, "Wq": Wq, "L": rate * W, "Lq": rate * Wq, "blocking": 0.0, "throughput": rate}
        components[hop] = over([hop], figures | {"utilisation": loads[hop]})
    for flow, path in hops.items():
        figures = {"W": sum(links[hop].delay + stay[hop] for hop in path), "throughput": net.flows[flow]}
        no_route = Prediction({"W": math.nan, "throughput": 0.0}, True, "No route: every packet is dropped.")
        flows[flow] = over(path, figures) if path else no_route

    offered, carried = sum(net.flows.values()), sum(net.flows[flow] for flow in hops if hops[flow])
    L = sum(rate * (stay[hop] + links[hop].delay) for hop, rate in rates.items())
    Lq = sum(rate * stay[hop] * loads[hop] for hop, rate in rates.items())
    whole = over(
        list(links),
        {
            "W": L / carried if carried else math.nan,
            "Wq": Lq / carried if carried else math.nan,
            "L": L,
            "Lq": Lq,
            "blocking": (offered - carried) / offered if offered else 0.0,
            "throughput": carried,
        },
    )
    if carried < offered or not carried:
        whole.note += " Flows with no route are left out of W." if carried else " Nothing flows, so W is nan."
    whole.components.update(components.items())
    whole.flows.update(flows.items())
    return whole


def predict_running(net: Network, routes: Routes) -> Prediction:
    """For a network in mid-run, on the routes that it has at this moment."""
    prediction = predict_network(net, routes)
    if net.routing == "adaptive":
        # An overloaded path is no sign of endless growth if the routes will leave it.
        prediction.stable = True
    elif not prediction.stable:
        prediction.note += " With no limit on the queue, there is no steady state."
    return prediction
