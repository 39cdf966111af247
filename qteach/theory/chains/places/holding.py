"""Holding: one who finds the next queue full stays where it is, and its server stalls."""

from typing import Any

from .base import Contents, Held, Job, Occupant, Origin, Outcome, State, Story, What
from .crowds import added, no_rank, removed


def held(station: Any, state: State, job: Job, origin: Origin) -> State:
    """With a job that waits for room at this station."""
    own = state[station.slot]
    awaiting = added(own.awaiting, Held(origin, station.arriving(job)), no_rank)
    state = station.put(state, station.board.changed(own, awaiting=awaiting))
    return _stalled(station, state, origin, 1)


def _stalled(station: Any, state: State, origin: Origin, more: int) -> State:
    holder = station.board.slots[origin.slot]
    own = state[holder.slot]
    if not own.stalled:  # It is a delay.
        return state
    stalled = list(own.stalled)
    stalled[origin.server] += more
    changed = station.board.contents(own.line, own.seats, tuple(stalled), own.awaiting, own.turn)
    return holder.put(state, changed)


def settled(station: Any, state: State, story: Story) -> list[Outcome]:
    """Once all that has come free is filled, here and at the stations that this frees in turn."""
    found = []
    # Each has the stations still to be seen to, and those that the first of them has freed so far.
    open_ends: list[tuple[float, State, Story, tuple[Any, ...], tuple[Any, ...]]] = []
    open_ends.append((1.0, state, story, (station,), ()))
    while open_ends:
        chance, state, story, due, freed = open_ends.pop()
        if not due:
            found.append(Outcome(chance, state, story))
            continue
        station = due[0]
        for share, own in station.arranged(state[station.slot]):
            after = state if own is state[station.slot] else station.put(state, own)
            run = _next_in(station, own) if own.awaiting else None
            if run is None:
                open_ends.append((chance * share, after, story, freed + due[1:], ()))
                continue
            origin, job = own.awaiting[run][0]
            after = station.put(after, station.board.changed(own, awaiting=removed(own.awaiting, run)))
            after = _stalled(station, after, origin, -1)
            holder = station.board.slots[origin.slot]
            now_freed = (holder, *freed) if holder.settles else freed
            told = (*story, station.board.event(What.OFFERED, station.name, job))
            for part, joined in station.joined(after[station.slot], job):  # Having waited, none balks.
                open_ends.append((chance * share * part, station.put(after, joined), told, due, now_freed))
    return found


def _next_in(station: Any, own: Contents) -> int | None:
    """The first to have been held, of those for whom there is room."""
    return next((run for run, (one, _) in enumerate(own.awaiting) if station.has_room(own, one.job)), None)


def occupants(station: Any, own: Contents) -> list[Occupant]:
    """Those who wait for this station count where they are held."""
    found = []
    for (origin, job), count in own.awaiting:
        holder = station.board.slots[origin.slot]
        server = holder.servers[origin.server].name if holder.start.stalled else None
        found.append(Occupant(holder.name, job, count, count, server=server, is_held=True))
    return found


def deadlocked(stations: list[Any], state: State) -> list[str]:
    """The stations at which nothing can ever happen again, since each waits only for others of them."""
    awaited: dict[int | None, set[int]] = {}
    for station in stations:
        for one, _ in state[station.slot].awaiting:
            awaited.setdefault(one.origin.slot, set()).add(station.slot)
    stuck = {
        station.slot: station.name
        for station in stations
        if station.slot in awaited and not _will_move(station, state[station.slot])
    }
    while moving := [slot for slot in stuck if not awaited[slot] <= stuck.keys()]:
        for slot in moving:
            del stuck[slot]
    return list(stuck.values())


def _will_move(station: Any, own: Contents) -> bool:
    if station.steps(own):
        return True
    return any(station.on_duty(own, i) > stalled for i, stalled in enumerate(own.stalled))
