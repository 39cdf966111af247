"""The files of static/, joined. A widget's script must be one module, and we want no build step."""

import re
from functools import cache
from pathlib import Path

STATIC = Path(__file__).parent / "static"
IMPORT = re.compile(r'^import (\{[^}]*\}) from "\./(\w+)\.js";$', re.MULTILINE)
EXPORT = re.compile(r"^export (?=(?:async )?(?:function|class|const) (\w+))", re.MULTILINE)


@cache
def script(name: str) -> str:
    """static/NAME.js, after the modules that it imports. Each keeps a scope of its own."""
    modules: dict[str, str] = {}

    def load(module: str) -> str:
        source = (STATIC / f"{module}.js").read_text(encoding="utf-8")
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
def styles(*names: str) -> str:
    return "\n".join((STATIC / f"{name}.css").read_text(encoding="utf-8") for name in ("theme", *names))
