"""What a user can ask of a router in a live run."""

import re
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

import numpy as np

from ...model.inputs.values import number, whole
from ..records import recorded, table
from ..router import RouterPart
from .feature import ModelRun
from .policies import Policies, TokenChooser

if TYPE_CHECKING:
    import pandas

MAX_WINDOWS = 2_000_000


class RateMeter:
    """Bits per unit time, over windows that close after `interval` or at the last of `packets` packets."""

    def __init__(self, interval: float, packets: int, start: float = 0.0) -> None:
        self.interval = number(interval, "The window's interval", positive=True)
        self.packets = whole(packets, "The window's number of packets", least=1)
        self.windows: list[tuple[float, float]] = []  # When each closed, and its rate.
        self._open(start)

    def _open(self, time: float) -> None:
        self.opened = self.anchor = time
        self.since_anchor = 0
        self.count = 0
        self.bits = 0.0

    def _deadline(self) -> float:  # Multiplied rather than added up, so that ten of 0.1 make 1.
        return self.anchor + (self.since_anchor + 1) * self.interval

    def reach(self, time: float) -> None:
        while self._deadline() <= time + 1e-9 * self.interval:
            self.opened = self._deadline()
            self.windows.append((self.opened, self.bits / self.interval))
            self.since_anchor += 1
            self.count = 0
            self.bits = 0.0

    def add(self, time: float, bits: float) -> None:
        self.reach(time)
        self.count += 1
        self.bits += bits
        if self.count >= self.packets and time > self.opened + 1e-9 * self.interval:
            self.windows.append((time, self.bits / (time - self.opened)))
            self._open(time)


class RouterWithStatistics(RouterPart):
    """Its statistics over time need `record=True`, and its lengths count what was passed on."""

    run: ModelRun

    @property
    def packets(self) -> int:
        """Another word for `passed`."""
        return self.passed

    @property
    def shares(self) -> dict[Hashable, float]:
        """Each branch's fraction of what was accepted. All are 0 until something has been."""
        total = sum(self.accepted) or 1
        return {
            branch.name: count / total for branch, count in zip(self.branches, self.accepted, strict=True)
        }

    @property
    def tokens(self) -> Any:
        """What each branch has left, under "wrr". With weights by class, it is a dict of such lists."""
        choosers = self.run.feature(Policies).choosers[self]
        left = {name: one.tokens for name, one in choosers.items() if isinstance(one, TokenChooser)}
        return left.get(None, left) or list(self.weights)

    @property
    def caption(self) -> str:
        """The `caption` format filled in: %p packets passed, %l their length, %d dropped, %% a %."""
        form = self.settings.caption
        if form is None:
            form = "classified %p pk (%l)" if self.settings.rule.tokens else "passed %p"
        fields = {"%p": self.passed, "%l": f"{self.bytes:.0f} B", "%d": self.dropped, "%%": "%"}
        return re.sub("%[pld%]", lambda match: str(fields[match[0]]), form)

    def lengths(self) -> "pandas.Series":
        """Each packet's length in bits, indexed by time."""
        rows = [(time, 8 * size) for time, size, _, taken in recorded(self.history) if taken]
        return table(rows, ["time", "bits"]).astype(float).set_index("time")["bits"]

    def total_length(self) -> float:
        """The sum of `lengths`, in bits."""
        return float(self.lengths().sum())

    def length_histogram(self, bins: Any = 10) -> tuple[np.ndarray, np.ndarray]:
        """Counts and bin edges in bits, as `numpy.histogram` gives them."""
        return np.histogram(self.lengths(), bins)

    def data_rate(self, interval: float = 0.1, packets: int = 100) -> "pandas.Series":
        """Bits per unit time in each window, indexed by when it closed."""
        meter = RateMeter(interval, packets)
        self._refuse_many(interval)
        for time, bits in self.lengths().items():
            meter.add(time, bits)
        meter.reach(self.run.now)
        return table(meter.windows, ["time", "bit/s"]).astype(float).set_index("time")["bit/s"]

    def over_time(self, interval: float = 1.0) -> "pandas.DataFrame":
        """For each whole `interval`, by its end: passed_rate, dropped_rate and every branch's share."""
        self._refuse_many(number(interval, "The interval", positive=True))
        ends = interval * np.arange(1, int(self.run.now / interval + 1e-9) + 1)

        def counts(times: list[float]) -> np.ndarray:
            return np.diff(np.searchsorted(times, ends, "right"), prepend=0)

        history = recorded(self.history)
        passed = counts([time for time, _, _, taken in history if taken])
        refused = [
            time
            for time, _, i, taken in history
            if not taken and (i is None or not isinstance(self.branches[i], RouterPart))
        ]
        columns = {"time": ends, "passed_rate": passed / interval, "dropped_rate": counts(refused) / interval}
        for index, branch in enumerate(self.branches):
            accepted = counts([time for time, _, i, taken in history if taken and i == index])
            columns[f"share of {branch.name}"] = accepted / np.where(passed, passed, np.nan)
        return table(columns, list(columns)).set_index("time")

    def _refuse_many(self, interval: float) -> None:
        if self.run.now / interval > MAX_WINDOWS:
            raise ValueError(f"The interval {interval:g} gives over {MAX_WINDOWS:,} rows. Use a longer one.")
