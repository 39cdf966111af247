"""What stands on the y axis of a curve."""

from dataclasses import dataclass
from typing import Protocol

from ....model.figures.estimate import Estimate
from ....model.figures.metrics import Metric
from ....theory.prediction import Prediction
from ...controls import Settings
from ...refining import Study

NO_LAW = "The waits have a formula only in the steady state of one first-in-first-out M/M station."


@dataclass(frozen=True)
class Predicted:
    """Theory's value of a quantity."""

    value: float
    exact: bool
    note: str  # Why it is approximate or unknown.
    read: frozenset[Metric] = frozenset()  # The figures that it was worked out from.

    @property
    def reads_waits(self) -> bool:
        return any(metric.argument is not None for metric in self.read)


class Quantity(Protocol):
    """Something that both theory and the long runs can give a value for."""

    @property
    def title(self) -> str:
        """Its name within a sentence."""

    @property
    def percent(self) -> bool:
        """Whether it is a share."""

    def label(self, time_unit: str) -> str:
        """Its name on an axis."""

    def predicted(self, theory: Prediction, settings: Settings) -> Predicted:
        """Its value by theory, for the system that these settings gave."""

    def estimate(self, study: Study, settings: Settings) -> Estimate | None:
        """Its value in the long runs so far. Asking has them lengthened until it settles."""


@dataclass(frozen=True)
class MeasuredFigure:
    """The usual quantity: one of the figures that `simulate` and `predict` both give."""

    metric: Metric

    @property
    def title(self) -> str:
        return self.metric.title

    @property
    def percent(self) -> bool:
        return self.metric.percent

    def label(self, time_unit: str) -> str:
        return self.metric.label(time_unit)

    def predicted(self, theory: Prediction, settings: Settings) -> Predicted:
        part = self.metric.part(theory)
        note = part.note
        if self.metric.argument is not None and part.waits is None and part.exact:
            note = NO_LAW
        return Predicted(self.metric.of(theory), not part.is_approximate, note, frozenset([self.metric]))

    def estimate(self, study: Study, settings: Settings) -> Estimate | None:
        return study.estimate(self.metric)
