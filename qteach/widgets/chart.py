"""Charts as plain data, which static/chart.js draws."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

from ..model.estimate import Estimate

Spec = dict[str, Any]
THEORY, SIMULATION, GUIDE = "theory", "simulation", "guide"  # A series has one of these roles, or a hue 0-6.


def finite(values: Iterable[Any]) -> list[float | None]:
    """JSON has no nan or inf. A gap in the line stands for either."""
    return [float(v) if v is not None and -math.inf < v < math.inf else None for v in values]


def axis(label: str, low: float | None = None, high: float | None = None, **options: Any) -> Spec:
    """An end left as None fits the data. Options: log, whole, percent, and names for the places 0, 1, ..."""
    return dict(zip(("low", "high"), finite([low, high]), strict=True), label=label, **options)


def series(
    label: str, role: str | int, x: Iterable[Any], y: Iterable[Any], shape: str = "line", **options: Any
) -> Spec:
    """`shape` is line, steps, bars, points, or band (between low= and high=). Options: dashed, faint."""
    limits: Spec = {end: finite(options.pop(end)) for end in ("low", "high") if end in options}
    return {"label": label, "role": role, "shape": shape, "x": finite(x), "y": finite(y), **limits, **options}


def theory_line(x: Iterable[Any], y: Iterable[Any], exact: bool = True, name: str = "theory") -> Spec:
    return series(name if exact else f"{name} (approximate)", THEORY, x, y, dashed=not exact)


def estimates(x: Sequence[float], found: Sequence[Estimate | None], label: str = "simulated, 95 %") -> Spec:
    """Points with intervals: hollow if unreliable, and an arrow down from an upper bound."""
    known = [(at, e) for at, e in zip(x, found, strict=True) if e is not None and not math.isnan(e.mean)]
    return series(
        label,
        SIMULATION,
        [at for at, _ in known],
        [None if e.is_bound else e.mean for _, e in known],
        "points",
        low=[e.low for _, e in known],
        high=[e.high for _, e in known],
        hollow=[not e.reliable for _, e in known],
    )


def mark(x: float, y: float | None = None, label: str = "", role: str = GUIDE, line: bool = True) -> Spec:
    """An upright line at x, and a ring at y on it."""
    return dict(zip("xy", finite([x, y]), strict=True), label=label, role=role, line=line)


def chart(
    title: str, x: Spec, y: Spec, drawn: Iterable[Spec], marks: Iterable[Spec] = (), note: str = ""
) -> Spec:
    return {
        "kind": "chart",
        "title": title,
        "x": x,
        "y": y,
        "series": list(drawn),
        "marks": list(marks),
        "note": note,
    }


def table(
    title: str, head: Sequence[str], rows: Iterable[Sequence[Any]], note: str = "", **more: Any
) -> Spec:
    """A cell is text, or {"text": ..., "doubt": why it is not to be trusted}."""
    return {"kind": "table", "title": title, "head": list(head), "rows": list(rows), "note": note, **more}


def highest(drawn: Iterable[Spec]) -> float:
    return max((y for one in drawn for y in one["y"] if y is not None), default=0.0)
