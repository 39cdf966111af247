"""A schedule, as events on the calendar."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from ...model.times.schedule import Schedule

if TYPE_CHECKING:
    from ..event_loop import Clock


class Timetable:
    """It calls `change(value)` whenever the schedule of the component `name` moves on."""

    def __init__(self, clock: Clock, name: str, schedule: Schedule, change: Callable[[float], None]) -> None:
        self.calendar = clock.calendar
        self.name = name
        self.schedule = schedule
        self.change = change
        self.steps = schedule.steps(clock.now)
        next(self.steps)  # The component has taken up the present value itself.
        self._plan()

    def _plan(self) -> None:
        if step := next(self.steps, None):
            self.coming = step.value
            self.calendar.add((step.time, next(self.calendar.change_tickets), self, None))

    def fire(self, _: None, now: float) -> None:
        """The next value begins."""
        value = self.coming
        self._plan()
        self.change(value)
