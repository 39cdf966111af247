"""The fast path: a plain FIFO model, a stretch of time at once, in arrays.

It uses the same random numbers as the event engine and gives the same totals, to rounding.
"""

from collections.abc import Hashable
from typing import Any

import numpy as np

from ...model.kinds import ByClass, Generator, Queue, Router, Server, Timed
from ...model.kinds.rules import FIFO, RANDOM, ROUND_ROBIN, WEIGHTED
from ...model.model import Model
from ...model.structure.effort import most_visits
from ...model.structure.graph import flow_order, reachable
from .. import counters
from ..assembly import refuse_crowd
from ..counters import Totals
from ..headcount import Comings
from ..randomness import Seed, Variates, stream
from .batches import Batch, Stays, joined, newborn
from .feedback import Feedback, before_feedback, by_chance
from .finite import line_for
from .windows import ClassWindow, Staircase, Window

# The options that it carries out, or that make no difference to it.
KNOWN = {counters.TIME, "size", "priority", "weight", "count", "waiting_places", "discipline"}
KNOWN |= {"policy", "skip_full", "reverse_order", "caption", "cutoffs"}
MOST_VISITS = 10  # The arrays hold every visit in a stretch at once.


def obstacle(model: Model) -> str | None:
    """Why the fast path cannot take `model`, or None if it can."""
    for name, part in model.components.items():
        targets = [model.components[target] for target in model.links[name]]
        if part.kind not in ("generator", "population", "queue", "server", "delay", "router", "sink"):
            return f"{part.title} is of a kind that it does not know"
        if option := part.option_beyond(KNOWN):
            return f"{part.title} has the option {option}"
        if isinstance(part, Queue) and (part.rule is not FIFO or len(targets) > 1):
            return f"{part.title} is not FIFO with one server component"
        if isinstance(part, Queue) and isinstance(part.waiting_places, ByClass):
            return f"{part.title} has room by class"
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
    return _obstacle_in_loops(model)


def _obstacle_in_loops(model: Model) -> str | None:
    names = before_feedback(model)
    for queue in model.of(Queue):
        if queue.name in names and queue.has_limit:
            return f"{queue.title} has a limit, and leads to feedback"
    if names and most_visits(model) > MOST_VISITS:
        return f"its loops take a customer through one component over {MOST_VISITS} times"
    return None


