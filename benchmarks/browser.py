"""How a served lab feels in real Chromium, and what it costs its kernel.

python benchmarks/browser.py [--charts svg] [--overload MINUTES]
"""

import argparse
import statistics
import time
from typing import Any

from served import Server, chromium, cpu_seconds, serve

LESSON = "02-delay-and-load.ipynb"
SCREEN = {"viewport": {"width": 1280, "height": 800}}
CHART = ".qt-lab .qt-chart :is([data-role], path.line[d])"
# For each lab: its code, and the slider that changes most of its curves.
LABS = {
    "MM1Lab": ("qt.MM1Lab()", "mu"),
    "BufferLab": ("qt.BufferLab()", "mu"),
    "RouterLab": ("qt.RouterLab()", "mu_A"),
    "ClassifierLab": ("qt.ClassifierLab()", "mu"),
}
OVERLOADED = "qt.BufferLab(lam=20, mu=10, K=100, speed=1000)"

# The diagram's label comes from the kernel with the readout and the SVG charts. bqplot's figures are
# updated apart from it, so a repaint also waits for theory's line or the marker to move in the first curve.
TOOLS = """(name) => {
  const range = document.querySelector(`[data-name="${name}"] input[type=range]`);
  const frame = () => new Promise(requestAnimationFrame);
  window.slide = (value) => {
    range.value = value;
    range.dispatchEvent(new Event("input"));
    return +range.value;
  };
  // bqplot draws in callbacks of its own. A ResizeObserver is called after all those, just before the paint.
  const probe = document.body.appendChild(document.createElement("div"));
  probe.style.cssText = "position:fixed;top:0;width:1px;height:1px";
  let beforePaint = () => {};
  new ResizeObserver(() => beforePaint()).observe(probe);
  const painted = (condition) => new Promise((resolve) => {
    beforePaint = () => resolve(condition());
    probe.style.width = probe.style.width === "1px" ? "2px" : "1px";
  });
  window.until = async (condition) => {
    while (!(await painted(condition))) await frame();
    await frame();
    return performance.now();
  };
  window.shows = (value) => document.querySelector(".qt-stage").textContent.includes(`μ = ${value}/`);
  const panels = [...document.querySelectorAll(".qt-chart-panel")];
  const curve = panels.find((panel) => /simulated/.test(panel.textContent));
  const paths = (label) => [...curve.querySelectorAll(".curve")]
    .filter((one) => label.test(one.textContent)).map((one) => one.firstChild.getAttribute("d")).join();
  const isBqplot = Boolean(curve?.querySelector(".bqplot"));
  window.picture = () => isBqplot ? paths(/^(theory|marks)/) : performance.now();
  window.points = () => {
    if (isBqplot) return (paths(/intervals/).split("L").length - 1) / 5;  // A whisker has five strokes.
    return curve ? curve.querySelector('[data-label^="simulated"]').children.length : 20;
  };
  window.start = +range.value;
}"""
MOVE = """async (factor) => {
  const [before, began, value] = [picture(), performance.now(), slide(start * factor)];
  const repainted = await until(() => shows(value) && picture() !== before);
  return [repainted - began, (await until(() => points() >= 20)) - began];
}"""
DRAG = """async () => {
  const began = performance.now();
  const wave = () => slide(start * (1.2 + 0.3 * Math.sin(performance.now() / 200)));
  await until(() => wave() && performance.now() > began + 3000);
  const [released, value] = [performance.now(), slide(start * 1.6)];
  const lag = (await until(() => shows(value))) - released;
  slide(start);
  await until(() => shows(start));
  return lag;
}"""
PAINTS = """async () => {
  const pen = document.querySelector(".qt-stage canvas").getContext("2d");
  let paints = 0;
  pen.clearRect = (...area) => (paints++, CanvasRenderingContext2D.prototype.clearRect.apply(pen, area));
  await new Promise((resolve) => setTimeout(resolve, 5000));
  return paints / 5;
}"""


