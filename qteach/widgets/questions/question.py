"""`Question`: a prediction, as a choice or a number."""

import sys
from collections.abc import Mapping
from typing import Any, NamedTuple

from ...homework.judging import Mistake, check_share, is_number, read_typed
from ...model.inputs.quantities import is_near, show
from ...model.inputs.values import number, one_of, words
from ..shared.assets import script, styles
from .card import PredictionCard, fingerprint


class MarkedResponse(NamedTuple):
    """What a student is told."""

    correct: bool
    given: str  # The response, as it was understood.
    feedback: str


class Question(PredictionCard):
    """A prediction that the student commits to before the answer shows.

    `choices` maps each choice to its feedback, and `answer` is the right one. Without choices, `answer`
    is a number in `unit`, matched within the fraction `tolerance` of itself, and `mistakes` maps likely
    wrong numbers to their feedback. With `unit="%"`, give numbers as shares from 0 to 1.
    `context` stands in for the lesson's text when the question is put to a room.

    >>> question = Question("How long is the mean stay?", answer=0.5, unit="s")
    >>> question.mark("480 ms")
    MarkedResponse(correct=True, given='0.48 s', feedback='')
    """

    _esm = script("questions/static/question.js")
    _css = styles("shared/static/card.css")

    def __init__(
        self,
        text: str,
        choices: Mapping[str, str] | None = None,
        *,
        answer: str | float,
        unit: str = "",
        tolerance: float = 0.1,
        mistakes: Mapping[float, str] | None = None,
        explain: str = "",
        context: str = "",
    ) -> None:
        self.text = words(text, "The question")
        self.unit = words(unit, "unit", needed=False)
        self.explain = words(explain, "explain", needed=False)
        self.tolerance = number(tolerance, "tolerance", most=1)
        self.choices: dict[str, str] = {}
        self.mistakes: dict[float, str] = {}
        self.answer: Any
        if choices is None:
            self.answer = self._checked_number(answer, "answer")
            self.mistakes = self._checked_mistakes({} if mistakes is None else mistakes)
        elif unit or mistakes:
            raise ValueError("unit and mistakes are for a number. Leave them out, or leave out the choices.")
        else:
            self.choices = _checked_choices(choices, answer)
            self.answer = answer
        prompt = {"text": self.text, "choices": list(self.choices), "unit": self.unit}
        self.context = words(context, "context", needed=False)
        key = fingerprint(prompt, self._answer_in_words())
        super().__init__(id=key, kind="question", context=self.context, **prompt)

    def __repr__(self) -> str:
        blanks = [f"○ {choice}" for choice in self.choices] or [f"________ {self.unit}".rstrip()]
        return "\n  ".join([f"Question: {self.text}", *blanks])

    def mark(self, response: str) -> MarkedResponse:
        """What a student is told for this choice or typed text. Unreadable text raises a ValueError."""
        if self.choices:
            one_of(response, "The choice", self.choices)
            return MarkedResponse(response == self.answer, response, self.choices[response])
        typed = read_typed(words(response, "The response", needed=False), self.unit)
        if typed.matches(self.answer, self.tolerance):
            return MarkedResponse(True, typed.given, "")
        if typed.as_percentage and typed.as_percentage.matches(self.answer, self.tolerance):
            return MarkedResponse(
                False, typed.given, f"If you meant {typed.as_percentage.given}, you were right."
            )
        near = typed.mistakes_among(map(Mistake._make, self.mistakes.items()), self.tolerance)
        near.sort(key=lambda mistake: abs(mistake.value - typed.value))
        return MarkedResponse(False, typed.given, near[0].feedback if near else "")

    def _reply(self, request: dict[str, Any]) -> dict[str, Any]:
        response = request.get("response")
        if request.get("ask") == "reading":
            return {"given": self.mark(str(response)).given}
        if request.get("ask") == "number":  # For the room's spread, and as text since it may be infinite.
            return {"number": str(self.answer)}
        mark = {} if response is None else self.mark(response)._asdict()
        explain = " ".join(filter(None, [self.choices.get(self.answer), self.explain]))
        if mark.get("correct"):
            mark["feedback"] = ""  # The explanation begins with it.
        return {**mark, "answer": self._answer_in_words(), "explain": explain}

    def _answer_in_words(self) -> str:
        # A narrow tolerance needs more digits, or the answer shown would itself be marked wrong.
        digits = 3 if self.tolerance >= 0.005 else 10
        return self.answer if self.choices else show(self.answer, self.unit, digits)

    def _checked_number(self, value: object, what: str) -> float:
        if isinstance(value, int) and abs(value) > sys.float_info.max:
            raise ValueError(f"{what} is too large. For no limit, give math.inf.")
        if not is_number(value):
            raise ValueError(f"{what} is {value!r:.60}. It must be a number, since there are no choices.")
        check_share(value, self.unit, f"{what} is")
        return float(value)

    def _checked_mistakes(self, mistakes: object) -> dict[float, str]:
        if not isinstance(mistakes, Mapping):
            raise ValueError(f"mistakes is {mistakes!r:.60}. Give a dict from wrong numbers to feedback.")
        checked = {}
        for value, feedback in mistakes.items():
            mistake = self._checked_number(value, "A mistake")
            if is_near(mistake, self.answer, self.tolerance):
                raise ValueError(f"The mistake {value} would be marked right. Give a smaller tolerance.")
            checked[mistake] = words(feedback, f"The feedback for {value}")
        return checked


def _checked_choices(choices: object, answer: object) -> dict[str, str]:
    if not isinstance(choices, Mapping) or len(choices) < 2:
        raise ValueError(
            f"choices is {choices!r:.60}. Give a dict from two or more choices to their feedback."
        )
    for choice in choices:
        words(choice, "A choice")
    one_of(answer, "answer", choices)
    return {
        choice: words(feedback, f"The feedback for {choice!r}", needed=choice != answer)
        for choice, feedback in choices.items()
    }
