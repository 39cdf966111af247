"""Write docs/reference/components.md from the declarations: python docs/components.py"""

from collections.abc import Mapping
from pathlib import Path

from qteach.model.kinds import KINDS, Component
from qteach.model.kinds.options import Option
from qteach.model.kinds.rules import DISCIPLINE_WORDS, POLICY_WORDS

PAGE = Path(__file__).parent / "reference/components.md"
OPENING = """# Components

<!-- docs/components.py writes this page from qteach/model/kinds. -->

Each kind has a method of `Model`, such as `model.queue(name, ...)`, and `model.set(name, ...)` takes the same
options. Times are in the model's `time_unit`. [Models](models.md), [classes](classes.md) and
[operations](operations.md) give the rules.
"""


def default_of(kind: type[Component], option: Option) -> str:
    """In the declaration's words, or else its field's value."""
    return option.default or f"`{getattr(kind, option.name)!r}`".replace("'", '"')


def section(kind: type[Component]) -> str:
    """An option that it shares with the kind that it comes from is only named."""
    parent = kind.__mro__[1]
    lines = [f"## {kind.__name__}", "", kind.summary()]
    own = [option for option in kind.options if option not in parent.options]
    if shared := [f"`{option.name}`" for option in kind.options if option not in own]:
        lines[-1] += f" It also has a {parent.kind}'s {', '.join(shared)}."
    if own:
        lines += ["", "| Option | Meaning | Takes | Default |", "| --- | --- | --- | --- |"]
    for option in own:
        unit = option.unit.format(time="unit of time") if option.unit != "{time}" else ""
        takes = option.takes.words + (f" ({unit})" if unit else "")
        lines.append(f"| `{option.name}` | {option.about} | {takes} | {default_of(kind, option)} |")
    return "\n".join(lines) + "\n"


def names(title: str, heading: str, words: Mapping[str, str]) -> str:
    """A table of named rules."""
    rows = [f'| `"{name}"` | {meaning} |' for name, meaning in words.items()]
    return "\n".join([f"## {title}", "", f"| Name | {heading} |", "| --- | --- |", *rows]) + "\n"


def page() -> str:
    """The whole of it."""
    rules = [names("Disciplines", "Order", DISCIPLINE_WORDS), names("Policies", "Choice", POLICY_WORDS)]
    return "\n".join([OPENING, *map(section, KINDS.values()), *rules])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
