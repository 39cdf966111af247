"""`Sketch`: a prediction, as a curve."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from operator import attrgetter
from typing import Any

from ...drawing import charts
from ...drawing.panels import as_json
from ...drawing.rounding import FINE, round_up
from ...drawing.text import argument_name
from ...experiments.simulate import make_plan, simulate
from ...model.figures.estimate import Estimate
from ...model.inputs.values import flag, number, one_of, words
from ...model.model import Model
from ...theory.predict import predict_a_point
from ...theory.solvers.models import by_formulas
from ..shared.assets import script, styles
from .card import PredictionCard, fingerprint

LABELS = {
    "W": "W, mean time in the system",
    "Wq": "Wq, mean wait",
    "L": "L, mean number in the system",
    "Lq": "Lq, mean number waiting",
    "blocking": "Share lost",
    "throughput": "Throughput",
}
THEORY_POINTS = 99
SIMULATED_POINTS = 10
REPLICATIONS = 5
MOST_DECADES = 6
# Customers times components in a whole sketch, for each engine: about a quarter of a second's work.
ARRAY_WORK = 1_500_000
EVENT_WORK = 150_000


class Sketch(PredictionCard):
    """Empty axes on which the student draws the curve that they expect. Theory and simulation follow.

    `build` makes the model for each `x`, which is (low, high) or a range of whole numbers. `figure` is a
    figure's name, or a function that picks one from a prediction and from a result alike. `context` is
    as for a `Question`.

    >>> sketch = Sketch("Draw W against ρ.", lambda rho: Model.single_queue(rho, mu=1), x=(0, 0.9))
    >>> round(sketch.theory[0.9], 6)
    10.0
    """

    _esm = script("questions/static/sketch/sketch.js")
    _css = styles("shared/static/card.css")

    def __init__(
        self,
        text: str,
        build: Callable[[Any], Model],
        *,
        x: tuple[float, float] | range,
        figure: str | Callable[[Any], Any] = "W",
        y: tuple[float, float] | None = None,
        log: bool = False,
        x_label: str = "",
        y_label: str = "",
        explain: str = "",
        context: str = "",
    ) -> None:
        self.text = words(text, "The task")
        self.explain = words(explain, "explain", needed=False)
        if not callable(build):
            raise ValueError(f"build is {build!r:.60}. Give a function that makes a model from a value of x.")
        log = flag(log, "log")
        name = "" if callable(figure) else one_of(figure, "figure", LABELS)
        self._build = build
        self._pick = figure if callable(figure) else attrgetter(figure)
        self._x = _checked_range(x) if isinstance(x, range) else _checked_ends(x, "x")

        places = _spread(self._x, THEORY_POINTS)
        models = [build(place) for place in places]
        if not isinstance(models[0], Model):
            raise ValueError(f"build gave {models[0]!r:.60}. It must give a Model.")
        predictions = [predict_a_point(model) for model in models]
        self.theory = {place: float(self._pick(p)) for place, p in zip(places, predictions, strict=True)}
        self._exact = not any(prediction.is_approximate for prediction in predictions)

        low, high = _fitted(list(self.theory.values()), log) if y is None else _checked_ends(y, "y")
        if log and low == 0:
            raise ValueError(f"y is {y!r}. A log axis must start above 0.")
        x_label = words(x_label, "x_label", needed=False) or argument_name(build)
        y_label = words(y_label, "y_label", needed=False) or _label(name, models[0])
        # An axis that stops just short of a round number, as ρ must of 1, would lose its last label.
        end = places[-1]
        if not isinstance(x, range) and round_up(end, FINE) - end < 0.06 * (end - places[0]):
            end = round_up(end, FINE)
        # Stored answers are named after these, so their keys, order and types must stay as they are.
        axes: dict[str, dict[str, Any]] = {
            "x": {
                "low": float(places[0]),
                "high": float(end),
                "label": x_label,
                "whole": isinstance(x, range),
            },
            "y": {
                "low": float(low),
                "high": float(high),
                "label": y_label,
                "log": log,
                "percent": name == "blocking",
            },
        }
        self.context = words(context, "context", needed=False)
        # The name goes by the formulas alone, so that a drawing is still found once a chain gives its curve.
        by_formula = [float(self._pick(by_formulas(model.checked()))) for model in models]
        named_axes = dict(axes)
        if y is None and any(0 < value < math.inf for value in by_formula):
            ends = map(float, _fitted(by_formula, log))
            named_axes["y"] = axes["y"] | dict(zip(("low", "high"), ends, strict=True))
        key = fingerprint(self.text, named_axes, [f"{value:.3g}" for value in by_formula])
        super().__init__(id=key, kind="sketch", text=self.text, context=self.context, axes=axes)

    def __repr__(self) -> str:
        axes = self._prompt["axes"]
        return f"Sketch: {self.text}\n  ({axes['y']['label'] or 'y'} against {axes['x']['label']})"

    @cached_property
    def simulation(self) -> dict[float, Estimate]:
        """Short runs at a few values of x, made when first asked for."""
        if isinstance(self._x, range):
            places = _spread(self._x, SIMULATED_POINTS)
        else:
            places = _spread(self._x, SIMULATED_POINTS + 1)[1:]
        return {place: self._pick(_short_runs(self._build(place))) for place in places}

    def _reply(self, request: dict[str, Any]) -> dict[str, Any]:
        if request.get("ask") != "curves":
            return {"explain": self.explain}
        points = as_json(charts.estimates(list(self.simulation), list(self.simulation.values())))
        return {
            "explain": self.explain,
            "theory": {
                "x": list(self.theory),
                "y": as_json(charts.finite(self.theory.values())),
                "exact": self._exact,
            },
            "simulation": {name: points[name] for name in ("x", "y", "low", "high", "hollow")},
        }


def _short_runs(model: Model) -> Any:
    work = ARRAY_WORK if make_plan(model, 1).arrays else EVENT_WORK
    customers = max(work // (SIMULATED_POINTS * REPLICATIONS * len(model.components)), 100)
    return simulate(model, customers, REPLICATIONS, seed=1, progress=False)


def _spread(x: tuple[float, float] | range, count: int) -> list[Any]:
    """Up to `count` evenly spaced values, with both ends."""
    if isinstance(x, range):
        return sorted({x[round(i * (len(x) - 1) / (count - 1))] for i in range(count)})
    return [float(f"{x[0] + (x[1] - x[0]) * i / (count - 1):.14g}") for i in range(count)]


def _checked_range(x: range) -> range:
    if len(x[:2]) < 2 or x.step < 0:
        raise ValueError(f"x is {x!r}. It must rise, through two values or more.")
    return x


def _checked_ends(ends: object, what: str) -> tuple[float, float]:
    if not isinstance(ends, Sequence) or len(ends) != 2:
        raise ValueError(f"{what} is {ends!r:.60}. Give the axis's two ends, such as (0, 1).")
    low, high = (number(end, f"An end of {what}") for end in ends)
    if low >= high:
        raise ValueError(f"{what} is {ends!r}. Its first end must be the lower.")
    return low, high


def _fitted(values: list[float], log: bool) -> tuple[float, float]:
    """Round ends for an axis that holds these values."""
    positive = [value for value in values if 0 < value < math.inf]
    if not positive:
        raise ValueError("Theory gives no value above 0 here to fit the axis to. Give y=(low, high).")
    if not log:
        return 0, round_up(max(positive), FINE)
    top = math.ceil(math.log10(max(positive)) - 1e-9)
    bottom = min(math.floor(math.log10(min(positive))), top - 1)
    return 10.0 ** max(bottom, top - MOST_DECADES), 10.0**top


def _label(figure: str, model: Model) -> str:
    unit = model.time_unit
    return LABELS.get(figure, "") + (f" ({unit})" if unit and figure in ("W", "Wq") else "")
