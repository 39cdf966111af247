"""The shape that predictions and batch results share."""

from collections.abc import Hashable, Iterator, Mapping
from typing import Any, Self

from ..inputs.values import one_of

WHOLE = "(whole system)"


class Figures:
    """Named figures as attributes, and each component's own by name in square brackets."""

    def __init__(self, figures: Mapping[str, Any]) -> None:
        self.figures = figures
        self.implied: Mapping[str, Any] = {}  # Figures that can be asked for, but would only clutter a list.
        self.components: dict[Hashable, Self] = {}
        self.flows: dict[Hashable, Self] = {}

    def __getattr__(self, name: str) -> Any:
        figures = self.__dict__.get("figures", {})
        if name in self.__dict__.get("implied", {}):
            return self.implied[name]
        if name not in figures:
            raise AttributeError(f"There is no figure {name!r} here. There are: {', '.join(figures)}.")
        return figures[name]

    def __getitem__(self, name: Hashable) -> Self:
        return self.components[one_of(name, "The component's name", self.components)]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.figures]

    def rows(self) -> Iterator[tuple[Hashable, str, Any]]:
        """(component, figure, value) for every figure, the whole system's first."""
        flows = {f"flow {ends}": flow for ends, flow in self.flows.items()}
        parts: list[tuple[Hashable, Figures]] = [(WHOLE, self), *self.components.items(), *flows.items()]
        for owner, part in parts:
            for name, value in part.figures.items():
                if isinstance(value, dict):
                    yield from ((owner, f"share of {branch}", share) for branch, share in value.items())
                else:
                    yield owner, name, value
