"""A packet network on a map: every cable is a queue, and any of them can be cut."""

from collections.abc import Callable, Iterable
from functools import partial
from statistics import median
from typing import Any, NamedTuple, Self, cast

from ..drawing.rounding import round_up
from ..live.controls import Choice, Control, Settings, Slider, Switch, scale_slider
from ..live.lab import LiveLab, ModelOrNetwork
from ..live.network_controls import ALL, MIXED, CableOrFlowMenu, LinkSlider
from ..live.network_run import NetworkRun, cable_names, flow_names
from ..live.run import Run
from ..live.views.networks.charts import DelayChart, DeliveryChart, Paths
from ..live.views.networks.figures import Hops, NetworkReadout
from ..live.views.networks.map import MapScene
from ..live.views.over_time.timeline import Trace
from ..live.views.view import Actions, View
from ..model.inputs.values import MAX_PLACES, one_of
from ..model.networks.network import Network
from .maps import SCENES, add_sample_flows

ROUTINGS = {"fewest-hops": "fewest hops", "lowest-latency": "lowest latency", "adaptive": "adaptive"}
OF_NETWORK = ("routing", "smoothing", "detection_delay", "fixed_sending")
OF_LINK = ("mu", "K", "delay")
HOP_SECONDS = 0.55  # For which a packet is seen on a usual cable, at normal speed.
MOST_ARRIVALS = 200  # In a second of watching, however long the cables.


class CableEdit(NamedTuple):
    cable: str  # Such as "A–B".
    option: str
    value: Any


