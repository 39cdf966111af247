"""How time and memory grow when a job is made ten times as large. See docs/developer/performance.md.

python benchmarks/growth.py [JOB ...]
"""

import argparse
import json
import random
import time
import tracemalloc
from collections.abc import Callable
from html import escape

import qteach as qt
from qteach.course.marking.files import File
from qteach.course.marking.handins import LESSON
from qteach.course.marking.lessons import LessonMarker
from qteach.course.marking.register import take_register

Job = Callable[[], object]


def srpt(classes: int) -> Job:
    model = qt.Model()
    model.queue("queue", discipline="srpt")
    model.server("server", speed=1)
    model.connect("queue", "server")
    for i in range(classes):
        mean = 1 + random.random()  # Fresh each time, so that no table is found in a cache.
        model.generator(f"class {i}", rate=0.4 / classes, size=qt.Exponential(mean=mean))
        model.connect(f"class {i}", "queue")
    return lambda: qt.predict(model)


def overload(discipline: str) -> Callable[[int], Job]:
    """The run and the line that forms both grow with the number of customers."""

    def job(customers: int) -> Job:
        model = qt.Model.single_queue(1, 1)
        model.generator("urgent", rate=2, priority=1)
        model.connect("urgent", "queue")
        model.set("queue", discipline=discipline, patience=qt.Exponential(mean=customers / 15))
        return lambda: qt.simulate(model, customers, replications=1, seed=1)

    return job


def holding(stations: int) -> Job:
    model = qt.Model()
    model.generator("arrivals", rate=0.3)
    for i in range(stations):
        model.queue(f"queue {i}", 1 if i else None, when_full="hold" if i else "drop")
        model.server(f"server {i}", rate=1)
        model.connect(f"server {i - 1}" if i else "arrivals", f"queue {i}", f"server {i}")
    return lambda: (qt.predict(model), qt.simulate(model, 300, replications=2, seed=1).W)


def schedule(periods: int) -> Job:
    rate = qt.Schedule({i: 0.5 + i % 3 / 2 for i in range(periods)})
    model = qt.Model.single_queue(rate, 1, c=qt.Schedule({i: 1 + i % 2 for i in range(periods)}))
    return lambda: (
        qt.simulate(model, horizon=periods, replications=2, seed=1).L,
        qt.predict(model, horizon=periods),
    )


def lesson(students: int) -> Job:
    """Nobody gives a name, which a lesson does not ask for."""
    card = qt.Question("How long is the wait?", answer=1)
    files = []
    for n in range(students):
        entry = {"text": card.text, "status": "answered", "response": str(n), "time": n}
        data = {"version": 1, "lesson": "lesson", "name": "", "answers": {card._prompt["id"]: entry}}
        page = f'<meta name="{LESSON}" content="{escape(json.dumps(data))}">'
        files.append(File(f"{n}.html", page.encode()))

    def job() -> None:
        assert len(take_register(LessonMarker("lesson", [card]), files).rows) == students

    return job


JOBS = {
    "srpt": (srpt, 19, "classes"),
    **{name: (overload(name), 4000, "customers") for name in ("priority", "fifo", "random", "round-robin")},
    "holding": (holding, 9, "stations"),
    "schedule": (schedule, 500, "periods"),
    "lesson": (lesson, 200, "hand-ins"),
}


def cost(make: Callable[[int], Job], size: int) -> tuple[float, float]:
    """The least of three CPU times, and the peak memory in MB."""
    times = []
    for _ in range(3):
        job, began = make(size), time.process_time()
        job()
        times.append(time.process_time() - began)
    job = make(size)
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return min(times), peak / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=f"{', '.join(JOBS)} (default: all)")
    print(
        "| Job | Large size | Seconds | ÷ a tenth of it | Peak MB | ÷ a tenth of it |\n" + "| --- " * 6 + "|"
    )
    for name in parser.parse_args().jobs or JOBS:
        make, size, unit = JOBS[name]
        (short, small), (long, large) = cost(make, size), cost(make, 10 * size)
        figures = f"{long:.2f} | {long / short:.1f} | {large:.1f} | {large / small:.1f}"
        print(f"| {name} | {10 * size:,} {unit} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
