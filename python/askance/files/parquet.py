"""Reads and writes Parquet through Arrow, which knows every type that the format has."""

import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import IO
from urllib.parse import unquote

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from .arrow_types import to_series
from .cells import with_standard_dtype
from .errors import FileError, check_width, first_line, listed, quoted
from .formats import format_of_name
from .names import SAVED_INDEX, unique_names
from .source import RawTable

_BUFFER_BYTES = 2**16  # for each column, so that a row group need not fit in memory
# Of columns or of row groups. Arrow stops at a longer one, before it has read the file's index.
_LONGEST_LIST = 2**15
_NULL_KEY = "__HIVE_DEFAULT_PARTITION__"


def read_parquet(stored: IO[bytes] | Path, cells: int) -> Iterator[RawTable]:
    """A file, or a folder of them. Large files are sliced, and small ones joined."""
    notes: list[str] = []
    frames = _folder(stored, cells, notes) if isinstance(stored, Path) else _file(stored, cells)
    held: list[RawTable] = []
    before = size = 0
    for frame in frames:
        if held and size + frame.height * frame.width > cells:
            yield RawTable.joined(held)
            held, size = [], 0
        held.append(RawTable.of_records(frame, before, notes))
        before, size = before + frame.height, size + frame.height * frame.width
    if held:
        yield RawTable.joined(held)


def write_parquet(frames: Iterator[pl.DataFrame], stream: IO[bytes]) -> None:
    tables = (
        # Parquet has no integers of 128 bits.
        pl.DataFrame(
            {c.name: with_standard_dtype(c) if c.dtype == pl.Int128 else c for c in frame}
        ).to_arrow()
        for frame in frames
    )
    first = next(tables)
    with pq.ParquetWriter(stream, first.schema, compression="zstd") as writer:
        for table in chain([first], tables):
            writer.write_table(table.cast(first.schema))


def open_parquet(source: IO[bytes] | Path) -> pq.ParquetFile:
    # In nanoseconds, Spark's INT96 times would end in 2262.
    return pq.ParquetFile(
        source,
        coerce_int96_timestamp_unit="us",
        buffer_size=_BUFFER_BYTES,
        pre_buffer=False,
        thrift_container_size_limit=_LONGEST_LIST,
    )


def _file(source: IO[bytes] | Path, cells: int) -> Iterator[pl.DataFrame]:
    try:
        with open_parquet(source) as file:
            check_width(file.metadata.num_columns)
            rows = max(cells // max(file.metadata.num_columns, 1), 1)
            for batch in file.iter_batches(rows, use_threads=False):
                columns = map(to_series, batch.schema, batch.columns)
                yield pl.DataFrame(
                    dict(zip(unique_names(batch.schema.names), columns, strict=True))
                )
    except (pa.ArrowException, pl.exceptions.PolarsError, OSError) as error:
        if "Exceeded size limit" in str(error):
            check_width(_LONGEST_LIST)
        subject = quoted(source.name) if isinstance(source, Path) else "This"
        raise FileError(f"{subject} is not a whole Parquet file ({first_line(error)}).") from error


def folder_parts(folder: Path) -> tuple[dict[Path, dict[str, str | None]], list[str]]:
    """Each Parquet file with the keys of its key=value folders, and notes. part.2 comes before
    part.10."""
    found = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    # Spark and Hadoop keep their bookkeeping under names that start with . or _.
    visible = [path for path in found if not any(part[0] in "._" for part in path.parts)]
    visible.sort(key=lambda path: ([_by_number(name) for name in path.parts], path))
    parts = {path: _keys(path) for path in visible if format_of_name(path.name) == "parquet"}
    if not parts:
        raise FileError("This folder holds no .parquet files.")
    others = [str(path) for path in visible if path not in parts]
    return parts, [f"Skipped the {listed('file', others)}."] if others else []


def _by_number(name: str) -> list[str | int]:
    return [int(run) if i % 2 else run for i, run in enumerate(re.split(r"(\d+)", name))]


def _keys(path: Path) -> dict[str, str | None]:
    pairs = (name.partition("=") for name in path.parts[:-1] if "=" in name)
    return {unquote(key): None if value == _NULL_KEY else unquote(value) for key, _, value in pairs}


def _folder(folder: Path, cells: int, notes: list[str]) -> Iterator[pl.DataFrame]:
    parts, skipped = folder_parts(folder)
    notes += skipped
    shared: set[str] | None = None
    for part, keys in parts.items():
        for frame in _file(folder / part, cells):
            frame = frame.with_columns(
                pl.lit(value, pl.String).alias(key)
                for key, value in keys.items()
                if key not in frame.columns
            )
            names = {name for name in frame.columns if not SAVED_INDEX.fullmatch(name)}
            if odd := sorted(names ^ (shared := shared or names)):
                raise FileError(
                    f"The Parquet files do not form one table: {quoted(str(part))} differs from "
                    f"those before it in the {listed('column', odd)}."
                )
            yield frame
