"""`LogLab`: drop a file on the page, and see which model fits it."""

from typing import Any

from ipywidgets import Layout, VBox

from ..live.log_form import LogForm
from ..logs.counts import Counts
from ..logs.log import Log
from ..widgets.lab.painter import painter_for
from ..widgets.logs.logfile import LogFile
from .general import Lab


class LogLab(VBox):
    """Takes a student's file, shows how it is read, and opens `Lab(log)` on it. The file is kept nowhere.

    >>> LogLab().log is None
    True
    """

    def __init__(self, *, charts: str | None = None) -> None:
        self._charts = painter_for(charts, lambda: None).name
        self._form = LogForm()
        self._file = LogFile()
        self._lab: Lab | None = None
        self._shown: Log | Counts | None = None
        super().__init__([self._file], layout=Layout(overflow="visible"))
        self._file.on_msg(self._on_message)

    @property
    def log(self) -> Log | Counts | None:
        """What has been read, as `read_log` would give it, or None."""
        return self._form.log

    @property
    def lab(self) -> Lab | None:
        """The lab of that log, or None."""
        return self._lab

    def __repr__(self) -> str:
        return "In the running page, you can drop a log of your own here."

    def close(self) -> None:
        """Forget the file, and free the widgets."""
        if hasattr(self, "_shown"):  # One whose arguments were refused has nothing to free.
            self._form.forget()
            self._follow_form()
            self._file.close()
        super().close()

    def _on_message(self, _: Any, message: Any, buffers: Any) -> None:
        if not isinstance(message, dict):
            return
        try:
            if isinstance(message.get("file"), str):
                self._form.take(message["file"][:100], bytes(buffers[0]) if buffers else b"")
            elif isinstance(message.get("choose"), str):
                self._form.choose(message["choose"], message.get("value"))
            elif message.get("forget"):
                self._form.forget()
            self._follow_form()
        finally:  # Even after a fault, or the page would wait for ever.
            self._file.send({"answers": message.get("id"), "form": self._form.draw()})

    def _follow_form(self) -> None:
        """No figure stays on the page once the reading that it came from has gone."""
        if self._form.log is self._shown:
            return
        old, self._lab = self._lab, None
        self._shown = self._form.log
        self.children = [self._file]
        if old is not None:
            old.close()
        if isinstance(self._shown, Log):
            self._lab = Lab(self._shown, charts=self._charts, playing=False, speed=4)
            self.children = [self._file, self._lab]
