"""How a command says that it cannot do what was asked."""

import os


class Refusal(ValueError):
    """A request that cannot be met, worded as one line for the terminal."""


def command() -> str:
    """What the user types to run qteach. run.py sets this, since it puts no `qteach` on the path."""
    return os.environ.get("QTEACH_COMMAND") or "qteach"
