"""`Sweep.plot`. It lives here because it draws theory, which experiments may not see."""

import math
from contextlib import suppress
from numbers import Real
from typing import TYPE_CHECKING

import numpy as np

from ...experiments.estimators import estimators
from ...experiments.results import Sweep
from ...model.figures.metrics import OF_WAITS, Metric, by_name, served_within, wait_percentile
from ...model.inputs.values import number, one_of
from ...model.model import Model
from ...model.networks.network import Network
from ...model.structure.classes import class_names
from ...theory.predict import predict_a_point
from ...theory.prediction import Prediction
from .. import charts
from ..charts import Axis, Chart, Series
from ..plots import Size, fitted
from ..scales import written
from ..text import argument_name

if TYPE_CHECKING:
    from matplotlib.axes import Axes

BETWEEN = 101  # Places at which theory's line is worked out.
BETWEEN_DAYS = 21  # Each of these follows a chain through the whole day.


def plot(sweep: Sweep, figure: str = "W", ax: "Axes | None" = None, *, at: float | None = None) -> "Axes":
    """A figure against the swept values: points, their intervals and theory.

    A component's figure has a name such as "server.utilisation". Without `ax`, pyplot makes a new figure.
    "service_level" needs its time as `at`, and "wait_percentile" its percent.
    """
    from matplotlib.axes import Axes

    from .axes import draw_series, literal, swatch

    if ax is not None and not isinstance(ax, Axes):
        raise ValueError(f"ax is {ax!r:.60}. Give one of matplotlib's Axes, or leave it out.")
    chart = _chart(sweep, figure, at)
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.figure(layout="constrained").add_subplot()
    drawn = fitted(chart, Size(640))
    draw_series(ax, drawn)
    ax.set(xlabel=literal(chart.x.label), ylabel=literal(chart.y.label))
    if chart.x.names:
        ax.set_xticks(drawn.x.ticks, [literal(name) for name in chart.x.names])
        ax.set_xlim(-0.5, len(chart.x.names) - 0.5)
    elif chart.x.whole:
        ax.locator_params("x", integer=True)
    if chart.y.percent:
        ax.yaxis.set_major_formatter(lambda value, _: written(chart.y, value))
    ax.legend(handles=[swatch(entry, drawn) for entry in drawn.legend])
    return ax


def _chart(sweep: Sweep, figure: str, at: float | None) -> Chart:
    if not sweep.values:
        raise ValueError("The sweep has no values, so there is nothing to plot.")
    metric = _metric(sweep, figure, at)
    across = "value" if sweep.build is None else argument_name(sweep.build)
    if all(isinstance(v, Real) and not isinstance(v, bool) and math.isfinite(v) for v in sweep.values):
        xs = [float(value) for value in sweep.values]
        x = Axis(across, whole=all(value.is_integer() for value in xs))
    else:
        xs = list(map(float, range(len(sweep))))
        x = Axis(across, -0.5, len(xs) - 0.5, names=tuple(f"{value!s:.40}" for value in sweep.values))
    drawn = [charts.estimates(xs, [metric.of(result) for result in sweep])]
    theory = _theory(sweep, metric, xs, numeric=not x.names)
    if len(theory.heights):
        drawn.append(theory)
    return Chart("", x, Axis(metric.label(sweep.systems[0].time_unit), percent=metric.percent), drawn)


def _metric(sweep: Sweep, figure: str, at: float | None) -> Metric:
    first = sweep.systems[0]
    if figure == "service_level":
        return served_within(number(at, "at, the longest wait that is in time,"), first.time_unit)
    if figure == "wait_percentile":
        return wait_percentile(number(at, "at, the percentile,", most=100))
    if at is not None:
        raise ValueError(f"at is {at!r}, but only {' and '.join(OF_WAITS)} take one. Leave it out.")
    classes = class_names(first)
    metrics = by_name([estimators(system) for system in sweep.systems], classes)
    return metrics[one_of(figure, "The figure", [*metrics, *OF_WAITS])]


def _theory(sweep: Sweep, metric: Metric, xs: list[float], numeric: bool) -> Series:
    """A line if we can tell what lies between the values. Straight joins would be a wrong curve."""
    systems = dict(zip(xs, sweep.systems, strict=True))
    between = _between(sweep) if numeric else None
    places = sorted(((between or {}) | systems).items())
    predictions = {x: predict_a_point(system, sweep.horizon) for x, system in places}
    values = {x: _value(metric, prediction) for x, prediction in predictions.items()}
    exact = not any(metric.part(predictions[x]).is_approximate for x, y in values.items() if math.isfinite(y))
    if between is None:
        label = charts.theory_label(exact)
        return charts.series(label, charts.THEORY, values, values.values(), "points", dashed=not exact)
    # Near a pole the line would dwarf the points.
    top = 1.5 * max((values[x] for x in xs if math.isfinite(values[x])), default=math.inf)
    is_pole = math.inf in values.values()
    return charts.theory_line(values, [None if is_pole and y > top else y for y in values.values()], exact)


def _value(metric: Metric, prediction: Prediction) -> float:
    try:
        return float(metric.of(prediction))
    except (KeyError, AttributeError):  # The component or the figure is not there between the values.
        return math.nan


def _between(sweep: Sweep) -> dict[float, Model | Network] | None:
    """The systems between the swept values, or None if the function no longer makes the same systems."""
    build = sweep.build
    low = min(sweep.values)
    high = max(sweep.values)
    if build is None or low == high:
        return None

    def built(x: object) -> Model | Network | None:
        with suppress(Exception):  # It was not written for this value: 2.5 servers, say.
            return build(x).checked()
        return None

    for value, system in zip(sweep.values, sweep.systems, strict=True):
        if (again := built(value)) is None or again.key() != system.key():
            return None
    places = np.linspace(float(low), float(high), BETWEEN if sweep.horizon is None else BETWEEN_DAYS).tolist()
    wholes = {round(x) for x in places if low <= round(x) <= high}
    return {float(x): made for x in [*places, *wholes] if (made := built(x)) is not None}
