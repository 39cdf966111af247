"""Why a log is refused. Where an option can settle it, a script is told which, and the page has a menu."""

from collections.abc import Mapping, Sequence
from typing import Any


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


class WhichColumns(ValueError):
    """The data do not settle which column is which. Each of the `readings` has names by their roles."""

    def __init__(self, problem: str, readings: Sequence[Mapping[str, str]]) -> None:
        ways = "; or ".join(map(as_options, readings))
        super().__init__(f"{problem} Give {ways}.")
        self.problem = problem
        self.readings = readings

    def __reduce__(self) -> Any:
        return WhichColumns, (self.problem, self.readings)


class Incomplete(ValueError):
    """The columns do not make a log. `need` is the message without its remedy."""

    def __init__(self, need: str, remedy: str = "") -> None:
        super().__init__(f"{need} {remedy}".strip())
        self.need = need


class NoArrivals(ValueError):
    """The column with this name was taken for the arrivals, and the data show that it is not."""

    def __str__(self) -> str:
        return (
            f"The log has no arrivals. The times under {self.args[0]!r:.60} keep step with the services, "
            "so they are when service began or ended. A log needs the time when each customer arrived."
        )


def as_options(columns: Mapping[str, str]) -> str:
    """Such as arrived='In', service='Took'."""
    return ", ".join(f"{role}={name!r:.60}" for role, name in columns.items())
