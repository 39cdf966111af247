"""Gives a lab's long runs their turns on the kernel's event loop, between the page's messages."""

import asyncio
import time
from contextlib import AbstractContextManager
from typing import Any

from ...live.backoff import Turns
from ...live.refining import Worker

WATCHED = 2.5  # Seconds after a frame for which the work goes on. A lab out of sight asks for none.
GAP = 0.002  # Seconds between turns, in which the kernel can take in a message.
SENDING = 0.008  # Seconds after a frame, in which the kernel's other threads can send it.


class Background:
    """`lock` is held during each turn."""

    def __init__(self, worker: Worker, lock: AbstractContextManager[Any]) -> None:
        self.turns = Turns(worker)
        self._worker = worker
        self._lock = lock
        self._timer: asyncio.TimerHandle | None = None
        self._until = 0.0

    def carry_on(self) -> None:
        """A frame has just been sent, so somebody is watching."""
        self._until = time.monotonic() + WATCHED
        self._schedule(SENDING)

    def stop(self) -> None:
        """Take no more turns until the next frame."""
        if self._timer is not None:
            self._timer.cancel()

    def _schedule(self, soonest: float) -> None:
        self.stop()
        if self._worker.busy:
            delay = max(self.turns.delay(), soonest)
            self._timer = asyncio.get_running_loop().call_later(delay, self._take_turn)

    def _take_turn(self) -> None:
        with self._lock:
            if time.monotonic() < self._until:
                self.turns.take()
                self._schedule(GAP)
