"""The sink."""

from collections.abc import Collection
from dataclasses import dataclass

from .component import Component


@dataclass(frozen=True)
class Sink(Component):
    """An exit that counts what reaches it."""

    keeps_customers = False

    def is_random(self, links_out: int) -> bool:
        return False

    def cannot_feed(self, target: Component, outputs: Collection[str]) -> str:
        return "nothing leaves a sink"
