"""Tables worked out on request from what a run has recorded."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from ..model.inputs.values import number, whole
from .entities import DROPPED, ENTERS, HELD, RETURNS
from .parts import Sink

if TYPE_CHECKING:
    import pandas

    from .event_loop import Clock

MAX_WINDOWS = 2_000_000


def _kept(log: list[Any] | None) -> list[Any]:
    if log is None:
        raise ValueError("This run keeps no records. Make it with record=True.")
    return log


def _table(rows: Any, columns: list[Any]) -> pandas.DataFrame:
    import pandas

    return pandas.DataFrame(rows, columns=columns)


def visits(clock: Clock) -> pandas.DataFrame:
    rows: list[list[Any]] = []
    latest: dict[int, list[Any]] = {}
    for time, entity, what, part in _kept(clock.journal):
        if what == HELD and latest[entity.number][1] == part.name:
            continue
        outcome = "dropped" if what == DROPPED else "left"
        is_at_sink = isinstance(part, Sink) and part.name is not None
        if row := latest.pop(entity.number, None):
            row[3:] = time, "left" if is_at_sink else outcome
        if what in (ENTERS, RETURNS, HELD):
            rows.append(
                latest.setdefault(entity.number, [entity.number, part.name, time, math.nan, "inside"])
            )
        elif is_at_sink:
            rows.append([entity.number, part.name, time, time, outcome])
    table = _table(rows, ["entity", "component", "arrived", "left", "outcome"])
    return table.astype({"entity": int, "arrived": float, "left": float})


class RateMeter:
    """Bits per unit time, over windows that close after `interval` or at the last of `packets` packets."""

    def __init__(self, interval: float, packets: int, start: float = 0.0) -> None:
        self.interval = number(interval, "The window's interval", positive=True)
        self.packets = whole(packets, "The window's number of packets", least=1)
        self.windows: list[tuple[float, float]] = []  # When each closed, and its rate.
        self._open(start)

    def _open(self, time: float) -> None:
        self.opened = self.anchor = time
        self.since_anchor, self.count, self.bits = 0, 0, 0.0

    def _deadline(self) -> float:  # Multiplied rather than added up, so that ten of 0.1 make 1.
        return self.anchor + (self.since_anchor + 1) * self.interval

    def reach(self, time: float) -> None:
        while self._deadline() <= time + 1e-9 * self.interval:
            self.opened = self._deadline()
            self.windows.append((self.opened, self.bits / self.interval))
            self.since_anchor, self.count, self.bits = self.since_anchor + 1, 0, 0.0

    def add(self, time: float, bits: float) -> None:
        self.reach(time)
        self.count, self.bits = self.count + 1, self.bits + bits
        if self.count >= self.packets and time > self.opened + 1e-9 * self.interval:
            self.windows.append((time, self.bits / (time - self.opened)))
            self._open(time)


class RouterHistory:
    """A router's statistics over time. They need `record=True`, and lengths count what was passed on."""

    clock: Clock
    branches: list[Any]
    history: list[tuple[float, float, int | None, bool]] | None  # Time, bytes, branch chosen, accepted.

    def lengths(self) -> pandas.Series:
        """Each packet's length in bits, indexed by time."""
        rows = [(time, 8 * size) for time, size, _, taken in _kept(self.history) if taken]
        return _table(rows, ["time", "bits"]).astype(float).set_index("time")["bits"]

    def total_length(self) -> float:
        """The sum of `lengths`, in bits."""
        return float(self.lengths().sum())

    def length_histogram(self, bins: Any = 10) -> tuple[np.ndarray, np.ndarray]:
        """Counts and bin edges in bits, as `numpy.histogram` gives them."""
        return np.histogram(self.lengths(), bins)

    def data_rate(self, interval: float = 0.1, packets: int = 100) -> pandas.Series:
        """Bits per unit time in each window, indexed by when it closed."""
        meter = RateMeter(interval, packets)
        self._refuse_many(interval)
        for time, bits in self.lengths().items():
            meter.add(time, bits)
        meter.reach(self.clock.now)
        return _table(meter.windows, ["time", "bit/s"]).astype(float).set_index("time")["bit/s"]

    def over_time(self, interval: float = 1.0) -> pandas.DataFrame:
        """For each whole `interval`, by its end: passed_rate, dropped_rate and every branch's share."""
        self._refuse_many(number(interval, "The interval", positive=True))
        ends = interval * np.arange(1, int(self.clock.now / interval + 1e-9) + 1)

        def counts(times: list[float]) -> np.ndarray:
            return np.diff(np.searchsorted(times, ends, "right"), prepend=0)

        history = _kept(self.history)
        passed = counts([time for time, _, _, taken in history if taken])
        refused = [
            time
            for time, _, i, taken in history
            if not taken and (i is None or not isinstance(self.branches[i], RouterHistory))
        ]
        table = {"time": ends, "passed_rate": passed / interval, "dropped_rate": counts(refused) / interval}
        for index, branch in enumerate(self.branches):
            accepted = counts([time for time, _, i, taken in history if taken and i == index])
            table[f"share of {branch.name}"] = accepted / np.where(passed, passed, np.nan)
        return _table(table, list(table)).set_index("time")

    def _refuse_many(self, interval: float) -> None:
        if self.clock.now / interval > MAX_WINDOWS:
            raise ValueError(f"The interval {interval:g} gives over {MAX_WINDOWS:,} rows. Use a longer one.")
