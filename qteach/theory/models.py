"""Theory for a `Model`: its traffic turned into figures, each with a verdict on how far it holds."""

import math

from ..model.components import Delay, Generator, Queue, Router, Server, Timed
from ..model.distributions import Exponential
from ..model.graph import reachable
from ..model.model import Model
from ..model.rules import FIFO
from .markov import MarkovStation
from .prediction import Prediction
from .recognise import Fit
from .traffic import Traffic

STATION_FIGURES = ("W", "Wq", "L", "Lq", "blocking", "throughput", "utilisation")
# The options that the formulas allow for.
KNOWN = (
    "time",
    "size",
    "count",
    "waiting_places",
    "discipline",
    "policy",
    "skip_full",
    "reverse_order",
    "caption",
)


def predict_model(model: Model) -> Prediction:
    whole = _in_steady_state(model)
    if not whole.stable and any(generator.time.runs_out for generator in model.of(Generator)):
        _allow_for_the_end_of_replays(model, whole)
    for part in model.of(Timed):
        _allow_for_its_distribution(model, part, whole)
    for component in model.components.values():
        if option := component.option_beyond(KNOWN):
            for prediction in [whole, *whole.components.values()]:
                prediction.exact = False
                prediction.note += f" This leaves out the {option} of {component.name!r}."
    return whole


def _allow_for_the_end_of_replays(model: Model, whole: Prediction) -> None:
    """What grows only while a replay lasts does not grow for ever, and has no formula."""
    afterwards = model.copy()
    for generator in model.of(Generator):
        if generator.time.runs_out:
            afterwards.set(generator.name, interarrival=Exponential(0))
    later = _in_steady_state(afterwards)
    pairs = [(whole, later), *((whole[name], later[name]) for name in model.components)]
    for now, then in pairs:
        if then.stable and not now.stable:
            now.figures = {name: math.nan if name != "blocking" else v for name, v in now.figures.items()}
            now.stable = True
            now.exact = False
            now.note = "No formula: the number inside grows only until the replay ends."


def _allow_for_its_distribution(model: Model, part: Timed, whole: Prediction) -> None:
    if part.time.what_was_cut:
        whole.note += f" At {part.name!r}, {part.time.what_was_cut}"
    if not part.time.has_sure_moments:
        own_queue = [queue.name for queue in model.of(Queue) if part.name in model.links[queue.name]]
        affected = {part.name, *own_queue, *reachable(model.links, part.name)}
        for prediction in [whole, *(whole[name] for name in affected)]:
            prediction.exact = False
            prediction.note += f" The mean and variance at {part.name!r} could not be integrated precisely."


def _in_steady_state(model: Model) -> Prediction:
    traffic = Traffic(model)
    whole = _whole(traffic)
    whole.components = {name: _component(traffic, name) for name in model.components}
    if not traffic.offered:  # With no arrivals, W is what a lone customer would meet.
        trickle = model.copy()
        for generator in model.of(Generator):
            trickle.set(generator.name, rate=1e-100)
        lone = _whole(Traffic(trickle))
        whole.figures = {**whole.figures, "W": lone.W, "Wq": 0.0}
        if not (lone.exact and len(model.of(Generator)) == 1):
            whole.exact, whole.note = False, "Nothing arrives. W is roughly what a lone customer would meet."
    return whole


def _component(traffic: Traffic, name: str) -> Prediction:
    part, inflow = traffic.model.components[name], traffic.inflow[name]
    if isinstance(part, Queue):
        return _station(traffic, part)
    exact = traffic.rate_is_exact(name)
    note = "From the balance of flows." if exact else "From flows that are not known exactly."
    if math.isnan(inflow.rate):
        note = f"No formula: its arrivals {inflow.flaw}."
    if isinstance(part, Router):
        return _router(traffic, name, exact, note)
    figures = {"throughput": inflow.rate}
    if isinstance(part, Server | Delay):
        figures |= {"W": part.time.mean, "L": inflow.rate * part.time.mean}
    if isinstance(part, Server):
        figures["utilisation"] = min(figures["L"] / part.count, 1.0)
    return Prediction(figures, exact, note)


def _station(traffic: Traffic, queue: Queue) -> Prediction:
    found = traffic.fits[queue.name]
    figures = {figure: getattr(found.station, figure) for figure in STATION_FIGURES}
    result = Prediction(figures, found.exact, found.note + ".", found.station.stable)
    result.chain = found.chain
    if found.steady_chain:
        station = MarkovStation(**vars(found.station), inputs=found.steady_chain)
        result.states = station.probability
        plain = queue.waiting_places is None and queue.rule is FIFO
        result.sojourn = station if plain and queue.name not in traffic.upstream[queue.name] else None
    return result


