"""All that a view may know of its lab."""

from collections.abc import Sequence
from typing import Protocol

from ..model.model import Model
from ..model.networks.network import Network
from ..theory.prediction import Prediction
from .controls import Settings
from .refining import Study, Worker
from .run import Run

ModelOrNetwork = Model | Network


class LabContext(Protocol):
    """A `LiveLab`, as its views see it."""

    settings: Settings
    version: int  # It grows at every change of the settings.
    width: float  # Of the whole lab, in pixels.
    scene_width: float  # Less than that where the scene stands beside the charts.
    worker: Worker  # It does a view's slow work between frames.

    @property
    def runs(self) -> Sequence[Run]:
        """One for each of the systems that stand side by side."""

    @property
    def pace(self) -> float:
        """Simulated time per second of watching, at normal speed."""

    @property
    def horizon(self) -> float | None:
        """If the lab is about one day from empty, its length. Theory and the long runs then are too."""

    def long_runs(self, run: Run) -> Study:
        """The replications of a run's system as it now is."""

    def variant(self, run: Run, settings: Settings) -> ModelOrNetwork:
        """What a run's system would be under other settings. Those that make no sense raise ValueError."""

    def predict(self, system: ModelOrNetwork, parts: bool = True) -> Prediction:
        """As `qteach.predict` for a `variant`, as far as it is known. Ask again while it `is_to_come`.

        Without `parts`, nothing slow is done for the sake of a component's figures.
        """
