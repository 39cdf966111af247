"""A page's line to its kernel. It carries widget messages, and nothing that could run code."""

import json
from typing import Any

from jupyter_server.base.handlers import APIHandler
from jupyter_server.services.kernels.connection.base import (
    deserialize_binary_message,
    deserialize_msg_from_ws_v1,
)
from jupyter_server.services.kernels.websocket import KernelWebsocketHandler
from tornado import web

from .classroom import Classroom

KERNEL_ID = r"(?P<kernel_id>\w+-\w+-\w+-\w+-\w+)"
WIDGET_MESSAGES = ["comm_open", "comm_msg", "comm_close", "comm_info_request", "kernel_info_request"]


class WidgetSocket(KernelWebsocketHandler):
    """The kernel's websocket, for a visitor."""

    def initialize(self, classroom: Classroom) -> None:
        self._classroom = classroom
        self._has_warned = False

    async def pre_get(self) -> None:
        # While the cells run, the kernel announces the source of each to everyone who is connected.
        if not self._classroom.is_expected(self.kernel_id):
            raise web.HTTPError(404)
        await super().pre_get()

    def on_message(self, ws_message: str | bytes) -> None:
        try:
            allowed = self._is_allowed(ws_message)
        except Exception:  # whatever a malformed message breaks, the answer is the same
            allowed = False
        if allowed:
            super().on_message(ws_message)
        elif not self._has_warned:
            self._has_warned = True
            self._classroom.log.warning("Ignored a visitor's message that was not for a widget.")

    def _is_allowed(self, raw: Any) -> bool:
        if self.selected_subprotocol:
            channel, (header, _, _, content, *_) = deserialize_msg_from_ws_v1(raw)
            kind = json.loads(header)["msg_type"]
            content = json.loads(content) if kind == "comm_open" else None
        else:
            message = deserialize_binary_message(raw) if isinstance(raw, bytes) else json.loads(raw)
            channel = message.get("channel", "shell")
            kind = message["header"]["msg_type"]
            content = message["content"]
        if kind == "comm_open":
            # The page asks for the widgets' state this way. Any other target would let it build widgets.
            return channel == "shell" and content["target_name"] == "jupyter.widget.control"
        return channel in ("shell", "control") and kind in WIDGET_MESSAGES


class LeaveHandler(APIHandler):
    """Voilà's page posts here as its tab closes."""

    ROUTE = f"voila/api/shutdown/{KERNEL_ID}"

    def initialize(self, classroom: Classroom) -> None:
        self._classroom = classroom

    @web.authenticated
    async def post(self, kernel_id: str) -> None:
        await self._classroom.dismiss(kernel_id)
        self.set_status(204)
        self.finish()
