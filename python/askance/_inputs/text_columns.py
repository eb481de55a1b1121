"""Hands a Polars column of text to the engine's rules, and takes back its values.

Numbers as a program prints them mean the same under those rules as they do to Polars, which casts
them sooner. So the engine sees only the other cells, and a few that stand for the plain ones.
"""

import re
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from .. import _core
from .._column_format import ColumnFormat, to_engine
from .._tables import Array
from ..files.cells import is_surely_finite

_PLAIN_SAMPLE = 30
_FEW_LEVELS = 300
NO_ROWS = pl.Series(dtype=pl.UInt32)
# One such cell changes the format of a column of plain numbers.
_TELLING = [
    re.compile(r"^-?0\.|\.(?:[0-9]{1,2}|[0-9]{4,})$"),  # a point that cannot part thousands
    re.compile(r"\."),
    re.compile(r"[eE]"),
    re.compile(r"^0[0-9]+$"),
]
_DTYPES: dict[str, pl.DataType] = {
    "decimal": pl.Float64(),
    "whole": pl.Int64(),
    "clock": pl.Time(),
    "duration": pl.Duration("us"),
    "date": pl.Date(),
    "date_time": pl.Datetime("us"),
    "zoned_date_time": pl.Datetime("us", "UTC"),
}


def counted_texts(text: pl.Series, kind: str) -> tuple[str, NDArray[np.int64], NDArray[np.int64]]:
    """For `_core.infer_formats`: texts, their lengths, and how many rows each stands for."""
    text = text.drop_nulls() if text.has_nulls() else text
    examples: list[str] = []
    counts: list[int] = []
    if kind in ("text", "number"):
        numbers = _plain_numbers(text, pl.Float64())
        if numbers.has_nulls():
            plain, text = text.filter(numbers.is_not_null()), text.filter(numbers.is_null())
            numbers = numbers.drop_nulls()
        else:
            plain, text = text, text.clear()
        if len(plain):
            examples, counts = _standing_for(plain, numbers)
    joined, lengths = "".join(examples), np.array(list(map(len, examples)), np.int64)
    if text.is_empty():
        return joined, lengths, np.array(counts, np.int64)
    others, rows = text.value_counts(name="rows")
    more, more_lengths = _joined(others)
    return joined + more, np.r_[lengths, more_lengths], np.r_[counts, rows].astype(np.int64)


def read_values(text: pl.Series, column_format: ColumnFormat) -> tuple[pl.Series, pl.Series]:
    """The values, with null where there is none, and the rows whose text could not be read."""
    dtype = pl.Boolean() if column_format.kind == "boolean" else _DTYPES[column_format.layout]
    if dtype.is_numeric() and column_format.decimal != "," and column_format.unit != "%":
        values = without_sentinels(_plain_numbers(text, dtype), column_format)
        if values.null_count() == text.null_count():
            return values, NO_ROWS
        rows = (values.is_null() & text.is_not_null()).arg_true()
        rest, unreadable = _as_dtype(_read(text.gather(rows), column_format), dtype)
        return values.scatter(rows, rest), rows.gather(unreadable)
    return _as_dtype(_read(text, column_format), dtype)


def read_levels(text: pl.Series, column_format: ColumnFormat) -> pl.Series:
    """Tidy text, with null where it means missing."""
    few = text.head(10 * _FEW_LEVELS).n_unique() <= _FEW_LEVELS
    levels = text.unique().drop_nulls() if few else text
    missing = levels.filter(np.isnan(_read(levels, column_format))).drop_nulls()
    if len(missing):
        text = text.set(text.is_in(missing.unique().implode()), None)
    return text if few and _tidied(levels).equals(levels) else _tidied(text)


def without_sentinels(numbers: pl.Series, column_format: ColumnFormat) -> pl.Series:
    """--missing=-999 also means -999.0, and -999 in a format that stores numbers."""
    if not column_format.missing:
        return numbers
    sentinels = pl.Series(column_format.missing).cast(pl.Float64, strict=False).drop_nulls()
    return numbers.set(numbers.cast(pl.Float64).is_in(sentinels.to_list()), None)


def evenly_spaced(cells: pl.Series, count: int) -> list[Any]:
    """A sample that suits a sorted file."""
    return cells.gather_every(len(cells) // count + 1).to_list()


def _tidied(text: pl.Series) -> pl.Series:
    text = text.str.strip_chars("\0").str.strip_chars().str.normalize("NFC")
    return text.str.replace_all("\N{NO-BREAK SPACE}", " ", literal=True)


def _plain_numbers(text: pl.Series, dtype: pl.DataType) -> pl.Series:
    numbers = text.cast(dtype, strict=False)
    return numbers if is_surely_finite(numbers) else numbers.set(~numbers.is_finite(), None)


def _standing_for(plain: pl.Series, numbers: pl.Series) -> tuple[list[str], list[int]]:
    """A sample, and the first cell of each telling kind."""
    examples = evenly_spaced(plain, _PLAIN_SAMPLE)
    each, spare = divmod(len(plain), len(examples))
    counts = [each + spare] + [each] * (len(examples) - 1)
    if len(examples) < len(plain) and not any(map(_TELLING[0].search, examples)):
        examples.append(plain[numbers.arg_max() or 0])
        rare = plain.filter(plain.str.contains(r"[.eE]|^0[0-9]"))
        for telling in _TELLING if len(rare) else ():
            examples += rare.filter(rare.str.contains(telling.pattern)).head(1).to_list()
    return examples, counts + [1] * (len(examples) - len(counts))


def _joined(text: pl.Series) -> tuple[str, NDArray[np.int64]]:
    lengths = text.str.len_bytes().fill_null(0).to_numpy().astype(np.int64)
    return text.str.join("").item(), lengths


def _read(text: pl.Series, column_format: ColumnFormat) -> Array:
    return _core.read_texts(to_engine(column_format), *_joined(text))


def _as_dtype(values: Array, dtype: pl.DataType) -> tuple[pl.Series, pl.Series]:
    """A value that the dtype cannot hold is as unreadable as a word, until the layout is wider."""
    cells: Any = pl.Series(np.where(np.isinf(values), np.nan, values), nan_to_null=True)
    unreadable = np.isinf(values)
    if dtype.is_temporal():
        micros = (cells * 1e6).round().cast(pl.Int64, strict=False)
        cells = micros * 1000 if dtype == pl.Time else micros
        cells = cells.cast(pl.Datetime("us")) if dtype == pl.Date else cells
    cells = cells.cast(dtype, strict=False)
    with np.errstate(invalid="ignore"):
        if dtype in (pl.Int64, pl.Date):
            unreadable |= values % (1 if dtype == pl.Int64 else 86400) > 0
    unreadable |= cells.is_null().to_numpy() & ~np.isnan(values)
    rows = pl.Series(np.flatnonzero(unreadable), dtype=pl.UInt32)
    return cells.scatter(rows, None) if len(rows) else cells, rows
