"""What `--lecture` adds to a server."""

import re
from typing import Any, Unpack

from jupyter_server.auth.decorator import allow_unauthenticated

from ...widgets.shared import assets
from ..pages.page import LecternScript
from ..served.handlers import ServedFolder, TokenPageHandler
from . import STATIC
from .hall import Hall
from .lectern import KeyHandler, LecternHandler, is_lectern
from .phones import PhonePage, PhoneSocket


class LecturePageHandler(TokenPageHandler):
    """The course's pages. The lectern's have its script too, and everyone else's are as usual."""

    def initialize(self, hall: Hall, **pages: Unpack[ServedFolder]) -> None:  # type: ignore[override]
        super().initialize(**pages)
        self._hall = hall

    def _lectern(self) -> LecternScript | None:
        if not is_lectern(self, self._hall):
            return None
        return LecternScript(
            settings={"base": self.base_url, "lecture": self._hall.id},
            script=assets.script(STATIC / "lectern.js"),
            styles=assets.styles(STATIC / "screen.css", STATIC / "results.css"),
        )


class RefusedKeyHandler(LecturePageHandler):
    """Where a wrong key leads."""

    ROUTE = r"qteach/lectern/(refused)"

    @allow_unauthenticated
    async def get(self, address: str) -> None:
        self.set_status(403)
        self._send_notice("This is not the lectern’s link", kind="lectern")


def lecture_routes(hall: Hall, pages: ServedFolder) -> list[Any]:
    """The lecture's routes, which go before the course's pages."""
    base = re.escape(hall.base_url)
    handlers = (PhonePage, PhoneSocket, KeyHandler, LecternHandler)
    return [
        *((base + handler.ROUTE, handler, {"hall": hall}) for handler in handlers),
        (base + RefusedKeyHandler.ROUTE, RefusedKeyHandler, {"hall": hall, **pages}),
    ]
