"""A stand-in for the browser, and models that several tests draw."""

import json
from itertools import count

import pytest

import qteach as qt


class Screen:
    """Asks a lab for frames as static/frames.js does, and keeps the picture that they add up to."""

    def __init__(self, lab):
        self.lab, self.parts, self.messages, self._ids = lab, {}, [], count()
        lab.send = self._receive
        self.ask(whole=True, set={"playing": False})

    def _receive(self, message):
        self.messages.append(json.loads(json.dumps(message, allow_nan=False)))
        self.parts |= self.messages[-1]["parts"]

    def ask(self, **request):
        self.lab._handle_custom_msg({"id": next(self._ids), **request}, [])
        return self.messages[-1]

    def type(self, **edits):
        return self.ask(set=edits)

    def press(self, *action):
        return self.ask(do=[list(action)])

    def panel(self, name, system=0):
        return self.parts[f"{name} {system}"]

    def series(self, name, label, system=0):
        (found,) = [one for one in self.panel(name, system)["series"] if one["label"].startswith(label)]
        return found

    def row(self, name, label, system=0):
        return next(row[1:] for row in self.panel(name, system)["rows"] if row[0].startswith(label))

    def control(self, name):
        return next(spec for spec in self.parts["controls"] if spec["name"] == name)

    @property
    def warning(self):
        return self.parts["status"]["warning"]


@pytest.fixture
def screen(monkeypatch):
    """`screen(lab)` is a paused lab as a browser would have it."""
    # Each frame works on the long runs for a set time. A test that needs their figures asks for them.
    monkeypatch.setattr("qteach.live.backoff.TURN", 0.002)
    monkeypatch.setattr("qteach.live.lab.SLICE", 0.002)
    return Screen


@pytest.fixture(scope="module", params=["bqplot", "svg"])
def charts(request):
    """Each renderer in turn."""
    return request.param


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """The default run tries what does not concern the charts with the quicker renderer only."""
    for item in items:
        if item.get_closest_marker("not_about_charts") and item.callspec.params["charts"] == "bqplot":
            item.add_marker(pytest.mark.slow)


@pytest.fixture
def clinic():
    """Three stations, with feedback."""
    model = qt.Model(time_unit="min")
    model.generator("patients", rate=2)
    for name, rate, servers in [("triage", 4, 1), ("doctor", 1.2, 3), ("lab", 2, 1)]:
        model.queue(f"{name} queue")
        model.server(name, rate=rate, count=servers)
    model.router("verdict", policy="weighted", weights=[3, 1])
    model.sink("home")
    model.delay("walk", 0.5)
    model.connect("patients", "triage queue", "triage", "doctor queue", "doctor", "verdict", "home")
    model.connect("verdict", "lab queue", "lab", "walk", "doctor queue")
    return model
