"""Reads the formats that store typed columns: Parquet and .npy."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import IO

import numpy as np
import polars as pl

from .errors import FileError, first_line, listed
from .formats import format_of_name
from .names import numbered_name
from .source import RawTable

_PARQUET_ERRORS = (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError)


def read_parquet(file: IO[bytes], cells: int) -> Iterator[RawTable]:
    try:
        yield from _parts([lambda: pl.scan_parquet(file)], cells, [])
    except _PARQUET_ERRORS as error:
        raise FileError(f"This is not a whole Parquet file ({first_line(error)}).") from error


def read_parquet_folder(folder: Path, cells: int) -> Iterator[RawTable]:
    """The files in order of their paths, with a column for each key=value folder."""
    found = sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    # Spark and Hadoop keep their bookkeeping under names that start with . or _.
    visible = [path for path in found if not any(part[0] in "._" for part in path.parts)]
    parts = [path for path in visible if format_of_name(path.name) == "parquet"]
    if not parts:
        raise FileError("This folder holds no .parquet files.")
    others = [str(path) for path in visible if format_of_name(path.name) != "parquet"]
    keys = {name.partition("=")[0]: pl.String for name in parts[0].parts[:-1] if "=" in name}
    scan = partial(
        pl.scan_parquet, glob=False, hive_partitioning=bool(keys), hive_schema=keys or None
    )
    notes = [f"Skipped the {listed('file', others)}."] if others else []
    try:
        yield from _parts([partial(scan, folder / part) for part in parts], cells, notes)
    except _PARQUET_ERRORS as error:
        raise FileError(
            f"The Parquet files do not form one table ({first_line(error)})."
        ) from error


def _parts(
    scans: list[Callable[[], pl.LazyFrame]], cells: int, notes: list[str]
) -> Iterator[RawTable]:
    """Large files are sliced, and small ones joined. A scan is made anew for each slice, since the
    pages of the file that it has read count as memory for as long as it lives."""
    schema = scans[0]().collect_schema()
    size = max(cells // max(len(schema), 1), 1)
    held: list[pl.DataFrame] = []
    before, room = 0, size
    for scan in scans:
        done, rows = 0, scan().select(pl.len()).collect().item()
        while done < rows:
            if room == 0:
                yield RawTable.of_records(pl.concat(held), before, notes)
                held, before, room = [], before + size, size
            count = min(room, rows - done)
            held.append(scan().slice(done, count).match_to_schema(schema).collect())
            done, room = done + count, room - count
    if held:
        yield RawTable.of_records(pl.concat(held), before, notes)


def read_npy(file: IO[bytes], cells: int) -> Iterator[RawTable]:
    array = _mapped(file)
    fields = array.dtype.names
    if array.ndim not in ((1,) if fields else (1, 2)):
        raise FileError(f"An array of shape {array.shape} is not a table of rows and columns.")
    size = max(8 * cells // max(array[:1].nbytes, 8 * array[:1].size, 1), 1)
    for before in range(0, len(array), size):
        rows = np.array(_mapped(file)[before : before + size])
        if fields:
            columns = {name: rows[name] for name in fields}
        else:
            columns = {numbered_name(i): column for i, column in enumerate(np.atleast_2d(rows.T))}
        yield RawTable.of_records(pl.DataFrame({n: _series(v) for n, v in columns.items()}), before)


def _mapped(file: IO[bytes]) -> np.ndarray:
    file.seek(0)
    try:
        array: np.ndarray = np.lib.format.open_memmap(f"/dev/fd/{file.fileno()}", "r")
    except (ValueError, EOFError, OverflowError) as error:
        raise FileError(
            f"This is not a whole .npy file of numbers or text ({first_line(error)}). "
            "Pickled objects are never loaded."
        ) from error
    return array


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
