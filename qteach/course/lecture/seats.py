"""Which phones are in the room. A phone is a random name that its browser keeps."""

import time
from collections import deque
from collections.abc import Callable, Container
from dataclasses import dataclass, field

from . import limits


class NoSeat(Exception):
    """A phone that cannot come in. The message is for its student."""


@dataclass
class _Seat:
    is_present: bool = True
    messages: deque[float] = field(default_factory=lambda: deque(maxlen=limits.MESSAGES))  # their times


class Seats:
    """A phone that sleeps keeps its seat, until a newcomer to a full room needs it."""

    def __init__(self, most: int, clock: Callable[[], float] = time.monotonic) -> None:
        self.most = most
        self.is_locked = False
        self._clock = clock
        self._seats: dict[str, _Seat] = {}  # Of those who have left, the first to do so comes first.

    @property
    def present(self) -> int:
        """How many phones are connected."""
        return sum(seat.is_present for seat in self._seats.values())

    def enter(self, phone: str, answered: Container[str]) -> None:
        """Seat a phone, or raise `NoSeat`. Those who have `answered` this round never lose their seats."""
        if phone in self._seats:
            self._seats[phone].is_present = True
            return
        if self.is_locked:
            raise NoSeat("The room is locked. Ask your teacher to unlock it.")
        if len(self._seats) >= self.most:
            gone = (name for name, seat in self._seats.items() if not seat.is_present)
            spare = next((name for name in gone if name not in answered), None)
            if spare is None:
                raise NoSeat(f"The room is full, at {self.most} phones. Tell your teacher.")
            del self._seats[spare]
        self._seats[phone] = _Seat()

    def leave(self, phone: str) -> None:
        """Note that a phone's connection has gone."""
        if phone in self._seats:
            self._seats[phone] = self._seats.pop(phone)
            self._seats[phone].is_present = False

    def may_send(self, phone: str) -> bool:
        """Count a message, unless the phone is over its rate. Connecting again does not reset that."""
        messages = self._seats[phone].messages
        now = self._clock()
        if len(messages) == limits.MESSAGES and now - messages[0] < limits.MESSAGE_WINDOW:
            return False
        messages.append(now)
        return True

    def empty(self) -> None:
        """Forget every phone, and unlock the room so that the class can come back."""
        self._seats.clear()
        self.is_locked = False
