"""Writes a frame as an xlsx workbook in which text is only ever text."""

import datetime
import io
from collections.abc import Iterable
from typing import IO

import polars as pl
import xlsxwriter

from .cells import as_text, kind_of
from .errors import FileError, quoted

_MAX_ROWS, _MAX_COLUMNS, _LONGEST_TEXT = 1_048_575, 16_384, 32_767
_EXACT_DIGITS = 15
# Before it, spreadsheets disagree by a day, and take the first day for a time alone.
FIRST_SAFE_DAY = datetime.date(1900, 3, 1)
_FORMATS = {
    pl.String: "@",  # so that what is typed over it stays text too
    pl.Date: "yyyy-mm-dd",
    pl.Datetime: "yyyy-mm-dd hh:mm:ss",
    pl.Time: "hh:mm:ss",
    pl.Duration: "[h]:mm:ss",
}


def write_workbook(frames: Iterable[pl.DataFrame], stream: IO[bytes]) -> None:
    parts = []
    for part in frames:
        parts.append(part)
        if sum(map(len, parts)) > _MAX_ROWS or part.width > _MAX_COLUMNS:
            raise FileError(
                f"A sheet holds at most {_MAX_ROWS:,} rows and {_MAX_COLUMNS:,} columns. "
                "Write .csv or .parquet instead."
            )
    frame = pl.concat(parts)
    # In memory, since the library leaves its temporary files behind when a write fails.
    book = xlsxwriter.Workbook(packed := io.BytesIO(), {"in_memory": True})
    sheet = book.add_worksheet()
    # The default handler turns "=..." and "{=...}" into formulas, and addresses into links.
    sheet.add_write_handler(str, type(sheet).write_string)
    styles = {dtype: book.add_format({"num_format": f}) for dtype, f in _FORMATS.items()}
    sheet.write_row(0, 0, frame.columns, book.add_format({"bold": True}))
    sheet.freeze_panes(1, 0)
    for index, column in enumerate(frame):
        cells = _storable(column.alias(""))
        if cells.dtype == pl.String and (cells.str.len_chars() > _LONGEST_TEXT).any():
            raise FileError(
                f"Column {quoted(column.name)} has text longer than the {_LONGEST_TEXT:,} "
                "characters that a sheet's cell holds. Write .csv or .parquet instead."
            )
        style = styles.get(cells.dtype.base_type())
        sheet.set_column(index, index, 20 if cells.dtype.is_temporal() else 14)
        sheet.write_column(1, index, cells, style)
        if column.dtype.is_float():
            for row in column.alias("").is_infinite().arg_true():
                sheet.write_string(row + 1, index, str(column[row]))
    book.close()
    stream.write(packed.getbuffer())


def _storable(cells: pl.Series) -> pl.Series:
    """Text for what a sheet would alter: long numbers, zones, early dates and microseconds."""
    if cells.dtype.is_float():
        return cells.set(~cells.is_finite(), None)
    if cells.dtype.is_numeric():
        altered = (_digits(cells).str.len_bytes() > _EXACT_DIGITS).any()
    elif cells.dtype.is_temporal():
        dated = cells.dtype in (pl.Date, pl.Datetime)
        altered = (
            bool(getattr(cells.dtype, "time_zone", None))
            or (dated and (cells.dt.date() < FIRST_SAFE_DAY).any())
            or (cells.dtype in (pl.Datetime, pl.Time) and (cells.dt.nanosecond() % 10**6 > 0).any())
        )
    else:
        altered = kind_of(cells.dtype) == "category"
    return as_text(cells) if altered else cells


def _digits(numbers: pl.Series) -> pl.Series:
    text = numbers.cast(pl.String).str.replace(r"(\.\d*?)0+$", "$1")
    return text.str.replace_all(r"\D", "").str.strip_chars_start("0")
