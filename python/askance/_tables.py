"""Hands arrays and data frames to the engine, without copying them where it can."""

import datetime
import decimal
import numbers
from collections.abc import Iterable
from typing import Any, TypeAlias

import narwhals as nw
import numpy as np
from numpy.typing import NDArray

from ._core import Kind, Table

Array: TypeAlias = NDArray[np.float64]
TableLike: TypeAlias = Any
"""A two-dimensional array, a list of rows, or a pandas, Polars or Arrow table."""
_Column: TypeAlias = tuple[Kind, NDArray[Any], list[str]]

_EPOCH = np.datetime64(0, "s")
_SECOND = np.timedelta64(1, "s")
_NUMBER = numbers.Real | decimal.Decimal | np.bool_


def to_table(rows: TableLike) -> Table:
    """The engine's view of `rows`. Only a frame's text labels count as column names."""
    if isinstance(rows, np.ndarray):
        return _from_array(rows)
    frame = _as_frame(rows)
    if frame is None:
        return _from_array(rows)
    named = any(isinstance(name, str) for name in frame.columns)
    table = Table(len(frame), named)
    for position, series in enumerate(frame.iter_columns()):
        table.add(str(series.name) if named else f"x{position}", *_from_series(series))
    return table


def to_target(y: Any, rows: int | None = None) -> Array:
    """One double for each row, with NaN for a gap. Given `rows`, one number stands for all."""
    series = nw.from_native(y, series_only=True, pass_through=True)
    if isinstance(series, nw.Series):
        name, (kind, cells, levels) = series.name, _from_series(series)
    else:
        values = np.asarray(y)
        if values.ndim == 0 and rows is not None:
            values = np.full(rows, values)
        if values.ndim != 1:
            raise ValueError(f"y should be a 1d array, got an array of shape {values.shape}")
        name, (kind, cells, levels) = "", _from_values(values)
    if kind not in (Kind.number, Kind.boolean):
        subject = f"the target {name!r}" if name else "the target"
        example = f", such as {levels[0]!r}" if levels else ""
        raise ValueError(f"{subject} must be numeric, and it holds {kind.name} values{example}")
    return np.ascontiguousarray(cells, dtype=np.float64)


def _as_frame(rows: TableLike) -> nw.DataFrame[Any] | None:
    try:
        frame = nw.from_native(rows, pass_through=True)
    except nw.exceptions.DuplicateError as error:
        raise ValueError(f"two columns have the same name. {error}") from None
    if isinstance(frame, nw.LazyFrame):
        return frame.collect()
    return frame if isinstance(frame, nw.DataFrame) else None


def _from_array(rows: Any) -> Table:
    if not (type(rows) is np.ndarray and rows.ndim == 2 and rows.size and rows.dtype.kind == "f"):
        rows = _checked(rows)
    if rows.dtype.names:
        columns = {name: rows[name] for name in rows.dtype.names}
    elif rows.dtype.kind in "fiub":
        return Table.from_array(_floats(rows), Kind.boolean if rows.dtype == bool else Kind.number)
    else:
        columns = {f"x{position}": column for position, column in enumerate(rows.T)}
    table = Table(len(rows), bool(rows.dtype.names))
    for name, column in columns.items():
        table.add(name, *_from_values(column))
    return table


def _checked(rows: Any) -> NDArray[Any]:
    from sklearn.utils import check_array

    if isinstance(rows, np.ndarray) and rows.dtype.names and rows.ndim == 1:
        return rows
    if isinstance(rows, np.ma.MaskedArray):
        rows = np.where(
            np.ma.getmaskarray(rows), np.nan if rows.dtype.kind in "fiub" else None, rows
        )  # type: ignore[arg-type]
    elif isinstance(rows, list | tuple) and np.asarray(rows).dtype.kind == "U":
        rows = np.array(rows, dtype=object)  # or NumPy would turn its numbers into text
    checked: NDArray[Any] = check_array(
        rows, dtype=None, ensure_all_finite=False, ensure_min_samples=0
    )
    return np.asarray(checked)


