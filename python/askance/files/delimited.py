"""Finds the table in a CSV or TSV file, as columns of text."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice

import polars as pl

from .decoding import Decoded
from .dialects import find_separator, quotings
from .errors import MAX_LISTED, FileError, check_width, listed, quoted
from .footer import find_footer
from .header import Header, find_header
from .names import name_columns
from .options import ReadOptions
from .records import (
    QuotingError,
    after_lines,
    ends_at,
    read_grid,
    swallowed_rows_notes,
    top_records,
    unended_quote,
)
from .shapes import JUDGED_COLUMNS, Rows, sample_size, sampled
from .source import Dialect, Layout, RawTable
from .syntax import Syntax

_SEPARATOR_LINE = re.compile(rb'"?sep=([ -~\t])"?[^\w\r\n]*(?=[\r\n])', re.IGNORECASE)
_CONTROL_CHARACTER = re.compile(rb"[\x00-\x08\x0e-\x1a]")


def read_delimited(
    blocks: Iterator[Decoded], options: ReadOptions, known_names: Collection[str], named_tsv: bool
) -> Iterator[RawTable]:
    top = next(blocks)
    text, notes = top.data, []
    if len(_CONTROL_CHARACTER.findall(text[:4096])) > max(2, len(text[:4096]) // 20):
        raise FileError("This is binary data, not a table. If it is text, pass --encoding.")
    separator = options.separator
    if declared := _SEPARATOR_LINE.match(text):
        # The line end stays, so that rows keep their numbers.
        text, separator = text[declared.end() :], separator or declared[1].decode()
        notes.append(f"Skipped row 1, which only names the separator {declared[1].decode()!r}.")
    separator = separator or find_separator(text, options, "\t" if named_tsv else ",")
    top, errors = replace(top, data=text), []
    for quoting, more in quotings(text, separator, options):
        syntax = Syntax(separator, quoting)
        parts = _parts(top, blocks, syntax, options, known_names, notes + more)
        try:
            first = [next(parts)]
        except QuotingError as error:
            errors.append(error)
            continue
        del top, text
        errors.clear()
        yield first.pop()
        yield from parts
        return
    raise errors[0]


def _parts(
    top: Decoded,
    blocks: Iterator[Decoded],
    syntax: Syntax,
    options: ReadOptions,
    known_names: Collection[str],
    notes: list[str],
) -> Iterator[RawTable]:
    header, text = _header_and_body(top.data, syntax, options, known_names)
    only, named = top.last, None
    blocks = chain(iter([replace(top, data=text)]), blocks)
    del top, text
    for body in _body(blocks, syntax, header, options):
        if named is None:
            named = name_columns(header.labels, header.width, partial(_is_blank, body.frame, only))
        positions, more = named
        frame = body.frame
        frame = frame.clone() if len(positions) == frame.width else frame[:, [*positions.values()]]
        frame.columns = list(positions)
        layout = replace(body.layout, positions=positions)
        told = notes + header.notes + body.notes + more
        yield replace(body, frame=frame, notes=told, layout=layout)


def _header_and_body(
    text: bytes, syntax: Syntax, options: ReadOptions, known_names: Collection[str]
) -> tuple[Header, bytes]:
    reader, rows, line_numbers = top_records(text, syntax), [], [0]
    for row in chain(islice(reader, options.skip_rows or 0), sampled(reader, len)):
        check_width(len(row))
        rows.append(row)
        line_numbers.append(reader.line_num)
    header = find_header(rows, options, known_names)
    if header.labels is not None:
        names = after_lines(text, line_numbers[header.body_start - 1])
        try:
            next(top_records(names, syntax, strict=True))
        except csv.Error as error:
            raise unended_quote(header.body_start, error) from error
    body = after_lines(text, line_numbers[header.body_start])
    marks_labels = bool(re.match(rb'\s*"', body)) or syntax.separator != ","
    return _fitted_to_rows(header, rows[header.body_start : options.last_row], marks_labels), body


def _is_blank(cells: pl.DataFrame, all_rows: bool, position: int) -> bool:
    column = cells.to_series(position)
    filled_at_top = any(cell and cell.strip() for cell in column[:1])
    return all_rows and not (filled_at_top or column.str.contains(r"\S").any())


def _fitted_to_rows(header: Header, body: Rows, marks_labels: bool) -> Header:
    """Allows for spare separators after the header or after every row, and for R's row names.

    Those are a first column without a place in the header. Unless they are quoted, a comma inside
    an unquoted cell would explain the extra cell as well, and `marks_labels` is false.
    """
    widths = Counter(len(row) for row in body if "".join(row).strip())
    if header.labels is None or not widths:
        return header
    width, labels = widths.most_common(1)[0][0], list(header.labels)
    rows = [row for row in body if len(row) == width]
    if not any(labels[width:]) and not any("".join(row[len(labels) :]).strip() for row in rows):
        return replace(header, labels=(labels + [""] * width)[:width], width=width)
    if width == len(labels) + 1 and marks_labels and len({row[0] for row in rows}) == len(rows):
        note = "The header is one name short, so the first column is taken for row names."
        return Header(["", *labels], header.body_start, width, [*header.notes, note])
    return header


def _body(
    blocks: Iterator[Decoded], syntax: Syntax, header: Header, options: ReadOptions
) -> Iterator[RawTable]:
    """The rows of data. The last rows so far are held back, since they may prove to be notes."""
    before, rest, last_row = header.body_start, b"", options.last_row
    held: list[RawTable] = []
    ragged: dict[int, list[str]] = {}
    first_empty: list[int] = []
    empty_rows, tail_rows = 0, sample_size(header.width)
    for block in blocks:
        text = rest + block.data
        grid = read_grid(text, syntax, header.width, before, last_row, block.last)
        syntax, guessed = grid.syntax, grid.syntax.has_quotes and not options.quoting
        doubts = swallowed_rows_notes(text, grid, before) if guessed else []
        part = replace(
            RawTable.of_records(grid.cells, before, block.notes + doubts),
            dialect=Dialect(syntax.separator, byte_order_mark=not block.plain_utf8),
            layout=Layout(encoding=block.encoding, syntax=syntax),
        )
        before, rest, ragged = before + grid.cells.height, grid.rest, ragged | grid.ragged
        if (empty := _is_empty(grid.cells)).any():
            first_empty += (
                part.row_numbers.filter(empty).head(MAX_LISTED - len(first_empty)).to_list()
            )
            empty_rows += int(empty.sum())
            part = part.take((~empty).arg_true().to_numpy())
        part = RawTable.joined([*held, part])
        tail = part.slice(max(part.frame.height - tail_rows, 0), tail_rows)
        ends = block.last or before == last_row
        footer, notes = tail.frame.height, list[str]()
        if ends:
            numbers = tail.row_numbers.to_list()
            rows = ([cell or "" for cell in row] for row in tail.frame[:, :JUDGED_COLUMNS].rows())
            cells = zip(numbers, rows, strict=True)
            footer, notes = find_footer(
                [ragged.get(*row) for row in cells], numbers, ragged, options
            )
            end = numbers[-footer - 1] if numbers else 0
            # Those under the table are not worth a note.
            empty_rows -= before - end - footer
            if inside := [row for row in first_empty if row < end]:
                notes.insert(0, f"Skipped the empty {listed('row', inside, empty_rows)}.")
        part, held = part.slice(0, part.frame.height - footer), [tail]
        if ragged and (part.row_numbers >= min(ragged)).any():
            raise _ragged_row(*min(ragged.items()), header.width, syntax.separator)
        yield replace(part, notes=part.notes + notes)
        if ends:
            return


def _is_empty(cells: pl.DataFrame) -> pl.Series:
    """Each column is asked only about the rows that are empty so far."""
    rows = pl.int_range(cells.height, eager=True)
    for position in range(cells.width):
        if rows.is_empty():
            break
        column = cells.to_series(position)
        column = column if len(rows) == len(column) else column.gather(rows)
        if column.null_count() < len(column):
            rows = rows.filter(
                (column.str.strip_chars_start().str.len_bytes() == 0).fill_null(True)
            )
    return pl.repeat(False, cells.height, eager=True).scatter(rows, True)


def _ragged_row(number: int, cells: list[str], width: int, separator: str) -> FileError:
    if len(cells) > width:
        cause = f"A cell with {separator!r} in it needs quotes, and every column needs a name."
        if any(cell.endswith("\\") for cell in cells):
            cause += " If a backslash escapes it, pass --quoting escaped."
    else:
        cause = "A cell is lacking, a line break is not in quotes, or the file was cut short."
    return FileError(
        f"Row {number} has {len(cells)} cell(s) where the table has {width}: "
        f"{quoted(separator.join(cells))}. {cause} {ends_at(number - 1)} If it starts there, pass "
        f"--skip-rows {number - 1}."
    )
