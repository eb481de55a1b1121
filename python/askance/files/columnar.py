"""Reads the formats that store typed columns: Parquet and .npy."""

import io
from pathlib import Path

import numpy as np
import polars as pl

from .errors import FileError, first_line, listed
from .formats import format_of_name
from .names import numbered_name
from .source import RawTable

_PARQUET_ERRORS = (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError)


def read_parquet(data: bytes) -> RawTable:
    try:
        return RawTable.of_records(pl.read_parquet(io.BytesIO(data)))
    except _PARQUET_ERRORS as error:
        raise FileError(f"This is not a whole Parquet file ({first_line(error)}).") from error


def read_parquet_folder(folder: Path) -> RawTable:
    """The files in order of their paths, with a column for each key=value folder."""
    found = sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    # Spark and Hadoop keep their bookkeeping under names that start with . or _.
    visible = [path for path in found if not any(part[0] in "._" for part in path.parts)]
    parts = [path for path in visible if format_of_name(path.name) == "parquet"]
    if not parts:
        raise FileError("This folder holds no .parquet files.")
    others = [str(path) for path in visible if format_of_name(path.name) != "parquet"]
    keys = {name.partition("=")[0]: pl.String for name in parts[0].parts[:-1] if "=" in name}
    try:
        frame = pl.read_parquet(
            [folder / part for part in parts],
            glob=False,
            hive_partitioning=bool(keys),
            hive_schema=keys or None,
        )
    except _PARQUET_ERRORS as error:
        raise FileError(
            f"The Parquet files do not form one table ({first_line(error)})."
        ) from error
    return RawTable.of_records(frame, [f"Skipped the {listed('file', others)}."] if others else [])


def read_npy(data: bytes) -> RawTable:
    try:
        array = np.lib.format.read_array(io.BytesIO(data), allow_pickle=False)
    except (ValueError, EOFError, MemoryError) as error:
        raise FileError(
            f"This is not a whole .npy file of numbers or text ({first_line(error)}). "
            "Pickled objects are never loaded."
        ) from error
    fields = array.dtype.names
    if array.ndim not in ((1,) if fields else (1, 2)):
        raise FileError(f"An array of shape {array.shape} is not a table of rows and columns.")
    if fields:
        columns = {name: array[name] for name in fields}
    else:
        columns = {numbered_name(i): column for i, column in enumerate(np.atleast_2d(array.T))}
    return RawTable.of_records(pl.DataFrame({n: _series(values) for n, values in columns.items()}))


def _series(values: np.ndarray) -> pl.Series:
    """Polars takes only native byte order, floats up to 64 bits, and fine units of time."""
    kind = values.dtype.kind
    if kind in "cV":
        raise FileError(f"Values of type {values.dtype} cannot be read as a column.")
    if kind == "S":
        values = np.char.decode(values, "utf-8", "replace")
    elif kind == "f" and values.dtype.itemsize not in (4, 8):
        values = values.astype(np.float64)
    elif kind in "mM" and np.datetime_data(values.dtype)[0] != "ns" and values.dtype != "M8[D]":
        values = values.astype(f"{kind}8[us]")
    return pl.Series(values.astype(values.dtype.newbyteorder("="), copy=False))
