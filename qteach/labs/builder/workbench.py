"""A drawing while it is worked on: its history, what is picked, and what a hand can do to it."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from ...drawing.placed import snapped
from ...model.inputs.values import one_of
from ...model.model import Model
from . import linking
from .drawing import Drawing, added, checked_place, duplicated, renamed
from .faults import for_a_hand
from .forms.form import Picked, form_of
from .palette import pieces

MOST_UNDONE = 1000
NAME = "name"  # The key of the box that renames.


class _Step(NamedTuple):
    drawing: Drawing
    opening: int


class Workbench:
    """A refused edit changes nothing, and leaves its reason in `refusal`."""

    def __init__(self, drawing: Drawing) -> None:
        self.drawing = drawing
        self.picked: Picked = ()
        self.picks = 0  # It grows whenever another thing is picked.
        self.fits = 0  # It grows whenever the view should be fitted to the drawing again.
        self.width = 780.0  # Of the canvas.
        self.news = ""  # What the latest action did, for a screen reader.
        self.refusal = ""
        self.refused_field = ""  # The key of the field that the refusal belongs to, if any.
        self.gesture: object = None  # Steps of one gesture, such as a slider's drag, are undone together.
        self.opening = 0  # Which of the drawings that were opened this one has come from.
        self.edits = 0  # It grows with every other drawing, also by undo.
        self._openings = 0
        self._past: list[_Step] = []
        self._future: list[_Step] = []
        self._renamed: dict[str, str] = {}  # The latest, for an edit that was made before the page had heard.

    @property
    def model(self) -> Model:
        return self.drawing.model

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    def act(self, action: str, *arguments: Any) -> None:
        """Do what the page has asked for."""
        self.refusal = self.refused_field = self.news = ""
        try:
            self.actions()[action](*arguments)
        except ValueError as error:
            self.refusal = for_a_hand(str(error))
        else:
            self.refused_field = ""

    def actions(self) -> dict[str, Callable[..., None]]:
        """By the names that the page's scripts use."""
        return {
            "pick": self.pick,
            "add": self._add,
            "move": self._move,
            "nudge": partial(self._move, by_keys=True),
            "link": self._link,
            "edit": self._edit,
            "duplicate": self._duplicate,
            "delete": self._delete,
            "tidy": self._tidy,
            "undo": self._undo,
            "redo": self._redo,
        }

    def commit(self, drawing: Drawing, news: str = "", gesture: object = None) -> None:
        """Take up another drawing, as one step that can be undone."""
        data = drawing.model.to_dict()  # What could not be kept is refused now, and not lost later.
        if (data, drawing.places) != (self.model.to_dict(), self.drawing.places):
            if gesture is None or gesture != self.gesture:
                self._past = [*self._past[1 - MOST_UNDONE :], _Step(self.drawing, self.opening)]
            self._future = []
            self.gesture = gesture
            self._show(drawing)
        self.news = news

    def open(self, drawing: Drawing, news: str) -> None:
        """Take up a whole new drawing. That can be undone too."""
        edits = self.edits
        self.commit(drawing, news)
        if self.edits > edits:
            self._openings += 1
            self.opening = self._openings
        self.pick(())
        self.fits += 1

    def pick(self, picked: Any) -> None:
        """Nothing, a component, or a link. What is no longer there is not picked."""
        picked = self._present(picked)
        if picked != self.picked:
            self.picks += 1
            self.gesture = None
        self.picked = picked

    def _present(self, picked: Any) -> Picked:
        names = tuple(
            name if name in self.model.components else self._renamed.get(name, "") for name in picked
        )
        if not all(name in self.model.components for name in names):
            return ()
        return () if len(names) > 1 and names[1] not in self.model.paths[names[0]] else names[:2]

    def _show(self, drawing: Drawing) -> None:
        self.drawing = drawing
        self.edits += 1
        self.pick(self.picked)

    def _change(self, change: Callable[[Model], object], news: str = "", gesture: object = None) -> None:
        model = self.model.copy()
        change(model)
        self.commit(self.drawing.with_model(model, self.width), news, gesture)

    def _fixed(self) -> Drawing:
        """The drawing, with everything held where it now stands."""
        return Drawing(self.model, self.drawing.placed(self.width))

    def _add(self, name: str, beside: str | None = None, place: Any = None) -> None:
        """With no `place`, it goes beside what is picked."""
        piece = pieces()[one_of(name, "The piece", pieces())]
        if place is not None:
            drawing = added(self._fixed(), piece, None, checked_place(place))
        else:
            neighbour = self._present([beside]) if beside else self.picked[:1]
            drawing = added(self.drawing, piece, neighbour[0] if neighbour else None, None)
        new = [name for name in drawing.model.components if name not in self.model.components]
        self.commit(drawing, f"Added {' and '.join(new)}.")
        self.pick(new[-1:])

    def _move(self, name: str, place: Any, by_keys: bool = False) -> None:
        places = {**self.drawing.placed(self.width), self.model[name].name: snapped(*checked_place(place))}
        self.commit(Drawing(self.model, places), gesture=("move", name) if by_keys else None)

    def _link(self, source: str, target: str, for_the_lost: bool = False) -> None:
        news = f"Linked {source} to {target}."
        self._change(lambda model: linking.draw_link(model, source, target, for_the_lost), news)

    def _edit(self, picked: Any, key: str, value: Any) -> None:
        """A slider sends numbers, and a box sends text."""
        subject = self._present(picked)
        self.refused_field = key
        if key == NAME and len(subject) == 1:
            drawing = renamed(self.drawing, subject[0], value)
            new_name = list(drawing.model.components)[list(self.model.components).index(subject[0])]
            self._renamed = {subject[0]: new_name}
            picks = self.picks
            self.commit(drawing, f"Renamed to {new_name}.")
            self.picks = picks  # It is the same component, so its form stays.
            return
        field = form_of(self.model, subject).field(key)
        if field is None:
            self.refused_field = ""
            raise ValueError("That field is no longer in the form, so its value was not taken.")
        is_slid = field.spec["kind"] == "slider" and not isinstance(value, str)
        self._change(lambda model: field.change(model, value), gesture=(subject, key) if is_slid else None)

    def _duplicate(self) -> None:
        if len(self.picked) == 1:
            drawing = duplicated(self.drawing, self.picked[0])
            copy = list(drawing.model.components)[len(self.model.components)]
            self.commit(drawing, f"Added {copy}.")
            self.pick([copy])

    def _delete(self) -> None:
        picked = self.picked
        if len(picked) == 1:
            model = self.model.copy()
            model.remove(picked[0])
            self.commit(self._fixed().with_model(model, self.width), f"Deleted {picked[0]}.")
        elif picked:
            self._change(lambda model: model.disconnect(*picked), f"Deleted the link to {picked[1]}.")

    def _tidy(self) -> None:
        self.commit(Drawing(self.model), "Tidied.")
        self.fits += 1

    def _undo(self) -> None:
        self._step(self._past, self._future, "Undone.")

    def _redo(self) -> None:
        self._step(self._future, self._past, "Redone.")

    def _step(self, source: list[_Step], target: list[_Step], news: str) -> None:
        if source:
            target.append(_Step(self.drawing, self.opening))
            drawing, opening = source.pop()
            self.fits += opening != self.opening
            self.opening = opening
            self._show(drawing)
            self.gesture = None
            self.news = news
