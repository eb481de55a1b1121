"""Reads a table: bytes, then the format's cells, then types."""

import gzip
import sys
import zlib
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path

import polars as pl

from .cells import tidy_frame
from .column_types import apply_types
from .columnar import read_npy, read_parquet, read_parquet_folder
from .decoding import decode
from .delimited import read_delimited
from .errors import FileError, listed
from .formats import GZIP_SIGNATURE, format_of_content, format_of_name
from .inference import decide_types
from .json_lines import read_json_lines
from .options import ReadOptions
from .source import Dialect, RawTable, Source
from .spellings import spelling_notes
from .workbook import read_workbook

_KINDS = ("number", "category", "boolean", "time")
_DEFAULT_OPTIONS = ReadOptions()


def read(
    path: str, options: ReadOptions = _DEFAULT_OPTIONS, expected: Mapping[str, str] | None = None
) -> Source:
    """Reads the table at `path`, or on standard input for "-".

    `expected` maps column names to "number", "category", "boolean" or "time". Those columns get
    that kind whatever the file suggests. Names that the file lacks are left for the caller to miss.
    """
    kinds = {**(expected or {}), **dict.fromkeys(options.as_text, "category")}
    if unknown := set(kinds.values()).difference(_KINDS):
        raise ValueError(f"Column kinds must be among {_KINDS}, not {sorted(unknown)}.")
    label = "Standard input" if path == "-" else path
    try:
        return _typed_source(*_read_raw(path, options, kinds), options, kinds)
    except FileError as error:
        raise FileError(f"{label}: {error}") from error
    except OSError as error:
        raise FileError(f"{label}: {error.strerror or error}.") from error


def _read_raw(path: str, options: ReadOptions, names: Collection[str]) -> tuple[str, RawTable]:
    if path != "-" and Path(path).is_dir():
        return "parquet", read_parquet_folder(Path(path))
    data = _read_bytes(path)
    name = options.format or format_of_content(data) or format_of_name(path) or "csv"
    if name == "parquet":
        return name, read_parquet(data)
    if name == "npy":
        return name, read_npy(data)
    if name == "xlsx":
        return name, read_workbook(data, options, names)
    decoded = decode(data, options.encoding)
    if name == "jsonl":
        return name, read_json_lines(decoded)
    return name, read_delimited(decoded, options, names, named_tsv=name == "tsv")


def _read_bytes(path: str) -> bytes:
    data = sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes()
    if data.startswith(GZIP_SIGNATURE):
        try:
            data = gzip.decompress(data)
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise FileError(f"The gzip data is cut short or damaged ({error}).") from error
    if not data or data.isspace():
        raise FileError("The file is empty.")
    return data


def _typed_source(
    format_name: str, raw: RawTable, options: ReadOptions, kinds: Mapping[str, str]
) -> Source:
    if raw.frame.is_empty():
        raise FileError("The table has no rows of data.")
    declared = {c.name: "category" for c in raw.frame if _is_never_parsed(c.dtype)}
    kinds = {**declared, **kinds}
    dialect = raw.dialect or Dialect()
    tidy, gap_notes = tidy_frame(raw.frame, options, kinds)
    schema = decide_types(tidy, options, kinds, point_is_usual=dialect.separator == ",")
    typed = apply_types(tidy, schema.types, raw.row_numbers, options.missing)

    notes = raw.notes + gap_notes + schema.notes + spelling_notes(typed)
    from_text = {
        name: schema.types[name]
        for name, dtype in raw.frame.schema.items()
        if dtype == pl.String and schema.types[name].kind != "category"
    }
    numbers = [
        n for n in from_text if from_text[n].kind == "number" and typed.get_column(n).count()
    ]
    if raw.dialect is not None:
        dialect = replace(dialect, decimal=schema.decimal)
    elif numbers:
        notes.append(f"Read the text in {listed('column', numbers)} as numbers.")
    return Source(
        raw.frame, typed, notes, raw.row_numbers, format_name, dialect, from_text, options
    )


def _is_never_parsed(dtype: pl.DataType) -> bool:
    return dtype.is_nested() or dtype in (pl.Categorical, pl.Enum, pl.Binary)
