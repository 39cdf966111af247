"""`Challenge`: a goal that a lab checks for itself."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import traitlets

from ...live.controls import PLAYBACK
from ...live.glance import NAMES, Glance, figure_names
from ...live.run import NothingRuns
from ...live.solving import TheoryToCome
from ...model.inputs.values import one_of, words
from ..lab.widget import LabWidget
from ..shared.assets import script, styles
from .card import Card
from .challenge_keys import ANY_KEY, new_key, terms_of, version_1_key


class Challenge(Card):
    """A task that ticks itself off once `goal(lab)` has held for a moment.

    `solution` is for tests, and no student is shown it: settings that meet the goal, or a function that
    does what is needed to the lab. A phone shows `figures` under the sliders: names such as "Wq" and
    "urgent.Wq", or functions of the lab by their labels. It stays shut until the challenge that it comes
    `after` is solved. `stored_as` is the `key` that it had before its text was edited.
    """

    _esm = script("questions/static/challenge.js")
    _css = styles("shared/static/card.css")

    solved = traitlets.Bool(False, help="Whether it has been ticked off.").tag(sync=True)
    # Each spell in which the goal holds under unchanged settings has a new number; 0 is "not met".
    # The browser times the spell, because a paused lab sends no frames to count.
    _spell = traitlets.Int(0).tag(sync=True)
    _problem = traitlets.Unicode().tag(sync=True)

    def __init__(
        self,
        lab: LabWidget,
        text: str,
        goal: Callable[[Any], Any],
        *,
        hint: str = "",
        solution: Mapping[str, Any] | Callable[[Any], Any] | None = None,
        figures: str | Sequence[str] | Mapping[str, Callable[[Any], Any]] | None = None,
        after: "Challenge | None" = None,
        stored_as: str = "",
    ) -> None:
        if not isinstance(lab, LabWidget):
            raise ValueError(f"A challenge needs a lab first, such as qt.BufferLab(), not {lab!r:.60}.")
        if not callable(goal):
            raise ValueError(f"goal is {goal!r:.60}. Give a function, such as lambda lab: lab.theory.W < 1.")
        if not (solution is None or callable(solution) or isinstance(solution, Mapping)):
            raise ValueError(
                f"solution is {solution!r:.60}. Give a dict of settings, or a function of the lab."
            )
        if not (after is None or isinstance(after, Challenge)):
            raise ValueError(f"after is {after!r:.60}. Give an earlier Challenge.")
        if words(stored_as, "stored_as", needed=False) and not ANY_KEY.fullmatch(stored_as):
            raise ValueError(f"stored_as is {stored_as!r:.60}. Give the challenge's earlier .key.")
        self.lab = lab
        self.goal = goal
        self.solution = solution
        self.after = after
        self.text = words(text, "The challenge")
        self.hint = words(hint, "hint", needed=False)
        # Switches, and all but the lab's main controls, are worth a mention only once they have changed.
        main = lab._live.main_controls()
        self._incidental = [(n, v) for n, v in lab.settings.items() if n not in main or isinstance(v, bool)]
        self._spells = 0
        self._settings: dict[str, str] = {}
        self.key = stored_as or new_key(self.text)
        mentioned = [term for term in terms_of(goal) if term in NAMES]
        asked = _asked_about(mentioned if figures is None else figures, lab)
        lab._live.asked_about.names += asked.names
        lab._live.asked_about.own |= asked.own
        prompt = {"text": self.text, "hint": self.hint, "lab": f"qt-lab-of-{self.key}"}
        prompt |= {"formerly": version_1_key(self.text, goal), "after": after.key if after else ""}
        super().__init__(id=self.key, kind="challenge", **prompt)
        lab.add_class(self._prompt["lab"])  # so that the page can lead the student to it
        lab.watch(self._look)
        self._look()

    def __repr__(self) -> str:
        return f"Challenge: {self.text}"

    @property
    def met(self) -> bool:
        """Whether the goal holds now. A goal that raises, or gives nan, does not."""
        try:
            outcome = self.goal(self.lab)
            met = bool(outcome) and bool(outcome == outcome)
        except (TheoryToCome, NothingRuns):
            return False
        except Exception as error:  # a teacher's slip must not stop the lab's frames
            asked_none = isinstance(error, AttributeError) and error.name is not None and error.obj is None
            waiting = asked_none and self.lab.long_run is None
            self._problem = "" if waiting else f"{type(error).__name__}: {error}"
            return False
        self._problem = ""
        return met

    def solve(self) -> bool:
        """Apply `solution` to the lab, and say whether the goal then holds."""
        if self.solution is None:
            raise ValueError(f"The challenge {self.text!r:.60} has no solution. Give one with solution=.")
        if callable(self.solution):
            self.solution(self.lab)
        else:
            self.lab.set(**self.solution)
        return self.met

    def _look(self) -> None:
        if self.comm is None:  # closed
            return
        with self.lab._live.theorist.in_a_hurry():  # It looks again after every frame.
            is_met = self.met
        if not is_met:
            self._spell = 0
            return
        values = self.lab.settings
        names = [
            name for name in values if name not in PLAYBACK and (name, values[name]) not in self._incidental
        ]
        settings = self.lab._live.in_words(names)
        if not self._spell or settings != self._settings:
            self._spells += 1
            self._settings = settings
            self._spell = self._spells

    def _reply(self, request: dict[str, Any]) -> dict[str, Any]:
        if request.get("ask") == "start over":
            self.lab._start_over()
        self._look()
        held = self._spell != 0 and request.get("spell") == self._spell
        return {"settings": self._settings} if held else {}


def _asked_about(figures: object, lab: LabWidget) -> Glance:
    if isinstance(figures, Mapping) and all(map(callable, figures.values())):
        return Glance(own={words(label, "A label"): partial(read, lab) for label, read in figures.items()})
    if not isinstance(figures, Sequence):
        raise ValueError(f'figures is {figures!r:.60}. Give names such as "Wq", or a dict of functions.')
    names = [figures] if isinstance(figures, str) else figures
    return Glance(names=[one_of(name, "A figure", figure_names(lab._live)) for name in names])
