"""A value or an error, as a record that static/cells.js can show."""

import base64
import traceback
from pathlib import Path
from typing import Any

from .lacking import Lacking, explanation

Output = dict[str, str]

LONGEST = 50_000  # Characters that a cell may print, or that a value's text may have.
OWN_CODE = "<your code>"
_WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
_BOXES = ("BoxModel", "HBoxModel", "VBoxModel")
_METHODS = {
    "text/html": "_repr_html_",
    "image/svg+xml": "_repr_svg_",
    "image/png": "_repr_png_",
    "text/markdown": "_repr_markdown_",
    "text/latex": "_repr_latex_",
}


def shown(value: object) -> Output:
    """The richest form that `value` offers, by Jupyter's conventions."""
    forms = _forms(value)
    if _WIDGET_VIEW in forms:
        _refuse_foreign(value)
        return {"kind": "widget", "id": forms[_WIDGET_VIEW]["model_id"]}
    if markup := forms.get("text/html") or forms.get("image/svg+xml"):
        return {"kind": "html", "html": markup}
    if picture := forms.get("image/png"):
        encoded = picture if isinstance(picture, str) else base64.b64encode(picture).decode()
        return {"kind": "html", "html": f'<img alt="" src="data:image/png;base64,{encoded}">'}
    if forms.keys() & {"text/markdown", "text/latex"}:
        raise Lacking("This page cannot show an output in Markdown or LaTeX. Use a Markdown cell, or HTML.")
    text = repr(value)
    return {"kind": "text", "text": text if len(text) <= LONGEST else f"{text[:LONGEST]}…"}


def _forms(value: Any) -> dict[str, Any]:
    if isinstance(value, type):  # Its methods are for its instances.
        return {}
    if hasattr(type(value), "_repr_mimebundle_"):
        bundle = value._repr_mimebundle_(include=None, exclude=None)
        return (bundle[0] if isinstance(bundle, tuple) else bundle) or {}
    return {kind: getattr(value, name)() for kind, name in _METHODS.items() if hasattr(type(value), name)}


def _refuse_foreign(widget: Any) -> None:
    """static/widgets.js can draw qteach's own widgets, and plain boxes of them."""
    if getattr(widget, "_model_name", "") in _BOXES:
        for child in widget.children:
            _refuse_foreign(child)
    elif not any(kind.__module__.startswith("qteach.") for kind in type(widget).__mro__):
        raise Lacking(
            f"{type(widget).__name__} is a widget that this page cannot show. "
            "Use qteach's own: qt.Lab makes sliders for any function that returns a model."
        )


def described(error: BaseException) -> str:
    """The lines of the student's own that led to an error, and its message. The package's would not help."""
    if isinstance(error, KeyboardInterrupt):
        return "Stopped."
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == OWN_CODE]
    lines = list(dict.fromkeys(f"Line {frame.lineno}: {frame.line}" for frame in frames))
    if isinstance(error, SyntaxError) and error.filename == OWN_CODE:
        lines = [f"Line {error.lineno}: {(error.text or '').strip()}"]
    return "\n".join([*lines, message_of(error)])[:LONGEST]


def message_of(error: BaseException) -> str:
    """An error's last line, with Python's "Did you mean"."""
    if lack := explanation(error):
        return lack
    if isinstance(error, SyntaxError):
        path = Path(error.filename or "")
        module = f" ({path.name})" if path.suffix == ".py" else ""
        return f"{type(error).__name__}: {error.msg}{module}"
    summary = traceback.TracebackException.from_exception(error)
    return "".join(summary.format_exception_only()).strip().removeprefix(f"{type(error).__module__}.")
