"""A replayed time belongs to its customer.

Where the arrivals are replayed, a `Replay` of services, delays or patience is another column of the same
table: row n is for the n-th to arrive, whoever is refused, overtaken or sent elsewhere. Made-up arrivals
have no rows, and take the times in turn.
"""

from typing import NamedTuple

from ..distributions import Distribution
from ..kinds import Component, Delay, Generator, Population, Queue, Server
from .graph import reachable, reverse
from .structure import Structure

RESAMPLE = "or use Empirical, which ties no time to a row"


class ReplayedColumn(NamedTuple):
    """Replayed times, with a row for each arrival from the `sources` together."""

    part: Component
    option: str
    times: Distribution
    sources: list[Generator]


def is_replayed(generator: Generator) -> bool:
    """Whether its arrivals are the rows of a table. A population's members come and come again."""
    return generator.time.runs_out and not isinstance(generator, Population)


def columns(model: Structure) -> list[ReplayedColumn]:
    """Every Replay that meets replayed arrivals."""
    generators = model.of(Generator)
    if not any(map(is_replayed, generators)):
        return []
    found, backwards = [], reverse(model.paths)
    for part in model.components.values():
        option, times = _times_for_all(part)
        if times is not None and times.runs_out:
            before = reachable(backwards, part.name)
            found.append(
                ReplayedColumn(part, option, times, [one for one in generators if one.name in before])
            )
        if isinstance(part, Server) and part.class_times is not None:
            for generator in generators:
                if (own := part.class_times.get(generator.name)) and own.runs_out:
                    found.append(ReplayedColumn(part, f"service for {generator.name!r}", own, [generator]))
    return [column for column in found if any(map(is_replayed, column.sources))]


def _times_for_all(part: Component) -> tuple[str, Distribution | None]:
    """The option from which a component draws a time for whoever comes, and its value."""
    if isinstance(part, Queue):
        return "patience", part.patience
    if isinstance(part, Delay):
        return "duration", part.time
    if isinstance(part, Server) and not part.reads_customer:
        return "service", part.time
    return "", None


def check_replays(model: Structure) -> None:
    """Raise ValueError if it is unclear whose a replayed time is."""
    sizes = [ReplayedColumn(one, "size", one.size, [one]) for one in model.of(Generator) if is_replayed(one)]
    for part, option, times, sources in columns(model) + [one for one in sizes if one.times.runs_out]:
        for source in sources:
            if not is_replayed(source):
                raise ValueError(
                    f"{part.title}: {option} is a Replay, but it has no row for the arrivals of "
                    f"{source.name!r}, which are not replayed. Give service times by class, {RESAMPLE}."
                )
        arrivals = sum(source.time.supply for source in sources)
        if times.supply != arrivals:
            raise ValueError(
                f"{part.title}: {option} has {times.supply:,} values for {arrivals:,} replayed arrivals. "
                f"Give one for each, in order of arrival, {RESAMPLE}. qteach.gaps leaves out the first "
                "arrival unless it is given start=."
            )
