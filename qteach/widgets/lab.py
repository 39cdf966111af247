"""A live lab as an ipywidget: a trait for each setting, and a picture for each frame."""

import base64
import math
import os
import warnings
from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from traitlets import Bunch, TraitType

from ..drawing.panels import as_json
from ..drawing.plots import Size
from ..live.controls import Settings
from ..live.lab import LiveLab
from ..live.run import Run
from ..live.snapshot import snapshot
from ..model.values import one_of, refusal
from .background import Background
from .frames import Framed
from .painter import BqplotPainter, painter_for

if TYPE_CHECKING:
    from ..stills.sheet import Sheet

MOST_PRESSES = 20  # In one request.


class Setting(TraitType[Any, Any]):
    """A trait whose value the live lab keeps, so that `lab.lam = 9.5` moves a slider."""

    allow_none = True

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

    playing = Setting()
    speed = Setting()
    seed = Setting()
    hide_theory = Setting()

    def __init__(self, live: LiveLab, after: Any = (), charts: str | None = None) -> None:
        self._questions = list(after) if isinstance(after, list | tuple) else [after]
        if not all(hasattr(question, "skip") for question in self._questions):
            raise ValueError(f"after is {after!r:.60}. Give a Question, a Sketch or a list of them.")
        self._live = live
        self._painter = painter_for(charts, self._refresh)
        self._watchers: list[Callable[[], object]] = []
        self._go_back = live.bookmark()
        self._has_been_shown = False
        self.add_traits(**{name: Setting() for name in live.controls if not self.has_trait(name)})
        super().__init__(self._painter.parcel)
        self._background = Background(live.worker, self._lock)
        live.on_change = self._announce
        for question in self._questions:
            question.observe(self._follow_question, "done")
        self._first = self._picture = self._draw()

    # Settings.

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

    def _assign(self, name: str, value: Any) -> None:
        """Assigning to a trait is like typing in its box: a bad value is shown there, and not raised."""
        with self._lock:
            self._change(lambda: self._live.offer({name: value}))
            if name in self.errors:
                warnings.warn(self.errors[name], stacklevel=4)

    def _announce(self, name: str, old: Any, new: Any) -> None:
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
        return self._each(lambda run: run.theory)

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
            picture = self._sheet(views if view is None else [one_of(view, "The chart", views)], quick=False)
            self._refresh()
        return picture

    def _sheet(self, views: list[str], quick: bool) -> "Sheet":
        from ..stills.sheet import sheet  # Late, because matplotlib is slow to import.

        taken = snapshot(self._live, views, quick)
        return sheet(taken.charts, taken.columns, taken.caption)

    def _repr_mimebundle_(self, **options: Any) -> Any:
        """Beside the widget go words and a picture, for GitHub and nbconvert."""
        bundle: Any = super()._repr_mimebundle_(**options)
        data, metadata = bundle
        with self._lock:
            if self._covered:
                data["text/plain"] = "A lab opens here once you have made your prediction above."
            elif _wants_pictures() and (views := list(self._live.charts())):
                picture = self._sheet(views, quick=True)
                data["image/png"] = base64.b64encode(picture._repr_png_()).decode()
                metadata["image/png"] = {"width": round(96 * picture.get_figwidth())}
        return data, metadata

    # Frames.

    @property
    def _covered(self) -> bool:
        return not all(question.done for question in self._questions)

    def _carry_out(self, request: dict[str, Any]) -> None:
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
            if name == "uncover":
                for question in self._questions:
                    question.skip()
            else:
                live.press(name, *arguments)
        if not self._covered:
            live.play()

    def _draw(self) -> dict[str, Any]:
        if self._covered:
            return {"state": {"covered": True}}
        live = self._live
        scenes = {f"scene {i}": scene for i, scene in enumerate(live.scenes)}
        panels = {f"{name} {i}": one for name, row in live.panels().items() for i, one in enumerate(row)}
        return {
            **{key: scene.draw() for key, scene in scenes.items()},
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
                "pinned": live.pin is not None,
                "pinnable": any(view.pins for view in live.views.values()),
                "scenes": list(scenes),
                "panels": list(panels),
            },
        }

    def _resend(self) -> None:
        self._painter.resend()

    def _between_frames(self) -> None:
        if self._covered:
            return
        if getattr(self.comm, "kernel", None) is None:  # A program stands in for the page: there is no loop.
            self._background.turns.take()
        else:
            self._background.carry_on()
        self._notify()

    def _refresh(self) -> None:
        with self._lock:
            self._redraw()
            self._notify()

    def _notify(self) -> None:
        for callback in self._watchers:
            callback()


def _wants_pictures() -> bool:
    """Nobody would see them on a page of `qteach serve` or of Voilà, which each set one of these."""
    return os.environ.get("QTEACH_PICTURES") != "off" and "VOILA_PREHEAT" not in os.environ


def _within(value: Any, low: float, high: float) -> bool:
    return isinstance(value, int | float) and low <= value <= high
