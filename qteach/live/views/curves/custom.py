"""`Curve`: a teacher's own function of the figures and the settings, as a view."""

import inspect
import math
from collections.abc import Callable, Mapping
from functools import partial
from numbers import Real
from typing import Any

import numpy as np

from ....experiments.derived import Derived
from ....model.figures.estimate import Estimate
from ....model.figures.metrics import Metric
from ....model.figures.reading import Reading
from ....model.inputs.values import one_of, refusal
from ....theory.prediction import Prediction
from ...controls import Settings, Slider
from ...refining import Study
from .curve import CurveView
from .parameter import along
from .quantity import Predicted

EXAMPLE = "lambda figures, settings: 50 * figures.L"


class Curve:
    """A chart of `function(figures, settings)` against one slider, for a lab's `views`.

    `figures` holds floats: theory's for the line, and each run's for the points and their intervals.
    `settings` maps each control's name to its value. `label` names the y axis and the view.

    >>> from qteach import MM1Lab
    >>> cost = Curve(lambda figures, settings: settings["mu"] + 5 * figures.L, against="mu", label="cost")
    >>> list(MM1Lab(views=["trace", cost]).figures)
    ['trace', 'cost']
    """

    def __init__(
        self, function: Callable[[Any, Settings], float], against: str, label: str = "value"
    ) -> None:
        try:
            inspect.signature(function).bind("figures", "settings")
        except (TypeError, ValueError):
            raise ValueError(f"Curve needs a function of two arguments, such as {EXAMPLE}.") from None
        if not isinstance(label, str) or not label.strip():
            raise ValueError(f"label is {label!r:.60}. It must be some text.")
        self.function = function
        self.against = against
        self.label = label.strip()

    def __repr__(self) -> str:
        return f"<Curve: {self.label} against {self.against}>"


class _Named(dict[str, Any]):
    """The settings, with a helpful error for a wrong name."""

    def __missing__(self, name: str) -> Any:
        raise LookupError(refusal(name, "The setting", self))


class Computed:
    """A curve's function as a `Quantity`."""

    percent = False

    def __init__(self, curve: Curve) -> None:
        self.title = curve.label
        self._function = curve.function

    def label(self, time_unit: str) -> str:
        return self.title

    def value(self, figures: Reading, settings: Settings) -> float:
        """nan for arithmetic that has no answer. Any other slip in the function raises ValueError."""
        try:
            value = self._function(figures, _Named(settings))
        except ArithmeticError:
            return math.nan
        except Exception as error:
            raise ValueError(f"The curve {self.title!r} failed. {type(error).__name__}: {error}") from error
        if not isinstance(value, Real | np.bool_):
            raise ValueError(f"The curve {self.title!r} gave {value!r:.60}. It must give a number.")
        return float(value)

    def predicted(self, theory: Prediction, settings: Settings) -> Predicted:
        read: dict[Metric, float] = {}
        try:
            value = self.value(Reading(theory, lambda one: read.setdefault(one, one.of(theory))), settings)
        except ValueError as failure:
            return Predicted(math.nan, False, str(failure), frozenset(read))
        for metric, figure in read.items():
            if math.isnan(figure):  # A comparison or a `max` would turn what is unknown into a number.
                return Predicted(math.nan, False, metric.part(theory).note, frozenset(read))
        exact = not any(metric.part(theory).is_approximate for metric in read)
        return Predicted(value, exact, "Where the curve is missing, it has no value.", frozenset(read))

    def estimate(self, study: Study, settings: Settings) -> Estimate | None:
        if study.result is None:
            return None
        derived = Derived(study.result, partial(self._value_or_nan, settings=settings))
        study.watched.update(derived.read)
        return derived.estimate

    def _value_or_nan(self, figures: Reading, settings: Settings) -> float:
        try:
            return self.value(figures, settings)
        except ValueError:
            return math.nan


class CustomCurve(CurveView):
    """The view of a `Curve`. `sliders` are those that it may be drawn against."""

    quantity: Computed

    def __init__(self, curve: Curve, sliders: Mapping[str, Slider]) -> None:
        name = one_of(curve.against, f"What the curve {curve.label!r} is against", sliders)
        super().__init__(Computed(curve), along(name, sliders[name]))

    def check(self, theory: Prediction, settings: Settings) -> None:
        """Raise a slip in the function now, in the teacher's cell. Later it can only be a note."""
        self.quantity.value(Reading(theory, lambda metric: metric.of(theory)), settings)
