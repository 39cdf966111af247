"""Reads code for what the browser lacks. Running a cell does not reach what a slider or a button calls."""

import ast
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from .lacking import COMMON, METHODS, not_python, without

_CATCH_IMPORTS = re.compile(r"\b(ImportError|ModuleNotFoundError|(Base)?Exception)\b")


class Reader:
    """For one notebook, whose folder is the working one. `cells` is all its code."""

    def __init__(self, cells: Iterable[str]) -> None:
        modules = [path.read_text(encoding="utf-8", errors="replace") for path in Path().rglob("*.py")]
        # A method that the teacher has defined is not qteach's of the same name.
        self._methods = METHODS.keys() - set(re.findall(r"\bdef (\w+)", "\n".join([*cells, *modules])))

    def unmet(self, source: str, *, runs: bool) -> Iterator[str]:
        """What a cell needs in vain, and so do the modules beside the notebook that it imports.

        If it `runs` in the rehearsal, only its functions are in doubt.
        """
        trees = {"": _parsed(source)}
        if not runs and not _is_python(source):
            yield from filter(None, map(not_python, source.splitlines()))
        unread = [""]
        while unread:
            name = unread.pop()
            for node in _in_doubt(trees[name], runs):
                place = f"{name}, line {getattr(node, 'lineno', '')}: " if name else ""
                yield from (place + need for need in _needs_of(node, self._methods))
            for path in _modules_of(trees[name]):
                if str(path) not in trees:
                    trees[str(path)] = _parsed(path.read_text(encoding="utf-8-sig", errors="replace"))
                    unread.append(str(path))


def _is_python(source: str) -> bool:
    with suppress(SyntaxError):
        return bool(ast.parse(source))
    return False


def _parsed(source: str) -> ast.Module:
    """A cell to change may have blanks to fill in. Then it is those of its lines that stand alone."""
    if _is_python(source):
        return ast.parse(source)
    return ast.parse(
        "\n".join(line.strip() if _is_python(line.strip()) else "" for line in source.splitlines())
    )


def _in_doubt(node: ast.AST, runs: bool) -> Iterator[ast.AST]:
    """The nodes that the rehearsal may not reach, but for those that are ready for an ImportError."""
    if not runs:
        yield node
    for child in ast.iter_child_nodes(node):
        if not (isinstance(node, ast.Try) and child in node.body and _expects_no_import(node)):
            yield from _in_doubt(child, runs and not isinstance(node, ast.FunctionDef | ast.Lambda))


def _expects_no_import(attempt: ast.Try) -> bool:
    return any(not one.type or _CATCH_IMPORTS.search(ast.unparse(one.type)) for one in attempt.handlers)


def _needs_of(node: ast.AST, methods: Collection[str]) -> Iterator[str]:
    for package in _imports(node):
        if package not in ("IPython", "__main__") and find_spec(package) is None:
            yield without(package)
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
        method = node.func.attr
        takes_names = all(isinstance(one, ast.Constant) and isinstance(one.value, str) for one in node.args)
        if method in methods and (takes_names or method not in COMMON):
            yield without(METHODS[method], f".{method}()")
    if isinstance(node, ast.keyword) and ast.unparse(node) == "charts='bqplot'":
        yield without("bqplot")


def _imports(node: ast.AST) -> list[str]:
    if isinstance(node, ast.Import):
        return [alias.name.partition(".")[0] for alias in node.names]
    if isinstance(node, ast.ImportFrom) and node.module and not node.level:
        return [node.module.partition(".")[0]]
    return []


def _modules_of(tree: ast.AST) -> Iterator[Path]:
    """The files of the modules and packages beside the notebook that it names."""
    for package in sorted({package for node in ast.walk(tree) for package in _imports(node)}):
        yield from Path().glob(f"{package}.py")
        yield from Path().glob(f"{package}/**/*.py")
