"""The birth-death core: the balance equations, solved without overflow."""

import numpy as np


def balance(ratios: np.ndarray, *, falling: bool = True) -> np.ndarray:
    """Weights with w[n] / w[n-1] = ratios[n-1]. Unless the ratios are `falling`, there may be many peaks.

    Working outwards from the largest weight, which is set to 1, nothing overflows and nothing is
    subtracted. The textbook forms do both, near ρ = 1 and for large K or c.
    """
    if not falling:  # A product could underflow between two peaks.
        with np.errstate(divide="ignore"):
            logs = np.append(0, np.log(ratios).cumsum())
        return np.asarray(np.exp(logs - logs.max()))
    peak = int(np.count_nonzero(ratios > 1))
    weights = np.ones(len(ratios) + 1)
    weights[peak + 1 :] = ratios[peak:].cumprod()
    if peak:
        weights[:peak] = (1 / ratios[peak - 1 :: -1]).cumprod()[::-1]
    return weights
