"""`Lab`: any model, network, log or function that makes a model, under sliders."""

from typing import Any

from traitlets import link

from ..live.lab import LiveLab
from ..live.network_run import NetworkRun
from ..logs.counts import NO_REPLAY, Counts
from ..logs.log import Log
from ..model.networks.network import Network, Node, Pair
from ..widgets.lab.widget import LabWidget
from .any_function import AnyFunction
from .any_log import AnyLog
from .any_model import AnyModel
from .any_network import AnyNetwork


class Lab(LabWidget):
    """An animated diagram of a model, sliders for its parameters, and live curves beside theory.

    `Lab(model)` and `Lab(network)` show one system, and `Lab({"A": a, "B": b})` up to four on the same
    arrivals. `Lab(function, lam=(0, 12))` makes controls for a function's arguments, as `interact` does, and
    `Lab(log)` replays what `read_log` has read.
    `controls` and `views` choose what is shown, `after` names the questions that come first, and other
    keywords set sliders.

    >>> from qteach import Model
    >>> lab = Lab(Model.single_queue(lam=8, mu=10), controls=["arrivals"])
    >>> lab.arrivals_rate = 9
    >>> round(lab.theory.W, 6)
    1.0
    """

    def __init__(
        self, model: Any = None, *, after: Any = (), charts: str | None = None, **options: Any
    ) -> None:
        live: LiveLab
        if isinstance(model, LiveLab):  # The named labs make their own.
            live = model
        elif isinstance(model, Network):
            live = AnyNetwork(model, **options)
        elif isinstance(model, Log):
            live = AnyLog(model, **options)
        elif isinstance(model, Counts):
            raise ValueError(NO_REPLAY)
        elif callable(model):
            live = AnyFunction(model, taken=dir(type(self)), **options)
        else:
            live = AnyModel(model, taken=dir(Lab), **options)
        super().__init__(live, after, charts)
        if isinstance(live, AnyFunction):
            for name, widget in live.widgets.items():
                link((self, name), (widget, "value"))

    def cut(self, a: Node, b: Node) -> None:
        """In the lab of a network, cut the cable between two nodes, as a click on it does."""
        self._change(lambda: self._network().switch(a, b, up=False))

    def repair(self, a: Node, b: Node) -> None:
        """Mend a cable that was cut."""
        self._change(lambda: self._network().switch(a, b, up=True))

    @property
    def cuts(self) -> list[Pair]:
        """The cables that are cut, as they are named in the network's `links`."""
        return list(self._live.run.cuts) if isinstance(self._live, AnyNetwork) else []

    @property
    def just_cut(self) -> Pair | None:
        """The cable whose cut was the latest change to the network, or None."""
        return self._live.run.just_cut if isinstance(self._live, AnyNetwork) else None

    def _network(self) -> NetworkRun:
        if not isinstance(self._live, AnyNetwork):
            raise ValueError("This lab shows a Model, which has no cables. Only a Network's can be cut.")
        return self._live.run
