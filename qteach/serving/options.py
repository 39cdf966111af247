"""What a teacher can choose about a server. Light to import, for the command line's sake."""

from dataclasses import dataclass
from pathlib import Path

PORT = 8866
MAX_LESSONS = 60  # a class of thirty with two tabs each
GRACE = 45  # seconds; noticing a dead connection takes as long again, and both fit in two minutes


class Refusal(ValueError):
    """A request that cannot be met, worded as one line for the terminal."""


@dataclass(frozen=True)
class Options:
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
