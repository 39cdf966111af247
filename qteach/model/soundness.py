"""What makes a link or a whole model unfit to run."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from .classes import check_classes, classes_at
from .components import Component, Generator, Queue, Router, Server, Sink, Timed
from .graph import flow_order, reachable

if TYPE_CHECKING:
    from .model import Model


def check_model(model: Model) -> None:
    """Raise ValueError if the model cannot run as it stands."""
    if not model.of(Generator):
        raise ValueError("The model has no generator. Add one: model.generator('arrivals', rate=1).")
    served = {name for queue in model.of(Queue) for name in model.links[queue.name]}
    for part in model.components.values():
        if isinstance(part, Queue) and not model.links[part.name]:
            raise ValueError(f"{part.title} has no server. Connect it to one.")
        if isinstance(part, Server) and part.name not in served:
            raise ValueError(f"{part.title} has no queue to pull from. Connect a queue to it.")
    for timed in model.of(Timed):
        timed.time.refuse_negative(timed.title)
    for generator in model.of(Generator):
        generator.size.refuse_negative(f"{generator.title}: size")
    check_classes(model)
    for router in model.of(Router):
        _check_weights(router, model.weights(router.name))
    _refuse_instant_loops(model)


def check_link(source: Component, target: Component, links: dict[str, dict[str, Any]]) -> None:
    """Raise ValueError if this link cannot be added to the others."""
    problem = None
    if isinstance(source, Sink):
        problem = "nothing leaves a sink"
    elif isinstance(target, Generator):
        problem = "a generator takes no input. Connect to the component after it"
    elif isinstance(target, Server) and isinstance(source, Router):
        problem = "a server cannot pull from a router. Give each server a queue, and route to the queues"
    elif isinstance(target, Server) and not isinstance(source, Queue):
        problem = "a server pulls from a queue. Put a queue between them (waiting_places=0 for no waiting)"
    elif isinstance(source, Queue) and not isinstance(target, Server):
        problem = "only a server can take work from a queue. Put a server between them"
    elif isinstance(target, Server) and any(target.name in outputs for outputs in links.values()):
        problem = "a server pulls from exactly one queue, and this one has a queue already"
    elif links[source.name] and not isinstance(source, Router | Queue):
        problem = f"it already feeds {next(iter(links[source.name]))!r}. Use a router to divide traffic"
    if problem:
        raise ValueError(f"{source.title} cannot feed {target.kind} {target.name!r}: {problem}.")


def _check_weights(router: Router, weights: dict[str, float]) -> None:
    if weights and not any(weights.values()):
        raise ValueError(f"{router.title}: all weights are zero. Give at least one branch a weight above 0.")
    for branch, value in weights.items():
        if router.rule.tokens and not value.is_integer():
            raise ValueError(
                f"{router.title}: the weight of branch {branch!r} is fractional ({value:g}). "
                "Under 'wrr' a weight counts tokens, so it must be a whole number."
            )


def _takes_time(model: Model, part: Timed) -> bool:
    if not isinstance(part, Server) or not part.reads_customer:
        return part.time.mean > 0
    times = [part.time_for(generator) for generator in classes_at(model, part.name)]
    return all(time is None or time.mean > 0 for time in times)


def _refuse_instant_loops(model: Model) -> None:
    slow = {part.name for part in model.of(Timed) if _takes_time(model, part)}
    instant = {name: [] if name in slow else list(targets) for name, targets in model.links.items()}
    for _, start in sorted(flow_order(instant)[1]):
        loop = [name for name in reachable(instant, start) if start in reachable(instant, name)]
        raise ValueError(
            f"The loop through {sorted(loop)} takes no time, so the clock would never move. "
            "Put a server or a delay of more than 0 in it."
        )
