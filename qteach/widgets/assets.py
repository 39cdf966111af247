"""The files of static/, joined. A widget's script must be one module, and we want no build step."""

import re
from functools import cache
from pathlib import Path

STATIC = Path(__file__).parent / "static"
IMPORT = re.compile(r'^import (\{[^}]*\}) from "\./(\w+)\.js";$', re.MULTILINE)
EXPORT = re.compile(r"^export (?=(?:async )?(?:function|class|const) (\w+))", re.MULTILINE)


def _source(name: str, folder: Path) -> str:
    path = folder / name if (folder / name).exists() else STATIC / name
    return path.read_text(encoding="utf-8")


@cache
def script(name: str, folder: Path = STATIC) -> str:
    """NAME.js, after the modules that it imports. Each keeps a scope of its own.

    A script in another `folder` may import the modules beside it, and those of static/.
    """
    modules: dict[str, str] = {}

    def load(module: str) -> str:
        source = _source(f"{module}.js", folder)
        for _, needed in IMPORT.findall(source):
            if needed not in modules:
                body = load(needed)
                names = ", ".join(EXPORT.findall(body))
                modules[needed] = (
                    f"const ${needed} = (() => {{\n{EXPORT.sub('', body)}return {{ {names} }};\n}})();"
                )
        return IMPORT.sub(r"const \1 = $\2;", source)

    entry = load(name)
    return "\n".join([*modules.values(), entry])


@cache
def styles(*names: str, folder: Path = STATIC) -> str:
    """The theme, and then those style sheets, each from `folder` or else from static/."""
    return "\n".join(_source(f"{name}.css", folder) for name in ("theme", *names))
