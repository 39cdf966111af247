"""Where entities can go in a model."""

from ..kinds import Delay, Generator, Population, Queue, Router, Server, Sink, rules
from .graph import reachable, reverse
from .routes import CustomerType, customer_types, weights_for
from .structure import Structure


def used_links(model: Structure, who: CustomerType | None = None) -> dict[str, dict[str, float]]:
    """Each link that can carry anyone, or these customers, with a weight: 1 where the policy reads none."""
    used = {name: dict.fromkeys(targets, 1.0) for name, targets in model.links.items()}
    for router in model.of(Router):
        weights = weights_for(model, router, who)
        used[router.name] = {branch: weight for branch, weight in weights.items() if weight}
    return used


def used_paths(model: Structure, who: CustomerType | None = None) -> dict[str, list[str]]:
    """The same, with the links of those queues that can lose anyone."""
    paths = {name: list(targets) for name, targets in used_links(model, who).items()}
    for queue in diverting(model):
        paths[queue.name].append(str(queue.lost_to))
    return paths


def diverting(model: Structure) -> list[Queue]:
    """The queues that can lose someone, and have a link for that."""
    return [queue for queue in model.of(Queue) if queue.lost_to is not None and queue.can_lose]


def in_use(model: Structure) -> set[str]:
    """The components that any entity can reach."""
    sources = [generator.name for generator in model.of(Generator) if generator.time.rate]
    if types := customer_types(model):
        reached = [reachable(used_paths(model, who), who.source) for who in types if who.source in sources]
    else:
        paths = used_paths(model)
        reached = [reachable(paths, name) for name in sources]
    return set(sources).union(*reached)


def without_exit(model: Structure, source: str | None = None) -> set[str]:
    """The components from which some entity, or one from this generator, can never complete."""
    found: set[str] = set()
    for who in customer_types(model):
        if source in (None, who.source):
            paths = used_paths(model, who)
            found |= _dead_ends(paths) & reachable(paths, who.source)
    paths = used_paths(model)
    return found | (_dead_ends(paths) & (set(paths) if source is None else reachable(paths, source)))


def _dead_ends(paths: dict[str, list[str]]) -> set[str]:
    return {name for name in paths if paths[name] and all(paths[n] for n in reachable(paths, name))}


def unserved_paths(model: Structure, queue: Queue) -> set[str]:
    """All that one who takes a queue's link for the lost can reach without being served."""
    servers = {server.name for server in model.of(Server)}
    paths = {name: set(targets) - servers for name, targets in used_paths(model).items()}
    return reachable(paths, queue.name)


def _between_stations(model: Structure) -> dict[str, list[str]]:
    """The links out of delays and routers."""
    links = used_links(model)
    return {name: list(links[name]) for name in links if isinstance(model[name], Delay | Router)}


def detour(model: Structure, queue: Queue) -> set[str]:
    """Where a queue's link for the lost leads, as far as the next queues and the exits."""
    if queue.lost_to is None:
        return set()
    return {queue.lost_to} | reachable(_between_stations(model), queue.lost_to)


def lost_can_leave(model: Structure, queue: Queue) -> bool:
    """Whether one whom a queue loses can leave the model before coming to a queue."""
    return queue.lost_to is None or any(not model.links[name] for name in detour(model, queue))


def loses_at_once(model: Structure, queue: Queue) -> bool:
    """Whether those whom a queue loses go straight out of the model. A sink only counts them."""
    return queue.lost_to is None or isinstance(model[queue.lost_to], Sink)


def pauses(model: Structure) -> set[str]:
    """The delays between a link for the lost and a queue. The lost are waiting while they are there."""
    on_detours = set[str]().union(*(detour(model, queue) for queue in model.of(Queue)))
    if not on_detours:
        return set()
    backwards = reverse(dict.fromkeys(model.links, []) | _between_stations(model))
    before_queues = set[str]().union(*(reachable(backwards, queue.name) for queue in model.of(Queue)))
    return {delay.name for delay in model.of(Delay)} & on_detours & before_queues


def retrying_among(model: Structure, queue: Queue) -> list[Queue]:
    """The queues that those whom it loses can try, if none leaves unserved, so that they may circle."""
    way, passing_on = {queue.name} | unserved_paths(model, queue), diverting(model)
    queues = [one for one in model.of(Queue) if one.name in way]
    is_closed = all(model.links[name] for name in way) and all(one in passing_on for one in queues)
    return queues if is_closed else []


def may_be_buried(model: Structure) -> str:
    """Why some members may never be served again, or nothing. The order of service then changes the means."""
    for population in model.of(Population):
        ahead = set() if population.time.mean else reachable(model.paths, population.name)
        for queue in model.of(Queue):
            if queue.rule is rules.LIFO and queue.name in ahead:
                return f"members who do not think may stay at the bottom of {queue.name!r} for ever"
    return ""
