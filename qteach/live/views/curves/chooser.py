"""A curve whose figure and parameter the student chooses."""

from collections.abc import Mapping, Sequence

from ....drawing.text import capital
from ....experiments.estimators import estimators
from ....model.figures.metrics import OF_WAITS, Metric, by_name
from ....model.kinds import Queue, Router
from ....model.model import Model
from ....model.structure.classes import class_names
from ...controls import Choice, Slider, Switch
from ..distributions.waits import of_waits, percent_control, target_control
from .curve import CurveView
from .parameter import along
from .quantity import MeasuredFigure


class ChosenCurve(CurveView):
    """It offers the figures that all of `models` have, and with `whole_only` just the whole system's."""

    def __init__(
        self, models: Sequence[Model], sliders: Mapping[str, Slider], whole_only: bool = False
    ) -> None:
        parts = {part.name for part in [*models[0].of(Queue), *models[0].of(Router)]}
        if whole_only:
            parts = set()
        one_station = len(parts) == 1 and len(models[0].of(Queue)) == 1
        classes = [] if whole_only else class_names(models[0])
        self.figures = {
            name: metric
            for name, metric in by_name([estimators(model) for model in models], classes).items()
            if metric.owner in (None, *classes)
            or (metric.owner in parts and (not one_station or metric.name == "utilisation"))
        }
        if not any(queue.patience for model in models for queue in model.of(Queue)) and not whole_only:
            self.figures = {name: one for name, one in self.figures.items() if one.name != "abandonment"}
        self.figures |= {name: Metric(name) for name in OF_WAITS}
        self.parameters = {name: along(name, slider) for name, slider in sliders.items()}
        first = next(iter(sliders))
        self.controls = {
            "plot": Choice("Plot", "W", {key: f.title for key, f in self.figures.items()}, place="curve"),
            "against": Choice(
                "against",
                first,
                {name: slider.title({}).split(" (")[0] for name, slider in sliders.items()},
                place="curve",
            ),
            "log_scale": Switch("Log", False, place="curve"),
            **target_control(models[0], place="curve", shown=lambda s: s["plot"] == "service_level"),
            **percent_control(place="curve", shown=lambda s: s["plot"] == "wait_percentile"),
        }
        super().__init__(MeasuredFigure(self.figures["W"]), self.parameters[first], log="log_scale")

    def prepare(self) -> None:
        name = self.lab.settings["plot"]
        metric = of_waits(name, self.lab.settings, self.unit) if name in OF_WAITS else self.figures[name]
        self.quantity = MeasuredFigure(metric)
        self.against = self.parameters[self.lab.settings["against"]]
        self.title = capital(self.quantity.title)
        super().prepare()
