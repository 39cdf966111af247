"""A class's own measurements: columns, and the durations in them."""

import datetime as dt
import math
from collections.abc import Iterable, Mapping, Sized
from itertools import islice
from numbers import Real
from typing import Any, cast

import numpy as np

from ..times.units import seconds_in
from .typed import parse_decimal
from .values import MAX_VALUE

MAX_ROWS = 10_000_000


class Column:
    """The values of a list, array or pandas column, with the name of each row for messages."""

    def __init__(self, data: Any, what: str) -> None:
        if isinstance(data, str | bytes | Mapping) or not isinstance(data, Iterable):
            raise ValueError(f"{what} needs a list, an array or a pandas column, not {data!r}.")
        if getattr(data, "ndim", 1) != 1:
            raise ValueError(f"{what} needs one column, not a table. Pick one, as in table['service'].")
        self.what = what
        self.data: Any = data if hasattr(data, "__len__") else list(islice(data, MAX_ROWS + 1))
        if not 0 < (rows := len(cast(Sized, self.data))) <= MAX_ROWS:
            raise ValueError(f"{what} was given {rows:,} values. It needs 1 to {MAX_ROWS:,}.")

    def error(self, position: int, problem: str) -> ValueError:
        is_pandas = hasattr(self.data, "iloc")
        row = self.data.index[position] if is_pandas else f"{position} (counting from 0)"
        return ValueError(f"{self.what}: row {row} {problem}")

    def numbers(self) -> np.ndarray | None:
        """The column as floats if its type is numeric already, which spares a loop."""
        dtype = getattr(self.data, "dtype", None)
        if not isinstance(dtype, np.dtype) or dtype.kind not in "iuf":
            return None
        return self.finite(np.array(self.data, dtype=float))

    def finite(self, values: np.ndarray) -> np.ndarray:
        for position in np.flatnonzero(~np.isfinite(values))[:1]:
            state = "missing" if math.isnan(values[position]) else "infinite"
            raise self.error(position, f"is {state}. Fill it in, or leave the row out.")
        return values


def is_missing(value: Any) -> bool:
    return not isinstance(value, int) and str(value).strip() in ("", "None", "nan", "NaT", "<NA>")


def from_text(value: Any) -> Any:
    """One bad cell makes pandas read a whole column as text, and the message should name that cell."""
    # Whether a comma marks decimals or thousands is a fact about the whole file, which one cell cannot tell.
    if not isinstance(value, str) or "," in value:
        return value
    try:
        return parse_decimal(value)
    except ValueError:
        return value


def durations(data: Any, unit: str | None, what: str) -> np.ndarray:
    """Numbers as they are, and timedeltas in `unit`."""
    column = Column(data, what)

    def read(position: int, value: Any) -> float:
        value = from_text(value)
        if isinstance(value, Real) and not isinstance(value, bool | np.timedelta64):
            if isinstance(value, int):  # A huge one would overflow. It is refused below.
                value = max(min(value, 10**300), -(10**300))
            return float(value)
        if is_missing(value):
            return math.nan
        if not isinstance(value, dt.timedelta | np.timedelta64):
            raise column.error(
                position,
                f"is {value!r}, which is not a number or a timedelta. For decimal commas, read the file "
                "with decimal=','. For text such as 0:01:30 use pandas.to_timedelta, and for clock "
                "times qteach.gaps.",
            )
        if unit is None:
            raise column.error(position, "is a timedelta. Say which unit to count it in: unit='min'.")
        if isinstance(value, np.timedelta64):
            return float(value / np.timedelta64(1, "s")) / seconds_in(unit)
        return value / dt.timedelta(seconds=1) / seconds_in(unit)

    values = column.numbers()
    if values is None:
        values = column.finite(np.array([read(*row) for row in enumerate(column.data)]))
    for position in np.flatnonzero(values < 0)[:1]:
        raise column.error(position, f"is {values[position]:g}. A duration cannot be negative.")
    for position in np.flatnonzero(values > MAX_VALUE)[:1]:
        raise column.error(position, f"is too large. A duration can be at most {MAX_VALUE:,.0f}.")
    return values