def first_chart(browser: Any, server: Server) -> None:
    """A lesson whose predictions are done, from a browser with an empty cache and then a full one."""
    with browser.new_context(**SCREEN) as context:
        page = context.new_page()
        page.goto(server.url + LESSON)
        page.get_by_role("button", name="Skip all questions").first.click()
        page.wait_for_selector(CHART, state="attached")
        answers = context.storage_state()
        page.goto("about:blank")
    times: dict[str, list[float]] = {"empty cache": [], "full cache": []}
    for _ in range(5):
        with browser.new_context(storage_state=answers, **SCREEN) as context:
            page = context.new_page()
            for found in times.values():
                time.sleep(3)
                began = time.perf_counter()
                page.goto(server.url + LESSON, wait_until="commit")
                page.wait_for_function(f"document.querySelector('body:not(.qteach-loading) {CHART}')")
                found.append(time.perf_counter() - began)
                page.goto("about:blank")
    for cache, found in times.items():
        print(f"First chart, {cache}: median {statistics.median(found):.2f} s, worst {max(found):.2f} s")


def kernel_of(server: Server) -> Any:
    return max(server.kernels(), key=cpu_seconds)


def share_of_core(page: Any, kernel: Any, seconds: int) -> float:
    before = cpu_seconds(kernel)
    page.wait_for_timeout(1000 * seconds)
    return 100 * (cpu_seconds(kernel) - before) / seconds


def one_lab(browser: Any, server: Server, name: str) -> None:
    with browser.new_context(**SCREEN) as context:
        page = context.new_page()
        page.goto(f"{server.url}{name}.ipynb")
        page.wait_for_selector(CHART, state="attached")
        page.evaluate(TOOLS, LABS[name][1])
        moves = []
        for i in range(21):
            page.wait_for_timeout(300 + 37 * i)  # Moves fall at all moments of a frame, and of the refining.
            moves.append(page.evaluate(MOVE, 1.04 + 0.04 * i))
        repaint, curve = zip(*moves, strict=True)
        drag, began = page.evaluate(DRAG), time.perf_counter()
        page.wait_for_selector('[data-state="settled"]', timeout=180_000)
        settling, kernel = time.perf_counter() - began, kernel_of(server)
        paints, playing = page.evaluate(PAINTS), share_of_core(page, kernel, 15)
        page.locator(".qt-lab").evaluate("(lab) => (lab.style.display = 'none')")
        page.wait_for_timeout(500)
        cells = [
            f"{statistics.median(repaint):.0f} ms ({max(repaint):.0f})",
            f"{drag:.0f} ms",
            f"{statistics.median(curve):.0f} ms ({max(curve):.0f})"
            if name != "ClassifierLab"
            else "no curve",
            f"{settling:.0f} s",
            f"{paints:.0f} fps",
            f"{playing:.1f} %",
            f"{share_of_core(page, kernel, 5):.1f} %",
            f"{kernel.memory_info().rss / 1e6:.0f} MB",
        ]
        print(f"| `{name}` | {' | '.join(cells)} |", flush=True)
        page.goto("about:blank")


def overload(browser: Any, server: Server, minutes: int) -> None:
    with browser.new_context(**SCREEN) as context:
        page = context.new_page()
        page.goto(f"{server.url}overloaded.ipynb")
        page.wait_for_selector(CHART, state="attached")
        tools = context.new_cdp_session(page)
        for minute in range(1, minutes + 1):
            page.wait_for_timeout(60_000)
            tools.send("HeapProfiler.collectGarbage")
            heap, kernel = tools.send("Runtime.getHeapUsage")["usedSize"], kernel_of(server).memory_info().rss
            arrived = page.locator('[data-count="arrived"] b').inner_text()
            print(
                f"{minute} min: {arrived} arrivals, kernel {kernel / 1e6:.1f} MB, page {heap / 1e6:.1f} MB",
                flush=True,
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--overload", type=int, metavar="MINUTES", help="only watch memory in overload")
    parser.add_argument("--charts", choices=["bqplot", "svg"], default="bqplot")
    options = parser.parse_args()
    minutes = options.overload
    with (
        serve(
            options.charts, overloaded=OVERLOADED, **{name: code for name, (code, _) in LABS.items()}
        ) as server,
        chromium() as browser,
    ):
        if minutes:
            overload(browser, server, minutes)
            return
        first_chart(browser, server)
        print("| Lab | Repaint | After a drag | 20 points | Settled | Scene | Playing | Hidden | Kernel |")
        for name in LABS:
            one_lab(browser, server, name)


if __name__ == "__main__":
    main()
