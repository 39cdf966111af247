"""A light client of a served lesson: it asks for frames and drags sliders, and draws nothing."""

import contextlib
import http.client
import json
import random
import re
import threading
import time
import uuid
from collections.abc import Callable
from itertools import count
from typing import Any
from urllib.parse import urlsplit

import websocket
from jupyter_server.services.kernels.connection.base import deserialize_msg_from_ws_v1, serialize_msg_to_ws_v1

THINKING, DRAG, HAND = 8, 1.0, 0.05  # Seconds: between drags on average, of a drag, and between its values.
PERIOD, HURRIED = 0.22, 0.11  # As in static/frames.js.
PATIENCE = 150


class Student:
    """What static/frames.js does, without the drawing."""

    def __init__(self, url: str, lesson: str, rng: random.Random, token: str = "", lab: int = 0) -> None:
        _, self.host, self.base, _, _ = urlsplit(url)
        self.rng, self.ids = rng, count()
        self.headers = {"Authorization": f"token {token}"} if token else {}
        self.latencies: list[tuple[float, float]] = []  # When a value was set, and how long it took.
        self.frames = 0
        self.lag = 0.0
        self.picture: dict[str, Any] = {}
        began = time.monotonic()
        response = self._http("GET", lesson)
        page, cookies = response.read().decode(), response.headers.get_all("Set-Cookie", [])
        self.cookie = "; ".join(cookie.split(";")[0] for cookie in cookies)
        self.kernel = re.findall(r'"kernelId": "([^"]+)"', page)[0]
        self.socket = websocket.create_connection(
            f"ws://{self.host}{self.base}api/kernels/{self.kernel}/channels?session_id={uuid.uuid4()}",
            subprotocols=["v1.kernel.websocket.jupyter.org"],
            header=self.headers,
            http_no_proxy=["127.0.0.1"],
            timeout=PATIENCE,
            skip_utf8_validation=True,
        )
        for self.widget in re.findall(r'"model_id": "([^"]+)"', page):
            self._send({"method": "request_state"})
            if "_first" in self._receive(lambda data: "_anywidget_id" in data.get("state", {}))["state"]:
                lab -= 1
            if lab < 0:
                break
        parts = self._ask(do=[["uncover"]], whole=True, width=1200)
        self.sliders = [spec for spec in parts["controls"] if spec["kind"] == "slider" and spec["enabled"]]
        self.opened = time.monotonic()
        self.opening = self.opened - began

    def _http(self, method: str, path: str, **headers: str) -> http.client.HTTPResponse:
        connection = http.client.HTTPConnection(self.host, timeout=PATIENCE)
        connection.request(method, self.base + path, headers=self.headers | headers)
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
        asked, hand = 0.0, self._drag()
        while not done.is_set():
            time.sleep(max(min(asked + self._period(), hand[0][0]) - time.monotonic(), 0))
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
                self._note_lag(asked)
            self.frames, hand = self.frames + 1, hand or self._drag()

    def watch_until(self, seen: Callable[[dict[str, Any]], Any], **request: Any) -> None:
        """Make a request, and then ask for frames until the picture is `seen` to have what is wanted."""
        asked = time.monotonic()
        self._ask(**request)
        while not seen(self.picture):
            time.sleep(max(asked + self._period() - time.monotonic(), 0))
            asked = time.monotonic()
            self._ask()
            self._note_lag(asked)

    def _period(self) -> float:
        return min(max(HURRIED if self.picture["state"]["hurried"] else PERIOD, 6 * self.lag), 1)

    def _note_lag(self, asked: float) -> None:
        self.lag += (min(time.monotonic() - asked, 0.5) - self.lag) / 4

    def _drag(self) -> list[tuple[float, str, float]]:
        slider, start = self.rng.choice(self.sliders), time.monotonic() + self.rng.expovariate(1 / THINKING)
        steps, values = round((slider["high"] - slider["low"]) / slider["step"]), round(DRAG / HAND)
        first, way = self.rng.randint(1, max(steps - 2 * values, 1)), self.rng.choice([1, -1])
        places = [*range(first, first + values)][::way]
        return [
            (start + i * HAND, slider["name"], slider["low"] + p * slider["step"])
            for i, p in enumerate(places)
        ]

    def idle(self, done: threading.Event) -> None:
        """A hidden tab: it asks for nothing, and reads only so that the server's pings are answered."""
        self.socket.settimeout(1)
        while not done.is_set():
            with contextlib.suppress(websocket.WebSocketTimeoutException):
                self.socket.recv()

    def close_tab(self) -> None:
        token = re.findall(r"_xsrf=([^;]*)", self.cookie)[0]
        self._http(
            "POST", f"voila/api/shutdown/{self.kernel}", **{"Cookie": self.cookie, "X-XSRFToken": token}
        )
        self.socket.shutdown()
