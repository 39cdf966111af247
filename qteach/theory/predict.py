"""`predict`: theory for a model or a network."""

from ..model.model import Model
from ..model.network import Network
from .models import predict_model
from .networks import predict_network
from .prediction import Prediction


def predict(model: Model | Network) -> Prediction:
    """The figures that `simulate` measures, from formulas, with `.exact` and a `.note` on each part.

    >>> theory = predict(Model.single_queue(lam=9, mu=10, K=10))
    >>> round(theory.blocking, 4), theory.exact, theory.note
    (0.0508, True, 'M/M/1/10.')
    """
    if isinstance(model, Network):
        return predict_network(model.checked())
    if isinstance(model, Model):
        return predict_model(model.checked())
    raise ValueError(f"predict needs a Model or a Network, not {model!r:.60}.")
