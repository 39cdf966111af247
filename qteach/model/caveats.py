"""When a model may not mean what its author meant, as when measured times go to the wrong customers.

A `Replay` at a server or delay hands out its times in the order in which entities start there. At a
scheduled station it does so in order of arrival.
"""

from dataclasses import replace
from itertools import combinations

from .classes import classes_at, is_scheduled
from .components import Delay, Generator, Queue, Router, Server, Timed
from .graph import reachable, reverse
from .loops import used_links
from .model import Model
from .rules import FIFO
from .stalls import can_stall, next_queues, refuses

RESAMPLE = "or use Empirical, which ties no time to a row"


def caveats(model: Model) -> list[str]:
    """What whoever runs this model should be told."""
    found = _slips(model) + _slips_by_class(model) + _missing_priorities(model) + _about_leaving(model)
    for part, time in model.times():
        if time.unit not in (None, "s") and not model.states_its_unit:
            found.append(
                f"{part.title} has times in {time.unit}, but the model was given no time_unit. They are "
                f"used as they are, and labelled as seconds. Set the model's time_unit, as in "
                f"Model(time_unit={time.unit!r})."
            )
    return found


def _slips(model: Model) -> list[str]:
    """A sentence, with a remedy, for each replay that can give an entity another's time."""
    plain: list[Timed] = [server for server in model.of(Server) if not server.reads_customer]
    replayed = [part for part in [*plain, *model.of(Delay)] if part.time.runs_out]
    if not replayed:
        return []
    links, found = used_links(model), {}
    for first, second in combinations(replayed, 2):
        in_line = second.name in reachable(links, first.name) or first.name in reachable(links, second.name)
        if first.time == second.time and not in_line:
            found[first.name] = found[second.name] = (
                f"{first.name!r} and {second.name!r} share a Replay, and each starts from its first row. "
                f"Make them one server with count=, {RESAMPLE}."
            )
    for part in replayed:
        if part.name not in found and (cause := _cause(model, part, classes_at(model, part.name), links)):
            found[part.name] = f"The rows replayed at {part.name!r} can slip, because {cause}."
    return list(dict.fromkeys(found.values()))


def _slips_by_class(model: Model) -> list[str]:
    found = []
    for server in model.of(Server):
        for generator in model.of(Generator):
            time = server.time_for(generator) if server.class_times else None
            if time is None or not time.runs_out:
                continue
            if cause := _cause(model, replace(server, time=time), [generator], used_links(model)):
                where = f"{server.name!r} for {generator.name!r}"
                found.append(f"The rows replayed at {where} can slip, because {cause}.")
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


def _cause(model: Model, part: Timed, classes: list[Generator], links: dict[str, dict[str, float]]) -> str:
    before = reachable(reverse(links), part.name)
    sources = [generator for generator in classes if generator.name in before]
    if not any(source.time.runs_out for source in sources):  # Made-up arrivals have no rows.
        return ""
    if len(sources) > 1:
        return f"several generators feed it. Replay all arrivals from one generator, {RESAMPLE}"
    arrivals = sources[0].time.supply
    for name in model.components:
        if name in before and (cause := _reordering(model, name, len(links[name]), part, arrivals)):
            return f"{cause}, {RESAMPLE}"
    if part.time.supply != arrivals:
        return (
            f"it has {part.time.supply:,} times for {arrivals:,} arrivals. Give one for each; "
            "qteach.gaps leaves out the first arrival unless it is given start="
        )
    return ""


def _reordering(model: Model, name: str, outputs: int, replayed: Timed, arrivals: float) -> str:
    """How a component on the way can lose entities or change their order."""
    part = model[name]
    if isinstance(part, Queue):
        servers = sum(server.count for server in model.servers(name))
        if part.balking is not None:
            return f"someone can balk at {name!r}, whose time goes to the next. Take the balking out"
        if part.patience is not None and replayed.name not in model.links[name]:
            return f"someone can give up at {name!r}, whose time goes to the next. Take the patience out"
        if refuses(model, part) and (part.all_places or 0) + servers < arrivals:
            return f"{name!r} can refuse someone, whose time goes to the next. Give it waiting_places=None"
        on_arrival = replayed.name in model.links[name] and is_scheduled(model, part)
        if part.rule is not FIFO and not on_arrival:
            return f"{name!r} does not serve in order of arrival. Give it discipline='fifo'"
        if outputs > 1:
            return f"{name!r} feeds several server components. Make them one server with count="
    if isinstance(part, Router) and outputs > 1:
        return f"router {name!r} divides the arrivals. Replay them into a single line"
    if part.name == replayed.name:
        return "entities come round to it again. Take the loop out"
    side_by_side = isinstance(part, Delay) or (isinstance(part, Server) and part.count > 1)
    if side_by_side and isinstance(part, Timed) and part.time.scv:
        return f"entities can overtake each other at {name!r}. Give that a fixed time or one server"
    return ""
