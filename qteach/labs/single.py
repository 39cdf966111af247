"""What the labs of a single queue share: λ, μ, and the load ρ along an axis."""

from typing import Any

from ..live.controls import Control, Number, Settings
from ..live.rate_slider import RateSlider
from ..live.views.curves.parameter import Parameter
from ..model.figures.digits import plain
from ..model.model import Model
from .of_model import LiveModel


def load(points: list[float], high: float) -> Parameter:
    """ρ, varied by λ with μ held still."""
    return Parameter(
        "load ρ = λ/μ",
        points=lambda s: points,
        change=lambda s, rho: {"lam": rho * s["mu"]},
        now=lambda s: s["lam"] / s["mu"],
        reach=lambda s: (0, high),
    )


class SingleQueue(LiveModel):
    def __init__(self, lam: Any, mu: Any, time_unit: str, **options: Any) -> None:
        self._unit = str(time_unit)
        # The sliders' ranges follow the first μ, so that the lab suits any time scale.
        self._scale = Number("", 1, least=1e-9, most=1e9).read(mu, "Service rate μ")
        super().__init__(lam=lam, mu=mu, **options)

    def _own_controls(self) -> dict[str, Control]:
        unit, mu = self._unit, self._scale

        def rho(s: Settings) -> str:
            return f", ρ = {plain(s['lam'] / s['mu'], 3)}"

        return {
            "lam": RateSlider(
                f"Arrival rate λ (per {unit})", 0, 2 * mu, interval="gap", time_unit=unit, remark=rho
            ),
            "mu": RateSlider(f"Service rate μ (per {unit})", mu, 2 * mu, interval="service", time_unit=unit),
        }

    def _build(self, settings: Settings) -> Model:
        model = Model.single_queue(settings["lam"], settings["mu"], K=settings.get("K"))
        model.time_unit = self._unit
        return model
