"""`System`: what the readers ask of a `Model` and of a `Network` alike."""

from collections.abc import Hashable
from typing import Self, TypeVar

from .distributions import Distribution
from .kinds import Component
from .times.schedule import Schedule

C = TypeVar("C", bound=Component)


class System:
    """The answers given here are those of a system with no components."""

    @property
    def time_unit(self) -> str:
        """It labels the figures."""
        return "s"

    def copy(self) -> Self:
        """One that can be changed by itself."""
        raise NotImplementedError

    def checked(self) -> Self:
        """A copy that is ready to be read, or a ValueError if the system cannot run as it stands."""
        raise NotImplementedError

    def key(self) -> Hashable:
        """Equal for two systems that behave alike, for caches."""
        raise NotImplementedError

    def stations(self) -> dict[Hashable, list[Hashable]]:
        """Each queue with its servers, by the names that they have in a run."""
        raise NotImplementedError

    def arrivals(self, until: float | None = None) -> list[Distribution]:
        """About the gaps of each source, in a run up to this time."""
        raise NotImplementedError

    def mean_times(self) -> list[float]:
        """Those of the things that take time."""
        raise NotImplementedError

    def other_events(self, duration: float) -> float:
        """About how much work a run of this length has beside its customers, counted as customers."""
        raise NotImplementedError

    def idle_options(self) -> list[str]:
        """A sentence for each option that was given and has no effect. Results and labs show them."""
        raise NotImplementedError

    def caveats(self) -> list[str]:
        """Those of them that are also warned of: it asks for a behaviour by name, and cannot have it."""
        return []

    def refuse_endless(self, duration: float, runs: int) -> None:
        """Raise ValueError if loops or retries would give such runs far more work than their arrivals."""

    def of(self, kind: type[C]) -> list[C]:
        """Its components of one kind."""
        return []

    def times(self) -> list[tuple[Component, Distribution]]:
        """Every distribution of gaps, services, delays and patience, with its component."""
        return []

    @property
    def schedules(self) -> dict[str, Schedule]:
        """By the names of the generators and servers that have one."""
        return {}

    @property
    def is_random(self) -> bool:
        """Whether two runs can differ."""
        return True

    @property
    def only_replays(self) -> bool:
        """Whether all arrivals are replayed, and so come to an end."""
        return False
