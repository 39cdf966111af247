"""Slow theory is a generator that pauses every few milliseconds, so that a lab can do it between frames."""

import sys
import threading
from collections.abc import Generator
from typing import TypeVar

T = TypeVar("T")
Steps = Generator[None, None, T]
PAUSE = 0.005  # Seconds.


def finish(steps: Steps[T]) -> T:
    """Do it all now."""
    while True:
        try:
            next(steps)
        except StopIteration as end:
            result: T = end.value
            return result


def in_a_thread(steps: Steps[T]) -> Steps[T]:
    """For work whose own pauses may be seconds apart, inside compiled code that lets other threads run."""
    if sys.platform == "emscripten":  # A browser's Python has no threads.
        return (yield from steps)
    results: list[T] = []
    errors: list[Exception] = []
    abandoned = threading.Event()

    def work() -> None:
        try:
            while not abandoned.is_set():
                next(steps)
            steps.close()  # SuperLU frees its memory only in the thread that took it.
        except StopIteration as end:
            results.append(end.value)
        except Exception as error:
            errors.append(error)

    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    try:
        while thread.is_alive():
            thread.join(PAUSE)
            yield
    finally:
        abandoned.set()
    if errors:
        raise errors[0]
    return results[0]
