"""The lecture's scripts and styles, joined to go inside a page. A hall's phones then fetch one file each."""

from functools import cache
from pathlib import Path

from qteach.widgets import assets

STATIC = Path(__file__).parent / "static"


def _source(name: str) -> str:
    """The lecture's own file of that name, or else the widgets'."""
    folder = STATIC if (STATIC / name).exists() else assets.STATIC
    return (folder / name).read_text(encoding="utf-8")


def _in_order(module: str, found: dict[str, str]) -> dict[str, str]:
    """Add the module's source to `found`, after all that it imports."""
    if module not in found:
        source = _source(f"{module}.js")
        for _, needed in assets.IMPORT.findall(source):
            _in_order(needed, found)
        found[module] = source
    return found


@cache
def script(name: str) -> str:
    """As `widgets.assets.script`, for static/NAME.js here. It may import the widgets' modules too."""
    scopes = []
    for module, source in _in_order(name, {}).items():
        body = assets.EXPORT.sub("", assets.IMPORT.sub(r"const \1 = $\2;", source))
        exports = ", ".join(assets.EXPORT.findall(source))
        scopes.append(f"const ${module} = (() => {{\n{body}return {{ {exports} }};\n}})();")
    return "\n".join(scopes)


@cache
def styles(*names: str) -> str:
    """Those style sheets, in order."""
    return "\n".join(_source(f"{name}.css") for name in names)
