"""Classic systems to start from. Each is a function that fills an empty model."""

from collections.abc import Callable
from typing import NamedTuple

from ...model.distributions import Exponential, Gamma
from ...model.model import Model
from ...model.times.schedule import Schedule


class Classic(NamedTuple):
    about: str
    time_unit: str
    fill: Callable[[Model], None]

    def model(self) -> Model:
        """A new one."""
        model = Model(self.time_unit)
        self.fill(model)
        return model


GALLERY: dict[str, Classic] = {}  # By their titles.


def _classic(title: str, about: str, time_unit: str) -> Callable[[Callable[[Model], None]], None]:
    def register(fill: Callable[[Model], None]) -> None:
        GALLERY[title] = Classic(about, time_unit, fill)

    return register


@_classic("M/M/1", "One server, and a line without limit.", "s")
def _one_server(model: Model) -> None:
    model.generator("arrivals", rate=0.8)
    model.queue("queue")
    model.server("server", rate=1)
    model.connect("arrivals", "queue", "server")


@_classic("M/M/c", "Three tellers share one line: Erlang C.", "min")
def _many_servers(model: Model) -> None:
    model.generator("customers", rate=2.4)
    model.queue("line")
    model.server("tellers", rate=1, count=3)
    model.connect("customers", "line", "tellers")


@_classic("M/M/1/K", "A link with a small buffer loses packets.", "ms")
def _finite_buffer(model: Model) -> None:
    model.generator("packets", rate=0.9)
    model.queue("buffer", waiting_places=4)
    model.server("link", rate=1)
    model.connect("packets", "buffer", "link")


@_classic("M/G/1", "Erratic service: Pollaczek and Khinchine.", "s")
def _erratic_service(model: Model) -> None:
    model.generator("jobs", rate=0.7)
    model.queue("queue")
    model.server("server", service=Gamma(mean=1, scv=3))
    model.connect("jobs", "queue", "server")


@_classic("Hanging up", "Callers run out of patience: Erlang A.", "min")
def _impatience(model: Model) -> None:
    model.generator("callers", rate=2)
    model.queue("on hold", patience=Exponential(mean=2))
    model.server("agents", rate=0.25, count=8)
    model.connect("callers", "on hold", "agents")


@_classic("Overflow", "Calls that find all lines busy try spare ones.", "min")
def _overflow(model: Model) -> None:
    model.generator("calls", rate=8)
    model.queue("main group", waiting_places=0)
    model.server("lines", rate=1, count=8)
    model.queue("spare group", waiting_places=0)
    model.server("spare lines", rate=1, count=4)
    model.connect("calls", "main group", "lines")
    model.connect("main group", "spare group", "spare lines", when="lost")


@_classic("Priorities", "Urgent patients go first, and the others pay.", "h")
def _priorities(model: Model) -> None:
    model.generator("urgent", rate=1, priority=1)
    model.generator("routine", rate=2.2, priority=2)
    model.queue("waiting room", discipline="priority")
    model.server("doctor", rate=4)
    model.connect("urgent", "waiting room", "doctor")
    model.connect("routine", "waiting room")


@_classic("Shortest queue", "Each shopper joins the shorter of two lines.", "min")
def _shortest_queue(model: Model) -> None:
    model.generator("shoppers", rate=1.6)
    model.router("choice", policy="shortest-queue")
    model.connect("shoppers", "choice")
    for i in (1, 2):
        model.queue(f"line {i}")
        model.server(f"till {i}", rate=1)
        model.connect("choice", f"line {i}", f"till {i}")


@_classic("Production line", "A full shelf stalls the machine before it.", "min")
def _production_line(model: Model) -> None:
    model.generator("orders", rate=0.6)
    model.queue("store")
    model.server("cutting", rate=1.2)
    model.queue("shelf", waiting_places=2, when_full="hold")
    model.server("packing", rate=1)
    model.connect("orders", "store", "cutting", "shelf", "packing")


@_classic("Jackson network", "Jobs go round between a processor and a disk.", "s")
def _feedback(model: Model) -> None:
    model.generator("jobs", rate=1)
    model.queue("ready")
    model.server("processor", rate=5)
    model.router("next")
    model.sink("done")
    model.queue("requests")
    model.server("disk", rate=2.5)
    model.connect("jobs", "ready", "processor", "next")
    model.connect("next", "done", weight=1)
    model.connect("next", "requests", "disk", "ready", weight=2)


@_classic("Machine repair", "A closed system: six machines, one mechanic.", "h")
def _finite_source(model: Model) -> None:
    model.population("machines", count=6, think=8)
    model.queue("broken")
    model.server("mechanic", rate=1)
    model.connect("machines", "broken", "mechanic")


@_classic("Rush hour", "For half an hour more come than can be served.", "min")
def _rush_hour(model: Model) -> None:
    model.generator("customers", rate=Schedule({0: 0.5, 60: 1.5, 90: 0.5}, period=240))
    model.queue("line")
    model.server("counter", rate=1)
    model.connect("customers", "line", "counter")
