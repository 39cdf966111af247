"""What depends on the number at a station. A balking function with a memory has no steady law."""

from contextlib import suppress

from ..kinds import ByNumber, Queue, Server

QUESTIONS = 600  # A function that changes its mind less often than this goes unnoticed.
MOST_PRESENT = 299


def chances(queue: Queue, most: int) -> list[float]:
    """For 0, 1, ... `most` at the station, or until nobody joins, or the function has no answer."""
    found = [queue.chance_of_balking(0)]
    with suppress(ValueError):  # If that number does occur, whoever meets it says so.
        while len(found) <= most and found[-1] < 1:
            found.append(queue.chance_of_balking(len(found)))
    return found


def has_memory(queue: Queue) -> bool:
    """Whether it gives two answers for one number."""
    if not callable(queue.balking):
        return False
    answers = chances(
        queue, MOST_PRESENT if queue.all_places is None else min(queue.all_places, MOST_PRESENT)
    )
    for _ in range(QUESTIONS // len(answers)):
        for present in reversed(range(len(answers))):
            if queue.chance_of_balking(present) != answers[present]:
                return True
    return False


def remembers(queue: Queue) -> str:
    """Words for a note."""
    return f"the balking function of {queue.name!r} gives different chances for the same number present"


def last_fall(queue: Queue, servers: list[Server]) -> int:
    """The highest number at which a ByNumber has a station serve less or take in more, or else 0."""
    options = [queue.balking]
    for server in servers:
        options += [server.rate_by_number, server.count_by_number]
    return max((option.last_fall for option in options if isinstance(option, ByNumber)), default=0)
