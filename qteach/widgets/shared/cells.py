"""Tells a cell that is run again from another cell that says the same."""

import sys
from typing import NamedTuple


class CellRun(NamedTuple):
    """One run of one cell. Both are empty where nobody is at the keyboard, and each cell runs once."""

    cell: str = ""
    run: str = ""

    def repeats(self, earlier: "CellRun") -> bool:
        """Whether this is the `earlier` run's cell, run again."""
        return self.cell == earlier.cell and self.run != earlier.run


def running_cell() -> CellRun:
    """JupyterLab, VS Code and Colab name the cell. Under a front end that does not, all cells are as one."""
    ipython = sys.modules.get("IPython")
    kernel = getattr(ipython.get_ipython(), "kernel", None) if ipython else None
    request = kernel.get_parent() if kernel else {}
    # Voilà and nbconvert run cells with input forbidden.
    if not request.get("content", {}).get("allow_stdin"):
        return CellRun()
    about = request.get("metadata", {})
    cell = about.get("cellId") or about.get("colab", {}).get("cell_id") or ""
    return CellRun(cell, request["header"]["msg_id"])
