"""The state of a lecture: what has been asked, and what the room has answered. It lives in memory only."""

import secrets
from dataclasses import dataclass, field
from typing import Any

from . import limits
from .answers import Answer, read_answer
from .prompts import Prompt


@dataclass
class Round:
    """One vote. Its `id` is random, so that no answer from before a restart can pass for one of its own."""

    id: str = field(default_factory=lambda: secrets.token_hex(6))
    is_open: bool = True
    by_phone: dict[str, Answer] = field(default_factory=dict)  # while it is the room's latest round
    unnamed: list[Answer] = field(default_factory=list)  # from then on

    @property
    def answers(self) -> list[Any]:
        """In order of value, which tells nothing of who answered when."""
        return sorted([*self.unnamed, *self.by_phone.values()])

    @property
    def count(self) -> int:
        """How many have answered."""
        return len(self.unnamed) + len(self.by_phone)


@dataclass
class Poll:
    """A question that has been put to the room, with its rounds."""

    prompt: Prompt
    rounds: list[Round] = field(default_factory=list)
    is_shown: bool = False  # Whether the teacher has put the answers on the screen.
    is_revealed: bool = False
    truth: float | None = None  # The right number, once it has been revealed.


class LectureRoom:
    """Only the latest round can be open. What cannot be done raises a ValueError that says why."""

    def __init__(self) -> None:
        self.polls: list[Poll] = []
        self.current: Poll | None = None  # The one that the phones follow.

    @property
    def round(self) -> Round | None:
        """The latest round, open or closed."""
        return self.current.rounds[-1] if self.current else None

    def latest(self, question: str) -> Poll | None:
        """The latest poll of the card with that id."""
        return next((poll for poll in reversed(self.polls) if poll.prompt.id == question), None)

    def ask(self, prompt: Prompt) -> None:
        """Open a question's first round. One that is under way stays as it is, and a revealed one is kept."""
        poll = self.latest(prompt.id)
        if poll is None or poll.is_revealed:
            poll = Poll(prompt)
            self._open_round(poll)
            self.polls.append(poll)
        elif not any(one.count for one in poll.rounds):
            self.ask_again(poll.rounds[-1].id)

    def ask_again(self, after: str) -> None:
        """Open another round after the one with that id. A round with no answers is only opened again."""
        poll = self._poll_at(after)
        if poll.is_revealed:
            raise ValueError("The answer has been revealed. Use “Ask the room” to start the question afresh.")
        last = poll.rounds[-1]
        if last.count:
            self._open_round(poll)
        else:
            self._move_to(poll)
            last.is_open = True
        poll.is_shown = False

    def show(self, last: str) -> None:
        """Close the round with that id, and let the lectern see the answers."""
        poll = self._poll_at(last)
        poll.rounds[-1].is_open = False
        poll.is_shown = True

    def reveal(self, last: str, truth: float | None) -> None:
        """As `show`, and end the poll. A number's right answer has a place in its spread."""
        self.show(last)
        poll = self._poll_at(last)
        poll.is_revealed = True
        poll.truth = truth

    def answer(self, phone: str, round_id: object, response: object) -> None:
        """Count a phone's response in place of its earlier one, if the round that it names is open."""
        if self.current is None or self.round is None or self.round.id != round_id or not self.round.is_open:
            raise ValueError("That round has closed.")
        self.round.by_phone[phone] = read_answer(self.current.prompt, response)

    def discard_round(self) -> None:
        """Drop the answers of the latest round, and open it afresh. One that was revealed is left alone."""
        if self.current and not self.current.is_revealed:
            self.current.rounds[-1] = Round()
            self.current.is_shown = False

    def forget(self) -> None:
        """Drop every question and answer."""
        self.polls = []
        self.current = None

    def _poll_at(self, last: str) -> Poll:
        """A second press, or another tab, may name a round that is no longer its poll's last."""
        for poll in self.polls:
            if poll.rounds[-1].id == last:
                return poll
        raise ValueError("That round is over. The screen now shows where the question stands.")

    def _open_round(self, poll: Poll) -> None:
        if sum(len(one.rounds) for one in self.polls) >= limits.ROUNDS:
            raise ValueError(
                f"A lecture holds {limits.ROUNDS} rounds. Under “Room”, save the tallies, then forget them."
            )
        self._move_to(poll)
        poll.rounds.append(Round())

    def _move_to(self, poll: Poll) -> None:
        """Close the latest round, and part its answers from the phones that gave them."""
        if self.round:
            self.round.is_open = False
            self.round.unnamed = self.round.answers
            self.round.by_phone = {}
        self.current = poll
