"""How a log is to be read."""

from dataclasses import dataclass
from typing import Any

from ..model.inputs.values import MAX_SERVERS, one_of, whole
from ..model.times.units import symbol_of

HOURS, STOPWATCH, NUMBER, DAYS = "h:mm", "m:ss", "number", "days"
# With the names that `gaps` has for them, and those that people would try.
FORMATS = dict.fromkeys([HOURS, "hhmm", "h.mm", "hh:mm"], HOURS)
FORMATS |= {STOPWATCH: STOPWATCH, "mm:ss": STOPWATCH, NUMBER: NUMBER, DAYS: DAYS}
# What a column can hold. Each is the name of an option.
ROLES = ("arrived", "gap", "period", "count", "started", "ended", "service", "wait", "left")
# The roles that make a log, with those that may be added. The first set that is filled is used.
ENOUGH: list[tuple[set[str], set[str]]] = [
    ({"arrived", "started", "service"}, {"left"}),
    ({"arrived", "ended", "service"}, {"left"}),
    ({"arrived", "started", "ended"}, {"left"}),
    ({"arrived", "ended", "wait"}, {"left"}),
    ({"arrived", "service"}, {"wait", "left"}),
    ({"gap", "service"}, {"wait"}),
    ({"period", "count"}, {"ended"}),
]
LEFT, SERVED = "left", "served"  # What became of those who have no service.


@dataclass(frozen=True)
class ReadOptions:
    """The arguments of `read_log`. What is None is worked out from the file, or asked for."""

    arrived: str | None = None
    started: str | None = None
    ended: str | None = None
    service: str | None = None
    gap: str | None = None
    wait: str | None = None
    left: str | None = None
    period: str | None = None
    count: str | None = None
    session: str | bool | None = None
    servers: int | None = None
    unserved: str | None = None
    start: Any = None
    longest_gap: float | str | None = None
    format: str | None = None
    clock_unit: str | None = None
    service_format: str | None = None
    service_unit: str | None = None
    dayfirst: bool | None = None
    decimal: str | None = None
    sheet: str | bool | None = None

    def __post_init__(self) -> None:
        for name in ("format", "service_format"):
            if (value := getattr(self, name)) is not None:
                object.__setattr__(self, name, FORMATS[one_of(value, name, FORMATS)])
        for name in ("clock_unit", "service_unit"):
            if (value := getattr(self, name)) is not None:
                object.__setattr__(self, name, symbol_of(value))
        one_of(self.dayfirst, "dayfirst", (None, True, False))
        one_of(self.decimal, "decimal", (None, ".", ","))
        one_of(self.unserved, "unserved", (None, LEFT, SERVED))
        if self.servers is not None:
            object.__setattr__(self, "servers", whole(self.servers, "servers", least=1, most=MAX_SERVERS))

    @property
    def roles(self) -> dict[str, str]:
        """The names of the columns that have been chosen, by what they hold."""
        return {role: str(getattr(self, role)) for role in ROLES if getattr(self, role) is not None}

    @property
    def columns(self) -> dict[str, str]:
        """The `roles`, and any column of sessions."""
        if isinstance(self.session, bool | None):
            return self.roles
        return self.roles | {"session": str(self.session)}

    @property
    def is_complete(self) -> bool:
        """Whether the chosen columns are enough for a log."""
        return any(needed <= self.roles.keys() for needed, _ in ENOUGH)

    @property
    def spare_roles(self) -> list[str]:
        """Of the chosen columns, those that a complete log does not use."""
        needed, optional = next(pair for pair in ENOUGH if pair[0] <= self.roles.keys())
        return [role for role in self.roles if role not in needed | optional]
