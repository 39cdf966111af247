"""The ladder of a log: its mean wait by models that take more and more from it."""

import math
from collections.abc import Generator

import numpy as np

from ...drawing.panels import Cell, Table
from ...drawing.text import NO_VALUE, shown, shown_roughly
from ...experiments.results import Result
from ...experiments.shuffles import Outcomes, Setting, Shuffle, shuffles
from ...logs.fitting import resolution
from ...logs.log import Log
from ...logs.periods import Periods
from ...model.units import SECONDS, length_in_words
from ...theory.general import two_moments
from ...theory.markov import birth_death
from ...theory.station import Station
from ..controls import Settings
from ..diagnosis import Ladder, Spread, diagnosis
from ..refining import Task
from .view import View


class Shuffling(Task):
    def __init__(self, setting: Setting, seed: int) -> None:
        super().__init__(self._work(setting, seed))
        self.outcomes: dict[Shuffle, Outcomes] = {}

    def _work(self, setting: Setting, seed: int) -> Generator[None, None, None]:
        self.outcomes = yield from shuffles(setting, seed)


class LadderView(View):
    """`logged` has the settings at which the replay is the queue that was watched."""

    def __init__(self, log: Log, day: Periods, logged: Settings) -> None:
        self.log = log
        self.day = day
        self.logged = logged

    def start(self) -> None:
        self._drawn: tuple[object, Table] | None = None

    def coming(self) -> str:
        return "" if self._shuffling().done and self.lab.long_runs(self.run).done else "figures to come"

    def draw(self) -> Table:
        replay, shuffling = self.lab.long_runs(self.run).result, self._shuffling()
        as_logged = self.lab.variant(self.run, {**self.lab.settings, **self.logged})
        before = self.lab.worker.study(as_logged, 0).result if self._is_changed else None
        key = (replay, before, shuffling.done, self.lab.version)
        if self._drawn is None or self._drawn[0] != key:
            self._drawn = key, self._table(replay, before, shuffling.outcomes)
        return self._drawn[1]

    @property
    def _is_changed(self) -> bool:
        return any(self.lab.settings[name] != value for name, value in self.logged.items())

    def _shuffling(self) -> Shuffling:
        def make() -> Shuffling:
            found, settings, unit = self.log._found, self.lab.settings, SECONDS[self.unit]
            setting = Setting(
                found.gaps,
                found.measured,
                found.firsts,
                self.day.stretches,
                found.services / settings["service_speed"],
                settings["servers"],
                settings["waiting_places"],
                unit,
            )
            return Shuffling(setting, self.seed)

        return self.lab.worker.task((Shuffling, self.run.key, self.seed), make)

    def _table(
        self, replay: Result | None, before: Result | None, shuffled: dict[Shuffle, Outcomes]
    ) -> Table:
        log, settings = self.log, self.lab.settings
        mu, c, places = log.mu * settings["service_speed"], settings["servers"], settings["waiting_places"]
        K = None if places is None else c + places
        name = f"M/M/{c}" if K is None else f"M/M/{c}/{K}"
        markov = birth_death(log.lam, mu, c, K)
        kingman = two_moments(log.lam, mu, c, K, (log.arrival_scv + log.service_scv) / 2)
        period = length_in_words(self.day.width)
        rows: list[list[Cell]] = [
            [name, "the two means", *self._of_formula(markov, rough=False)],
            ["Kingman", "also the two scvs", *self._of_formula(kingman, rough=True)],
            ["Resampled", "every gap and service, shuffled", *_of_runs(shuffled.get(Shuffle.WHOLE))],
            ["Time-varying", f"also the rate in each {period}", *_of_runs(shuffled.get(Shuffle.BY_PERIOD))],
            ["Replayed", "every customer, in order", *_of_replay(replay)],
            ["Observed", *self._observed()],
        ]
        head = ["Model", "takes from the log", f"wait Wq ({self.unit})", "lost"]
        if places is None:
            head, rows = head[:-1], [row[:-1] for row in rows]
        lead = [] if replay is None or before is None else [self._what_if(replay, before)]
        if replay is not None and shuffled and not self.hide_theory:
            lead.append(diagnosis(self._ladder(name, markov, shuffled, replay)))
        note = "In brackets is the range of 19 shuffles in 20. Another day could differ by more."
        if replay is not None:
            busy = shown(replay["queue"].utilisation.mean, percent=True)
            note += f" The replay’s servers are {busy} busy."
        return Table("Which model fits?", head, rows, note, style="ladder", line=4, lead=" ".join(lead))

    def _of_formula(self, station: Station, rough: bool) -> list[Cell]:
        if self.hide_theory:
            return ["hidden", "hidden"]
        rough = rough and station.stable
        return [shown_roughly(station.Wq, rough), shown_roughly(station.blocking, rough, percent=True)]

    def _observed(self) -> list[Cell]:
        if self.log.waits is None:
            return ["needs the time when service began", NO_VALUE, NO_VALUE]
        what = "the real waits, before your change" if self._is_changed else "the real waits"
        return [what, shown(self.log.Wq), NO_VALUE]

    def _what_if(self, replay: Result, before: Result) -> str:
        change = f"from {shown(before.Wq.mean)} to {shown(replay.Wq.mean)} {self.unit}"
        words = f"With your change, the replay’s wait goes {change}"
        if lost := replay.blocking.mean:
            return f"{words}, but {shown(lost, True)} are turned away."
        return f"{words}."

    def _ladder(
        self, name: str, markov: Station, shuffled: dict[Shuffle, Outcomes], replay: Result
    ) -> Ladder:
        log, settings = self.log, self.lab.settings
        service = 1 / log.mu / settings["service_speed"]
        return Ladder(
            name=name,
            unit=self.unit,
            load=log.lam * service / settings["servers"],
            service=service,
            gaps=_spread(log.gaps * SECONDS[self.unit]),
            services=_spread(log.services * SECONDS[self.unit]),
            formula=markov.Wq,
            shuffled=shuffled,
            replayed=replay.Wq.mean,
            observed=math.nan if self._is_changed else log.Wq,
        )


def _spread(seconds: np.ndarray) -> Spread:
    """The difference of two times that are rounded to a step has a sixth of its square more variance."""
    square = float(seconds.mean()) ** 2
    return Spread(float(seconds.var()) / square, len(seconds), resolution(seconds) ** 2 / 6 / square)


def _of_runs(outcomes: Outcomes | None) -> list[Cell]:
    if outcomes is None:
        return ["…", "…"]
    low, high = (shown(end, digits=2) for end in outcomes.range())
    return [f"{shown(outcomes.Wq, digits=2)} ({low} to {high})", shown(float(outcomes.lost.mean()), True, 2)]


def _of_replay(replay: Result | None) -> list[Cell]:
    return ["…", "…"] if replay is None else [shown(replay.Wq.mean), shown(replay.blocking.mean, True)]
