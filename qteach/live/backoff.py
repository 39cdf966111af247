"""How the labs of a class share one machine without knowing of each other: by backing off, as Ethernet does.

A lab works in short turns. While a student has nothing to read, it takes one turn after another. Filling
in a curve and narrowing an interval can wait, so then it rests between turns. The rest doubles after a turn
that had to queue for a processor, and shrinks by a fifth after one that did not. It has a ceiling in
proportion to the number of processes that shared the processor, so that work never all but stops.
"""

import time

from .refining import Worker

TURN = 0.02  # Seconds, and so about the longest that a slider waits for one.
SHORTEST_REST = 0.004
# The longest rest for each process of the crowd: usually, and while a curve lacks points.
LONGEST_REST, REST_FOR_POINTS = 0.3, 0.1
CROWDED = 1.5  # A turn had to queue if it lasted this many times as long as it computed.
STILL = 0.3  # On a crowded machine, a slider must have stood this long before anything is worked out for it.


class Turns:
    """Decides when a worker's next turn is."""

    def __init__(self, worker: Worker) -> None:
        self._worker = worker
        self._rest = SHORTEST_REST
        self._crowd = 1.0  # About how many shared the processor during the last turn.
        self._ended = self._changed = time.perf_counter()

    @property
    def crowded(self) -> bool:
        """Whether it has backed off so far that more frequent frames would show nothing new."""
        return self._rest > STILL

    def note_change(self) -> None:
        """The settings have changed. In mid-drag, the next change would waste whatever was begun."""
        self._changed = time.perf_counter()

    def delay(self) -> float:
        """Seconds until the next turn, which are 0 or fewer once it is due."""
        due = self._changed + min(self._rest, STILL)
        if not self._worker.urgent:
            rest = min(self._rest, REST_FOR_POINTS * self._crowd) if self._worker.awaited else self._rest
            due = max(due, self._ended + rest)
        return due - time.perf_counter()

    def take(self) -> None:
        """Work for one turn."""
        began, spent = time.perf_counter(), time.thread_time()
        self._worker.work(TURN)
        self._ended = time.perf_counter()
        lasted, computed = self._ended - began, time.thread_time() - spent
        if lasted >= TURN:  # A shorter one ran out of work, and says little.
            self._crowd = lasted / max(computed, lasted / 10)
            factor = 2 if self._crowd > CROWDED else 0.8
            self._rest = min(max(factor * self._rest, SHORTEST_REST), LONGEST_REST * self._crowd)
