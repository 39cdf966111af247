"""Imports run downward, and no simulated figure can come from a formula."""

import ast
from importlib.util import resolve_name
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "qteach"
BELOW = {
    "model": set(),
    "drawing": {"model"},
    "engine": {"model"},
    "theory": {"model"},
    "experiments": {"model", "engine", "theory"},
    "widgets": {"model", "drawing", "engine", "theory", "experiments"},
    "labs": {"model", "drawing", "engine", "theory", "experiments", "widgets"},
}


def imported(path):
    package = ".".join(path.relative_to(PACKAGE.parent).parts[:-1])
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


@pytest.mark.parametrize("layer", BELOW)
def test_a_layer_imports_only_those_below_it(layer):
    for path in (PACKAGE / layer).rglob("*.py"):
        names = list(imported(path))
        used = {name.split(".")[1] for name in names if name.startswith("qteach.")}
        # The self-checks compare the two witnesses. Nothing else in experiments may see the formulas.
        barred = {"theory"} if layer == "experiments" and "check" not in path.stem else set()
        assert used <= (BELOW[layer] | {layer}) - barred, path
        if layer not in ("widgets", "labs"):
            assert not {name.split(".")[0] for name in names} & {"anywidget", "ipywidgets", "traitlets"}, path
