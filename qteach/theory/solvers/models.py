"""Theory for a `Model`: its traffic turned into figures, each with a verdict on how far it holds."""

import math
from functools import partial

from ...model.distributions import Exponential
from ...model.inputs.values import whole as whole_number
from ...model.kinds import Delay, Generator, Population, Queue, Router, Server, Timed
from ...model.model import Model
from ...model.structure.balking import has_memory, remembers
from ...model.structure.classes import blended, classes_at
from ...model.structure.graph import reachable
from ...model.structure.stalls import can_stall
from ..formulas.markov import MarkovStation, waits_of
from ..formulas.station import elementwise
from ..formulas.through_time import MOST_WORK
from ..prediction import STATION_FIGURES, Prediction
from .closed import predict_closed
from .days import predict_day
from .flows.streams import what_it_reads
from .flows.totals import of_class, of_system
from .flows.traffic import Traffic
from .unknown import forget_what_is_coupled, unknown_model, unknown_part

# The kinds of component and the options that the formulas allow for.
KINDS = {"generator", "population", "queue", "server", "delay", "router", "sink"}
KNOWN = {"time", "size", "priority", "weight", "count", "speed", "class_times", "waiting_places"}
KNOWN |= {"discipline", "policy", "skip_full", "reverse_order", "caption"}
KNOWN |= {"patience", "balking", "when_full", "lost_to", "schedule", "members"}


def predict_model(model: Model) -> Prediction:
    """The steady state of a checked model."""
    if model.schedules:
        whole = _never_steady(model)
    elif model.of(Population):
        whole = predict_closed(model)
    else:
        whole = forget_what_is_coupled(model, _in_steady_state(model))
    replayed = any(generator.time.runs_out for generator in model.of(Generator))
    if replayed and not whole.stable and not model.schedules:
        _allow_for_the_end_of_replays(model, whole)
    return _finished(model, whole)


def predict_period(model: Model, horizon: float, most_work: float = MOST_WORK) -> Prediction:
    """A checked model from empty up to the `horizon`."""
    return _finished(model, predict_day(model, horizon, most_work))


def _never_steady(model: Model) -> Prediction:
    name = next(iter(model.schedules))
    note = f"No steady state: {name!r} follows a schedule. Give predict and simulate a horizon=."
    whole = unknown_model(model, note)
    whole.stable = False
    return whole


def _place_rare_figures(model: Model, whole: Prediction) -> None:
    """Abandonment is listed only if anyone has a patience, and stalling only where it can happen."""
    impatient = any(queue.patience is not None for queue in model.of(Queue))
    for part in [whole, *(whole[one.name] for one in [*model.of(Generator), *model.of(Queue)])]:
        figures = dict(part.figures)
        abandonment = figures.pop("abandonment", math.nan if math.isnan(part.blocking) else 0.0)
        part.figures = figures | {"abandonment": abandonment} if impatient else figures
        part.implied = {} if impatient else {"abandonment": 0.0}
    stalling = can_stall(model)
    for queue in model.of(Queue):
        servers = [name for name in model.links[queue.name] if name in stalling]
        for part in map(whole.__getitem__, [queue.name, *servers] if servers else []):
            part.figures = {**part.figures, "stalled": math.nan if math.isnan(part.L) else 0.0}


def _finished(model: Model, whole: Prediction) -> Prediction:
    for component in model.components.values():
        if component.kind not in KINDS:
            whole = unknown_model(model, f"No formula: theory does not know the kind of {component.name!r}.")
        elif option := component.option_beyond(KNOWN):
            whole = unknown_model(model, f"No formula allows for the {option} of {component.name!r}.")
    for queue in model.of(Queue):
        if has_memory(queue):
            whole = unknown_model(model, f"No formula: {remembers(queue)}.")
    _place_rare_figures(model, whole)
    for part in model.of(Timed):
        _allow_for_its_distribution(model, part, whole)
    return whole


def _allow_for_the_end_of_replays(model: Model, whole: Prediction) -> None:
    """What grows only while a replay lasts does not grow for ever, and has no formula."""
    afterwards = model.copy()
    for generator in model.of(Generator):
        if generator.time.runs_out:
            afterwards.set(generator.name, interarrival=Exponential(0))
    later = forget_what_is_coupled(afterwards, _in_steady_state(afterwards))
    births = [whole[generator.name] for generator in model.of(Generator)]
    pairs = [(whole, later), *((whole[name], later[name]) for name in model.components)]
    for now, then in pairs:
        kept = ("blocking", "throughput") if now in births else ("blocking",)
        if then.stable and not now.stable:
            now.figures = {name: v if name in kept else math.nan for name, v in now.figures.items()}
            now.stable = True
            now.exact = False
            now.note = "No formula: the number inside grows only until the replay ends."


def _allow_for_its_distribution(model: Model, part: Timed, whole: Prediction) -> None:
    if part.time.what_was_cut:
        whole.note += f" At {part.name!r}, {part.time.what_was_cut}"
    if not part.time.has_sure_moments:
        own_queue = [queue.name for queue in model.of(Queue) if part.name in model.links[queue.name]]
        affected = {part.name, *own_queue, *reachable(model.links, part.name)}
        affected |= {generator.name for name in affected for generator in classes_at(model, name)}
        for prediction in [whole, *(whole[name] for name in affected)]:
            prediction.exact = False
            prediction.note += f" The mean and variance at {part.name!r} could not be integrated precisely."


