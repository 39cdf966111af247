"""A lecture on loopback: light clients answer as phones do, while Chromium shows the lectern.

python benchmarks/room.py [--phones 300] [--seconds 4.5]
"""

import argparse
import asyncio
import contextlib
import json
import random
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat
import numpy as np
import psutil
from served import chromium, cpu_seconds
from tornado.httpclient import AsyncHTTPClient, HTTPRequest
from tornado.websocket import websocket_connect

PATIENCE = 60  # seconds for any one step
CELLS = [
    'qt.Question("The load rises from 0.5 to 0.9. What happens to the delay?",'
    ' {"It nearly doubles": "No.", "It grows fivefold": "", "It stays": "No."}, answer="It grows fivefold")',
    'qt.Question("λ = 9 and μ = 10 a second. How long is the mean stay?", answer=1, unit="s")',
    'qt.Sketch("Draw the whole curve: W for every load, from an idle server to one that hardly rests.",'
    ' lambda rho: qt.Model.single_queue(lam=10 * rho, mu=10), x=(0, 0.98), x_label="Load ρ")',
]
# Notes when each count reaches the lectern's page.
WATCH_COUNT = """() => {
  const count = document.querySelector(".qt-room-count");
  window.counts = [];
  new MutationObserver(() => counts.push([Date.now() / 1000, parseInt(count.textContent)]))
    .observe(count, { childList: true });
}"""


def sketch(rng: random.Random, bend: float = 2.2) -> list[list[float]]:
    """A shaky rising curve with a point in every column, which is the largest answer that there is."""
    power = bend * rng.lognormvariate(0, 0.55)
    start, end = rng.uniform(0, 0.12), min(rng.gauss(0.85, 0.17), 1)
    shake = np.convolve([rng.gauss(0, 0.02) for _ in range(111)], np.hanning(11) / 5, "valid")
    heights = np.clip(start + (end - start) * np.linspace(0, 1, 101) ** power + shake, 0, 1)
    return [[column, round(float(height), 4)] for column, height in enumerate(heights)]


RESPONSES: dict[str, Callable[[random.Random], Any]] = {
    "choice": lambda rng: rng.randrange(3),
    "number": lambda rng: f"{rng.lognormvariate(6, 0.7):.0f} ms",
    "sketch": sketch,
}


@dataclass
class Receipt:
    """When an answer was sent and when the server's reply came, by the wall clock."""

    sent: float
    replied: float
    is_counted: bool


class Phones:
    """Each fetches the page and holds a websocket. They run in a thread of their own."""

    def __init__(self, url: str) -> None:
        self._url = url
        self._lines: list[Any] = []
        self._runner = asyncio.Runner()
        self._thread = ThreadPoolExecutor(1)
        self.page_bytes = 0

    def join(self, count: int) -> None:
        """All at once."""
        self._lines += self._together([self._join() for _ in range(count)])

    def answer(self, responses: list[Any], seconds: float) -> list[Receipt]:
        """Each waits for a round to open, and answers at a random moment within so many seconds."""
        rng = random.Random(1)
        pairs = zip(self._lines, responses, strict=False)
        return self._together([self._answer(*pair, rng.uniform(0, seconds)) for pair in pairs])

    def _together(self, jobs: list[Any]) -> list[Any]:
        async def gather() -> list[Any]:
            return await asyncio.wait_for(asyncio.gather(*jobs), PATIENCE)

        return self._thread.submit(self._runner.run, gather()).result()

    async def _join(self) -> Any:
        page = await AsyncHTTPClient(max_clients=500).fetch(f"{self._url}room")
        self.page_bytes = int(page.headers["Content-Length"])
        cookie = {"Cookie": page.headers["Set-Cookie"].partition(";")[0]}
        line = await websocket_connect(HTTPRequest(f"ws{self._url[4:]}qteach/room", headers=cookie))
        assert "round" in json.loads(await line.read_message()), "a phone was turned away"
        return line

    async def _answer(self, line: Any, response: Any, delay: float) -> Receipt:
        news = await _read(line, lambda news: news["round"]["open"] and news["round"]["counted"] is None)
        await asyncio.sleep(delay)
        sent = time.time()
        line.write_message(json.dumps({"ticket": 1, "round": news["round"]["id"], "response": response}))
        reply = await _read(line, lambda news: "ticket" in news)
        return Receipt(sent, time.time(), "problem" not in reply)


async def _read(line: Any, is_wanted: Callable[[Any], bool]) -> Any:
    while True:
        news = json.loads(await line.read_message())
        if news.get("round") and is_wanted(news):
            return news


