"""Options that cross with no defined meaning. A model with such a pair is refused, and both are named."""

from ..kinds import Population, Queue
from ..kinds.rules import LAS, OWN_DISCIPLINE
from .classes import paces
from .structure import Structure


def check_crossings(model: Structure) -> None:
    """Raise ValueError at the first."""
    for queue in model.of(Queue):
        if len(model.servers(queue.name)) > 1:
            _check_discipline_with_several_servers(model, queue)
        for server in model.servers(queue.name):
            if queue.rule is LAS and server.rate_by_number is not None:
                raise ValueError(
                    f"{queue.title} cannot use the discipline 'las' while the rate of {server.name!r} is a "
                    "ByNumber: the service attained could be counted in time or in work. Use 'ps'."
                )
    for population in model.of(Population):
        if population.size.runs_out:
            raise ValueError(
                f"{population.title} cannot have a Replay as its size: its count of members never stop "
                "coming, and so would run out of sizes. Use Empirical to resample them."
            )


def _check_discipline_with_several_servers(model: Structure, queue: Queue) -> None:
    rule = queue.rule
    servers = model.servers(queue.name)
    refusal = f"{queue.title} cannot use {rule.name!r} with the servers "
    refusal += ", ".join(repr(server.name) for server in servers)
    if rule.shares:
        raise ValueError(
            f"{refusal}: everyone would be at all of them, and leave by none. "
            "Make them one server with count=."
        )
    needs_lengths = rule.preempts or (rule.reads_length and rule is not OWN_DISCIPLINE)
    if needs_lengths and paces(servers, model.classes_at(queue.name)) is None:
        raise ValueError(
            f"{refusal}: their times differ in more than speed, so a job has no length of its own. Give them "
            "all speed=, or distributions of one shape."
        )
