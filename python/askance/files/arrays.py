"""Reads NumPy's .npy files."""

from collections.abc import Iterator
from typing import IO

import numpy as np
import polars as pl

from .errors import FileError, check_width, first_line
from .names import numbered_name
from .source import RawTable


def read_npy(file: IO[bytes], cells: int) -> Iterator[RawTable]:
    array = _mapped(file)
    fields = array.dtype.names
    if array.ndim not in ((1,) if fields else (1, 2)):
        raise FileError(f"An array of shape {array.shape} is not a table of rows and columns.")
    check_width(len(fields) if fields else array[:1].size)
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
