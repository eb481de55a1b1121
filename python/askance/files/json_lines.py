"""Reads JSON Lines."""

import json
from collections.abc import Iterator
from typing import Any

import polars as pl

from .decoding import Decoded, end_of_lines, whole_records
from .errors import FileError, quoted
from .source import RawTable


def read_json_lines(blocks: Iterator[Decoded]) -> Iterator[RawTable]:
    records = lines = 0
    for block in whole_records(blocks, end_of_lines):
        if records == 0 and block.text.lstrip().startswith("["):
            raise FileError("This is a JSON array. JSON Lines has one object on each line.")
        frame = _parse(block.text, lines)
        yield RawTable.of_records(frame, records, block.notes)
        records, lines = records + frame.height, lines + block.text.count("\n")


def _parse(text: str, lines_before: int) -> pl.DataFrame:
    try:
        return pl.read_ndjson(text.encode(), infer_schema_length=None)
    except pl.exceptions.PolarsError:
        # Polars names no line, and refuses Python's NaN and a key whose values differ in shape.
        lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
        records = [
            _record(n, line) for n, line in enumerate(lines, lines_before + 1) if line.strip()
        ]
        keys = dict.fromkeys(key for record in records for key in record)
        return pl.DataFrame({key: _column([r.get(key) for r in records]) for key in keys})


def _record(number: int, line: str) -> dict[str, Any]:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise FileError(f"Line {number} is not a whole JSON object: {quoted(line)}.") from error
    if not isinstance(record, dict):
        raise FileError(f"Line {number} is JSON, but not an object: {quoted(line)}.")
    return record


def _column(values: list[Any]) -> pl.Series:
    types = {type(value) for value in values if value is not None}
    if types in ({bool}, {float}, {int, float}):
        return pl.Series(values, dtype=pl.Boolean if bool in types else pl.Float64)
    if types == {int} and all(abs(value or 0) < 2**63 for value in values):
        return pl.Series(values, dtype=pl.Int64)
    texts = [
        v if v is None or isinstance(v, str) else json.dumps(v, ensure_ascii=False) for v in values
    ]
    return pl.Series(texts, dtype=pl.String)
