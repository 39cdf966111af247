"""How long the system spends with each number inside: as a histogram, and as a Markov chain."""

import math
from collections import defaultdict

import numpy as np

from ....drawing import charts
from ....drawing.charts import Axis, Chart
from ....drawing.panels import ChainPanel, ChainState, Panel
from ....drawing.rounding import round_up
from ....drawing.text import shown
from ....engine.entities import Move
from ..view import View

MOST_BARS = 60


class Occupancy(View):
    """It adds up the time that is `spent` with each number inside."""

    def restart(self) -> None:
        self.spent: dict[int, float] = defaultdict(float)
        self.last, self.inside = self.run.sim.now, self.run.sim.inside
        self._law: dict[range, list[float]] = {}
        self.markov = self.run.theory.chain

    def on_moves(self, moves: list[Move]) -> None:
        spent, last, inside = self.spent, self.last, self.inside
        for time, after in self.run.counts:
            if time > last:
                spent[inside] += time - last
            last, inside = time, after
        if self.run.sim.now > last:
            spent[inside] += self.run.sim.now - last
        self.last = self.run.sim.now
        self.inside = inside

    def law(self, states: range) -> list[float] | None:
        """Theory's probabilities, if it has any."""
        theory = self.run.theory
        if theory.states is None or not theory.stable:
            return None
        if states not in self._law:
            self._law = {states: theory.states(np.array(states)).tolist()}
        return list(self._law[states])


class States(Occupancy):
    """A histogram of the number inside, against theory's."""

    pins = needs_probabilities = True

    def draw(self) -> Chart:
        theory, seen = self.run.theory, max(self.spent, default=0)
        usual = 4 * theory.L + 4 if math.isfinite(theory.L) else seen
        top = int(round_up(max(min(seen, 2 * usual), usual, 10)))
        room = self.markov.K if self.markov else None
        if room and room < max(2 * usual, top):
            top = max(room, seen)  # Lowering K removes nobody.
        width = -(-top // MOST_BARS)  # States to a bar.
        shares, total = [0.0] * (top // width + 1), self.run.sim.now - self.run.since
        for n, time in self.spent.items():
            if n <= top:  # A bar is the mean over its states, and the last may have fewer.
                shares[n // width] += time / total / min(width, top + 1 - n // width * width)
        places = [i * width + (width - 1) / 2 for i in range(len(shares))]
        drawn = [charts.series("this run", charts.SIMULATION, places, shares, "bars", width=width)]
        last = min(top, room or top)
        states = range(last % width, last + 1, width)
        if law := self.law(states):
            drawn.append(charts.theory_line(states, law))
        x = Axis("number in the system", -0.6 * width, top + 0.6 * width, whole=True)
        return Chart("Time spent at each number", x, Axis("share of time", 0, percent=True), drawn)


class Chain(Occupancy):
    """The birth-death chain of M/M/c/K around the present state, which the widgets' chain.js draws."""

    def start(self) -> None:
        self.first = 0

    def draw(self) -> Panel:
        assert self.markov is not None
        run, (lam, mu, c, limit) = self.run, self.markov
        count = int(min(max(self.lab.width // 78, 5), 15))
        last = math.inf if limit is None else max(limit, self.inside)
        if not self.first <= self.inside < self.first + count:  # It turns a page, and does not slide.
            self.first = int(max(min(self.inside - count // 2, last - count + 1), 0))
        states = range(self.first, int(min(self.first + count, last + 1)))
        total = run.sim.now - run.since
        law = None if self.hide_theory else self.law(states)
        drawn = [
            ChainState(
                n,
                up="λ" if limit is None or n < limit else "",
                down=f"{min(n, c)}μ" if min(n, c) > 1 else "μ",
                seen=shown(self.spent.get(n, 0) / total if total else math.nan, percent=True),
                theory=shown(law[i], percent=True) if law else "",
            )
            for i, n in enumerate(states)
        ]
        note = (
            f"An arrival moves one step right, at rate λ = {lam:g}. A departure moves one step left, "
            f"at rate μ = {mu:g} for each busy server. Under each state is its share of the time."
        )
        return ChainPanel("Markov chain", drawn, self.inside, states[-1] < last, note)
