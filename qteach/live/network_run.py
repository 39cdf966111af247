"""The animated run of a network, whose cables can be cut."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from ..engine.entities import DROPPED
from ..engine.packets.simulation import NetworkSimulation
from ..model.networks.network import REFRESH, Network, Node, Pair
from ..model.networks.routes import Routes
from ..theory.prediction import Prediction
from ..theory.solvers.networks import predict_running
from .run import Run

EVENTS_A_PACKET = 7  # Its birth, and two at each of about three hops.
MOST_ACCOUNTS = 3  # Of cuts, under the map.


def cable_names(net: Network) -> dict[str, Pair]:
    """Each cable, by a name such as "A–B"."""
    return _pair_names(net, net.links, "–")


def flow_names(net: Network) -> dict[str, Pair]:
    """Each flow, by a name such as "A → B"."""
    return _pair_names(net, net.flows, " → ")


def _pair_names(net: Network, pairs: Iterable[Pair], joint: str) -> dict[str, Pair]:
    """Labels may repeat, and these names may not."""
    names, uses = {}, Counter[str]()
    for a, b in pairs:
        name = f"{net.nodes[a]}{joint}{net.nodes[b]}"
        uses[name] += 1
        names[name if uses[name] == 1 else f"{name} ({uses[name]})"] = a, b
    return names


@dataclass
class Damage:
    """What a cut has cost."""

    destroyed: int
    sent_into: int = 0


class _Logged(NetworkSimulation):
    """It notes each new set of routes in `reroutings`, with its time."""

    def __init__(self, net: Network, seed: int, record: bool, replication: int) -> None:
        self.reroutings: list[tuple[float, Routes]] = []
        super().__init__(net, seed, record, replication=replication)

    def reroute(self) -> None:
        super().reroute()
        self.reroutings.append((self.now, self.routes))

    def next_refresh(self, now: float) -> float:
        """In step with the bars of the charts, whenever adaptive routing was turned on."""
        return math.ceil(now / REFRESH + 0.5) * REFRESH


class NetworkRun(Run):
    """Its theory is for the network as it now is: a cut cable is gone, whatever the routers believe."""

    _network = _Logged
    _routes: Routes | None = None  # Those that its theory was worked out for.

    def __init__(self, name: str, model: Network, seed: int) -> None:
        self.cuts: list[Pair] = []
        self.damage: dict[Pair, Damage] = {}  # From each cut, until that is repaired.
        super().__init__(name, model, seed)

    def _adopt(self) -> None:
        super()._adopt()
        self._standing = self.without_cuts(self.model)
        self.flows = flow_names(self.model)
        self.just_cut: Pair | None = None  # The cable, if its cut was the latest change.

    @property
    def standing(self) -> Network:
        return self._standing

    def without_cuts(self, net: Network) -> Network:
        """A copy of a network, less the cables that are now cut."""
        net = net.copy()
        for cable in self.cuts:
            del net.links[cable]
        return net

    @property
    def adaptive(self) -> bool:
        return bool(self.model.routing == "adaptive")

    @property
    def theory(self) -> Prediction:
        if self._theory is None or (self.adaptive and self._routes is not self.sim.routes):
            self._routes = routes = self.sim.routes
            if self.sim.believed_down != set(self.cuts):
                estimates = {ends: channel.estimate for ends, channel in self.sim.channels.items()}
                routes = Routes(self.model, estimates, self.cuts)
            self._theory = predict_running(self.standing, routes)
        return self._theory

    def cable_name(self, cable: Pair) -> str:
        return "–".join(self.model.nodes[node] for node in cable)

    def switch(self, a: Node, b: Node, up: bool) -> None:
        """Cut or repair a cable. Like any other change, it restarts the averages."""
        cable, before = self.model.cable(a, b), self.sim.dropped_by_cause["cut"]
        if up == (cable not in self.cuts):
            return
        if up:
            self.sim.repair(a, b)
            self.cuts.remove(cable)
            del self.damage[cable]
        else:
            self.sim.cut(a, b)
            self.cuts.append(cable)
        self.mark(f"{self.cable_name(cable)} {'repaired' if up else 'cut'}")
        if not up:
            self.damage[cable] = Damage(self.sim.dropped_by_cause["cut"] - before)
            self.just_cut = cable

    def advance(self, until: float, events: float = math.inf) -> float:
        """A budget of `events` shrinks if many are refreshes of the routes, which each visit every cable."""
        if (refreshes := self.sim.own_event_rate()) and events < math.inf:
            others = EVENTS_A_PACKET * sum(self.model.flows.values())
            events = math.ceil(events * (others + refreshes) / (others + refreshes * len(self.model.links)))
        return super().advance(until, events)

    def tell(self) -> None:
        if self.damage:
            drops = Counter(at for *_, what, at in self.sim.journal if what is DROPPED)
            for (a, b), damage in self.damage.items():
                damage.sent_into += drops[self.sim.channels[a, b].wire] + drops[self.sim.channels[b, a].wire]
        super().tell()
        del self.sim.reroutings[:-1]

    def account(self) -> str:
        accounts = [self._account_of(cable) for cable in self.cuts[-MOST_ACCOUNTS:]]
        if len(self.cuts) > MOST_ACCOUNTS:
            accounts.append(f"In all, {len(self.cuts)} cables are cut.")
        return " ".join(accounts)

    def _account_of(self, cable: Pair) -> str:
        damage = self.damage[cable]
        when = "before the routers learned" if cable in self.sim.believed_down else "so far"
        return (
            f"{self.cable_name(cable)} is cut. Packets lost: {damage.destroyed:,} on the cable, "
            f"and {damage.sent_into:,} sent into it {when}."
        )
