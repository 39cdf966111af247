"""`Log`: the customers of a real queue, as `read_log` found them."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..model.distributions import Replay
from ..model.distributions.sessions import Sessions
from ..model.inputs.values import number, one_of
from ..model.kinds.rules import Named
from ..model.model import Model
from ..model.times.schedule import MOST_STEPS, Schedule
from ..model.times.units import DAY, SECONDS, length_in_words, symbol_of
from .customers.outcomes import Customers
from .fitting import Fit, fits, resolution
from .patience import Patience, drawn_services, patience_of
from .periods import periods


class Log:
    """Its times and rates are in its `time_unit`, and its customers in order of session and arrival."""

    def __init__(
        self, customers: Customers, time_unit: str, skipped: Mapping[Any, str], notes: Sequence[str]
    ) -> None:
        self._customers = customers
        self._found = customers.sessions
        self._patiences: dict[int, Patience] = {}  # By the number of servers that were at work.
        self.servers = customers.servers  # As given, or as the services show, or None.
        self._replays: dict[str, tuple[Sessions, Replay]] = {}
        self.time_unit = symbol_of(time_unit)
        self.skipped = dict(skipped)  # Why each row was left out, by its number.
        self.notes = list(notes)  # All that was guessed, left out or put in order.

    def __len__(self) -> int:
        return len(self._customers.services)

    @property
    def sessions(self) -> int:
        """How many there are."""
        return len(self._found.firsts)

    @property
    def gaps(self) -> np.ndarray:
        """Between arrivals within a session, and from its start if one was given."""
        return self._found.gaps[self._found.measured] / SECONDS[self.time_unit]

    @property
    def services(self) -> np.ndarray:
        """The service time of each who was served."""
        return self._customers.services[self._customers.is_timed] / SECONDS[self.time_unit]

    @property
    def waits(self) -> np.ndarray | None:
        """The observed waits of those, or None if the log does not tell when service began."""
        waits = self._customers.waits
        return None if waits is None else waits[self._customers.is_timed] / SECONDS[self.time_unit]

    @property
    def Wq(self) -> float:
        """The mean observed wait of the served, or nan."""
        return math.nan if self.waits is None else float(self.waits.mean())

    @property
    def lam(self) -> float:
        """The arrival rate while the queue was watched, with those who left."""
        return self._replayed(self.time_unit)[0].rate

    @property
    def mu(self) -> float:
        """The rate of one server."""
        return 1 / float(self.services.mean())

    @property
    def arrival_scv(self) -> float:
        """Of the gaps: their variance over their squared mean."""
        return self._replayed(self.time_unit)[0].scv

    @property
    def service_scv(self) -> float:
        """Of the service times."""
        return float(self.services.var()) * self.mu**2

    @property
    def abandonment(self) -> float:
        """The share of all who came that left before their service."""
        return float(self._customers.has_left.mean())

    @property
    def patience(self) -> float:
        """The mean of the likeliest exponential patience, given that the served had enough of it.

        It is infinite if nobody left, and nan if the log has neither the waits nor the number of servers.
        """
        if not self.abandonment:
            return math.inf
        if self.servers is None:
            return math.nan
        return self._estimated(self.servers).mean / SECONDS[self.time_unit]

    def model(
        self, servers: int = 1, K: int | None = None, time_unit: str = "min", *, discipline: Named = "fifo"
    ) -> Model:
        """A replay, with the components "arrivals", "queue" and "server". K counts those in service too.

        Each customer carries their service time as their size, and the server's `speed` is 1. A session
        begins as soon as the last customer of the one before has left. If some gave up, everyone has a
        patience, which agrees with what they were seen to do.
        """
        gaps, services = self._replayed(symbol_of(time_unit))
        model = Model.single_queue(1, 1, servers, K)
        model.time_unit = time_unit
        model.set("arrivals", interarrival=gaps, size=services)
        model.set("queue", discipline=discipline)
        model.set("server", speed=1)
        if self.abandonment:
            each = self._estimated(self.servers or servers).each
            model.set("queue", patience=Replay(each / SECONDS[symbol_of(time_unit)]))
        return model

    def _replayed(self, unit: str) -> tuple[Sessions, Replay]:
        """They are kept, so that a lab's run holds its place when a slider makes a new model."""
        if unit not in self._replays:
            found = self._found
            # Gaps taken from the moments add up to those again, so that ties in the log stay ties.
            gaps = np.diff(found.gaps.cumsum() / SECONDS[unit], prepend=0)
            self._replays[unit] = (
                Sessions(gaps, found.firsts, found.measured),
                Replay(drawn_services(self._customers) / SECONDS[unit]),
            )
        return self._replays[unit]

    def _of_each(self, servers: int) -> tuple[np.ndarray, np.ndarray | None]:
        """Everyone's service in the replay, and their patience if any left, in seconds."""
        return drawn_services(self._customers), self._estimated(servers).each if self.abandonment else None

    def _estimated(self, servers: int) -> Patience:
        if servers not in self._patiences:
            self._patiences[servers] = patience_of(self._customers, servers)
        return self._patiences[servers]

    def schedule(self, interval: float | None = None) -> Schedule:
        """The arrival rate through the day, in periods of `interval`, averaged over the sessions.

        Time 0 is the earliest time of day at which one began. The rate is 0 where nobody was watching.
        """
        unit, found = SECONDS[self.time_unit], self._found
        width = None if interval is None else unit * number(interval, "The interval", positive=True)
        if width is not None and periods(found).edges[-1] / width >= MOST_STEPS - 1:
            raise ValueError(
                f"The interval {interval:g} makes over {MOST_STEPS:,} periods. Give a longer one."
            )
        day = periods(found, width)
        rates = dict(zip((day.edges / unit).tolist(), [*(np.nan_to_num(day.rates) * unit), 0.0], strict=True))
        if not day.repeats:
            return Schedule(rates)
        rates.popitem()
        return Schedule(rates, period=DAY / unit)

    def fit(self, what: str = "services") -> list[Fit]:
        """The exponential, gamma, lognormal and Weibull fits to "services" or "gaps", best first.

        It needs scipy.
        """
        values = getattr(self, one_of(what, "What to fit", ("services", "gaps")))
        unit = SECONDS[self.time_unit]
        return fits(
            values, resolution(values * unit) / unit, off_a_clock=what == "gaps" or self.waits is not None
        )

    @property
    def in_words(self) -> str:
        """Such as "24 customers in one session, over 28 min"."""
        sessions = "one session" if self.sessions == 1 else f"{self.sessions:,} sessions"
        watched = length_in_words(self._found.gaps.sum()).replace(" ", "\N{NO-BREAK SPACE}")
        return f"{len(self):,} customers in {sessions}, over {watched}"

    def __repr__(self) -> str:
        unit = self.time_unit
        lines = [
            f"A log of {self.in_words}.",
            f"lam = {self.lam:.4g} and mu = {self.mu:.4g} per {unit}.",
            f"The scv is {self.arrival_scv:.3g} for the gaps and {self.service_scv:.3g} for the services.",
        ]
        if self.waits is not None:
            lines.append(f"The observed Wq is {self.Wq:.4g} {unit}, with {self.servers} serving at once.")
        if self.abandonment:
            patience = (
                "" if math.isnan(self.patience) else f", and the mean patience {self.patience:.3g} {unit}"
            )
            lines.append(f"The abandonment is {self.abandonment:.4g}{patience}.")
        return "\n".join([*lines, *self.notes])
