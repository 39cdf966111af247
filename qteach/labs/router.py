"""A router into two to five queues, with a weight for each."""

import math
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

from ..drawing.text import shown
from ..live.controls import Choice, Control, Settings, Slider
from ..live.rate_slider import RateSlider
from ..live.views.curves.curve import LeastCurve
from ..live.views.curves.parameter import Parameter
from ..live.views.curves.quantity import MeasuredFigure
from ..live.views.routers.routing import Lengths, Rates, Shares
from ..live.views.tables.batches import BatchTable, PolicyComparison
from ..live.views.tables.readout import Readout
from ..live.views.view import View
from ..model.figures.metrics import Metric
from ..model.kinds.rules import POLICIES, POLICY_WORDS, RANDOM, SMOOTH_WRR, WEIGHTED, Policy, policy_of
from ..model.kinds.weights import MAX_WEIGHT, read_weights
from ..model.model import Model
from ..theory.solvers.flows.streams import offered_shares
from .general import Lab
from .of_model import LiveModel

BRANCHES = "ABCDE"


def _each(s: Settings, setting: str) -> list[Any]:
    return [s[f"{setting}_{branch}"] for branch in BRANCHES[: s["branches"]]]


def _policy(s: Settings) -> Policy:
    return policy_of(s["policy"])


def _share(s: Settings, branch: str) -> float:
    return offered_shares(_policy(s), dict(zip(BRANCHES, _each(s, "weight"), strict=False)))[branch]


def _selected(s: Settings) -> int:
    return int(min(BRANCHES.index(s["selected"]), s["branches"] - 1))


def _split(s: Settings, share: float) -> list[float]:
    """Shares with the selected branch at `share`, and the others in their present ratios."""
    i, weights = _selected(s), _each(s, "weight")
    if not _is_weighted(s) or sum(weights) == weights[i]:
        weights = [1.0] * len(weights)
    rest = sum(weights) - weights[i]
    return [share if j == i else round((1 - share) * weight / rest, 12) for j, weight in enumerate(weights)]


def _stable_range(s: Settings) -> tuple[float, float]:
    """Of the shares that overload no unlimited queue, or of all shares if none is."""
    low, high = 0.0, 1.0
    for j, (rest, mu, K) in enumerate(zip(_split(s, 0), _each(s, "mu"), _each(s, "K"), strict=True)):
        if K is None and s["lam"] and j == _selected(s):
            high = min(high, mu / s["lam"])
        elif K is None and s["lam"] * rest:
            low = max(low, 1 - mu / (s["lam"] * rest))
    return (low, high) if low < high else (0, 1)


def _stable_shares(s: Settings) -> list[float]:
    low, high = _stable_range(s)
    return [round(low + (high - low) * (i + 0.5) / 20, 9) for i in range(20)]


def _present_share(s: Settings) -> float | None:
    return _share(s, BRANCHES[_selected(s)]) if _on_curve(s) else None


def _reach(s: Settings) -> tuple[float, float]:
    """The axis holds the stable shares and the present one, with a little to spare, and ends on tenths."""
    shares = [share for share in (*_stable_range(s), _present_share(s)) if share is not None]
    return max(math.floor(10 * min(shares) - 0.1), 0) / 10, min(math.ceil(10 * max(shares) + 0.1), 10) / 10


def _at_share(s: Settings, share: float) -> dict[str, Any]:
    weights = {f"weight_{branch}": weight for branch, weight in zip(BRANCHES, _split(s, share), strict=False)}
    return weights | {"policy": SMOOTH_WRR.name if _policy(s) is SMOOTH_WRR else WEIGHTED.name}


def _on_curve(s: Settings) -> bool:
    return _policy(s) in (WEIGHTED, RANDOM, SMOOTH_WRR)


def _lossless(s: Settings) -> bool:
    return all(K is None for K in _each(s, "K"))


