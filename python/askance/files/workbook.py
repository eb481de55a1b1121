"""Reads a sheet of an xlsx workbook."""

from collections.abc import Collection
from dataclasses import replace
from datetime import date, time

import fastexcel
import polars as pl

from .body import cut_body, name_columns
from .errors import FileError, first_line, listed, quoted
from .layout import SAMPLE_ROWS, decide_layout
from .options import ReadOptions
from .source import RawTable

_DAY_OF_BARE_TIMES = date(1899, 12, 31)


def read_workbook(data: bytes, options: ReadOptions, known_names: Collection[str]) -> RawTable:
    try:
        return _read_sheet(fastexcel.read_excel(data), options, known_names)
    except fastexcel.FastExcelError as error:
        raise FileError(f"This is not a whole xlsx workbook ({first_line(error)}).") from error


def _read_sheet(
    book: fastexcel.ExcelReader, options: ReadOptions, known_names: Collection[str]
) -> RawTable:
    sheet, notes = _choose_sheet(book, options.sheet)
    grid = sheet.to_polars()
    top = grid.head((options.skip_rows or 0) + SAMPLE_ROWS).fill_null("").rows()
    layout = decide_layout(top, options, known_names)
    body = cut_body(grid.slice(layout.body_start), layout)
    if body.frame.height:
        body = _with_stored_values(book, sheet.name, body)
    table = name_columns(body, layout)
    return replace(table, notes=notes + table.notes)


def _choose_sheet(
    book: fastexcel.ExcelReader, wanted: str | None
) -> tuple[fastexcel.ExcelSheet, list[str]]:
    names = book.sheet_names
    if wanted is not None:
        by_key = {str(i): name for i, name in enumerate(names, 1)} | {name: name for name in names}
        if wanted not in by_key:
            raise FileError(f"--sheet {quoted(wanted)} is not among the {listed('sheet', names)}.")
        names = [by_key[wanted]]
    sheets = [book.load_sheet(n, header_row=None, skip_rows=0, dtypes="string") for n in names]
    largest = max(sheets, key=lambda s: (s.visible == "visible", s.width * s.height))
    others = [s.name for s in sheets if s is not largest and s.width]
    passed_over = listed("sheet", others)
    note = f"Read the largest sheet, {quoted(largest.name)}, not {passed_over}; see --sheet."
    return largest, [note] if others else []


def _with_stored_values(book: fastexcel.ExcelReader, sheet: str, body: RawTable) -> RawTable:
    """The text of a number is rounded to nine decimals, so the rows are loaded again with types."""
    first, last = body.row_numbers[0], body.row_numbers[-1]

    def load(dtypes: fastexcel.DType | fastexcel.DTypeMap) -> pl.DataFrame:
        rows = book.load_sheet(
            sheet,
            header_row=None,
            skip_rows=first - 1,
            n_rows=last - first + 1,
            schema_sample_rows=None,
            dtypes=dtypes,
        )
        return rows.to_polars().select(pl.all().gather(body.row_numbers - first))

    # fastexcel logs a warning for each column whose type it cannot guess.
    empty: fastexcel.DTypeMap = {c.name: "string" for c in body.frame if not c.count()}
    stored, numbers = load(empty), None
    columns = []
    for index, (text, values) in enumerate(zip(body.frame, stored, strict=True)):
        if values.dtype != pl.String and values.count() == text.count():
            columns.append(_narrowed(values))
            continue
        rounded = text.cast(pl.Float64, strict=False)
        if rounded.count():
            numbers = load("float") if numbers is None else numbers
            exact = numbers.to_series(index)
            text = exact.cast(pl.String).zip_with((exact != rounded).fill_null(False), text)
        columns.append(text)
    return replace(body, frame=pl.DataFrame(columns))


def _narrowed(values: pl.Series) -> pl.Series:
    """A sheet stores integers as floats, and both dates and times of day as moments."""
    if values.dtype == pl.Float64 and ((values == values.round()) & (values.abs() < 2**53)).all():
        return values.cast(pl.Int64)
    if values.dtype == pl.Datetime:
        if (values.dt.date() == _DAY_OF_BARE_TIMES).all():
            return values.dt.time()
        if (values.dt.time() == time()).all():
            return values.dt.date()
    return values.dt.cast_time_unit("us") if values.dtype.is_temporal() else values
