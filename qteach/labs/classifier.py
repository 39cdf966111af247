"""The token-based weighted round-robin classifier."""

from itertools import count
from typing import Any

from ..live.controls import Control, Settings, Slider, Switch
from ..live.rate_slider import RateSlider
from ..live.views.routers.packets import DataRate, PacketCount, PacketLengths, Tokens
from ..live.views.routers.routing import Lengths, Rates, Shares
from ..live.views.tables.readout import Readout
from ..live.views.view import View
from ..model.distributions import Empirical
from ..model.figures.metrics import Metric
from ..model.kinds.weights import read_weights
from ..model.model import Model
from .general import Lab
from .of_model import LiveModel

MOST_BRANCHES = 7
SIZES = Empirical([64, 576, 1500])  # Bytes: a small, a middling and a full Ethernet packet, equally often.


class Weights(Control):
    def read(self, value: object, what: str) -> str:
        weights = read_weights(value, "classifier", names=count(0))
        if isinstance(weights, dict):
            raise ValueError(
                f"{what} is a dict, but these branches have no names. Give text such as '1 3 2'."
            )
        if not 1 <= len(weights) <= MOST_BRANCHES:
            amount = "many" if weights else "few"
            raise ValueError(f"That is too {amount} weights: {len(weights)}. Give 1 to {MOST_BRANCHES}.")
        return " ".join(f"{weight:g}" for weight in weights)


def _figures(model: Model) -> list[Metric]:
    return [
        Metric("W"),
        Metric("blocking"),
        *(Metric("shares", "classifier", b) for b in model.links["classifier"]),
    ]


class Classifier(LiveModel):
    _usual_views = ("tokens", "packets", "readout", "packet-lengths", "data-rate", "lengths")
    _step_to_arrival = True

    def __init__(self, size: Any, **options: Any) -> None:
        self._size = size
        super().__init__(**options)

    def _own_controls(self) -> dict[str, Control]:
        def places(s: Settings) -> str:
            return "no limit" if s["K"] is None else f"{s['K'] - 1} waiting + 1 in service"

        return {
            "weights": Weights("Weights", "1 3 2", note="tokens for each branch"),
            "lam": RateSlider("Packet rate λ (per s)", 50, 150, interval="gap", time_unit="s"),
            "mu": RateSlider("Service rate μ (per s)", 40, 100, interval="service", time_unit="s"),
            "K": Slider("Room K", None, 1, 20, least=1, most=10_000, whole=True, unlimited=True, note=places),
            "reverse_order": Switch("Reverse order", False),
            "skip_full": Switch("Skip a branch that is full", True),
        }

    def _build(self, settings: Settings) -> Model:
        model, K = Model(), settings["K"]
        model.generator("packets", rate=settings["lam"], size=self._size)
        model.router(
            "classifier",
            "wrr",
            **{name: settings[name] for name in ("weights", "reverse_order", "skip_full")},
        )
        model.connect("packets", "classifier")
        for i, _ in enumerate(settings["weights"].split()):
            model.queue(f"queue {i}", waiting_places=K and K - 1)
            model.server(f"server {i}", rate=settings["mu"])
            model.connect("classifier", f"queue {i}", f"server {i}")
        return model

    def _catalogue(self) -> dict[str, View]:
        return super()._catalogue() | {
            "tokens": Tokens(),
            "packets": PacketCount(),
            "packet-lengths": PacketLengths(),
            "data-rate": DataRate(),
            "shares": Shares(),
            "rates": Rates(),
            "lengths": Lengths(),
            "readout": Readout(_figures),
        }


class ClassifierLab(Lab):
    """One branch for each weight, numbered from 0. A step is one packet.

    >>> lab = ClassifierLab(weights="3, 2")
    >>> lab.weights, lab.sim["classifier"].tokens
    ('3 2', [3.0, 2.0])
    """

    def __init__(
        self,
        weights: Any = "1 3 2",
        *,
        size: Any = SIZES,
        after: Any = (),
        charts: str | None = None,
        **options: Any,
    ) -> None:
        super().__init__(Classifier(size, weights=weights, **options), after=after, charts=charts)
