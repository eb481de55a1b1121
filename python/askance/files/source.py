"""A table as a format's reader hands it over, and as the caller receives it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import polars as pl

from .column_types import ColumnType
from .options import ReadOptions


@dataclass(frozen=True)
class Dialect:
    """How a CSV was written, so that the output opens wherever the input did."""

    separator: str = ","
    decimal: str = "."
    byte_order_mark: bool = False


@dataclass(frozen=True)
class RawTable:
    frame: pl.DataFrame
    row_numbers: pl.Series
    notes: list[str] = field(default_factory=list)
    dialect: Dialect | None = None  # None where the format has types of its own

    @classmethod
    def of_records(cls, frame: pl.DataFrame, notes: list[str] | None = None) -> "RawTable":
        """For formats in which every row is data."""
        return cls(frame, pl.int_range(1, frame.height + 1, eager=True), notes or [])


@dataclass(frozen=True)
class Source:
    """A table that has been read. Both frames have the same rows and column names."""

    original: pl.DataFrame
    """The user's values as they were written."""
    typed: pl.DataFrame
    """Numbers, booleans, times and text, with null for a gap."""
    notes: list[str]
    """A sentence for each thing that was skipped or reinterpreted."""
    row_numbers: pl.Series
    """Where each row stands in the file, from 1, as a spreadsheet would number it."""
    format: str
    dialect: Dialect
    parsed_types: Mapping[str, ColumnType]
    """How each column that was text in the file, and is not in `typed`, was read."""
    options: ReadOptions
