"""A live lab as an ipywidget: a trait for each setting, and a picture for each frame."""

import math
import warnings
from collections.abc import Callable, Mapping
from functools import partial
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from traitlets import Any as AnyTrait
from traitlets import Bunch

from ...drawing.panels import as_json
from ...drawing.plots import Size
from ...live.controls import Settings, Spec
from ...live.lab import LiveLab
from ...live.row import can_pin, shows_a_pin
from ...live.run import Run
from ...live.views.view import Scene
from ...model.inputs.values import one_of, refusal
from .background import Background
from .frames import Framed, FrameRequest
from .painter import BqplotPainter, painter_for
from .pictures import Pictures, pictures_are_wanted
from .stored_picture import Bundle, is_in_jupyterlab

if TYPE_CHECKING:
    from ...drawing.stills.sheet import Sheet

MOST_PRESSES = 20  # In one request.


class SettingTrait(AnyTrait):
    """A trait whose value the live lab keeps, so that `lab.lam = 9.5` moves a slider."""

    def get(self, obj: Any, cls: Any = None) -> Any:
        return obj.settings[self.name]

    def set(self, obj: Any, value: Any) -> None:
        obj._assign(self.name, value)


class NoSuchFigure(KeyError, ValueError):
    """It is a missing key, and like all bad input a ValueError."""

    __str__ = ValueError.__str__


class FiguresByView(dict[str, Any]):
    """A missing name gets `why_not(name)` as its message."""

    def __init__(self, figures: Mapping[str, Any], why_not: Callable[[str], str]) -> None:
        super().__init__(figures)
        self._why_not = why_not

    def __missing__(self, view: str) -> Any:
        raise NoSuchFigure(self._why_not(view))


