"""What a teacher's function is given: the figures as plain floats, wherever they come from."""

from collections.abc import Callable, Hashable
from typing import Any

from . import Figures
from .metrics import OF_WAITS, WORDS, Metric


class Reading:
    """It has the names that `shape` has, and asks `value` for each figure as it is read."""

    def __init__(
        self, shape: Figures, value: Callable[[Metric], float], owner: Hashable = None, flow: Hashable = None
    ) -> None:
        self._shape = shape
        self._value = value
        self._owner = owner
        self._flow = flow

    def __getattr__(self, name: str) -> Any:
        if name in OF_WAITS and self._flow is None and hasattr(self._shape, name):
            return lambda argument: self._value(Metric(name, self._owner, argument=argument))
        if name not in WORDS or not (name in self._shape.figures or name in self._shape.implied):
            known = ", ".join(one for one in self._shape.figures if one in WORDS)
            raise AttributeError(f"There is no figure {name!r} here. There are: {known}.")
        if name == "shares":
            branches = self._shape.figures[name]
            return {branch: self._value(Metric(name, self._owner, branch)) for branch in branches}
        return self._value(Metric(name, self._owner, self._flow))

    def __getitem__(self, name: Hashable) -> "Reading":
        return Reading(self._shape[name], self._value, owner=name)

    @property
    def flows(self) -> dict[Hashable, "Reading"]:
        """In a network, each flow's own figures."""
        return {ends: Reading(flow, self._value, flow=ends) for ends, flow in self._shape.flows.items()}
