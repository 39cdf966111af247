"""The delay."""

from dataclasses import dataclass

from ..distributions import Exponential
from ..figures.digits import plain
from .component import Surroundings, Timed
from .knobs import Knob, RoundRange, gamma_knobs, mean_knob
from .options import Option, Takes, ending_time


def _duration_knobs(delay: "Delay", model: Surroundings) -> list[Knob]:
    if not delay.time.unit_mean:
        return []
    label = f"duration ({model.time_unit})"
    mean = mean_knob("duration", "time", label, delay.time, RoundRange(3 * delay.time.mean or 1, zero=True))
    return [mean, *gamma_knobs("duration", "time", delay.time)]


@dataclass(frozen=True)
class Delay(Timed):
    """A stretch that takes time, with room for everyone at once."""

    either = ("duration",)
    usual = {"duration": 1}
    options = (
        Option(
            "duration",
            "How long each stays.",
            Takes("a fixed time, or a distribution", (0.5, Exponential(mean=2))),
            unit="{time}",
            default="needed",
            store=lambda _, value, what: {"time": ending_time(value, what, numbers=True)},
            read=lambda delay: delay.time,
            knobs=_duration_knobs,
        ),
    )

    def captions(self, model: Surroundings) -> list[str]:
        return [f"{plain(self.time.mean, 3)} {model.time_unit}"]
