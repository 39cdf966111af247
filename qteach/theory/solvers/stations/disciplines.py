"""What a station's discipline makes of the figures that it would have under FIFO, in all and by class."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from ....model.distributions import Distribution
from ....model.kinds import Generator, Queue, Server, rules
from ....model.structure.classes import blended
from ...formulas import priorities
from ...formulas.leaving import Rates, TooSpread, solve
from ...formulas.lengths import BySize, Load, linear_waits, mean_waits, sjf_waits, srpt_waits
from ...formulas.markov import birth_death
from ...formulas.priorities import Wait
from ...formulas.station import Station
from ..flows.streams import Stream, is_exponential
from .fifo import Fit, fit, no_formula

LIKE_FIFO = (rules.FIFO, rules.LIFO, rules.RANDOM_ORDER)  # They read nothing, so their means are the same.
BY_PRIORITY = (rules.PRIORITY, rules.PREEMPTIVE)
BY_LENGTH = (rules.SJF, rules.SRPT)
BY_CLASS = (rules.CLASS_TURNS, rules.WFQ)


def fit_station(
    queue: Queue, servers: list[Server], arrivals: Stream, generators: Sequence[Generator]
) -> Fit:
    """The formula for a station under its own discipline."""
    return _Case(queue, servers, arrivals, generators).fit()


class _Case:
    def __init__(
        self, queue: Queue, servers: list[Server], arrivals: Stream, generators: Sequence[Generator]
    ) -> None:
        self.classes = [generator for generator in generators if arrivals.mix.get(generator.name)]
        shares = [arrivals.mix[generator.name] for generator in self.classes]
        self.servers = [blended(server, self.classes, shares) for server in servers]
        self.c = sum(server.count for server in servers)
        times = [[server.time_for(generator) for generator in self.classes] for server in self.servers]
        self.all_timed = all(time is not None for row in times for time in row)
        self.loads = [
            Load(generator.name, arrivals.rate * share, time, generator.rank)
            for generator, share, time in zip(self.classes, shares, times[0], strict=True)
            if time is not None
        ]
        self.uniform = all(time == row[0] for row in times for time in row)  # No server tells classes apart.
        self.alike = all(row == times[0] for row in times)  # No class tells servers apart.
        self.memoryless = self.uniform and all(is_exponential(server.time) for server in self.servers)
        by_size = any(server.speed is not None and server.time.scv for server in self.servers)
        self.brings_length = bool(by_size or not self.uniform)  # A customer's length depends on who it is.
        if self.brings_length and arrivals.dependence and not arrivals.flaw:
            arrivals = replace(arrivals, flaw=arrivals.dependence, gaps=None)
        self.arrivals = arrivals
        if len(self.classes) == 1:
            queue = replace(queue, waiting_places=queue.places_of(self.classes[0].name))
        elif not self.classes:
            queue = replace(queue, waiting_places=queue.all_places)
        elif all(queue.places_of(generator.name) is None for generator in self.classes):
            queue = replace(queue, waiting_places=None)
        self.queue = queue
        self.rule = self._in_effect()

    def _in_effect(self) -> rules.Discipline:
        """A discipline that has nothing to choose by is FIFO."""
        rule, loads = self.queue.rule, self.loads
        if rule in (*BY_PRIORITY, *BY_LENGTH, *BY_CLASS, rules.SHARING) and self.queue.waiting_places == 0:
            return rules.FIFO
        if rule in BY_PRIORITY and len({load.rank for load in loads}) <= 1:
            return rules.FIFO
        if rule in BY_CLASS and len(loads) <= 1:
            return rules.FIFO
        if rule in BY_LENGTH and self.uniform and self.alike and not self.servers[0].time.scv:
            return rules.FIFO
        return rule

    @property
    def poisson(self) -> bool:
        """Whether each class arrives as a Poisson process of its own."""
        replayed = any(server.time.runs_out for server in self.servers)
        dependent = self.arrivals.dependence and len(self.loads) > 1
        return not (self.arrivals.flaw or dependent or replayed)

    def fit(self) -> Fit:
        places = self.queue.waiting_places
        if not self.all_timed:
            return self._with_classes(
                Fit(Station.unknown(), False, no_formula("a class has no service time"), servers=self.servers)
            )
        if self.arrivals.is_biased and self.brings_length:
            note = no_formula("its arrivals have been sorted by class or size on their way")
            return self._with_classes(Fit(Station.unknown(), False, note, servers=self.servers))
        if self.queue.balking is not None or self._patience is not None:
            return self._leaving()
        if not isinstance(places, int | None):
            return self._with_classes(self._room_by_class())
        fifo = fit(places, self.servers, self.arrivals)
        fifo = replace(fifo, servers=self.servers, makes_dependent=self.brings_length)
        if self.rule in LIKE_FIFO or not self.arrivals.rate:
            fifo = replace(fifo, in_order=self.rule is rules.FIFO)
            return self._with_waits(fifo, [Wait(fifo.station.Wq)] * len(self.loads))
        if not math.isfinite(self.arrivals.rate):
            return self._with_classes(fifo)
        if self.rule is rules.SHARING and fifo.station.stable:
            return self._sharing(fifo, places)
        if places is None and self.poisson and self.alike:
            if self.rule in BY_PRIORITY and (self.c == 1 or self.memoryless):
                return self._priorities(fifo)
            if self.rule in BY_LENGTH and self.c == 1 and fifo.station.stable:
                return self._short_first()
        if self._keeps_the_count:
            return self._with_classes(self._reordered(fifo))
        return self._with_classes(self._unknown(fifo))

    @property
    def _patience(self) -> Distribution | None:
        """If it can run out."""
        return None if self.queue.rule.shares or self.queue.waiting_places == 0 else self.queue.patience

    def _leaving(self) -> Fit:
        """With balking or patience, the only formula is the birth-death chain's."""
        places, patience, lam = self.queue.waiting_places, self._patience, self.arrivals.rate
        unknown = Fit(Station.unknown(), False, "", servers=self.servers)
        is_markov = (
            self.poisson and self.memoryless and all(s.time == self.servers[0].time for s in self.servers)
        )
        if not (is_markov and math.isfinite(lam) and (patience is None or is_exponential(patience))):
            note = no_formula("its customers can leave, and not all its times are exponential")
            return self._in_proportion(replace(unknown, note=note))
        counted = (*LIKE_FIFO, rules.SHARING, rules.PRIORITY, rules.CLASS_TURNS)
        if self.rule not in counted or not isinstance(places, int | None):
            note = no_formula("its customers can leave, and it tells them apart")
            return self._in_proportion(replace(unknown, note=note))

        K = None if places is None else places + self.c
        balking = None if self.queue.balking is None else self.queue.chance_of_balking
        try:
            solved = solve(
                Rates(lam, self.servers[0].time.rate, self.c, K, patience.rate if patience else 0, balking)
            )
        except TooSpread:
            return self._in_proportion(replace(unknown, note=no_formula("its line is too long to sum over")))
        note = f"M/M/{self.c}" if K is None else f"M/M/{self.c}/{K}"
        if patience is not None:
            note = f"Erlang A ({note}+M)"
        if balking is not None:
            note += " with balking"
        if not solved.station.stable:
            note = "No steady state: too few balk, so the queue keeps growing"
        found = Fit(solved.station, solved.station.stable, note, servers=self.servers, solved=solved)
        found = replace(found, in_order=self.rule is rules.FIFO)
        if patience is not None and not found.in_order:
            station = replace(found.station, W=math.nan, Wq=math.nan)
            note = f"{note}, but with no formula for W unless it serves in order of arrival"
            found = replace(found, station=station, exact=False, note=note)
        return self._in_proportion(found)

    def _in_proportion(self, found: Fit) -> Fit:
        """Unless the station favours a class, each has its share of the numbers and the same times."""
        whole, by_class = found.station, {}
        for load in self.loads:
            share = load.rate / self.arrivals.rate if self.arrivals.rate else math.nan
            parts = {name: getattr(whole, name) * share for name in ("L", "Lq", "throughput", "utilisation")}
            by_class[load.name] = Fit(replace(whole, **parts), found.exact, found.note)
            if self.rule.reads_class:
                by_class[load.name] = Fit(
                    Station.unknown(), False, no_formula("it favours some who can leave")
                )
        return replace(found, by_class=by_class)

    @property
    def _keeps_the_count(self) -> bool:
        """Whether the number inside behaves as it would under FIFO."""
        if self.rule in (rules.PRIORITY, rules.CLASS_TURNS):
            return self.uniform
        return self.rule in (rules.PREEMPTIVE, rules.SHARING) and self.memoryless

    def _reordered(self, fifo: Fit) -> Fit:
        moves_between_servers = self.rule.preempts and len(self.servers) > 1
        return replace(fifo, makes_dependent=True, chain=None if moves_between_servers else fifo.chain)

    def _unknown(self, fifo: Fit) -> Fit:
        """All that is left is that whoever comes is served, if there is room and time for that."""
        if not fifo.station.stable:
            return Fit(replace(fifo.station, throughput=math.nan), False, fifo.note, servers=self.servers)
        station = replace(fifo.station, L=math.nan, Lq=math.nan, W=math.nan, Wq=math.nan)
        if self.queue.can_refuse:
            station = Station.unknown()
        return Fit(station, False, no_formula(self._obstacle), servers=self.servers)

    @property
    def _obstacle(self) -> str:
        name = "a discipline of your own" if self.rule is rules.OWN_DISCIPLINE else repr(self.rule.name)
        if self.rule not in (*BY_PRIORITY, *BY_LENGTH):
            return f"it serves by {name}"
        if self.queue.can_refuse:
            return f"it serves by {name} and has a limit"
        if self.c > 1 and self.poisson:
            return f"it serves by {name} on several servers"
        return f"it serves by {name}, and its times are not those of M/G/1"

    def _room_by_class(self) -> Fit:
        unlimited = sum(load.work for load in self.loads if self.queue.places_of(load.name) is None) / self.c
        if unlimited >= 1 and self.alike:
            note = f"No steady state: the classes that have no limit bring a load of ρ = {unlimited:.3g}"
            station = replace(Station.overloaded(1, self.c), throughput=math.nan, blocking=math.nan)
            return Fit(station, False, note, servers=self.servers)
        return Fit(
            Station.unknown(), False, no_formula("each class has room of its own"), servers=self.servers
        )

    def _sharing(self, fifo: Fit, places: int | None) -> Fit:
        """With Poisson arrivals, only the mean of the service times matters."""
        found = replace(fifo, makes_dependent=not self.poisson)
        mu = self.servers[0].time.rate
        if not self.memoryless and math.isfinite(mu):
            if self.arrivals.flaw or self.servers[0].time.runs_out:
                return self._with_classes(self._unknown(fifo))
            K = None if places is None else places + self.c
            name = f"M/G/{self.c}" if K is None else f"M/G/{self.c}/{K}"
            station = birth_death(self.arrivals.rate, mu, self.c, K)
            found = Fit(
                station,
                True,
                name,
                servers=self.servers,
                keeps_poisson=True,
                makes_dependent=not self.poisson,
            )
        found = replace(found, note=f"{found.note}, under processor sharing")
        growth = found.station.Wq * mu if math.isfinite(mu) else 0.0
        return self._with_waits(found, [Wait(0.0, growth)] * len(self.loads))

    def _priorities(self, fifo: Fit) -> Fit:
        method = priorities.interrupting if self.rule.preempts else priorities.to_the_end
        waits = method(self.loads, self.c)
        stations = []
        for load, wait, rate in zip(self.loads, waits, priorities.carried(self.loads, self.c), strict=True):
            station = Station.from_wait(
                rate, load.time.rate, self.c, wait.fixed + wait.growth * load.time.mean
            )
            if priorities.is_overloaded(self.loads, load, self.c):
                station = replace(station, L=math.inf, Lq=math.inf, stable=False)
            stations.append(station)
        kind = "pre-emptive priorities" if self.rule.preempts else "priorities, by Cobham's formula"
        name = f"M/{'M' if self.memoryless else 'G'}/{self.c} with {kind}"
        found = self._reordered(fifo) if self._keeps_the_count else Fit(fifo.station, True, "")
        found = replace(found, exact=True, note=name if fifo.station.stable else fifo.note)
        found = self._from_classes(found, stations, name)
        if self.c > 1 and self.rule.preempts:  # A job's wait is then no straight line in its length.
            return found
        return replace(found, by_size=self._linear(waits))

    def _short_first(self) -> Fit:
        waits = srpt_waits if self.rule.preempts else sjf_waits
        means, is_exact = mean_waits(self.loads, waits)
        note = f"M/G/1 under {self.rule.name.upper()}"
        if not is_exact:
            note += ", but the integral over its service times missed its tolerance"
        stations = [
            Station.from_wait(load.rate, load.time.rate, 1, wait)
            for load, wait in zip(self.loads, means, strict=True)
        ]
        found = Fit(Station.unknown(), is_exact, note, by_size=BySize(self.loads, waits))
        return self._from_classes(found, stations, note)

    def _from_classes(self, found: Fit, stations: list[Station], note: str) -> Fit:
        by_class = {
            load.name: Fit(station, found.exact, note if station.stable else found.note)
            for load, station in zip(self.loads, stations, strict=True)
        }
        total = Station.together(stations)
        return replace(found, station=total, by_class=by_class, servers=self.servers, makes_dependent=True)

    def _with_waits(self, found: Fit, waits: list[Wait]) -> Fit:
        """Every class meets the same station, as it does if each arrives as a Poisson process."""
        if len(self.loads) == 1:
            found = replace(found, by_class={self.loads[0].name: found})
        else:
            pairs = zip(self.loads, waits, strict=True)
            found = replace(
                found, by_class={load.name: self._class(found, load, wait) for load, wait in pairs}
            )
        if found.exact and self.poisson and self.alike and found.station.stable and self.loads:
            return replace(found, by_size=self._linear(waits))
        return found

    def _class(self, found: Fit, load: Load, wait: Wait) -> Fit:
        whole, share = found.station, load.rate / self.arrivals.rate
        if not whole.stable:
            throughput = whole.throughput * share
            station = replace(whole, throughput=throughput, utilisation=throughput * load.time.mean / self.c)
            return Fit(station, found.exact and self.alike, found.note)
        if not self.alike:
            return Fit(Station.unknown(), False, no_formula("its servers treat the classes differently"))
        Wq = wait.fixed + wait.growth * load.time.mean
        if not self.poisson:  # A class may then come at better moments than the others.
            blocking = math.nan if self.queue.can_refuse else 0.0
            station = Station.from_wait(load.rate, load.time.rate, self.c, math.nan, blocking)
            return Fit(station, False, no_formula("its classes do not each arrive as a Poisson process"))
        station = Station.from_wait(load.rate, load.time.rate, self.c, Wq, whole.blocking)
        return Fit(station, found.exact, found.note)

    def _with_classes(self, found: Fit) -> Fit:
        """The classes' own waits are not known."""
        if len(self.loads) == 1:
            return replace(found, by_class={self.loads[0].name: found})
        by_class = {}
        for load in self.loads:
            station = Station.unknown()
            if found.station.stable and self.alike and (self.poisson or not self.queue.can_refuse):
                station = Station.from_wait(
                    load.rate, load.time.rate, self.c, math.nan, found.station.blocking
                )
            note = found.note if math.isnan(found.station.W) else no_formula(self._obstacle)
            by_class[load.name] = Fit(station, False, note)
        return replace(found, by_class=by_class)

    def _linear(self, waits: Sequence[Wait]) -> BySize:
        fixed, growth = zip(*waits, strict=True)
        return BySize(self.loads, partial(linear_waits, fixed, growth))
