"""The still picture that JupyterLab stores with a lab, for an export and for a notebook that is reopened.

Within one output, JupyterLab prefers a widget to a picture even when the widget is gone, and cannot replace
the picture without building the widget again. So the picture is an output of its own, which is hidden while
the lab is alive.
"""

import json
import os
import sys
from collections.abc import Callable
from typing import Any

from IPython import get_ipython
from IPython.display import display

from ..shared.cells import running_cell

Bundle = tuple[dict[str, Any], dict[str, Any]]  # An output's data, and its metadata.

# For three outputs in a row: the widget, the picture, and the script that brings these rules.
_RULES = """
.jp-OutputArea-child:has(.qt-picture-end),
.jp-OutputArea-child:has(+ * + * .qt-picture-end):not(:has(.qt-lab)),
.jp-OutputArea-child:has(.qt-lab) + .jp-OutputArea-child:has(+ * .qt-picture-end) { display: none; }
"""
# A script, since an export would print a <style> as text.
_SCRIPT = f"""element.classList.add("qt-picture-end");
element.appendChild(document.createElement("style")).textContent = {json.dumps(_RULES)};"""


def is_in_jupyterlab() -> bool:
    """Or in Notebook 7, which is made of it. VS Code and Colab lay their outputs out in other ways."""
    cell = running_cell().cell
    is_elsewhere = cell.startswith("vscode") or "google.colab" in sys.modules
    return "JPY_SESSION_NAME" in os.environ and bool(cell) and not is_elsewhere


class StoredPicture:
    """It displays the `widget`'s data, and what `draw()` makes. `state()` changes whenever that would."""

    def __init__(
        self, widget: dict[str, Any], draw: Callable[[], Bundle], state: Callable[[], object]
    ) -> None:
        self._draw = draw
        self._state = state
        self._drawn = state()
        data, metadata = draw()
        display(widget | {"text/plain": ""}, raw=True)
        self._output = display(data, metadata=metadata, raw=True, display_id=True)
        display({"application/javascript": _SCRIPT, "text/plain": ""}, raw=True)
        get_ipython().events.register("post_run_cell", self.refresh)

    def refresh(self, *_: Any) -> None:
        """Draw it again if the lab has changed. That takes a second, so it is not done at each frame."""
        if (state := self._state()) != self._drawn:
            self._drawn = state
            data, metadata = self._draw()
            self._output.update(data, metadata=metadata, raw=True)

    def close(self) -> None:
        """Leave the picture as it is from now on."""
        get_ipython().events.unregister("post_run_cell", self.refresh)
