"""The solvers for a whole `Model`, and what is done to the answer of any of them."""

import math

from ...model.kinds import Generator, Queue, Timed
from ...model.model import Model
from ...model.structure.balking import has_memory, remembers
from ...model.structure.graph import reachable
from ...model.structure.stalls import can_stall
from ..formulas.through_time import MOST_WORK
from ..prediction import Prediction
from .by_size import SplitBySize
from .closed import ClosedPopulation
from .days import predict_day
from .open import OpenNetwork
from .solver import Known, ModelSolver
from .unknown import unknown_model


class NeverSteady(ModelSolver):
    """Of a model with a schedule, it says that there is no steady state."""

    known = Known(
        options={
            kind: (*options, "schedule")
            for kind, options in {**ClosedPopulation.known.options, **OpenNetwork.known.options}.items()
        },
        disciplines=OpenNetwork.known.disciplines,
    )

    def accepts(self, model: Model) -> bool:
        return bool(model.schedules)

    def solve(self, model: Model) -> Prediction:
        name = next(iter(model.schedules))
        note = f"No steady state: {name!r} follows a schedule. Give predict and simulate a horizon=."
        whole = unknown_model(model, note)
        whole.stable = False
        return whole


SOLVERS: list[ModelSolver] = [NeverSteady(), ClosedPopulation(), SplitBySize(), OpenNetwork()]


def predict_model(model: Model) -> Prediction:
    """The steady state of a checked model."""
    return _finished(model, _best_answer(model))


def predict_period(model: Model, horizon: float, most_work: float = MOST_WORK) -> Prediction:
    """A checked model from empty up to the `horizon`."""
    return _finished(model, predict_day(model, horizon, most_work))


def _best_answer(model: Model) -> Prediction:
    """The first that is exact, or else the first of all. So a slow, general solver belongs at the end."""
    answers = []
    refusals = []
    for solver in SOLVERS:
        if not solver.accepts(model):
            continue
        if refusal := solver.known.refusal(model):
            refusals.append(refusal)
            continue
        answer = solver.solve(model)
        if answer.exact:
            return answer
        answers.append(answer)
    return answers[0] if answers else unknown_model(model, refusals[0])


def _finished(model: Model, whole: Prediction) -> Prediction:
    for queue in model.of(Queue):
        if has_memory(queue):
            whole = unknown_model(model, f"No formula: {remembers(queue)}.")
    _place_rare_figures(model, whole)
    for part in model.of(Timed):
        _allow_for_its_distribution(model, part, whole)
    return whole


def _place_rare_figures(model: Model, whole: Prediction) -> None:
    """Abandonment is listed only if anyone has a patience, and stalling only where it can happen."""
    impatient = any(queue.patience is not None for queue in model.of(Queue))
    for part in [whole, *(whole[one.name] for one in [*model.of(Generator), *model.of(Queue)])]:
        figures = dict(part.figures)
        abandonment = figures.pop("abandonment", math.nan if math.isnan(part.blocking) else 0.0)
        part.figures = figures | {"abandonment": abandonment} if impatient else figures
        part.implied = {} if impatient else {"abandonment": 0.0}
    stalling = can_stall(model)
    for queue in model.of(Queue):
        servers = [name for name in model.links[queue.name] if name in stalling]
        for part in map(whole.__getitem__, [queue.name, *servers] if servers else []):
            part.figures = {**part.figures, "stalled": math.nan if math.isnan(part.L) else 0.0}


def _allow_for_its_distribution(model: Model, part: Timed, whole: Prediction) -> None:
    if part.time.what_was_cut:
        whole.note += f" At {part.name!r}, {part.time.what_was_cut}"
    if not part.time.has_sure_moments:
        own_queue = [queue.name for queue in model.of(Queue) if part.name in model.links[queue.name]]
        affected = {part.name, *own_queue, *reachable(model.links, part.name)}
        affected |= {generator.name for name in affected for generator in model.classes_at(name)}
        for prediction in [whole, *(whole[name] for name in affected)]:
            prediction.exact = False
            prediction.note += f" The mean and variance at {part.name!r} could not be integrated precisely."
