"""A table in memory, in the place of a file."""

import datetime
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import polars as pl

from .._columns import Cells
from .._core import Kind
from .._tables import TableLike, to_columns
from ..files.cells import column_of, may_be_rounded
from ..files.errors import NoRows
from ..files.source import RawTable


class TableInMemory:
    label = "The table"
    format = "frame"

    def __init__(self, table: TableLike, known_names: Collection[str] | None) -> None:
        if isinstance(table, pl.DataFrame) and pl.Object not in table.dtypes:
            self._frame, self.named = table, True
            return
        columns = to_columns(table, known_names)
        pairs = zip(columns.cells, columns.stored, strict=True)
        self._frame = pl.DataFrame({name: _series(cells, own) for (name, cells), own in pairs})
        self.named = columns.named

    def parts(self) -> Iterator[RawTable]:
        if self._frame.is_empty():
            raise NoRows("There are no rows of data.")
        yield RawTable.of_records(self._frame, 0)


def _series(cells: Cells, stored: Any) -> pl.Series:
    """The user's own values, since `cells` has rounded long numbers and dropped zones."""
    if not (isinstance(stored, np.ndarray) and stored.dtype.kind in "fb"):
        import pyarrow as pa  # which takes a while

        from ..files.arrow_types import to_series

        with suppress(pa.ArrowException, pl.exceptions.PolarsError, TypeError, OverflowError):
            array = (
                stored
                if isinstance(stored, pa.ChunkedArray)
                else pa.array(stored, from_pandas=True)
            )
            if _agrees(exact := to_series(pa.field("", array.type), array), cells):
                return _as_days(exact)
    if cells.kind in (Kind.text, Kind.category):
        text = pl.Series([*cells.levels, None], dtype=pl.String).gather(cells.values)
        return text if cells.kind == Kind.text else text.cast(pl.Categorical)
    values = pl.Series(np.ascontiguousarray(cells.values, np.float64), nan_to_null=True)
    if cells.kind == Kind.boolean:
        return values.cast(pl.Boolean)
    if cells.kind == Kind.time:
        return _as_days((values * 1e6).round().cast(pl.Int64).cast(pl.Datetime("us")))
    if may_be_rounded(values) and np.asarray(stored).dtype == object:
        pairs = zip(np.asarray(stored), values, strict=True)
        return column_of([None if value is None else own for own, value in pairs])
    # pandas holds whole numbers as floats once one is missing.
    whole = values.cast(pl.Int64, strict=False)
    return whole if whole.cast(pl.Float64).equals(values) else values


def _agrees(exact: pl.Series, cells: Cells) -> bool:
    """Whether Arrow took the column for what the engine does."""
    if cells.kind == Kind.number:
        return exact.dtype.is_integer() or exact.dtype in (pl.Decimal, pl.Time, pl.Duration)
    if cells.kind == Kind.time and exact.dtype == pl.Date:
        # After a first date, Arrow cuts the time off every other cell.
        return not np.nansum(cells.values % 86400)
    dtypes = {Kind.time: pl.Datetime, Kind.text: pl.String, Kind.category: pl.Categorical}
    return cells.kind in dtypes and exact.dtype == dtypes[cells.kind]


def _as_days(cells: pl.Series) -> pl.Series:
    """pandas holds a day as its midnight."""
    naive = isinstance(cells.dtype, pl.Datetime) and not cells.dtype.time_zone
    return cells.dt.date() if naive and (cells.dt.time() == datetime.time()).all() else cells
