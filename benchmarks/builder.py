"""How the builder feels in real Chromium: frames a second in a drag, and the time from an edit to its theory.

python benchmarks/builder.py [--site]
"""

import argparse
import contextlib
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import nbformat
from served import chromium, serve

MODELS = {
    "3 components": "model = qt.Model.single_queue(0.8, 1)",
    "40 components": """
model = qt.Model()
model.generator("arrivals", rate=2)
model.router("split", policy="random")
model.delay("walk", 1)
model.sink("out")
model.connect("arrivals", "split")
model.connect("walk", "out")
for row in range(6):
    names = []
    for column in range(3):
        names += [f"queue {row}{column}", "server" if row == column == 0 else f"server {row}{column}"]
        model.queue(names[-2])
        model.server(names[-1], rate=1)
    model.connect("split", *names, "walk")""",
}
NOTEBOOKS = {f"model{i}": f"{code}\nqt.Builder(model)" for i, code in enumerate(MODELS.values())}
EDITS = 20
SECONDS = 5

# The time of each frame, while the mouse is driven from outside.
FRAMES = """(seconds) => { window.times = []; const end = performance.now() + 1000 * seconds;
  const note = (now) => { times.push(now); if (now < end) requestAnimationFrame(note); };
  requestAnimationFrame(note); }"""
# From the key or the click to the frame after the one that has another W in theory's column.
TIMED = """() => {
  const shown = () => document.querySelector(".qt-table-panel tbody td:last-child").textContent;
  const frame = () => new Promise(requestAnimationFrame);
  const before = shown();
  window.took = new Promise((resolve) => {
    const time = async ({ timeStamp }) => {
      while (shown() === before) await frame();
      await frame();
      resolve(performance.now() - timeStamp);
    };
    for (const kind of ["keydown", "click"]) addEventListener(kind, time, { once: true, capture: true });
  });
}"""


@contextlib.contextmanager
def pages(on_site: bool) -> Iterator[list[str]]:
    """An address for each model."""
    if not on_site:
        with serve(**NOTEBOOKS) as server:
            yield [f"{server.url}{name}.ipynb" for name in NOTEBOOKS]
        return
    with tempfile.TemporaryDirectory() as folder:
        for name, code in NOTEBOOKS.items():
            cell = nbformat.v4.new_code_cell(f"import qteach as qt\n{code}")
            nbformat.write(nbformat.v4.new_notebook(cells=[cell]), Path(folder) / f"{name}.ipynb")
        site = Path(folder, "site")
        subprocess.run([sys.executable, "-m", "qteach", "build", folder, "--out", site], check=True)
        command = [sys.executable, "-u", "-m", "http.server", "0", "--bind", "127.0.0.1", "-d", site]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as host:
            try:
                port = host.stdout.readline().split("port ")[1].split()[0]
                yield [f"http://127.0.0.1:{port}/{name}.html" for name in NOTEBOOKS]
            finally:
                host.terminate()


def frames_a_second(page: Any, is_dragging: bool) -> float:
    box = page.locator('.qt-handle[data-name="server"] .qt-grip').bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(x, y)
    page.evaluate(FRAMES, SECONDS)
    if is_dragging:
        page.mouse.down()
    end, step = time.monotonic() + SECONDS, 0
    while time.monotonic() < end:
        step += 1
        page.mouse.move(x + 8 + step % 60, y + step % 30)
    page.mouse.up()
    times = page.evaluate("times")
    return 1000 * (len(times) - 1) / (times[-1] - times[0])


def edits(page: Any, prepare: Any, make: Any) -> str:
    took = []
    for i in range(EDITS):
        prepare(i)
        page.wait_for_timeout(700)  # The lab plays and refines meanwhile, as it would for a student.
        page.evaluate(TIMED)
        make(i)
        took.append(page.evaluate("took"))
    return f"{statistics.median(took):.0f} ms (slowest {max(took):.0f})"


def measure(page: Any) -> None:
    page.locator(".qt-table-panel tbody td").first.wait_for()
    page.wait_for_timeout(3000)
    still, dragged = (frames_a_second(page, is_dragging) for is_dragging in (False, True))
    print(f"  drag: {dragged:.0f} frames a second, {dragged / still:.2f} of those with no drag", flush=True)
    box = page.get_by_role("textbox", name="Service rate μ")
    typed = edits(page, lambda i: box.fill(str(0.9 + i % 7 * 0.15)), lambda _: page.keyboard.press("Enter"))
    print(f"  a typed rate: {typed}", flush=True)

    def press(i: int) -> None:
        page.get_by_role("button", name="Undo" if i % 2 else "Duplicate").click()

    def pick(i: int) -> None:
        page.locator('.qt-handle[data-name="server"] .qt-grip').click()

    print(f"  a server added or taken away: {edits(page, pick, press)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--site", action="store_true", help="on the static site, and not served")
    with pages(parser.parse_args().site) as addresses, chromium() as browser:
        for name, address in zip(MODELS, addresses, strict=True):
            print(name, flush=True)
            page = browser.new_page(viewport={"width": 1280, "height": 800})
            page.set_default_timeout(120_000)
            page.goto(address)
            measure(page)
            page.goto("about:blank")


if __name__ == "__main__":
    main()
