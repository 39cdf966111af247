"""One server's lecture: its room, its seats, its secrets, and the lines to its phones."""

import hashlib
import json
import secrets
from typing import Any, Protocol

from . import addresses, limits
from .answers import echo
from .room import LectureRoom
from .seats import NoSeat, Seats

BEAT = 5000  # Milliseconds between signs of life. static/line.js gives up after missing two.
_LETTERS = "abcdefghjkmnpqrstuvwxyz"  # None that passes for a digit.
_CODE_LENGTH = 6
MOVED = "This is not the room’s address. Scan the code on the screen."


class PhoneLine(Protocol):
    """The connection to one phone."""

    def send(self, message: str) -> None:
        """Send, unless the phone has gone."""

    def turn_away(self, why: str, *, retry: bool) -> None:
        """Say why, and hang up. `retry` is whether the phone should come back unasked."""


class Hall:
    """The lecture of a server that listens on the numeric address `host`."""

    def __init__(self, host: str, port: int, base_url: str, token: str) -> None:
        self.host = host
        self.port = port
        self.base_url = base_url
        self.key = secrets.token_hex(16)
        self.id = secrets.token_hex(6)  # No secret. It tells this lecture's answers from a rehearsal's.
        self.code = _code_for(token) if token else ""
        self.room = LectureRoom()
        self.seats = Seats(limits.most_phones())
        self._lines: dict[str, PhoneLine] = {}

    def is_key(self, text: str) -> bool:
        """Whether this is the lectern's key."""
        return secrets.compare_digest(text.encode(errors="replace"), self.key.encode())

    def lectern_link(self) -> str:
        """Over loopback where it can be, so that the key does not cross the network."""
        host = addresses.own_address(self.host)
        return f"{addresses.http_origin(host, self.port)}{self.base_url}qteach/lectern/key/{self.key}"

    @property
    def phone_path(self) -> str:
        """The phones' page."""
        return f"{self.base_url}room/{self.code}".rstrip("/")

    def phone_addresses(self, lectern: str = "") -> list[str]:
        """The likeliest first. `lectern` is the origin of the teacher's page."""
        return [origin + self.phone_path for origin in addresses.phone_origins(self.host, self.port, lectern)]

    def announcement(self) -> list[str]:
        """What to tell the teacher in the terminal."""
        found = self.phone_addresses()
        if found:
            phones = f"Up to {self.seats.most} phones can answer at {' or '.join(found)}"
        else:
            phones = addresses.why_unreachable(self.host)
        return [
            "",
            "The lectern's private link, to keep off the projector:",
            f"  {self.lectern_link()}",
            phones,
        ]

    def connect(self, phone: str, code: str, line: PhoneLine) -> None:
        """Seat a phone and tell it where things stand, or turn it away. A browser has one line at most."""
        if self.code and not secrets.compare_digest(
            code.lower().encode(errors="replace"), self.code.encode()
        ):
            line.turn_away(MOVED, retry=False)
            return
        try:
            self.seats.enter(phone, self.room.round.by_phone if self.room.round else ())
        except NoSeat as refusal:
            line.turn_away(str(refusal), retry=True)
            return
        earlier = self._lines.get(phone)
        self._lines[phone] = line
        if earlier:
            earlier.turn_away("The room is open in another tab of this browser.", retry=False)
        self._tell(phone)

    def is_connected(self, phone: str, line: PhoneLine) -> bool:
        """Whether this is the line that counts for the phone."""
        return self._lines.get(phone) is line

    def disconnect(self, phone: str, line: PhoneLine) -> None:
        """Note that a line has closed."""
        if self.is_connected(phone, line):
            del self._lines[phone]
            self.seats.leave(phone)

    def receive(self, phone: str, message: str | bytes) -> None:
        """Count an answer. The reply repeats its ticket, with the problem if it was not counted."""
        try:
            request = json.loads(message)
            ticket = request["ticket"]
            round_id = request["round"]
            response = request["response"]
        except (ValueError, KeyError, TypeError, RecursionError):
            self._tell(phone, problem="The message must be JSON with a ticket, a round and a response.")
            return
        ticket = ticket if type(ticket) is int else None
        try:
            self.room.answer(phone, round_id, response)
        except ValueError as problem:
            self._tell(phone, ticket=ticket, problem=str(problem))
        else:
            self._tell(phone, ticket=ticket)

    def tell_everyone(self) -> None:
        """Bring every phone up to date."""
        for phone in list(self._lines):
            self._tell(phone)

    def beat(self) -> None:
        """A page cannot see pings, so this is how it knows that its line is alive."""
        for line in list(self._lines.values()):
            line.send("{}")

    def change_address(self) -> None:
        """Turn every phone out, drop their latest round, and let in only those that have a new code."""
        self.code = _code(secrets.token_bytes(_CODE_LENGTH))
        lines = list(self._lines.values())
        self._lines.clear()
        self.seats.empty()
        self.room.discard_round()
        for line in lines:
            line.turn_away(MOVED, retry=False)

    def forget(self) -> None:
        """End a rehearsal: drop every tally, and have the lectern's cards hide their answers again."""
        self.room.forget()
        self.id = secrets.token_hex(6)

    def _tell(self, phone: str, **reply: Any) -> None:
        """A phone gets the question and its own answer, and nothing of the tallies or the truth."""
        poll = self.room.current
        latest = self.room.round
        view = None
        if poll and latest:
            answer = latest.by_phone.get(phone)
            view = {
                "id": latest.id,
                "number": len(poll.rounds),
                "open": latest.is_open,
                "prompt": poll.prompt.for_phones(),
                "counted": None if answer is None else echo(poll.prompt, answer),
            }
        self._lines[phone].send(json.dumps({"round": view, **reply}))


def _code_for(token: str) -> str:
    """It stands in for the token on the projector, and outlasts a restart. A slow hash hides the token."""
    return _code(hashlib.pbkdf2_hmac("sha256", token.encode(errors="replace"), b"qteach room", 200_000))


def _code(seed: bytes) -> str:
    return "".join(_LETTERS[byte % len(_LETTERS)] for byte in seed[:_CODE_LENGTH])
