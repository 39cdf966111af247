"""The times at which `over_time` looks at a day."""

import numpy as np

from ..inputs.values import number

MOST_MOMENTS = 10_000


def moments(horizon: float, interval: float | None) -> np.ndarray:
    """The end of each whole `interval`, which is a hundredth of the horizon unless given."""
    interval = horizon / 100 if interval is None else number(interval, "The interval", positive=True)
    if interval > horizon:
        raise ValueError(f"The interval is {interval:g}, but the horizon is {horizon:g}. Give a shorter one.")
    if horizon / interval > MOST_MOMENTS:
        raise ValueError(f"The interval {interval:g} gives over {MOST_MOMENTS:,} rows. Use a longer one.")
    ends = interval * np.arange(1, int(horizon / interval + 1e-9) + 1)
    return np.minimum([float(f"{end:.14g}") for end in ends], horizon)  # So that 3 × 0.1 is found as 0.3.
