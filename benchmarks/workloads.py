"""The five workloads of speed.py, as plain numbers that every simulator can read."""

from dataclasses import dataclass

import qteach as qt


@dataclass(frozen=True)
class Station:
    mu: float
    c: int = 1
    K: int | None = None
    onward: tuple[float, ...] = ()  # The chance of going next to each station. The rest leave.


@dataclass(frozen=True)
class Workload:
    name: str
    lam: float
    stations: tuple[Station, ...]
    entry: tuple[float, ...] = (1.0,)  # The chance of going first to each station.

    def model(self) -> qt.Model:
        model = qt.Model()
        model.generator("arrivals", rate=self.lam)
        for i, station in enumerate(self.stations):
            model.queue(f"queue {i}", None if station.K is None else station.K - station.c)
            model.server(f"server {i}", rate=station.mu, count=station.c)
            model.connect(f"queue {i}", f"server {i}")
        _route(model, "arrivals", self.entry)
        for i, station in enumerate(self.stations):
            _route(model, f"server {i}", station.onward)
        return model


def _route(model: qt.Model, source: str, chances: tuple[float, ...]) -> None:
    targets = {f"queue {i}": chance for i, chance in enumerate(chances) if chance}
    if list(targets.values()) == [1]:
        model.connect(source, *targets)
    elif targets:
        router = f"after {source}"
        model.router(router, "weighted")
        model.connect(source, router)
        if sum(chances) < 1 - 1e-9:
            model.sink(f"done at {source}")
            targets[f"done at {source}"] = 1 - sum(chances)
        for target, chance in targets.items():
            model.connect(router, target, weight=chance)


WORKLOADS = (
    Workload("M/M/1", 0.9, (Station(1),)),
    Workload("M/M/1/10", 0.95, (Station(1, K=10),)),
    Workload("Router", 5.4, (Station(3, K=10), Station(2, K=10), Station(1, K=10)), (1 / 2, 1 / 3, 1 / 6)),
    Workload("M/M/5", 4.5, (Station(1, c=5),)),
    Workload(
        "Feedback",
        1,
        (Station(2, onward=(0, 1, 0)), Station(1.8, onward=(0, 0, 1)), Station(2.5, onward=(0.3, 0, 0))),
        (1, 0, 0),
    ),
)
