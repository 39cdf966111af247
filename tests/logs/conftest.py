"""Made-up logs, whose waits come from a recursion that shares no code with the package."""

import datetime as dt
import io
import random
import warnings
from dataclasses import dataclass

import openpyxl
import pytest

import qteach as qt


@dataclass
class Customer:
    arrived: dt.datetime
    started: dt.datetime
    ended: dt.datetime
    server: int
    session: int

    @property
    def seconds(self):
        return round((self.ended - self.started).total_seconds())


def served(arrivals, services, servers, K=None):
    """First come, first served. For each who is let in: arrival, start, end and server."""
    free, done = [arrivals[0]] * servers, []
    for arrival, service in zip(arrivals, services, strict=True):
        if K is not None and sum(end > arrival for _, _, end, _ in done) >= K:
            continue
        server = min(range(servers), key=free.__getitem__)
        start = max(arrival, free[server])
        free[server] = start + service
        done.append((arrival, start, free[server], server))
    return done


class Truth:
    """A session from each of `openings`, in multiples of `step` seconds, with no two arrivals alike."""

    def __init__(self, openings=("2026-03-02 09:00",), servers=1, count=60, step=1, seed=1):
        rng = random.Random(seed)
        self.servers, self.customers, self.sessions = servers, [], []
        for number, opening in enumerate(openings):
            arrivals = [0]
            for _ in range(count - 1):
                arrivals.append(arrivals[-1] + step * (1 + int(rng.expovariate(1 / (90 + step) * step))))
            services = [step * (1 + int(rng.gammavariate(3, 25 * servers) / step)) for _ in arrivals]
            self.sessions.append((arrivals, services))
            for *times, server in served(arrivals, services, servers):
                moments = [dt.datetime.fromisoformat(opening) + dt.timedelta(seconds=time) for time in times]
                self.customers.append(Customer(*moments, server + 1, number))

    def figures(self, servers=None, K=None, speed=1):
        """Wq in minutes, the share lost, and the utilisation."""
        servers = servers or self.servers
        days = [served(times, [s / speed for s in services], servers, K) for times, services in self.sessions]
        done = [visit for day in days for visit in day]
        waited = sum(start - arrival for arrival, start, _, _ in done)
        busy = sum(end - start for _, start, end, _ in done)
        watched = sum(max(end for _, _, end, _ in day) for day in days)
        return waited / 60 / len(done), 1 - len(done) / len(self.customers), busy / servers / watched

    def check(self, log):
        """It is this log, customer for customer."""
        Wq, _, utilisation = self.figures()
        replay = qt.simulate(log.model(self.servers))
        assert (len(log), log.sessions) == (len(self.customers), len(self.sessions))
        assert replay.Wq.mean == pytest.approx(Wq) and Wq > 0.1
        assert replay["queue"].utilisation.mean == pytest.approx(utilisation)
        gaps = sum(len(times) - 1 for times, _ in self.sessions)
        assert log.lam == pytest.approx(60 * gaps / sum(times[-1] for times, _ in self.sessions))
        if log.waits is not None:
            assert (log.Wq, log.servers) == (pytest.approx(Wq), self.servers)

    def rows(self, cells):
        return [cells(one) for one in self.customers]

    def times(self, write=lambda moment: f"{moment:%H:%M:%S}", before=lambda one: ()):
        """Rows of three times, after any other cells."""
        return self.rows(lambda one: [*before(one), *map(write, (one.arrived, one.started, one.ended))])


@pytest.fixture(scope="session")
def truth():
    """`truth(openings, servers)` is a `Truth`."""
    return Truth


@pytest.fixture(scope="session")
def csv_file():
    """`csv_file(rows, separator, encoding)` is an open file. A row may be a line of text."""

    def write(rows, separator=",", encoding="utf-8"):
        lines = [row if isinstance(row, str) else separator.join(map(str, row)) for row in rows]
        return io.BytesIO("\r\n".join([*lines, ""]).encode(encoding))

    return write


@pytest.fixture(scope="session")
def workbook():
    """`workbook(Monday=rows, ...)` is an open .xlsx file."""

    def write(**sheets):
        book, file = openpyxl.Workbook(), io.BytesIO()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(file)
        file.seek(0)
        return file

    return write


@pytest.fixture(scope="session")
def read():
    """`read_log` from the start of the file. It checks that the notes, and nothing else, were warned of."""

    def read_log(source, **options):
        if hasattr(source, "seek"):
            source.seek(0)
        with warnings.catch_warnings(record=True) as told:
            warnings.simplefilter("always")
            log = qt.read_log(source, **options)
        assert [str(one.message) for one in told] == [f"read_log: {' '.join(log.notes)}"][: len(log.notes)]
        return log

    return read_log
