"""What the labs of a `Model` share, as against those of a network."""

from ..live.lab import LiveLab
from ..live.views.batches import Disciplines
from ..live.views.calendar import Calendar
from ..live.views.classes import ClassShares, ClassTrace, ClassWaits, class_figures
from ..live.views.readout import Readout
from ..live.views.repeats import Scatter, WarmUp
from ..live.views.sizes import Sizes
from ..live.views.sojourn import Percentiles, Sojourn
from ..live.views.states import Chain, States
from ..live.views.timeline import Little, Trace
from ..live.views.view import View
from ..model.classes import class_names
from ..model.components import Generator
from ..model.model import Model

MOST_SYSTEMS = 4


class LiveModel(LiveLab):
    """It offers the views that suit any model."""

    def _catalogue(self) -> dict[str, View]:
        return {
            "trace": Trace(),
            "readout": Readout(),
            "states": States(),
            "chain": Chain(),
            "calendar": Calendar(),
            "little": Little(),
            "sojourn": Sojourn(),
            "percentiles": Percentiles(),
            "warm-up": WarmUp(),
            "scatter": Scatter(),
            "classes": Readout(class_figures, title="By class"),
            "class-waits": ClassWaits(),
            "class-trace": ClassTrace(),
            "class-shares": ClassShares(),
            "sizes": Sizes(),
            "disciplines": Disciplines(),
        }


def side_by_side(models: Model | dict[str, Model]) -> dict[str, Model]:
    """Checked copies, by name. A lone model's name is ""."""
    if isinstance(models, Model):
        return {"": models.checked()}
    if not 2 <= len(models) <= MOST_SYSTEMS or not all(isinstance(name, str) and name for name in models):
        raise ValueError(
            f"Side by side there are at least two named models and at most {MOST_SYSTEMS}, as in "
            f'{{"A": first, "B": second}}. The names here are {list(models)!r:.80}.'
        )
    sources = {}
    for name, model in models.items():
        if not isinstance(model, Model):
            raise ValueError(f"Side by side, Lab needs a Model for each name. {name!r} is {model!r:.60}.")
        sources[name] = sorted(generator.name for generator in model.of(Generator))
    first, *others = sources
    for name in others:
        if sources[name] != sources[first]:
            raise ValueError(
                f"The generators are {sources[first]} in {first!r} and {sources[name]} in {name!r}. "
                "Give them the same names, since the same name is what gives the same arrivals."
            )
    return {name: model.checked() for name, model in models.items()}


def usual_views(models: dict[str, Model], has_curve: bool) -> tuple[str, ...]:
    """What a lab shows of models that it knows nothing else about."""
    views = ["trace", "curve", "readout"] if has_curve else ["trace", "readout"]
    if all(class_names(model) for model in models.values()):
        views.append("classes")
    return tuple(views)
