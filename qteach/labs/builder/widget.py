"""`Builder`: a lab whose model can be drawn."""

import os
from collections.abc import Callable
from dataclasses import asdict
from typing import Any, Self

from traitlets import Dict, List, Unicode

from ...live.controls import Spec
from ...live.run import NothingRuns, Run
from ...live.views.view import Scene
from ...model.model import Model
from ...widgets.homework.lab_task import Standing
from ...widgets.lab.frames import STYLES, FrameRequest
from ...widgets.lab.stored_picture import Bundle
from ...widgets.questions.challenge_keys import new_key
from ...widgets.shared.assets import script, styles
from ...widgets.shared.hosting import hosting
from ..general import Lab
from . import documents
from .canvas import Canvas, diagram_of
from .documents import Document
from .drawing import Drawing
from .loads import loads
from .palette import draw_palette
from .project import Project
from .requests import Requests
from .words import in_words


class Builder(Lab):
    """A canvas on which to draw a model, which runs beside its theory while it is drawn.

    It starts blank, or with a copy of a `model`. It is a lab too, so a `Challenge` can watch it, and it stays
    covered until the questions that it comes `after` are done. The browser keeps what is drawn, and the
    page's address can name a drawing. With `keep=False`, neither is so.

    >>> builder = Builder(Model.single_queue(lam=8, mu=10))
    >>> builder.lab.arrivals_rate = 9
    >>> builder.model["arrivals"].time.rate, round(builder.lab.theory.W, 6)
    (9.0, 1.0)
    """

    _esm = script("builder/static/builder.js")
    _css = styles(*STYLES, "shared/static/links/links.css", "builder/static/builder.css")
    _palette: Any = List().tag(sync=True)
    _key = Unicode().tag(sync=True)  # Its name in the browser's storage, if it is to be kept there.
    _hosting = Dict().tag(sync=True)
    _notebook = Unicode().tag(sync=True)

    def __init__(
        self, model: Model | None = None, *, after: Any = (), charts: str | None = None, keep: bool = True
    ) -> None:
        first = _drawing_of(Model() if model is None else model)
        self._project = Project(first, taken=dir(type(self)))
        self._requests = Requests(self._project)
        self._canvas = Canvas(self._project)
        super().__init__(self._project.lab, after=after, charts=charts)
        self._palette = draw_palette()
        self._key = new_key(documents.as_text(Document(first))) if keep else ""
        self._hosting = asdict(hosting())
        self._notebook = os.environ.get("JPY_SESSION_NAME", "")

    @property
    def model(self) -> Model:
        """A copy of the model as it is drawn, finished or not. Assign one to draw that instead."""
        with self._lock:
            return self._project.bench.model.copy()

    @model.setter
    def model(self, model: Model) -> None:
        drawing = _drawing_of(model)
        self._change(lambda: self._project.bench.open(drawing, "A program has drawn another model."))

    @property
    def lab(self) -> Self | None:
        """The builder as the lab of what is drawn, or None while that cannot run."""
        return self if self._project.is_running else None

    def __repr__(self) -> str:
        return repr(self._project.bench.model).replace("<Model", "<Builder", 1)

    # Its settings come and go with the components, so they are attributes without being traits.

    def _add_settings(self) -> None:
        pass

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("_") and self._is_a_setting(name):
            self._refuse_unless_running()
            return self.settings[name]
        return super().__getattribute__(name)

    def __setattr__(self, name: str, value: object) -> None:
        if not name.startswith("_") and self._is_a_setting(name) and not self.has_trait(name):
            self._refuse_unless_running()
            self._assign(name, value)
        else:
            super().__setattr__(name, value)

    def _is_a_setting(self, name: str) -> bool:
        return "_live" in vars(self) and name in self.settings

    # What only a model that runs can do.

    def _refuse_unless_running(self) -> None:
        if not self._project.is_running:
            raise NothingRuns(self._project.diagnosis.why_not)

    def set(self, **settings: Any) -> None:
        if not all(map(self.has_trait, settings)):
            self._refuse_unless_running()
        super().set(**settings)

    def advance(self, duration: float) -> None:
        self._refuse_unless_running()
        super().advance(duration)

    @property
    def figures(self) -> Any:
        self._refuse_unless_running()
        return super().figures

    def snapshot(self, view: str | None = None) -> Any:
        self._refuse_unless_running()
        return super().snapshot(view)

    def _each(self, read: Callable[[Run], Any]) -> Any:
        self._refuse_unless_running()
        return super()._each(read)

    def _still(self, is_covered: bool) -> Bundle:
        if is_covered:
            return super()._still(is_covered)
        return {"text/plain": repr(self), "image/svg+xml": diagram_of(self._project).document()}, {}

    def _start_over(self) -> None:
        self._change(self._project.start_over)

    def _refresh(self) -> None:
        with self._lock:
            self._project.follow()
            super()._refresh()

    # For homework: see `AnswerBuilder`.

    def _keep_nothing(self) -> None:
        self._key = ""

    def _standing(self) -> Standing:
        with self._lock:
            drawing = self._project.bench.drawing
            data = documents.as_data(Document(drawing))
            return Standing(data, in_words(drawing.model), self._project.diagnosis.why_not)

    def _open_data(self, data: object) -> None:
        drawing = documents.from_data(data).drawing
        self._change(lambda: self._project.bench.open(drawing, "Your answer is back."))

    def _running_model(self) -> Model | None:
        running = self._project.diagnosis.running
        return running and running.copy()

    # Frames.

    @property
    def _covered(self) -> bool:
        return super()._covered and not self._project.is_linked

    @property
    def _is_on_show(self) -> bool:
        return self._project.is_running and not self._covered

    def _carry_out(self, request: FrameRequest) -> None:
        self._requests.replies = {}
        before = self._project.bench.drawing
        super()._carry_out(request)
        self._project.follow()
        self._project.lab.is_just_edited = self._project.bench.model is not before.model
        if self._project.bench.drawing is not before:
            self._notify()  # A sheet must hear of an edit before the page takes it as done.

    def _press(self, name: str, *arguments: Any) -> None:
        self._project.follow()
        if not self._requests.carry_out(name, *arguments):
            super()._press(name, *arguments)
        self._project.follow()

    def _draw(self) -> dict[str, Any]:
        if self._covered:
            return super()._draw() | {"replies": self._requests.replies}
        project = self._project
        parts = super()._draw() if project.is_running else self._canvas.without_a_run()
        if project.lab.is_just_edited:  # The page must come back for what has been put off.
            project.lab.is_just_edited = False
            parts["state"] |= {"busy": True, "hurried": True}
        parts["loads"] = loads(project.lab) if project.is_running and not project.is_locked else {}
        return parts | self._canvas.parts() | {"replies": self._requests.replies}

    def _draw_scene(self, scene: Scene) -> Spec:
        return scene.draw() if self._project.is_locked else self._canvas.scene()


def _drawing_of(model: object) -> Drawing:
    if not isinstance(model, Model):
        raise ValueError(f"Builder needs a Model, or nothing, and not {model!r:.60}.")
    documents.from_data(model.to_dict())  # A function, say, could be neither shown in a form nor kept.
    return Drawing(model.copy())
