"""Whether two runs of a system can differ."""

from ..kinds import Queue, Router
from ..model import Model
from ..networks.network import Network


def is_random(system: Model | Network) -> bool:
    """For a checked system."""
    if isinstance(system, Network):
        return True
    return (
        any(time.random for _, time in system.times())
        or any(queue.rule.random or queue.balking is not None for queue in system.of(Queue))
        or any(router.rule.random and len(system.links[router.name]) > 1 for router in system.of(Router))
    )
