"""Splits CSV text into cells: Polars does it for RFC 4180, and Python's csv module for any."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import polars as pl

from .errors import FileError
from .syntax import Syntax

if TYPE_CHECKING:
    from _csv import Reader

_HEAD = 2**20
_CHANCE_SEPARATORS = 3
_LINE = re.compile(rb"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


class QuotingError(FileError):
    """The text may be well formed under another `--quoting`."""


class Grid(NamedTuple):
    cells: pl.DataFrame
    ragged: dict[int, list[str]]  # the rows of another width, by their number in the file
    syntax: Syntax
    rest: bytes = b""  # the start of a row that goes on in the next block


def lines(text: bytes) -> Iterator[bytes]:
    return map(re.Match.group, _LINE.finditer(text))


def top_records(text: bytes, syntax: Syntax, *, strict: bool = False) -> "Reader":
    """For a sample of the top rows, among which titles may break the rules of quoting."""
    head = text[: text.rfind(b"\n", 0, _HEAD) + 1 or None]
    return _with_padding(syntax, head).records(map(bytes.decode, lines(text)), strict=strict)


def after_lines(text: bytes, count: int) -> bytes:
    return text[sum(map(len, islice(lines(text), count))) :]


def read_grid(
    text: bytes, syntax: Syntax, width: int, before: int, last_row: int | None, ends_file: bool
) -> Grid:
    """`text` is whole lines, under `before` rows of the file."""
    if (cells := _standard_cells(text, syntax, width)) is not None:
        return Grid(cells.head(last_row - before) if last_row else cells, {}, syntax)
    tidy, ragged, whole_lines, row = io.StringIO(), {}, 0, before
    syntax, write = _with_padding(syntax, text), csv.writer(tidy).writerow
    reader = syntax.records(map(bytes.decode, lines(text)), strict=True)
    try:
        for row, record in enumerate(islice(reader, last_row and last_row - before), before + 1):
            if len(record) != width and "".join(record).strip():
                ragged[row] = record
                record = ["?"]  # so that it is not taken for an empty row
            write(record if len(record) <= width else [])
            whole_lines = reader.line_num
    except csv.Error as error:
        if ends_file or after_lines(text, reader.line_num):
            raise unended_quote(row + 1, error, ends_at(row)) from error
    cells = _parse(tidy.getvalue().encode(), ",", width)
    return Grid(cells, ragged, syntax, after_lines(text, whole_lines))


def unended_quote(row: int, error: csv.Error, advice: str = "") -> QuotingError:
    return QuotingError(
        f"Row {row} has a quoted cell that does not end at a separator ({error}). Correct the row, "
        f"or check that the file is complete. If its quotes are just text, pass --quoting none. "
        f"{advice}".rstrip()
    )


def swallowed_rows_notes(text: bytes, grid: Grid, before: int) -> list[str]:
    """Between two stray quotes, such as an opening one and an inch mark, rows become one cell. That
    is an error, unless the cell is so short that it may look like rows by chance."""
    notes = []
    for row, cell in _cells_like_rows(text, grid):
        fact = f"Row {before + row + 1} has a quoted cell whose lines could each be a row."
        advice = "If the quotes are just text, pass --quoting none."
        if cell.count(grid.syntax.separator) > _CHANCE_SEPARATORS:
            raise QuotingError(f"{fact} {advice} If it is one cell, pass --quoting double.")
        notes.append(f"{fact} {advice}")
    return notes[:1]


def _cells_like_rows(text: bytes, grid: Grid) -> Iterator[tuple[int, str]]:
    cells, separator = grid.cells, grid.syntax.separator
    if b'"' not in text or cells.width < 2 or _count(text, "\n") <= cells.height:
        return
    for position, column in enumerate(cells):
        has = partial(column.alias("").str.contains, literal=True)
        if not (broken := has("\n")).any():
            continue
        # In prose a comma has a space after it, and in rows of data it has none.
        for row in (broken & has(separator) & ~(has(", ") & (separator == ","))).arg_true():
            cell = column[row]
            first, *whole, last = (line.count(separator) for line in re.split("[\r\n]+", cell))
            if {position + first, *whole, last + cells.width - 1 - position} == {cells.width - 1}:
                yield row, cell


def ends_at(row: int) -> str:
    return f"If the table ends above it, pass --last-row {row}."


def _count(data: bytes, character: str) -> int:
    """Many times as fast as `bytes.count`."""
    if character.encode() not in data:
        return 0
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord(character)))


def _standard_cells(data: bytes, syntax: Syntax, width: int) -> pl.DataFrame | None:
    codes, quotes, separator = np.frombuffer(data, np.uint8), b'"' in data, syntax.separator
    returns = _count(data, "\r")
    if returns and returns > np.count_nonzero((codes[:-1] == 13) & (codes[1:] == 10)):
        return None
    if separator == " " or (syntax.has_escapes and b"\\" in data):
        return None
    if quotes and not (syntax.has_quotes and _is_standard(data, separator)):
        return None
    try:
        cells = _parse(data, separator, width)
    except pl.exceptions.PolarsError:
        return None
    if not cells.to_series(-1).has_nulls():
        return cells
    # Polars pads a short row in silence, and then there are too few separators.
    between = _count(data, separator)
    if quotes:
        inside = pl.concat(cells.get_columns()).str.count_matches(separator, literal=True)
        between -= int(inside.sum())
    return cells if between == cells.height * (width - 1) else None


def _parse(data: bytes, separator: str, width: int) -> pl.DataFrame:
    # A header of known width keeps Polars from judging the width by the first row.
    header = separator.join(f'"{index}"' for index in range(width))
    return pl.read_csv(f"{header}\n".encode() + data, separator=separator, infer_schema=False)


def _is_standard(data: bytes, separator: str) -> bool:
    """Whether quotes enclose only whole cells. Polars drops any others in silence."""
    codes = np.frombuffer(b"\n" + data + b"\n", np.uint8)
    quotes = np.flatnonzero(codes == ord('"'))
    borders = np.zeros(256, bool)
    borders[list(f'{separator}"\r\n'.encode())] = True
    outside = (codes[quotes[::2] - 1], codes[quotes[1::2] + 1])
    return len(quotes) % 2 == 0 and all(borders[side].all() for side in outside)


def _with_padding(syntax: Syntax, data: bytes) -> Syntax:
    separator = syntax.separator
    if syntax.padded or separator == " ":
        return replace(syntax, padded=True)
    if not syntax.has_quotes or b'"' not in data or _is_standard(data, separator):
        return syntax
    text = pl.Series([data]).cast(pl.String)
    return replace(syntax, padded=text.str.contains(rf'{pl.escape_regex(separator)} +"[^"]')[0])
