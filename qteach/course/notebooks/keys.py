"""Cells tagged "key" hold a sheet's answers. Whatever leads to a student passes through here first."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

KEY = "key"


def is_key(cell: Mapping[str, Any]) -> bool:
    """Whether a cell of any kind has the tag, however a teacher has typed it."""
    tags = cell.get("metadata", {}).get("tags") or []
    typed = tags if isinstance(tags, str) else ",".join(map(str, tags))
    return any(tag.strip(" \t\"'“”").casefold() in (KEY, "keys") for tag in typed.split(","))


def public(cells: Iterable[Any]) -> list[Any]:
    """The cells that a student may receive."""
    return [cell for cell in cells if not is_key(cell)]


def gives_a_key(source: str) -> bool:
    """Even in a comment, which a student could read as well."""
    return bool(re.search(r"\.key\(\s*[^\s)]", source))


def is_sheet(sources: Iterable[str]) -> bool:
    """Whether any of this code sets homework."""
    return any("Homework(" in source or ".problem(" in source for source in sources)


def misplaced(cells: Iterable[Mapping[str, Any]]) -> str:
    """What is wrong with a sheet's tags, if anything is."""
    code = {number: cell for number, cell in enumerate(cells, 1) if cell["cell_type"] == "code"}
    if not is_sheet(cell["source"] for cell in code.values()):
        return ""
    for number, cell in code.items():
        if gives_a_key(cell["source"]) and not is_key(cell):
            return f"calls .key() in cell {number}, which students would receive"
        if ".problem(" in cell["source"] and is_key(cell):
            return f'sets a problem in cell {number}, which is tagged "{KEY}", so students would not get it'
    return ""
