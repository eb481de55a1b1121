"""Rows of a table as a format's reader hands them over, and as the caller receives them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from .._column_format import ColumnFormat
from .._sampling import Rows
from .cells import as_text
from .syntax import Syntax


@dataclass(frozen=True)
class Dialect:
    """How a CSV was written, so that the output opens wherever the input did."""

    separator: str = ","
    decimal: str = "."
    byte_order_mark: bool = False


@dataclass(frozen=True)
class Layout:
    """What it takes to find a cell in the file again, given the number of its row."""

    positions: Mapping[str, int] = field(default_factory=dict)
    """Of each column in a CSV's records or in a sheet, from 0."""
    encoding: str = "utf-8"
    syntax: Syntax = field(default_factory=Syntax)
    sheet: str = ""
    valued: frozenset[str] = frozenset()
    """The columns of a sheet in which most cells are not text."""


@dataclass(frozen=True)
class RawTable:
    frame: pl.DataFrame
    row_numbers: pl.Series
    notes: list[str] = field(default_factory=list)
    dialect: Dialect | None = None  # None where the format has types of its own
    layout: Layout = field(default_factory=Layout)

    @classmethod
    def of_records(cls, frame: pl.DataFrame, before: int, notes: Sequence[str] = ()) -> "RawTable":
        """For formats in which every row is data."""
        return cls(frame, pl.int_range(frame.height, eager=True) + before + 1, list(notes))

    @property
    def all_text(self) -> bool:
        """Every part of a CSV has the same columns, all of text."""
        return self.dialect is not None

    @property
    def schema(self) -> dict[str, pl.DataType]:
        """Several times as fast as `frame.schema`, which matters for a wide table."""
        if self.all_text:
            return dict.fromkeys(self.frame.columns, pl.String())
        return dict(zip(self.frame.columns, self.frame.dtypes, strict=True))

    def take(self, rows: Rows) -> "RawTable":
        return replace(self, frame=self.frame[rows], row_numbers=self.row_numbers[rows])

    def slice(self, first: int, count: int) -> "RawTable":
        numbers = self.row_numbers.slice(first, count)
        return replace(self, frame=self.frame.slice(first, count), row_numbers=numbers)

    def conformed(self, schema: Mapping[str, pl.DataType]) -> "RawTable":
        """With the columns of the whole file, which in JSON Lines a part need not have."""
        if self.all_text or list(self.schema.items()) == list(schema.items()):
            return self
        absent = pl.repeat(None, self.frame.height, eager=True)
        columns = {}
        for name, dtype in schema.items():
            cells = self.frame.get_column(name, default=absent)
            columns[name] = (
                as_text(cells)
                if dtype == pl.String
                else cells.cast(dtype, strict=not dtype.is_nested())
            )
        return replace(self, frame=pl.DataFrame(columns))

    @staticmethod
    def joined(parts: Sequence["RawTable"]) -> "RawTable":
        if len(parts) == 1:
            return parts[0]
        frames = [part.frame for part in parts]
        if not parts[0].all_text:
            schema: dict[str, pl.DataType] = {}
            for part in parts:
                schema |= {n: _common(schema.get(n, t), t) for n, t in part.schema.items()}
            frames = [part.conformed(schema).frame for part in parts]
        frame = pl.concat(frames)
        notes = list(dict.fromkeys(note for part in parts for note in part.notes))
        numbers = pl.concat([part.row_numbers for part in parts])
        return replace(parts[-1], frame=frame, row_numbers=numbers, notes=notes)


def _common(one: pl.DataType, other: pl.DataType) -> pl.DataType:
    if one == other or pl.Null in (one, other):
        return other if one == pl.Null else one
    if (one.is_numeric() and other.is_numeric()) or (
        one.is_nested() and one.base_type() == other.base_type()
    ):
        both = [pl.LazyFrame(schema={"v": dtype}) for dtype in (one, other)]
        try:
            return pl.concat(both, how="vertical_relaxed").collect_schema()["v"]
        except pl.exceptions.PolarsError:
            pass
    return pl.String()


@dataclass(frozen=True)
class Source:
    """Rows that have been read. Both frames have the same rows."""

    original: pl.DataFrame
    """The user's values as they were written."""
    typed: pl.DataFrame
    """Numbers, booleans, times and text, with null for a missing or unreadable cell."""
    notes: list[str]
    """A sentence for each thing that was skipped or reinterpreted."""
    row_numbers: pl.Series
    """Where each row stands in the file, from 1, as a spreadsheet would number it."""
    positions: Rows
    """Where each row stands among the file's rows of data, from 0."""
    format: str
    dialect: Dialect
    lossless: frozenset[str]
    """The columns of a CSV for which `typed` holds all that `original` does."""
    formats: Mapping[str, ColumnFormat]
    unreadable: frozenset[str]
    """The columns that have unreadable cells anywhere in the table."""

    def take(self, rows: Rows) -> "Source":
        return replace(
            self,
            original=self.original[rows] if self.original.width else self.original,
            typed=self.typed[rows],
            row_numbers=self.row_numbers[rows],
            positions=self.positions[rows],
        )

    @staticmethod
    def joined(parts: Sequence["Source"]) -> "Source":
        return replace(
            parts[0],
            original=pl.concat([part.original for part in parts]),
            typed=pl.concat([part.typed for part in parts]),
            row_numbers=pl.concat([part.row_numbers for part in parts]),
            positions=np.concatenate([part.positions for part in parts]),
        )
