"""Sentences on what was read in a way that the user might not expect."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import polars as pl

from .._column_format import ColumnFormat
from ..files.errors import listed, quoted
from ..files.source import RawTable

_SAMPLE_ROWS = 1000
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
        text = raw.frame.get_column(name).alias("")
        if text.dtype != pl.String or not text.count():
            continue
        if column_format.kind == "number" and raw.dialect is None:
            columns["Read the text in {} as numbers."].append(name)
        if column_format.kind != "category" or name not in expected:
            sample = text.drop_nulls().gather_every(text.count() // _SAMPLE_ROWS + 1)
            for remark in _remarks(column_format, sample.str.strip_chars()):
                columns[remark].append(name)
    return [remark.replace("{}", listed("column", names)) for remark, names in columns.items()]


def _remarks(known: ColumnFormat, sample: pl.Series) -> Iterator[str]:
    """With {} for the columns."""
    if known.kind == "category" and 2 * sample.cast(pl.Float64, strict=False).count() >= len(
        sample
    ):
        yield "Kept {} as text: the digits there look like codes, not quantities."
    if known.unit:
        yield f"Read {{}} as numbers, without the {known.unit!r}."
    if known.kind == "number" and known.decimal == "," and sample.str.contains("[.,]").any():
        yield "Read {} with a comma as the decimal mark."
    if known.kind == "number" and known.decimal == "." and sample.str.contains(r"\d,\d{3}").any():
        yield "Read {} with commas between thousands."
    if known.kind == "time" and known.date_order and sample.str.contains(r"^\d\d?[-/.]\d").any():
        yield f"Read the dates in {{}} in the order {known.date_order}."
    if known.layout == "zoned_date_time":
        yield "Converted {} to UTC, taking any time without an offset as UTC."
