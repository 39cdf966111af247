"""Links as a hand draws them. What may link to what is the kinds' own rule. These change a model in place."""

from contextlib import suppress

from ...model.kinds import Queue, Router, Server
from ...model.kinds.weights import Weight
from ...model.model import Model
from ...model.structure.soundness import check_lost_link


def entrance(model: Model, name: str) -> str:
    """Where customers come in to a component: for a server, that is its queue."""
    if isinstance(model[name], Server):
        return next((queue.name for queue in model.of(Queue) if name in model.links[queue.name]), name)
    return name


def is_for_the_lost(model: Model, source: str, target: str) -> bool:
    """Of a link that is there."""
    part = model[source]
    return isinstance(part, Queue) and part.lost_to == target


def weights(model: Model, router: str) -> dict[str, Weight]:
    """By branch. If those that it was made with do not fit its branches, they are its links' own."""
    try:
        return model.given_weights(router)
    except ValueError:
        return {branch: 1.0 if weight is None else weight for branch, weight in model.links[router].items()}


def connect(model: Model, source: str, target: str) -> None:
    """Add a link beside the others."""
    model.settle_weights(source)
    model.connect(source, target)


def connect_like(model: Model, link: tuple[str, str], like: tuple[str, str]) -> None:
    """Add a link of the same sort and weight as another."""
    source, target = like
    model.settle_weights(source)
    if is_for_the_lost(model, source, target):
        model.connect(*link, when="lost")
    else:
        model.connect(*link, weight=model.links[source][target])


def draw_link(model: Model, source: str, target: str, for_the_lost: bool) -> None:
    """One to a server goes to its queue. Where there can be just one link, it replaces the old one."""
    part = model[source]
    if for_the_lost or not isinstance(part, Queue):
        target = entrance(model, target)
    if for_the_lost:
        if isinstance(part, Queue) and part.lost_to is not None:
            model.disconnect(source, part.lost_to)
        model.connect(source, target, when="lost")
        return
    outputs = list(model.links[source])
    if target not in outputs and part.cannot_feed(model[target], outputs) != part.cannot_feed(
        model[target], ()
    ):
        model.disconnect(source, outputs[0])
    connect(model, source, target)


def targets(model: Model, source: str) -> list[str]:
    """Those to which a new link can be drawn."""
    fed = {target for outputs in model.links.values() for target in outputs}
    part = model[source]
    return [
        other.name
        for other in model.components.values()
        if other.name not in model.links[source]
        and (other is not part or not isinstance(part, Router))
        and not other.cannot_take(part, other.name in fed)
        and not part.cannot_feed(other, ())
    ]


def targets_for_the_lost(model: Model, source: str) -> list[str]:
    """Those to which it could send whom it loses, if it did not yet."""
    part = model[source]
    if not isinstance(part, Queue):
        return []
    found = []
    for other in model.components.values():
        with suppress(ValueError):
            check_lost_link(Queue(source), other)
            found.append(other.name)
    return [name for name in found if name != source]
