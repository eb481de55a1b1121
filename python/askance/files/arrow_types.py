"""Brings the Arrow types that Polars lacks to ones that it has."""

import json

import numpy as np
import polars as pl
import pyarrow as pa
from numpy.typing import NDArray

_MAX_DECIMAL_DIGITS = 38
_MONTHS = ["JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC"]
_WEEKDAYS = ["SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"]
# pandas' frequencies, in today's spelling and the earlier one, as NumPy's units.
_UNITS = {"min": "m", "T": "m", "H": "h", "S": "s", "L": "ms", "U": "us", "N": "ns"}


def to_series(field: pa.Field, array: pa.Array) -> pl.Series:
    """A period becomes its start and an interval its label, as they do in a frame."""
    # Arrow knows an extension type only once its package has been imported.
    if isinstance(field.type, pa.ExtensionType):
        name, settings = field.type.extension_name, field.type.__arrow_ext_serialize__()
    else:
        name = (field.metadata or {}).get(b"ARROW:extension:name", b"").decode()
        settings = (field.metadata or {}).get(b"ARROW:extension:metadata")
    cells = pl.Series(array.cast(_plain(array.type)))
    if name == "pandas.period":
        starts = _period_starts(cells.fill_null(0).to_numpy(), json.loads(settings)["freq"])
        return pl.Series(starts).set(cells.is_null(), None)
    if name == "pandas.interval":
        closed = json.loads(settings)["closed"]
        left = "[" if closed in ("left", "both") else "("
        right = "]" if closed in ("right", "both") else ")"
        return pl.select(pl.format(f"{left}{{}}, {{}}{right}", *cells.struct.unnest())).to_series()
    return cells


def _plain(kind: pa.DataType) -> pa.DataType:
    if isinstance(kind, pa.BaseExtensionType):
        return _plain(kind.storage_type)
    if pa.types.is_timestamp(kind) and kind.tz and kind.tz[0] in "+-":
        return pa.timestamp(kind.unit, "UTC")
    if pa.types.is_decimal(kind):
        wide = kind.precision > _MAX_DECIMAL_DIGITS
        return pa.string() if wide else pa.decimal128(kind.precision, kind.scale)
    if pa.types.is_struct(kind):
        return pa.struct([(field.name, _plain(field.type)) for field in kind])
    if pa.types.is_map(kind) and not pa.types.is_string(kind.key_type):
        # JSON has only keys of text.
        return pa.map_(pa.string(), _plain(kind.item_type))
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        return pa.large_list(_plain(kind.value_type))
    return kind


def _period_starts(ordinals: NDArray[np.int64], frequency: str) -> NDArray[np.datetime64]:
    """pandas counts periods from the one that holds the start of 1970, and weeks from the one
    before it. A suffix names the month or the day with which a year or a week ends."""
    unit, _, end = frequency.lstrip("0123456789").partition("-")
    if unit in ("Y", "A", "Q", "M"):
        months = {"M": 1, "Q": 3}.get(unit, 12) * ordinals + _MONTHS.index(end or "DEC") - 11
        return months.astype("M8[M]").astype("M8[D]")
    if unit == "W":
        return (7 * ordinals + _WEEKDAYS.index(end or "SUN") - 10).astype("M8[D]")
    if unit == "B":
        return np.busday_offset([np.datetime64(0, "D")], ordinals)
    starts = ordinals.astype(f"M8[{_UNITS.get(unit, unit)}]")
    return starts if unit == "D" else starts.astype("M8[us]")
