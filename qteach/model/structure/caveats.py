"""Options that were given and have no effect. The figures are right, but may not be those that were meant."""

from ..distributions import Fixed
from ..kinds import Generator, Queue, Router, Server
from ..kinds.rules import FIFO, OWN_DISCIPLINE, OWN_POLICY
from ..model import Model
from ..networks.network import Network
from .classes import classes_at
from .graph import reachable
from .stalls import can_stall, next_queues


def idle_options(system: Model | Network) -> list[str]:
    """A sentence for each. Results and labs show them."""
    if isinstance(system, Network):
        if system.routing != "adaptive" and system.smoothing != Network().smoothing:
            return ["The smoothing has no effect, as only adaptive routing reads it."]
        return []
    found = caveats(system) + _of_classes(system)
    for queue in system.of(Queue):
        found += _of_queue(system, queue)
    for router in system.of(Router):
        found += _of_router(system, router)
    return found


def caveats(model: Model) -> list[str]:
    """Those that are also warned of: the model asks for a behaviour by name, and cannot have it."""
    found = []
    held_for = {queue.name for name in can_stall(model) for queue in next_queues(model, name)}
    for queue in model.of(Queue):
        classes = classes_at(model, queue.name) if queue.rule.reads_priority else []
        if len(classes) > 1 and all(generator.priority is None for generator in classes):
            found.append(
                f"{queue.title} serves in order of arrival, because none of its classes has a priority. "
                "Give a generator priority=1."
            )
        if queue.patience is not None and queue.rule.shares:
            found.append(f"{queue.title} serves everyone at once, so nobody's patience runs out.")
        if queue.holds and queue.name not in held_for:
            found.append(f"{queue.title} drops when it is full, as no server or delay before it could hold.")
    return found


def _reads_size(part: object) -> bool:
    """A server with a speed does, and so does a router that shows the bytes that it has passed."""
    if isinstance(part, Router):
        return part.rule.tokens if part.caption is None else "%l" in part.caption
    return isinstance(part, Server) and bool(part.speed)


def _of_classes(model: Model) -> list[str]:
    priorities, weights, sizes, paths = [], [], [], model.paths
    for generator in model.of(Generator):
        met = [model.components[name] for name in reachable(paths, generator.name)]
        rules = [part.rule for part in met if isinstance(part, Queue | Router)]
        if OWN_DISCIPLINE in rules or OWN_POLICY in rules:  # A user's own function may read anything.
            continue
        disciplines = [part.rule for part in met if isinstance(part, Queue)]
        if generator.priority is not None and not any(rule.reads_priority for rule in disciplines):
            priorities.append(generator.name)
        if generator.weight != 1 and not any(rule.reads_weight for rule in disciplines):
            weights.append(generator.name)
        if generator.size != Fixed(1) and not any(map(_reads_size, met)):
            sizes.append(generator.name)
    readers = [
        ("priority", priorities, "the disciplines 'priority' and 'preemptive' read it"),
        ("weight", weights, "the discipline 'wfq' reads it"),
        ("size", sizes, "a server with a speed reads it"),
    ]
    return [
        f"The {option} of {_listed(names)} has no effect, as only {reader}."
        for option, names, reader in readers
        if names
    ]


def _listed(names: list[str]) -> str:
    if len(names) > 3:
        return f"{names[0]!r} and {len(names) - 1} other classes"
    return " and ".join(map(repr, names))


def _of_queue(model: Model, queue: Queue) -> list[str]:
    found, rule = [], queue.rule
    nobody_waits = queue.all_places == 0 and not rule.preempts
    if nobody_waits and rule is not FIFO and not rule.shares:
        found.append(f"{queue.title} has no waiting places, so its discipline has no effect.")
    elif rule.reads_class and not rule.reads_length:
        classes = classes_at(model, queue.name)
        ranks = {generator.priority for generator in classes}
        if len(classes) == 1:
            found.append(f"{queue.title} has only one class, so its discipline has no effect.")
        elif rule.reads_priority and len(ranks) == 1 and None not in ranks:
            found.append(f"{queue.title} has classes of one priority, so its discipline has no effect.")
    if nobody_waits and queue.patience is not None and not rule.shares:
        found.append(f"{queue.title} has no waiting places, so its patience has no effect.")
    if queue.when_full == "hold" and not queue.has_limit:
        found.append(f"{queue.title} is never full, so when_full has no effect.")
    if queue.lost_to is not None and not queue.can_lose:
        found.append(f"{queue.title} loses nobody, so its link for the lost has no effect.")
    return found


def _of_router(model: Model, router: Router) -> list[str]:
    found, rule, weights = [], router.rule, model.weights(router.name)
    differ = len(set(weights.values())) > 1
    if differ and not rule.closes_branches and rule is not OWN_POLICY:
        found.append(f"{router.title}: the weights have no effect under {rule.name!r}.")
    if rule.compares and len(set(weights.values()) - {0}) > 1:
        found.append(f"{router.title}: weights other than 0 have no effect under {rule.name!r}.")
    if not router.skip_full and not rule.tokens:
        found.append(f"{router.title}: skip_full has no effect, as only 'wrr' reads it.")
    if router.reverse_order and not rule.tokens:
        found.append(f"{router.title}: reverse_order has no effect, as only 'wrr' reads it.")
    return found
