"""The fast path: a feed-forward FIFO model, a stretch of time at once, in arrays.

It uses the same random numbers as the event engine and gives the same totals, to rounding.
"""

from typing import Any

import numpy as np

from ..model.components import Generator, Queue, Router, Server, Timed
from ..model.graph import flow_order, reachable
from ..model.model import Model
from ..model.rules import FIFO, RANDOM, ROUND_ROBIN, WEIGHTED
from .clock import Totals, refuse_crowd
from .randomness import Seed, Variates, stream
from .recursions import Line
from .router import upper_bounds

# Entities on a link, in order of time, as three arrays: when they pass, when they were born, and
# how long they have waited.
Batch = tuple[np.ndarray, np.ndarray, np.ndarray]
NOBODY: Batch = (np.empty(0), np.empty(0), np.empty(0))
# The options that it carries out, or that make no difference to it.
KNOWN = (
    "time",
    "size",
    "count",
    "waiting_places",
    "discipline",
    "policy",
    "skip_full",
    "reverse_order",
    "caption",
)


def obstacle(model: Model) -> str | None:
    """Why the fast path cannot take `model`, or None if it can."""
    if flow_order(model.links)[1]:
        return "the model has feedback"
    for name, part in model.components.items():
        targets = [model.components[target] for target in model.links[name]]
        if option := part.option_beyond(KNOWN):
            return f"{part.title} has the option {option}"
        if isinstance(part, Queue) and (part.rule is not FIFO or len(targets) > 1):
            return f"{part.title} is not FIFO with one server component"
        if isinstance(part, Router) and part.rule not in (ROUND_ROBIN, RANDOM, WEIGHTED):
            return f"{part.title} has the policy {part.policy!r}"
        if isinstance(part, Router) and any(isinstance(target, Router) for target in targets):
            return f"{part.title} feeds another router"
        if isinstance(part, Generator) and part.size.runs_out:
            return f"{part.title} replays its sizes"
        if isinstance(part, Timed) and (part.time.runs_out or not part.time.mean):
            return f"{part.title} is replayed or takes no time"
        # Only the event engine can say in what order things happen at one instant.
        if isinstance(part, Generator | Server) and not part.time.continuous:
            after = [model.components[n] for n in reachable(model.links, name)]
            if isinstance(part, Generator) or any(isinstance(other, Queue | Router) for other in after):
                return f"the times of {part.title} can coincide"
    return None


class Window:
    """A stretch of time cut into segments, and sums over each segment."""

    def __init__(self, start: float, marks: np.ndarray) -> None:
        self.edges, self.end = np.concatenate([[start], marks]), marks[-1]
        self.widths = marks - self.edges[:-1]

    def cuts(self, times: np.ndarray) -> np.ndarray:
        return times.searchsorted(self.edges, "right")

    def count(self, times: np.ndarray) -> np.ndarray:
        cuts = self.cuts(times)
        return cuts[1:] - cuts[:-1]

    def total(self, values: np.ndarray, cuts: np.ndarray) -> np.ndarray:
        firsts, end = cuts[:-1], cuts[-1]
        # reduceat cannot start at the very end, and gives an empty segment a value instead of 0.
        if firsts[-1] < end:
            return np.add.reduceat(values[:end], firsts) * (cuts[1:] > firsts)
        sums, filled = np.zeros(len(firsts)), cuts[1:] > firsts
        if end > firsts[0]:
            sums[filled] = np.add.reduceat(values[:end], firsts[filled])
        return sums

    def area(self, entries: np.ndarray, exits: np.ndarray) -> np.ndarray:
        """The area between the two staircases that count entries and exits."""
        up, down, start = self.cuts(entries), self.cuts(exits), self.edges[0]
        steps = self.total(exits - start, down) - self.total(entries - start, up)
        at_edges = (up - down) * (self.edges - start)
        return np.maximum(at_edges[1:] - at_edges[:-1] + steps, 0)


