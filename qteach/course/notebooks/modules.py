"""Which of a teacher's Python files a notebook imports. No others are published."""

import ast
import warnings
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path, PurePosixPath

from IPython.core.inputtransformer2 import TransformerManager


def imported(
    cells: Iterable[str], folder: PurePosixPath, files: Mapping[PurePosixPath, Path]
) -> dict[PurePosixPath, bytes]:
    """Those of `files` that the `cells` of a notebook in `folder` import, directly or not."""
    found: dict[PurePosixPath, bytes] = {}
    unread: list[tuple[str | bytes, PurePosixPath]] = [(cell, folder) for cell in cells]
    while unread:
        source, package = unread.pop()
        for start, names in _imports(source, folder, package):
            for depth in range(len(names) + 1):
                stem = start.joinpath(*names[:depth])
                candidates = [stem / "__init__.py"] if stem != folder else []
                if depth:
                    candidates.append(stem.with_name(f"{stem.name}.py"))
                for name in candidates:
                    if name in files and name not in found:
                        found[name] = files[name].read_bytes()
                        unread.append((found[name], name.parent))
    return found


def _imports(
    source: str | bytes, folder: PurePosixPath, package: PurePosixPath
) -> Iterator[tuple[PurePosixPath, list[str]]]:
    """For each import, the folder where Python looks, and the parts of the dotted name."""
    try:
        with warnings.catch_warnings(action="ignore"):
            if isinstance(source, str):  # A cell, where a line such as %matplotlib would hide the imports.
                source = TransformerManager().transform_cell(source)
            tree = ast.parse(source)
    except (SyntaxError, ValueError):  # It fails when it is run, too.
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((folder, alias.name.split(".")) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            start = package if node.level else folder
            for _ in range(node.level - 1):
                start = start.parent
            module = node.module.split(".") if node.module else []
            yield from ((start, [*module, alias.name]) for alias in node.names)
