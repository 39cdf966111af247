"""The calendar: the events that are still to come, earliest first."""

import math
from collections import defaultdict
from heapq import heapify, heappop, heappush, nsmallest
from itertools import count
from typing import Any, NamedTuple

from .entities import Entity

ROUNDING = 1 + 1e-14  # Two times within this factor are one instant, as 0.1 + 0.2 and 0.3 are.


class Event(NamedTuple):
    """At `time`, the event loop calls `part.fire(entity, time)`."""

    time: float
    ticket: int  # Of two events at one instant, the lower ticket goes first.
    part: Any
    entity: Entity | None  # The one whose service, delay or patience ends. Other events have none.


# The fields of an `Event`, in its order. Naming them at every event would slow a run by a quarter.
Entry = tuple[float, int, Any, Any]


class Calendar:
    """A heap. A cancelled event stays in it, and is thrown away when it comes to the top."""

    def __init__(self) -> None:
        self.heap: list[Entry] = []  # Its first entry is never a cancelled one.
        self.cancelled: set[int] = set()
        # Events of one instant happen in this order.
        self.change_tickets = count(-(2**50))  # Of a schedule.
        self.service_tickets = count(0)
        self.deadline_tickets = count(2**49)  # The end of someone's patience.
        self.delay_tickets = count(2**50)
        self.birth_tickets = count(2**51)

    def add(self, entry: Entry) -> None:
        """The parts that have an event for every entity push onto `heap` themselves, which is faster."""
        heappush(self.heap, entry)

    @property
    def next_time(self) -> float:
        """When the next event is due, or infinity."""
        return self.heap[0][0] if self.heap else math.inf

    def ends_a_stay_by(self, time: float) -> bool:
        """Whether the next event is the end of a service, delay or patience, and is due by then."""
        return self.next_time <= time and bool(self.heap) and Event(*self.heap[0]).entity is not None

    def pop(self) -> Event:
        """Take the next event off."""
        event = Event(*heappop(self.heap))
        self.skim()
        return event

    def cancel(self, ticket: int) -> None:
        """Call off an event that has not yet happened. On average it costs no more than adding one."""
        if self.heap[0][1] == ticket and not self.cancelled:
            heappop(self.heap)
            return
        self.cancelled.add(ticket)
        self.skim()
        if len(self.cancelled) > 32 + len(self.heap) // 2:
            self._replace(self._entries())

    def skim(self) -> None:
        """Throw away the cancelled events that have come to the top."""
        heap, cancelled = self.heap, self.cancelled
        while heap and heap[0][1] in cancelled:
            cancelled.remove(heappop(heap)[1])

    def events(self, part: object = None) -> list[Event]:
        """Those of one part, or all of them, in no order."""
        return [Event(*entry) for entry in self._entries() if part is None or entry[2] is part]

    def upcoming(self, most: int) -> list[Event]:
        """The next few, in order."""
        return [Event(*entry) for entry in nsmallest(most, self._entries()) if entry[0] < math.inf]

    def entities(self) -> dict[Any, list[Entity]]:
        """For each part, the entities whose stay there has its end on the calendar."""
        found = defaultdict(list)
        for _, _, part, entity in self._entries():
            if entity is not None:
                found[part].append(entity)
        return found

    def remove(self, part: object) -> None:
        """Take all of a part's events off."""
        self._replace([entry for entry in self._entries() if entry[2] is not part])

    def stretch(self, part: object, now: float, factor: float) -> None:
        """Multiply the time that remains until each of a part's events."""
        self._replace(
            [
                (now + (time - now) * factor if owner is part else time, ticket, owner, entity)
                for time, ticket, owner, entity in self._entries()
            ]
        )

    def _entries(self) -> list[Entry]:
        if not self.cancelled:
            return self.heap
        return [entry for entry in self.heap if entry[1] not in self.cancelled]

    def _replace(self, entries: list[Entry]) -> None:
        self.heap[:] = entries
        self.cancelled.clear()
        heapify(self.heap)
