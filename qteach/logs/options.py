"""How a log is to be read, and the questions that a file can leave open."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ..model.inputs.values import one_of
from ..model.times.units import symbol_of

HOURS, STOPWATCH, NUMBER, DAYS = "h:mm", "m:ss", "number", "days"
# With the names that `gaps` has for them, and those that people would try.
FORMATS = dict.fromkeys([HOURS, "hhmm", "h.mm", "hh:mm"], HOURS)
FORMATS |= {STOPWATCH: STOPWATCH, "mm:ss": STOPWATCH, NUMBER: NUMBER, DAYS: DAYS}


@dataclass(frozen=True)
class ReadOptions:
    """The arguments of `read_log`. What is None is worked out from the file, or asked for."""

    arrived: str | None = None
    started: str | None = None
    ended: str | None = None
    service: str | None = None
    session: str | bool | None = None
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

    @property
    def columns(self) -> dict[str, str]:
        """The names of the columns that have been chosen, by what they hold."""
        roles = ("arrived", "started", "ended", "service", "session")
        given = {role: getattr(self, role) for role in roles}
        return {role: str(name) for role, name in given.items() if not isinstance(name, bool | None)}


class Ambiguity(ValueError):
    """A file that can be read in several ways. `readings` has what each value of the `option` would mean."""

    def __init__(self, problem: str, option: str, readings: Mapping[Any, str]) -> None:
        ways = ", or ".join(f"{option}={value!r} for {meaning}" for value, meaning in readings.items())
        super().__init__(f"{problem} Give {ways}.")
        self.problem = problem
        self.option = option
        self.readings = readings

    def __reduce__(self) -> Any:
        return Ambiguity, (self.problem, self.option, self.readings)
