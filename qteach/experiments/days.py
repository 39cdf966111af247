"""One run from empty to a horizon: a day."""

import math
from collections.abc import Generator

import numpy as np

from ..engine.clock import END_OF_TIME, Totals
from ..engine.simulation import Simulation
from ..engine.stalling import Deadlock
from ..model.model import Model
from .keeping import NO_SAMPLE, Sample, SampleStore
from .replication import EVENT_PIECE, MAX_PIECES, Plan, Replication, Thinner, completions, sampled

SEEN_THROUGH = "seen through"  # The day's arrivals who complete, also after the horizon.
UNSEEN = "unseen"  # Those whose end was not reached.
MOST_EVENTS = 200  # After the horizon, for each who is still inside.


def live_day(plan: Plan, index: int, piece: int) -> Generator[float, None, Replication]:
    """As `replicate`, with the whole day as one batch."""
    assert isinstance(plan.system, Model) and plan.until is not None
    sim = Simulation(plan.system, plan.seed, replication=index, size_edges=plan.size_edges)
    piece = min(piece, EVENT_PIECE)
    pieces = min(max(math.ceil(plan.effort / piece), 1), MAX_PIECES)
    pauses, moments = set(np.linspace(0, plan.until, pieces + 1)[1:].tolist()), set(plan.moments)
    path, thinner = [], Thinner(plan, index)
    store = SampleStore(plan.expected_sample)
    if plan.share_kept:
        sim.keep_lifetimes()
    for mark in sorted(pauses | moments):
        sim.advance(mark)
        sim.now = mark
        if mark in moments:
            path.append((sim.inside, sim.waiting))
        if mark in pauses and mark < plan.until:
            store.add(_taken(sim, thinner))
            yield mark / plan.until
    totals = sim.totals()
    if plan.share_kept:
        totals |= yield from _see_through(sim, piece)
        store.add(_taken(sim, thinner))
    yield 1.0
    batches = {counter: np.array([value], float) for counter, value in totals.items()}
    return Replication(batches, store.sample(), np.array(path, np.int32))


def _taken(sim: Simulation, thinner: Thinner) -> Sample:
    if not thinner.share:
        return NO_SAMPLE
    sample = sampled([completions(sim)], -math.inf, thinner)
    sim.keep_lifetimes()
    return sample


def _see_through(sim: Simulation, piece: int) -> Generator[float, None, Totals]:
    """The longest waits are those of the last to be served, so the day's waits cannot stop at the horizon."""
    sim.close_doors()
    events, is_over = MOST_EVENTS * (sim.inside + 10), False
    while events > 0 and not is_over:
        stride = min(2 * sim.inside, piece)
        try:
            sim.advance(END_OF_TIME, events=stride)
        except Deadlock:
            is_over = True
        events -= stride
        is_over = is_over or not sim.inside or sim.calendar.next_time == math.inf
        yield 1.0
    totals: Totals = {(None, SEEN_THROUGH): sim.completed, (None, UNSEEN): 0 if is_over else sim.inside}
    for name, account in sim.ledger.classes.items() if sim.ledger else ():
        totals[name, SEEN_THROUGH] = account.completed
    return totals
