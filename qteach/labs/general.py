"""`Lab`: any model or network, under sliders."""

from importlib import import_module
from typing import Any

from ..model.network import Network
from ..widgets.lab import LiveLab
from ..widgets.views.calendar import Calendar
from ..widgets.views.readout import Readout
from ..widgets.views.repeats import Scatter, WarmUp
from ..widgets.views.sojourn import Percentiles, Sojourn
from ..widgets.views.states import Chain, States
from ..widgets.views.timeline import Little, Trace
from ..widgets.views.view import View


class Lab(LiveLab):
    """An animated diagram of a model, sliders for its parameters, and live curves beside theory.

    `Lab(model)` and `Lab(network)` show one system, and `Lab({"A": a, "B": b})` two on the same arrivals.
    `controls` and `views` choose what is shown, `after` names the questions that come first, and other
    keywords set sliders.

    >>> from qteach import Model
    >>> lab = Lab(Model.single_queue(lam=8, mu=10), controls=["arrivals"])
    >>> lab.arrivals_rate = 9
    >>> round(lab.theory.W, 6)
    1.0
    """

    def __new__(cls, /, *arguments: Any, **options: Any) -> Any:
        kind: Any = cls
        if cls is Lab and isinstance(arguments[0] if arguments else options.get("model"), Network):
            kind = import_module(".network", __package__).NetworkLab
        elif cls is Lab:  # Both are subclasses of this one, so they cannot be imported at the top.
            kind = import_module(".any_model", __package__).ModelLab
        return super().__new__(kind)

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
