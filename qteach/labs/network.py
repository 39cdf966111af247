"""`NetworkLab`: the lab of a network, with scenes to choose from."""

from typing import Any

from ..model.networks.network import Network
from .any_network import AnyNetwork
from .general import Lab


class NetworkLab(Lab):
    """One of the scenes "two-paths", "backbone" and "data-centre", or a `Network` of your own.

    `lam` is the rate of all flows together. `mu`, `K` and `delay` are those of the chosen `cable`.

    >>> lab = NetworkLab(lam=9, delay=0, K=None)
    >>> round(lab.theory.W, 6)
    1.0
    >>> lab.cut("A", "B")
    >>> round(lab.theory.W, 6)
    2.0
    """

    def __init__(
        self,
        model: Network | None = None,
        *,
        scene: str | None = None,
        after: Any = (),
        charts: str | None = None,
        **options: Any,
    ) -> None:
        super().__init__(AnyNetwork(model, scene=scene, **options), after=after, charts=charts)
