"""Turns one column, however it is stored, into values or codes that the engine reads."""

import datetime
import decimal
import numbers
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import narwhals as nw
import numpy as np
from numpy.typing import NDArray

from ._core import ColumnFormat, Kind, Table

_EPOCH = np.datetime64(0, "s")
_SECOND = np.timedelta64(1, "s")


class Cells(NamedTuple):
    """Values, or positions in `levels`. A missing cell is NaN, or -1."""

    kind: Kind
    values: NDArray[Any]
    levels: list[str]


def floats(values: NDArray[Any]) -> NDArray[Any]:
    """The array itself, if the engine can read it in place."""
    usable = values.dtype in (np.float32, np.float64) and values.flags.aligned
    return values if usable else values.astype(np.float64)


def from_polars(
    frame: Any, named: bool = True, formats: Sequence[ColumnFormat] = (), as_written: bool = False
) -> Table:
    """The engine takes the usual types itself, in one call. Levels are brought to Unicode's form
    NFC, unless they are wanted `as_written`."""

    def other(position: int) -> Cells:
        return from_series(nw.from_native(frame.to_series(position).alias(""), series_only=True))

    names = frame.columns
    return Table.from_polars(exportable(frame, names), names, named, formats, as_written, other)


def from_row(names: list[str], cells: list[Any], other: Callable[[int], Cells]) -> Table:
    """`other` converts the cell at a position, if it is not a number, a text or None."""
    return Table.from_row(names, cells, other)


def exportable(frame: Any, names: list[str]) -> Any:
    """A Polars frame with names that Arrow's C interface can hold."""
    if "\0" in "".join(names):
        frame = frame.clone()
        frame.columns = list(map(str, range(len(names))))
    return frame


def from_values(values: NDArray[Any]) -> Cells:
    if isinstance(values, np.ma.MaskedArray):
        kind, known, levels = from_values(values.compressed())
        cells = np.full(len(values), -1 if kind == Kind.text else np.nan, known.dtype)
        cells[~np.ma.getmaskarray(values)] = known
        return Cells(kind, cells, levels)
    match values.dtype.kind:
        case "f" | "i" | "u":
            return Cells(Kind.number, floats(values), [])
        case "b":
            return Cells(Kind.boolean, floats(values), [])
        case "M":
            return Cells(Kind.time, (values - _EPOCH) / _SECOND, [])
        case "m":
            return Cells(Kind.number, values / _SECOND, [])
        case _:
            return _from_objects(list(values) if values.dtype == object else values.tolist())


def from_cell(cell: object) -> Cells:
    return _from_objects([cell])


def from_series(series: nw.Series[Any]) -> Cells:
    dtype = series.dtype
    if dtype.is_numeric() or dtype == nw.Boolean:
        if dtype not in (nw.Float32, nw.Float64):
            series = _widened(series)
        kind = Kind.boolean if dtype == nw.Boolean else Kind.number
        return Cells(kind, floats(series.to_numpy()), [])
    if dtype == nw.String:
        return _from_text(series)
    if dtype in (nw.Categorical, nw.Enum):
        return _coded(Kind.category, series.to_list())
    if isinstance(dtype, nw.Datetime) and dtype.time_zone:
        series = series.dt.convert_time_zone("UTC").dt.replace_time_zone(None)
    if dtype in (nw.Datetime, nw.Date, nw.Duration):
        return from_values(series.to_numpy())
    return _from_objects(series.to_list())


def _widened(series: nw.Series[Any]) -> nw.Series[Any]:
    """Arrow refuses to cast an integer that a double would round; NumPy does it instead."""
    return series if series.dtype in (nw.Int64, nw.UInt64) else series.cast(nw.Float64)


def _is_missing(cell: object) -> bool:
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


def _encodable(text: str) -> str:
    """Text that was decoded with surrogateescape has no UTF-8 form."""
    return unicodedata.normalize("NFC", text.encode(errors="backslashreplace").decode())


def _coded(kind: Kind, cells: Iterable[object]) -> Cells:
    known: dict[str, int] = {}
    labels = (c if type(c) is str else None if _is_missing(c) else _label(c) for c in cells)
    codes = (-1 if label is None else known.setdefault(label, len(known)) for label in labels)
    return Cells(kind, np.fromiter(codes, np.int32), list(map(_encodable, known)))


def _seconds(cell: Any) -> float:
    if isinstance(cell, datetime.time):
        return float(3600 * cell.hour + 60 * cell.minute + cell.second + 1e-6 * cell.microsecond)
    if isinstance(cell, datetime.timedelta | np.timedelta64):
        return float(np.timedelta64(cell) / _SECOND)
    if isinstance(cell, datetime.datetime) and cell.tzinfo:
        return cell.timestamp()
    return float((np.datetime64(cell) - _EPOCH) / _SECOND)


# Durations come before numbers, since NumPy's count as integers.
_FAMILIES: list[tuple[Any, Kind, Any]] = [
    (datetime.time | datetime.timedelta | np.timedelta64, Kind.number, _seconds),
    (bool | np.bool_, Kind.boolean, float),
    (numbers.Real | decimal.Decimal | np.bool_, Kind.number, float),
    (datetime.date | np.datetime64, Kind.time, _seconds),
]


def _from_objects(cells: list[Any]) -> Cells:
    cells = [None if _is_missing(cell) else getattr(cell, "start_time", cell) for cell in cells]
    types = {type(cell) for cell in cells if cell is not None}
    if any(issubclass(found, complex | np.complexfloating) for found in types):
        raise ValueError("Complex data not supported")
    for family, kind, convert in _FAMILIES:
        if all(issubclass(found, family) for found in types):
            return Cells(kind, np.array([np.nan if c is None else convert(c) for c in cells]), [])
    return _coded(Kind.text, cells)


def _from_text(series: nw.Series[Any]) -> Cells:
    # Narwhals judges a pandas column of objects by its first cells, so this may hold anything.
    cells = series.to_list()
    return _coded(Kind.text, cells) if str in map(type, cells) else _from_objects(cells)
