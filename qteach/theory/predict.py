"""`predict`: theory for a model or a network."""

from ..model.model import Model
from ..model.network import Network
from ..model.values import number
from .models import predict_model, predict_period
from .networks import predict_network
from .prediction import Prediction


def predict(model: Model | Network, *, horizon: float | None = None) -> Prediction:
    """The figures that `simulate` measures, from formulas, with `.exact` and a `.note` on each part.

    With a `horizon` they are those of that period from empty, and otherwise those of the steady state.

    >>> theory = predict(Model.single_queue(lam=9, mu=10, K=10))
    >>> round(theory.blocking, 4), theory.exact, theory.note
    (0.0508, True, 'M/M/1/10.')
    """
    if horizon is not None:
        if not isinstance(model, Model):
            raise ValueError(f"With a horizon, predict needs a Model, not {model!r:.60}.")
        return predict_period(model.checked(), number(horizon, "horizon", positive=True))
    if isinstance(model, Network):
        return predict_network(model.checked())
    if isinstance(model, Model):
        return predict_model(model.checked())
    raise ValueError(f"predict needs a Model or a Network, not {model!r:.60}.")
