"""The frame clock. The browser asks for one frame at a time, so a lab that nobody sees costs nothing."""

import threading
from contextlib import nullcontext
from typing import Any, TypedDict, cast

from anywidget import AnyWidget
from traitlets import Dict

from ..shared.assets import script, styles
from .parcel import Parcel

STYLES = ("lab/static/lab.css", "lab/static/scenes/map.css", "lab/static/panels/figure.css")


class FrameRequest(TypedDict, total=False):
    """From static/frames.js. `set` has the edited controls, and `do` the presses with their arguments."""

    id: object
    whole: bool
    width: float
    scene_width: float
    chart_width: float
    chart_em: float
    set: dict[str, object]
    do: list[list[Any]]


class Framed(AnyWidget):
    """A widget whose picture is a dict of parts. Only the parts that have changed are sent."""

    _esm = script("lab/static/entry.js")
    _css = styles(*STYLES)
    _first = Dict().tag(sync=True)  # What to show until the first request is answered.

    def __init__(self, parcel: Parcel) -> None:
        # JupyterLab may deliver widget messages on another thread than the one that runs the cells.
        self._lock = threading.RLock()
        self._picture: dict[str, Any] = {}
        self._parcel = parcel
        super().__init__()
        self.on_msg(self._answer)

    def _draw(self) -> dict[str, Any]:
        raise NotImplementedError

    def _carry_out(self, request: FrameRequest) -> None:
        """Do what a request asks for."""

    def _resend(self) -> None:
        """A view has asked for the whole picture, so it may have missed earlier parcels."""

    def _between_frames(self) -> None:
        """Work that can wait until the browser has its answer."""

    def _redraw(self, answers: object = None, whole: bool = False) -> None:
        old = self._picture
        # Only a request shows that a view is there to unpack a parcel.
        packing = nullcontext(None) if answers is None else self._parcel.opened()
        with packing as parcel:
            try:
                self._picture = self._draw()
                if whole:
                    self._resend()
            finally:  # Even after a fault, or the browser would wait for ever.
                parts = {
                    key: part for key, part in self._picture.items() if whole or not _same(part, old.get(key))
                }
                self.send({"parts": parts, "answers": answers, "parcel": parcel})

    def _answer(self, _: object, request: object, buffers: object) -> None:
        if not isinstance(request, dict) or "id" not in request:
            return
        with self._lock:
            try:
                self._carry_out(cast(FrameRequest, request))
            finally:
                self._redraw(request["id"], bool(request.get("whole")))
            self._between_frames()


def _same(new: object, old: object) -> bool:
    return new is old or new == old
