"""A class on one `qteach serve`, on loopback: light clients open a lesson, play its lab, and leave.

python benchmarks/classroom.py [--students 30] [--seconds 90] [--lesson FILE]
"""

import argparse
import contextlib
import http.client
import json
import random
import re
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from typing import Any

import numpy as np
import psutil
import websocket
from jupyter_server.services.kernels.connection.base import deserialize_msg_from_ws_v1, serialize_msg_to_ws_v1
from served import Server, cpu_seconds, serve

ARRIVING = 10  # Seconds over which the class opens the lesson.
THINKING, DRAG, HAND = 8, 1.0, 0.05  # Seconds: between drags on average, of a drag, and between its values.
PERIOD, HURRIED = 0.22, 0.11  # As in static/frames.js.
PATIENCE = 150


class Student:
    """What static/frames.js does, without the drawing."""

    def __init__(self, server: Server, lesson: str, seed: int) -> None:
        self.host, self.rng, self.ids = server.url[7:-1], random.Random(seed), count()
        self.latencies: list[tuple[float, float]] = []  # When a value was set, and how long it took.
        self.frames = 0
        self.picture: dict[str, Any] = {}
        time.sleep(self.rng.uniform(0, ARRIVING))
        began = time.monotonic()
        response = self._http("GET", f"/{lesson}")
        page, cookies = response.read().decode(), response.headers.get_all("Set-Cookie", [])
        self.cookie = "; ".join(cookie.split(";")[0] for cookie in cookies)
        self.kernel = re.findall(r'"kernelId": "([^"]+)"', page)[0]
        self.socket = websocket.create_connection(
            f"ws://{self.host}/api/kernels/{self.kernel}/channels?session_id={uuid.uuid4()}",
            subprotocols=["v1.kernel.websocket.jupyter.org"],
            http_no_proxy=["127.0.0.1"],
            timeout=PATIENCE,
            skip_utf8_validation=True,
        )
        for self.widget in re.findall(r'"model_id": "([^"]+)"', page):
            self._send({"method": "request_state"})
            if "_first" in self._receive(lambda data: "_anywidget_id" in data.get("state", {}))["state"]:
                break
        parts = self._ask(do=[["uncover"]], whole=True, width=1200)
        self.sliders = [spec for spec in parts["controls"] if spec["kind"] == "slider" and spec["enabled"]]
        self.opened = time.monotonic()
        self.opening = self.opened - began

    def _http(self, method: str, path: str, **headers: str) -> http.client.HTTPResponse:
        connection = http.client.HTTPConnection(self.host, timeout=PATIENCE)
        connection.request(method, path, headers=headers)
        response = connection.getresponse()
        assert response.status < 300, f"{method} {path} gave {response.status}"
        return response

    def _send(self, data: dict[str, Any]) -> None:
        header = {"msg_id": uuid.uuid4().hex, "msg_type": "comm_msg", "version": "5.3", "session": "class"}
        content = {"comm_id": self.widget, "data": data}
        message = {"header": header, "parent_header": {}, "metadata": {}, "content": content}
        self.socket.send_binary(
            serialize_msg_to_ws_v1(message, "shell", lambda part: json.dumps(part).encode())
        )

    def _receive(self, wanted: Any) -> dict[str, Any]:
        while True:
            _, (header, _, _, content, *_) = deserialize_msg_from_ws_v1(self.socket.recv())
            kind = json.loads(header)["msg_type"]
            assert kind != "error", content
            if kind == "comm_msg" and wanted(data := json.loads(content)["data"]):
                return data

    def _ask(self, **request: Any) -> dict[str, Any]:
        name = next(self.ids)
        self._send({"method": "custom", "content": {"id": name, **request}})
        parts = self._receive(lambda data: data.get("content", {}).get("answers") == name)["content"]["parts"]
        self.picture |= parts
        return parts

    def work(self, done: threading.Event) -> None:
        """Frames, and now and then a drag. Every value of a drag counts, from when the hand set it."""
        asked, lag, hand = 0.0, 0.0, self._drag()
        while not done.is_set():
            period = min(max(HURRIED if self.picture["state"]["hurried"] else PERIOD, 6 * lag), 1)
            time.sleep(max(min(asked + period, hand[0][0]) - time.monotonic(), 0))
            asked = time.monotonic()
            due, hand = (
                [move for move in hand if move[0] <= asked],
                [move for move in hand if move[0] > asked],
            )
            self._ask(set={name: value for _, name, value in due})
            self.latencies += [(when, time.monotonic() - when) for when, _, _ in due]
            if due:
                (control,) = (spec for spec in self.picture["controls"] if spec["name"] == due[-1][1])
                assert control["value"] == due[-1][2] or control["error"], "the slider did not move"
            else:
                lag += (min(time.monotonic() - asked, 0.5) - lag) / 4
            self.frames, hand = self.frames + 1, hand or self._drag()

    def _drag(self) -> list[tuple[float, str, float]]:
        slider, start = self.rng.choice(self.sliders), time.monotonic() + self.rng.expovariate(1 / THINKING)
        steps, values = round((slider["high"] - slider["low"]) / slider["step"]), round(DRAG / HAND)
        first, way = self.rng.randint(1, max(steps - 2 * values, 1)), self.rng.choice([1, -1])
        places = [*range(first, first + values)][::way]
        return [
            (start + i * HAND, slider["name"], slider["low"] + p * slider["step"])
            for i, p in enumerate(places)
        ]

    def close_tab(self) -> None:
        token = re.findall(r"_xsrf=([^;]*)", self.cookie)[0]
        self._http(
            "POST", f"/voila/api/shutdown/{self.kernel}", **{"Cookie": self.cookie, "X-XSRFToken": token}
        )
        self.socket.shutdown()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=30, choices=range(2, 61), metavar="2-60")
    parser.add_argument("--seconds", type=int, default=90, choices=range(10, 3601), metavar="10-3600")
    parser.add_argument("--lesson", default="06-finite-buffers.ipynb")
    options = parser.parse_args()
    opened, done = threading.Semaphore(0), threading.Event()

    def attend(seed: int) -> Student:
        try:
            student = Student(server, options.lesson, seed)
        finally:
            opened.release()
        student.work(done)
        return student

    with serve() as server, ThreadPoolExecutor(options.students) as pool:
        futures = [pool.submit(attend, seed) for seed in range(options.students)]
        for _ in futures:
            opened.acquire()
        kernels, me = server.kernels(), psutil.Process()
        groups = {"kernels": kernels, "server": [server.process], "clients": [me]}
        before = {name: sum(map(cpu_seconds, group)) for name, group in groups.items()}
        time.sleep(options.seconds)
        cores = {
            name: (sum(map(cpu_seconds, g)) - before[name]) / options.seconds for name, g in groups.items()
        }
        memory = [process.memory_full_info() for process in [*kernels, server.process]]
        done.set()
        failures = [error for future in futures if (error := future.exception())]
        students = [future.result() for future in futures if not future.exception()]

        print(f"{options.lesson}: {len(students)} students stayed, {len(failures)} failed", *failures)
        report(students, cores, memory)
        leave(students, kernels)


