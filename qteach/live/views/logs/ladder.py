"""The ladder of a log: its mean wait by models that take more and more from it."""

import contextlib
import math
from collections.abc import Generator

import numpy as np

from ....drawing.panels import Cell, Table
from ....drawing.text import NO_VALUE, shown, shown_roughly
from ....experiments.results import Result
from ....experiments.shuffles import LoggedStation, Outcomes, Shuffle, shuffles
from ....logs.fitting import resolution
from ....logs.log import Log
from ....logs.periods import Periods
from ....model.times.units import SECONDS, length_in_words
from ....theory.formulas.general import two_moments
from ....theory.formulas.leaving import ChainRates, TooSpread, solve
from ....theory.formulas.markov import birth_death
from ....theory.formulas.station import StationFigures
from ...controls import Settings
from ...diagnosis import Ladder, Variability, diagnosis
from ...refining import BackgroundTask
from ..view import View


class Shuffling(BackgroundTask):
    def __init__(self, setting: LoggedStation, seed: int) -> None:
        super().__init__(self._work(setting, seed))
        self.outcomes: dict[Shuffle, Outcomes] = {}

    def _work(self, setting: LoggedStation, seed: int) -> Generator[None, None, None]:
        self.outcomes = yield from shuffles(setting, seed)


class LadderView(View):
    """`logged` has the settings at which the replay is the queue that was watched.

    The words on what fails are always about that queue. With less room, say, a rush would hide in the losses.
    """

    def __init__(self, log: Log, day: Periods, logged: Settings, is_guess: bool) -> None:
        self.log = log
        self.day = day
        self.logged = logged
        self.is_guess = is_guess  # Of the number of servers.

    def coming(self) -> str:
        tasks = (self._shuffling(self.lab.settings), self.lab.long_runs(self.run))
        return "" if all(task.done for task in tasks) else "figures to come"

    def draw(self) -> Table:
        replay = before = self.lab.long_runs(self.run).result
        if self._is_changed:
            before = self.lab.worker.study(self.lab.variant(self.run, self.logged), 0).result
        now, then = self._shuffling(self.lab.settings), self._shuffling(self.logged)

        def table() -> Table:
            lead = "" if replay is None or before is None else self._lead(replay, before, then.outcomes)
            return self._table(replay, now.outcomes, lead)

        return self.cached((replay, before, now.done, then.done, self.lab.version), table)

    @property
    def _is_changed(self) -> bool:
        return any(self.lab.settings[name] != value for name, value in self.logged.items())

    def _shuffling(self, settings: Settings) -> Shuffling:
        def make() -> Shuffling:
            found = self.log._found
            services, patience = self.log._of_each(self.logged["servers"])
            setting = LoggedStation(
                gaps=found.gaps,
                measured=found.measured,
                firsts=found.firsts,
                stretches=self.day.stretches,
                services=services / settings["service_speed"],
                servers=settings["servers"],
                waiting_places=settings["waiting_places"],
                unit=SECONDS[self.unit],
                patience=patience,
            )
            return Shuffling(setting, self.seed)

        return self.lab.worker.task((Shuffling, self.seed, *(settings[name] for name in self.logged)), make)

    def _table(self, replay: Result | None, shuffled: dict[Shuffle, Outcomes], lead: str) -> Table:
        log, settings = self.log, self.lab.settings
        mu = log.mu * settings["service_speed"]
        c = settings["servers"]
        places = settings["waiting_places"]
        K = None if places is None else c + places
        name = f"M/M/{c}" if K is None else f"M/M/{c}/{K}"
        kingman = StationFigures.unknown()  # His formula knows of no limit.
        if K is None:
            kingman = two_moments(log.lam, mu, c, (log.arrival_scv + log.service_scv) / 2)
        period = length_in_words(self.day.width)
        rows: list[list[Cell]] = [
            [name, "the two means", *self._of_formula(birth_death(log.lam, mu, c, K), rough=False)],
            ["Kingman", "also the two scvs", *self._of_formula(kingman, rough=True)],
            ["Resampled", "every gap and service, shuffled", *_of_runs(shuffled.get(Shuffle.WHOLE))],
            ["Time-varying", f"also the rate in each {period}", *_of_runs(shuffled.get(Shuffle.BY_PERIOD))],
            ["Replayed", "every customer, in order", *_of_replay(replay)],
            ["Observed", *self._observed()],
        ]
        head = ["Model", "takes from the log", f"wait Wq ({self.unit})", "lost"]
        note = "In brackets is the range of 19 shuffles in 20. Another day could differ by more."
        if log.abandonment:
            patience = f"{shown(log.patience, digits=2)} {self.unit}"
            erlang_a = self._of_formula(_erlang_a(log, mu, c, K), rough=False)
            rows.insert(2, ["Erlang A", f"the two means, and patience: {patience}", *erlang_a])
            head[-1] = "gave up" if places is None else "lost or gave up"
            note = f"Waits are of those served. The rungs below Erlang A let people give up too. {note}"
        elif places is None:
            head, rows = head[:-1], [row[:-1] for row in rows]
        if replay is not None:
            note += f" The replay’s servers are {shown(replay['queue'].utilisation.mean, True)} busy."
        return Table("Which model fits?", head, rows, note, style="ladder", line=len(rows) - 2, lead=lead)

    def _lead(self, replay: Result, before: Result, shuffled: dict[Shuffle, Outcomes]) -> str:
        words = []
        if self.is_guess:
            words.append(
                f"The log does not say how many servers there were, so {self.logged['servers']} is assumed."
            )
        if self._is_changed:
            words.append(self._what_if(replay, before))
        if shuffled and not self.hide_theory:
            words += ["\nBefore your change:"] if self._is_changed else []
            words.append(diagnosis(self._ladder(shuffled, before)))
        return " ".join(words)

    def _of_formula(self, station: StationFigures, rough: bool) -> list[Cell]:
        if self.hide_theory:
            return ["hidden", "hidden"]
        rough = rough and math.isfinite(station.Wq)
        lost = station.blocking + station.abandonment
        return [shown_roughly(station.Wq, rough), shown_roughly(lost, rough and lost > 0, percent=True)]

    def _observed(self) -> list[Cell]:
        left = shown(self.log.abandonment, True) if self.log.abandonment else NO_VALUE
        if self.log.waits is None:
            return ["needs the time when service began", NO_VALUE, left]
        what = "the real waits, before your change" if self._is_changed else "the real waits"
        return [what, shown(self.log.Wq), left]

    def _what_if(self, replay: Result, before: Result) -> str:
        old, new = shown(before.Wq.mean), shown(replay.Wq.mean)
        change = f"stays at {new}" if old == new else f"goes from {old} to {new}"
        words = f"With your change, the replay’s wait {change} {self.unit}"
        if self.log.abandonment:
            shares = [shown(one.abandonment.mean, True) for one in (replay, before)]
            words += f", and {shares[0]} give up where {shares[1]} did"
        if lost := replay.blocking.mean:
            return f"{words}, but {shown(lost, True)} are turned away."
        return f"{words}."

    def _ladder(self, shuffled: dict[Shuffle, Outcomes], replay: Result) -> Ladder:
        log, c = self.log, self.logged["servers"]
        markov = _erlang_a(log, log.mu, c, None) if log.abandonment else birth_death(log.lam, log.mu, c, None)
        return Ladder(
            name="Erlang A" if log.abandonment else f"M/M/{c}",
            unit=self.unit,
            load=log.lam / log.mu / c,
            service=1 / log.mu,
            session=len(log) / log.sessions,
            gaps=_spread(log.gaps * SECONDS[self.unit]),
            services=_spread(log.services * SECONDS[self.unit]),
            formula=markov.Wq,
            shuffled=shuffled,
            replayed=replay.Wq.mean,
            observed=log.Wq,
            abandonment=log.abandonment,
        )


def _erlang_a(log: Log, mu: float, c: int, K: int | None) -> StationFigures:
    if not math.isnan(log.patience):
        with contextlib.suppress(TooSpread):
            return solve(ChainRates(log.lam, mu, c, K, 1 / log.patience)).station
    return StationFigures.unknown()


def _spread(seconds: np.ndarray) -> Variability:
    """The difference of two times that are rounded to a step has a sixth of its square more variance."""
    square = float(seconds.mean()) ** 2
    return Variability(float(seconds.var()) / square, len(seconds), resolution(seconds) ** 2 / 6 / square)


def _of_runs(outcomes: Outcomes | None) -> list[Cell]:
    if outcomes is None:
        return ["…", "…"]
    low, high = (shown(end, digits=2) for end in outcomes.range())
    return [f"{shown(outcomes.Wq, digits=2)} ({low} to {high})", shown(float(outcomes.lost.mean()), True, 2)]


def _of_replay(replay: Result | None) -> list[Cell]:
    if replay is None:
        return ["…", "…"]
    return [shown(replay.Wq.mean), shown(replay.blocking.mean + replay.abandonment.mean, True)]
