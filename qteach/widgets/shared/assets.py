"""Scripts and style sheets, joined. A widget's script must be one module, and we want no build step.

A path is from widgets/, unless it is absolute.
"""

import os
import re
from functools import cache
from pathlib import Path

WIDGETS = Path(__file__).parents[1]
IMPORT = re.compile(r'^import (\{[^}]*\}) from "(\.[^"]+)";$', re.MULTILINE)
EXPORT = re.compile(r"^export (?=(?:async )?(?:function|class|const) (\w+))", re.MULTILINE)


@cache
def script(path: str | Path) -> str:
    """The module at `path`, after those that it imports. Each keeps a scope of its own."""
    variables: dict[Path, str] = {}  # What holds each module's exports.
    modules: list[str] = []

    def linked(module: Path) -> str:
        source = module.read_text(encoding="utf-8")
        return IMPORT.sub(lambda line: f"const {line[1]} = {included(module.parent / line[2])};", source)

    def included(module: Path) -> str:
        module = Path(os.path.normpath(module))
        if module not in variables:
            body = linked(module)
            variables[module] = f"$module{len(variables)}"
            scope = f"{EXPORT.sub('', body)}return {{ {', '.join(EXPORT.findall(body))} }};"
            modules.append(f"const {variables[module]} = (() => {{\n{scope}\n}})();")
        return variables[module]

    entry = linked(WIDGETS / path)
    return "\n".join([*modules, entry])


@cache
def styles(*paths: str | Path) -> str:
    """The theme, and then those style sheets."""
    sheets = ["shared/static/theme.css", *paths]
    return "\n".join((WIDGETS / path).read_text(encoding="utf-8") for path in sheets)
