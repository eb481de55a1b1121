"""A decision on how to read a column of text, and its application to any batch of rows."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import polars as pl

from .cells import kind_of
from .errors import FileError, quoted
from .numerals import parse_numbers
from .times import parse_times

CONVENTIONS = {"number": (".", ","), "time": ("dmy", "mdy")}
CONVENTION_FLAGS = {"number": "--decimal", "time": "--date-order"}
BOOLEAN_WORDS = {"true": True, "false": False, "yes": True, "no": False}
BOOLEAN_LETTERS = ({"t": True, "f": False}, {"y": True, "n": False})
_BOOLEAN_DIGITS = {"1": True, "0": False, "1.0": True, "0.0": False}
_BOOLEANS = BOOLEAN_WORDS | BOOLEAN_LETTERS[0] | BOOLEAN_LETTERS[1] | _BOOLEAN_DIGITS
_NOUNS = {"number": "a number", "boolean": "true or false", "time": "a date or time"}


@dataclass(frozen=True)
class ColumnType:
    dtype: pl.DataType
    convention: str = ""  # the decimal mark of a number, the order of a date
    unit: str = ""
    required: bool = False  # the caller asked for this kind, so no flag can change it

    @property
    def kind(self) -> str:
        return kind_of(self.dtype)

    def rivals(self) -> list["ColumnType"]:
        """This type under each convention that a file may follow without saying so."""
        return [replace(self, convention=c) for c in CONVENTIONS.get(self.kind, ())]

    def parse(self, cells: pl.Series) -> pl.Series:
        """Null where a cell of tidy text is not of this type."""
        if cells.dtype == self.dtype or cells.count() == 0:
            return cells.cast(self.dtype, strict=False)
        if self.kind in CONVENTIONS and not self.convention:  # decided when it had no values
            return cells.clear(len(cells)).cast(self.dtype)
        if self.kind == "number":
            return parse_numbers(cells, self.convention, self.unit, self.dtype)
        if self.kind == "time":
            return parse_times(cells, self.convention, self.dtype)
        return cells.str.to_lowercase().replace_strict(_BOOLEANS, default=None)


class StrayValue(FileError):
    """Cells do not fit their columns' types. `first_rows` has the first of each such column."""

    def __init__(self, message: str, first_rows: Mapping[str, int]) -> None:
        super().__init__(message)
        self.first_rows = first_rows


def apply_types(
    tidy: pl.DataFrame,
    types: Mapping[str, ColumnType],
    row_numbers: pl.Series,
    missing: Sequence[str],
) -> pl.DataFrame:
    """Types every cell, and refuses the first that does not fit."""
    # --missing=-999 also means -999.0, and -999 in a format that stores numbers.
    sentinels = pl.Series(missing, dtype=pl.String).cast(pl.Float64, strict=False).drop_nulls()
    columns = {}
    strays: dict[str, int] = {}
    for name, column_type in types.items():
        cells = tidy.get_column(name).alias("")
        parsed = column_type.parse(cells)
        if parsed.null_count() > cells.null_count():
            strays[name] = (parsed.is_null() & cells.is_not_null()).arg_true()[0]
        if len(sentinels) and column_type.kind == "number":
            parsed = parsed.set(parsed.cast(pl.Float64).is_in(sentinels.to_list()), None)
        columns[name] = parsed
    for name, index in strays.items():
        value = tidy.get_column(name)[index]
        raise StrayValue(_complaint(name, types[name], row_numbers[index], value), strays)
    return pl.DataFrame(columns)


def _complaint(name: str, column_type: ColumnType, row: int, value: str) -> str:
    remedies = ["Correct the cell", f"pass --missing={shlex.quote(value)} if it marks a gap"]
    if any(rival.parse(pl.Series([value])).count() for rival in column_type.rivals()):
        remedies.append(
            f"check {CONVENTION_FLAGS[column_type.kind]} (now {column_type.convention!r})"
        )
    if not column_type.required:
        remedies.append(f"pass --categorical {shlex.quote(name)} or --ignore {shlex.quote(name)}")
    return (
        f"Row {row}, column {quoted(name)}: {quoted(value)} is not {_NOUNS[column_type.kind]}"
        f"{' in ' + column_type.unit if column_type.unit else ''}. {', or '.join(remedies)}."
    )
