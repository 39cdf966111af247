"""A widget with controls: it reads new values, refuses bad ones, and keeps the last good settings."""

import warnings
from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import Any

from traitlets import Bunch

from ..model.values import one_of
from .chart import Spec
from .controls import Choice, Control, Settings
from .frames import Framed


class Controlled(Framed):
    """Its controls are the class attributes that are a `Control`, and any that are `added`."""

    def __init__(self, added: dict[str, Control], exposed: list[str] | None, settings: Settings) -> None:
        attributes = (item for kind in reversed(type(self).__mro__) for item in vars(kind).items())
        self._controls = {name: value for name, value in attributes if isinstance(value, Control)} | added
        self._settings = {name: control.default_value for name, control in self._controls.items()}
        self._errors: dict[str, str] = {}
        self._version = 0  # Counts changes, so that a view can tell when to think again.
        self._controls_drawn: tuple[int, list[Spec]] = (-1, [])
        self.add_traits(**added)
        self._exposed = self._expose(exposed)
        self._apply(settings)
        super().__init__()

    def _expose(self, names: list[str] | None) -> list[str]:
        """Which controls appear at the top, given those that were asked for."""
        top = [name for name, control in self._controls.items() if control.place == "top"]
        return top if names is None else [one_of(name, "A control", top) for name in names]

    def _translate(self, settings: Settings) -> Settings:
        """Spell out any setting that stands for several controls."""
        return settings

    def _adopt(self, settings: dict[str, Any], changed: list[str]) -> None:
        """Take up new settings, or raise ValueError before anything has changed."""
        self._settings = settings

    def _refresh(self) -> None:
        with self._lock:
            self._redraw()

    @property
    def settings(self) -> Settings:
        """Every control's value, by the name of its trait."""
        return MappingProxyType(self._settings)

    @property
    def errors(self) -> Mapping[str, str]:
        """The messages now shown beside controls."""
        return MappingProxyType(self._errors)

    def set(self, **settings: Any) -> None:
        """Move several controls at once. A bad value raises ValueError and changes nothing."""
        with self._lock:
            self._apply(settings)
            self._refresh()

    def _assign(self, name: str, value: Any) -> None:
        """Assigning to a trait is like typing in its box: a bad value is shown there, and not raised."""
        with self._lock:
            self._offer({name: value})
            self._refresh()
            if name in self._errors:
                warnings.warn(self._errors[name], stacklevel=4)

    def _offer(self, edits: Settings) -> None:
        errors = {}
        for name, value in edits.items():
            try:
                self._apply({name: value})
            except ValueError as error:
                errors[name] = str(error)
        if errors:
            self._errors, self._version = errors, self._version + 1

    def _apply(self, changes: Settings) -> None:
        old, new = self._settings, dict(self._settings)
        for name, value in self._translate(changes).items():
            control = self._controls[one_of(name, "A setting", self._controls)]
            new[name] = control.read(value, control.title(old))
        changed = [name for name in new if new[name] != old[name]]
        self._adopt(new, changed)
        self._errors, self._version = {}, self._version + 1
        for name in changed if self.comm else ():
            self.notify_change(Bunch(name=name, old=old[name], new=new[name], owner=self, type="change"))

    def _describe(self, settings: Settings, names: Iterable[str]) -> str:
        """Such as "λ = 9": a label that ends in a one-letter symbol is cut down to it."""
        said = []
        for name in names:
            control = self._controls[name]
            label = control.title(settings).split(" (")[0]
            symbol = label.split()[-1]
            short = symbol if symbol in "λμKc" and not control.group else label
            text = control.text(settings[name])
            said.append(text if isinstance(control, Choice) else f"{short} = {text}")
        return ", ".join(said)

    def _draw_controls(self) -> list[Spec]:
        if self._controls_drawn[0] != self._version:
            others = [name for name, control in self._controls.items() if control.place != "top"]
            drawn = [
                self._controls[name].draw(self._settings) | {"error": self._errors.get(name, "")}
                for name in self._exposed + others
                if self._controls[name].shown(self._settings)
            ]
            self._controls_drawn = self._version, drawn
        return self._controls_drawn[1]

    def _main_controls(self) -> list[str]:
        """Those now shown at the top."""
        return [name for name in self._exposed if self._controls[name].shown(self._settings)]

    def __repr__(self) -> str:
        names = self._main_controls()
        return f"<{type(self).__name__}: {', '.join(f'{name}={self._settings[name]!r}' for name in names)}>"
