"""What every lab does: it runs a model under its settings, and has its views draw."""

import copy
import math
from collections.abc import Callable, Iterable
from functools import partial
from time import monotonic
from typing import Any

from ..model.metrics import Metric
from ..model.values import number, one_of
from ..theory.predict import predict
from ..theory.prediction import Prediction
from .controls import Choice, Control, Number, Settings, Switch
from .refining import SLICE, Study, Worker
from .run import Run
from .scene import Scene
from .settings import Controlled
from .transport import SPEEDS, Transport
from .views.view import View, side_by_side


class LiveLab(Controlled):
    """A subclass declares its controls, and defines `_build` and `_catalogue`."""

    playing = Switch("Play", True, place="bar")
    speed = Choice("Speed", 1, {speed: f"{speed:g}×" for speed in SPEEDS}, place="bar")
    seed = Number("Seed", 1, whole=True, most=10**9, place="bar")
    hide_theory = Switch("Hide theory", False, place="bar")

    _scene: type[View] = Scene
    _run: type[Run] = Run
    _usual_views: tuple[str, ...] = ()
    _step_to_arrival = False

    def _build(self, settings: Settings) -> Any:
        """The Model or Network that the settings describe, or a dict of them to show side by side."""
        raise NotImplementedError

    def _catalogue(self) -> dict[str, View]:
        """The views on offer, by name."""
        raise NotImplementedError

    def _more_controls(self) -> dict[str, Control]:
        """Controls that depend on the arguments, and so cannot be class attributes."""
        return {}

    def __init__(
        self,
        *,
        controls: Iterable[str] | None = None,
        views: Iterable[str] | None = None,
        after: Any = (),
        **settings: Any,
    ) -> None:
        self._watchers: list[Callable[[], object]] = []
        self._worker, self._transport, self._runs = Worker(), Transport(), list[Run]()
        self._pinned: Settings | None = None
        self._width = 1200.0
        self._questions = list(after) if isinstance(after, list | tuple) else [after]
        if not all(hasattr(question, "skip") for question in self._questions):
            raise ValueError(f"after is {after!r:.60}. Give a Question, a Sketch or a list of them.")
        catalogue = self._catalogue()
        names = self._usual_views if views is None else listed(views)
        self._chosen = {name: catalogue[one_of(name, "A view", catalogue)] for name in names}
        of_views = {n: control for view in self._chosen.values() for n, control in view.controls.items()}
        super().__init__(
            self._more_controls() | of_views, None if controls is None else listed(controls), settings
        )
        for question in self._questions:
            question.observe(lambda _: self._refresh(), "done")
        self._first = self._picture = self._draw()

    # What programs and challenges use. Side by side, the first five are dicts by the systems' names.

    @property
    def model(self) -> Any:
        """A copy of the model as the controls now stand."""
        return self._each(lambda run: run.model.copy())

    @property
    def sim(self) -> Any:
        """The simulation that is being animated. It keeps no records."""
        return self._each(lambda run: run.sim)

    @property
    def theory(self) -> Any:
        """What `predict` gives for the model."""
        return self._each(lambda run: run.theory)

    @property
    def this_run(self) -> Any:
        """The animated run's figures since the last change, as floats."""
        return self._each(Run.figures)

    @property
    def long_run(self) -> Any:
        """The result of the long runs as far as they have come, or None before the first has ended."""
        return self._each(lambda run: self._study(run).result)

    def advance(self, duration: float) -> None:
        """Move simulated time on and redraw. It needs no browser."""
        with self._lock:
            duration = self._transport.checked(self._runs, number(duration, "The duration"))
            self._move(partial(self._transport.advance, self._runs, duration))
            self._worker.work(SLICE)
            self._refresh()

    def settle(self) -> None:
        """Finish the long runs now, rather than between frames."""
        with self._lock:
            self._refresh()
            while self._worker.busy:
                self._worker.work(math.inf)
                self._refresh()

    def reset(self) -> None:
        """Start again from empty, with the controls as they stand."""
        with self._lock:
            self._start(self._systems(self._settings))
            self._refresh()

    def watch(self, callback: Callable[[], object]) -> None:
        """Have `callback()` called after every change and every frame."""
        self._watchers.append(callback)

    def _each(self, read: Callable[[Run], Any]) -> Any:
        with self._lock:
            return {run.name: read(run) for run in self._runs} if self._runs[0].name else read(self._runs[0])

    def _study(self, run: Run) -> Study:
        percentiles = any(view.needs_percentiles for view in self._chosen.values())
        study = self._worker.study(run.model, self.seed, thorough=True, percentiles=percentiles)
        study.watched.add(Metric("W"))
        study.hopeless = not run.theory.stable
        return study

    # From settings to runs.

    def _systems(self, settings: Settings) -> dict[str, Any]:
        built = self._build(settings)
        return {name: s.checked() for name, s in (built if isinstance(built, dict) else {"": built}).items()}

    def _predict(self, system: Any) -> Prediction:
        """Curves of different figures against one parameter ask about the same systems."""
        if (key := system.key()) not in self._predictions:
            self._predictions[key] = predict(system)
        return self._predictions[key]

    def _adopt(self, settings: dict[str, Any], changed: list[str]) -> None:
        systems = self._systems(settings)
        self._settings, self._predictions = settings, dict[Any, Prediction]()
        if "seed" in changed or not self._runs or not all(r.sim.fits(systems[r.name]) for r in self._runs):
            self._start(systems)
        elif any(run.key != systems[run.name].key() for run in self._runs):
            for run in self._runs:
                run.update(systems[run.name], self._describe(settings, changed))
            self._transport.retune(self._runs)
        if settings["playing"] and "playing" in changed:
            self._transport.message = ""

    def _start(self, systems: dict[str, Any]) -> None:
        self._runs = [self._run(name, system, self.seed) for name, system in systems.items()]
        self._transport.start(self._runs)
        self._scenes = [self._scene().attach(self, run) for run in self._runs]
        self._views = {
            name: [copy.copy(view).attach(self, run) for run in self._runs]
            for name, view in self._chosen.items()
        }
        self._version += 1

    # What the browser asks for.

    def _obey(self, request: dict[str, Any]) -> None:
        if isinstance(width := request.get("width"), int | float) and 200 <= width <= 4000:
            self._width = width
        self._offer({name: value for name, value in request.get("set", {}).items() if name in self._controls})
        for name, *arguments in request.get("do", ())[:20]:
            if action := self._actions().get(name):
                self._move(partial(action, *arguments))
        if self.playing and not self._covered:
            self._move(partial(self._transport.play, self._runs, self.speed, monotonic()))

    def _actions(self) -> dict[str, Callable[..., object]]:
        actions: dict[str, Callable[..., object]] = {
            "step": self._step,
            "skip": lambda: self._transport.skip(self._runs),
            "reset": lambda: self._start(self._systems(self._settings)),
            "pin": self._pin,
            "uncover": lambda: [question.skip() for question in self._questions if not question.done],
        }
        for view in [*self._scenes, *(views[0] for views in self._views.values())]:
            actions |= view.actions()
        return actions

    def _move(self, motion: Callable[[], object]) -> None:
        """A run that cannot go on pauses the lab, and says why."""
        try:
            motion()
        except ValueError as reason:
            self._apply({"playing": False})
            self._transport.message = str(reason)

    def _step(self) -> None:
        self._apply({"playing": False})
        self._transport.step(self._runs, self._step_to_arrival)

    def _pin(self) -> None:
        self._pinned = None if self._pinned else {**self._settings, "picture": self._picture}
        self._version += 1

    # Drawing.

    @property
    def _covered(self) -> bool:
        return not all(question.done for question in self._questions)

    def _draw(self) -> dict[str, Any]:
        if self._covered:
            return {"state": {"covered": True}}
        self._worker.forget()
        scenes = {f"scene {i}": scene for i, scene in enumerate(self._scenes)}
        panels = {
            f"{name} {i}": views[i].finish(spec, f"{name} {i}")
            for name, views in self._views.items()
            for i, spec in enumerate(side_by_side(views))
        }
        controls = self._draw_controls()
        homeless = [text for name, text in self._errors.items() if all(c["name"] != name for c in controls)]
        return {
            **{key: scene.draw() for key, scene in scenes.items()},
            **{f"{key} motion": scene.motion() for key, scene in scenes.items()},
            **panels,
            "controls": controls,
            "status": self._transport.status(self._runs, self.hide_theory, homeless),
            "state": {
                "playing": self.playing,
                "busy": self._worker.busy,
                "hurried": self._worker.hurried,
                "pinned": bool(self._pinned),
                "pinnable": any(view.pins for view in self._chosen.values()),
                "scenes": list(scenes),
                "panels": list(panels),
            },
        }

    def _between_frames(self) -> None:
        if not self._covered:
            self._worker.work_politely()
            self._notify()

    def _refresh(self) -> None:
        with self._lock:
            self._redraw()
            self._notify()

    def _notify(self) -> None:
        for callback in self._watchers:
            callback()


def listed(names: Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)
