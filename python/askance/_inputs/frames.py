"""A table in memory, in the place of a file."""

from collections.abc import Collection, Iterator

import numpy as np
import polars as pl

from .._columns import Cells
from .._core import Kind
from .._tables import TableLike, to_columns
from ..files.errors import FileError
from ..files.source import RawTable


class TableInMemory:
    label = "The table"
    format = "frame"

    def __init__(self, table: TableLike, known_names: Collection[str] | None) -> None:
        if isinstance(table, pl.DataFrame) and pl.Object not in table.dtypes:
            self._frame, self.named = table, True
            return
        columns = to_columns(table, known_names)
        self._frame = pl.DataFrame({name: _series(cells) for name, cells in columns.cells})
        self.named = columns.named

    def parts(self) -> Iterator[RawTable]:
        if self._frame.is_empty():
            raise FileError("There are no rows of data.")
        yield RawTable.of_records(self._frame, 0)


def _series(cells: Cells) -> pl.Series:
    """Whole numbers and whole days get their own dtypes, so that they are shown as they came."""
    if cells.kind in (Kind.text, Kind.category):
        text = pl.Series([*cells.levels, None], dtype=pl.String).gather(cells.values)
        return text if cells.kind == Kind.text else text.cast(pl.Categorical)
    values = pl.Series(np.ascontiguousarray(cells.values, np.float64), nan_to_null=True)
    if cells.kind == Kind.boolean:
        return values.cast(pl.Boolean)
    if cells.kind == Kind.time:
        moments = (values * 1e6).round().cast(pl.Int64).cast(pl.Datetime("us"))
        return moments.cast(pl.Date) if (values % 86400 == 0).all() else moments
    whole = values.cast(pl.Int64, strict=False)
    return whole if whole.cast(pl.Float64).equals(values) else values
