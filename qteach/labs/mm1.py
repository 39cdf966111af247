"""M/M/1: delay explodes as the load nears 1."""

from typing import Any

from ..live.views.curves.curve import CurveView
from ..live.views.curves.quantity import MeasuredFigure
from ..live.views.tables.readout import Readout, usual_figures
from ..live.views.view import View
from ..model.figures.metrics import Metric
from .general import Lab
from .single import SingleQueue, load

LOADS = [*(i / 20 for i in range(1, 19)), 0.925, 0.95]


class MM1(SingleQueue):
    _usual_views = ("trace", "delay", "readout", "states")

    def _catalogue(self) -> dict[str, View]:
        return super()._catalogue() | {
            "delay": CurveView(
                MeasuredFigure(Metric("W")), load(LOADS, 1), title="Time in system W against load"
            ),
            "readout": Readout(usual_figures, little="Little’s law: λW"),
        }


class MM1Lab(Lab):
    """One server, random arrivals and services, and no limit on the queue.

    >>> lab = MM1Lab(lam=8, mu=10)
    >>> lab.lam = 9.5
    >>> round(lab.theory.W, 6)
    2.0
    """

    def __init__(
        self,
        lam: float = 8,
        mu: float = 10,
        *,
        time_unit: str = "s",
        after: Any = (),
        charts: str | None = None,
        **options: Any,
    ) -> None:
        super().__init__(MM1(lam, mu, time_unit, **options), after=after, charts=charts)
