"""Reads JSON Lines."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import polars as pl

from .cells import column_of, may_be_rounded
from .decoding import Decoded
from .errors import FileError, check_width, quoted
from .source import Layout, RawTable

_KEY = r'[{,]\s*"(?:[^"\\]|\\.)*"\s*:'


def read_json_lines(blocks: Iterator[Decoded]) -> Iterator[RawTable]:
    records = lines = 0
    keys: set[str] = set()
    for block in blocks:
        text = block.data.decode()
        if records == 0 and text.lstrip().startswith("["):
            raise FileError("This is a JSON array. JSON Lines has one object on each line.")
        # Polars holds a column for each key, at any depth, so they are counted first.
        keys.update(pl.Series([text]).str.extract_all(_KEY)[0].unique())
        check_width(len({key[1:].strip() for key in keys}))
        frame = _parse(text, lines)
        part = RawTable.of_records(frame, records, block.notes)
        yield replace(part, layout=Layout(encoding=block.encoding))
        records, lines = records + frame.height, lines + text.count("\n")


def _parse(text: str, lines_before: int) -> pl.DataFrame:
    # Polars names no line, and refuses Python's NaN and a key whose values differ in shape. Beside
    # a fraction, it rounds a long whole number.
    with suppress(pl.exceptions.PolarsError):
        frame = pl.read_ndjson(text.encode(), infer_schema_length=None)
        if not any(cells.dtype.is_float() and may_be_rounded(cells) for cells in frame):
            return frame
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    records = [_record(n, line) for n, line in enumerate(lines, lines_before + 1) if line.strip()]
    keys = dict.fromkeys(key for record in records for key in record)
    return pl.DataFrame({key: column_of([r.get(key) for r in records]) for key in keys})


def _record(number: int, line: str) -> dict[str, Any]:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise FileError(f"Line {number} is not a whole JSON object: {quoted(line)}.") from error
    if not isinstance(record, dict):
        raise FileError(f"Line {number} is JSON, but not an object: {quoted(line)}.")
    return record
