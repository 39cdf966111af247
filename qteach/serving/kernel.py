"""A lean IPython kernel for a lesson page, where nobody types code: `python -m qteach.serving.kernel`."""

import sys


def main() -> None:
    # ipykernel and IPython load their debugger and completer when they can, and manage without.
    for module in ("debugpy", "jedi"):
        sys.modules[module] = None  # type: ignore[assignment]

    from ipykernel.kernelapp import IPKernelApp

    IPKernelApp.launch_instance(
        [
            *sys.argv[1:],
            "--HistoryManager.enabled=False",  # thirty kernels would queue for one SQLite file
            "--InteractiveShellApp.ignore_cwd=False",  # a lesson may import a module that lies beside it
        ]
    )


if __name__ == "__main__":
    main()
