"""How the static site starts and feels in real Chromium, beside Pyodide on its own.

python benchmarks/static_site.py [--starts N]
"""

import argparse
import contextlib
import gzip
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import nbformat
from browser import CHART, LABS, MOVE, SCREEN, TOOLS
from served import chromium

from qteach.course.site import downloads, pins

LESSONS = ["01-why-queues-form.html", "02-delay-and-load.html"]
NUMPY = next(pin.file for pin in pins.WHEELS if pin.file.startswith("numpy"))
# Pyodide and numpy as they are published, in a worker.
BARE_WORKER = f"""
import {{ loadPyodide }} from "./pyodide/pyodide.mjs";
const pyodide = await loadPyodide({{ packages: [new URL("{NUMPY}", import.meta.url).href] }});
pyodide.runPython("import numpy");
postMessage("ready");
"""
BARE_PAGE = """<link rel="icon" href="data:,"><script>
new Worker("worker.js", { type: "module" }).onmessage = () => (document.body.className = "ready");
</script><body>"""
# The page's own clock, which starts with the navigation, read at the first frame in which all are there.
WHEN = """(selectors) => new Promise((resolve) => {
  const look = () => selectors.every((one) => document.querySelector(one))
    ? resolve(performance.now() / 1000) : requestAnimationFrame(look);
  look();
})"""
# Seconds until the lab has settled after a move, and the scene's paints a second meanwhile.
SETTLE = """async () => {
  const lab = document.querySelector(".qt-lab");
  const pen = document.querySelector(".qt-stage canvas").getContext("2d");
  let paints = 0;
  pen.clearRect = (...area) => (paints++, CanvasRenderingContext2D.prototype.clearRect.apply(pen, area));
  const began = performance.now();
  slide(start);
  await until(() => shows(start));
  while (lab.dataset.state !== "settled") await new Promise((resolve) => setTimeout(resolve, 20));
  const seconds = (performance.now() - began) / 1000;
  return [seconds, paints / seconds];
}"""


@contextlib.contextmanager
def hosted() -> Iterator[tuple[str, Path]]:
    """The course with a page for each lab in site/, and Pyodide alone in bare/, on a plain file server."""
    with tempfile.TemporaryDirectory() as name:
        course, root = Path(name, "course"), Path(name, "www")
        qteach = [sys.executable, "-m", "qteach"]
        subprocess.run([*qteach, "lessons", course], check=True, capture_output=True)
        for lab, (code, _) in LABS.items():
            cell = nbformat.v4.new_code_cell(f"import qteach as qt\n{code}")
            nbformat.write(nbformat.v4.new_notebook(cells=[cell]), course / f"{lab}.ipynb")
        subprocess.run([*qteach, "build", course, "--out", root / "site"], check=True, capture_output=True)
        downloads.unpack_npm_packages(downloads.cache_folder(), root / "bare")
        shutil.copy(downloads.cache_folder() / NUMPY, root / "bare")
        (root / "bare/worker.js").write_text(BARE_WORKER)
        (root / "bare/index.html").write_text(BARE_PAGE)
        command = [sys.executable, "-u", "-m", "http.server", "0", "--bind", "127.0.0.1", "-d", str(root)]
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        ) as server:
            try:
                yield re.findall(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0], root
            finally:
                server.terminate()


def fetched(browser: Any, url: str, root: Path) -> dict[str, Any]:
    """Print what two lessons fetch, and give a browser's state with their predictions skipped."""
    with browser.new_context(**SCREEN) as context:
        page = context.new_page()
        asked: list[str] = []
        context.route("**/*", lambda route: (asked.append(route.request.url), route.continue_()))
        for lesson in LESSONS:  # The route turns the browser's ordinary cache off.
            asked.clear()
            page.goto(f"{url}site/{lesson}")
            page.get_by_role("button", name="Skip all questions").first.click()
            page.wait_for_selector("[data-python=ready]")
            files = [(root / urlsplit(one).path[1:]).read_bytes() for one in asked if one.startswith(url)]
            plain, packed = sum(map(len, files)), sum(len(gzip.compress(content)) for content in files)
            print(
                f"{lesson} fetches {packed / 1e6:.2f} MB compressed, {plain / 1e6:.2f} MB if the host is not"
            )
        return dict(context.storage_state())


def moments(page: Any, address: str, *stages: list[str]) -> list[float]:
    page.goto("about:blank")
    time.sleep(1.5)
    page.goto(address, wait_until="commit")
    return [page.evaluate(WHEN, selectors) for selectors in stages]


def starts(browser: Any, url: str, answers: dict[str, Any], count: int) -> None:
    """The two take turns, each from an empty cache and then from a full one."""
    readable = [".qteach-prose mjx-container", ".qt-question"]
    found: dict[str, list[list[float]]] = {"empty": [], "full": []}
    for _ in range(count):
        with browser.new_context(**SCREEN) as context:
            page = context.new_page()
            bare = [moments(page, f"{url}bare/", [".ready"])[0] for _ in found]
        with browser.new_context(storage_state=answers, **SCREEN) as context:
            page = context.new_page()
            for rows, alone in zip(found.values(), bare, strict=True):
                prose, lab = moments(page, f"{url}site/{LESSONS[1]}", readable, [CHART])
                rows.append([prose, lab, alone, lab / alone])
    print("| Cache | Prose, maths and question | Live lab | Pyodide and numpy alone | Ratio |")
    for cache, rows in found.items():
        cells = [f"{statistics.median(column):.2f} ({max(column):.2f})" for column in zip(*rows, strict=True)]
        print(f"| {cache} | {' | '.join(cells)} |", flush=True)


def one_lab(browser: Any, url: str, name: str) -> None:
    with browser.new_context(**SCREEN) as context:
        page = context.new_page()
        page.goto(f"{url}site/{name}.html")
        page.wait_for_selector(CHART, state="attached")
        page.evaluate(TOOLS, LABS[name][1])
        repaints = []
        for i in range(21):
            page.wait_for_timeout(300 + 37 * i)  # Moves fall at all moments of a frame, and of the refining.
            repaints.append(page.evaluate(MOVE, 1.04 + 0.04 * i)[0])
        seconds, paints = page.evaluate(SETTLE)
        repaint = f"{statistics.median(repaints):.0f} ms ({max(repaints):.0f})"
        print(f"| `{name}` | {repaint} | {seconds:.0f} s | {paints:.0f} fps |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--starts", type=int, default=7, metavar="N")
    count = parser.parse_args().starts
    with hosted() as (url, root), chromium() as browser:
        starts(browser, url, fetched(browser, url, root), count)
        print("| Lab | Repaint | Settled | Scene while refining |")
        for name in LABS:
            one_lab(browser, url, name)


if __name__ == "__main__":
    main()
