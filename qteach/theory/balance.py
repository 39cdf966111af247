"""The birth-death core: the balance equations, solved without overflow."""

import numpy as np


def balance(ratios: np.ndarray, *, falling: bool = True) -> np.ndarray:
    """Weights with w[n] / w[n-1] = ratios[n-1]. If the ratios are `falling`, the peak is quicker to find.

    Working outwards from the largest weight, which is set to 1, nothing overflows and nothing is
    subtracted. The textbook forms do both, near ρ = 1 and for large K or c.
    """
    if falling:
        peak = int(np.count_nonzero(ratios > 1))
    else:
        with np.errstate(divide="ignore"):
            peak = int(np.append(0, np.log(ratios).cumsum()).argmax())
    weights = np.ones(len(ratios) + 1)
    weights[peak + 1 :] = ratios[peak:].cumprod()
    if peak:
        weights[:peak] = (1 / ratios[peak - 1 :: -1]).cumprod()[::-1]
    return weights
