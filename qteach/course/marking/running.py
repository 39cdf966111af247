"""Runs the teacher's own notebook, keys and all, in this process. Nothing of a student's is ever run."""

import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path

from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from ipywidgets import Widget
from traitlets.config import Config

from ...widgets.questions.challenge_keys import begin_notebook
from ..notebooks import reading
from ..notebooks.sources import EDITABLE
from ..refusal import Refusal


class _Shell(InteractiveShell):
    def enable_gui(self, gui: object = None) -> None:
        """Let `%matplotlib inline` pass."""


@contextmanager
def widgets_of(path: Path) -> Iterator[list[Widget]]:
    """The widgets that the notebook makes, in order. Its folder stays the working one, for its keys."""
    notebook = reading.read(path, path)
    folder = path.resolve().parent
    shell = _Shell(config=Config(HistoryManager=Config(enabled=False)), ast_node_interactivity="none")
    made: list[Widget] = []
    begin_notebook()
    sys.path.insert(0, str(folder))
    Widget.on_widget_constructed(made.append)
    try:
        with chdir(folder):
            for number, cell in enumerate(notebook.cells, 1):
                if cell.cell_type == "code" and EDITABLE not in (cell.metadata.get("tags") or []):
                    _run(shell, cell.source, f"{path}, cell {number},")
            Widget.on_widget_constructed(None)
            yield made
    finally:
        Widget.on_widget_constructed(None)
        sys.path.remove(str(folder))
        shell.cleanup()


def _run(shell: InteractiveShell, source: str, name: str) -> None:
    with capture_output():
        result = shell.run_cell(source)
    if error := result.error_before_exec or result.error_in_exec:
        raise Refusal(f"{name} fails with {type(error).__name__}: {error}")
