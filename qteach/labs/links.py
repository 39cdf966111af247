"""A lab's model and settings as the query of a link. docs/developer/formats.md describes the format."""

from typing import NamedTuple
from urllib.parse import parse_qsl, urlencode

from ..live.lab import LiveLab
from ..live.network_run import cable_names
from ..model.inputs.values import one_of
from .any_network import AnyNetwork, CableEdit

PLAIN, WITH_CABLES = "1", "2"  # A link has the earliest version that can hold it.
NOT_OURS = ("theme", "token", "reset")  # These belong to the page, the server and JupyterLab.
LONGEST = 4000
FIRST_LAB = "mm1"

Pair = tuple[str, str]


class LabLink(NamedTuple):
    lab: str
    pairs: list[Pair]


def write(key: str, lab: LiveLab) -> str:
    """Every value is written, even a default, so that a link outlives a change of defaults."""
    shown = lab.shown_controls()
    changed = [name for name, control in lab.controls.items() if lab.settings[name] != control.default]
    unseen = [name for name in changed if name not in shown and lab.controls[name].shown(lab.settings)]
    pairs = [(name, _written(lab.settings[name])) for name in [*shown, *unseen] if name != "playing"]
    cables = _of_cables(lab) if isinstance(lab, AnyNetwork) else []
    return "?" + urlencode([("v", WITH_CABLES if cables else PLAIN), ("lab", key), *pairs, *cables])


def _of_cables(lab: AnyNetwork) -> list[Pair]:
    names = {ends: name for name, ends in cable_names(lab.run.model).items()}
    edits = [(f"{edit.option}.{edit.cable}", _written(edit.value)) for edit in lab.cable_edits()]
    return edits + [("cut", names[ends]) for ends in lab.run.cuts]


def _written(value: object) -> str:
    if value is None or isinstance(value, bool):
        return str(value).lower()
    return str(value).removesuffix(".0")


def read(query: str) -> LabLink:
    """A ValueError says why nothing in the query can be used."""
    if len(query) > LONGEST:
        raise ValueError(f"The link is longer than {LONGEST:,} characters.")
    pairs = parse_qsl(query.removeprefix("?"), keep_blank_values=True)
    version = dict(pairs).get("v", PLAIN)
    if version not in (PLAIN, WITH_CABLES):
        raise ValueError(f"The link has format {version[:20]!r}, and this qteach reads up to {WITH_CABLES}.")
    settings = [pair for pair in pairs if pair[0] not in ("v", "lab", *NOT_OURS)]
    return LabLink(dict(pairs).get("lab", FIRST_LAB), settings)


def restore(lab: LiveLab, pairs: list[Pair]) -> list[str]:
    """Set a lab up as a link says, from empty. Returns what was wrong, and so was ignored."""
    settings = {name: value for name, value in pairs if name in lab.settings}
    refused: dict[str, str] = {}
    # Twice, because one value may be refused only until a later one is in, such as a first weight of 0.
    for name, value in [*settings.items(), *settings.items()]:
        try:
            lab.apply({name: value})
            refused.pop(name, None)
        except ValueError as error:
            refused[name] = str(error)
    reports = list(refused.values())
    others = [pair for pair in pairs if pair[0] not in settings]
    reports += [_restore_other(lab, name, value) for name, value in others if name != "cut"]
    lab.reset()  # It repairs every cut, so they come last.
    reports += [_restore_other(lab, name, value) for name, value in others if name == "cut"]
    return [report[:200] for report in dict.fromkeys(reports) if report]


def _restore_other(lab: LiveLab, name: str, value: str) -> str:
    option, dot, cable = name.partition(".")
    if not isinstance(lab, AnyNetwork) or not (dot or name == "cut"):
        return f"This lab has no setting called {name[:30]!r}."
    cables = cable_names(lab.run.model)
    try:
        if dot:
            lab.edit_cable(CableEdit(one_of(cable, "The cable", cables), option, value))
        else:
            lab.run.switch(*cables[one_of(value, "The cable to cut", cables)], up=False)
    except ValueError as error:
        return str(error)
    return ""
