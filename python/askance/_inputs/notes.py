"""Sentences on what was read in a way that the user might not expect."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import polars as pl

from .._column_format import ColumnFormat
from ..files.errors import listed, quoted
from ..files.source import RawTable
from .text_columns import evenly_spaced

_SAMPLE_ROWS = 100
NOUNS = {"number": "a number", "boolean": "true or false", "time": "a date"}


class Unreadable(NamedTuple):
    """A column's unreadable cells."""

    cells: int
    first_row: int
    first_text: str

    def note(self, name: str, column_format: ColumnFormat) -> str:
        unit = f" of {quoted(column_format.unit)}" if column_format.unit else ""
        more = f", like {self.cells - 1:,} more in that column" if self.cells > 1 else ""
        return (
            f"Row {self.first_row}, column {quoted(name)}: {quoted(self.first_text)} cannot be "
            f"read as {NOUNS[column_format.kind]}{unit}{more}."
        )


def missing_word_notes(cells: Mapping[str, pl.Series]) -> list[str]:
    """`cells` are those of each column that were read as missing."""
    words = {n: {w.strip() for w in c.unique().drop_nulls()} - {""} for n, c in cells.items()}
    if not (names := [name for name in words if words[name]]):
        return []
    every = sorted(set().union(*words.values()))
    return [f"Read the {listed('value', every)} as missing in {listed('column', names)}."]


def format_notes(
    raw: RawTable, formats: Mapping[str, ColumnFormat], expected: Mapping[str, ColumnFormat]
) -> list[str]:
    columns = defaultdict(list)
    for name, column_format in formats.items():
        text = raw.frame.get_column(name)
        if text.dtype != pl.String or text.null_count() == len(text):
            continue
        if column_format.kind == "number" and raw.dialect is None:
            columns["Read the text in {} as numbers."].append(name)
        if column_format.kind != "category" or name not in expected:
            filled = text.alias("").drop_nulls() if text.has_nulls() else text.alias("")
            for remark in _remarks(column_format, evenly_spaced(filled, _SAMPLE_ROWS)):
                columns[remark].append(name)
    return [remark.replace("{}", listed("column", names)) for remark, names in columns.items()]


def _remarks(known: ColumnFormat, sample: list[str]) -> Iterator[str]:
    """With {} for the columns."""
    lines = "\n".join(sample)
    if known.kind == "category" and 2 * len(re.findall(r"(?m)^ *[\d.]+ *$", lines)) >= len(sample):
        yield "Kept {} as text: the digits there look like codes, not quantities."
    if known.unit:
        yield f"Read {{}} as numbers, without the {known.unit!r}."
    if known.kind == "number" and known.decimal == "," and ("," in lines or "." in lines):
        yield "Read {} with a comma as the decimal mark."
    if known.kind == "number" and known.decimal == "." and re.search(r",\d{3}", lines):
        yield "Read {} with commas between thousands."
    if known.kind == "time" and known.date_order and re.search(r"(?m)^ *\d\d?[-/.]\d", lines):
        yield f"Read the dates in {{}} in the order {known.date_order}."
    if known.layout == "zoned_date_time":
        yield "Converted {} to UTC, taking any time without an offset as UTC."
