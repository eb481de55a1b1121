"""Hands arrays and data frames to the engine, without copying them where it can."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import narwhals as nw
import numpy as np
from numpy.typing import NDArray

from ._columns import floats, from_series, from_values
from ._core import Census, Kind, Table

Array: TypeAlias = NDArray[np.float64]
TableLike: TypeAlias = Any
"""A two-dimensional array, a list of rows, or a pandas, Polars or Arrow table."""


@dataclass(frozen=True)
class Sampled:
    """What a fit gets of a table that is not in memory."""

    rows: TableLike
    census: Census | None = None
    """Of the whole table; None if `rows` is all of it."""
    train_members: Callable[[bytes, int], list[bytes]] | None = None
    """Trains a mixture's members elsewhere."""


def to_table(rows: TableLike) -> Table:
    """The engine's view of `rows`. Only a frame's text labels count as column names."""
    if isinstance(rows, Sampled):
        table = to_table(rows.rows)
        return table if rows.census is None else table.as_sample_of(rows.census)
    frame = None if isinstance(rows, np.ndarray) else _as_frame(rows)
    if frame is None:
        return _from_array(rows)
    named = any(isinstance(name, str) for name in frame.columns)
    table = Table(len(frame), named)
    for position, series in enumerate(frame.iter_columns()):
        table.add(str(series.name) if named else f"x{position}", *from_series(series))
    return table


def to_target(y: Any, rows: int | None = None) -> Array:
    """One double for each row, with NaN for a gap. Given `rows`, one number stands for all."""
    series = nw.from_native(y, series_only=True, pass_through=True)
    if isinstance(series, nw.Series):
        name, (kind, cells, levels) = series.name, from_series(series)
    else:
        values = np.asanyarray(y)
        if values.ndim == 0 and rows is not None:
            values = np.full(rows, values)
        if values.ndim != 1:
            raise ValueError(f"y should be a 1d array, got an array of shape {values.shape}")
        name, (kind, cells, levels) = "", from_values(values)
    if kind not in (Kind.number, Kind.boolean):
        subject = f"the target {name!r}" if name else "the target"
        # Among numbers that were read as text, the word is the cause.
        example = f", such as {max(levels, key=_starts_with_a_letter)!r}" if levels else ""
        raise ValueError(f"{subject} must be numeric, and it holds {kind.name} values{example}")
    return np.ascontiguousarray(cells, dtype=np.float64)


def _starts_with_a_letter(text: str) -> bool:
    return text[:1].isalpha()


def _as_frame(rows: TableLike) -> nw.DataFrame[Any] | None:
    try:
        frame = nw.from_native(rows, pass_through=True)
    except nw.exceptions.DuplicateError as error:
        raise ValueError(f"two columns have the same name. {error}") from None
    if isinstance(frame, nw.LazyFrame):
        return frame.collect()
    if frame is rows and hasattr(rows, "__arrow_c_stream__") and hasattr(rows, "schema"):
        return nw.from_arrow(rows, backend="polars")
    return frame if isinstance(frame, nw.DataFrame) else None


def _from_array(rows: Any) -> Table:
    if not (type(rows) is np.ndarray and rows.ndim == 2 and rows.size and rows.dtype.kind == "f"):
        rows = _checked(rows)
        # The engine refuses too many columns before their cells are converted.
        Table.from_array(np.empty((0, rows[:1].size)), Kind.number)
    if rows.dtype.names:
        columns = {name: rows[name] for name in rows.dtype.names}
    elif rows.dtype.kind in "fiub" and type(rows) is np.ndarray:
        return Table.from_array(floats(rows), Kind.boolean if rows.dtype == bool else Kind.number)
    else:
        columns = {f"x{position}": column for position, column in enumerate(rows.T)}
    table = Table(len(rows), bool(rows.dtype.names))
    for name, column in columns.items():
        table.add(name, *from_values(column))
    return table


def _checked(rows: Any) -> NDArray[Any]:
    from sklearn.utils import check_array

    if isinstance(rows, np.ndarray) and rows.dtype.names and rows.ndim == 1:
        return rows
    if isinstance(rows, np.ma.MaskedArray):
        return np.ma.array(_checked(rows.data), mask=rows.mask)
    if isinstance(rows, np.ndarray):
        rows = np.asarray(rows)
    elif isinstance(rows, list | tuple) and np.asarray(rows).dtype.kind == "U":
        rows = np.array(rows, dtype=object)  # or NumPy would turn its numbers into text
    return np.asarray(check_array(rows, dtype=None, ensure_all_finite=False, ensure_min_samples=0))
