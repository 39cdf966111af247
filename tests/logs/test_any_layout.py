"""One simulated log, written in many layouts, gives its own figures or a refusal, and never others."""

import random
from collections import Counter
from dataclasses import dataclass

import pytest

# None stands for a name that says nothing.
NAMES = {
    "arrived": ["Arrival", "Joined the queue", "Ankunft", "Hora de llegada", "time_in", None],
    "started": ["Service start", "Called", "Beginn", "Inicio", "Time served", None],
    "ended": ["Service end", "Departure", "Ende", "Salida", "Time served", None],
    "service": ["Service", "Duration", "Dauer", "Tiempo de servicio", None],
    "wait": ["Wait", "Time in queue", "Wartezeit", "Espera"],
    "gap": ["Interarrival", "Time since last arrival", "Zwischenankunftszeit"],
    "stay": ["Time in system", "Total time"],
    "id": ["ID", "No.", "Customer", "Ticket", None],
    "items": ["Items", "Group size", None],
    "server": ["Till", "Agent", None],
    "stamp": ["Timestamp", "Zeitstempel"],
}
NONSENSE = ["Kapı", "Sıra", "Aika", "Jono", "Muda", "Foleni", "Oriau", "Ciw", "Rinda", "Laiks", "Eile"]
SERVICES = [["started", "ended"], ["service"], ["started", "service"], ["ended", "service"]]
SERVICES += [["started", "ended", "service"], ["wait", "service"], ["started", "ended", "wait", "stay"]]
DAYS = ["a column of dates", "sub-headings", "repeated headers", "side by side", "sheets"]
WEEKDAYS = [
    ["Monday", "Tuesday", "Friday"],
    ["Day 1", "Day 2", "Day 3"],
    ["2.3.2026", "3.3.2026", "6.3.2026"],
]


@dataclass
class Visit:
    number: int
    arrived: int
    gap: int | None
    started: int | None = None
    ended: int | None = None
    server: int | None = None


def simulated(rng):
    """Days of visits, in seconds. It shares no code with the package."""
    servers, load = rng.choice([1, 1, 2, 3]), rng.uniform(0.5, 1.1)
    patience, count = rng.choice([None, None, 120]), rng.choice([15, 30, 60])
    opening, days, number = 3600 * rng.choice([8, 9, 11.5, 14]), [], 0
    for _ in range(rng.choice([1, 1, 2, 3])):
        now, free, day = int(opening) + rng.randrange(120), [0] * servers, []
        for place in range(count):
            gap = 1 + int(rng.expovariate(1 / 60)) if place else None
            now += gap or 0
            number += 1
            day.append(visit := Visit(number, now, gap))
            server = free.index(min(free))
            wait = max(free[server] - now, 0)
            if patience is None or place == count - 1 or wait <= rng.expovariate(1 / patience):
                visit.started, visit.server = now + wait, server + 1
                visit.ended = free[server] = now + wait + 5 + int(rng.gammavariate(2, 28 * load * servers))
        days.append(day)
    return days


def figures(days):
    everyone = [visit for day in days for visit in day]
    served = [visit for visit in everyone if visit.started is not None]
    return {
        "len": len(everyone),
        "sessions": len(days),
        "lam": 60 * (len(everyone) - len(days)) / sum(visit.gap or 0 for visit in everyone),
        "mu": 60 * len(served) / sum(visit.ended - visit.started for visit in served),
        "abandonment": 1 - len(served) / len(everyone),
        "Wq": sum(visit.started - visit.arrived for visit in served) / len(served) / 60,
    }


