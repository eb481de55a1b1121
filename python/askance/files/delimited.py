"""Reads CSV and TSV into columns of text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING

import polars as pl

from .body import cut_body, name_columns
from .decoding import Decoded, end_of_lines, whole_records
from .errors import FileError, quoted
from .layout import SAMPLE_ROWS, Layout, decide_layout
from .options import ReadOptions
from .source import Dialect, RawTable

if TYPE_CHECKING:
    from _csv import Reader

# On a tie the comma loses, because it also stands inside numbers.
_SEPARATORS = ("\t", ";", "|", ",")
_SEPARATOR_LINE = re.compile(r'"?sep=([ -~\t])"?[^\w\r\n]*(?=[\r\n])', re.IGNORECASE)
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0e-\x1a]")
_LONGEST_CELL = 2**31 - 1


def read_delimited(
    blocks: Iterator[Decoded], options: ReadOptions, known_names: Collection[str], named_tsv: bool
) -> Iterator[RawTable]:
    top = next(blocks)
    text, notes = top.text, []
    if len(_CONTROL_CHARACTER.findall(text[:4096])) > max(2, len(text[:4096]) // 20):
        raise FileError("This is binary data, not a table. If it is text, pass --encoding.")
    csv.field_size_limit(_LONGEST_CELL)
    separator = options.separator
    if declared := _SEPARATOR_LINE.match(text):
        # The line end stays, so that rows keep their numbers.
        text, separator = text[declared.end() :], separator or declared[1]
        notes.append(f"Skipped row 1, which only names the separator {declared[1]!r}.")
    skipped = options.skip_rows or 0
    separator = separator or _find_separator(text, skipped, "\t" if named_tsv else ",")
    rows = list(islice(_records(text, separator, strict=False), skipped + SAMPLE_ROWS))
    layout = decide_layout(rows, options, known_names)

    only = top.last
    blocks = chain(iter([replace(top, text=_below_header(text, separator, layout))]), blocks)
    del top, text
    for block in whole_records(blocks, partial(_end_of_records, separator=separator)):
        grid = _read_grid(block.text, separator, layout)
        table = name_columns(cut_body(grid, layout, block.last), layout, trims=only)
        dialect = Dialect(separator, byte_order_mark=not block.plain_utf8)
        yield replace(table, notes=block.notes + notes + table.notes, dialect=dialect)
        layout = replace(layout, body_start=layout.body_start + grid.height)


def _below_header(text: str, separator: str, layout: Layout) -> str:
    above = _records(text, separator, strict=False)
    for _ in islice(above, layout.body_start):
        pass
    return text[sum(len(line[0]) for line in islice(_LINE.finditer(text), above.line_num)) :]


def _end_of_records(text: str, separator: str) -> int:
    """A quote opens a cell only at the cell's start. The last row is left for the next part."""
    end = end_of_lines(text[: end_of_lines(text)].rstrip("\r\n"))
    if '"' not in text:
        return end
    mark = re.escape(separator)
    cell = rf'(?: *+"[^"]*+(?:""[^"]*+)*+"|(?! *"))[^{mark}\r\n]*+'
    found = re.compile(rf"(?:{cell}(?:{mark}{cell})*+(?:\r\n?|\n))*+").match(text, 0, end)
    return found.end() if found else 0


def _records(text: str, separator: str, *, strict: bool) -> "Reader":
    lines = map(re.Match.group, _LINE.finditer(text))
    padded = _pads_quotes(text, separator) or separator == " "
    return csv.reader(lines, delimiter=separator, skipinitialspace=padded, strict=strict)


def _pads_quotes(text: str, separator: str) -> bool:
    return '"' in text and ' "' in text and bool(re.search(rf'{re.escape(separator)} +"[^"]', text))


def _find_separator(text: str, skipped: int, default: str) -> str:
    """The separator that gives the most rows one width."""
    lines = [line[0] for line in islice(_LINE.finditer(text), skipped, skipped + SAMPLE_ROWS)]
    head = "".join(lines)
    if re.fullmatch(r"[^,;\t|\r\n]*[^\W\d][^,;\t|\r\n]*(?:[\r\n]+-?\d+(?:,\d+)?)+\s*", head[:9999]):
        # One name above numbers: any comma is part of a number.
        return ";" if "," in head else default

    def agreement(separator: str) -> float:
        rows = [row for row in _records(head, separator, strict=False) if "".join(row).strip()]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        share = max(widths.values(), default=0) / max(len(rows), 1)
        return share if widths.total() * 2 >= len(rows) else share / 2

    scores = {separator: agreement(separator) for separator in _SEPARATORS}
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] > 0.25 else default


def _read_grid(body: str, separator: str, layout: Layout) -> pl.DataFrame:
    # Polars is fast, but knows only tidy quotes and line ends, and names no row when it fails.
    lone_returns = "\r" in body and body.count("\r") > body.count("\r\n")
    if separator != " " and not _pads_quotes(body, separator) and not lone_returns:
        try:
            grid = _parse(body, separator, layout.width)
        except pl.exceptions.PolarsError:
            pass
        else:
            # It also pads a short row in silence, which would leave a gap in the last column.
            if grid[:, -1].has_nulls() and not _has_every_cell(grid, body, separator):
                for _ in _checked_records(body, separator, layout):
                    pass
            return grid
    tidy = io.StringIO()
    csv.writer(tidy).writerows(_checked_records(body, separator, layout))
    return _parse(tidy.getvalue(), ",", layout.width)


def _parse(body: str, separator: str, width: int) -> pl.DataFrame:
    # A header of known width keeps Polars from judging the width by the first row.
    header = separator.join(f'"{index}"' for index in range(width))
    return pl.read_csv(f"{header}\n{body}".encode(), separator=separator, infer_schema=False)


def _has_every_cell(grid: pl.DataFrame, body: str, separator: str) -> bool:
    inside_cells = grid.select(pl.all().str.count_matches(separator, literal=True).sum()).row(0)
    return bool(body.count(separator) - sum(inside_cells) == grid.height * (grid.width - 1))


def _checked_records(body: str, separator: str, layout: Layout) -> Iterator[list[str]]:
    row = layout.body_start
    try:
        for row, cells in enumerate(_records(body, separator, strict=True), layout.body_start + 1):
            if len(cells) == layout.width:
                yield cells
            elif not "".join(cells).strip():
                yield []
            else:
                raise FileError(
                    f"Row {row} has {len(cells)} cell(s) where the table has {layout.width}: "
                    f"{quoted(separator.join(cells))}. Correct the row, or check that the file is "
                    f"complete, and check --separator (now {separator!r}) and --skip-rows."
                )
    except csv.Error as error:
        raise FileError(
            f"Row {row + 1} has a quoted cell that does not end at a separator ({error}). "
            "Correct the row, or check that the file is complete."
        ) from error
