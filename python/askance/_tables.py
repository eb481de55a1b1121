"""Hands arrays and data frames to the engine, without copying them where it can."""

import datetime
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import narwhals as nw
import numpy as np
from numpy.typing import NDArray

from ._columns import Cells, floats, from_cell, from_polars, from_row, from_series, from_values
from ._core import Census, Kind, Table
from ._warnings import warn_of_unreadable_cells

Array: TypeAlias = NDArray[np.float64]
TableLike: TypeAlias = Any
"""An array, a sparse matrix, a list of rows, a dictionary, or a pandas, Polars or Arrow table."""

_SCALARS = (float, int, str, type(None), np.generic, datetime.date)


@dataclass(frozen=True)
class Sampled:
    """What a fit gets of a table that is not in memory."""

    rows: TableLike
    census: Census | None = None
    """Of the whole table; None if `rows` is all of it."""
    train_members: Callable[[bytes, int], list[bytes]] | None = None
    """Trains a mixture's members elsewhere."""


class TypedRows(ABC):
    """Rows whose columns already have their formats."""

    @abstractmethod
    def to_engine(self, as_written: bool) -> Table: ...

    @property
    @abstractmethod
    def typed(self) -> Any:
        """The cells, as a data frame."""


class Columns(NamedTuple):
    cells: list[tuple[str, Cells]]
    rows: int
    named: bool
    stored: list[Any]
    """Each column as the user holds it."""


def to_table(
    rows: TableLike, known_names: Collection[str] | None = None, *, as_written: bool = False
) -> Table:
    """The engine's view of `rows`. `known_names` are those of the model that will read it.

    With `as_written`, a file's cells are handed over as text even where they have been parsed.
    """
    if nw.dependencies.is_polars_dataframe(rows) and rows.width:
        return from_polars(rows)
    if known_names is not None and (table := _one_row(rows)) is not None:
        return table
    if isinstance(rows, Sampled):
        table = to_table(rows.rows, known_names)
        return table if rows.census is None else table.as_sample_of(rows.census)
    if isinstance(rows, TypedRows):
        return rows.to_engine(as_written)
    held = _held(rows)
    if type(held) is np.ndarray and held.dtype.kind in "fiub":
        return Table.from_array(floats(held), Kind.boolean if held.dtype == bool else Kind.number)
    columns = _columns_of(held, known_names)
    table = Table(columns.rows, columns.named)
    for name, cells in columns.cells:
        table.add(name, *cells)
    return table


def to_columns(rows: TableLike, known_names: Collection[str] | None = None) -> Columns:
    return _columns_of(_held(rows), known_names)


def to_target(y: Any, rows: int | None = None) -> Array:
    """One double for each row, NaN where missing. Given `rows`, one number stands for all."""
    name, cells = _to_cells(y, "y", rows)
    return _numbers(cells, f"the target {name!r}" if name else "the target")


def to_weights(sample_weight: Any, X: TableLike = None) -> Array:
    """One double for each row, or none for None. Text names a column of `X`."""
    if sample_weight is None:
        return np.empty(0)
    weights = to_numbers(sample_weight, "sample_weight", X)
    if len(bad := bad_weights(weights)):
        row = bad[0]
        raise weight_error("sample_weight", f"row {row + 1} (index {row})", weights[row])
    return weights


def bad_weights(weights: Array) -> NDArray[np.intp]:
    return np.flatnonzero(~(np.isfinite(weights) & (weights >= 0)))


def weight_error(subject: str, place: str, weight: float | str) -> ValueError:
    value = repr(weight) if isinstance(weight, str) else f"{weight:g}".replace("nan", "missing")
    return ValueError(f"{subject} must be finite and not negative, and in {place} it is {value}")


def to_numbers(values: Any, parameter: str, X: TableLike = None) -> Array:
    """One double for each row, NaN where missing. Text names a column of `X`."""
    return _numbers(_given_or_named(values, X, parameter), parameter)


