"""A small lesson, and a visitor who is not a browser."""

import http.client
import json
import re
import uuid
from dataclasses import dataclass
from urllib.parse import urlsplit

import pytest
import websocket
from jupyter_server.services.kernels.connection.base import (
    deserialize_msg_from_ws_v1,
    serialize_msg_to_ws_v1,
)

BINARY_PROTOCOL = "v1.kernel.websocket.jupyter.org"

COUNTER = '''
import anywidget, traitlets

class Counter(anywidget.AnyWidget):
    """Counts clicks in the kernel, so a new number on the page proves a round trip."""

    _esm = """export default { render({ model, el }) {
        el.innerHTML = '<button class="counter" style="width: 100%"></button>';
        const show = () => (el.firstChild.textContent = model.get("count"));
        el.firstChild.onclick = () => model.send("click");
        model.on("change:count", show);
        show();
    } }"""
    count = traitlets.Int(0).tag(sync=True)

counter = Counter()
counter.on_msg(lambda *_: setattr(counter, "count", counter.count + 1))
counter
'''


@pytest.fixture(scope="session")
def write_lesson(write_notebook):
    """`write_lesson(path, *more_cells)` writes a heading, a formula and a `.counter` button."""
    prose = ("markdown", "# A small lesson\n\nThe load is $\\rho = \\lambda / \\mu$.")
    return lambda path, *more: write_notebook(path, [prose, COUNTER, *more])


@pytest.fixture(scope="session")
def works():
    """`works(page)` asserts that the small lesson is on screen, in our template, with a living kernel."""

    def check(page):
        from playwright.sync_api import expect

        counter = page.locator("body:not(.qteach-loading) .qteach-essay .counter")
        before = int(counter.inner_text())
        counter.click()
        expect(counter).to_have_text(str(before + 1))
        expect(page.locator("mjx-container").first).to_be_visible()
        expect(page.locator("#kernel-notice")).to_be_hidden()

    return check


@dataclass
class Answer:
    status: int
    text: str
    headers: http.client.HTTPMessage


@pytest.fixture(scope="session")
def fetch():
    """`fetch(url, method, headers)` sends the path exactly as written, and follows no redirect."""

    def send(url, method="GET", headers=None):
        host = urlsplit(url).netloc
        connection = http.client.HTTPConnection(host, timeout=60)
        try:
            connection.request(method, url.partition(host)[2], headers=headers or {})
            response = connection.getresponse()
            return Answer(response.status, response.read().decode(errors="replace"), response.headers)
        finally:
            connection.close()

    return send


class Line:
    """A websocket to the kernel of the page `html`. It answers pings only while it is being read."""

    def __init__(self, base, html, binary=True, query=""):
        self.kernel_id = re.search(r'"kernelId": "([^"]+)"', html)[1]
        self.binary = binary
        self.socket = websocket.create_connection(
            f"ws{base[4:]}api/kernels/{self.kernel_id}/channels?session_id={uuid.uuid4()}{query}",
            subprotocols=[BINARY_PROTOCOL] if binary else None,
            http_no_proxy=["127.0.0.1"],
            timeout=60,
        )
        self.widget_id = re.search(r'"model_id": "([^"]+)"', html)[1]

    def send(self, kind, content, channel="shell"):
        header = {"msg_id": uuid.uuid4().hex, "msg_type": kind, "version": "5.3", "session": "test"}
        message = {"header": header, "parent_header": {}, "metadata": {}, "content": content}
        if self.binary:
            self.socket.send_binary(
                serialize_msg_to_ws_v1(message, channel, lambda x: json.dumps(x).encode())
            )
        else:
            self.socket.send(json.dumps({**message, "channel": channel}))

    def receive(self, wanted):
        """The content of the next message of the type `wanted`."""
        while True:
            raw = self.socket.recv()
            if self.binary:
                _, (header, _, _, content, *_) = deserialize_msg_from_ws_v1(raw)
                message = {"header": json.loads(header), "content": json.loads(content)}
            else:
                message = json.loads(raw)
            if message["header"]["msg_type"] == wanted:
                return message["content"]

    def click(self):
        """Click the counter, and return its new count."""
        self.send("comm_msg", {"comm_id": self.widget_id, "data": {"method": "custom", "content": "click"}})
        return self.receive("comm_msg")["data"]["state"]["count"]


@pytest.fixture
def connect():
    """`connect(base_url, html)` is a `Line`."""
    lines = []

    def open_line(*args, **kwargs):
        lines.append(Line(*args, **kwargs))
        return lines[-1]

    yield open_line
    for line in lines:
        line.socket.shutdown()