class Layout:
    """The habits of one person who keeps a log."""

    def __init__(self, rng, days):
        self.rng, self.days = rng, days
        self.clock = rng.choice(["24 hours", "24 hours", "AM and PM", "dots", "seconds"])
        self.length = rng.choice(["s", "min", "h:mm:ss"])
        self.none = rng.choice(["", "-", "zero", "left"])
        self.by_day = rng.choice(DAYS) if len(days) > 1 else "one day"
        self.kind = rng.choice(["customers"] * 6 + ["gaps", "events"])
        self.roles = ["arrived", *rng.choice(SERVICES)]
        if self.kind == "gaps":
            self.roles = ["gap", "service"]
        extras = ["id", "items", "server", "stamp"] + ["gap"] * (self.kind == "customers")
        self.roles += rng.sample(extras, rng.randrange(4))
        rng.shuffle(self.roles)
        self.is_shuffled = self.kind != "gaps" and rng.random() < 0.4
        self.id_step = rng.choice([1, 4])
        self.names = {}
        for role, nonsense in zip(self.roles, rng.sample(NONSENSE, len(NONSENSE)), strict=False):
            name = rng.choice(NAMES[role])
            self.names[role] = nonsense if name is None or name in self.names.values() else name

    def moment(self, seconds):
        if seconds is None:
            return {"zero": "0" if self.clock == "seconds" else "0:00:00"}.get(self.none, self.none)
        hour, rest = seconds // 3600, f"{seconds // 60 % 60:02}:{seconds % 60:02}"
        return {
            "24 hours": f"{hour}:{rest}",
            "AM and PM": f"{(hour - 1) % 12 + 1}:{rest} {'AM' if hour < 12 else 'PM'}",
            "dots": f"{hour:02}:{rest}".replace(":", "."),
            "seconds": str(seconds),
        }[self.clock]

    def lasting(self, seconds):
        if seconds is None:
            return {"zero": "0:00:00" if self.length == "h:mm:ss" else "0"}.get(self.none, self.none)
        clock = f"{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}"
        return {"s": str(seconds), "min": f"{seconds / 60:.10f}", "h:mm:ss": clock}[self.length]

    def heading(self, role):
        if role in ("arrived", "started", "ended") and self.clock == "seconds":
            return f"{self.names[role]} (s)"
        if role in ("service", "wait", "gap", "stay") and self.length != "h:mm:ss":
            return f"{self.names[role]} ({self.length})"
        return self.names[role]

    def cell(self, visit, role):
        def since(earlier, later):
            return self.lasting(None if later is None else later - earlier)

        sent = (visit.ended or visit.arrived) + self.rng.randrange(5, 40)
        return {
            "arrived": self.moment(visit.arrived),
            "started": self.moment(visit.started),
            "ended": self.moment(visit.ended),
            "service": since(visit.started, visit.ended),
            "wait": since(visit.arrived, visit.started),
            "stay": since(visit.arrived, visit.ended),
            "gap": "" if visit.gap is None else self.lasting(visit.gap),
            "id": str(self.id_step * visit.number + self.rng.randrange(self.id_step)),
            "items": str(self.rng.randint(1, 30)),
            "server": str(visit.server or ""),
            "stamp": f"2026-03-02 {sent // 3600:02}:{sent // 60 % 60:02}:{sent % 60:02}",
        }[role]

    def tables(self):
        """The header, and each day's rows."""
        if self.kind == "events":
            events = {role: self.rng.choice(NAMES[role][:4]) for role in ("arrived", "started", "ended")}
            head = ["Who", "What", "When (s)" if self.clock == "seconds" else "When"]
            days = [
                [
                    [f"c{visit.number}", name, self.cell(visit, role)]
                    for visit in day
                    for role, name in events.items()
                    if getattr(visit, role) is not None
                ]
                for day in self.days
            ]
        else:
            head = list(map(self.heading, self.roles))
            days = [[[self.cell(visit, role) for role in self.roles] for visit in day] for day in self.days]
        for rows in days if self.is_shuffled else ():
            self.rng.shuffle(rows)
        return head, days

    def sheets(self):
        head, days = self.tables()
        named = dict(zip(self.rng.choice(WEEKDAYS), days, strict=False))
        if self.by_day == "sheets":
            return {
                name: [[*head, "", "rain"][: self.rng.choice([len(head), 99])], *named[name]]
                for name in named
            }
        if self.by_day == "a column of dates":
            rows = [[*row, f"2026-03-1{number}"] for number, day in enumerate(days) for row in day]
            rows = [[*head, "Date"], *(self.rng.sample(rows, len(rows)) if self.is_shuffled else rows)]
        elif self.by_day == "sub-headings":
            rows = [head, *(row for name, day in named.items() for row in [[name], *day])]
        elif self.by_day == "side by side":
            columns = [[[name, *[""] * (len(head) - 1)], head, *day] for name, day in named.items()]
            columns = [own + [[""] * len(head)] * (max(map(len, columns)) - len(own)) for own in columns]
            rows = [[cell for own in row for cell in [*own, ""]] for row in zip(*columns, strict=True)]
        else:
            rows = [row for day in days for row in [head, *day]]
        return {"Log": rows}


@pytest.fixture(scope="module")
def outcome(csv_file, workbook, read):
    """`outcome(seed)` is the layout, and whether it was read. It checks the figures if so."""

    def of(seed):
        rng = random.Random(seed)
        days = simulated(rng)
        layout = Layout(rng, days)
        sheets = layout.sheets()
        file = csv_file(sheets["Log"], rng.choice(",;\t")) if len(sheets) == 1 else workbook(**sheets)
        try:
            log = read(file, sheet=True)
        except ValueError as error:
            assert any(words in str(error) for words in ("Give ", "no arrivals")), (seed, error)
            return layout, False
        expected = figures(days)
        found = {name: len(log) if name == "len" else getattr(log, name) for name in expected}
        if log.waits is None:
            del expected["Wq"], found["Wq"]
        assert found == pytest.approx(expected, abs=1e-6), (seed, layout.names, log.notes)
        return layout, True

    return of


@pytest.mark.parametrize("seeds", [range(80), pytest.param(range(80, 5000), marks=pytest.mark.slow)], ids=len)
def test_a_log_in_any_layout_gives_its_own_figures_or_a_refusal(outcome, seeds):
    tried, was_read = Counter(), Counter()
    for layout, is_read in map(outcome, seeds):
        traits = [layout.kind, layout.by_day, layout.clock, layout.length, layout.none, layout.is_shuffled]
        tried.update(traits)
        was_read.update(traits * is_read)
    # To refuse everything would be no way to pass.
    assert all(was_read[trait] > 0.6 * count for trait, count in tried.items()), (tried, was_read)
