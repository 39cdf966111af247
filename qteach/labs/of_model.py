"""What the labs of a `Model` share, as against those of a network."""

from ..live.lab import LiveLab
from ..live.views.calendar import Calendar
from ..live.views.readout import Readout
from ..live.views.repeats import Scatter, WarmUp
from ..live.views.sojourn import Percentiles, Sojourn
from ..live.views.states import Chain, States
from ..live.views.timeline import Little, Trace
from ..live.views.view import View


class LiveModel(LiveLab):
    """It offers the views that suit any model."""

    def _catalogue(self) -> dict[str, View]:
        return {
            "trace": Trace(),
            "readout": Readout(),
            "states": States(),
            "chain": Chain(),
            "calendar": Calendar(),
            "little": Little(),
            "sojourn": Sojourn(),
            "percentiles": Percentiles(),
            "warm-up": WarmUp(),
            "scatter": Scatter(),
        }