def _in_steady_state(model: Model) -> Prediction:
    traffic = Traffic(model)
    whole = _whole(traffic)
    if not traffic.offered:  # With no arrivals, W is what a lone customer would meet.
        trickle = model.copy()
        for generator in model.of(Generator):
            trickle.set(generator.name, rate=1e-100)
        lone = of_system(Traffic(trickle))
        whole.figures = {**whole.figures, "W": lone.W, "Wq": 0.0}
        if not (lone.exact and len(model.of(Generator)) == 1):
            whole.exact, whole.note = False, "Nothing arrives. W is roughly what a lone customer would meet."
    for name, part in model.components.items():
        is_class = isinstance(part, Generator)
        whole.components[name] = of_class(traffic, name, whole) if is_class else _component(traffic, name)
    return whole


def _whole(traffic: Traffic) -> Prediction:
    whole, model = of_system(traffic), traffic.model
    if len(traffic.fits) != 1 or traffic.feedback:
        return whole
    (only,) = model.of(Queue)
    if math.isclose(traffic.inflow[only.name].rate, traffic.offered):
        station = _station(traffic, only)
        whole.waits = station.waits
        if not model.of(Delay):
            whole.chain = station.chain
            whole.states = station.states
            whole.sojourn = station.sojourn
            whole.by_size = traffic.fits[only.name].by_size
    return whole


def _component(traffic: Traffic, name: str) -> Prediction:
    part, inflow = traffic.model.components[name], traffic.inflow[name]
    if isinstance(part, Queue):
        return _station(traffic, part)
    exact = traffic.rate_is_exact(name)
    note = "From the balance of flows." if exact else "No formula: the flow to it is not known."
    if math.isnan(inflow.rate):
        note = f"No formula: its arrivals {inflow.flaw}."
    if isinstance(part, Router):
        return _router(traffic, part, exact, note)
    rate = traffic.known_rate(name)
    figures = {"throughput": rate}
    for queue in traffic.model.of(Queue):
        if queue.lost_to == name and traffic.can_lose(queue.name):
            found = traffic.fits[queue.name]
            lost = found.station.blocking + (found.station.abandonment if queue.patience else 0.0)
            figures["throughput"] += traffic.inflow[queue.name].rate * lost
            if not found.exact:
                exact, note = False, f"From the losses of {queue.name!r}, which are not known exactly."
    if isinstance(part, Server):
        (queue,) = [queue for queue in traffic.model.of(Queue) if name in traffic.model.links[queue.name]]
        if exact and inflow.is_biased and (part.reads_customer or queue.rule.shares):
            return unknown_part(
                traffic.model, name, "No formula: those whom it finishes may be unlike the rest."
            )
        part = blended(part, traffic.generators, [inflow.mix.get(g.name, 0) for g in traffic.generators])
    if isinstance(part, Server | Delay):
        figures |= {"W": part.time.mean, "L": rate * part.time.mean}
    if isinstance(part, Server):
        figures["utilisation"] = min(figures["L"] / part.count, 1.0)
    return Prediction(figures, exact, note)


def _station(traffic: Traffic, queue: Queue) -> Prediction:
    found = traffic.fits[queue.name]
    figures = {figure: getattr(found.station, figure) for figure in STATION_FIGURES}
    figures["abandonment"] = found.station.abandonment if queue.patience else 0.0
    result = Prediction(figures, found.exact, found.note + ".", found.station.stable)
    result.chain = found.chain
    in_line = found.in_order and queue.name not in traffic.upstream[queue.name]
    if (solved := found.solved) is not None:
        result.states = partial(elementwise, lambda n: solved.probability(whole_number(n, "The state n")))
        result.waits = solved.waits if in_line else None
    elif found.chain and in_line and not traffic.feedback:
        result.waits = waits_of(*found.chain)
    if found.steady_chain:
        station = MarkovStation(**vars(found.station), inputs=found.steady_chain)
        result.states = station.probability
        result.sojourn = station if found.steady_chain.K is None and in_line else None
    return result


def _router(traffic: Traffic, router: Router, exact: bool, note: str) -> Prediction:
    name = router.name
    rate, accepted, offered = traffic.known_rate(name), traffic.accepted(name), traffic.shares[name]
    shares = {branch: p and p * traffic.accepted(branch) / accepted for branch, p in offered.items()}
    if any(math.isnan(share) for share in shares.values()):
        exact, note = False, "No formula: the losses of its branches are not known."
    if any(math.isnan(share) for share in offered.values()):
        note = f"No formula: the shares depend on {what_it_reads(router)}."
    # What a further router drops is counted against that router.
    own = [branch for branch, p in offered.items() if p and traffic.can_lose(branch)]
    dropped = sum(offered[b] * (traffic.fits[b].station.blocking if b in traffic.fits else 0) for b in own)
    figures = {"shares": shares, "passed_rate": rate * accepted, "dropped_rate": dropped and rate * dropped}
    return Prediction(figures, exact, note)