class ArrayRun:
    """One replication of a model that has no `obstacle`."""

    def __init__(self, model: Model, seed: Seed) -> None:
        self.model = model
        self.now = 0.0
        self.generated = 0
        order, feedback = flow_order(model.links)
        self.order = [name for name in order if not isinstance(model[name], Server | Generator)]
        self.feedback = Feedback(model, seed) if feedback else None
        self.times = {p.name: Variates(p.time, stream(seed, p.name), p.title) for p in model.of(Timed)}
        self.rngs = {router.name: stream(seed, router.name) for router in model.of(Router)}
        self.policies = {router.name: router.rule for router in model.of(Router)}
        self.turns = dict.fromkeys(self.rngs, 0)
        self.births = {g.name: np.zeros(1) for g in model.of(Generator) if g.time.rate}  # The last, then due.
        self.lines = {
            queue.name: line_for(model.servers(queue.name)[0].count, queue.all_places)
            for queue in model.of(Queue)
        }
        self.classes = [generator.name for generator in model.of(Generator)]
        self.held: dict[str, Stays] = {}  # Those still in a station or delay when a window ends.
        self.finished: list[Batch] = []
        self._comings: dict[Hashable, Comings] = {}  # At each station and delay, in the last `advance`.

    def advance(self, marks: np.ndarray, by_births: bool) -> Totals:
        """Run to each mark, a time or a count of births, and give each counter's gain up to each."""
        window = Window(self.now, self._birth_times(marks - self.generated) if by_births else marks)
        self._window, self.finished = window, []
        self._by_class = ClassWindow(window, len(self.classes))
        self._gains: Totals = {(None, counters.TIME): window.widths}
        self._inbox: dict[str, list[tuple[str, Batch]]] = {name: [] for name in self.order}
        births = [self._generator(name) for name in self.classes]
        if self.feedback is not None:
            for (source, target), batch in self.feedback.advance(births, window.end).items():
                self._inbox.get(target, []).append((source, batch))
        for name in self.order:
            getattr(self, "_" + self.model.components[name].kind)(name)
        refuse_crowd(sum(len(stays.start) for stays in self.held.values()))
        self.now = window.end
        return self._gains

    def lifetimes(self) -> list[Batch]:
        """Those that completed in the last `advance`, at each exit."""
        return self.finished

    def comings(self) -> dict[Hashable, Comings]:
        """Those of the last `advance`: by the name of each queue, and under None for the whole."""
        came, left = ([np.empty(0), *(one[i] for one in self._comings.values())] for i in range(2))
        stations: dict[Hashable, Comings] = {name: self._comings[name] for name in self.lines}
        return stations | {None: Comings(np.concatenate(came), np.concatenate(left))}

    def _extend(self, name: str, count: int) -> None:
        births = self.births[name]
        gaps = self.times[name].take(count)
        gaps[0] += births[-1]
        self.births[name] = np.concatenate([births, gaps.cumsum(out=gaps)])

    def _birth_times(self, counts: np.ndarray) -> np.ndarray:
        places = counts.astype(np.intp)
        needed = max(int(places[-1]), 1)
        for name, births in self.births.items():
            if len(births) <= needed:
                self._extend(name, needed + 1 - len(births))
        due = [births[1 : needed + 1] for births in self.births.values()]
        merged = due[0] if len(due) == 1 else np.sort(np.concatenate(due), kind="stable")
        if places[0] > 0:
            return merged[places - 1]
        return np.where(places > 0, merged[np.maximum(places - 1, 0)], self.now)

    def _gain(self, name: str | None, counter: Any, values: np.ndarray) -> None:
        before = self._gains.get((name, counter))
        self._gains[name, counter] = values if before is None else before + values

    def _gain_by_class(self, counter: str, rows: np.ndarray) -> None:
        for name, values in zip(self.classes, rows, strict=True):
            self._gain(name, counter, values)

    def _newborn(self, time: np.ndarray, kind: int) -> Batch:
        kinds = np.full(len(time), kind) if len(self.classes) > 1 else None
        return newborn(time, kinds)

    def _send(self, name: str, batch: Batch) -> None:
        for target in self.model.links[name]:
            self._inbox[target].append((name, batch))
        if not self.model.links[name]:
            self._complete(None, batch)

    def _merged(self, name: str) -> tuple[Batch, np.ndarray | None]:
        batches = [batch for _, batch in self._inbox[name]]
        if len(batches) <= 1:
            return (batches[0] if batches else self._newborn(np.empty(0), 0)), None
        everyone = joined(batches)
        order = everyone.time.argsort(kind="stable")
        return everyone.part(order), order

    def _generator(self, name: str) -> np.ndarray:
        time = np.empty(0)
        if name in self.births:
            while (missing := self._window.end - self.births[name][-1]) > 0:
                self._extend(name, int(missing * self.times[name].law.rate) + 100)
            last = self.births[name].searchsorted(self._window.end, "right") - 1
            time, self.births[name] = self.births[name][1 : last + 1], self.births[name][last:]
        self.generated += len(time)
        self._gain(name, counters.GENERATED, self._window.count(time))
        self._send(name, self._newborn(time, self.classes.index(name)))
        return time

    def _router(self, name: str) -> None:
        offered, weights = self._merged(name)[0], self.model.weights(name)
        time = offered.time
        policy, size = self.policies[name], len(weights)
        self._gain(name, counters.PASSED, self._window.count(time))
        if not weights:
            return self._complete(None, offered)
        if policy is ROUND_ROBIN:
            picks: list[Any] = [slice((i - self.turns[name]) % size, None, size) for i in range(size)]
            self.turns[name] += len(time)
        else:
            choice = by_chance(policy, list(weights.values()), self.rngs[name].random(len(time)))
            picks = [np.flatnonzero(choice == i) for i in range(size)]
        for branch, pick in zip(weights, picks, strict=True):
            self._inbox[branch].append((name, batch := offered.part(pick)))
            self._gain(name, counters.taken_by(branch), self._window.count(batch.time))
        return None

    def _queue(self, name: str) -> None:
        came, order = self._merged(name)
        line, server = self.lines[name], next(iter(self.model.links[name]))
        served = line.serve(came.time, self.times[server])
        offered = self._window.count(came.time)
        self._gain(name, counters.OFFERED, offered)
        if served.is_admitted is not None:
            self._count_drops(name, offered - self._window.count(served.came), served.is_admitted, order)
            if came.kinds is not None:
                refused = ~served.is_admitted
                lost = came.time[refused], came.kinds[refused]
                self._gain_by_class(counters.LOST, self._by_class.total(*lost))
                self._gain_by_class(counters.LOST_WAITING, self._by_class.total(*lost, came.waited[refused]))
            came = came.part(served.is_admitted, served.came)
        stays = self._with_held(name, Stays(came, served.start, served.leave))
        starts = self._window.staircase(stays.start)
        self._gain(name, counters.WAITING_AREA, self._window.staircase(stays.came.time).area_above(starts))
        if (kinds := stays.came.kinds) is not None:
            waiting = self._by_class.area(stays.came.time, kinds, stays.start, kinds)
            self._gain_by_class(counters.CLASS_WAITING, waiting)
            self._gain_by_class(counters.CLASS_AREA, waiting)
        self._release(name, server, stays, starts, in_order=line.count == 1)

    def _count_drops(
        self, name: str, drops: np.ndarray, is_admitted: np.ndarray, order: np.ndarray | None
    ) -> None:
        """`order` is that in which the senders' batches were merged, if there are several."""
        self._gain(name, counters.REFUSED, drops)
        if order is not None:
            refused = np.empty_like(is_admitted)
            refused[order] = ~is_admitted
        first = 0
        for sender, batch in self._inbox[name]:
            if order is not None:
                drops = self._window.count(batch.time[refused[first : first + len(batch.time)]])
                first += len(batch.time)
            self._gain(sender, counters.DROPPED, drops)
            if sender in self.turns:
                self._gain(sender, counters.PASSED, -drops)
                self._gain(sender, counters.taken_by(name), -drops)

    def _delay(self, name: str) -> None:
        came = self._merged(name)[0]
        stays = Stays(came, came.time, came.time + self.times[name].take(len(came.time)))
        stays = self._with_held(name, stays)
        starts = self._window.staircase(stays.start)
        self._release(name, name, stays, starts, in_order=not self.times[name].law.random)

    def _with_held(self, name: str, new: Stays) -> Stays:
        old = self.held.get(name)
        if old is None or not len(old.start):
            return new
        start, leave = np.concatenate([old.start, new.start]), np.concatenate([old.leave, new.leave])
        return Stays(joined([old.came, new.came]), start, leave)

    def _release(self, name: str, holder: str, stays: Stays, starts: Staircase, in_order: bool) -> None:
        """Send on those whose time at `holder` ends in this window, and hold the rest for the next."""
        window = self._window
        self._comings[name] = Comings(stays.came.time, stays.leave)
        gone: Any
        if in_order:
            count = stays.leave.searchsorted(window.end, "right")
            gone, staying = slice(count), np.arange(count, len(stays.leave))
        else:
            staying = np.flatnonzero(stays.leave > window.end)
            gone = stays.leave.argsort(kind="stable")[: len(stays.leave) - len(staying)]
        self.held[name] = Stays(stays.came.part(staying), stays.start[staying], stays.leave[staying])
        came, start, leave = stays.came.part(gone), stays.start[gone], stays.leave[gone]
        cuts, wait = window.cuts(leave), start - came.time
        self._gain(holder, counters.SERVED, cuts.counts)
        self._gain(holder, counters.WORKED, cuts.total(leave - start))
        self._gain(holder, counters.WAITED, cuts.total(wait))
        self._gain(holder, counters.BUSY_AREA, starts.area_above(window.staircase(leave)))
        if stays.came.kinds is not None and came.kinds is not None:
            busy = self._by_class.area(stays.start, stays.came.kinds, leave, came.kinds)
            self._gain_by_class(counters.CLASS_AREA, busy)
            if isinstance(self.model[holder], Server):
                self._gain_by_class(counters.CLASS_WORK, busy)
        waited = wait if came.is_newborn else came.waited + wait
        self._send(holder, Batch(leave, came.born, waited, came.kinds))

    def _sink(self, name: str) -> None:
        for _, batch in self._inbox[name]:
            self._complete(name, batch)

    def _complete(self, sink: str | None, batch: Batch) -> None:
        time, born, waited, kinds = batch
        cuts = self._window.cuts(time)
        self._gain(sink, counters.COMPLETED, cuts.counts)
        self._gain(sink, counters.LIVED, cuts.total(time - born))
        self._gain(sink, counters.LIVED_WAITING, cuts.total(waited))
        if kinds is not None:
            for counter, values in [
                (counters.COMPLETED, None),
                (counters.LIVED, time - born),
                (counters.LIVED_WAITING, waited),
            ]:
                self._gain_by_class(counter, self._by_class.total(time, kinds, values))
        self.finished.append(batch)
