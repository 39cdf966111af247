"""A network's averages since the last change: hop by hop, and in the readout."""

import math
from dataclasses import replace
from itertools import pairwise

from ....drawing import charts
from ....drawing.charts import Axis, Chart
from ....drawing.panels import Cell, Doubtful, Table
from ....model.figures.metrics import Metric
from ....model.networks.network import Network, Pair
from ....theory.solvers.networks import MAX_LOAD
from ...network_run import NetworkRun, flow_names
from ...refining import Study
from ..tables.readout import GROWS, Readout
from ..view import View

MOST_HOPS, MOST_FLOWS = 6, 4
LETTERS = 38  # That fit across the chart.
PARTS: dict[str, str | int] = {"propagation": 6, "sending": 1, "queueing": charts.SIMULATION}


class Hops(View):
    """The mean time that a packet spends at each hop in use, in its three parts."""

    run: NetworkRun

    def restart(self) -> None:
        self.used: dict[Pair, dict[Pair, None]] = {flow: {} for flow in self.run.model.flows}
        self.links = self.run.model.directions()
        self.before = {ends: self._counters(ends) for ends in self.run.sim.channels}

    def _counters(self, hop: Pair) -> tuple[int, float, float]:
        sender = self.run.sim.channels[hop].sender
        return sender.served, sender.worked, sender.waited

    def _parts(self, hop: Pair) -> list[float]:
        sent, worked, waited = (a - b for a, b in zip(self._counters(hop), self.before[hop], strict=True))
        return [self.links[hop].delay, worked / sent, waited / sent] if sent else [0, 0, 0]

    def _hops(self) -> list[Pair]:
        """Those of the present paths, and under adaptive routing of all paths since the last change."""
        run = self.run
        chosen = self.run.flows.get(self.lab.settings["hops_of"])
        hops = dict[Pair, None]()
        for flow in [chosen] if chosen else list(self.used)[:50]:
            present = dict.fromkeys(pairwise(run.sim.routes.path(*flow)))
            self.used[flow] = self.used[flow] | present if run.adaptive else present
            hops |= self.used[flow]
        return [hop for hop in hops if run.sim.channels[hop].up]

    def draw(self) -> Chart:
        run, parts = self.run, {hop: self._parts(hop) for hop in self._hops()}
        slowest = sorted(parts, key=lambda hop: -sum(parts[hop]))[:MOST_HOPS]
        hops = [hop for hop in parts if hop in slowest]
        places, drawn = range(len(hops)), []
        for i, (name, role) in enumerate(PARTS.items()):
            low, high = ([sum(parts[hop][:end]) for hop in hops] for end in (i, i + 1))
            drawn.append(
                charts.series(name, role, places, [parts[h][i] for h in hops], "bars", low=low, high=high)
            )
        theory = [self.links[hop].delay + run.theory.components[hop].W for hop in hops]
        # Under adaptive routing a bar is a mean over many routes, and theory knows only the present one.
        if not run.adaptive and any(map(math.isfinite, theory)):
            name = "theory" if run.theory.exact else "theory ≈"
            drawn.append(
                charts.series(name, charts.THEORY, places, theory, "points", dashed=not run.theory.exact)
            )
        ends = [[run.model.nodes[node] for node in hop] for hop in hops]
        room = LETTERS / max(len(hops), 1)
        fitting = (j for j in (" → ", "\n→ ") if all(_widest(j.join(pair)) <= room for pair in ends))
        joint = next(fitting, "\n")
        names = tuple(joint.join(pair) for pair in ends)
        x = Axis("hop", -0.5, max(len(hops), 1) - 0.5, names=names or ("",))
        y = Axis("mean time (s)", 0, holds=tuple(sum(parts[hop]) for hop in hops))
        note = f"The {len(hops)} slowest of {len(parts)} hops. " if len(parts) > len(hops) else ""
        if joint == "\n":
            note += "Each is from its upper name to its lower."
        return Chart("Delay by hop, in this run", x, y, drawn, note=note)


def _widest(text: str) -> int:
    return max(map(len, text.split("\n")))


def _figures(net: Network) -> list[Metric]:
    figures = [
        Metric("W", called="delay W"),
        Metric("Wq", called="queueing"),
        Metric("L", called="inside L"),
        Metric("blocking", called="lost"),
        Metric("throughput", called="delivered"),
    ]
    if 1 < len(net.flows) <= MOST_FLOWS:
        flows = flow_names(net)
        figures += [Metric("W", None, flow, called=f"W, {name}") for name, flow in flows.items()]
    return figures


class NetworkReadout(Readout):
    run: NetworkRun

    def __init__(self) -> None:
        super().__init__(_figures)

    def draw(self) -> Table:
        table = super().draw()
        return replace(table, head=[*table.head[:-1], "if frozen"]) if self.run.adaptive else table

    def _steady_cells(self, figure: Metric, study: Study) -> list[Cell]:
        long_run, theory = super()._steady_cells(figure, study)
        unbounded = figure.name in ("W", "Wq", "L") and not figure.part(self.run.theory).stable
        if unbounded and isinstance(long_run, Doubtful) and not self.hide_theory:
            long_run = GROWS
        return [long_run, theory]

    def _theory_note(self) -> str:
        if self.run.adaptive:  # Theory's own note would change twice a second, with the routes.
            return (
                "No formula covers routes that keep moving. The last column is M/M/1 on the present "
                f"routes, as if they froze, and is blank while they load a link to {100 * MAX_LOAD:g} %."
            )
        if math.isnan(self.run.theory.throughput):  # It gives no figure at all, and its note says why.
            return self.run.theory.note
        return super()._theory_note()

    def _note(self, study: Study, rows: list[list[Cell]]) -> str:
        note = super()._note(study, rows)
        if self.run.cuts:
            note += " The last two columns are for the network without its cut cables, once the routers know."
        return note
