"""What all views share."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Self

from ...engine.parts import Move
from ..chart import SIMULATION, THEORY, Spec, highest
from ..controls import Control
from ..run import Run


class View:
    """A lab declares a view once, and attaches a copy of it to every run."""

    controls: Mapping[str, Control] = {}  # Its own, which become traits of the lab.
    needs_percentiles = False
    pins = False  # Whether "pin this curve" keeps its curve.

    def attach(self, lab: Any, run: Run) -> Self:
        self.lab, self.run = lab, run
        run.listeners.append(self)
        self.start()
        self.restart()
        return self

    @property
    def unit(self) -> str:
        return str(self.run.model.time_unit)

    def start(self) -> None:
        """A run begins."""

    def restart(self) -> None:
        """The averages begin, as they do again after each change of the model."""

    def hear(self, moves: list[Move]) -> None:
        """The run has moved on. The list is emptied afterwards."""

    def draw(self) -> Spec:
        raise NotImplementedError

    def motion(self) -> Spec:
        """For a scene: what changes from frame to frame."""
        return {}

    def actions(self) -> dict[str, Callable[..., object]]:
        """What its buttons do."""
        return {}

    def finish(self, spec: Spec, key: str) -> Spec:
        """Apply "hide theory" and "pin this curve", which work alike for every chart."""
        lab = self.lab
        if self.run.name:
            spec = spec | {"title": f"{self.run.name}: {spec['title']}"}
        if spec["kind"] != "chart":
            return spec
        if lab.hide_theory:
            spec = spec | {
                "series": [one for one in spec["series"] if one["role"] != THEORY],
                "marks": [mark | {"y": None} for mark in spec["marks"] if mark["role"] != THEORY],
            }
        old = lab._pinned["picture"].get(key) if lab._pinned and self.pins else None
        if old and all(old[axis]["label"] == spec[axis]["label"] for axis in "xy"):
            differ = [name for name in lab._exposed if lab._pinned[name] != lab.settings[name]]
            label = ": ".join(filter(None, ["pinned", lab._describe(lab._pinned, differ)]))
            lines = [one for one in old["series"] if one["role"] == THEORY and highest([one])]
            kept = [] if lab.hide_theory else lines[:1]
            kept = kept or [one for one in old["series"] if one["role"] == SIMULATION][:1]
            spec = spec | {
                "series": spec["series"] + [one | {"role": "pinned", "label": label} for one in kept]
            }
            spec = _same_height([spec, old])[0]
        return spec


def side_by_side(views: Sequence[View]) -> list[Spec]:
    """Each view's panel. Charts of two systems get the same scale, or the eye would be misled."""
    specs = [view.draw() for view in views]
    return _same_height(specs) if len(specs) > 1 and specs[0]["kind"] == "chart" else specs


def _same_height(charts: list[Spec]) -> list[Spec]:
    if any(chart["y"].get("log") for chart in charts):
        return charts
    top = max(c["y"]["high"] or max(highest(c["series"]), c["y"].get("atLeast", 0)) for c in charts)
    return [c | {"y": c["y"] | {"high" if c["y"]["high"] else "atLeast": top}} for c in charts]
