"""Every lab under one row of tabs, for the lectern, with a link that restores the one that is open."""

from collections.abc import Callable
from functools import partial
from typing import Any
from urllib.parse import parse_qsl, urlencode

from anywidget import AnyWidget
from ipywidgets import Layout, VBox
from traitlets import List, Unicode

from ..model.distributions import Gamma
from ..model.model import Model
from ..widgets.assets import script, styles
from .buffer import BufferLab
from .classifier import ClassifierLab
from .general import Lab
from .mm1 import MM1Lab
from .network import NetworkLab
from .router import RouterLab

LINK_VERSION = "1"
NOT_OURS = ("theme", "token", "reset")  # These belong to the page, the server and JupyterLab.
LONGEST_LINK, MOST_REPORTS = 4000, 8


def _variability(**options: Any) -> Lab:
    model = Model.single_queue(lam=0.9, mu=1)
    model.set("server", service=Gamma(mean=1, scv=1))
    controls = ["arrivals_rate", "server_rate", "server_scv"]
    return Lab(model, controls=controls, against="server_scv", **options)


def _order(**options: Any) -> Lab:
    first, last = Model.single_queue(lam=0.9, mu=1), Model.single_queue(lam=0.9, mu=1)
    last.set("queue", discipline="lifo")
    views = ["little", "sojourn", "percentiles"]
    return Lab(
        {"FIFO": first, "LIFO": last}, controls=["arrivals_rate", "server_rate"], views=views, **options
    )


def _feedback(**options: Any) -> Lab:
    model = Model(time_unit="h")
    model.generator("jobs", rate=4)
    for name, rate in [("build", 8), ("test", 7), ("mend", 3)]:
        model.queue(f"to {name}")
        model.server(name, rate=rate)
    model.router("verdict", policy="weighted", weights=[3, 1])
    model.sink("passed")
    model.connect("jobs", "to build", "build", "to test", "test", "verdict", "passed")
    model.connect("verdict", "to mend", "mend", "to test")
    rates = [f"{name}_rate" for name in ("jobs", "build", "test", "mend")]
    return Lab(model, controls=[*rates, "verdict_weight_passed", "verdict_weight_to_mend"], **options)


# Links name a lab by its key here, and its controls by their traits, so neither may change.
LABS: dict[str, tuple[str, Callable[..., Any]]] = {
    "mm1": ("M/M/1", MM1Lab),
    "buffer": ("Buffer", BufferLab),
    "router": ("Router", RouterLab),
    "classifier": ("Classifier", ClassifierLab),
    "network": ("Network", NetworkLab),
    "servers": ("Servers", lambda **options: Lab(Model.single_queue(lam=10, mu=4, c=3), **options)),
    "variability": ("Variability", _variability),
    "order": ("Order", _order),
    "chain": ("Chain", partial(MM1Lab, lam=0.8, mu=1, views=["chain", "calendar", "states"])),
    "runs": ("Short runs", partial(MM1Lab, lam=0.9, mu=1, views=["warm-up", "scatter"])),
    "feedback": ("Feedback", _feedback),
}


class Tabs(AnyWidget):
    _esm = script("sandbox")
    _css = styles("sandbox")
    titles: Any = List([[key, title] for key, (title, _) in LABS.items()]).tag(sync=True)
    reports: Any = List().tag(sync=True)
    query = Unicode().tag(sync=True)


class Sandbox(VBox):
    """Labs are made when first opened, and start paused.

    >>> sandbox = Sandbox()
    >>> sandbox.follow("?lab=buffer&K=20&lam=fast")
    >>> sandbox.lab.K, len(sandbox.reports)
    (20, 1)
    """

    def __init__(self) -> None:
        self._tabs, self._labs, self._key = Tabs(), dict[str, Any](), ""
        super().__init__([self._tabs], layout=Layout(overflow="visible"))
        self.add_class("qt-sandbox")
        self._tabs.on_msg(self._on_message)

    def __repr__(self) -> str:
        return f"The sandbox has {len(LABS)} labs: {', '.join(title for title, _ in LABS.values())}."

    def _repr_mimebundle_(self, **options: Any) -> Any:
        return super()._repr_mimebundle_(**options) | {"text/plain": repr(self)}  # Whole, and not cut short.

    @property
    def lab(self) -> Any:
        """The lab that is open, or None."""
        return self._labs.get(self._key)

    @property
    def query(self) -> str:
        """What follows the page's address in a link to the open lab."""
        return str(self._tabs.query)

    @property
    def reports(self) -> list[str]:
        """What was wrong with the last link."""
        return list(self._tabs.reports)

    def follow(self, query: str) -> None:
        """Open the lab that a link's query names. What is bad or unknown in it is reported and ignored."""
        reports = [f"The link is longer than {LONGEST_LINK:,} characters."] * (len(query) > LONGEST_LINK)
        pairs = [] if reports else parse_qsl(query.removeprefix("?"), keep_blank_values=True)
        given = {name: value for name, value in pairs if name not in NOT_OURS}
        if (version := given.pop("v", LINK_VERSION)) != LINK_VERSION:
            reports.append(
                f"The link has format {version[:20]!r}, and this qteach reads format {LINK_VERSION}."
            )
        if (key := given.pop("lab", "mm1")) not in LABS:
            reports.append(f"There is no lab called {key[:30]!r}.")
        if reports:
            key, given = "mm1", {}
        self._open(key)
        reports += _restore(self.lab, given)
        more = len(reports) - MOST_REPORTS
        self._tabs.reports = reports[:MOST_REPORTS] + [f"And {more} more."] * (more > 0)

    def _open(self, key: str) -> None:
        if key not in self._labs:
            self._labs[key] = LABS[key][1](playing=False)
            self._labs[key].watch(self._write_query)
        self._key, self.children = key, [self._tabs, self._labs[key]]
        self._write_query()

    def _write_query(self) -> None:
        # Every value is written, even a default, so that a link outlives a change of defaults.
        shown = [name for name in self.lab._live.shown_controls() if name != "playing"]
        values = {name: _written(self.lab.settings[name]) for name in shown}
        self._tabs.query = "?" + urlencode({"v": LINK_VERSION, "lab": self._key, **values})

    def _on_message(self, _: Any, message: Any, buffers: Any) -> None:
        if isinstance(message, dict) and isinstance(message.get("follow"), str) and not self._key:
            self.follow(message["follow"])
        elif isinstance(message, dict) and message.get("open") in list(LABS):
            self._tabs.reports = []
            self._open(message["open"])


def _written(value: Any) -> str:
    return (
        "none"
        if value is None
        else str(value).lower()
        if isinstance(value, bool)
        else str(value).removesuffix(".0")
    )


def _restore(lab: Any, given: dict[str, str]) -> list[str]:
    reports = {
        name: f"This lab has no setting called {name[:30]!r}." for name in given if name not in lab.settings
    }
    given = {name: value for name, value in given.items() if name in lab.settings}
    # Twice, because one value may be refused only until a later one is in, such as a first weight of 0.
    for name, value in [*given.items(), *given.items()]:
        try:
            lab._live.apply({name: value})
            reports.pop(name, None)
        except ValueError as error:
            reports[name] = str(error)[:200]
    lab.reset()
    return list(reports.values())
