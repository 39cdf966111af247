"""Slow theory, such as a Markov chain's, is worked out between frames, so that no slider waits for it."""

import copy
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from functools import partial

from ..model.model import Model
from ..theory.prediction import Prediction
from ..theory.solvers.models import Wanted, by_formulas, can_be_completed, completed
from ..theory.steps import Steps
from .refining import BackgroundTask, Worker

QUICK = 150  # Steps. What takes longer no longer goes before the first simulated figures.
KEPT = 2000  # Components in all the finished predictions that are kept, in case a slider comes back.
TO_COME = "Still being worked out."


class TheoryToCome(Exception):
    """It was asked for by something that must not wait."""


class Solving(BackgroundTask):
    """Its `prediction` is that of the formulas until it is done."""

    def __init__(self, model: Model, known: Prediction, wanted: Wanted) -> None:
        super().__init__(self._work(model, known, wanted))
        self.is_point = wanted.effort < 1
        self.rank = -3
        self.steps_taken = 0
        self.prediction = copy.copy(known)
        self.prediction.is_to_come = True
        if not known.exact:
            self.prediction.note = TO_COME

    @property
    def has_figures(self) -> bool:
        return self.steps_taken > QUICK

    def _work(self, model: Model, known: Prediction, wanted: Wanted) -> Steps[None]:
        try:
            steps = completed(model, known, wanted)
            while True:
                next(steps)
                self.steps_taken += 1
                if self.steps_taken == QUICK:
                    self.rank = 1.5 if self.is_point else -1
                yield
        except StopIteration as end:
            self.prediction = end.value
        except ValueError as error:  # A user's balking function has no answer for some number.
            self.prediction = copy.copy(known)
            self.prediction.note = str(error)


class Theorist:
    """It gives what is known of a model so far, and has the worker find the rest."""

    def __init__(self, worker: Worker) -> None:
        self._worker = worker
        self._finished: dict[Hashable, Prediction] = {}
        self._may_wait = True

    def so_far(self, model: Model, wanted: Wanted, known: Prediction | None = None) -> Prediction:
        """While it `is_to_come`, ask again at every frame, or the work on it stops."""
        task = self._task(model, wanted, known)
        return task.prediction if isinstance(task, Solving) else task

    def in_full(self, model: Model, wanted: Wanted, known: Prediction | None = None) -> Prediction:
        """However long that takes."""
        task = self._task(model, wanted, known)
        if not isinstance(task, Solving):
            return task
        if not self._may_wait:
            raise TheoryToCome
        while not task.done:
            task.step()
        return self.so_far(model, wanted)

    @contextmanager
    def in_a_hurry(self) -> Iterator[None]:
        """Within the block, `in_full` raises `TheoryToCome` rather than take long."""
        before, self._may_wait = self._may_wait, False
        try:
            yield
        finally:
            self._may_wait = before

    def _task(self, model: Model, wanted: Wanted, known: Prediction | None) -> Solving | Prediction:
        """`known` is what the formulas give, if that is at hand."""
        key = ("theory", model.key(), wanted)
        found = self._finished.pop(key, None)
        if found is None:
            task = self._worker.existing(key)
            if not isinstance(task, Solving):
                found = by_formulas(model) if known is None or known.is_to_come else known
                if can_be_completed(model, found, wanted):
                    return self._worker.task(key, partial(Solving, model, found, wanted))
            elif task.done:
                found = task.prediction
            else:
                return task
        self._finished[key] = found  # The latest to be asked for stand last.
        if len(self._finished) > max(KEPT // len(model.components), 8):
            del self._finished[next(iter(self._finished))]
        return found
