"""How long a class waits for the figure that a lesson's step tells it to read. On loopback.

python benchmarks/reading.py [--students 30] [--lessons 5 12] [--among-sliders]
"""

import argparse
import random
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from served import serve
from student import Student

TOGETHER = 5  # Seconds within which the whole class takes the step.
BUSY_LESSON = "06-finite-buffers.ipynb"

Picture = dict[str, Any]


class Step(NamedTuple):
    lesson: str
    request: dict[str, Any]
    seen: Callable[[Picture], bool]
    lab: int = 0


def filled(panel: str, column: int) -> Callable[[Picture], bool]:
    return lambda picture: picture[panel]["rows"][0][column] not in ("…", "–")


STEPS = {
    3: Step("03-littles-law.ipynb", {"set": {"arrivals_rate": 0.5}}, filled("percentiles 1", 1)),
    5: Step(
        "05-trusting-a-simulation.ipynb",
        {"set": {"run_length": 100_000}},
        lambda picture: "Nine runs in ten" in picture["scatter 0"]["note"],
    ),
    6: Step(BUSY_LESSON, {"set": {"K": 20}}, filled("readout 0", 2)),
    11: Step("11-turns-and-tokens.ipynb", {"do": [["compare"]]}, filled("policies 0", 1)),
    12: Step("12-routing.ipynb", {"set": {"routing": "adaptive"}}, filled("readout 0", 2)),
    13: Step("13-cuts-and-slosh.ipynb", {"set": {"routing": "adaptive"}}, filled("readout 0", 2), lab=1),
}


def wait_for_figure(student: Student, step: Step) -> float:
    began = time.monotonic()
    student.watch_until(step.seen, **step.request)
    return time.monotonic() - began


def whole_class(step: Step, count: int) -> list[float]:
    """All take the step together, and all keep their labs playing until the last has the figure."""
    opened, waits = [], []

    def attend(seed: int) -> None:
        rng = random.Random(seed)
        student = Student(server.url, step.lesson, rng, lab=step.lab)
        opened.append(student.opened)
        student.watch_until(lambda _: len(opened) == count)
        start = max(opened) + 3 + rng.uniform(0, TOGETHER)
        student.watch_until(lambda _: time.monotonic() > start)
        waits.append(wait_for_figure(student, step))
        student.watch_until(lambda _: len(waits) == count)

    with serve() as server, ThreadPoolExecutor(count) as pool:
        list(pool.map(attend, range(count)))
    return waits


def among_sliders(steps: list[Step], count: int) -> None:
    """One student takes each step, while all the others drag the sliders of the most demanding lab."""
    done = threading.Event()
    with serve() as server, ThreadPoolExecutor(count) as pool:
        others = list(pool.map(lambda i: Student(server.url, BUSY_LESSON, random.Random(i)), range(1, count)))
        working = [pool.submit(other.work, done) for other in others]
        for step in steps:
            student = Student(server.url, step.lesson, random.Random(0), lab=step.lab)
            print(f"{step.lesson}: {wait_for_figure(student, step):.1f} s", flush=True)
            student.close_tab()
        done.set()
        for future in working:
            future.result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=30, choices=range(2, 61), metavar="2-60")
    parser.add_argument("--lessons", type=int, nargs="+", default=list(STEPS), choices=list(STEPS))
    parser.add_argument("--among-sliders", action="store_true", help=among_sliders.__doc__)
    options = parser.parse_args()
    steps = [STEPS[lesson] for lesson in options.lessons]
    if options.among_sliders:
        among_sliders(steps, options.students)
        return
    for step in steps:
        waits = whole_class(step, options.students)
        print(f"{step.lesson}: median {np.median(waits):.1f} s, worst {max(waits):.1f} s", flush=True)


if __name__ == "__main__":
    main()
