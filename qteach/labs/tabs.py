"""The sandbox's labs."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from ..model.distributions import Exponential, Gamma
from ..model.model import Model
from ..model.times.schedule import Schedule
from .buffer import BufferLab
from .classifier import ClassifierLab
from .general import Lab
from .mm1 import MM1Lab
from .network import NetworkLab
from .router import RouterLab

BESIDE = ("router", "classifier", "network")  # Their scenes are tall, and so stand beside the first chart.
ROUTER_VIEWS = ["delay", "shares", "readout", "lengths", "loss", "rates", "batch", "policies"]


def _variability(**options: Any) -> Lab:
    model = Model.single_queue(lam=0.9, mu=1)
    model.set("server", service=Gamma(mean=1, scv=1))
    controls = ["arrivals_rate", "server_rate", "server_scv"]
    return Lab(model, controls=controls, against="server_scv", **options)


def _order(**options: Any) -> Lab:
    first = Model.single_queue(lam=0.9, mu=1)
    last = Model.single_queue(lam=0.9, mu=1)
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


def _classes(**options: Any) -> Lab:
    model = Model()
    model.generator("urgent", rate=0.3, size=Exponential(mean=1), priority=1, weight=2)
    model.generator("routine", rate=0.25, size=Exponential(mean=2), priority=2)
    model.queue("queue", discipline="preemptive")
    model.server("server", speed=1)
    model.connect("urgent", "queue", "server")
    model.connect("routine", "queue")
    controls = [
        "urgent_rate",
        "urgent_size",
        "queue_discipline",
        "routine_rate",
        "routine_size",
        "urgent_weight",
    ]
    views = ["class-waits", "sizes", "classes", "class-trace", "disciplines", "class-shares"]
    return Lab(model, controls=controls, views=views, **options)


def _call_centre(agents: int, **line: Any) -> Model:
    model = Model(time_unit="min")
    model.generator("calls", rate=48)
    model.queue("line", **line)
    model.server("agents", rate=1, count=agents)
    model.connect("calls", "line", "agents")
    return model


def _staffing(**options: Any) -> Lab:
    views = ["service-servers", "waits", "service", "wait-servers"]
    return Lab(_call_centre(50), controls=["calls", "agents"], views=views, wait_target=1 / 3, **options)


def _leaving(**options: Any) -> Lab:
    model = _call_centre(45, patience=Exponential(mean=2))
    controls = ["calls_rate", "line_patience", "agents_count"]
    views = ["abandonment-servers", "waits", "service", "trace"]
    return Lab(model, controls=controls, views=views, wait_target=1 / 3, **options)


def _rush(**options: Any) -> Lab:
    model, periods = Model(time_unit="min"), range(0, 180, 30)
    model.generator("arrivals", rate=Schedule({start: 1.5 if start == 60 else 0.5 for start in periods}))
    model.queue("queue")
    model.server("staff", rate=1, count=Schedule(dict.fromkeys(periods, 1)))
    model.connect("arrivals", "queue", "staff")
    controls = ["arrivals", *(f"staff_count_{start}" for start in periods)]
    return Lab(model, controls=controls, horizon=240, seed=3, **options)  # Its first day is a typical one.


def _line(model: Model, rates: dict[str, float]) -> Model:
    """Stations one after another, behind the model's only component."""
    (last,) = model.components
    for name, rate in rates.items():
        model.queue(f"to {name}")
        model.server(name, rate=rate)
        model.connect(last, f"to {name}", name)
        last = name
    return model


def _closed(**options: Any) -> Lab:
    model = Model()
    model.population("users", count=40, think=2)
    _line(model, {"processor": 20, "disk": 10})
    return Lab(model, controls=["users", "processor_rate", "disk"], **options)


def _blocking(**options: Any) -> Lab:
    model = Model(time_unit="min")
    model.generator("orders", rate=0.6)
    _line(model, {"cut": 1, "sew": 1})
    model.set("to sew", waiting_places=1, when_full="hold")
    controls = ["orders_rate", "cut_rate", "sew_rate", "to_sew_waiting_places", "to_sew_when_full"]
    return Lab(model, controls=controls, against="to_sew_waiting_places", **options)


class Tab(NamedTuple):
    title: str
    build: Callable[..., Lab]


# Links name a lab by its key here, and its controls by their traits, so neither may change.
LABS = {
    "mm1": Tab("M/M/1", MM1Lab),
    "buffer": Tab("Buffer", BufferLab),
    "router": Tab("Router", partial(RouterLab, views=ROUTER_VIEWS)),
    "classifier": Tab("Classifier", ClassifierLab),
    "network": Tab("Network", NetworkLab),
    "servers": Tab("Servers", lambda **options: Lab(Model.single_queue(lam=10, mu=4, c=3), **options)),
    "variability": Tab("Variability", _variability),
    "order": Tab("Order", _order),
    "chain": Tab("Chain", partial(MM1Lab, lam=0.8, mu=1, views=["chain", "calendar", "states"])),
    "runs": Tab("Short runs", partial(MM1Lab, lam=0.9, mu=1, views=["warm-up", "scatter"])),
    "feedback": Tab("Feedback", _feedback),
    "classes": Tab("Classes", _classes),
    "staffing": Tab("Staffing", _staffing),
    "leaving": Tab("Leaving", _leaving),
    "rush": Tab("Rush", _rush),
    "closed": Tab("Closed", _closed),
    "blocking": Tab("Blocking", _blocking),
}
# The tabs of one group are on show at a time.
GROUPS = {
    "One queue": ["mm1", "buffer", "servers", "variability", "chain", "runs"],
    "Routing": ["router", "classifier", "network"],
    "Who goes next": ["order", "classes"],
    "Services": ["staffing", "leaving", "rush"],
    "Bottlenecks": ["feedback", "closed", "blocking"],
}