def to_groups(groups: Any, X: TableLike = None) -> tuple[NDArray[np.int64], str | None]:
    """A code for each row's label, -1 where missing, and the column of `X` if it is one."""
    if groups is None:
        return np.empty(0, np.int64), None
    name = groups if isinstance(groups, str) else None
    groups = groups if name is None else _column_of(X, name, "groups")
    if np.ndim(groups) == 1 and np.asarray(groups).dtype.kind in "iu":
        _require_aligned(groups, X, "groups")
        labels = np.asarray(groups)  # as doubles, long identifiers would run together
    else:
        labels = _given_or_named(groups, X, "groups").values
        labels = np.where(labels < 0, np.nan, labels) if labels.dtype == np.int32 else labels
    codes = np.unique(labels, return_inverse=True)[1].astype(np.int64)
    return np.where(np.isnan(labels), -1, codes), name


def _one_row(rows: TableLike) -> Table | None:
    """A dictionary or a pandas frame of one row, without a step of Python for each column."""
    rows = rows[0] if type(rows) is list and len(rows) == 1 else rows
    if type(rows) is dict:
        names, cells = list(rows), list(rows.values())
        if not all(issubclass(found, _SCALARS) for found in set(map(type, cells))):
            return None
    elif hasattr(type(rows), "_iter_column_arrays") and len(rows.index) == 1:
        # Each public way to a pandas frame's cells costs several times what the model does. Without
        # this private one, the frame takes the general way.
        names, arrays = np.asarray(rows.columns).tolist(), list(rows._iter_column_arrays())
        cells = [array.item(0) if type(array) is np.ndarray else array[0] for array in arrays]
    else:
        return None

    def other(position: int) -> Cells:
        # Among a category's levels, a date or a long number is its text.
        if type(rows) is not dict and hasattr(arrays[position], "categories"):
            return _to_cells(rows.iloc[:, position], "")[1]
        return from_cell(cells[position])

    return from_row(names, cells, other) if set(map(type, names)) == {str} else None


def _given_or_named(values: Any, X: TableLike, parameter: str) -> Cells:
    values = _column_of(X, values, parameter) if isinstance(values, str) else values
    cells = _to_cells(values, parameter)[1]
    _require_aligned(values, X, parameter)
    return cells


def _column_of(X: TableLike, name: str, parameter: str) -> Any:
    rows = X.rows if isinstance(X, Sampled) else X
    held = _held(rows.typed if isinstance(rows, TypedRows) else rows)
    if isinstance(held, nw.DataFrame):
        if name in held.columns:
            return held.get_column(name).to_native()
    elif name in (held if isinstance(held, Mapping) else held.dtype.names or ()):
        return held[name]
    raise ValueError(f"the table has no column {name!r}, which {parameter} names")


def _require_aligned(values: Any, X: TableLike, parameter: str) -> None:
    """Values go to rows by position, so a pandas index in another order means a mix-up."""
    rows = X.rows if isinstance(X, Sampled) else X
    shape = getattr(rows, "shape", None)
    if isinstance(shape, tuple) and shape and len(values) != shape[0]:
        raise ValueError(f"{parameter} has {len(values)} values for {shape[0]} rows")
    if nw.dependencies.is_pandas_series(values) and nw.dependencies.is_pandas_dataframe(rows):
        own, theirs = values.index, rows.index
        if not own.equals(theirs) and own.isin(theirs).all() and theirs.isin(own).all():
            raise ValueError(
                f"{parameter} has the rows of X in another order. Reorder it with .loc[X.index], "
                "or pass .to_numpy() to match by position"
            )


def _to_cells(values: Any, parameter: str, rows: int | None = None) -> tuple[str, Cells]:
    series = nw.from_native(values, series_only=True, pass_through=True)
    if isinstance(series, nw.Series):
        return series.name, from_series(series)
    array = _as_array(values)
    if array.ndim == 0 and rows is not None:
        array = np.full(rows, array)
    if array.ndim != 1:
        raise ValueError(f"{parameter} should be a 1d array, got an array of shape {array.shape}")
    return "", from_values(array)


