"""Reads code for what the browser lacks. Running a cell does not reach what a slider or a button calls."""

import ast
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from .lacking import COMMON, METHODS, without


def unmet(source: str, *, runs: bool) -> Iterator[str]:
    """What `source` needs in vain. If it `runs` in the rehearsal, only its functions are in doubt.

    Modules beside the notebook that it imports are read too.
    """
    trees = [ast.parse(source)]
    seen: set[str] = set()
    for tree in trees:
        for node in _in_doubt(tree, runs):
            yield from _needs_of(node)
        for package in {package for node in ast.walk(tree) for package in _imports(node)} - seen:
            seen.add(package)
            trees += [ast.parse(path.read_bytes()) for path in _files_of(package)]


def _in_doubt(node: ast.AST, runs: bool) -> Iterator[ast.AST]:
    """The nodes that the rehearsal may not reach, but for those that are ready for an ImportError."""
    if not runs:
        yield node
    for child in ast.iter_child_nodes(node):
        if not (isinstance(node, ast.Try) and child in node.body and _expects_no_import(node)):
            yield from _in_doubt(child, runs and not isinstance(node, ast.FunctionDef | ast.Lambda))


def _expects_no_import(attempt: ast.Try) -> bool:
    caught = " ".join(ast.unparse(handler.type) for handler in attempt.handlers if handler.type)
    return "ImportError" in caught or "ModuleNotFoundError" in caught


def _needs_of(node: ast.AST) -> Iterator[str]:
    for package in _imports(node):
        if package not in ("IPython", "__main__") and find_spec(package) is None:
            yield without(package)
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
        method = node.func.attr
        takes_names = all(isinstance(one, ast.Constant) and isinstance(one.value, str) for one in node.args)
        if method in METHODS and (takes_names or method not in COMMON):
            yield without(METHODS[method], f".{method}()")
    if isinstance(node, ast.keyword) and ast.unparse(node) == "charts='bqplot'":
        yield without("bqplot")


def _imports(node: ast.AST) -> list[str]:
    if isinstance(node, ast.Import):
        return [alias.name.partition(".")[0] for alias in node.names]
    if isinstance(node, ast.ImportFrom) and node.module and not node.level:
        return [node.module.partition(".")[0]]
    return []


def _files_of(package: str) -> list[Path]:
    """The sources of a module or package that lies beside the notebook."""
    folder = Path.cwd()
    return [*folder.glob(f"{package}.py"), *folder.glob(f"{package}/**/*.py")]