SHARE = Parameter(
    lambda s: f"share offered to queue {BRANCHES[_selected(s)]}",
    points=_stable_shares,
    change=_at_share,
    now=_present_share,
    reach=_reach,
    percent=True,
    caveat=lambda s: (
        "" if _on_curve(s) else f"This curve is for “weighted”. “{s['policy']}” does not follow it."
    ),
)


def _figures(model: Model) -> list[Metric]:
    shares = [Metric("shares", "router", branch) for branch in model.links["router"]]
    rates = [Metric(f"{name}_rate", "router", called=name) for name in ("passed", "dropped")]
    return [Metric("W"), Metric("L"), Metric("blocking"), *rates, *shares]


class Routed(LiveModel):
    _usual_views = ("shares", "delay", "readout", "lengths", "loss", "rates", "batch", "policies")

    def __init__(self, policy: str, weights: Any, lam: float, mu: Any, K: Any, **options: Any) -> None:
        given = {"mu": mu, "K": K}
        lists = {
            name: list(v) for name, v in given.items() if isinstance(v, Iterable) and not isinstance(v, str)
        }
        settings = {
            f"{n}_{b}": v for n, v in given.items() if n not in lists and v is not None for b in BRANCHES
        }
        if weights is not None:
            settings |= _weight_settings(weights)
        count = settings.setdefault(
            "branches", options.get("branches", max(map(len, lists.values()), default=2))
        )
        for name, values in lists.items():
            if len(values) != count:
                raise ValueError(
                    f"{name} has {len(values)} values for {count} branches. Give one for each branch."
                )
            settings |= {f"{name}_{branch}": value for branch, value in zip(BRANCHES, values, strict=False)}
        if weights is None and mu is None and count == 2:
            settings |= {"weight_A": 75, "weight_B": 25}
        rates = [
            v
            for n, v in settings.items()
            if n.startswith("mu_") and isinstance(v, int | float) and 0 < v < math.inf
        ]
        self._fastest = max(rates, default=3)
        super().__init__(lam=lam, policy=policy, **settings | options)

    def _translate(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        settings = dict(settings)
        return (_weight_settings(settings.pop("weights")) if "weights" in settings else {}) | settings

    def _own_controls(self) -> dict[str, Control]:
        top = 2 * self._fastest
        controls: dict[str, Control] = {
            "lam": RateSlider("Arrival rate λ (per s)", 2, 1.5 * top, interval="gap", time_unit="s"),
            "policy": Choice("Policy", "weighted", {one: one for one in POLICIES}, explained=POLICY_WORDS),
            "branches": Choice(
                "Branches", 2, {n: f"{n} branches" for n in range(2, 6)}, note="a change restarts the run"
            ),
            "selected": Choice(
                "Vary the share of",
                "A",
                {b: f"queue {b}" for b in BRANCHES},
                place="delay",
                offered=lambda s: BRANCHES[: s["branches"]],
            ),
        }
        for i, b in enumerate(BRANCHES):
            row: dict[str, Any] = {"group": f"queue {b}", "hue": i, "shown": partial(_exists, i)}
            controls[f"weight_{b}"] = Slider(
                "weight",
                1,
                0,
                MAX_WEIGHT,
                most=MAX_WEIGHT,
                note=partial(_share_note, b),
                enabled=lambda s: _policy(s).closes_branches,
                **row,
            )
            controls[f"mu_{b}"] = RateSlider(
                "rate μ", self._fastest / (3 if i else 1), top, interval="service", time_unit="s", **row
            )
            controls[f"K_{b}"] = Slider(
                "room K",
                None,
                1,
                30,
                least=1,
                most=10_000,
                whole=True,
                unlimited=True,
                note=partial(_places_note, b),
                **row,
            )
        return controls

    def _expose(self, names: list[str] | None) -> list[str]:
        """ "weights", "mu" and "K" stand for that slider of every branch."""
        groups = {name: [f"{name.rstrip('s')}_{b}" for b in BRANCHES] for name in ("weights", "mu", "K")}
        return super()._expose(names and [each for name in names for each in groups.get(name, [name])])

    def _build(self, settings: Settings) -> Model:
        model = Model()
        model.generator("arrivals", rate=settings["lam"])
        model.router("router", settings["policy"], weights=_each(settings, "weight"))
        model.connect("arrivals", "router")
        for b, mu, K in zip(BRANCHES, _each(settings, "mu"), _each(settings, "K"), strict=False):
            model.queue(f"queue {b}", waiting_places=K and K - 1)
            model.server(f"server {b}", rate=mu)
            model.connect("router", f"queue {b}", f"server {b}")
        return model

    def _shared_queue(self) -> dict[str, Model]:
        s, model = self.settings, Model()
        model.generator("arrivals", rate=s["lam"])
        model.queue(
            "queue", waiting_places=None if None in _each(s, "K") else sum(_each(s, "K")) - s["branches"]
        )
        model.connect("arrivals", "queue")
        for b, mu in zip(BRANCHES, _each(s, "mu"), strict=False):
            model.server(f"server {b}", rate=mu)
            model.connect("queue", f"server {b}")
        return {"one shared queue": model}

    def _catalogue(self) -> dict[str, View]:
        return super()._catalogue() | {
            "shares": Shares(),
            "rates": Rates(),
            "lengths": Lengths(),
            "delay": LeastCurve(
                MeasuredFigure(Metric("W")), SHARE, title="Time in system W against share", marked=_lossless
            ),
            "loss": LeastCurve(
                MeasuredFigure(Metric("blocking")),
                SHARE,
                title="Blocking against share",
                marked=lambda s: not _lossless(s),
            ),
            "readout": Readout(_figures),
            "batch": BatchTable(_figures),
            "policies": PolicyComparison(self._shared_queue),
        }


class RouterLab(Lab):
    """Branches A to E, with the traits `weight_A`, `mu_A`, `K_A` and so on.

    `weights`, `mu` and `K` give a value for each branch, and the last two may give one for all.

    >>> round(RouterLab(lam=2, policy="weighted", weights=[3, 1], mu=[3, 1]).theory.W, 6)
    1.0
    """

    def __init__(
        self,
        policy: str = "weighted",
        weights: Any = None,
        *,
        lam: float = 2,
        mu: Any = None,
        K: Any = None,
        after: Any = (),
        charts: str | None = None,
        **options: Any,
    ) -> None:
        super().__init__(Routed(policy, weights, lam, mu, K, **options), after=after, charts=charts)

    @property
    def weights(self) -> list[float]:
        """One for each branch. Assign a list, a dict or text to set them all."""
        return _each(self.settings, "weight")

    @weights.setter
    def weights(self, weights: Any) -> None:
        self._assign("weights", weights)


def _weight_settings(weights: object) -> dict[str, Any]:
    read = read_weights(weights, "router", names=BRANCHES)
    if isinstance(read, dict):
        return {f"weight_{str(branch).removeprefix('queue ')}": weight for branch, weight in read.items()}
    if not 2 <= len(read) <= len(BRANCHES):
        raise ValueError(
            f"That is too {'few' if len(read) < 2 else 'many'} weights: {len(read)}. Give two to five."
        )
    return {"branches": len(read)} | {
        f"weight_{b}": weight for b, weight in zip(BRANCHES, read, strict=False)
    }


def _exists(index: int, s: Settings) -> bool:
    return bool(index < s["branches"])


def _is_weighted(s: Settings) -> bool:
    return _policy(s).weighted


def _share_note(branch: str, s: Settings) -> str:
    if _policy(s).compares:
        return "open" if s[f"weight_{branch}"] else "closed"
    return f"→ {shown(_share(s, branch), percent=True)}" if _is_weighted(s) else "not used"


def _places_note(branch: str, s: Settings) -> str:
    return "no limit" if s[f"K_{branch}"] is None else f"{s[f'K_{branch}'] - 1} + 1"
