"""The phones' side: one page, and a websocket that carries the question out and the answer back."""

import gzip
import json
import re
import secrets
from contextlib import suppress
from functools import cache

import jinja2
from tornado import web, websocket

from ...widgets.shared import assets
from . import STATIC, limits
from .hall import Hall

COOKIE = "qteach-phone"
_NAME = re.compile(r"[0-9a-f]{32}")
_PING = 20  # seconds
_TOO_FAST = 1008  # The websocket code for a broken rule.


def _phone(handler: web.RequestHandler) -> str:
    """The browser's random name, or "". It is not signed, so that it outlasts the server."""
    name = handler.get_cookie(COOKIE) or ""
    return name if _NAME.fullmatch(name) else ""


@cache
def _page(base_url: str) -> bytes:
    template = (STATIC.parent / "phone.html.j2").read_text(encoding="utf-8")
    html = jinja2.Template(template, autoescape=True).render(
        base_url=base_url,
        script=assets.script(STATIC / "phone.js"),
        styles=assets.styles("shared/static/card.css", STATIC / "phone.css"),
    )
    return gzip.compress(html.encode(), mtime=0)


class PhonePage(web.RequestHandler):
    """The same page for everyone. It holds no question, so it asks for neither token nor code."""

    ROUTE = r"(?:room|Room|ROOM)(?:/\w{1,12})?/?"

    def initialize(self, hall: Hall) -> None:
        self._hall = hall

    def get(self) -> None:
        self.set_cookie(
            COOKIE,
            _phone(self) or secrets.token_hex(16),
            path=self._hall.base_url,
            expires_days=1,
            httponly=True,
            samesite="Lax",
        )
        self.set_header("Cache-Control", "private, no-cache")
        self.set_header("Vary", "Accept-Encoding")
        page = _page(self._hall.base_url)
        if "gzip" in self.request.headers.get("Accept-Encoding", ""):
            self.set_header("Content-Encoding", "gzip")
        else:
            page = gzip.decompress(page)
        # The page needs nothing more, and an idle connection would double the sockets that a phone holds.
        self.set_header("Connection", "close")
        self.finish(page)


class PhoneSocket(websocket.WebSocketHandler):
    """A phone's line. Tornado refuses one that a page of another origin opens."""

    ROUTE = r"qteach/room"

    def initialize(self, hall: Hall) -> None:
        self._hall = hall
        self._phone = _phone(self)

    def prepare(self) -> None:
        self._code = self.get_query_argument("code", "")

    @property
    def max_message_size(self) -> int:
        return limits.MESSAGE_BYTES

    @property
    def ping_interval(self) -> float:
        return _PING

    def open(self, *args: str, **kwargs: str) -> None:
        self.set_nodelay(True)
        if self._phone:
            self._hall.connect(self._phone, self._code, self)
        else:
            self.turn_away(
                "This page needs a cookie, to count you once. Allow cookies, and reload.", retry=False
            )

    def on_message(self, message: str | bytes) -> None:
        if not self._hall.is_connected(self._phone, self):
            return
        if self._hall.seats.may_send(self._phone):
            self._hall.receive(self._phone, message)
        else:
            # A phone keeps its answer, and sends it when it has connected again.
            self.close(_TOO_FAST, f"More than {limits.MESSAGES} messages in {limits.MESSAGE_WINDOW} s.")

    def on_close(self) -> None:
        self._hall.disconnect(self._phone, self)

    def send(self, message: str) -> None:
        """Send, unless the phone has gone."""
        with suppress(websocket.WebSocketClosedError):
            # Reading the outcome keeps a phone that goes meanwhile out of the teacher's terminal.
            self.write_message(message).add_done_callback(lambda sent: sent.cancelled() or sent.exception())

    def turn_away(self, why: str, *, retry: bool) -> None:
        """Say why, and hang up. `retry` is whether the phone should come back unasked."""
        self.send(json.dumps({"refusal": why, "retry": retry}))
        self.close()
