"""Options that were given and have no effect. The figures are right, but may not be those that were meant."""

from ..kinds import Queue
from ..kinds.generator import THESE_CLASSES
from .stalls import can_stall, next_queues
from .structure import Structure


def idle_options(model: Structure) -> list[str]:
    """A sentence for each, from the options' declarations. Classes share one that holds for several."""
    subjects: dict[str, list[str]] = {}
    for part in model.components.values():
        for sentence in part.idle_options(model):
            subjects.setdefault(sentence, []).append(part.name)
    sentences = [sentence.replace(THESE_CLASSES, _listed(names)) for sentence, names in subjects.items()]
    return caveats(model) + sentences


def _listed(names: list[str]) -> str:
    if len(names) > 3:
        return f"{names[0]!r} and {len(names) - 1} other classes"
    return " and ".join(map(repr, names))


def caveats(model: Structure) -> list[str]:
    """Those that are also warned of: the model asks for a behaviour by name, and cannot have it."""
    found = []
    held_for = {queue.name for name in can_stall(model) for queue in next_queues(model, name)}
    for queue in model.of(Queue):
        classes = model.classes_at(queue.name) if queue.rule.reads_priority else []
        if len(classes) > 1 and all(generator.priority is None for generator in classes):
            found.append(
                f"{queue.title} serves in order of arrival, because none of its classes has a priority. "
                "Give a generator priority=1."
            )
        if queue.patience is not None and queue.rule.shares:
            found.append(f"{queue.title} begins every service at once, so nobody's patience runs out.")
        if queue.holds and queue.name not in held_for:
            found.append(f"{queue.title} drops when it is full, as no server or delay before it could hold.")
    return found
