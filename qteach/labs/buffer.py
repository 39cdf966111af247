"""M/M/1/K: a finite buffer trades loss against delay."""

from typing import Any

from ..drawing.rounding import round_up
from ..model.metrics import Metric
from ..widgets.controls import Control, Settings, Slider, Switch
from ..widgets.views.curve import Curve, Parameter, whole_points
from ..widgets.views.readout import Readout, usual_figures
from ..widgets.views.view import View
from .single import SingleQueueLab, load

LOAD = load([i / 10 for i in range(1, 21)], 2)


def _reach(settings: Settings) -> int:
    return 20 if settings["K"] <= 20 else 100 if settings["K"] <= 100 else int(round_up(settings["K"]))


ROOM = Parameter(
    "room K",
    points=lambda s: whole_points(1, _reach(s)),
    change=lambda s, K: {"K": K},
    now=lambda s: s["K"],
    reach=lambda s: (0, _reach(s)),
    whole=True,
)


class BufferLab(SingleQueueLab):
    """One server with room for K, the one in service included.

    >>> round(BufferLab(lam=9, mu=10, K=10).theory.blocking, 4)
    0.0508
    """

    log_scale = Switch("Log scale", False, place="loss-load")
    _usual_views = ("loss-load", "loss-room", "delay-room", "readout", "trace", "states")

    def __init__(
        self, lam: float = 9, mu: float = 10, K: int = 10, *, time_unit: str = "s", **options: Any
    ) -> None:
        super().__init__(lam, mu, time_unit, K=K, **options)

    def _more_controls(self) -> dict[str, Control]:
        def places(s: Settings) -> str:
            return f"{s['K'] - 1} waiting + 1 in service"

        return super()._more_controls() | {
            "K": Slider("Room K", 10, 1, 100, least=1, most=10_000, whole=True, note=places)
        }

    def _catalogue(self) -> dict[str, View]:
        blocking, full = Metric("blocking"), ("K/μ", lambda s, K: K / s["mu"])
        return super()._catalogue() | {
            "loss-load": Curve(blocking, LOAD, title="Blocking against load", log="log_scale"),
            "loss-room": Curve(blocking, ROOM, title="Blocking against K", log="log_scale"),
            "delay-room": Curve(Metric("W"), ROOM, title="Time in system W against K", guide=full),
            "readout": Readout(usual_figures, little="Throughput × W"),
        }
