"""The place where a student drops a file."""

from anywidget import AnyWidget
from traitlets import Int

from ...live.log_form import LARGEST
from ..shared.assets import script, styles


class LogFile(AnyWidget):
    """The file and its rows travel in messages, since a notebook may be saved with its widgets' traits."""

    _esm = script("logs/static/logfile.js")
    _css = styles("lab/static/lab.css", "logs/static/logfile.css")
    largest = Int(LARGEST).tag(sync=True)
