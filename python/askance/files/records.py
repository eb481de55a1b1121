"""Splits CSV text into cells: Polars does it for tidy text, and Python's csv module for any."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import polars as pl

from .decoding import LONGEST_ROW
from .errors import FileError

if TYPE_CHECKING:
    from _csv import Reader

_HEAD = 2**20
_LINE = re.compile(rb"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


class Grid(NamedTuple):
    cells: pl.DataFrame
    ragged: dict[int, list[str]]  # the rows of another width, by their number in the file
    rest: bytes = b""  # the start of a row that goes on in the next block


def lines(text: bytes) -> Iterator[bytes]:
    return map(re.Match.group, _LINE.finditer(text))


def records(text: bytes, separator: str, *, sample: bool = True) -> "Reader":
    """A `sample` is of the top rows, and may break the rules of quoting."""
    csv.field_size_limit(LONGEST_ROW)
    padded = _is_padded(
        text[: text.rfind(b"\n", 0, _HEAD) + 1 or None] if sample else text, separator
    )
    return csv.reader(
        map(bytes.decode, lines(text)),
        delimiter=separator,
        skipinitialspace=padded,
        strict=not sample,
    )


def after_lines(text: bytes, count: int) -> bytes:
    return text[sum(map(len, islice(lines(text), count))) :]


def read_grid(
    text: bytes, separator: str, width: int, before: int, last_row: int | None, ends_file: bool
) -> Grid:
    """`text` is whole lines, under `before` rows of the file."""
    if (cells := _tidy_cells(text, separator, width)) is not None:
        return Grid(cells.head(last_row - before) if last_row else cells, {})
    tidy, ragged, whole_lines, row = io.StringIO(), {}, 0, before
    reader, write = records(text, separator, sample=False), csv.writer(tidy).writerow
    try:
        for row, record in enumerate(islice(reader, last_row and last_row - before), before + 1):
            if len(record) != width and "".join(record).strip():
                ragged[row] = record
                record = ["?"]  # so that it is not taken for an empty row
            write(record if len(record) <= width else [])
            whole_lines = reader.line_num
    except csv.Error as error:
        if ends_file or after_lines(text, reader.line_num):
            raise FileError(
                f"Row {row + 1} has a quoted cell that does not end at a separator ({error}). "
                f"Correct the row, or check that the file is complete. {ends_at(row)}"
            ) from error
    return Grid(
        _parse(tidy.getvalue().encode(), ",", width), ragged, after_lines(text, whole_lines)
    )


def ends_at(row: int) -> str:
    return f"If the table ends above it, pass --last-row {row}."


def _tidy_cells(data: bytes, separator: str, width: int) -> pl.DataFrame | None:
    codes = np.frombuffer(data, np.uint8)

    def count(character: str) -> int:
        """Many times as fast as `str.count`."""
        return int(np.count_nonzero(codes == ord(character))) if character.encode() in data else 0

    quotes, returns = count('"'), count("\r")
    if returns and returns > np.count_nonzero((codes[:-1] == 13) & (codes[1:] == 10)):
        return None
    if quotes % 2 or _is_padded(data, separator):
        return None
    try:
        cells = _parse(data, separator, width)
    except pl.exceptions.PolarsError:
        return None
    if not cells.to_series(-1).has_nulls():
        return cells
    # Polars pads a short row in silence, and then there are too few separators.
    between = count(separator)
    if quotes:
        inside = pl.concat(cells.get_columns()).str.count_matches(separator, literal=True)
        between -= int(inside.sum())
    return cells if between == cells.height * (width - 1) else None


def _parse(data: bytes, separator: str, width: int) -> pl.DataFrame:
    # A header of known width keeps Polars from judging the width by the first row.
    header = separator.join(f'"{index}"' for index in range(width))
    return pl.read_csv(f"{header}\n".encode() + data, separator=separator, infer_schema=False)


def _is_padded(data: bytes, separator: str) -> bool:
    """Whether spaces after a separator must be passed over, to reach a quote or the next cell."""
    if separator == " " or b'"' not in data:
        return separator == " "
    text = pl.Series([data]).cast(pl.String)
    return bool(text.str.contains(rf'{pl.escape_regex(separator)} +"[^"]')[0])
