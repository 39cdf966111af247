"""A lab as still pictures: for a snapshot, and for the output that a notebook stores."""

import base64
import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from ...live.lab import LiveLab
from ...live.snapshot import snapshot
from .painter import Painter
from .stored_picture import Bundle, StoredPicture

if TYPE_CHECKING:
    from ...drawing.stills.sheet import Sheet


def pictures_are_wanted() -> bool:
    """Nobody would see them on a page of `qteach serve` or of Voilà, which each set one of these."""
    return os.environ.get("QTEACH_PICTURES") != "off" and "VOILA_PREHEAT" not in os.environ


class Pictures:
    """They hold what the teacher has added to the `painter`'s figures."""

    def __init__(self, live: LiveLab, painter: Painter) -> None:
        self._live = live
        self._painter = painter
        self._stored: list[StoredPicture] = []

    def sheet(self, views: list[str], quick: bool = False) -> "Sheet":
        """These views' charts. Unless it is `quick`, their long runs are finished first."""
        from ...drawing.stills.sheet import sheet

        taken = snapshot(self._live, views, quick)
        keys = [f"{view} {i}" for view in views for i in range(len(self._live.runs))]
        charts = [self._painter.with_additions(*pair) for pair in zip(keys, taken.charts, strict=True)]
        return sheet(charts, taken.columns, taken.caption)

    def bundle(self, words: str) -> Bundle:
        """An output with these words, and with all the charts if there are any."""
        views = list(self._live.charts()) if pictures_are_wanted() else []
        if not views:
            return {"text/plain": words}, {}
        picture = self.sheet(views, quick=True)
        data = {"text/plain": words, "image/png": base64.b64encode(picture._repr_png_()).decode()}
        return data, {"image/png": {"width": round(96 * picture.get_figwidth())}}

    def store(self, widget: dict[str, Any], draw: Callable[[], Bundle]) -> None:
        """Display the `widget`'s data in JupyterLab, with a picture that is kept up to date."""
        self._stored.append(StoredPicture(widget, draw, self._state))

    def refresh(self) -> None:
        """Bring the stored pictures up to date."""
        for stored in self._stored:
            stored.refresh()

    def close(self) -> None:
        """Leave the stored pictures as they are from now on."""
        while self._stored:
            self._stored.pop().close()

    def _state(self) -> object:
        live = self._live
        settings = {name: value for name, value in live.settings.items() if name not in ("playing", "speed")}
        return repr(settings), [run.standing.key() for run in live.runs], live.pin, self._painter.additions()
