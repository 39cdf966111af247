"""Cells tagged "key" hold a sheet's answers. Whatever leads to a student passes through here first."""

import ast
import warnings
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


def untagged(cells: Iterable[Mapping[str, Any]]) -> list[int]:
    """The numbers, from 1, of a sheet's code cells that give a key and lack the tag."""
    code = {
        number: "".join(cell["source"])
        for number, cell in enumerate(cells, 1)
        if cell["cell_type"] == "code" and not is_key(cell)
    }
    if not any("Homework" in source or ".problem(" in source for source in code.values()):
        return []
    return [number for number, source in code.items() if _gives_a_key(source)]


def _gives_a_key(source: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source)
    except (SyntaxError, ValueError):  # Such as a cell with a % line.
        return ".key(" in source
    calls = (node for node in ast.walk(tree) if isinstance(node, ast.Call) and (node.args or node.keywords))
    return any(isinstance(call.func, ast.Attribute) and call.func.attr == KEY for call in calls)