def _router(traffic: Traffic, name: str, exact: bool, note: str) -> Prediction:
    rate, accepted, offered = traffic.inflow[name].rate, traffic.accepted(name), traffic.shares[name]
    shares = {branch: p and p * traffic.accepted(branch) / accepted for branch, p in offered.items()}
    if any(math.isnan(share) for share in shares.values()):
        exact, note = False, "No formula: the shares depend on the state of the queues."
    elif not all(traffic.fits[queue].exact for queue in _lossy_branches(traffic, name)):
        exact, note = False, "Approximate, because the losses of its branches are."
    # What a further router drops is counted against that router.
    own = [branch for branch, p in offered.items() if p and traffic.can_refuse(branch)]
    dropped = sum(offered[b] * (traffic.fits[b].station.blocking if b in traffic.fits else 0) for b in own)
    figures = {"shares": shares, "passed_rate": rate * accepted, "dropped_rate": dropped and rate * dropped}
    return Prediction(figures, exact, note)


def _lossy_branches(traffic: Traffic, name: str) -> list[str]:
    forks = {
        router.name: [branch for branch, share in traffic.shares[router.name].items() if share]
        for router in traffic.model.of(Router)
    }
    return [end for end in reachable(forks, name) if end not in forks and traffic.can_refuse(end)]


def _whole(traffic: Traffic) -> Prediction:
    model, inflow = traffic.model, traffic.inflow
    fits = {name: traffic.fits[name] for name in model.components if name in traffic.fits}
    used = {name: found for name, found in fits.items() if inflow[name].rate != 0} or fits
    delays = {delay.name: inflow[delay.name].rate * delay.time.mean for delay in model.of(Delay)}
    inside = {name: found.station.L for name, found in used.items()} | delays
    waiting = {name: found.station.Lq for name, found in used.items()}
    lost = sum(inflow[q].rate * found.station.blocking for q, found in used.items() if traffic.can_refuse(q))
    done = sum(inflow[name].rate for name in traffic.order if not traffic.shares[name])
    growth, completing = _growth(traffic), traffic.chances_of_completing()
    stable = not growth and all(found.station.stable for found in used.values())

    def per_completion(numbers: dict[str, float]) -> float:  # Little's law, over those that complete.
        total = sum(number * completing[name] for name, number in numbers.items())
        return math.inf if not stable else total / done if done else math.nan

    figures = {
        "W": per_completion(inside),
        "Wq": per_completion(waiting),
        "L": float(sum(inside.values())) if stable else math.inf,
        "Lq": float(sum(waiting.values())) if stable else math.inf,
        "blocking": lost / traffic.offered if traffic.offered else 0.0,
        "throughput": float(done),
    }
    exact, note = (False, growth) if growth else _verdict(traffic, used)
    result = Prediction(figures, exact, note, stable)
    if len(fits) == 1 and not delays and not traffic.feedback:
        (only,) = model.of(Queue)
        if math.isclose(inflow[only.name].rate, traffic.offered):
            station = _station(traffic, only)
            result.chain = station.chain
            result.states = station.states
            result.sojourn = station.sojourn
    return result


def _growth(traffic: Traffic) -> str:
    """Why there is no steady state, where that is certain although no one queue's load is known."""
    if traffic.trapped and not any(traffic.can_refuse(name) for name in traffic.trapped):
        return f"No steady state: what reaches {traffic.trapped[-1]!r} circles with no way out."
    for router in traffic.model.of(Router):
        branches, rate = traffic.shares[router.name], traffic.inflow[router.name].rate
        open_queues = all(b in traffic.fits and not traffic.can_refuse(b) for b in branches)
        if open_queues and any(math.isnan(share) for share in branches.values()):
            capacity = sum(s.count * s.time.rate for b in branches for s in traffic.model.servers(b))
            if rate >= capacity:
                return (
                    f"No steady state: the load ρ = {rate / capacity:.3g} on the branches of "
                    f"{router.name!r} together is not below 1, so the queues keep growing."
                )
    return ""


def _verdict(traffic: Traffic, used: dict[str, Fit]) -> tuple[bool, str]:
    named = len(traffic.fits) > 1
    notes = {name: f"{name!r}: {f.note}." if named else f"{f.note}." for name, f in used.items()}
    doubtful = [
        name for name in traffic.order if not traffic.shares[name] and not traffic.rate_is_exact(name)
    ]
    for name, found in used.items():
        if not found.station.stable:  # The throughput and the losses are still finite, and must hold too.
            return found.exact and not doubtful, notes[name]
    for name, found in sorted(used.items(), key=lambda item: not math.isnan(item[1].station.W)):
        if not found.exact:
            return False, notes[name]
    for name in doubtful:
        return (
            False,
            f"No exact result: the arrivals at {name!r} {traffic.inflow[name].flaw or 'are uneven'}.",
        )
    for name in used:
        if traffic.can_refuse(name) and not traffic.upstream[name].isdisjoint(traffic.fits):
            return False, (
                f"W is approximate: {name!r} drops entities that have queued elsewhere, "
                "and their times there are taken to be like everyone's."
            )
    kinds = ", ".join(dict.fromkeys(found.note for found in used.values())) or "No queues"
    unlimited = all(found.chain and found.chain.K is None for found in used.values())
    if used and unlimited and (named or traffic.feedback):
        return True, f"Open Jackson network: {kinds}."
    return True, f"{kinds}{', plus the mean delays' if traffic.model.of(Delay) else ''}."
