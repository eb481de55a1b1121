"""The few dtypes that a format's cells are brought to, and any of them as text."""

import datetime
import json
import math
from collections.abc import Sequence
from typing import cast

import polars as pl

TEXT_DTYPES = (pl.String, pl.Categorical, pl.Enum)
_DTYPE_OF_TYPES: dict[frozenset[type], pl.DataType] = {
    frozenset({bool}): pl.Boolean(),
    frozenset({int}): pl.Int64(),
    frozenset({float}): pl.Float64(),
    frozenset({int, float}): pl.Float64(),
    frozenset({str}): pl.String(),
    frozenset({datetime.date}): pl.Date(),
    frozenset({datetime.datetime}): pl.Datetime("us"),
    frozenset({datetime.date, datetime.datetime}): pl.Datetime("us"),
    frozenset({datetime.time}): pl.Time(),
    frozenset({datetime.timedelta}): pl.Duration("us"),
}


def column_of(values: Sequence[object]) -> pl.Series:
    """In the one dtype that holds all these values, or else as text."""
    dtype = _DTYPE_OF_TYPES.get(frozenset(map(type, values)) - {type(None)})
    if dtype is not None:
        cells = pl.Series(values, dtype=dtype, strict=False)
        exact = dtype != pl.Float64 or not may_be_rounded(cells) or cells.to_list() == list(values)
        if exact and cells.null_count() == values.count(None):
            return cells
    return pl.Series([None if v is None else value_text(v) for v in values], dtype=pl.String)


def may_be_rounded(floats: pl.Series) -> bool:
    """Whether any is so large that doubles skip whole numbers there."""
    ends = cast(tuple[float | None, ...], (floats.min(), floats.max()))
    return any(end is not None and 2**53 <= abs(end) < math.inf for end in ends)


def value_text(value: object) -> str:
    """What `as_text` gives, for one value."""
    match value:
        case float():
            return repr(value).removesuffix(".0")
        case bool() | list() | dict():
            return json.dumps(value, ensure_ascii=False)
        case datetime.timedelta():
            hours, rest = divmod(abs(value), datetime.timedelta(hours=1))
            return f"{'-' if value.days < 0 else ''}{hours}{str(rest)[1:]}"
        case _:
            return str(value)


def kind_of(dtype: pl.DataType) -> str:
    if dtype.is_numeric():
        return "number"
    if dtype.is_temporal():
        return "time"
    return "boolean" if dtype == pl.Boolean else "category"


def as_text(cells: pl.Series) -> pl.Series:
    """Any column as text: JSON for nested values, hexadecimal for bytes."""
    cells = with_hex_bytes(cells).alias("")
    if cells.dtype.is_nested():
        wrapped = cells.to_frame("v").to_struct()
        encoded = wrapped.struct.json_encode().str.strip_prefix('{"v":').str.strip_suffix("}")
        return encoded.set(cells.is_null(), None)
    if cells.dtype == pl.Duration:
        return _duration_text(cells)
    text = cells.cast(pl.String)
    # Category 3 must be the same level whether a file stores it as an integer or as a float.
    return text.str.strip_suffix(".0") if cells.dtype.is_float() else text


def with_hex_bytes(cells: pl.Series) -> pl.Series:
    """JSON and CSV have no bytes, at any depth of nesting."""
    if "Binary" not in str(cells.dtype):
        return cells
    return cells.to_frame("v").select(_hex_bytes(pl.col("v"), cells.dtype)).to_series()


def _hex_bytes(value: pl.Expr, dtype: object) -> pl.Expr:
    if isinstance(dtype, pl.Struct):
        return value.struct.with_fields(_hex_bytes(pl.field(f.name), f.dtype) for f in dtype.fields)
    if isinstance(dtype, pl.List | pl.Array):
        return value.cast(pl.List(dtype.inner)).list.eval(_hex_bytes(pl.element(), dtype.inner))
    return value.bin.encode("hex") if dtype == pl.Binary else value


def with_standard_dtype(cells: pl.Series) -> pl.Series:
    if cells.dtype.is_integer():
        narrowed = cells.cast(pl.Int64, strict=False)
        return narrowed if narrowed.null_count() == cells.null_count() else as_text(cells)
    if cells.dtype.is_numeric():
        numbers = cells.cast(pl.Float64)
        return numbers if is_surely_finite(numbers) else numbers.fill_nan(None)
    return as_text(cells) if kind_of(cells.dtype) == "category" else cells


def is_surely_finite(numbers: pl.Series) -> bool:
    """A sum is a direct call, and so far cheaper than an expression on each of many columns."""
    return math.isfinite(numbers.sum())


def _duration_text(durations: pl.Series) -> pl.Series:
    """Hours, minutes and seconds, as a spreadsheet shows them."""
    length = pl.lit(durations).abs()
    sign = pl.when(pl.lit(durations) == length).then(pl.lit("")).otherwise(pl.lit("-"))
    rest = (length.dt.total_nanoseconds() % (3600 * 10**9)).cast(pl.Time).dt.to_string("%M:%S%.f")
    return pl.select(pl.format("{}{}:{}", sign, length.dt.total_hours(), rest)).to_series()
