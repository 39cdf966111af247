"""M/M/1/K: a finite buffer trades loss against delay."""

from typing import Any

from ..drawing.rounding import round_up
from ..live.controls import Control, Settings, Slider, Switch
from ..live.views.curves.curve import CurveView, Guide
from ..live.views.curves.parameter import Parameter, whole_points
from ..live.views.curves.quantity import MeasuredFigure
from ..live.views.tables.readout import Readout, usual_figures
from ..live.views.view import View
from ..model.figures.metrics import Metric
from .general import Lab
from .single import SingleQueue, load

LOAD = load([i / 10 for i in range(1, 21)], 2)


def _reach(settings: Settings) -> int:
    return 20 if settings["K"] <= 20 else max(int(round_up(settings["K"])), 100)


ROOM = Parameter(
    "room K",
    points=lambda s: whole_points(1, _reach(s)),
    change=lambda s, K: {"K": K},
    now=lambda s: s["K"],
    reach=lambda s: (0, _reach(s)),
    whole=True,
)


class Buffer(SingleQueue):
    _usual_views = ("loss-load", "loss-room", "delay-room", "readout", "trace", "states")

    def _own_controls(self) -> dict[str, Control]:
        def places(s: Settings) -> str:
            return f"{s['K'] - 1} waiting + 1 in service"

        return super()._own_controls() | {
            "K": Slider("Room K", 10, 1, 100, least=1, most=10_000, whole=True, note=places),
            "log_scale": Switch("Log scale", False, place="loss-load"),
        }

    def _catalogue(self) -> dict[str, View]:
        blocking = MeasuredFigure(Metric("blocking"))
        full = Guide("K/μ", lambda s, K: K / s["mu"])
        return super()._catalogue() | {
            "loss-load": CurveView(blocking, LOAD, title="Blocking against load", log="log_scale"),
            "loss-room": CurveView(blocking, ROOM, title="Blocking against K", log="log_scale"),
            "delay-room": CurveView(
                MeasuredFigure(Metric("W")), ROOM, title="Time in system W against K", guide=full
            ),
            "readout": Readout(usual_figures, little="Throughput × W"),
        }


class BufferLab(Lab):
    """One server with room for K, the one in service included.

    >>> round(BufferLab(lam=9, mu=10, K=10).theory.blocking, 4)
    0.0508
    """

    def __init__(
        self,
        lam: float = 9,
        mu: float = 10,
        K: int = 10,
        *,
        time_unit: str = "s",
        after: Any = (),
        charts: str | None = None,
        **options: Any,
    ) -> None:
        super().__init__(Buffer(lam, mu, time_unit, K=K, **options), after=after, charts=charts)
