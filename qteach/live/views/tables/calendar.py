"""The event calendar: what has just happened, and what is due next."""

import math

from ....drawing.panels import Table
from ....engine.calendar import Event
from ....engine.features.patience import Deadlines
from ....engine.features.schedules import Timetable
from ....engine.features.stations.scheduler import Scheduler
from ....engine.server import ServerPart
from ...narration import Narrator
from ..view import View

PAST, COMING = 4, 4


class CalendarTable(View):
    def start(self) -> None:
        self.narrator = Narrator(self.run)

    def draw(self) -> Table:
        places = min(max(3 - math.floor(math.log10(self.lab.pace * 3)), 0), 12)
        past = [[f"{time:.{places}f}", story] for time, story in self.narrator.events()[-PAST:]]
        events = self.run.sim.calendar.upcoming(COMING)
        coming = [[f"{event.time:.{places}f}", _foretold(event)] for event in events]
        blank = [["", ""]]
        rows = blank * (PAST - len(past)) + past + [[f"{self.run.sim.now:.{places}f}", "now"]] + coming
        rows += blank * max(min(COMING, len(self.run.model.components) - 1) - len(coming), 0)
        note = "Press Step: the clock jumps to the first event below the line."
        return Table(
            "Event calendar", [f"time ({self.unit})", "event"], rows, note, style="calendar", line=PAST
        )


def _foretold(event: Event) -> str:
    name = f"“{event.part.name}”"
    if isinstance(event.part, Timetable):
        return f"The schedule of {name} moves on."
    if event.entity is None:
        return f"The next customer arrives from {name}."
    if isinstance(event.part, Deadlines):
        return f"No. {event.entity.number} gives up, if still waiting in {name}."
    if isinstance(event.part, Scheduler):
        return f"No. {event.entity.number} finishes at “{event.entity.server.name}”."
    verb = "finishes at" if isinstance(event.part, ServerPart) else "comes out of"
    return f"No. {event.entity.number} {verb} {name}."
