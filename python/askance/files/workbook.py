"""Finds the table in a sheet of an Excel or OpenDocument workbook."""

from collections.abc import Collection, Sequence
from itertools import islice
from typing import IO

import polars as pl
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetVisibleEnum,
)

from .cells import column_of, value_text
from .errors import FileError, check_width, first_line, listed, quoted
from .footer import find_footer
from .header import find_header
from .names import name_columns
from .options import ReadOptions
from .shapes import SAMPLE_ROWS
from .source import Layout, RawTable


def read_workbook(file: IO[bytes], options: ReadOptions, known_names: Collection[str]) -> RawTable:
    try:
        sheet, notes = _choose_sheet(CalamineWorkbook.from_filelike(file), options.sheet)
    except PasswordError as error:
        raise FileError("The workbook has a password. Save a copy without one.") from error
    except CalamineError as error:
        raise FileError(f"This is not a whole workbook ({first_line(error)}).") from error
    check_width(sheet.width)
    rows, errors = _filled_rows(sheet, options.last_row)
    first = max(options.skip_rows or 0, next(iter(rows), 1) - 1)
    top = [_texts(rows.get(n + 1, ())) for n in range(first + SAMPLE_ROWS)]
    header = find_header(top, options, known_names)

    numbers = [n for n in rows if n > header.body_start]
    tail = numbers[-SAMPLE_ROWS:]
    named = [c for c, label in enumerate(header.labels or ()) if label]
    outside = {n for n in tail if named and _is_blank([rows[n][c] for c in named])}
    footer, footer_notes = find_footer([_texts(rows[n]) for n in tail], tail, outside, options)
    del numbers[len(numbers) - footer :]
    empty = [n for n in range(header.body_start + 1, max(numbers, default=0)) if n not in rows]
    notes += header.notes + ([f"Skipped the empty {listed('row', empty)}."] if empty else [])

    columns = list(zip(*map(rows.get, numbers), strict=True))
    positions, more = name_columns(header.labels, len(columns), lambda i: _is_blank(columns[i]))
    frame = pl.DataFrame({name: _column(columns[i]) for name, i in positions.items()})
    if faulty := sorted(errors.intersection(numbers)):
        more.append(f"Read the formulas' errors in {listed('row', faulty)} as missing.")
    left = sheet.start[1] if sheet.start else 0
    valued = frozenset(
        n for n, i in positions.items() if _is_valued(frame.get_column(n).dtype, columns[i])
    )
    layout = Layout({n: left + i for n, i in positions.items()}, sheet=sheet.name, valued=valued)
    notes += footer_notes + more
    return RawTable(frame, pl.Series(numbers, dtype=pl.Int64), notes, layout=layout)


def _filled_rows(
    sheet: CalamineSheet, last_row: int | None
) -> tuple[dict[int, Sequence[object]], set[int]]:
    """By number, and the numbers of those in which an error such as #NAME? became an empty cell."""
    every = sheet.iter_rows(preserve_errors=True, empty_as_none=True) if sheet.width else ()
    rows: dict[int, Sequence[object]] = {}
    errors = set()
    for number, row in enumerate(islice(every, last_row), 1):
        if CellError in map(type, row):
            row = [None if isinstance(cell, CellError) else cell for cell in row]
            errors.add(number)
        if not _is_blank(row):
            rows[number] = row
    return rows, errors


def _choose_sheet(book: CalamineWorkbook, wanted: str | None) -> tuple[CalamineSheet, list[str]]:
    names = book.sheet_names
    visible = {s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible}
    if wanted is not None:
        by_key = {str(i): name for i, name in enumerate(names, 1)} | {name: name for name in names}
        if wanted not in by_key:
            raise FileError(f"--sheet {quoted(wanted)} is not among the {listed('sheet', names)}.")
        names = [by_key[wanted]]
    if not (sheets := [_load(book, name) for name in names]):
        raise FileError("The workbook has no sheets.")
    largest = max(sheets, key=lambda s: (s.name in visible, s.width * s.height))
    others = [s.name for s in sheets if s is not largest and s.width]
    passed_over = listed("sheet", others)
    note = f"Read the largest sheet, {quoted(largest.name)}, not {passed_over}; see --sheet."
    return largest, [note] if others else []


def _load(book: CalamineWorkbook, name: str) -> CalamineSheet:
    try:
        return book.get_sheet_by_name(name, load_merged_cells=False)
    except CalamineError as error:
        if "Cell limit" not in str(error):
            raise
        raise FileError(
            f"Sheet {quoted(name)} spans too many cells ({first_line(error)}). If a stray cell "
            "lies far from the table, delete it: Ctrl+End leads there. Or choose another --sheet."
        ) from error


def _texts(row: Sequence[object]) -> list[str]:
    return ["" if cell is None else value_text(cell) for cell in row]


def _is_blank(cells: Sequence[object]) -> bool:
    return cells.count(None) == len(cells) or all(c is None or not str(c).strip() for c in cells)


def _is_valued(dtype: pl.DataType, cells: Sequence[object]) -> bool:
    texts = list(map(type, cells)).count(str) if dtype == pl.String else 0
    return 2 * texts < len(cells) - cells.count(None)


def _column(values: Sequence[object]) -> pl.Series:
    """A sheet stores integers as floats."""
    cells = column_of(values)
    whole = cells.dtype == pl.Float64 and ((cells == cells.round()) & (cells.abs() < 2**53)).all()
    return cells.cast(pl.Int64) if whole else cells
