"""`predict`: theory for a model or a network."""

from ..model.inputs.values import number
from ..model.model import Model
from ..model.networks.network import Network
from .prediction import Prediction
from .solvers.models import FOR_A_POINT, predict_model, predict_period
from .solvers.networks import predict_network


def predict(model: Model | Network, *, horizon: float | None = None) -> Prediction:
    """The figures that `simulate` measures, from formulas or a Markov chain, with `.exact` and a `.note`.

    With a `horizon` they are those of that period from empty, and otherwise those of the steady state.

    >>> theory = predict(Model.single_queue(lam=9, mu=10, K=10))
    >>> round(theory.blocking, 4), theory.exact, theory.note
    (0.0508, True, 'M/M/1/10.')
    """
    if horizon is not None and not isinstance(model, Model):
        raise ValueError(f"With a horizon, predict needs a Model, not {model!r:.60}.")
    if not isinstance(model, Model | Network):
        raise ValueError(f"predict needs a Model or a Network, not {model!r:.60}.")
    system = model.checked()
    if isinstance(system, Network):
        whole = predict_network(system)
    elif horizon is None:
        whole = predict_model(system)
    else:
        whole = predict_period(system, number(horizon, "horizon", positive=True))
    whole.note = " ".join([whole.note, *system.idle_options()])
    return whole


def predict_a_point(model: Model | Network, horizon: float | None = None) -> Prediction:
    """As `predict`, for one of a line's many points. It gives up sooner on a large chain."""
    if isinstance(model, Model) and horizon is None:
        return predict_model(model.checked(), FOR_A_POINT)
    return predict(model, horizon=horizon)
