"""From a text file, a workbook or a DataFrame to rows of text. Nothing is written anywhere."""

import csv
import datetime as dt
import io
import os
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...model.inputs.measurements import is_missing

MB = 2**20
LARGEST = 400 * MB
MOST_ROWS = 2_000_000
MOST_CELLS = 30_000_000
SEPARATORS = "\t;|,"  # Of two that split a file equally well, the earlier is taken.
SAVE_AGAIN = "Save it from a spreadsheet as CSV or as .xlsx."

_NO_FIGURE = re.compile(
    r"^\D*$|[\t;|]|,(?! |\d+( ?[^\W\d]+)?$)"
)  # A comma may mark decimals, or follow a day.
_EPOCH = dt.datetime(1899, 12, 31)  # A workbook's day 0. A time past 24:00 lands just after it.


class NoFile(FileNotFoundError, ValueError):
    """It is a missing file, and like all bad input a ValueError."""


class TooLong(ValueError):
    """A table past the limits, whatever its size in bytes."""

    def __str__(self) -> str:
        return f"The table has over {MOST_ROWS:,} rows or {MOST_CELLS:,} cells. Keep fewer."


@dataclass
class Worksheet:
    """The rows that hold anything. `places` has the number that a spreadsheet would show for each."""

    name: str = ""
    separator: str = ""  # Of a text file.
    rows: list[Sequence[str]] = field(default_factory=list)
    places: list[Any] = field(default_factory=list)


def sheets_of(source: Any, largest: int = LARGEST) -> list[Worksheet]:
    """Only a workbook has more than one. A file of over `largest` bytes, unpacked, is refused."""
    if hasattr(source, "columns") and hasattr(source, "iloc"):
        return [_of_frame(source)]
    if isinstance(source, str | os.PathLike):
        if not os.path.isfile(source):
            raise NoFile(f"There is no file {str(source)!r:.200}. Give its path from this folder.")
        refuse_large(os.path.getsize(source), largest)
        data: Any = Path(source).read_bytes()
    elif hasattr(source, "read"):
        data = source.read(largest + 1)
        if len(data) > largest:
            raise ValueError(
                f"The file is over the limit of {largest / MB:g} MB. Keep fewer rows or columns."
            )
    else:
        raise ValueError(f"The log is {source!r:.60}. Give a path, an open file or a DataFrame.")
    if not data:
        return []
    if isinstance(data, str):
        return [_of_text(data)]
    if data.startswith(b"PK\x03\x04"):
        return _of_workbook(data, largest)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise ValueError(f"This is an old .xls workbook, or one with a password. {SAVE_AGAIN}")
    from bs4 import UnicodeDammit  # Late, because it is slow to import.

    return [_of_text(UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or "")]


def refuse_large(size: float, largest: int, what: str = "The file") -> None:
    """Raise ValueError if this many bytes are too many."""
    if size > largest:
        raise ValueError(
            f"{what} is {size / MB + 0.05:,.1f} MB, and the limit is {largest / MB:g} MB. "
            "Keep fewer rows or columns."
        )


def _filled(sheet: Worksheet, rows: Iterable[tuple[Any, Sequence[str]]]) -> Worksheet:
    cells = 0
    for count, (place, row) in enumerate(rows):
        cells += len(row)
        if count > MOST_ROWS or cells > MOST_CELLS:
            raise TooLong
        if any(map(str.strip, row)):
            sheet.rows.append(tuple(row))
            sheet.places.append(place)
    return sheet


def _of_text(text: str) -> Worksheet:
    opening = text[:20_000]
    if opening.count("\0") > len(opening) / 1000 + 1 or opening.startswith("%PDF"):
        raise ValueError(f"This file is not a table. {SAVE_AGAIN}")
    separator = max(SEPARATORS, key=lambda one: _figures(opening, one))
    if separator not in opening or not _figures(opening, separator):
        separator = max(separator + " ", key=lambda one: _figures(opening, one))
    return _filled(
        Worksheet(separator=separator), _records(text.removeprefix("\ufeff").replace("\0", ""), separator)
    )


def _figures(text: str, separator: str) -> int:
    """How many cells could be times or numbers, if it is split so. Titles and colons mislead csv.Sniffer."""
    cells = (
        cell.strip(' "') for line in text.splitlines() if separator in line for cell in line.split(separator)
    )
    return sum(not _NO_FIGURE.search(cell) for cell in cells)


def _records(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    swallowed_row = re.compile(rf"[\r\n][^\r\n]*(\d[{separator}]\S|[{separator}]\d)")
    place = lines = 0
    unclosed = 'Row {} has a quotation mark (") that is not closed, so the rows after it are lost. Remove it.'
    try:
        for place, row in enumerate(reader, 1):
            if reader.line_num > lines + 1 and any(map(swallowed_row.search, row)):
                raise ValueError(unclosed.format(place))
            lines = reader.line_num
            yield place, row
    except csv.Error:  # A cell has passed the csv module's limit.
        raise ValueError(
            f"Row {place + 1} has a very long cell, or a quotation mark that is not closed."
        ) from None


def _of_workbook(data: bytes, largest: int) -> list[Worksheet]:
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:  # It never unpacks more than a part declares.
            unpacked = sum(part.file_size for part in archive.infolist())
    except zipfile.BadZipFile:
        raise ValueError(f"This workbook is damaged. {SAVE_AGAIN}") from None
    refuse_large(unpacked, largest, "Unpacked, the workbook")
    sheets = []
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # They are about styles and drawings, which are not read.
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
            for page in book.worksheets:
                if page.sheet_state == "visible":
                    page.reset_dimensions()  # Some programs state them wrongly.
                    rows = (tuple(map(_text, row)) for row in page.iter_rows(values_only=True))
                    sheets.append(_filled(Worksheet(page.title), enumerate(rows, 1)))
    except TooLong:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise.
        raise ValueError(f"This file is not an .xlsx workbook, or it is damaged. {SAVE_AGAIN}") from error
    return sheets


def _of_frame(frame: Any) -> Worksheet:
    """Its rows go by their labels, as pandas shows them."""
    if len(frame) > MOST_ROWS or frame.size > MOST_CELLS:
        raise TooLong
    if any(frame.index.names) and not set(frame.index.names) & set(frame.columns):
        frame = frame.reset_index()
    names = [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in frame.columns]
    columns = [_texts(frame.iloc[:, place]) for place in range(len(names))]
    sheet = Worksheet(rows=[names], places=["header"])
    return _filled(sheet, zip(frame.index.tolist(), zip(*columns, strict=True), strict=False))


def _texts(column: Any) -> Iterable[str]:
    if column.dtype.kind in "Miu":  # pandas writes these many times as fast.
        return list(column.astype(str).where(column.notna(), ""))
    return map(_text, column.tolist())


def _text(value: Any) -> str:
    """A typed cell as the text that says the same, so that there is one reader for all."""
    if isinstance(value, str):
        return value
    if type(value) is dt.datetime and value.year != 1900:  # pandas' missing time is a kind of datetime.
        return value.isoformat(" ")
    if isinstance(value, dt.time):
        return value.isoformat()
    if value is None or is_missing(value):
        return ""
    if isinstance(value, float):
        return f"{value:.16g}"
    if isinstance(value, dt.datetime) and value.year == 1900 and value.month == 1 and not value.tzinfo:
        value -= _EPOCH
    if isinstance(value, dt.timedelta) and value >= dt.timedelta(0):
        minutes, seconds = divmod(round(value.total_seconds(), 6), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:09.6f}".rstrip("0").rstrip(".")
    return str(value)
