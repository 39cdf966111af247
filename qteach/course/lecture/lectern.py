"""The lectern's side: the private link, and what its pages may ask of the room."""

import json
import math
import re
from typing import Any
from urllib.parse import urlsplit

from jupyter_server.auth.decorator import allow_unauthenticated
from jupyter_server.base.handlers import JupyterHandler
from tornado import web

from ...model.inputs.values import flag, one_of
from . import addresses, tallies
from .hall import Hall
from .prompts import read_prompt
from .room import Poll

NOT_LECTERN = (
    "This browser is not the lectern. Open the private link that the server printed when it started."
)
_ACTIONS = ["ask", "again", "show", "reveal", "lock", "change-address", "forget"]


def _cookie_name(handler: web.RequestHandler) -> str:
    """Browsers share cookies between ports, and two servers on one machine have two keys."""
    return re.sub(r"[^A-Za-z0-9]", "-", f"qteach-lectern-{handler.request.host}")


def is_lectern(handler: web.RequestHandler, hall: Hall) -> bool:
    """Whether the request comes from a browser that has followed the private link."""
    return hall.is_key(handler.get_cookie(_cookie_name(handler)) or "")


class KeyHandler(JupyterHandler):
    """The private link. It only redirects, so no page and no kernel ever has the key in its address."""

    ROUTE = r"qteach/lectern/key/(.*)"

    def initialize(self, hall: Hall) -> None:
        self._hall = hall

    @allow_unauthenticated
    def get(self, key: str) -> None:
        self.set_header("Cache-Control", "no-store")
        if not self._hall.is_key(key):
            # A key with a letter missing must leave the address bar too.
            self.redirect(f"{self.base_url}qteach/lectern/refused", status=303)
            return
        secure: dict[str, Any] = {"secure": True} if self.request.protocol == "https" else {}
        self.set_cookie(_cookie_name(self), key, path=self.base_url, httponly=True, samesite="Lax", **secure)
        # The lectern needs no token besides.
        identity = self.identity_provider
        identity.set_login_cookie(self, identity.generate_anonymous_user(self))
        self.redirect(self.base_url, status=303)

    def write_error(self, status_code: int, **kwargs: Any) -> None:
        """Jupyter's own needs templates that this server does not have."""
        web.RequestHandler.write_error(self, status_code, **kwargs)


class LecternHandler(web.RequestHandler):
    """GET tells the lectern about the room, and POST changes the room and then does the same."""

    ROUTE = r"qteach/lectern/(state|addresses|tally|table)"

    def initialize(self, hall: Hall) -> None:
        self._hall = hall

    def check_xsrf_cookie(self) -> None:
        """`post` checks the origin instead. A page on another port could plant the usual cookie."""

    def prepare(self) -> None:
        self.set_header("Cache-Control", "no-store")
        self.set_header("X-Content-Type-Options", "nosniff")
        if not is_lectern(self, self._hall):
            self._refuse(403, NOT_LECTERN)

    def get(self, what: str) -> None:
        if what == "state":
            self.finish(self._state())
        elif what == "addresses":
            self.finish(self._addresses())
        elif what == "table":
            self.finish({"rows": tallies.table(self._hall.room.polls)})
        else:
            poll = self._hall.room.latest(self.get_query_argument("question", ""))
            if poll and poll.is_shown:
                self.finish(tallies.tally(poll))
            else:
                self._refuse(409, "The answers to that question are not being shown.")

    def post(self, what: str) -> None:
        if what != "state":
            raise web.HTTPError(405)
        if urlsplit(self.request.headers.get("Origin", "")).netloc.lower() != self.request.host.lower():
            self._refuse(
                403, "The request came from another site, or a proxy did not pass on its Host header."
            )
            return
        try:
            self._act(json.loads(self.request.body))
        except ValueError as problem:
            self._refuse(400, str(problem))
            return
        self._hall.tell_everyone()
        self.finish(self._state())

    def _act(self, request: object) -> None:
        if not isinstance(request, dict):
            raise ValueError("The request must be a JSON object.")
        room = self._hall.room
        round_id = str(request.get("round"))
        match one_of(request.get("do"), "The action", _ACTIONS):
            case "ask":
                room.ask(read_prompt(request.get("prompt"), request.get("lesson")))
            case "again":
                room.ask_again(round_id)
            case "show":
                room.show(round_id)
            case "reveal":
                room.reveal(round_id, _truth(request.get("truth")))
            case "lock":
                self._hall.seats.is_locked = flag(request.get("locked"), "locked")
            case "change-address":
                self._hall.change_address()
            case "forget":
                self._hall.forget()

    def _state(self) -> dict[str, Any]:
        seats = self._hall.seats
        return {
            "lecture": self._hall.id,
            "phones": seats.present,
            "most_phones": seats.most,
            "locked": seats.is_locked,
            "path": self._hall.phone_path,
            "polls": {poll.prompt.id: _summary(poll) for poll in self._hall.room.polls},  # The latest wins.
        }

    def _addresses(self) -> dict[str, Any]:
        found = self._hall.phone_addresses(f"{self.request.protocol}://{self.request.host}")
        return {
            "addresses": [{"url": url, "qr": addresses.qr_code(url)} for url in found],
            "warning": "" if found else addresses.why_unreachable(self._hall.host),
        }

    def _refuse(self, status: int, problem: str) -> None:
        self.set_status(status)
        self.finish({"problem": problem})


def _summary(poll: Poll) -> dict[str, Any]:
    last = poll.rounds[-1]
    return {
        "round": last.id,
        "answered": [one.count for one in poll.rounds],
        "open": last.is_open,
        "shown": poll.is_shown,
        "revealed": poll.is_revealed,
    }


def _truth(text: object) -> float | None:
    """A right answer travels as text, since JSON has no infinity."""
    if text is None:
        return None
    try:
        value = float(str(text))
    except ValueError:
        value = math.nan
    if math.isnan(value):
        raise ValueError(f"The right answer is {text!r:.60}. It must be a number.")
    return value
