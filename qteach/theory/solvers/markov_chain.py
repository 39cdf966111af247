"""The last resort: any small memoryless model, from its Markov chain."""

import math

from ...model.model import Model
from ..chains import figures, scope, solving
from ..chains.errors import NoChain, Unstable
from ..prediction import Prediction
from ..steps import Steps
from .solver import SlowSolver
from .unknown import unknown_model, unstable_model


class MarkovChain(SlowSolver):
    def accepts(self, model: Model) -> bool:
        return not scope.obstacle(model)

    def solve(self, model: Model, effort: float) -> Steps[Prediction]:
        most_states = math.ceil(effort * solving.MOST_STATES)
        try:
            solved = yield from solving.solve(model, most_states)
        except Unstable as error:
            return unstable_model(model, str(error), error.growing)
        except NoChain as error:
            return unknown_model(model, str(error))
        return (yield from figures.prediction(solved, most_states))