def _floats(values: NDArray[Any]) -> NDArray[Any]:
    usable = values.dtype in (np.float32, np.float64) and values.flags.aligned
    return values if usable else values.astype(np.float64)


def _coded(kind: Kind, labels: Iterable[str | None]) -> _Column:
    known: dict[str, int] = {}
    codes = (-1 if label is None else known.setdefault(label, len(known)) for label in labels)
    return kind, np.fromiter(codes, np.int32), list(known)


def _from_values(values: NDArray[Any]) -> _Column:
    match values.dtype.kind:
        case "f" | "i" | "u":
            return Kind.number, _floats(values), []
        case "b":
            return Kind.boolean, _floats(values), []
        case "M":
            return Kind.time, (values - _EPOCH) / _SECOND, []
        case "m":
            return Kind.number, values / _SECOND, []
        case "c":
            raise ValueError("Complex data not supported")
        case _:
            return _from_objects(values.tolist())


def _is_gap(cell: object) -> bool:
    if cell is None or type(cell).__name__ in ("NAType", "NaTType"):
        return True
    return isinstance(cell, float | np.floating) and bool(np.isnan(cell))


def _label(cell: object) -> str:
    """The engine's own spelling, so that 1, 1.0 and "1" are one level."""
    if isinstance(cell, bool | np.bool_):
        return "true" if cell else "false"
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell)


def _seconds(cell: Any) -> float:
    if isinstance(cell, datetime.time):
        return 3600 * cell.hour + 60 * cell.minute + cell.second + 1e-6 * cell.microsecond
    if isinstance(cell, datetime.timedelta):
        return cell.total_seconds()
    if isinstance(cell, datetime.datetime) and cell.tzinfo:
        return cell.timestamp()
    return float((np.datetime64(cell) - _EPOCH) / _SECOND)


def _from_objects(cells: list[Any]) -> _Column:
    cells = [None if _is_gap(cell) else cell for cell in cells]
    types = {type(cell) for cell in cells if cell is not None}
    families: list[tuple[Any, Kind, Any]] = [
        (bool | np.bool_, Kind.boolean, float),
        (_NUMBER, Kind.number, float),
        (datetime.date | np.datetime64, Kind.time, _seconds),
        (datetime.time | datetime.timedelta, Kind.number, _seconds),
    ]
    for family, kind, convert in families:
        if all(issubclass(found, family) for found in types):
            return kind, np.array([np.nan if cell is None else convert(cell) for cell in cells]), []
    return _coded(Kind.text, (None if cell is None else _label(cell) for cell in cells))


def _from_text(series: nw.Series[Any]) -> _Column:
    levels = series.drop_nulls().unique(maintain_order=True).to_list()
    if not all(isinstance(level, str) for level in levels) or not levels:
        return _from_objects(series.to_list())
    if series.implementation.is_polars():
        codes = series.replace_strict(levels, range(len(levels)), return_dtype=nw.Int32)
        return Kind.text, codes.fill_null(-1).to_numpy(), levels
    return _coded(Kind.text, (cell if isinstance(cell, str) else None for cell in series.to_list()))


def _from_series(series: nw.Series[Any]) -> _Column:
    dtype = series.dtype
    if dtype.is_numeric() or dtype == nw.Boolean:
        cells = series.to_numpy()
        if cells.dtype == object:
            cells = series.cast(nw.Float64).to_numpy()
        return Kind.boolean if dtype == nw.Boolean else Kind.number, _floats(cells), []
    if dtype == nw.String:
        return _from_text(series)
    if dtype in (nw.Categorical, nw.Enum):
        return _coded(
            Kind.category, (None if _is_gap(cell) else _label(cell) for cell in series.to_list())
        )
    if isinstance(dtype, nw.Datetime) and dtype.time_zone:
        series = series.dt.convert_time_zone("UTC").dt.replace_time_zone(None)
    if dtype in (nw.Datetime, nw.Date, nw.Duration):
        return _from_values(series.to_numpy())
    return _from_objects(series.to_list())
