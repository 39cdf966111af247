"""The words in which a chain's states and moves are told.

A state is a tuple with a slot for each place. A move begins as a `Step` within one place. If that sends a
customer on, the places that it comes to `take` it, each in every way that it may.
"""

from dataclasses import dataclass
from enum import Enum, auto
from functools import cache
from typing import Any, NamedTuple

from ....model.model import Model
from ..kinds import Kinds
from .crowds import Crowd, size

State = tuple[Any, ...]
MOST_CACHED = 4096  # Answers that a place remembers, for each of its questions.
BEGUN = -1  # The impatience of one whose service has begun.


class Job(NamedTuple):
    """A customer, as far as its future depends on it."""

    kind: int
    phase: int = 0  # How many stages of its service or its stay are over.
    impatience: int = 0  # The same, of its patience.
    diverted: str = ""  # While it is on a link for the lost: REFUSED or ABANDONED.
    is_tagged: bool = False  # It is the one whom tagged.py follows.


REFUSED, ABANDONED = "refused", "abandoned"


class Seat(NamedTuple):
    server: int  # Which of its station's server components.
    job: Job


class Origin(NamedTuple):
    """Where a customer on its way has come from."""

    slot: int | None = None  # Of the station or delay, if that can keep it.
    server: int = 0
    is_newborn: bool = False


class Held(NamedTuple):
    origin: Origin
    job: Job


@dataclass(eq=False, slots=True)
class Contents:
    """What is in a station or a delay. Equal ones are the same object, which makes states quick to hash."""

    line: Crowd[Job]  # Of a delay or a population, all who are there.
    seats: Crowd[Seat]
    stalled: tuple[int, ...]  # For each server component.
    awaiting: Crowd[Held]  # Those who are held elsewhere, until there is room here.
    turn: int  # The class that is served next, where they take turns.
    number: int  # All who are here.
    serial: int


class What(Enum):
    """That which is counted of a move."""

    BORN = auto()
    OFFERED = auto()
    REFUSED = auto()
    ABANDONED = auto()
    SERVED = auto()
    PASSED = auto()
    DROPPED = auto()  # By a router.
    CHOSEN = auto()  # By a router, and accepted.
    EXITED = auto()  # By a sink, served or not.
    COMPLETED = auto()  # This and the next three are of the whole model.
    LOST = auto()
    GAVE_UP = auto()
    LOST_LATE = auto()  # In either way, after some time inside.


@dataclass(eq=False, frozen=True, slots=True)
class Event:
    what: What
    owner: str | None
    job: Job
    router: str = ""


Story = tuple[Event, ...]


class Fate(Enum):
    TAKEN = auto()
    REFUSED = auto()
    REFUSED_FURTHER_ON = auto()  # Behind a further router.


TAKEN = Fate.TAKEN


class Outcome(NamedTuple):
    chance: float
    state: State
    story: Story
    fate: Fate = TAKEN


class Step(NamedTuple):
    """At this rate, what is in a place's slot becomes `after`, and perhaps a job goes to `target`."""

    rate: float
    after: Any
    story: Story = ()
    job: Job | None = None
    target: "Place | None" = None
    origin: Origin = Origin()


class Occupant(NamedTuple):
    """Some like jobs, and where they are. `busy` counts the servers at work on them."""

    place: str
    job: Job
    size: int
    waiting: float = 0
    busy: float = 0
    server: str | None = None
    is_held: bool = False


class Board:
    """What the places of one model share."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.kinds = Kinds(model)
        self.places: dict[str | None, Any] = {}  # None is the exit of those with no link out.
        self.slots: list[Any] = []
        self.event = cache(Event)
        self._contents: dict[tuple[Any, ...], Contents] = {}

    def contents(
        self,
        line: Crowd[Job] = (),
        seats: Crowd[Seat] = (),
        stalled: tuple[int, ...] = (),
        awaiting: Crowd[Held] = (),
        turn: int = 0,
    ) -> Contents:
        """The one object that holds just these."""
        key = (line, seats, stalled, awaiting, turn)
        found = self._contents.get(key)
        if found is None:
            number = size(line) + size(seats) + sum(stalled)
            found = self._contents[key] = Contents(*key, number, len(self._contents))
        return found

    def changed(self, old: Contents, **parts: Any) -> Contents:
        """The same, but for these parts."""
        kept = {name: getattr(old, name) for name in ("line", "seats", "stalled", "awaiting", "turn")}
        return self.contents(**kept | parts)

    def after(self, name: str) -> "Place":
        """Where a component's one link leads."""
        place: Place = self.places[next(iter(self.model.links[name]), None)]
        return place


class Place:
    """A component, as the chain sees it."""

    start: Any = 0  # What is in its slot before anything has happened.
    settles = False  # Whether a step of its own can let others move, once the job has gone on.

    def __init__(self, board: Board, name: Any) -> None:
        self.board = board
        self.name = name
        self.slot = len(board.slots)
        board.slots.append(self)
        board.places[name] = self

    def link(self) -> None:
        """Look up other places, now that all are there."""

    def steps(self, own: Any) -> list[Step]:
        """All that can happen here next, given what is in its slot."""
        return []

    def take(self, state: State, job: Job, origin: Origin) -> list[Outcome]:
        """What becomes of a job that comes here."""
        raise NotImplementedError

    def settled(self, state: State, story: Story) -> list[Outcome]:
        """What follows from one of its own steps, if it `settles`."""
        raise NotImplementedError

    def occupants(self, own: Any) -> list[Occupant]:
        """The customers that its slot tells of."""
        return []

    def put(self, state: State, own: Any) -> State:
        """The state, with this in its slot."""
        slots = list(state)
        slots[self.slot] = own
        return tuple(slots)