def _numbers(cells: Cells, subject: str) -> Array:
    if cells.kind == Kind.text:
        table = Table(len(cells.values), True)
        table.add(subject, *cells)
        kind, values = table.read_column(0)
        if kind in (Kind.number, Kind.boolean):
            warn_of_unreadable_cells(table)
            return values
    if cells.kind not in (Kind.number, Kind.boolean):
        # Among numbers that were read as text, the word is the cause.
        word = max(cells.levels, key=lambda text: text[:1].isalpha(), default=None)
        example = "" if word is None else f", such as {word!r}"
        raise ValueError(
            f"{subject} must be numeric, and it holds {cells.kind.name} values{example}"
        )
    return np.ascontiguousarray(cells.values, dtype=np.float64)


def _as_array(values: Any) -> NDArray[Any]:
    array = np.asanyarray(values)
    mixed = isinstance(values, list | tuple) and array.dtype.kind == "U"
    return np.array(values, dtype=object) if mixed else array  # or numbers would turn into text


def _held(rows: TableLike) -> NDArray[Any] | nw.DataFrame[Any] | Mapping[Any, Any]:
    """A checked array, a frame, or the columns by their labels."""
    if isinstance(rows, np.ndarray):
        return _checked(rows)
    if hasattr(rows, "toarray"):
        return _checked(rows.toarray())
    if isinstance(rows, Mapping):
        one_row = all(np.ndim(value) == 0 for value in rows.values())
        return {label: [value] for label, value in rows.items()} if one_row else rows
    if isinstance(rows, list | tuple) and rows and all(isinstance(row, Mapping) for row in rows):
        labels = dict.fromkeys(label for row in rows for label in row)
        return {label: [row.get(label) for row in rows] for label in labels}
    frame = _as_frame(rows)
    return _checked(rows) if frame is None else frame


def _columns_of(
    held: NDArray[Any] | nw.DataFrame[Any] | Mapping[Any, Any], known_names: Collection[str] | None
) -> Columns:
    stored: Mapping[Any, Any]
    if isinstance(held, nw.DataFrame):
        every = {series.name: series for series in held.iter_columns()}
        cells = {label: from_series(series) for label, series in every.items()}
        stored = {label: series.to_native() for label, series in every.items()}
    elif isinstance(held, Mapping):
        stored, cells = held, {c: _to_cells(held[c], f"column {c!r}")[1] for c in held}
    else:
        fields = held.dtype.names
        stored = {name: held[name] for name in fields} if fields else dict(enumerate(held.T))
        cells = {label: from_values(values) for label, values in stored.items()}
        known_names = known_names if fields else ()
    rows = len(next(iter(cells.values())).values) if cells else len(held)
    labels, named = list(cells), _are_names(list(cells), known_names)
    if not named and cells.keys() == set(range(len(cells))):
        labels.sort()
    pairs = [(str(label) if named else f"x{i}", cells[label]) for i, label in enumerate(labels)]
    return Columns(pairs, rows, named, [stored[label] for label in labels])


def _are_names(labels: list[Any], known_names: Collection[str] | None) -> bool:
    """Labels such as 2019 name their columns, but 0, 1, 2... in order are what an array has."""
    if any(isinstance(label, str) for label in labels):
        return True
    if known_names is None:
        return labels != list(range(len(labels)))
    return not set(known_names).isdisjoint(map(str, labels))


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


def _checked(rows: Any) -> NDArray[Any]:
    if type(rows) is np.ndarray and rows.ndim == 2 and rows.size and rows.dtype.kind == "f":
        return rows
    if isinstance(rows, np.ndarray) and rows.dtype.names and rows.ndim == 1:
        return rows
    if isinstance(rows, np.ma.MaskedArray):
        return np.ma.array(_checked(rows.data), mask=rows.mask)
    from sklearn.utils import check_array

    if isinstance(rows, np.ndarray | list | tuple):
        rows = np.asarray(_as_array(rows))
    array = np.asarray(check_array(rows, dtype=None, ensure_all_finite=False, ensure_min_samples=0))
    # The engine refuses too many columns before their cells are converted.
    Table.from_array(np.empty((0, array[:1].size)), Kind.number)
    return array