class AnyNetwork(LiveLab):
    """The lab of a network of one's own, or with none given, of a scene."""

    _run = NetworkRun
    _usual_views = ("delay", "hops", "readout", "rates", "paths")

    def __init__(self, model: Network | None = None, *, scene: str | None = None, **options: Any) -> None:
        self._caption = "Capacities and delays are illustrative."
        self._first_scene = one_of(scene or "two-paths", "The scene", SCENES) if model is None else None
        if model is None:
            self._net = SCENES[scene or "two-paths"].build()
        elif not isinstance(model, Network):
            raise ValueError(f"NetworkLab needs a Network, not {model!r:.60}. Name a scene with scene=.")
        elif scene is not None:
            raise ValueError(f"Both a network and scene={scene!r} were given. Give one of them.")
        elif not model.links:
            raise ValueError("The network has no links. Add one: net.link('A', 'B', mu=10).")
        else:
            self._net = model.checked()
            self._caption = "Lengths on the map mean nothing."
            if not model.flows:
                add_sample_flows(self._net)
                self._caption = "The network had no flows, so these are illustrative."
        super().__init__(**options)

    @property
    def run(self) -> NetworkRun:
        """Networks do not stand side by side, so there is only one."""
        return cast(NetworkRun, self.runs[0])

    def _scene(self) -> MapScene:
        return MapScene(self._caption)

    def _own_controls(self) -> dict[str, Control]:
        net, first = self._net, _settings_of(self._net)
        scenes = {name: scene.title for name, scene in SCENES.items()}
        flows = partial(CableOrFlowMenu, "Flow", "all flows", lambda: flow_names(self._net))
        controls: dict[str, Control] = {
            "scene": Choice("Scene", self._first_scene, scenes),
            "lam": Slider("Traffic λ (per s)", first["lam"], 0, 1, most=1e15),
            "routing": Choice("Routing", net.routing, ROUTINGS),
            "smoothing": Slider("Smoothing", net.smoothing, 0, 0.95, 0.05, most=0.99, enabled=_adaptive),
            "detection_delay": Slider("Detection delay (s)", net.detection_delay, 0, 2, 0.05),
            "cable": CableOrFlowMenu(
                "Cable", "all cables", lambda: cable_names(self._net), note="for μ, K and d"
            ),
            "mu": LinkSlider("Sending rate μ (per s)", MIXED, 0, 1, least=1e-6, most=1e15),
            "K": LinkSlider(
                "Room K", MIXED, 1, 60, least=1, most=MAX_PLACES, whole=True, unlimited=True, note=_places
            ),
            "delay": LinkSlider("Propagation d (s)", MIXED, 0, 1),
            "fixed_sending": Switch("Fixed sending times", net.fixed_sending),
            "hops_of": flows(place="hops", shown=self._has_a_choice("hops")),
            "paths_of": flows(place="paths", shown=self._has_a_choice("paths")),
        }
        return {name: control for name, control in controls.items() if name != "scene" or self._first_scene}

    def _axes(self, controls: dict[str, Control]) -> dict[str, Slider]:
        return {name: slider for name, slider in super()._axes(controls).items() if name not in OF_LINK}

    def _has_a_choice(self, view: str) -> Callable[[Settings], bool]:
        return lambda _: view in self.views and len(self._net.flows) > 1

    def _catalogue(self) -> dict[str, View]:
        return {
            "delay": DelayChart(),
            "hops": Hops(),
            "readout": NetworkReadout(),
            "rates": DeliveryChart(),
            "paths": Paths(),
            "trace": Trace(),
        }

    def apply(self, changes: Settings) -> None:
        """Three sliders serve every cable, so the cables' values are kept in `_net`, not in the settings."""
        before = self._net
        scene = self.settings.get("scene")
        first = not self.runs
        try:
            self._net = before.copy()
            if scene and "scene" in changes and self._read("scene", changes["scene"]) != scene:
                self._net = SCENES[changes["scene"]].build()
                changes = _settings_of(self._net) | dict(changes)
            super().apply({**changes, **self._edit_links(changes)})
        except ValueError:
            self._net = before
            raise
        if first or self.settings.get("scene") != scene:
            _fit_sliders(self.controls, self.run.model)

    def _read(self, name: str, value: object) -> Any:
        return self.controls[name].read(value, self.controls[name].title(self.settings))

    def _edit_links(self, changes: Settings) -> Settings:
        """Give the chosen cables their new values, and return what the controls must then show."""
        cable = changes.get("cable", self.settings["cable"])
        cables = cable_names(self._net)
        net = self._net
        if isinstance(cable, tuple | list) and len(cable) == 2:
            cable = list(cables)[list(net.links).index(net.cable(*cable))]
        chosen = list(net.links) if self._read("cable", cable) == ALL else [cables[cable]]
        shown = {"cable": cable}
        for name in OF_LINK:
            if name in changes and (value := self._read(name, changes[name])) != MIXED:
                for ends in chosen:
                    net.set_link(*ends, **{name: value})
            values = {getattr(net.links[ends], name) for ends in chosen}
            shown[name] = values.pop() if len(values) == 1 else MIXED
        return shown

    def _build(self, settings: Settings) -> Network:
        net, total = self._net.copy(), sum(self._net.flows.values())
        net.set(**{name: settings[name] for name in OF_NETWORK})
        for flow, rate in self._net.flows.items():
            if settings["lam"] != total:
                net.set_flow(*flow, settings["lam"] * (rate / total if total else 1 / len(net.flows)))
        return net

    def _start(self, systems: dict[str, ModelOrNetwork], day: int = 0) -> None:
        super()._start(systems)
        self.playback.pace = _pace(self.run.model)

    def _adopt(self, settings: Settings, changed: list[str]) -> None:
        """The pace follows the cables, not the traffic, and stays unless it has become far off."""
        runs, pace = self.runs, self.playback.pace
        super()._adopt(settings, changed)
        ideal = _pace(self.run.model)
        self.playback.pace = pace if runs is self.runs and ideal / 10 < pace < ideal * 10 else ideal

    def variant(self, run: Run, settings: Settings) -> Network:
        return self.run.without_cuts(self._build(settings)).checked()

    def twin(self) -> Self:
        twin = super().twin()
        for ends in self.run.cuts:
            twin.run.switch(*ends, up=False)
        return twin

    def bookmark(self) -> Callable[[], None]:
        net = self._net
        cuts = list(self.run.cuts)
        restore_settings = super().bookmark()

        def go_back() -> None:
            self._net = net
            restore_settings()
            _fit_sliders(self.controls, self.run.model)
            for ends in cuts:
                self.run.switch(*ends, up=False)

        return go_back

    def cable_edits(self) -> list[CableEdit]:
        """How the cables differ from the scene's, beyond what the settings say."""
        scene, chosen = self.settings.get("scene"), self.settings["cable"]
        usual = SCENES[scene].build() if scene else self._net
        edits = []
        for cable, ends in cable_names(self._net).items():
            for option in OF_LINK:
                value = getattr(self._net.links[ends], option)
                is_shown = chosen in (ALL, cable) and self.settings[option] != MIXED
                if not is_shown and value != getattr(usual.links[ends], option):
                    edits.append(CableEdit(cable, option, value))
        return edits

    def edit_cable(self, edit: CableEdit) -> None:
        """Change one cable, and leave the menu of cables as it is."""
        chosen = self.settings["cable"]
        self.apply({"cable": edit.cable, one_of(edit.option, "A cable’s setting", OF_LINK): edit.value})
        self.apply({"cable": chosen})

    def describe(self, settings: Settings, names: Iterable[str]) -> list[str]:
        names, cable = list(names), settings["cable"]
        said = zip(names, super().describe(settings, names), strict=True)
        return [f"{cable}: {words}" if name in OF_LINK and cable != ALL else words for name, words in said]

    def parameters(self) -> list[str]:
        return [*super().parameters(), *(f"{self.run.cable_name(ends)} is cut" for ends in self.run.cuts)]

    def _actions(self) -> Actions:
        return super()._actions() | {"choose": self._choose}

    def _choose(self, index: Any) -> None:
        """Point the sliders at one cable, or at all of them again."""
        names = list(cable_names(self._net))
        if index in range(len(names)) and "cable" in self.exposed:
            name = names[int(index)]
            self.offer({"cable": ALL if self.settings["cable"] == name else name})


def _settings_of(net: Network) -> dict[str, Any]:
    menus = dict.fromkeys(("cable", "hops_of", "paths_of"), ALL)
    return {name: getattr(net, name) for name in OF_NETWORK} | menus | {"lam": sum(net.flows.values())}


def _pace(net: Network) -> float:
    """Simulated seconds in one of watching."""
    hop = median(link.delay + 1 / link.mu for link in net.links.values())
    return round_up(1 / max(HOP_SECONDS / hop, sum(net.flows.values()) / MOST_ARRIVALS))


def _fit_sliders(controls: dict[str, Any], net: Network) -> None:
    links = net.links.values()
    usual_mu = median(link.mu for link in links)
    reaches = {
        "lam": 2.5 * (sum(net.flows.values()) or usual_mu),
        "mu": 2 * max(link.mu for link in links),
        "delay": max(2 * max(link.delay for link in links), 10 / usual_mu),
    }
    for name, reach in reaches.items():
        slider = controls[name]
        fitted = scale_slider("", reach, reach, zero=name != "mu")
        slider.low = fitted.low
        slider.high = fitted.high
        slider.step = fitted.step


def _adaptive(s: Settings) -> bool:
    return bool(s["routing"] == "adaptive")


def _places(s: Settings) -> str:
    if s["K"] == MIXED:
        return ""
    return "no limit" if s["K"] is None else f"{s['K'] - 1} waiting + 1"
