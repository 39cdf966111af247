"""The JSON form of a distribution. It gives the very same random times again."""

import math
from typing import Any

import numpy as np

from ..inputs.values import MAX_VALUE, number, one_of
from .base import Distribution
from .families import Empirical, Exponential, Fixed, FromScipy, Gamma, Replay
from .scipy_laws import FrozenLaw, is_family
from .sessions import Sessions

# scipy's that can be saved. Their moments have closed forms, so no file can ask for a long integral.
FROM_SCIPY = [
    *("expon", "gamma", "erlang", "chi2", "lognorm", "weibull_min", "pareto", "lomax", "norm", "truncnorm"),
    *("uniform", "triang", "beta", "randint", "poisson", "geom", "binom"),
]


def distribution_as_data(law: Distribution, what: str) -> dict[str, Any]:
    """`what` names the option that has it."""
    if isinstance(law, Exponential):
        rate = float(f"{law.rate:.12g}")
        if law.mean > MAX_VALUE or (rate <= MAX_VALUE and Exponential(rate).scale == law.scale):
            return {"distribution": "exponential", "rate": rate}
    if isinstance(law, Gamma) and not law.mean:
        return {"distribution": "fixed", "value": 0}
    if isinstance(law, Exponential):
        return {"distribution": "exponential", "mean": law.mean}
    if isinstance(law, Fixed) and law.rate:
        return {"distribution": "fixed", "value": law.mean}
    if isinstance(law, Gamma) and law.rate:
        return {"distribution": "gamma", "mean": law.mean, "scv": law.scv}
    data = _shape(law, what)
    if law.scale != 1:
        data["factor"] = law.scale if law.rate else None
    return data


def _shape(law: Distribution, what: str) -> dict[str, Any]:
    """All but its scale."""
    if isinstance(law, Gamma):
        return {"distribution": "gamma", "mean": 1, "scv": law.scv}
    if isinstance(law, Sessions):
        unmeasured = np.setdiff1d(np.arange(len(law.values)), np.arange(len(law.values))[law.measured])
        places = {"firsts": law.firsts.tolist(), "unmeasured": unmeasured.tolist()}
        return {"distribution": "sessions", "values": law.values.tolist(), **places}
    if isinstance(law, Replay | Empirical):
        return {"distribution": type(law).__name__.lower(), "values": law.values.tolist(), "unit": law.unit}
    if isinstance(law, FromScipy) and isinstance(law.law, FrozenLaw):
        source = law.law.source
        if is_family(source.dist) and source.dist.name in FROM_SCIPY:
            names = [*(source.dist.shapes or "").replace(",", " ").split(), "loc", "scale"]
            given = dict(zip(names, source.args, strict=False)) | source.kwds
            parameters = {
                name: float(value) if math.isfinite(value) else str(value) for name, value in given.items()
            }
            return {"distribution": "scipy", "name": source.dist.name, "parameters": parameters}
    raise ValueError(
        f"{what} is {law!r}, which cannot be saved as data. Use Gamma or Empirical, or one of these from "
        f"scipy.stats: {', '.join(FROM_SCIPY)}."
    )


def distribution_from_data(data: dict[str, Any], what: str) -> Distribution:
    """An error names the option as `what`."""
    arguments = dict(data)
    kind = one_of(arguments.pop("distribution"), f"{what}: the distribution", _MAKERS)
    factor = arguments.pop("factor", 1)
    maker, keys = _MAKERS[kind]
    for key in arguments:
        one_of(key, f"{what}: a key of a {kind} distribution", keys)
    try:
        law: Distribution = maker(*(arguments.get(key) for key in keys))
    except ValueError as error:
        raise ValueError(f"{what}: {error}") from None
    law.scale *= math.inf if factor is None else number(factor, f"{what}: factor")
    if math.isnan(law.mean):
        raise ValueError(f"{what} is 0 times infinity.")
    return law


def _sessions(values: Any, firsts: Any, unmeasured: Any) -> Sessions:
    gaps = Replay(values).values
    for places in (firsts, unmeasured):
        if not isinstance(places, list) or not all(type(i) is int and 0 <= i < len(gaps) for i in places):
            raise ValueError('"firsts" and "unmeasured" must be lists of places among the values.')
    measured = np.ones(len(gaps), bool)
    measured[unmeasured] = False
    if firsts[:1] != [0] or firsts != sorted(set(firsts)) or not gaps[measured].any():
        raise ValueError('"firsts" must rise from 0, and a measured gap must be above 0.')
    return Sessions(gaps, np.array(firsts), measured)


def _from_scipy(name: Any, parameters: Any) -> FromScipy:
    one_of(name, "The name of scipy's distribution", FROM_SCIPY)
    from scipy import stats

    if not isinstance(parameters, dict):
        raise ValueError('"parameters" must be an object.')
    values = {}
    for key, value in parameters.items():
        if value not in ("inf", "-inf") and (type(value) not in (int, float) or not abs(value) <= MAX_VALUE):
            raise ValueError(f"The parameter {key} is {value!r:.60}. It must be a number.")
        values[key] = int(value) if isinstance(value, float) and value.is_integer() else float(value)
    try:
        frozen = getattr(stats, name)(**values)
    except TypeError:
        raise ValueError(f"scipy.stats.{name} does not have just the parameters {list(values)}.") from None
    return FromScipy(FrozenLaw(frozen), "It")


# For each form, what makes it, and the keys of its arguments.
_MAKERS: dict[str, tuple[Any, tuple[str, ...]]] = {
    "exponential": (lambda rate, mean: Exponential(rate, mean=mean), ("rate", "mean")),
    "fixed": (Fixed, ("value",)),
    "gamma": (Gamma, ("mean", "scv")),
    "replay": (lambda values, unit: Replay(values, unit=unit), ("values", "unit")),
    "empirical": (lambda values, unit: Empirical(values, unit=unit), ("values", "unit")),
    "sessions": (_sessions, ("values", "firsts", "unmeasured")),
    "scipy": (_from_scipy, ("name", "parameters")),
}