class LabWidget(Framed):
    """It stays covered until the questions that it comes `after` are done."""

    playing = SettingTrait()
    speed = SettingTrait()
    seed = SettingTrait()
    hide_theory = SettingTrait()

    def __init__(self, live: LiveLab, after: Any = (), charts: str | None = None) -> None:
        self._questions = list(after) if isinstance(after, list | tuple) else [after]
        if not all(hasattr(question, "skip") for question in self._questions):
            raise ValueError(f"after is {after!r:.60}. Give a Question, a Sketch or a list of them.")
        self._live = live
        self._painter = painter_for(charts, self._refresh)
        self._pictures = Pictures(live, self._painter)
        self._is_left_alone = False
        self._watchers: list[Callable[[], object]] = []
        self._go_back = live.bookmark()
        self._has_been_shown = False
        self._add_settings()
        super().__init__(self._painter.parcel)
        self._background = Background(live.worker, self._lock)
        live.on_change = self._announce
        for question in self._questions:
            question.observe(self._follow_question, "done")
        self._first = self._picture = self._draw()

    # Settings.

    def _add_settings(self) -> None:
        self.add_traits(**{name: SettingTrait() for name in self.settings if not self.has_trait(name)})

    @property
    def settings(self) -> Settings:
        """Every control's value, by the name of its trait."""
        return self._live.settings

    @property
    def errors(self) -> Mapping[str, str]:
        """The messages now shown beside controls."""
        return MappingProxyType(self._live.errors)

    def set(self, **settings: Any) -> None:
        """Move several controls at once. A bad value raises ValueError and changes nothing."""
        self._change(lambda: self._live.apply(settings))

    def _assign(self, name: str, value: object) -> None:
        """Assigning to a trait is like typing in its box: a bad value is shown there, and not raised."""
        with self._lock:
            self._change(lambda: self._live.offer({name: value}))
            if name in self.errors:
                warnings.warn(self.errors[name], stacklevel=4)

    def _announce(self, name: str, old: object, new: object) -> None:
        self.notify_change(Bunch(name=name, old=old, new=new, owner=self, type="change"))

    # What programs and challenges use. Side by side, the first five are dicts by the systems' names.

    @property
    def model(self) -> Any:
        """A copy of the model as the controls now stand. A network is without the cables that are cut."""
        return self._each(lambda run: run.standing.copy())

    @property
    def sim(self) -> Any:
        """The simulation that is being animated. It keeps no records."""
        return self._each(lambda run: run.sim)

    @property
    def theory(self) -> Any:
        """What `predict` gives for the model."""
        return self._each(self._live.full_theory)

    @property
    def this_run(self) -> Any:
        """The animated run's figures since the last change, as floats."""
        return self._each(Run.figures)

    @property
    def long_run(self) -> Any:
        """The result of the long runs as far as they have come, or None before the first has ended."""
        return self._each(lambda run: self._live.long_runs(run).result)

    @property
    def ready(self) -> bool:
        """Whether every chart and table has its first figures for the present settings."""
        with self._lock:
            self._live.panels_of(self._live.views)
            return not self._live.worker.awaited

    def advance(self, duration: float) -> None:
        """Move simulated time on and redraw. It needs no browser."""
        self._change(lambda: self._live.advance(duration))

    def settle(self) -> None:
        """Finish the long runs now, rather than between frames."""
        with self._lock:
            self._refresh()  # Views and challenges ask for long runs as they look at the lab.
            while self._live.worker.busy:
                self._live.worker.work(math.inf)
                self._refresh()

    def reset(self) -> None:
        """Start again from empty, with the controls as they stand."""
        self._change(self._live.reset)

    def watch(self, callback: Callable[[], object]) -> None:
        """Have `callback()` called after every change and every frame."""
        self._watchers.append(callback)

    def close(self) -> None:
        """Free the lab and its figures."""
        if hasattr(self, "_painter"):  # A lab whose arguments were refused has none.
            self._painter.close()
            self._pictures.close()
        if hasattr(self, "_background"):
            self._background.stop()
        super().close()

    def _start_over(self) -> None:
        """Become again what the student first saw."""
        self._change(self._go_back)

    def _follow_question(self, change: Bunch) -> None:
        if change.new:
            self._refresh()
        else:  # Only "Start over" takes an answer back.
            self._start_over()

    def _each(self, read: Callable[[Run], Any]) -> Any:
        with self._lock:
            runs = self._live.runs
            return {run.name: read(run) for run in runs} if runs[0].name else read(runs[0])

    def _change(self, change: Callable[[], object]) -> None:
        with self._lock:
            change()
            self._refresh()

    def __repr__(self) -> str:
        settings = ", ".join(f"{name}={self.settings[name]!r}" for name in self._live.main_controls())
        return f"<{type(self).__name__}: {settings}>"

    # Charts.

    @property
    def charts(self) -> str:
        """The renderer: "bqplot" or "svg"."""
        return self._painter.name

    @property
    def figures(self) -> Mapping[str, Any]:
        """Each chart's live `bqplot.Figure`, by its view's name. Side by side, each is a dict by system."""
        painter = self._painter
        if not isinstance(painter, BqplotPainter):
            advice = 'This lab draws with charts="svg", so it has no figures. Give it charts="bqplot".'
            return FiguresByView({}, lambda view: advice)
        figures = {}
        with self._lock:
            names = [run.name for run in self._live.runs]
            for view, row in self._live.charts().items():
                found = {names[i]: painter.figure(f"{view} {i}", chart) for i, chart in enumerate(row)}
                figures[view] = found.get("", found)
        return FiguresByView(figures, lambda view: refusal(view, "The chart", figures))

    # Still pictures.

    def snapshot(self, view: str | None = None) -> "Sheet":
        """One chart, or all of them, as a matplotlib Figure with the parameters in its caption.

        It finishes their long runs first. If the lab has not run yet, it shows how the run will begin.
        """
        with self._lock:
            views = list(self._live.charts())
            if not views:
                raise ValueError(f"This lab has no chart. Its views are: {', '.join(self._live.views)}.")
            picture = self._pictures.sheet(views if view is None else [one_of(view, "The chart", views)])
            self._refresh()
        return picture

    def _repr_mimebundle_(self, **options: Any) -> Any:
        """Beside the widget go words and a picture, for GitHub and nbconvert."""
        bundle: Any = super()._repr_mimebundle_(**options)
        data, metadata = bundle
        still, about_still = self._still(self._covered)
        return data | still, metadata | about_still

    def _ipython_display_(self) -> None:
        """In JupyterLab the picture is an output of its own, which follows the lab."""
        if not (pictures_are_wanted() and is_in_jupyterlab()):
            raise NotImplementedError  # IPython then takes the bundle.
        bundle: Any = super()._repr_mimebundle_()
        # One that began covered stays so, or a teacher who tried it would store the answer.
        self._pictures.store(bundle[0], partial(self._still, self._covered))

    def _still(self, is_covered: bool) -> Bundle:
        if is_covered:
            return {"text/plain": "A lab opens here once you have made your prediction above."}, {}
        with self._lock:
            return self._pictures.bundle(repr(self))

    # Frames.

    @property
    def _covered(self) -> bool:
        return not all(question.done for question in self._questions)

    def _carry_out(self, request: FrameRequest) -> None:
        live = self._live
        if _within(request.get("width"), 200, 4000):
            live.width = live.scene_width = request["width"]
        if _within(request.get("scene_width"), 200, 4000):
            live.scene_width = request["scene_width"]
        if _within(request.get("chart_width"), 100, 4000) and _within(request.get("chart_em"), 4, 100):
            self._painter.size = Size(request["chart_width"], request["chart_em"])
        if edits := {name: value for name, value in request.get("set", {}).items() if name in live.controls}:
            live.offer(edits)
            self._background.turns.note_change()
        if not self._has_been_shown:  # The notebook may have set it up further since it was made.
            self._has_been_shown = True
            self._go_back = live.bookmark()
        for name, *arguments in request.get("do", ())[:MOST_PRESSES]:
            self._press(name, *arguments)
        if self._is_on_show:
            live.play()

    @property
    def _is_on_show(self) -> bool:
        return not self._covered

    def _press(self, name: str, *arguments: Any) -> None:
        if name == "uncover":
            for question in self._questions:
                question.skip()
        elif name == "leave":
            self._is_left_alone = True
        else:
            self._live.press(name, *arguments)

    def _draw(self) -> dict[str, Any]:
        if self._covered:
            return {"state": {"covered": True}}
        live = self._live
        scenes = {f"scene {i}": scene for i, scene in enumerate(live.scenes)}
        panels = {f"{name} {i}": one for name, row in live.panels().items() for i, one in enumerate(row)}
        return {
            **{key: self._draw_scene(scene) for key, scene in scenes.items()},
            **{f"{key} motion": scene.motion() for key, scene in scenes.items()},
            **{key: self._painter.paint(key, panel) for key, panel in panels.items()},
            "controls": live.draw_controls(),
            "glance": as_json(live.glance()),
            "coming": live.coming(),
            "status": as_json(live.status()),
            "state": {
                "playing": self.playing,
                "busy": live.worker.busy,
                "hurried": live.worker.awaited and not self._background.turns.crowded,
                "pinned": shows_a_pin(live.rows),
                "pinnable": shows_a_pin(live.rows) or can_pin(live.rows),
                "scenes": list(scenes),
                "panels": list(panels),
            },
        }

    def _draw_scene(self, scene: Scene) -> Spec:
        return scene.draw()

    def _resend(self) -> None:
        self._painter.resend()

    def _between_frames(self) -> None:
        if self._covered:
            return
        if getattr(self.comm, "kernel", None) is None:  # A program stands in for the page: there is no loop.
            self._background.turns.take()
        else:
            self._background.carry_on()
        if self._is_left_alone:
            self._is_left_alone = False
            self._pictures.refresh()
        self._notify()

    def _refresh(self) -> None:
        with self._lock:
            self._redraw()
            self._notify()

    def _notify(self) -> None:
        for callback in self._watchers:
            callback()


def _within(value: object, low: float, high: float) -> bool:
    return isinstance(value, int | float) and low <= value <= high
