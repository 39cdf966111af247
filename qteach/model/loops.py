"""Where entities can go in a model, and how much work its loops make for a simulation."""

import math

import numpy as np

from .components import Delay, Generator, Queue, Router, Server, Timed
from .graph import flow_order, reachable
from .model import Model
from .values import MAX_CUSTOMERS

MOST_IDLE_LAPS = 1_000_000  # Round a loop of delays with no way out, where nothing can be learned.


def used_links(model: Model) -> dict[str, dict[str, float]]:
    """Each link that can carry anything, with a weight. It is 1 where the policy reads none."""
    used = {name: dict.fromkeys(targets, 1.0) for name, targets in model.links.items()}
    for router in model.of(Router):
        if router.rule.weighted:
            used[router.name] = {branch: w for branch, w in model.weights(router.name).items() if w}
    return used


def in_use(model: Model) -> set[str]:
    """The components that any entity can reach."""
    links = used_links(model)
    sources = [generator.name for generator in model.of(Generator) if generator.time.rate]
    return set(sources).union(*(reachable(links, name) for name in sources))


def without_exit(model: Model) -> set[str]:
    """The components from which no entity can ever complete."""
    links = used_links(model)
    return {name for name in links if links[name] and all(links[n] for n in reachable(links, name))}


def refuse_endless_circling(model: Model, duration: float, runs: int) -> None:
    """Raise ValueError if loops would make runs of this length take far more work than their arrivals."""
    links = used_links(model)
    if not 0 < duration < math.inf or not flow_order(links)[1]:
        return
    visits = _visits(model, links, duration)
    born = sum(visits[generator.name] for generator in model.of(Generator))
    unqueued = {name: {} if isinstance(model[name], Queue) else links[name] for name in links}
    circling = [delay.name for delay in model.of(Delay) if delay.name in reachable(unqueued, delay.name)]
    # Any other loop has a server in it, which sets the pace.
    laps = {name: visits[name] for name in circling}
    for server in model.of(Server):
        laps[server.name] = min(visits[server.name], server.count * server.time.rate * duration)
    busiest = max(laps, key=laps.__getitem__)
    trapped = busiest in without_exit(model)
    limit = MAX_CUSTOMERS * min(10 / runs, 1)
    if trapped and busiest in circling and not all(g.time.runs_out for g in model.of(Generator)):
        limit = MOST_IDLE_LAPS / runs
    if laps[busiest] > max(limit, 10 * born):
        raise ValueError(
            f"{model[busiest].title} is in a loop with {'no' if trapped else 'hardly any'} way out, so a run "
            f"would pass through it about {laps[busiest]:.1g} times. Give the loop a router with a branch "
            "that leads out, or a greater weight on that branch, or ask for shorter runs."
        )


def _visits(model: Model, links: dict[str, dict[str, float]], duration: float) -> dict[str, float]:
    """Roughly, if nobody had to wait. On average an entity has half of the run left when it is born."""
    place = {name: i for i, name in enumerate(links)}
    matrix, born = np.eye(len(place)), np.zeros(len(place))
    for name, targets in links.items():
        part, in_time = model[name], 1.0
        if isinstance(part, Generator):
            born[place[name]] = min(part.time.rate * duration, part.time.supply)
        elif isinstance(part, Timed):
            in_time = min(1 / (1 + 2 * part.time.mean / duration), 1 - 1e-13)
        for target, weight in targets.items():
            matrix[place[target], place[name]] -= in_time * weight / sum(targets.values())
    return dict(zip(place, np.linalg.solve(matrix, born).tolist(), strict=True))
