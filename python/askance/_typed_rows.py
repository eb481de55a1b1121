"""Turns the rows that an autoencoder decodes back into a table like the one it was fitted on."""

import json
from collections.abc import Sequence
from typing import Any

import narwhals as nw
import numpy as np
import polars as pl

from ._estimator import Column
from ._tables import Array, TableLike

_INTEGERS = [f"{sign}Int{bits}" for sign in ("", "U") for bits in (8, 16, 32, 64)]
_PLAIN = [*_INTEGERS, "Float32", "Float64", "Boolean", "Date", "Time", "Categorical"]
_TICKS = {"ms": 10**3, "us": 10**6, "ns": 10**9}


def column_types(rows: TableLike) -> list[str]:
    """Each column's type in a frame, as the text that the model keeps; none for an array."""
    frame = nw.from_native(rows, pass_through=True)
    if not isinstance(frame, nw.DataFrame | nw.LazyFrame):
        return []
    columns: list[dict[str, Any]] = [
        {
            "library": frame.implementation.value,
            "type": type(dtype).__name__,
            "unit": getattr(dtype, "time_unit", None),
            "zone": getattr(dtype, "time_zone", None),
            "levels": list(dtype.categories) if isinstance(dtype, nw.Enum) else None,
        }
        for dtype in frame.collect_schema().dtypes()
    ]
    if frame.implementation.is_pandas():
        for column, label, dtype in zip(columns, rows.columns, rows.dtypes, strict=True):
            column |= {"pandas": str(dtype), "label": label}
            if dtype == "category":
                column |= {"levels": dtype.categories.tolist(), "ordered": bool(dtype.ordered)}
    return [json.dumps(column, default=str) for column in columns]


def typed_rows(rows: Array, columns: Sequence[Column], types: Sequence[str]) -> Any:
    """A pandas or Arrow table if the training table was one, and otherwise a Polars frame."""
    sources = [json.loads(text or "{}") for text in types or [""] * len(columns)]
    libraries = {source.get("library") for source in sources}
    kinds = [_as_kind(cells, column) for cells, column in zip(rows.T, columns, strict=True)]
    pairs = zip(kinds, sources, strict=True)
    if "pandas" in libraries:
        import pandas as pd

        return pd.DataFrame(
            {s.get("label", values.name): _as_pandas(values, s) for values, s in pairs}
        )
    frame = pl.DataFrame([_as_source(values, source) for values, source in pairs])
    return frame.to_arrow() if "pyarrow" in libraries else frame


def _as_kind(cells: Array, column: Column) -> pl.Series:
    values = pl.Series(column.name, cells, nan_to_null=True)
    match column.kind:
        case "category" | "text":
            levels = pl.Series(column.name, column.levels, dtype=pl.String)
            return levels.gather(values.cast(pl.UInt32))
        case "boolean":
            return values >= 0.5
        case "time":
            return (values * 1e6).round().cast(pl.Int64, strict=False).cast(pl.Datetime("us"))
        case _:
            return values


def _as_source(values: pl.Series, source: dict[str, Any]) -> pl.Series:
    """Text that the model read as numbers or dates stays numbers or dates."""
    name = source.get("type")
    unit: Any = "ms" if source.get("unit") == "s" else source.get("unit")  # Polars has no seconds
    if values.dtype == pl.String:
        if name == "Enum":
            known = {_level_key(level): level for level in source["levels"]}
            return values.replace(known).cast(pl.Enum(source["levels"]), strict=False)
        if name == "Boolean":
            return values == "true"
        if name in _INTEGERS:
            return values.cast(getattr(pl, name), strict=False)
        if name not in ("Float32", "Float64", "Categorical"):
            return values
    elif name == "Datetime":
        values = values.cast(pl.Datetime(unit), strict=False)
        zone = source["zone"]
        return values.dt.replace_time_zone("UTC").dt.convert_time_zone(zone) if zone else values
    elif name == "Duration":
        return (values * _TICKS[unit]).round().cast(pl.Int64, strict=False).cast(pl.Duration(unit))
    elif name == "Date":
        values = values.dt.round("1d")
    elif name == "Time":
        values = (values.clip(0, 86_399) * 1e9).cast(pl.Int64)
    elif name in _INTEGERS and values.dtype.is_float():
        limits = np.iinfo(name.lower())
        values = values.round().clip(limits.min, np.nextafter(limits.max + 1.0, 0))
    return values.cast(getattr(pl, name)) if name in _PLAIN else values


def _as_pandas(values: pl.Series, source: dict[str, Any]) -> Any:
    import pandas as pd

    if "ordered" in source:
        known = {_level_key(level): level for level in source["levels"]}
        cells = [known.get(_level_key(level)) for level in values]
        return pd.Series(pd.Categorical(cells, source["levels"], source["ordered"]))
    values = _as_source(values, source)
    series = pd.Series(values.to_numpy())
    if source.get("zone"):
        series = series.dt.tz_localize("UTC").dt.tz_convert(source["zone"])
    reread = source.get("type") == "String" and values.dtype != pl.String
    return series if reread or not source else series.astype(source["pandas"])


def _level_key(level: object) -> str:
    """The engine spells 1.0 as 1 and True as true, and trims its levels."""
    text = str(level).lower() if isinstance(level, bool) else str(level).strip()
    return text.removesuffix(".0") if isinstance(level, float) else text