@dataclass
class Lecture:
    url: str
    lectern: str
    process: psutil.Process


@contextlib.contextmanager
def lecture(cells: list[str]) -> Iterator[Lecture]:
    """`qteach serve --lecture` on one notebook, lesson.ipynb."""
    with tempfile.TemporaryDirectory() as folder:
        code = [nbformat.v4.new_code_cell(f"import qteach as qt\n{cell}") for cell in cells]
        nbformat.write(nbformat.v4.new_notebook(cells=code), Path(folder) / "lesson.ipynb")
        arguments = ["serve", folder, "--lecture", "--port", "0", "--no-browser"]
        process = psutil.Popen(
            [sys.executable, "-m", "qteach", *arguments], stdout=subprocess.PIPE, text=True
        )
        try:
            links = (re.search(r"(http://\S+/)qteach/lectern/\S+", line) for line in process.stdout)
            link = next(filter(None, links))
            yield Lecture(link[1], link[0], process)
        finally:
            process.terminate()
            process.wait(30)


def press(within: Any, name: str) -> None:
    within.get_by_role("button", name=name, exact=True).click()


def ask(page: Any, card: Any, phones: Phones, responses: list[Any], seconds: float) -> tuple[str, bool]:
    """Put one question to the room. Returns what was measured, and whether that meets the targets."""
    press(card, "Ask the room")
    page.locator(".qt-room-count", has_text=re.compile("^0 answered")).wait_for()
    page.evaluate(WATCH_COUNT)
    receipts = phones.answer(responses, seconds)
    page.wait_for_timeout(1500)
    counts = page.evaluate("counts")
    sent = sorted(receipt.sent for receipt in receipts)
    # The lectern is current with the k-th answer when it first shows k or more.
    lags = [next((at for at, count in counts if count >= k), np.inf) - then for k, then in enumerate(sent, 1)]
    replies = [receipt.replied - receipt.sent for receipt in receipts]
    took = max(receipt.replied for receipt in receipts) - sent[0]

    began = time.monotonic()
    press(page, "Show the answers")
    page.wait_for_function("document.querySelector('[data-view=results]')")  # It looks at every frame.
    drawing = time.monotonic() - began
    caption = page.locator("[data-view=results]").get_by_text(re.compile(r"\d+ answered")).inner_text()
    tallied = int(caption.split()[-2])
    lost = len(responses) - min(tallied, sum(receipt.is_counted for receipt in receipts))
    press(page, "Reveal")
    page.locator(".qt-primary", has_text="Back to the lesson").click()
    words = (
        f"{tallied} tallied and {lost} lost in {took:.2f} s; "
        f"reply: median {1000 * np.median(replies):.0f} ms, worst {1000 * max(replies):.0f} ms; "
        f"lectern behind: median {np.median(lags):.2f} s, worst {max(lags):.2f} s; shown in {drawing:.2f} s"
    )
    return words, lost == 0 and took <= 5 and max(lags) <= 1


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--phones", type=int, default=300, choices=range(1, 501), metavar="1-500")
    parser.add_argument("--seconds", type=float, default=4.5, help="over which they answer, from 0 to 4.5")
    options = parser.parse_args()
    if not 0 <= options.seconds <= 4.5:
        parser.error("--seconds must be from 0 to 4.5")
    rng, is_met = random.Random(0), True
    with lecture(CELLS) as server, chromium() as browser:
        page = browser.new_page(viewport={"width": 1920, "height": 1080})
        page.goto(server.lectern)
        page.goto(f"{server.url}lesson.ipynb")
        cards = page.locator(".qt-prediction")
        cards.first.wait_for()
        phones, began, before = Phones(server.url), time.monotonic(), cpu_seconds(server.process)
        phones.join(options.phones)
        print(f"{options.phones} phones joined in {time.monotonic() - began:.2f} s", end="; ")
        print(f"the page is {phones.page_bytes / 1000:.1f} kB")
        for place, (kind, respond) in enumerate(RESPONSES.items()):
            responses = [respond(rng) for _ in range(options.phones)]
            words, meets = ask(page, cards.nth(place), phones, responses, options.seconds)
            print(f"{kind}: {words}")
            is_met = is_met and meets
        used, memory = cpu_seconds(server.process) - before, server.process.memory_info().rss
        print(f"The server used {used:.1f} s of CPU in all, and holds {memory / 1e6:.0f} MB")
        page.goto("about:blank")  # which ends its kernel before the server stops
        page.wait_for_timeout(1000)
    print("Met:" if is_met else "MISSED:", "none lost, all within 5 s, and the lectern within 1 s")
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
