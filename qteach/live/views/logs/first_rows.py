"""How a log was read: its first rows as marks along a line, so that a wrong column shows at a glance."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ....drawing.rounding import COARSE, round_up
from ....drawing.text import shown
from ....logs.counts import Counts
from ....logs.log import Log
from ....model.figures.digits import plain
from ....model.times.units import CLOCK_STEPS, SECONDS, length_in_words, on_the_clock
from ...controls import Spec

MOST_STEPS = 6  # Between ticks. More labels would not fit on a phone.
MOST_PERIODS = 24
KINDS = {
    "arrival": "arrives",
    "wait": "waits",
    "service": "is served",
    "length": "length of service, whenever it began",
    "left": "gives up",
    "unserved": "arrives, and gives up at some time",
}


class Mark(NamedTuple):
    kind: str
    begins: float
    ends: float


class Lane(NamedTuple):
    """`words` say what its marks show."""

    label: str
    words: str
    marks: list[Mark]


class Scale(NamedTuple):
    """It has a tick at each multiple of `step`."""

    low: float
    high: float
    step: float
    label: Callable[[float], str]
    name: str


def first_customers(log: Log) -> Spec:
    """Those of the first session, by the log's own clock."""
    customers, sessions = log._customers, log._found
    lanes = []
    for place, row in enumerate(customers.first_rows):
        if sessions.session[place] == 0:
            arrived = float(sessions.begins[0] + sessions.arrivals[place])
            wait = math.nan if customers.waits is None else float(customers.waits[place])
            service = float(customers.services[place])
            lanes.append(_customer(f"row {row}", arrived, wait, service, bool(customers.has_left[place])))
    marks = [mark for lane in lanes for mark in lane.marks]
    low, high = min(mark.begins for mark in marks), max(mark.ends for mark in marks)
    key = {kind: label for kind, label in KINDS.items() if any(mark.kind == kind for mark in marks)}
    least = (high - low) / MOST_STEPS
    if sessions.has_clock and 1 <= high - low <= SECONDS["d"]:
        step = next(step for step in CLOCK_STEPS if step >= least)

        def label(seconds: float) -> str:
            minute = on_the_clock(seconds - seconds % 60)
            return f"{minute}:{seconds % 60:02.0f}" if step < 60 else minute

        return _drawn("The first customers", lanes, key, Scale(low, high, step, label, "time of day"))
    unit = SECONDS[log.time_unit]
    step_of_unit = unit * round_up(least / unit or 1, COARSE)
    scale = Scale(
        low, high, step_of_unit, lambda seconds: plain(seconds / unit, 9), f"time ({log.time_unit})"
    )
    return _drawn("The first customers", lanes, key, scale)


def _customer(label: str, arrived: float, wait: float, service: float, has_left: bool) -> Lane:
    marks, words = [], []
    began = arrived if math.isnan(wait) else arrived + wait
    if wait > 0:
        marks.append(Mark("wait", arrived, began))
        words.append(f"waits {length_in_words(wait)}")
    if has_left:
        marks.append(Mark("unserved" if math.isnan(wait) else "left", began, began))
        words.append("gives up")
    elif math.isnan(service):
        words.append("is not timed")
    else:
        marks.append(Mark("length" if math.isnan(wait) else "service", began, began + service))
        words.append(f"is served for {length_in_words(service)}")
    if not has_left or wait > 0:
        marks.append(Mark("arrival", arrived, arrived))
    return Lane(label, ", then ".join(words), marks)


def first_periods(log: Counts) -> Spec:
    """The rate in each, as a bar."""
    unit, schedule = SECONDS[log.time_unit], log.schedule()

    def time(seconds: float) -> str:
        return on_the_clock(seconds) if log.has_clock else length_in_words(seconds)

    edges = log.edges[: MOST_PERIODS + 1].tolist()
    lanes = []
    for begins, ends in zip(edges, edges[1:], strict=False):
        rate = schedule.at(((begins + ends) / 2 - edges[0]) / unit)
        words = f"{shown(rate)} per {log.time_unit}"
        lanes.append(Lane(f"{time(begins)}–{time(ends)}: {shown(rate)}", words, [Mark("service", 0, rate)]))
    top = schedule.peak or 1
    scale = Scale(
        0,
        top,
        round_up(top / MOST_STEPS, COARSE),
        lambda rate: plain(rate, 6),
        f"arrivals per {log.time_unit}",
    )
    is_all = len(edges) == len(log.edges)
    return _drawn(
        "The arrival rate in " + ("each period" if is_all else "the first periods"), lanes, {}, scale
    )


def _drawn(title: str, lanes: Sequence[Lane], key: dict[str, str], scale: Scale) -> Spec:
    """What the widgets' logfile.js needs, with every place as a share of the width."""

    def share(value: float) -> float:
        return round((value - scale.low) / (scale.high - scale.low or 1), 5)

    steps = range(math.ceil(scale.low / scale.step), math.floor(scale.high / scale.step) + 1)
    return {
        "title": title,
        "axis": scale.name,
        "key": [{"kind": kind, "label": label} for kind, label in key.items()],
        "ticks": [{"at": share(n * scale.step), "label": scale.label(n * scale.step)} for n in steps],
        "rows": [
            {
                "label": lane.label,
                "words": lane.words,
                "marks": [
                    {"kind": kind, "from": share(low), "to": share(high)} for kind, low, high in lane.marks
                ],
            }
            for lane in lanes
        ],
    }
