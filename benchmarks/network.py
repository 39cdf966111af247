"""How fast a 40-node network runs under adaptive routing, and how smoothly its lab draws in Chromium.

    python benchmarks/network.py [MAP.graphml]

It exits with 1 if a target is missed. Run it on a quiet machine.
"""

import argparse
import inspect
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import nbformat

import qteach as qt

IN_FLIGHT, LEAST_FPS, LEAST_SPEED = 300, 50, 10
SECONDS = 8
# Counts the frames in which the page was painted, and the packets that the map drew in each.
WATCH = """(seconds) => new Promise((done) => {
  const arc = CanvasRenderingContext2D.prototype.arc;
  let dots = 0;
  CanvasRenderingContext2D.prototype.arc = function (...all) { dots++; return arc.apply(this, all); };
  const frames = [];
  const tick = (now) => {
    frames.push([now, dots]);
    dots = 0;
    if (now - frames[0][0] < 1000 * seconds) requestAnimationFrame(tick);
    else done(frames);
  };
  requestAnimationFrame(tick);
})"""


def workload(path: str | None, in_flight: float) -> qt.Network:
    """A flow from every node, at rates that keep a little over `in_flight` packets on the wires."""
    import networkx as nx

    if path:
        graph = nx.read_graphml(path)
    else:
        graph = nx.convert_node_labels_to_integers(nx.grid_2d_graph(5, 8))
        graph.remove_edges_from([(9, 10), (12, 20), (19, 27), (21, 22), (26, 27), (29, 30)])
    net = qt.Network.from_networkx(graph, mu=60, K=50, delay=0.5, routing="adaptive")
    nodes = list(max(nx.connected_components(graph.to_undirected()), key=len))
    nodes.sort(key=str)
    pairs = [(node, nodes[(i + len(nodes) // 3 + 1) % len(nodes)]) for i, node in enumerate(nodes)]
    hops = sum(nx.shortest_path_length(graph.to_undirected(), *pair) for pair in pairs)
    for pair in pairs:
        net.flow(*pair, rate=1.1 * in_flight / (0.5 * hops))
    return net


def engine_speed(net: qt.Network) -> float:
    sim = qt.NetworkSimulation(net, seed=1)
    sim.run(until=10)
    began = time.perf_counter()
    sim.run(until=70)
    return 60 / (time.perf_counter() - began)


def frame_cost(lab: qt.NetworkLab) -> float:
    """The kernel's milliseconds for one frame at normal speed, with the long runs left out."""
    lab.advance(10)
    began = time.perf_counter()
    for _ in range(50):
        lab._live.playback.advance(lab._live.runs, 0.22 * lab._live.playback.pace)
        lab._redraw()
    return 1000 * (time.perf_counter() - began) / 50


def drawing(path: str | None) -> tuple[float, float, float]:
    """Frames painted a second, the 99th percentile of the gap between them, and packets in each."""
    from playwright.sync_api import sync_playwright

    chromium = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    code = f"import qteach as qt\n{inspect.getsource(workload)}\n"
    code += f"lab = qt.Lab(workload({path!r}, {IN_FLIGHT}))\nlab.advance(15)\nlab"
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)])
        notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3", "language": "python"}
        nbformat.write(notebook, Path(folder, "map.ipynb"))
        command = [sys.executable, "-m", "qteach", "serve", folder, "--port", "0", "--no-browser"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                url = next(found[0] for line in server.stdout if (found := re.search(r"http://\S+", line)))
                options = ["--no-proxy-server", "--disable-gpu"]
                browser = playwright.chromium.launch(executable_path=chromium, args=options)
                page = browser.new_page(viewport={"width": 1280, "height": 1100})
                page.goto(f"{url}map.ipynb")
                page.wait_for_selector(".qt-cable", timeout=60_000)
                page.wait_for_timeout(2000)
                frames = page.evaluate(WATCH, SECONDS)
                browser.close()
            finally:
                server.terminate()
    painted = [(now, dots) for now, dots in frames if dots]
    gaps = [later[0] - earlier[0] for earlier, later in zip(painted, painted[1:], strict=False)]
    rate = 1000 * len(painted) / (frames[-1][0] - frames[0][0])
    return rate, statistics.quantiles(gaps, n=100)[-1], statistics.mean(dots for _, dots in painted)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("map", nargs="?", type=Path, help="a GraphML file (default: a generated grid)")
    given = parser.parse_args().map
    if given and not given.is_file():
        parser.error(f"there is no file {str(given)!r}")
    path = str(given.resolve()) if given else None
    net = workload(path, IN_FLIGHT)
    print(net)
    speed = engine_speed(net)
    print(f"engine: {speed:.0f} times real time (target {LEAST_SPEED})")
    labs = {scene: qt.NetworkLab(scene=scene) for scene in ("two-paths", "backbone", "data-centre")}
    for name, lab in (labs | {"this map": qt.Lab(net)}).items():
        print(f"kernel, {name}: {frame_cost(lab):.1f} ms a frame")
    rate, gap, packets = drawing(path)
    print(f"browser: {rate:.1f} fps (target {LEAST_FPS}) with {packets:.0f} packets (target {IN_FLIGHT})")
    print(f"browser: 99 % of frames within {gap:.0f} ms")
    return int(speed < LEAST_SPEED or rate < LEAST_FPS or packets < IN_FLIGHT)


if __name__ == "__main__":
    sys.exit(main())
