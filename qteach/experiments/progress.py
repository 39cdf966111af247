"""A line of progress for runs that turn out to be long."""

import sys
import time
from collections.abc import Callable

PATIENCE = 2.0  # Seconds before anything is shown.


class Progress:
    """Call it with the fraction done. `show` is True for a line on stderr, False, or a function to call."""

    def __init__(self, show: bool | Callable[[float], object]) -> None:
        self.show, self.due, self.shown = show, time.monotonic() + PATIENCE, False

    def __call__(self, done: float) -> None:
        if callable(self.show):
            self.show(done)
        elif self.show and time.monotonic() >= self.due:
            self.due, self.shown = time.monotonic() + 0.25, True
            print(
                f"\rSimulating [{'#' * int(20 * done):<20}] {done:4.0%}", end="", file=sys.stderr, flush=True
            )

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *_: object) -> None:
        if self.shown:
            print("\r" + " " * 40 + "\r", end="", file=sys.stderr, flush=True)
