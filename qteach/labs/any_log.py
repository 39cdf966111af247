"""The lab that `Lab(log)` makes: the log replayed, with other servers, speed or room if you like."""

import copy
import math
from typing import Any

from ..drawing.rounding import round_up
from ..live.controls import Control, Settings, Slider
from ..live.views.logs.charts import FixedChart, arrivals, histogram
from ..live.views.logs.ladder import LadderView
from ..live.views.view import View
from ..logs.log import Log
from ..logs.periods import periods
from ..model.figures.digits import plain
from ..model.inputs.values import MAX_SERVERS, whole
from ..model.model import Model
from .of_model import LiveModel

MOST_PLACES = 10_000


class AnyLog(LiveModel):
    """Unless the log or `servers` tells how many there were, it assumes the fewest that could keep up."""

    _usual_views = ("arrivals", "gaps", "services", "ladder", "trace")

    def __init__(self, log: Log, **options: Any) -> None:
        self._known = log.servers
        if self._known is None and "servers" in options:
            self._known = whole(options["servers"], "The number of servers", least=1, most=MAX_SERVERS)
        load = log.lam * (1 - log.abandonment) / log.mu
        servers = min(self._known or math.floor(load) + 1, MAX_SERVERS)
        self._log = copy.copy(log)
        self._log.servers = servers  # The patience is worked out for these, whatever the slider says.
        self._logged = {"servers": servers, "service_speed": 1, "waiting_places": None}
        super().__init__(**options)
        if "ladder" in self.views:
            self.asked_about.names.append("Wq")

    def _own_controls(self) -> dict[str, Control]:
        log, servers = self._log, self._logged["servers"] or 1

        def rate(s: Settings) -> str:
            mu = log.mu * s["service_speed"]
            return f"μ = {plain(mu, 3)} per {log.time_unit}, ρ = {plain(log.lam / mu / s['servers'], 2)}"

        seen = f"{servers} is a guess" if self._known is None else f"{servers} as logged"
        most = min(round_up(max(2 * servers, 4)), MAX_SERVERS)
        return {
            "servers": Slider(
                "Servers c", servers, 1, most, least=1, most=MAX_SERVERS, whole=True, note=seen
            ),
            "service_speed": Slider("Service speed (×)", 1, 0.5, 3, 0.05, least=0.01, most=100, note=rate),
            "waiting_places": Slider(
                "Waiting places", None, 0, 20, most=MOST_PLACES, whole=True, unlimited=True
            ),
        }

    def _catalogue(self) -> dict[str, View]:
        log, day = self._log, periods(self._log._found)
        has_ends = log.waits is not None
        catalogue = super()._catalogue()
        return {name: catalogue[name] for name in ("trace", "readout", "calendar", "little", "sojourn")} | {
            "arrivals": FixedChart(arrivals(log, day)),
            "gaps": FixedChart(histogram(log.gaps, log.time_unit, "Gaps between arrivals", "gap", True)),
            "services": FixedChart(
                histogram(log.services, log.time_unit, "Service times", "service", has_ends)
            ),
            "ladder": LadderView(log, day, self._logged, is_guess=self._known is None),
        }

    def _build(self, settings: Settings) -> Model:
        model = self._log.model(settings["servers"], time_unit=self._log.time_unit)
        model.set("queue", waiting_places=settings["waiting_places"])
        model.set("server", speed=settings["service_speed"])
        return model
