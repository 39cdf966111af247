"""`Estimate`: a simulated figure, with its interval."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Estimate:
    """A mean over runs and its 95 % interval. Believe the interval only if it is `reliable`."""

    mean: float
    low: float
    high: float
    reliable: bool
    note: str = ""  # Why it is not reliable.

    def __float__(self) -> float:
        return self.mean

    def __format__(self, spec: str) -> str:
        return format(self.mean, spec) if spec else repr(self)

    def __repr__(self) -> str:
        text = f"{self.mean:.4g}"
        if not math.isnan(self.high):
            text += f" (95 %: {self.low:.4g} to {self.high:.4g})"
        return text if self.reliable else f"{text}, unreliable: {self.note}"

    @property
    def is_bound(self) -> bool:
        """Whether nothing was seen, so that all we know is an upper limit."""
        return self.mean == self.low == 0 and self.high > 0
