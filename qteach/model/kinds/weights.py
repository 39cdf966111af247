"""A router's weights, as people write them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ..inputs.typed import parse_number
from ..inputs.values import number, one_of
from .options import ByClass, by_class

MAX_WEIGHT = 100
Weight = float | ByClass[float]
Weights = tuple[Weight, ...] | dict[str, Weight]


def weight(value: Any, router: str, branch: object) -> Weight:
    """A number, or a dict of them by class, checked."""
    what = f"Router {router!r}: the weight of branch {branch!r}"
    if isinstance(value, Mapping):
        return by_class(None, value, what, _in_range)
    return _in_range(value, what)


def updated(old: Weight | None, new: Weight) -> Weight:
    """Classes that a new dict does not name keep the weights that they had."""
    if isinstance(old, ByClass) and isinstance(new, ByClass):
        return ByClass({**old, **new})
    return new


def _in_range(value: Any, what: str) -> float:
    if isinstance(value, int | float) and value < 0:
        raise ValueError(f"{what} is negative ({value:g}). Weights run from 0 to {MAX_WEIGHT}.")
    return number(value, what, most=MAX_WEIGHT)


def read_weights(weights: Any, router: str, names: Iterable[object] = ()) -> Weights:
    """A list, a dict by branch, or text such as "1 3 2" or "1, 3, 2".

    An error calls the branches of a list by `names`, or else counts them from 1.
    """
    if isinstance(weights, Mapping):
        return {branch: weight(value, router, branch) for branch, value in weights.items()}
    if isinstance(weights, str):
        weights = _split(weights, router)
    if not isinstance(weights, Iterable):
        raise ValueError(f"Router {router!r}: weights is {weights!r}. Give a list, a dict or text: '3 1'.")
    called = iter(names)
    return tuple(weight(value, router, next(called, place)) for place, value in enumerate(weights, 1))


def _split(text: str, router: str) -> list[Any]:
    bare = text.strip().strip("[]()")
    if re.search(r"\d,\d", bare) and re.search(r"\d\s+\d|[;:]|,\s+\d", bare):
        raise ValueError(
            f"Router {router!r}: in the weights {text!r} a comma could be a decimal comma or a separator. "
            "Put only spaces between the weights, and no comma inside one."
        )
    if re.search(r"(^|[,;:])\s*[,;:]", bare):
        raise ValueError(f"Router {router!r}: a weight is missing in {text!r}. Write 0 for no traffic.")
    return [_number_or_word(word) for word in re.findall(r"[^\s,;:]+", bare)]


def _number_or_word(word: str) -> float | str:
    """What is no number is left for `weight` to refuse, since that knows the branch."""
    try:
        return parse_number(word)
    except ValueError:
        return word


def by_branch(weights: Weights, branches: Sequence[str], router: str) -> dict[str, Weight]:
    if isinstance(weights, dict):
        for branch in weights:
            one_of(branch, f"Router {router!r}: a branch named in weights", branches)
        return weights
    if len(weights) != len(branches):
        raise ValueError(
            f"Router {router!r} has too {'few' if len(weights) < len(branches) else 'many'} weights: "
            f"{len(weights)} for {len(branches)} branches. Give one for each of {list(branches)}."
        )
    return dict(zip(branches, weights, strict=True))