def report(students: list[Student], cores: dict[str, float], memory: list[Any]) -> None:
    opening = [student.opening for student in students]
    print(f"Opening, all within {ARRIVING} s: median {np.median(opening):.1f} s, worst {max(opening):.1f} s")
    when, latencies = np.array([move for student in students for move in student.latencies]).T
    early = when < max(student.opened for student in students)
    for name, chosen in [("in all", latencies), ("while others still open", latencies[early])]:
        middle, high, worst = np.percentile(1000 * chosen if len(chosen) else [np.nan], [50, 95, 100])
        print(f"Slider to update, {name}: median {middle:.0f} ms, 95th {high:.0f} ms, worst {worst:.0f} ms")
    print(f"{len(latencies):,} slider values and {sum(student.frames for student in students):,} frames")
    print("Cores in use:", ", ".join(f"{name} {used:.2f}" for name, used in cores.items()))
    *kernels, server = memory
    print(f"Largest kernel: {max(kernel.rss for kernel in kernels) / 1e6:.0f} MB resident")
    each = np.mean([kernel.pss for kernel in kernels])
    print(f"Shared pages counted once: {each / 1e6:.0f} MB a kernel, {server.pss / 1e6:.0f} MB the server")


def leave(students: list[Student], kernels: list[psutil.Process]) -> None:
    """Half close their tabs. The others fall silent: their sockets stay open, and answer no ping."""
    left = time.monotonic()
    for student in students[::2]:
        student.close_tab()
    for what, others in [("closed tabs", len(students[1::2])), ("dead connections", 0)]:
        while _alive(kernels) > others and time.monotonic() < left + PATIENCE:
            time.sleep(0.2)
        remaining = max(_alive(kernels) - others, 0)
        print(f"Kernels of {what}: {remaining} left after {time.monotonic() - left:.0f} s")


def _alive(processes: list[psutil.Process]) -> int:
    alive = 0
    for process in processes:
        with contextlib.suppress(psutil.Error):
            alive += process.status() != psutil.STATUS_ZOMBIE
    return alive


if __name__ == "__main__":
    main()
