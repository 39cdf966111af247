"""Imports run downward, and no simulated figure can come from a formula."""

import ast
from importlib.util import resolve_name
from pathlib import Path

import networkx
import pytest

PACKAGE = Path(__file__).parents[1] / "qteach"
BELOW = {
    "model": set(),
    "drawing": {"model", "theory", "experiments"},
    "engine": {"model"},
    "logs": {"model"},
    "theory": {"model"},
    "experiments": {"model", "engine", "theory"},
    "live": {"model", "logs", "drawing", "engine", "theory", "experiments"},
    "homework": {"model", "drawing"},
    "widgets": {"homework", "live", "logs", "model", "drawing", "engine", "theory", "experiments"},
    "labs": {"live", "logs", "model", "drawing", "engine", "theory", "experiments", "widgets"},
    "course": {"model", "drawing", "homework", "widgets"},
}


def imported(path):
    """Also what it imports late, or only to name a type."""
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
        if layer not in ("widgets", "labs", "course"):
            assert not {name.split(".")[0] for name in names} & {
                "anywidget",
                "bqplot",
                "ipywidgets",
                "traitlets",
            }, path


def test_no_modules_import_each_other_in_a_circle():
    paths = [path for path in PACKAGE.rglob("*.py") if path != PACKAGE / "__init__.py"]
    names = [".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts) for path in paths]
    modules = {name.removesuffix(".__init__"): path for name, path in zip(names, paths, strict=True)}
    graph = networkx.DiGraph()
    for module, path in modules.items():
        for name in imported(path):
            used = name if name in modules else name.rpartition(".")[0]
            if used in modules and (used != module or path.stem != "__init__"):
                graph.add_edge(module, used)
        assert "import_module" not in path.read_text(encoding="utf-8"), "an import that this test cannot see"
    assert len(graph) > 100 and list(networkx.simple_cycles(graph)) == []


def test_the_engines_core_knows_nothing_of_its_features():
    for path in (PACKAGE / "engine").glob("*.py"):
        if path.stem != "simulation":
            assert not any(".features." in name for name in imported(path)), path
