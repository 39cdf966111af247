"""When a model may not mean what its author meant."""

from .classes import classes_at
from .components import Queue
from .model import Model
from .stalls import can_stall, next_queues


def caveats(model: Model) -> list[str]:
    """What whoever runs this model should be told."""
    found = _missing_priorities(model) + _about_leaving(model)
    for part, time in model.times():
        if time.unit not in (None, "s") and not model.states_its_unit:
            found.append(
                f"{part.title} has times in {time.unit}, but the model was given no time_unit. They are "
                f"used as they are, and labelled as seconds. Set the model's time_unit, as in "
                f"Model(time_unit={time.unit!r})."
            )
    return found


def _missing_priorities(model: Model) -> list[str]:
    found = []
    for queue in model.of(Queue):
        classes = classes_at(model, queue.name) if queue.rule.reads_priority else []
        if len(classes) > 1 and all(generator.priority is None for generator in classes):
            found.append(
                f"{queue.title} serves in order of arrival, because none of its classes has a priority. "
                "Give a generator priority=1."
            )
    return found


def _about_leaving(model: Model) -> list[str]:
    found = []
    for queue in model.of(Queue):
        if queue.patience is not None and queue.rule.shares:
            found.append(f"{queue.title} serves everyone at once, so nobody's patience runs out.")
        if queue.holds and not any(queue in next_queues(model, name) for name in can_stall(model)):
            found.append(f"{queue.title} drops when it is full, as no server or delay before it could hold.")
    return found
