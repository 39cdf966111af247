"""The knobs of the models in a lab, under the names of the lab's traits."""

import keyword
import re
from collections.abc import Collection
from dataclasses import dataclass

from ..model.kinds.knobs import Knob
from ..model.model import Model


@dataclass
class LabKnob:
    """A component's knob. Systems share it if they all have it with the same value."""

    component: str
    knob: Knob
    systems: list[str]

    def turn(self, model: Model, value: object) -> None:
        """Give it this value in a model."""
        if self.knob.options is None:
            model.set(self.component, **{self.knob.word: value})
        else:
            model.set(self.component, **self.knob.options(model[self.component], value))

    def has_effect(self, model: Model) -> bool:
        """False while it is to be greyed out."""
        if not self.knob.grey_with:
            return True
        component = model[self.component]
        no_effect = component.option(self.knob.grey_with).no_effect
        return no_effect is None or not no_effect(component, model)


def knobs(models: dict[str, Model], taken: Collection[str]) -> dict[str, LabKnob]:
    """By the names of their traits, such as "server_rate". None is among those `taken`."""
    own = {system: _knobs_of(model) for system, model in models.items()}
    found: dict[object, LabKnob] = {}
    for system in models:
        for identity, (component, knob) in own[system].items():
            if all(identity in others for others in own.values()):
                found.setdefault(identity, LabKnob(component, knob, list(models)))
            else:
                found[system, identity] = LabKnob(component, knob, [system])
    named: dict[str, LabKnob] = {}
    for one in found.values():
        words = [one.component, one.knob.word, one.knob.branch]
        if one.knob.start is not None:
            words.append(f"{one.knob.start:.12g}")
        if len(one.systems) < len(models):
            words.insert(0, one.systems[0])
        name = re.sub(r"\W+", "_", " ".join(words)).strip("_")
        if not name.isidentifier() or keyword.iskeyword(name):
            name = f"n{name}"
        while name in named or name in taken:
            name += "_"
        named[name] = one
    return named


def _knobs_of(model: Model) -> dict[object, tuple[str, Knob]]:
    return {
        (name, knob.word, knob.branch, knob.start, knob.value): (name, knob)
        for name, component in model.components.items()
        for knob in component.knobs(model)
    }
