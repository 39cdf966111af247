"""How busy each server is, and which station is the bottleneck."""

import math
from typing import NamedTuple

from ...live.lab import LiveLab
from ...model.figures.metrics import Metric
from ...model.kinds import Queue

TIE = 1e-6  # Exact figures may differ by this much and be equal.


class Load(NamedTuple):
    share: float
    words: str
    is_bottleneck: bool


class _Busy(NamedTuple):
    """Theory's figure has no width."""

    low: float
    mean: float
    high: float
    is_exact: bool


def loads(lab: LiveLab) -> dict[str, Load]:
    """By server: from theory where that is exact and shown, and else from long runs that can be believed."""
    run = lab.runs[0]
    stations = {queue.name: _busy(lab, queue.name) for queue in run.model.of(Queue)}
    bottlenecks = _bottlenecks(stations)
    found = {}
    for queue in stations:
        for server in run.model.links[queue]:
            if _is_overloaded(lab, queue):
                found[server] = Load(1, "overloaded", queue in bottlenecks)
            elif busy := _busy(lab, server):
                words = f"{'' if busy.is_exact else '≈ '}{_percent(busy.mean)} % busy"
                found[server] = Load(round(min(busy.mean, 1), 3), words, queue in bottlenecks)
    return found


def _is_overloaded(lab: LiveLab, queue: str) -> bool:
    theory = lab.runs[0].theory[queue]
    return not lab.settings["hide_theory"] and not theory.stable and theory.utilisation > 1 - TIE


def _percent(share: float) -> str:
    """One that is nearly always busy must not look as if it always were."""
    return "> 99" if 0.995 <= share < 1 - TIE else f"{100 * share:.0f}"


def _busy(lab: LiveLab, name: str) -> _Busy | None:
    run = lab.runs[0]
    figure = Metric("utilisation", name)
    value = figure.of(run.theory)
    if not lab.settings["hide_theory"] and figure.part(run.theory).exact and math.isfinite(value):
        return _Busy(value, value, value, is_exact=True)
    result = lab.long_runs(run).result
    estimate = None if result is None else figure.of(result)
    if estimate is None or not estimate.reliable:
        return None
    return _Busy(estimate.low, estimate.mean, estimate.high, is_exact=False)


def _bottlenecks(stations: dict[str, _Busy | None]) -> list[str]:
    """The busiest, if it is surely so. Exact figures that tie share the title, unless all do."""
    known = {name: busy for name, busy in stations.items() if busy is not None}
    if len(known) < max(len(stations), 2):
        return []
    surely = max(busy.low for busy in known.values())
    busiest = [name for name, busy in known.items() if not busy.high < surely - TIE]
    is_sure = len(busiest) == 1 or all(known[name].is_exact for name in busiest)
    return busiest if is_sure and len(busiest) < len(known) else []
