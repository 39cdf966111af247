"""A class on one `qteach serve`, on loopback: light clients open a lesson, play its lab, and leave.

python benchmarks/classroom.py [--students 30] [--seconds 90] [--lesson FILE] [--charts svg]
"""

import argparse
import contextlib
import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import psutil
from served import cpu_seconds, serve
from student import PATIENCE, Student

ARRIVING = 10  # Seconds over which the class opens the lesson.


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=30, choices=range(2, 61), metavar="2-60")
    parser.add_argument("--seconds", type=int, default=90, choices=range(10, 3601), metavar="10-3600")
    parser.add_argument("--lesson", default="06-finite-buffers.ipynb")
    parser.add_argument("--charts", choices=["bqplot", "svg"], default="bqplot")
    options = parser.parse_args()
    opened, done = threading.Semaphore(0), threading.Event()

    def attend(seed: int) -> Student:
        rng = random.Random(seed)
        time.sleep(rng.uniform(0, ARRIVING))
        try:
            student = Student(server.url, options.lesson, rng)
        finally:
            opened.release()
        student.work(done)
        return student

    with serve(options.charts) as server, ThreadPoolExecutor(options.students) as pool:
        futures = [pool.submit(attend, seed) for seed in range(options.students)]
        for _ in futures:
            opened.acquire()
        kernels, me = server.kernels(), psutil.Process()
        groups = {"kernels": kernels, "server": [server.process], "clients": [me]}
        before = {name: sum(map(cpu_seconds, group)) for name, group in groups.items()}
        time.sleep(options.seconds)
        cores = {
            name: (sum(map(cpu_seconds, g)) - before[name]) / options.seconds for name, g in groups.items()
        }
        memory = [process.memory_full_info() for process in [*kernels, server.process]]
        done.set()
        failures = [error for future in futures if (error := future.exception())]
        students = [future.result() for future in futures if not future.exception()]

        print(f"{options.lesson}: {len(students)} students stayed, {len(failures)} failed", *failures)
        report(students, cores, memory)
        leave(students, kernels)


def report(students: list[Student], cores: dict[str, float], memory: list[Any]) -> None:
    opening = [student.opening for student in students]
    print(f"Opening, all within {ARRIVING} s: median {np.median(opening):.1f} s, worst {max(opening):.1f} s")
    when, latencies = np.array([move for student in students for move in student.latencies]).T
    early = when < max(student.opened for student in students)
    for name, chosen in [("in all", latencies), ("while others still open", latencies[early])]:
        middle, high, worst = np.percentile(1000 * chosen if len(chosen) else [np.nan], [50, 95, 100])
        print(f"Slider to update, {name}: median {middle:.0f} ms, 95th {high:.0f} ms, worst {worst:.0f} ms")
    print(f"{len(latencies):,} slider values and {sum(student.frames for student in students):,} frames")
    print("Cores in use:", ", ".join(f"{name} {used:.2f}" for name, used in cores.items()))
    *kernels, server = memory
    print(f"Largest kernel: {max(kernel.rss for kernel in kernels) / 1e6:.0f} MB resident")
    each = np.mean([kernel.pss for kernel in kernels])
    print(f"Shared pages counted once: {each / 1e6:.0f} MB a kernel, {server.pss / 1e6:.0f} MB the server")


def leave(students: list[Student], kernels: list[psutil.Process]) -> None:
    """Half close their tabs. The others fall silent: their sockets stay open, and answer no ping."""
    left = time.monotonic()
    for student in students[::2]:
        student.close_tab()
    for what, others in [("closed tabs", len(students[1::2])), ("dead connections", 0)]:
        while _alive(kernels) > others and time.monotonic() < left + PATIENCE:
            time.sleep(0.2)
        remaining = max(_alive(kernels) - others, 0)
        print(f"Kernels of {what}: {remaining} left after {time.monotonic() - left:.0f} s")


def _alive(processes: list[psutil.Process]) -> int:
    alive = 0
    for process in processes:
        with contextlib.suppress(psutil.Error):
            alive += process.status() != psutil.STATUS_ZOMBIE
    return alive


if __name__ == "__main__":
    main()
