"""What the benchmarks of a served page share: a server on loopback, its kernels, and Chromium."""

import contextlib
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat
import psutil


@dataclass
class Server:
    url: str
    process: psutil.Process

    def kernels(self) -> list[psutil.Process]:
        """Oldest first."""
        found = []
        for child in self.process.children(recursive=True):
            with contextlib.suppress(psutil.Error):
                if child.status() != psutil.STATUS_ZOMBIE:
                    found.append((child.create_time(), child.pid, child))
        return [child for *_, child in sorted(found)]


@contextlib.contextmanager
def serve(charts: str = "bqplot", /, **notebooks: str) -> Iterator[Server]:
    """`qteach serve` on a copy of the course, plus a notebook of one cell for each keyword."""
    with tempfile.TemporaryDirectory() as folder:
        qteach = [sys.executable, "-m", "qteach"]
        subprocess.run([*qteach, "lessons", folder], check=True, capture_output=True)
        for name, code in notebooks.items():
            cell = nbformat.v4.new_code_cell(f"import qteach as qt\n{code}")
            nbformat.write(nbformat.v4.new_notebook(cells=[cell]), Path(folder) / f"{name}.ipynb")
        command = [*qteach, "serve", folder, "--port", "0", "--no-browser", "--charts", charts]
        process = psutil.Popen(command, stdout=subprocess.PIPE, text=True)
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+/", process.stdout.readline())
            assert address, "the server did not start"
            yield Server(address[0], process)
        finally:
            process.terminate()
            process.wait(30)


@contextlib.contextmanager
def chromium() -> Iterator[Any]:
    from playwright.sync_api import sync_playwright

    arguments = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with sync_playwright() as playwright:
        program = shutil.which("chromium") or shutil.which("chromium-headless-shell")
        browser = playwright.chromium.launch(executable_path=program, args=arguments)
        yield browser
        browser.close()


def cpu_seconds(process: psutil.Process) -> float:
    return float(sum(process.cpu_times()[:2]))
