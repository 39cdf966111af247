"""Several runs of a lone station with one server and finite room, as the rows of one array.

Each run is a lane. It uses the same random numbers as `ArrayRun`, and gives the same totals, to rounding.
But numpy is called once for all the lanes, so stretches can be short enough for hundreds to fit in memory.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...model.distributions import Gamma
from ...model.kinds import Generator, Queue, Server, Sink
from ...model.model import Model
from .. import counters
from ..counters import Totals
from ..randomness import Seed, stream
from .batches import Batch
from .windows import LaneCuts

MOST_ROOM = 1000  # Every stretch copies this many times for each lane.


class Station(NamedTuple):
    """The whole of a model that can run in lanes."""

    generator: Generator
    queue: Queue
    server: Server
    sink: str | None
    room: int


def lone_station(model: Model) -> Station | None:
    """The parts of a model that has no `obstacle`, or None if it is anything but such a station."""
    generators = model.of(Generator)
    queues = model.of(Queue)
    servers = model.of(Server)
    sinks = model.of(Sink)
    if (len(generators), len(queues), len(servers)) != (1, 1, 1) or len(sinks) > 1:
        return None
    generator, queue, server = generators[0], queues[0], servers[0]
    path = [part.name for part in (generator, queue, server, *sinks)]
    links = {name: path[place + 1 : place + 2] for place, name in enumerate(path)}
    if {name: list(targets) for name, targets in model.links.items()} != links:
        return None
    if server.count != 1 or queue.all_places is None or queue.all_places >= MOST_ROOM:
        return None
    # Only gamma draws come out the same however they are grouped.
    if not (isinstance(generator.time, Gamma) and isinstance(server.time, Gamma) and generator.time.rate):
        return None
    return Station(generator, queue, server, sinks[0].name if sinks else None, queue.all_places + 1)


class Stretch(NamedTuple):
    """The next arrivals of some lanes, with a row for each lane."""

    births: np.ndarray  # The last one before the stretch, and then those in it.
    times: np.ndarray  # One leave time more than `finite.admit` needs, and then all that it does.
    is_admitted: np.ndarray
    room: int

    @property
    def arrivals(self) -> np.ndarray:
        """Their times."""
        return self.births[:, 1:]


class Visits(NamedTuple):
    """The admitted of each lane, in order. Past the last of them, a row holds numbers that no sum reaches."""

    came: np.ndarray
    start: np.ndarray
    leave: np.ndarray
    waited: np.ndarray
    arrived: np.ndarray  # How many of each row had come at the start of the stretch, and at each mark.
    left: np.ndarray  # The same for those who had left.

    def completions(self, lane: int) -> Batch:
        """Those of one lane who completed."""
        done = slice(self.left[lane, 0], self.left[lane, -1])
        return Batch(self.leave[lane, done], self.came[lane, done], self.waited[lane, done], None)


class Counted(NamedTuple):
    """What happened in a stretch."""

    gains: Totals  # For each counter, a row for each lane and a column for each mark.
    visits: Visits


class Lanes:
    """A run for each seed. They `draw` a stretch, have it served by `lockstep`, and then `count` it."""

    def __init__(self, station: Station, seeds: Sequence[Seed]) -> None:
        self.station = station
        self.size = len(seeds)
        self.generated = 0
        self._gaps = [stream(seed, station.generator.name) for seed in seeds]
        self._services = [stream(seed, station.server.name) for seed in seeds]
        self._now = np.zeros(self.size)
        # The start of the oldest who can be inside depends on the one before, so that one is kept too.
        self._kept = station.room + 1
        self._came = np.zeros((self.size, self._kept))
        # What is left of each row of `times`: those leave times, the spare cell, and unused service times.
        self._tails = [np.zeros(self._kept + 1)] * self.size

    def width(self, arrivals: int) -> int:
        """That of `times`, in a stretch of so many arrivals."""
        return max(self._kept + 1 + arrivals, *map(len, self._tails))

    def draw(self, arrivals: int, times: np.ndarray) -> Stretch:
        """Begin a stretch. `times` is an array for it to fill, with a row of its `width` for each lane."""
        gap, service = self.station.generator.time, self.station.server.time
        births = np.empty((self.size, arrivals + 1))
        births[:, 0] = self._now
        for gaps, rng in zip(births[:, 1:], self._gaps, strict=True):
            np.multiply(gap.draw(rng, 0, arrivals), gap.scale, out=gaps)
        births.cumsum(axis=1, out=births)
        for row, tail, rng in zip(times, self._tails, self._services, strict=True):
            row[: len(tail)] = tail
            np.multiply(service.draw(rng, 0, len(row) - len(tail)), service.scale, out=row[len(tail) :])
        self._tails = []
        return Stretch(births, times, np.empty((self.size, arrivals), bool), self.station.room)

    def count(self, stretch: Stretch, marks: np.ndarray) -> Counted:
        """End a stretch, and find each counter's gain up to each mark, which is a count of births."""
        places = np.zeros(len(marks) + 1, np.intp)
        places[1:] = marks - self.generated
        edges = stretch.births[:, places]
        leave = stretch.times
        kept = self._kept
        came = np.zeros(leave.shape)
        came[:, :kept] = self._came
        arrived = np.empty(edges.shape, np.intp)
        left = np.empty(edges.shape, np.intp)
        for lane, arrivals in enumerate(stretch.arrivals):
            admitted = stretch.is_admitted[lane].nonzero()[0]
            end = kept + len(admitted)
            came[lane, kept:end] = arrivals[admitted]
            arrived[lane] = admitted.searchsorted(places)
            left[lane] = leave[lane, :end].searchsorted(edges[lane], "right")
            self._came[lane] = came[lane, end - kept : end]
            self._tails.append(leave[lane, end - kept :].copy())
        arrived += kept
        start = np.empty(leave.shape)
        start[0, 0] = 0
        np.maximum(came.ravel()[1:], leave.ravel()[:-1], out=start.ravel()[1:])
        self._now = edges[:, -1]
        self.generated += int(places[-1])
        visits = Visits(came, start, leave, start - came, arrived, left)
        return Counted(self._gains(visits, edges, places[1:] - places[:-1]), visits)

    def _gains(self, visits: Visits, edges: np.ndarray, births: np.ndarray) -> Totals:
        """`births` counts those of each segment, which are the same in every lane."""
        came, start, leave, waits, arrived, left = visits
        width = leave.shape[1]
        comings = LaneCuts(arrived, width)
        leavings = LaneCuts(left, width)
        # Of those who have come and not left, one has started.
        starts = LaneCuts(np.minimum(left + 1, arrived), width).staircase(start, edges)
        offered = np.broadcast_to(births, comings.counts.shape)
        refused = offered - comings.counts
        worked = leavings.total(leave - start)
        waited = leavings.total(waits)
        generator, queue, server, sink, _ = self.station
        return {
            (None, counters.TIME): edges[:, 1:] - edges[:, :-1],
            (generator.name, counters.GENERATED): offered,
            (generator.name, counters.DROPPED): refused,
            (queue.name, counters.OFFERED): offered,
            (queue.name, counters.REFUSED): refused,
            (queue.name, counters.WAITING_AREA): comings.staircase(came, edges).area_above(starts),
            (server.name, counters.SERVED): leavings.counts,
            (server.name, counters.WORKED): worked,
            (server.name, counters.WAITED): waited,
            (server.name, counters.BUSY_AREA): starts.area_above(leavings.staircase(leave, edges)),
            (sink, counters.COMPLETED): leavings.counts,
            (sink, counters.LIVED): worked + waited,
            (sink, counters.LIVED_WAITING): waited,
        }
