"""A lean IPython kernel for a lesson page, where nobody types code. It runs as a script."""

import sys


def main() -> None:
    if not sys.flags.safe_path:
        del sys.path[0]  # this folder, whose files must not pass for top-level modules
    # ipykernel and IPython load their debugger and completer when they can, and manage without.
    for module in ("debugpy", "jedi"):
        sys.modules[module] = None  # type: ignore[assignment]

    from ipykernel.kernelapp import IPKernelApp

    # With a history, thirty kernels would queue for one SQLite file.
    IPKernelApp.launch_instance([*sys.argv[1:], "--HistoryManager.enabled=False"])


if __name__ == "__main__":
    main()
