"""A slider for a rate, which can also be shown and set as a mean time."""

import math
from collections.abc import Mapping
from typing import Any

from ..model.figures.digits import plain
from .controls import Duration, Settings, Slider, Spec, Words, round_range, said, scale_slider


class RateSlider(Slider):
    """Its value is always the rate. `interval` is "gap" for arrivals, which may stop, or else "service".

    It slides the mean time while the lab's `mean_times` is on. The two are easily confused, so whichever it
    slides, its note gives the other.
    """

    def __init__(
        self,
        label: str,
        default: float,
        high: float,
        *,
        interval: str,
        time_unit: str,
        remark: Words = "",
        **options: Any,
    ) -> None:
        self._can_stop = interval == "gap"
        self._interval = interval
        self._time_unit = time_unit
        self._remark = remark
        super().__init__(label, default, **round_range(default, high, zero=self._can_stop), **options)
        self.mean_label = f"{'M' if label[0].isupper() else 'm'}ean {interval} ({time_unit})"

    def read(self, value: object, what: str) -> Any:
        """The page gives a mean time as {"mean": time}, where the time may be typed with a unit."""
        if isinstance(value, Mapping) and value.keys() == {"mean"}:
            box = Duration("", 1, self._time_unit, least=1 / self.most, unlimited=self._can_stop)
            mean = box.read(value["mean"], f"The mean {self._interval}")
            value = 1 / mean if mean else 0
        return super().read(value, what)

    def draw(self, name: str, settings: Settings) -> Spec:
        rate = settings[name]
        if settings.get("mean_times"):
            mean = float(f"{1 / rate:.12g}") if rate else None
            spec = self._mean_slider().draw(name, {name: mean}) | {"as_mean": True}
            other = f"{'λ' if self._can_stop else 'μ'} = {plain(rate, 3)} per {self._time_unit}"
        else:
            spec = super().draw(name, settings)
            other = f"mean {self._interval} {plain(1 / rate, 3)} {self._time_unit}" if rate else "no arrivals"
        if self.group:  # A row has little room.
            other = other.replace(f" {self._interval}", "").partition(" per ")[0]
        return spec | {"note": said(self.note, settings) or other.strip() + said(self._remark, settings)}

    def _mean_slider(self) -> Slider:
        """It reaches the top rate, and about four times the mean time that the lab opens with."""
        slider = scale_slider(
            self.mean_label,
            1 / self.high,
            4 / (self.default or self.high / 2),
            zero=False,
            unlimited=self._can_stop,
            group=self.group,
            hue=self.hue,
            place=self.place,
        )
        slider.low = round(max(math.floor(1 / self.high / slider.step), 1) * slider.step, 15)
        return slider
