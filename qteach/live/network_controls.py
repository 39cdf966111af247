"""Controls for a network, whose cables and flows change with the scene."""

from collections.abc import Callable, Iterable
from typing import Any

from ..model.inputs.values import one_of
from .controls import Choice, Settings, Slider, Spec

ALL, MIXED = "all", "mixed"
LONGEST_MENU = 500  # A menu of many thousands freezes the page.


class CableOrFlowMenu(Choice):
    """A menu of the cables or flows that `names()` gives at the moment, after one entry for them all."""

    def __init__(self, label: str, everything: str, names: Callable[[], Iterable[str]], **more: Any) -> None:
        super().__init__(label, ALL, {}, **more)
        self.everything, self.names = everything, names

    def refresh(self) -> None:
        self.options = {ALL: self.everything} | {name: name for name in self.names()}

    def read(self, value: object, what: str) -> Any:
        self.refresh()
        return one_of(value, what, self.options)

    def text(self, value: object) -> str:
        return self.everything if value == ALL else str(value)

    def draw(self, name: str, settings: Settings) -> Spec:
        self.refresh()
        listed = [*list(self.options)[: LONGEST_MENU + 1], settings[name]]
        self.options = {option: self.text(option) for option in listed}
        return super().draw(name, settings)


class LinkSlider(Slider):
    """It reads "mixed" while the cables that it stands for differ."""

    def read(self, value: object, what: str) -> Any:
        return MIXED if isinstance(value, str) and value == MIXED else super().read(value, what)

    def text(self, value: object) -> str:
        return MIXED if value == MIXED else super().text(value)

    def draw(self, name: str, settings: Settings) -> Spec:
        spec = super().draw(name, settings)
        return spec | {"value": (self.low + self.high) / 2} if spec["value"] == MIXED else spec
