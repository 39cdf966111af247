"""What a teacher can choose about a server. Light to import, for the command line's sake."""

import sys
from dataclasses import dataclass
from pathlib import Path

PORT = 8866
MAX_LESSONS = 60  # a class of thirty with two tabs each
# There the event loop fails past 512 sockets. A lesson takes about ten, and the server needs some to spare.
MOST_ON_WINDOWS = 45
GRACE = 45  # seconds; noticing a dead connection takes as long again, and both fit in two minutes


def seats(wanted: int) -> int:
    """How many lessons may be open at once on this system."""
    return min(wanted, MOST_ON_WINDOWS) if sys.platform == "win32" else wanted


@dataclass(frozen=True)
class ServeOptions:
    """The arguments of `qteach serve`."""

    folder: Path
    ip: str = "127.0.0.1"
    port: int = PORT
    base_url: str = "/"
    token: str = ""
    max_lessons: int = MAX_LESSONS
    grace: int = GRACE
    open_browser: bool = True
    charts: str | None = None  # The renderer for labs that name none.
    lecture: bool = False