class ArrayRun:
    def __init__(self, model: Model, seed: Seed) -> None:
        self.model, self.now, self.generated = model, 0.0, 0
        self.order = [name for name in flow_order(model.links)[0] if not isinstance(model[name], Server)]
        self.times = {p.name: Variates(p.time, stream(seed, p.name), p.title) for p in model.of(Timed)}
        self.rngs = {router.name: stream(seed, router.name) for router in model.of(Router)}
        self.policies = {router.name: router.rule for router in model.of(Router)}
        self.turns = dict.fromkeys(self.rngs, 0)
        self.births = {g.name: np.zeros(1) for g in model.of(Generator) if g.time.rate}  # The last, then due.
        self.lines = {q.name: Line(model.servers(q.name)[0].count, q.waiting_places) for q in model.of(Queue)}
        self.held: dict[str, list[np.ndarray]] = {}  # Those still in a station or delay when a window ends.
        self.finished: list[Batch] = []

    def advance(self, marks: np.ndarray, by_births: bool) -> Totals:
        """Run to each mark, a time or a count of births, and give each counter's gain up to each."""
        window = Window(self.now, self._birth_times(marks - self.generated) if by_births else marks)
        self._window, self.finished = window, []
        self._gains: Totals = {(None, "time"): window.widths}
        self._inbox: dict[str, list[tuple[str, Batch]]] = {name: [] for name in self.order}
        for name in self.order:
            getattr(self, "_" + self.model.components[name].kind)(name)
        refuse_crowd(sum(len(columns[0]) for columns in self.held.values()))
        self.now = window.end
        return self._gains

    def lifetimes(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """The births and completions of those that completed in the last `advance`."""
        return [(born, time) for time, born, _ in self.finished]

    def _extend(self, name: str, count: int) -> None:
        births = self.births[name]
        gaps = self.times[name].take(count)
        gaps[0] += births[-1]
        self.births[name] = np.concatenate([births, gaps.cumsum(out=gaps)])

    def _birth_times(self, counts: np.ndarray) -> np.ndarray:
        needed = max(int(counts[-1]), 1)
        for name, births in self.births.items():
            if len(births) <= needed:
                self._extend(name, needed + 1 - len(births))
        due = [births[1 : needed + 1] for births in self.births.values()]
        merged = due[0] if len(due) == 1 else np.sort(np.concatenate(due), kind="stable")
        return np.where(counts > 0, merged[np.maximum(counts - 1, 0).astype(int)], self.now)

    def _gain(self, name: str | None, counter: Any, values: np.ndarray) -> None:
        before = self._gains.get((name, counter))
        self._gains[name, counter] = values if before is None else before + values

    def _send(self, name: str, batch: Batch) -> None:
        for target in self.model.links[name]:
            self._inbox[target].append((name, batch))
        if not self.model.links[name]:
            self._complete(None, batch)

    def _merged(self, name: str) -> tuple[Batch, np.ndarray | None]:
        batches = [batch for _, batch in self._inbox[name]]
        if len(batches) <= 1:
            return (batches or [NOBODY])[0], None
        time, born, waited = map(np.concatenate, zip(*batches, strict=True))
        order = time.argsort(kind="stable")
        return (time[order], born[order], waited[order]), order

    def _generator(self, name: str) -> None:
        time = np.empty(0)
        if name in self.births:
            while (missing := self._window.end - self.births[name][-1]) > 0:
                self._extend(name, int(missing * self.times[name].law.rate) + 100)
            last = self.births[name].searchsorted(self._window.end, "right") - 1
            time, self.births[name] = self.births[name][1 : last + 1], self.births[name][last:]
        self.generated += len(time)
        self._gain(name, "generated", self._window.count(time))
        self._send(name, (time, time, np.zeros(len(time))))

    def _router(self, name: str) -> None:
        (time, born, waited), weights = self._merged(name)[0], self.model.weights(name)
        policy, size = self.policies[name], len(weights)
        self._gain(name, "passed", self._window.count(time))
        if not weights:
            return self._complete(None, (time, born, waited))
        if policy is ROUND_ROBIN:
            picks: list[Any] = [slice((i - self.turns[name]) % size, None, size) for i in range(size)]
            self.turns[name] += len(time)
        else:
            draws = self.rngs[name].random(len(time))
            if policy is RANDOM:
                choice = (draws * size).astype(int)
            else:
                choice = np.zeros(len(draws), np.uint8)
                for bound in upper_bounds(list(weights.values()))[:-1]:
                    choice += draws >= bound
            picks = [np.flatnonzero(choice == i) for i in range(size)]
        for branch, pick in zip(weights, picks, strict=True):
            self._inbox[branch].append((name, batch := (time[pick], born[pick], waited[pick])))
            self._gain(name, ("to", branch), self._window.count(batch[0]))
        return None

    def _queue(self, name: str) -> None:
        (time, born, waited), order = self._merged(name)
        server, window = next(iter(self.model.links[name])), self._window
        self._gain(name, "offered", window.count(time))
        start, service = self.lines[name].serve(time, self.times[server])
        if len(service) < len(time):
            refused = np.isnan(start)
            self._count_drops(name, refused, order)
            kept = np.flatnonzero(~refused)
            time, born, waited, start = time[kept], born[kept], waited[kept], start[kept]
        columns = self._with_held(name, [start + service, start, born, waited, time])
        self._gain(name, "waiting area", window.area(columns[4], columns[1]))
        self._release(name, server, columns, in_order=self.lines[name].count == 1)

    def _count_drops(self, name: str, refused: np.ndarray, order: np.ndarray | None) -> None:
        if order is not None:
            merged, refused = refused, np.empty_like(refused)
            refused[order] = merged
        first = 0
        for sender, (time, _, _) in self._inbox[name]:
            drops = self._window.count(time[refused[first : first + len(time)]])
            first += len(time)
            self._gain(name, "refused", drops)
            self._gain(sender, "dropped", drops)
            if sender in self.turns:
                self._gain(sender, "passed", -drops)
                self._gain(sender, ("to", name), -drops)

    def _delay(self, name: str) -> None:
        time, born, waited = self._merged(name)[0]
        columns = self._with_held(name, [time + self.times[name].take(len(time)), time, born, waited, time])
        self._release(name, name, columns, in_order=not self.times[name].law.random)

    def _with_held(self, name: str, columns: list[np.ndarray]) -> list[np.ndarray]:
        if name in self.held and len(self.held[name][0]):
            return [np.concatenate(pair) for pair in zip(self.held[name], columns, strict=True)]
        return columns

    def _release(self, name: str, holder: str, columns: list[np.ndarray], in_order: bool) -> None:
        """Send on those whose time at `holder` ends in this window, and hold the rest for the next."""
        window, starts = self._window, columns[1]
        gone: Any
        if in_order:
            count = columns[0].searchsorted(window.end, "right")
            gone, staying = slice(count), slice(count, None)
        else:
            staying = columns[0] > window.end
            gone = columns[0].argsort(kind="stable")[: len(starts) - np.count_nonzero(staying)]
        self.held[name] = [column[staying].copy() for column in columns]
        leave, start, born, waited, arrived = (column[gone] for column in columns)
        cuts, wait = window.cuts(leave), start - arrived
        self._gain(holder, "served", cuts[1:] - cuts[:-1])
        self._gain(holder, "worked", window.total(leave - start, cuts))
        self._gain(holder, "waited", window.total(wait, cuts))
        self._gain(holder, "busy area", window.area(starts, leave))
        self._send(holder, (leave, born, waited + wait))

    def _sink(self, name: str) -> None:
        for _, batch in self._inbox[name]:
            self._complete(name, batch)

    def _complete(self, sink: str | None, batch: Batch) -> None:
        time, born, waited = batch
        cuts = self._window.cuts(time)
        self._gain(sink, "completed", cuts[1:] - cuts[:-1])
        self._gain(sink, "lived", self._window.total(time - born, cuts))
        self._gain(sink, "lived waiting", self._window.total(waited, cuts))
        self.finished.append(batch)
