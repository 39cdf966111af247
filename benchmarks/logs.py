"""How long `read_log` takes, and whether that grows in proportion to the rows.

python benchmarks/logs.py [--rows 100000]
"""

import argparse
import csv
import datetime as dt
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import openpyxl
import pandas

import qteach as qt

A_DAY = 500  # Customers in each session.
HEAD = ["Date", "In", "Begin", "Out"]
Row = list[Any]


def customers(count: int) -> Iterator[list[dt.datetime]]:
    """Arrival, start and end at one server, with a session each day."""
    rng = np.random.default_rng(1)
    for day in range(count // A_DAY):
        arrived = ended = dt.datetime(2020, 1, 1, 9) + dt.timedelta(days=day)
        for gap, service in rng.exponential([50, 35], (A_DAY, 2)).round().tolist():
            arrived += dt.timedelta(seconds=gap)
            started = max(arrived, ended)
            ended = started + dt.timedelta(seconds=service)
            yield [arrived, started, ended]


def table(count: int, write: Callable[[dt.datetime], Any]) -> Iterator[Row]:
    return ([f"{times[0]:%d/%m/%Y}", *map(write, times)] for times in customers(count))


def text_file(path: Path, rows: Iterator[Row]) -> Path:
    with open(path, "w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=";").writerows([HEAD, *rows])
    return path


def workbook(path: Path, rows: Iterator[Row]) -> Path:
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    cells = [HEAD, *([dt.datetime.strptime(day, "%d/%m/%Y"), *times] for day, *times in rows)]
    # Spreadsheets state a sheet's size. Without that, openpyxl reads the whole sheet once more to find it.
    sheet.calculate_dimension = lambda: f"A1:D{len(cells)}"
    for row in cells:
        sheet.append(row)
    book.save(path)
    return path


def frame(path: Path, rows: Iterator[Row]) -> pandas.DataFrame:
    return pandas.DataFrame(rows, columns=HEAD)


SHAPES: dict[str, tuple[Callable[[Path, Iterator[Row]], Any], Callable[[dt.datetime], Any]]] = {
    "CSV, 07.01.14 and a column of dates": (text_file, lambda t: f"{t:%H.%M.%S}"),
    "CSV, 3/2/2026 8:35:45 AM": (text_file, lambda t: f"{t.month}/{t.day}/{t:%Y %I:%M:%S %p}"),
    "DataFrame of timestamps": (frame, lambda t: t),
    "Workbook": (workbook, dt.datetime.time),
}


def seconds(shape: str, count: int, folder: Path) -> float:
    save, write = SHAPES[shape]
    source = save(folder / "log", table(count, write))
    began = time.perf_counter()
    log = qt.read_log(source)
    taken = time.perf_counter() - began
    assert (len(log), log.sessions) == (count, count // A_DAY)
    return taken


def openpyxl_alone(path: Path) -> None:
    for _ in openpyxl.load_workbook(path, read_only=True).worksheets[0].iter_rows(values_only=True):
        pass


def workbook_ratio(count: int, write: Callable[[dt.datetime], Any], folder: Path) -> str:
    """The two take turns on one file, and the best of three counts for each."""
    path = workbook(folder / "log.xlsx", table(count, write))
    taken: dict[Callable[[Path], Any], list[float]] = {qt.read_log: [], openpyxl_alone: []}
    for read in 3 * list(taken):
        began = time.process_time()
        read(path)
        taken[read].append(time.process_time() - began)
    ours, theirs = map(min, taken.values())
    return f"{ours:.2f} s, against {theirs:.2f} s for openpyxl alone: {ours / theirs:.2f} times as long"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--rows", type=int, default=100_000, choices=range(A_DAY, 100_001, A_DAY), metavar="N"
    )
    rows = parser.parse_args().rows
    warnings.simplefilter("ignore")
    print(f"| Shape | {rows:,} rows | {10 * rows:,} rows | Ratio |\n| --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        for shape in SHAPES:
            small, large = (seconds(shape, count, Path(folder)) for count in (rows, 10 * rows))
            print(f"| {shape} | {small:.2f} s | {large:.1f} s | {large / small:.1f} |", flush=True)
        for cells, write in {"times": dt.datetime.time, "dates and times": lambda t: t}.items():
            print(f"A workbook of {cells} takes {workbook_ratio(rows, write, Path(folder))}.", flush=True)


if __name__ == "__main__":
    main()
