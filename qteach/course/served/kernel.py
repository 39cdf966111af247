"""A lean IPython kernel for a lesson page, where nobody types code. It runs as a script."""

import gc
import os
import sys


def main() -> None:
    """Run the kernel, with ipykernel's own arguments."""
    if not sys.flags.safe_path:
        del sys.path[0]  # this folder, whose files must not pass for top-level modules
    if hasattr(os, "nice"):
        os.nice(5)  # Everyone waits on the one server, so it goes before any kernel.
    gc.set_threshold(20_000)  # By default, a tenth of the start goes to collecting among new modules.
    # ipykernel and IPython load their debugger and completer when they can, and manage without.
    for module in ("debugpy", "jedi"):
        sys.modules[module] = None  # type: ignore[assignment]

    from ipykernel.kernelapp import IPKernelApp

    no_history = "--HistoryManager.enabled=False"  # thirty kernels would queue for one SQLite file
    quiet = "--IPKernelApp.log_level=ERROR"  # or each one warns that it has no debugger
    IPKernelApp.launch_instance([*sys.argv[1:], no_history, quiet])


if __name__ == "__main__":
    main()
